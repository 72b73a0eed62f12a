"""Keeping text from being run as a formula, and getting the same text back."""

import re

# A spreadsheet that expects another delimiter starts a cell in the middle of ours, so those
# places count too. Apostrophes already there get one more, which makes this reversible.
_CELL_START = r"(?:^|(?<=[,;\t\r\n]))"
_FORMULA = r"""(?='*(?:"|[^\S\t\r\n])*[-=+@])"""


def defuse(text: str) -> str:
    return re.sub(_CELL_START + _FORMULA, "'", text)


def restore(text: str) -> str:
    return re.sub(f"{_CELL_START}'{_FORMULA}", "", text) if "'" in text else text
