"""Reading the options that hold a time or a term, whose meaning depends on other options."""

from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo
from typing import NamedTuple, TypeVar

import typer

from pin_identity.cli.moments import Looking, parse_day, parse_moment, show_with_zone
from pin_identity.cli.options import at_most_one
from pin_identity.cli.times import parse_span

T = TypeVar("T")


class NewTerm(NamedTuple):
    """Either a new end, which is None for no end, or a span to add to each present end."""

    end: datetime | None
    added: timedelta | None
    may_shorten: bool
    comment: str | None

    def end_after(self, old: datetime | None) -> datetime | None:
        return (old and old + self.added) if self.added else self.end

    def shortens(self, old: datetime | None) -> bool:
        new = self.end_after(old)
        return new is not None and (old is None or new < old)


def moment(name: str, text: str | None, zone: tzinfo | None, looking: Looking) -> datetime | None:
    """The time in an option. It is read late, because its meaning depends on --timezone."""
    return _read(name, text, lambda given: parse_moment(given, zone, looking)) if text else None


def moment_ahead(name: str, text: str | None, zone: tzinfo | None, advice: str) -> datetime | None:
    """A time that must be in the future. `advice` says how to have it happen now."""
    instant = moment(name, text, zone, Looking.AHEAD)
    if instant and instant <= datetime.now(UTC):
        raise typer.BadParameter(
            f"{text!r} is {show_with_zone(instant, zone)}, which has passed. {advice}",
            param_hint=f"'{name}'",
        )
    return instant


def deadline(name: str, text: str, zone: tzinfo | None) -> datetime:
    """A time in the future, or a span from now."""
    with suppress(ValueError):
        return datetime.now(UTC).replace(microsecond=0) + parse_span(text)
    instant = moment_ahead(name, text, zone, "Give a later time, or a span such as 2w.")
    assert instant, "An empty option is refused."
    return instant


def end_of_term(
    span: timedelta | None, until: str | None, zone: tzinfo | None, start: datetime | None = None
) -> datetime | None:
    """The end that --for or --until gives a term, which begins at `start` or else now."""
    at_most_one(for_=span, until=until)
    if span:
        return (start or datetime.now(UTC).replace(microsecond=0)) + span
    if not until:
        return None
    end = _read("--until", until, lambda given: parse_moment(given, zone, Looking.AHEAD, start))
    if start and end <= start:
        raise typer.BadParameter(
            f"--until is {show_with_zone(end, zone)}, and must be later than --from, "
            f"which is {show_with_zone(start, zone)}"
        )
    return end


def new_term(
    added: timedelta | None,
    span: timedelta | None,
    until: str | None,
    zone: tzinfo | None,
    comment: str | None,
    *,
    permanent: bool,
    shorten: bool,
) -> NewTerm:
    if [bool(added), bool(span), bool(until), permanent].count(True) != 1:
        raise typer.BadParameter("give exactly one of --by, --for, --until and --permanent")
    if shorten and not (span or until):
        raise typer.BadParameter("--shorten needs the new end: give --for or --until")
    return NewTerm(end_of_term(span, until, zone), added, shorten, comment)


def ending(
    within: datetime | None, day: str | None, zone: tzinfo | None
) -> tuple[datetime | None, datetime | None]:
    """The last two members of `Filters`."""
    at_most_one(expires_within=within, expires_on=day)
    return _read("--expires-on", day, lambda d: parse_day(d, zone)) if day else (None, within)


def _read(name: str, text: str, parse: Callable[[str], T]) -> T:
    try:
        return parse(text)
    except ValueError as error:
        raise typer.BadParameter(f"{text!r} {error}", param_hint=f"'{name}'") from None
