"""Prints the console's English texts that have no Russian yet, as entries to fill in."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from babel.messages.catalog import Catalog, Message
from babel.messages.extract import DEFAULT_KEYWORDS, extract_from_dir
from babel.messages.pofile import generate_po, read_po

from pin_identity.console.language import TRANSLATIONS

_READERS = [("**.py", "python"), ("**.html", "jinja2.ext:babel_extract")]


def in_use() -> Catalog:
    """Every text that the console's code and templates ask to have translated."""
    catalog = Catalog(locale="ru")
    keywords = DEFAULT_KEYWORDS | {"translate_in_context": ((1, "c"), 2)}
    options = {"**.html": {"silent": "false"}}
    for path, line, text, _notes, context in extract_from_dir(
        TRANSLATIONS.parent, _READERS, options, keywords
    ):
        catalog.add(text, locations=[(path, line)], context=context)
    return catalog


def translated() -> Iterator[tuple[Path, Message]]:
    for path in sorted((TRANSLATIONS / "ru").glob("*.po")):
        with path.open("rb") as file:
            catalog = read_po(file, locale="ru", abort_invalid=True)
        yield from ((path, message) for message in catalog if message.id)


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m tools.console_translations", description=__doc__
    )
    parser.add_argument("words", nargs="*", help="keep to the files whose paths have one of these")
    words = parser.parse_args().words or [""]
    done = {(message.context, message.id) for _path, message in translated()}
    missing = Catalog(locale="ru")
    for message in in_use():
        is_asked = any(word in path for word in words for path, _line in message.locations)
        if is_asked and (message.context, message.id) not in done:
            missing.add(message.id, context=message.context)
    for message in missing:
        message.flags.clear()
    print(*generate_po(missing, omit_header=True, width=0), sep="")


if __name__ == "__main__":
    main()
