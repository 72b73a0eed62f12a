"""The geometry of a time axis: where its ticks and bars go, in percent of its width."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from enum import Enum
from typing import NamedTuple, Self

# On a year's axis, an hour is far less than a pixel. This width can be seen even on a phone.
NARROWEST = 1.5
# A label is centred on its tick, so a tick nearer than this to an edge would have it cut.
_EDGE = 5.0
_MOST_TICKS = 9
_HOUR, _DAY = timedelta(hours=1), timedelta(days=1)
# A fitted axis reaches no further than this. Ends can be set thousands of years ahead.
_FURTHEST = 20 * 365 * _DAY


class Unit(Enum):
    """Each value is the unit's length, which for a month or a year is only roughly true."""

    HOUR = _HOUR
    DAY = _DAY
    MONTH = 30 * _DAY
    YEAR = 365 * _DAY


_STEPS = [
    *((Unit.HOUR, count) for count in (6, 12)),
    *((Unit.DAY, count) for count in (1, 2, 7, 14)),
    *((Unit.MONTH, count) for count in (1, 3, 6)),
    *((Unit.YEAR, count) for count in (1, 2, 5, 10)),
]


class Tick(NamedTuple):
    x: float
    # In the reader's zone.
    at: datetime
    unit: Unit


class Bar(NamedTuple):
    x: float
    width: float
    # Whether it goes on past the left edge, and past the right one.
    from_before: bool
    goes_on: bool


@dataclass(frozen=True)
class Axis:
    start: datetime
    now: datetime
    end: datetime

    @classmethod
    def around(cls, now: datetime, reach: timedelta) -> Self:
        return cls(now - reach, now, now + reach)

    @classmethod
    def fitting(cls, now: datetime, instants: Iterable[datetime]) -> Self:
        """It has all of these, with a margin, and keeps "now" away from its edges."""
        offsets = [-_DAY, _DAY, *(instant - now for instant in instants)]
        back, ahead = min(-min(offsets), _FURTHEST), min(max(offsets), _FURTHEST)
        back, ahead = max(back, ahead / 4), max(ahead, back / 4)
        margin = (back + ahead) / 20
        return cls(now - back - margin, now, now + ahead + margin)

    def x(self, instant: datetime) -> float:
        """An instant that is off the axis is put at its edge."""
        share = (instant - self.start) / (self.end - self.start)
        return round(100 * min(max(share, 0), 1), 2)

    def has(self, instant: datetime) -> bool:
        return self.start <= instant <= self.end

    def bar(self, start: datetime, end: datetime | None) -> Bar:
        """No `end` means that it never ends.

        A bar that is too short to see is widened, but never across "now": what has ended must not
        look as if it still held, nor what is scheduled as if it had begun.
        """
        left, right = self.x(start), self.x(end or self.end)
        if right - left < NARROWEST:
            if end and end <= self.now:
                left = right - NARROWEST
            elif start <= self.now:
                left = (left + right - NARROWEST) / 2
            left = min(max(left, 0), 100 - NARROWEST)
            right = left + NARROWEST
        goes_on = end is None or end > self.end
        return Bar(round(left, 2), round(right - left, 2), start < self.start, goes_on)

    def ticks(self, zone: tzinfo) -> list[Tick]:
        """Round hours, days, months or years of the reader's calendar, whichever are few enough."""
        length = self.end - self.start
        unit, count = next(
            step for step in _STEPS if length / step[0].value <= _MOST_TICKS * step[1]
        )
        starts = _round_times(self.start, self.end, unit, count, zone)
        ticks = (Tick(self.x(at.astimezone(UTC)), at, unit) for at in starts)
        return [tick for tick in ticks if _EDGE <= tick.x <= 100 - _EDGE]


def _round_times(
    start: datetime, end: datetime, unit: Unit, count: int, zone: tzinfo
) -> Iterator[datetime]:
    """By the wall clock, so that a change to summer time moves no tick off its midnight."""
    first, last = start.astimezone(zone), end.astimezone(zone)
    years = range(first.year, last.year + 1)
    if unit is Unit.YEAR:
        yield from (datetime(year, 1, 1, tzinfo=zone) for year in years if year % count == 0)
    elif unit is Unit.MONTH:
        months = range(1, 13, count)
        yield from (datetime(year, month, 1, tzinfo=zone) for year in years for month in months)
    else:
        for number in range(first.toordinal(), last.toordinal() + 1):
            day = date.fromordinal(number)
            if unit is Unit.HOUR:
                yield from (datetime.combine(day, time(hour), zone) for hour in range(0, 24, count))
            # Day 1 was a Monday, so weeks begin on Mondays.
            elif (number - 1) % count == 0:
                yield datetime.combine(day, time(), zone)
