from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from pin_identity.console import language, terms, times
from pin_identity.console.forms import Form

HOUR, DAY = timedelta(hours=1), timedelta(days=1)


@pytest.fixture(autouse=True)
def in_berlin():
    language.set_reader("en", ZoneInfo("Europe/Berlin"))


def sent(**fields):
    return Form(fields.items(), sent=True)


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("ru-RU,ru;q=0.9,en;q=0.8", "ru"),
        ("de, EN;q=0.5, RU;q=0.7", "ru"),
        ("ru;q=0, en;q=0.1", "en"),
        ("uk, *;q=x", "en"),
        ("", "en"),
    ],
)
def test_the_language_is_the_browsers_best(header, expected):
    assert language.preferred(header) == expected


@pytest.mark.parametrize(
    ("span", "english", "russian"),
    [
        (21 * timedelta(minutes=1), "21 minutes left", "ещё 21 мин"),
        (8 * HOUR, "8 hours left", "ещё 8 часов"),
        (32 * HOUR, "32 hours left", "ещё 32 часа"),
        (61 * DAY, "61 days left", "ещё 61 день"),
        (-3 * DAY, "3 days ago", "3 дня назад"),
    ],
)
def test_time_left(span, english, russian):
    for code, words in ("en", english), ("ru", russian):
        language.set_reader(code, UTC)
        assert times.left(language.reader().now + span) == words


@pytest.mark.parametrize(
    ("day", "instant"), [("2040-03-24", "2040-03-24T23:00Z"), ("2040-03-25", "2040-03-25T22:00Z")]
)
def test_a_date_lasts_to_its_end_in_the_readers_zone_on_either_side_of_a_clock_change(day, instant):
    end = terms.read_end(sent(end_date=day))

    assert end == datetime.fromisoformat(instant)
    assert times.end(end) == f"{int(day[-2:])} Mar 2040, end of day"


def test_a_confirmation_keeps_the_end_of_its_preview_and_cannot_lengthen_it():
    now = language.reader().now
    shown = int(now.timestamp()) - 600

    def end(at):
        return terms.read_end(sent(end="8h", step="confirm", at=str(at)))

    assert end(shown).timestamp() == shown + 8 * 3600
    assert end(shown + 100_000) == now + 8 * HOUR


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({}, "end"),
        ({"end": "31d"}, "end"),
        ({"end": "8h", "end_date": "2040-01-01"}, "end"),
        ({"end": "date"}, "end_date"),
        ({"end_date": "01/02/2040"}, "end_date"),
        ({"end_date": "2020-01-01"}, "end_date"),
    ],
)
def test_an_end_that_is_missing_unclear_or_past_is_refused_beside_its_field(fields, field):
    form = sent(**fields)

    terms.read_end(form)

    assert field in form.errors


@pytest.mark.parametrize("term", [None, 8 * HOUR, 36 * HOUR, 45 * DAY, timedelta(minutes=90)])
def test_a_term_that_is_shown_in_a_form_is_read_back_the_same(term):
    form = sent(**{name: str(value) for name, value in terms.term_values(term).items()})

    assert (terms.read_term(form, may_be_none=True), form.errors) == (term, {})
