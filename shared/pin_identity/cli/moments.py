"""Times in options, which may be words such as "friday", and times in tables."""

import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from enum import Enum
from typing import Any

from pin_identity.cli.times import parse_span, parse_time

_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_DAYS_FROM_TODAY = {"yesterday": -1, "today": 0, "tomorrow": 1}
_DAY_IN_WORDS = re.compile(
    rf"(?:(?P<near>{'|'.join(_DAYS_FROM_TODAY)})"
    rf"|(?:(?P<which>last|next) )?(?P<weekday>{'|'.join(_WEEKDAYS)}))(?P<rest>,? .*)?"
)
_INSTANT = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+(Z|\+00:00)")


class Looking(Enum):
    """Which Friday "friday" is: the nearest one in this direction, or today."""

    BACK = -1
    AHEAD = 1


def parse_moment(
    text: str, zone: tzinfo | None, looking: Looking, start: datetime | None = None
) -> datetime:
    """A time as in a file, or with its day in words. Looking back, a span is that long ago.

    A weekday is counted from `start`, if there is one: "from monday until friday" is one week's.
    """
    if looking is Looking.BACK and (span := _as_span(text)):
        return datetime.now(UTC) - span
    return parse_time(_with_date(text, zone, looking, start), zone)


def parse_day(text: str, zone: tzinfo | None) -> tuple[datetime, datetime]:
    """The start of that day in `zone`, and the start of the next."""
    if ":" in text:
        raise ValueError("must be a day with no time, such as friday or 31.01.2030")
    day = parse_time(_with_date(text, zone, Looking.AHEAD), UTC).date()
    zone = _required(zone)
    return datetime.combine(day, time(), zone), datetime.combine(day + timedelta(1), time(), zone)


def is_bare_day(text: str) -> bool:
    return ":" not in text and not _as_span(text)


def show_time(instant: datetime, zone: tzinfo | None) -> str:
    """In `zone`, or else in this computer's."""
    return f"{instant.astimezone(zone):%a %Y-%m-%d %H:%M}"


def show_end(instant: datetime | None, zone: tzinfo | None) -> str:
    return show_time(instant, zone) if instant else "never"


def show_with_zone(instant: datetime, zone: tzinfo | None) -> str:
    """For a sentence, which has no line below it to name the zone."""
    return f"{show_time(instant, zone)} {instant.astimezone(zone).tzname()}"


def zone_note(zone: tzinfo | None) -> str:
    name = zone or f"this computer's zone ({datetime.now(UTC).astimezone().tzname()})"
    return f"Times are in {name}."


def in_zone(result: Any, zone: tzinfo | None) -> Any:
    """A function's JSON result, with its instants in `zone`, or else in this computer's.

    They keep their precision and their offset, since an operator compares them with logs.
    """
    match result:
        case dict():
            return {name: in_zone(value, zone) for name, value in result.items()}
        case list():
            return [in_zone(value, zone) for value in result]
        case str() if _INSTANT.fullmatch(result):
            local = datetime.fromisoformat(result).astimezone(zone)
            return local.isoformat() if local.utcoffset() else result
    return result


def _as_span(text: str) -> timedelta | None:
    try:
        return parse_span(text.removesuffix("ago"))
    except ValueError:
        return None


def _with_date(
    text: str, zone: tzinfo | None, looking: Looking, start: datetime | None = None
) -> str:
    """The text, with a date in place of a day in words."""
    found = _DAY_IN_WORDS.fullmatch(" ".join(text.lower().split()))
    if not found:
        return text
    if found["which"] == "next":
        raise ValueError(f'could be this week or the next: write "{found["weekday"]}", or a date')
    today = _today(_required(zone))
    if start and found["weekday"] and not found["which"]:
        today = start.astimezone(zone).date()
    if found["near"]:
        days = _DAYS_FROM_TODAY[found["near"]]
    else:
        ahead = (_WEEKDAYS.index(found["weekday"]) - today.weekday()) % 7
        is_past = found["which"] == "last" or (looking is Looking.BACK and ahead > 0)
        days = ahead - 7 if is_past else ahead
    return f"{today + timedelta(days)}{found['rest'] or ''}"


def _today(zone: tzinfo) -> date:
    return datetime.now(zone).date()


def _required(zone: tzinfo | None) -> tzinfo:
    if zone is None:
        raise ValueError("has no time zone: pass --timezone, such as Europe/Moscow")
    return zone
