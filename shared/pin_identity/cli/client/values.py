"""Ids, choices and flags as people type them."""

import re
from enum import StrEnum
from typing import TypeVar
from unicodedata import normalize
from uuid import UUID

E = TypeVar("E", bound=StrEnum)

# A spreadsheet saves a truth value in its own language.
_FLAGS = {
    **dict.fromkeys(["true", "yes", "y", "1", "истина", "да"], True),
    **dict.fromkeys(["false", "no", "n", "0", "ложь", "нет"], False),
}


def fold(name: str) -> str:
    """Make `Project group ID`, `project_group_id` and `projectGroupId` the same."""
    return re.sub(r"[\W_]", "", normalize("NFKC", name)).lower()


def as_id(text: str) -> str | None:
    try:
        return str(UUID(text.strip().lower()))
    except ValueError:
        return None


def parse_id(text: str) -> str:
    if found := as_id(text):
        return found
    raise ValueError("is not an id (a UUID)")


def parse_flag(text: str) -> bool:
    if text.lower() not in _FLAGS:
        raise ValueError("must be true or false")
    return _FLAGS[text.lower()]


def parse_choice(choices: type[E], text: str) -> E:
    for choice in choices:
        if fold(choice) == fold(text):
            return choice
    raise ValueError(f"must be one of {', '.join(choices)}")
