"""Times, durations and zones as people write them. Text with two possible meanings is refused."""

import re
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from pin_identity.domain import limits

_EXAMPLE = "2030-01-31T18:00:00+03:00"
_NO_END = {
    *("never", "permanent", "permanently", "indefinite", "indefinitely", "no end", "no expiry"),
    *("бессрочно", "бессрочный", "бессрочная", "без срока", "никогда", "постоянно"),
}
# Systems that cannot leave a date empty write one of these: 1C its lowest date or its highest, and
# most others 31.12.9999.
_PLACEHOLDER_DAYS = {
    (0, 0, 0),
    (1, 1, 1),
    (3999, 1, 1),
    (3999, 12, 31),
    (9999, 1, 1),
    (9999, 12, 31),
}
# An empty date as 1C prints it: only the separators are left.
_BLANK_DATE = re.compile(r"\. *\.(?: *: *:| +0?0:00:00)?")
# The zones in which a day starts first and last.
_EARLIEST_ZONE, _LATEST_ZONE = timezone(timedelta(hours=14)), timezone(timedelta(hours=-12))
_MONTHS = {
    spelling: number
    for names in (
        "january february march april may june july august september october november december",
        "января февраля марта апреля мая июня июля августа сентября октября ноября декабря",
        "январь февраль март апрель май июнь июль август сентябрь октябрь ноябрь декабрь",
    )
    for number, name in enumerate(names.split(), 1)
    for spelling in (name, name[:3], name[:4])
}
_DATES = [
    re.compile(pattern)
    for pattern in (
        r"(?P<year>\d{4})[-./](?P<month>\d\d?)[-./](?P<day>\d\d?)",
        r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4})",
        r"(?P<day>\d\d?)(?P<either_order>[-/])(?P<month>\d\d?)[-/](?P<year>\d{4})",
        r"[«\"]?(?P<day>\d\d?)[»\"]?[- ](?P<month>[^\W\d]+)\.?[- ](?P<year>\d{4})",
        r"(?P<month>[^\W\d]+)\.? (?P<day>\d\d?),? (?P<year>\d{4})",
    )
]
_YEAR_WORD = re.compile(r"(?<=\d{4}) ?(?:года|г\.?)(?=$|[, ])")
_TIME = re.compile(
    r"(?:t|,? (?:в |at )?)(?P<hour>\d\d?):(?P<minute>\d\d)"
    r"(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d{1,9}))?)?"
    r"(?: ?(?P<am_pm>am|pm))?(?: ?(?P<offset>z|utc|gmt|[+-]\d\d(?::?[0-5]\d)?))?$"
)
_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_SPAN = re.compile(
    r"(\d{1,5}) ?(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:ours?)?|d(?:ays?)?|w(?:eeks?)?) ?"
)


def parse_end(text: str, zone: tzinfo | None) -> datetime | None:
    """The time at which access ends, or None for text that stands for no date."""
    return None if is_no_date(text) else parse_time(text, zone)


def is_no_date(text: str) -> bool:
    """Whether it is a word such as "never", or what a system writes in place of an empty date."""
    day, clock = _split(text)
    if (day in _NO_END and not clock) or _BLANK_DATE.fullmatch(text.strip()):
        return True
    try:
        year, month, number = _read_date(day)
    except ValueError:
        return False
    # The service can store an end in 3999, and an export gives it with an offset. It stays exact.
    is_exact = year == 3999 and clock is not None and clock["offset"] is not None
    return (year, month, number) in _PLACEHOLDER_DAYS and not is_exact


def is_placeholder(instant: datetime) -> bool:
    """Whether a stored end is one of the far dates that stand for none, in whichever zone."""
    days = (instant.astimezone(zone) for zone in (_EARLIEST_ZONE, UTC, _LATEST_ZONE))
    return any((day.year, day.month, day.day) in _PLACEHOLDER_DAYS for day in days)


def has_passed(text: str, zone: tzinfo | None) -> bool:
    """Whether the time is now or earlier. It needs a zone only if the answer depends on one."""
    now = datetime.now(UTC)
    answers = {parse_time(text, edge) <= now for edge in (_EARLIEST_ZONE, _LATEST_ZONE)}
    return answers.pop() if len(answers) == 1 else parse_time(text, zone) <= now


def parse_time(text: str, zone: tzinfo | None) -> datetime:
    """The instant, in UTC. `zone` applies to text that has no offset of its own.

    A date with no time means 00:00 on that day, as it does in a spreadsheet. That is the earliest
    reading, so access never lasts longer than the writer meant.
    """
    day, clock = _split(text)
    written = datetime.combine(_parse_date(day), _parse_clock(clock) if clock else time())
    if written.tzinfo:
        return written.astimezone(UTC)
    if zone is None:
        raise ValueError(
            f"has no time zone: pass --timezone, such as Europe/Moscow, or write it as {_EXAMPLE}"
        )
    if zone.utcoffset(written) != zone.utcoffset(written.replace(fold=1)):
        raise ValueError(
            f"is skipped or repeated when the clocks change in {zone}: write it as {_EXAMPLE}"
        )
    return written.replace(tzinfo=zone).astimezone(UTC)


def parse_span(text: str) -> timedelta:
    words = text.strip()
    parts = [] if _SPAN.sub("", words) else _SPAN.findall(words)
    seconds = sum(int(count) * _UNIT_SECONDS[unit[0]] for count, unit in parts)
    if not 0 < seconds <= 36500 * 86400:
        raise ValueError("must be a length of time, such as 90s, 30m, 8h, 1d12h or 2w")
    return timedelta(seconds=seconds)


def show_span(span: timedelta) -> str:
    """In the form that `parse_span` reads, such as 1d12h. Weeks are written as days."""
    left, parts = int(span.total_seconds()), []
    for unit in "dhms":
        count, left = divmod(left, _UNIT_SECONDS[unit])
        if count:
            parts.append(f"{count}{unit}")
    return "".join(parts) or "0s"


def parse_zone(text: str) -> tzinfo:
    name = text.strip().lower()
    if re.fullmatch(r"[+-](0\d|1[0-4]):[0-5]\d", name, re.ASCII):
        return time.fromisoformat(f"00:00{name}").tzinfo or UTC
    for known in available_timezones():
        if known.lower() == name:
            return ZoneInfo(known)
    raise ValueError("must be a time zone, such as Europe/Moscow, UTC or +03:00")


def _split(text: str) -> tuple[str, re.Match[str] | None]:
    """The date in lower case, and the time of day if there is one."""
    words = _YEAR_WORD.sub("", " ".join(text.lower().split()))
    clock = _TIME.search(words)
    return words[: clock.start()] if clock else words, clock


def _read_date(text: str) -> tuple[int, int, int]:
    """The year, month and day as they are written, which need not be a day of the calendar."""
    if re.fullmatch(r"\d\d?([-./])\d\d?\1\d\d", text):
        raise ValueError("has a year of two digits, which could be of any century: write all four")
    if re.fullmatch(r"[\d.,]+", text) and text.count(".") < 2:
        raise ValueError(
            "is a number, not a date: in a spreadsheet, format the column as a date and save again"
        )
    found = next(filter(None, (pattern.fullmatch(text) for pattern in _DATES)), None)
    if not found or not (found["month"].isdecimal() or found["month"] in _MONTHS):
        raise ValueError(f"is not a date such as 31.01.2030, 31.01.2030 18:00 or {_EXAMPLE}")
    year, day = int(found["year"]), int(found["day"])
    month = _MONTHS.get(found["month"]) or int(found["month"])
    if "either_order" in found.groupdict():
        if day != month and max(day, month) <= 12:
            raise ValueError(
                f"could be day/month or month/day: write {year}-{month:02}-{day:02} "
                f"or {year}-{day:02}-{month:02}"
            )
        month, day = sorted((day, month))
    return year, month, day


def _parse_date(text: str) -> date:
    year, month, day = _read_date(text)
    if not 1900 <= year <= limits.LAST_YEAR:
        raise ValueError(f"must be in the years 1900 to {limits.LAST_YEAR}")
    try:
        return date(year, month, day)
    except ValueError:
        raise ValueError("is not a day of the calendar") from None


def _parse_clock(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if clock["am_pm"] and hour <= 12:
        hour = hour % 12 + (12 if clock["am_pm"] == "pm" else 0)
    offset = "Z" if (clock["offset"] or "").isalpha() else clock["offset"] or ""
    seconds = f"{clock['second'] or '00'}.{clock['fraction'] or 0}"
    try:
        # Newer Pythons read 24:00 as 00:00, which here would be a day early.
        if hour < 24:
            return time.fromisoformat(f"{hour:02}:{clock['minute']}:{seconds}{offset}")
    except ValueError:
        pass
    raise ValueError("has a time of day or an offset that does not exist")
