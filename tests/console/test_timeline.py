from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from pin_identity.console.subjects.timeline import NARROWEST, Axis, Bar

NOW = datetime(2030, 3, 30, 12, tzinfo=UTC)
DAY = timedelta(days=1)
# One day is one percent, and now is at 50.
AXIS = Axis.around(NOW, 50 * DAY)
BERLIN = ZoneInfo("Europe/Berlin")


def bar(start, end):
    return AXIS.bar(NOW + start * DAY, None if end is None else NOW + end * DAY)


@pytest.mark.parametrize(
    ("start", "end", "expected"),
    [
        (-10, 20, Bar(40, 30, from_before=False, goes_on=False)),
        (-80, -40, Bar(0, 10, from_before=True, goes_on=False)),
        (10, 80, Bar(60, 40, from_before=False, goes_on=True)),
        (-80, None, Bar(0, 100, from_before=True, goes_on=True)),
    ],
)
def test_a_bar_is_cut_at_the_edges_and_says_where_it_goes_on(start, end, expected):
    assert bar(start, end) == expected


@pytest.mark.parametrize(
    ("start", "end", "x"),
    [
        (-0.01, 0, 50 - NARROWEST),
        (-0.01, 0.01, 50 - NARROWEST / 2),
        (0.01, 0.02, 50.01),
        (-50, -49.99, 0),
        (49.99, 50, 100 - NARROWEST),
    ],
)
def test_a_short_bar_stays_visible_on_its_own_side_of_now(start, end, x):
    assert bar(start, end)[:2] == (x, NARROWEST)


def test_ticks_follow_the_readers_clock_into_summer_time():
    ticks = Axis.around(NOW, DAY).ticks(BERLIN)

    assert [tick.at.hour for tick in ticks] == [18, 0, 6, 12, 18, 0, 6]
    # The last night is an hour short.
    assert [round(tick.x, 1) for tick in ticks[-3:]] == [60.4, 72.9, 83.3]


@pytest.mark.parametrize(
    ("days", "first_two"),
    [
        (7, ["2030-03-25", "2030-03-27"]),
        (30, ["2030-03-04", "2030-03-11"]),
        (365, ["2029-07-01", "2029-10-01"]),
        (3000, ["2024-01-01", "2026-01-01"]),
    ],
)
def test_ticks_are_round_dates(days, first_two):
    ticks = Axis.around(NOW, days * DAY).ticks(BERLIN)

    assert [str(tick.at.date()) for tick in ticks[:2]] == first_two


def test_a_fitted_axis_has_room_for_everything_and_a_readable_number_of_ticks():
    for days in (0, 1, 2, 3, 5, 9, 20, 50, 110, 250, 700, 1500, 3000, 7000):
        for instant in (NOW - days * DAY, NOW + days * DAY):
            axis = Axis.fitting(NOW, [instant])
            assert 4 < axis.x(instant) < 96
            assert 20 < axis.x(NOW) < 80
            assert 2 <= len(axis.ticks(BERLIN)) <= 9, days

    far = datetime(9000, 1, 1, tzinfo=UTC)
    assert Axis.fitting(NOW, [far]).bar(NOW, far).goes_on
