"""How instants and durations are written."""

import re
from datetime import UTC, datetime, timedelta
from typing import Annotated

from pydantic import PlainSerializer, TypeAdapter, WithJsonSchema

from pin_identity.domain import limits
from pin_identity_consumer.resource import format_instant

__all__ = [
    "Duration",
    "format_instant",
    "format_term",
    "parse_duration",
    "parse_instant",
    "parse_term",
]

_INSTANT = re.compile(
    r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d([.,]\d{1,9})?)? ?(Z|[+-]\d\d(:?[0-5]\d)?)", re.ASCII
)
_SECONDS = re.compile(r"\d{1,9}(\.\d{1,9})?", re.ASCII)
_CLOCK = re.compile(r"(?:(\d{1,4})\.)?(\d{1,2}):([0-5]\d):([0-5]\d(?:\.\d{1,9})?)", re.ASCII)


def parse_instant(value: object) -> datetime:
    """Read an RFC 3339 instant. Digits past the microsecond are dropped, so no end moves later."""
    text = value.strip().upper() if isinstance(value, str) else ""
    if not _INSTANT.fullmatch(text):
        raise ValueError("must be a date and time with an offset, such as 2030-01-31T18:00:00Z")
    try:
        written = datetime.fromisoformat(text[:11] + text[11:].replace(" ", ""))
        instant = written.astimezone(UTC)
    except (ValueError, OverflowError) as error:
        raise ValueError(f"is not a real date and time ({error})") from error
    if max(written.year, instant.year) > limits.LAST_YEAR:
        raise ValueError(f"must not be past the year {limits.LAST_YEAR}")
    return instant


def parse_duration(value: object) -> timedelta:
    """Read seconds, .NET's `[d.]hh:mm:ss` or ISO 8601's `PT5M`."""
    if isinstance(value, timedelta):
        return value
    text = str(value).strip().upper()
    if _SECONDS.fullmatch(text):
        return timedelta(seconds=float(text))
    if clock := _CLOCK.fullmatch(text):
        days, hours, minutes, seconds = (float(part or 0) for part in clock.groups())
        return timedelta(days=days, hours=hours, minutes=minutes, seconds=seconds)
    if text.startswith("P"):
        try:
            return TypeAdapter(timedelta).validate_python(text)
        except ValueError:
            pass
    raise ValueError("must be a duration: seconds, 00:05:00 or PT5M")


def parse_term(value: object) -> timedelta:
    """Read how long access lasts. A bare number is refused, since it does not say its unit."""
    text = value.strip() if isinstance(value, str) else ""
    try:
        term = parse_duration("" if _SECONDS.fullmatch(text) else text)
    except ValueError:
        raise ValueError("must be an ISO 8601 duration, such as PT4H or P30D") from None
    if not timedelta(seconds=1) <= term <= timedelta(days=limits.TERM_DAYS):
        raise ValueError(f"must be from 1 second to {limits.TERM_DAYS} days")
    return term


def format_term(term: timedelta) -> str:
    """ISO 8601, with no unit above the day: readers disagree on the length of a month or a year."""
    minutes, seconds = divmod(term.seconds, 60)
    exact_seconds = f"{seconds}.{term.microseconds:06}".rstrip("0").rstrip(".")
    parts = {"H": str(minutes // 60), "M": str(minutes % 60), "S": exact_seconds}
    clock = "".join(number + unit for unit, number in parts.items() if number != "0")
    days = f"{term.days}D" if term.days or not clock else ""
    return f"P{days}T{clock}" if clock else f"P{days}"


Duration = Annotated[
    timedelta,
    PlainSerializer(format_term, when_used="json"),
    WithJsonSchema({"type": "string", "format": "duration"}),
]
