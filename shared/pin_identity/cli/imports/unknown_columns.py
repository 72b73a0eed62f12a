"""Recognizing an unknown column that may hold an end date, a scope or a status.

An import ignores other unknown columns. Ignoring one of these would give access for longer, in more
places or to more people than the file meant, so the whole file is refused.
"""

import re
from collections.abc import Iterator
from datetime import UTC
from difflib import get_close_matches

from pin_identity.cli.imports import vocabulary
from pin_identity.cli.times import has_passed
from pin_identity.sheets.errors import BadFile
from pin_identity.sheets.reading import describe_header
from pin_identity.sheets.tables import Sheet, UnreadColumn
from pin_identity.sheets.text import fold, quoted

_END_VALUE = re.compile(
    r"\b(19|20)\d\d[-./]\d\d?[-./]\d|(?<![\d./-])\d\d?([-./])\d\d?\2(\d\d|\d{4})\b(?![-./]\d)"
    r"|\b\d\d?[- ][^\W\d]{3,9}\.?[- ]20\d\d\b|\b[^\W\d]{3,9} \d\d?, 20\d\d\b"
    r"|^\d\d?[- ][^\W\d]{3}-\d\d$"
    r"|^\d+ ?([hdw]|(hour|day|week|month|year)s?|(час|дн|день|недел|мес|год)\w*\.?)$"
)
# A date from about 2023 on, as a spreadsheet's day number, as yyyymmdd or as Unix time.
_DATE_AS_NUMBER = re.compile(
    r"(4[5-9]|5\d)\d{3}([.,]\d+)?|20[2-9]\d[01]\d[0-3]\d|(1[7-9]|2\d)\d{8}(\d{3})?"
)


def ignored_headings(sheet: Sheet) -> list[str]:
    """The columns that hold something and are not read, to be reported."""
    return [
        column.heading
        for column in sheet.unread
        if column.values and not vocabulary.is_listed(column.heading, "exported")
    ]


def refuse_end_dates(sheet: Sheet, *, use: str) -> None:
    """`use` is the column that an end belongs in. A start is refused too, as any date is."""
    for column in _unknown(sheet):
        if _is_headed(column, "harmless_heading") and not _is_headed(column, "last_day_heading"):
            continue
        is_start = _is_headed(column, "start_heading")
        guess = ("a start", "startsAt") if is_start else ("an end date", use)
        misspelled = get_close_matches(fold(column.heading), ["expiresat"], cutoff=0.75)
        if misspelled or _is_headed(column, "end_heading"):
            raise _refusal(sheet, column, *guess)
        # Numbers count as dates only if all of them could be. If just a few could, the column is
        # more likely to hold something like staff numbers.
        numbers = all(map(_DATE_AS_NUMBER.fullmatch, column.values.values()))
        for line, value in column.values.items():
            if numbers or _END_VALUE.search(value.lower()):
                raise _refusal(sheet, column, *guess, line)


def refuse_scopes(sheet: Sheet, *, use: str | None) -> None:
    for column in _suspects(sheet):
        if _is_headed(column, "scope_heading"):
            raise _refusal(sheet, column, "a scope", use)


def refuse_statuses(sheet: Sheet) -> None:
    meaning, use = "it says who has no access", "status (or enabled, disabled or leftAt)"
    for column in _suspects(sheet):
        if column.values and _is_headed(column, "status_heading"):
            raise _refusal(sheet, column, meaning, use)
        may_be_last_day = _is_headed(column, "last_day_heading")
        says_no_access = vocabulary.no_access_remark().fullmatch
        for line, value in column.values.items():
            if says_no_access(value):
                raise _refusal(sheet, column, meaning, use, line)
            if may_be_last_day and _is_over(value):
                raise _refusal(sheet, column, meaning, "leftAt", line)
    # These words mean the same anywhere in a cell, and under any heading.
    for column in _unknown(sheet):
        for line, value in column.values.items():
            if vocabulary.pattern("leaver_value").search(value.lower()):
                raise _refusal(sheet, column, meaning, use, line)


def refuse_deletions(sheet: Sheet) -> None:
    for column in _unknown(sheet):
        for line, value in column.values.items():
            if vocabulary.pattern("deleted_value").fullmatch(value.lower()):
                raise _refusal(
                    sheet, column, "it says what is deleted", "deleted (yes or no)", line
                )


def _unknown(sheet: Sheet) -> Iterator[UnreadColumn]:
    for column in sheet.unread:
        if not (column.is_dismissed or vocabulary.is_listed(column.heading, "exported")):
            yield column


def _suspects(sheet: Sheet) -> Iterator[UnreadColumn]:
    return (column for column in _unknown(sheet) if not _is_headed(column, "harmless_heading"))


def _is_headed(column: UnreadColumn, pattern: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[_\d]", " ", column.heading).lower().replace("ё", "е")
    return bool(vocabulary.pattern(pattern).search(words))


def _is_over(text: str) -> bool:
    """A date that cannot be read may be over too."""
    try:
        return has_passed(text, UTC)
    except ValueError:
        return bool(_END_VALUE.search(text.lower()))


def _refusal(
    sheet: Sheet, column: UnreadColumn, meaning: str, use: str | None, line: int | None = None
) -> BadFile:
    value = f": {quoted(column.values[line])}" if line else ""
    name, _, others = (use or "").partition(" ")
    if_so = f"pass --map '{column.heading}={name}' {others}" if use else "use an assignments file"
    return BadFile(
        line or sheet.header_line,
        f"Column {quoted(column.heading)} is unknown, and looks like {meaning}{value}. "
        f"If so, {if_so.strip()}. If not, pass --map '{column.heading}=ignore'. "
        + describe_header(sheet.header_line, sheet.headings),
    )
