"""The options that the managers' and administrators' commands share.

An empty value is a usage error. Otherwise `--project "$UNSET"` would mean the whole company.
"""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta, tzinfo
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, NamedTuple
from uuid import UUID

import typer

from pin_identity.cli.times import parse_span, parse_zone

# The heading under which `--help` lists these commands.
PANEL = "Managers and administrators"
# The seconds that --wait waits. A silent cache is waited for until its `max_lag` has passed, and
# this leaves room for the 30 seconds that the docs advise.
DEFAULT_TIMEOUT = 60
_LONGEST_TIMEOUT = 86400

USER_HELP = "A full name, an e-mail address or an id."
TEAM_HELP = "A team's name or id."
ROLE_HELP = "A name, a code or an id."
GROUP_HELP = "A project group's name or id."
PROJECT_HELP = "A name, Group/Project, or an id."


class Delimiter(StrEnum):
    COMMA = "comma"
    SEMICOLON = "semicolon"
    TAB = "tab"


class Filters(NamedTuple):
    """Which assignments a command is about, as its options name them."""

    user: str | None = None
    role: str | None = None
    group: str | None = None
    project: str | None = None
    # Only those whose end is at or after the first of these, and before the second.
    ends_from: datetime | None = None
    ends_before: datetime | None = None

    def keeps_end(self, end: datetime | None) -> bool:
        if end is None:
            return not (self.ends_from or self.ends_before)
        return (self.ends_from or end) <= end and not (self.ends_before and end >= self.ends_before)


class Manner(NamedTuple):
    """The options that say how a command that writes goes about it."""

    zone: tzinfo | None
    dry_run: bool
    as_json: bool
    yes: bool = False


def checked(parse: Callable[[str], object]) -> Callable[[str], object]:
    """Wrap a parser, so that empty text or its `ValueError` becomes a usage error."""

    def value(text: str) -> object:
        try:
            if not text.strip():
                raise ValueError("is empty")
            text.encode()  # This fails if the argument had bytes that Python could not decode.
            return parse(text.strip())
        except UnicodeError:
            raise typer.BadParameter("is not text in this terminal's encoding") from None
        except ValueError as error:
            raise typer.BadParameter(f"{text!r} {error}") from None

    return value


def option(name: str, metavar: str, help: str, parse: Callable[[str], object] = str) -> Any:
    return typer.Option(name, metavar=metavar, help=help, parser=checked(parse))


def argument(metavar: str, help: str, parse: Callable[[str], object] = str) -> Any:
    return typer.Argument(metavar=metavar, help=help, parser=checked(parse))


def check_selection(
    noun: str, one: UUID | None, filters: Filters, everything: bool, *, is_filtered: bool
) -> None:
    """A command changes one thing by its id, one by its user and role, or --all that match."""
    at_most_one(group=filters.group, project=filters.project)
    if one:
        if everything or is_filtered:
            raise typer.BadParameter(f"an id names one {noun}, so give no filter and no --all")
    elif everything:
        if not is_filtered:
            raise typer.BadParameter(
                "--all needs a filter, such as --user or --project: with none, it would change "
                f"every {noun} in the company"
            )
    elif not (filters.user and filters.role):
        raise typer.BadParameter(f"give the {noun}'s id, or --user and --role, or --all")


def _from_now(text: str) -> datetime:
    return (datetime.now(UTC) + parse_span(text)).replace(microsecond=0)


def _seconds(text: str) -> float:
    try:
        is_number = re.fullmatch(r"\d*\.?\d+", text)
        seconds = float(text) if is_number else parse_span(text).total_seconds()
    except ValueError:
        seconds = 0
    if not 0 < seconds <= _LONGEST_TIMEOUT:
        raise ValueError("must be seconds or a span, above 0 and up to a day: 90, 0.5, 2m")
    return seconds


def seconds_to_wait(wait: bool, timeout: float | None, *, dry_run: bool = False) -> float | None:
    """None if the command is not to wait."""
    if timeout and not wait:
        raise typer.BadParameter("--timeout limits --wait, so give --wait too")
    if wait and dry_run:
        raise typer.BadParameter("--dry-run changes nothing, so there is nothing to --wait for")
    return (timeout or DEFAULT_TIMEOUT) if wait else None


def at_most_one(**given: object) -> None:
    if len(names := [name for name, value in given.items() if value]) > 1:
        flags = (f"--{name.strip('_').replace('_', '-')}" for name in names)
        raise typer.BadParameter(f"give only one of {' and '.join(flags)}")


Company = Annotated[
    str | None,
    option("--company", "COMPANY", "For a platform administrator: its name or id."),
]
User = Annotated[str | None, option("--user", "USER", USER_HELP)]
Team = Annotated[str | None, option("--team", "TEAM", TEAM_HELP)]
Role = Annotated[str | None, option("--role", "ROLE", ROLE_HELP)]
Group = Annotated[str | None, option("--group", "GROUP", GROUP_HELP)]
Project = Annotated[str | None, option("--project", "PROJECT", PROJECT_HELP)]
Comment = Annotated[str | None, option("--comment", "TEXT", "Why, for the audit log.")]
By = Annotated[
    timedelta | None, option("--by", "SPAN", "Add this to the present end: 1w.", parse_span)
]
Permanent = Annotated[bool, typer.Option("--permanent", help="Take the end away.")]
Shorten = Annotated[
    bool, typer.Option("--shorten", help="Allow an earlier end, also where there is none.")
]
Within = Annotated[
    datetime | None,
    option("--expires-within", "SPAN", "Only those that end within this long: 8h, 7d.", _from_now),
]
Span = Annotated[
    timedelta | None,
    option("--for", "SPAN", "End after this long: 30m, 8h, 1d12h, 2w.", parse_span),
]
Until = Annotated[
    str | None, option("--until", "TIME", "End at this time: 2030-01-31T18:00+03:00, friday 18:00.")
]
On = Annotated[
    str | None,
    option("--expires-on", "DAY", "Only those that end on this day: friday, 31.01.2030."),
]
Csv = Annotated[Path | None, option("--csv", "FILE", "Write this CSV file instead.", Path)]
DelimiterOption = Annotated[
    Delimiter | None,
    typer.Option(
        "--delimiter", case_sensitive=False, help="By default, the one that Excel expects here."
    ),
]
Zone = Annotated[
    tzinfo | None,
    option(
        "--timezone",
        "ZONE",
        "Of the times that are shown, or written with no offset: Europe/Moscow, +03:00.",
        parse_zone,
    ),
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Run every check, and change nothing.")]
Yes = Annotated[bool, typer.Option("--yes", help="Go ahead without asking.")]
Wait = Annotated[
    bool,
    typer.Option("--wait", help="Wait until no named cache could still allow. If not, exit 1."),
]
Timeout = Annotated[
    float | None,
    option("--timeout", "S", f"Seconds that --wait waits. Default: {DEFAULT_TIMEOUT}.", _seconds),
]
