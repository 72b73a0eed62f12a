"""Brings the console's Russian up to date: adds new texts to fill in, and drops unused ones."""

from babel.messages.catalog import Catalog
from babel.messages.extract import DEFAULT_KEYWORDS, extract_from_dir
from babel.messages.pofile import generate_po

from pin_identity.console.language import TRANSLATIONS, read_catalog

_READERS = [("**.py", "python"), ("**.html", "jinja2.ext:babel_extract")]
_HEADING = """\
# The console's Russian, in the order of the English.
# `python -m tools.console_translations` adds new texts to fill in, and drops unused ones.

"""


def in_use() -> Catalog:
    """Every text that the console's code and templates ask to have translated."""
    catalog = Catalog(locale="ru")
    keywords = DEFAULT_KEYWORDS | {"translate_in_context": ((1, "c"), 2)}
    options = {"**.html": {"silent": "false"}}
    found = extract_from_dir(TRANSLATIONS.parent, _READERS, options, keywords)
    for _path, _line, text, _notes, context in found:
        catalog.add(text, context=context)
    return catalog


def main() -> None:
    catalog, known = in_use(), read_catalog("ru")
    for message in catalog:
        message.flags.clear()
        if old := known.get(message.id, message.context):
            message.string = old.string
        elif message.id:
            print(f"To translate: {message.id}")
    entries = "".join(generate_po(catalog, omit_header=True, width=0, sort_by="message"))
    (TRANSLATIONS / "ru.po").write_text(f"{_HEADING}{entries.rstrip()}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
