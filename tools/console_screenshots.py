"""Takes full-page screenshots of the console of a running `pin-identity up`."""

import argparse
import re
from pathlib import Path

from pin_identity.console.settings import ROOT
from tools.chromium import chromium, new_page, sign_in


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m tools.console_screenshots", description=__doc__
    )
    parser.add_argument("--url", default="http://127.0.0.1:8080", help="the stack's address")
    parser.add_argument("--as", dest="name", help="a full name; with none, nobody is signed in")
    parser.add_argument("--out", type=Path, required=True, help="the folder for the pictures")
    parser.add_argument("--language", choices=["en", "ru"], default="en")
    parser.add_argument("--phone", action="store_true")
    parser.add_argument("--dark", action="store_true")
    parser.add_argument("paths", metavar="PATH", nargs="+", help="such as /console/people")
    given = parser.parse_args()

    look = {"phone": given.phone, "dark": given.dark}
    variant = [given.language, *(name for name, wanted in look.items() if wanted)]
    with chromium() as browser:
        page = new_page(browser, given.url, language=given.language, **look)
        page.on("console", lambda message: print(f"  {message.type}: {message.text}"))
        page.on("pageerror", lambda error: print(f"  script error: {error}"))
        if given.name:
            sign_in(page, given.name)
        for path in given.paths:
            page.goto(path, wait_until="networkidle")
            words = re.findall(r"\w+", path.removeprefix(ROOT)) or ["home"]
            picture = given.out / f"{'-'.join(words + variant)}.png"
            page.screenshot(path=picture, full_page=True)
            print(picture)


if __name__ == "__main__":
    main()
