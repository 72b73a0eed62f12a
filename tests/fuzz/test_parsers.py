"""Properties of the parsers of instants, durations and cursors."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from pin_identity.domain.pages import Cursor
from pin_identity.domain.times import format_instant, parse_duration, parse_instant

offsets = st.integers(-1439, 1439).map(lambda minutes: timezone(timedelta(minutes=minutes)))
instants = st.datetimes(
    *map(datetime.fromisoformat, ["0002-01-01", "9000-12-30"]), timezones=offsets
)
durations = st.timedeltas(timedelta(0), timedelta(days=9999))
cursors = st.builds(Cursor, st.datetimes(timezones=st.just(UTC)), st.uuids())

characters = st.sampled_from("0123456789-+:.,TZPDHMS_= \n\0\ud800٣²") | st.characters()
json_values = st.none() | st.booleans() | st.integers() | st.floats() | st.lists(st.text())


@st.composite
def damaged(draw, texts):
    """A valid text with one stretch replaced, which gets much further than noise does."""
    text = draw(texts)
    start = draw(st.integers(0, len(text)))
    end = start + draw(st.integers(0, 3))
    return text[:start] + "".join(draw(st.lists(characters, max_size=12))) + text[end:]


def spellings(duration):
    minutes, seconds = divmod(duration.seconds, 60)
    hours, minutes = divmod(minutes, 60)
    fraction = f".{duration.microseconds:06}"
    return [
        f"{duration // timedelta(seconds=1)}{fraction}",
        f"{duration.days}.{hours:02}:{minutes:02}:{seconds:02}{fraction}",
        f"P{duration.days}DT{hours}H{minutes}M{seconds}{fraction}S",
    ]


@given(instants, st.sampled_from("Tt "), st.sampled_from(".,"), st.text("0123456789", max_size=3))
def test_an_instant_is_read_in_any_offset_and_never_moves_later(instant, between, point, nanos):
    text = instant.isoformat(between, "microseconds").replace(".", point)
    read = parse_instant(text[:-6] + nanos + text[-6:])
    assert (read, read.utcoffset()) == (instant, timedelta(0))


@given(instants)
def test_a_written_instant_is_in_utc_and_reads_back(instant):
    assert format_instant(instant).endswith("Z")
    assert parse_instant(format_instant(instant)) == instant


@given(instants)
def test_an_instant_without_an_offset_is_refused(instant):
    for value in instant.replace(tzinfo=None).isoformat(), str(instant.date()), instant.timestamp():
        with pytest.raises(ValueError, match="with an offset"):
            parse_instant(value)


@given(damaged(instants.map(datetime.isoformat)) | json_values)
@example("0001-01-01T00:00:00+23:59")
@example("9999-12-31T23:59:59-23:59")
@example("9000-12-31T23:59:59-23:59")
def test_any_value_is_an_instant_that_reads_back_or_a_value_error(value):
    try:
        instant = parse_instant(value)
    except ValueError:
        return
    assert parse_instant(format_instant(instant)) == instant


@given(durations)
def test_a_duration_means_the_same_in_each_spelling(duration):
    assert [parse_duration(text) for text in spellings(duration)] == [duration] * 3


@given(damaged(durations.map(spellings).flatmap(st.sampled_from)) | json_values)
@example("P9999999999999D")
@example("P999999999DT999999999H")
@example("-PT5M")
def test_any_value_is_a_duration_that_is_not_negative_or_a_value_error(value):
    with suppress(ValueError):
        assert parse_duration(value) >= timedelta(0)


@given(cursors)
def test_a_cursor_reads_back(cursor):
    assert Cursor.parse(str(cursor)) == cursor


@given(
    damaged(cursors.map(str)) | st.from_regex(r"[A-Za-z0-9_-]{32}", fullmatch=True) | json_values
)
def test_any_value_is_the_one_spelling_of_a_cursor_or_a_value_error(value):
    with suppress(ValueError):
        assert str(Cursor.parse(value)) == value
