"""What a row says about whether, and from when, its person or its grant gives access."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from functools import partial

from pin_identity.cli.imports import vocabulary
from pin_identity.cli.times import has_passed, is_no_date, parse_end, parse_time
from pin_identity.cli.values import parse_flag
from pin_identity.domain.times import format_instant
from pin_identity.sheets.errors import BadCell
from pin_identity.sheets.tables import Row, Sheet

COLUMNS = ("status", "enabled", "disabled", "leftAt")


def gives_access(row: Row, zone: tzinfo | None) -> bool | None:
    """False if any cell says no, even beside one that cannot be read. None if no cell says."""
    answers, faults = [], []
    for column, parse in (
        ("status", _parse_status),
        ("enabled", _parse_enabled),
        ("disabled", partial(_parse_disabled, zone=zone)),
        ("leftAt", partial(_parse_leaving_date, zone=zone)),
    ):
        for cell in _one_by_one(row, column):
            try:
                answers.append(cell.require(column, parse))
            except BadCell as fault:
                faults.append(fault)
    if False in answers:
        return False
    if faults:
        raise faults[0]
    return True if True in answers else None


def has_left(row: Row, zone: tzinfo | None) -> bool:
    """Whether the row has a leaving date that is over. One that cannot be read is not."""
    try:
        return False in row.read_all("leftAt", partial(_parse_leaving_date, zone=zone))
    except BadCell:
        return False


def is_about_a_leaver(row: Row, zone: tzinfo | None) -> bool:
    """For a row that gives no access: whether that is so for the person, and not only there.

    A status such as "Removed" may be about one team. "Terminated" and the other columns are not.
    """
    others = row._replace(cells={name: row.cells[name] for name in row.cells if name != "status"})
    statuses = " ".join(row.texts("status")).lower()
    with suppress(BadCell):
        if gives_access(others, zone) is False:
            return True
    return bool(vocabulary.pattern("leaver_value").search(statuses))


def was_revoked(row: Row) -> bool:
    return not all(map(is_no_date, row.texts("revokedAt"))) or bool(row.texts("revokedBy"))


def with_utc_offsets(sheet: Sheet) -> Sheet:
    """Write the offset into each time under a heading such as "End time (UTC)"."""
    in_utc = [
        column
        for column in ("expiresAt", "leftAt", "startsAt")
        if any("(utc)" in heading.lower() for heading in sheet.columns.get(column, ()))
    ]

    def exact(text: str) -> str:
        try:
            end = parse_end(text, UTC)
        except ValueError:
            return text  # Its row fails, and quotes it as it was written.
        return format_instant(end) if end else text

    def rewritten(row: Row) -> Row:
        times = {name: list(map(exact, row.cells[name])) for name in in_utc if name in row.cells}
        return row._replace(cells={**row.cells, **times})

    return sheet._replace(rows=list(map(rewritten, sheet.rows))) if in_utc else sheet


def leaving_time(row: Row, zone: tzinfo | None) -> datetime | None:
    """The time beyond which the row must not give access."""
    return min(filter(None, row.read_all("leftAt", partial(parse_end, zone=zone))), default=None)


def later_start(row: Row, zone: tzinfo | None) -> datetime | None:
    """The time before which the row must not give access, if that is still ahead."""

    def parse(text: str) -> datetime | None:
        return None if is_no_date(text) or has_passed(text, zone) else parse_time(text, zone)

    return max(filter(None, row.read_all("startsAt", parse)), default=None)


def _one_by_one(row: Row, column: str) -> Iterator[Row]:
    return (Row(row.line, {column: [text]}) for text in row.texts(column))


def _parse_status(text: str) -> bool:
    if (answer := vocabulary.gives_access(text)) is None:
        raise ValueError("is not a known status, such as Active, Blocked, Terminated or Revoked")
    return answer


def _parse_enabled(text: str) -> bool:
    answer = vocabulary.gives_access(text)
    return parse_flag(text) if answer is None else answer


def _parse_disabled(text: str, zone: tzinfo | None) -> bool:
    """A column such as "Terminated" may hold the day in place of a yes."""
    if (answer := vocabulary.gives_access(text)) is not None:
        return answer
    with suppress(ValueError):
        if _parse_leaving_date(text, zone) is False:
            return False
    return not parse_flag(text)


def _parse_leaving_date(text: str, zone: tzinfo | None) -> bool | None:
    return False if not is_no_date(text) and has_passed(text, zone) else None
