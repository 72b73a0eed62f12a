"""The group of commands `scheduled`. `grant --from` makes what they are about."""

from enum import StrEnum
from typing import Annotated
from uuid import UUID

import typer

from pin_identity.cli import options
from pin_identity.cli.options import Filters, at_most_one, option
from pin_identity.cli.output import JsonOption, print_json
from pin_identity.cli.values import parse_id

app = typer.Typer(help="List, cancel and adopt grants that start later. `grant --from` makes one.")


class Status(StrEnum):
    SCHEDULED = "scheduled"
    STARTED = "started"
    CANCELLED = "cancelled"
    FAILED = "failed"
    ALL = "all"


Which = Annotated[
    UUID | None, options.argument("ID", "Its id, from `scheduled list --ids`.", parse_id)
]
Sponsor = Annotated[str | None, option("--sponsor", "USER", "Only those that act for this user.")]
All = Annotated[bool, typer.Option("--all", help="Every one that the filters match, shown first.")]


@app.command("list")
def list_(
    user: options.User = None,
    role: options.Role = None,
    group: options.Group = None,
    project: options.Project = None,
    sponsor: Sponsor = None,
    status: Annotated[
        Status, typer.Option(case_sensitive=False, help="Which to include.")
    ] = Status.SCHEDULED,
    ids: Annotated[bool, typer.Option("--ids", help="Show each one's id.")] = False,
    zone: options.Zone = None,
    company: options.Company = None,
    as_json: JsonOption = False,
) -> None:
    """Show the grants that wait for their start. With --status failed, see why some never came."""
    at_most_one(group=group, project=project)
    from pin_identity.cli import assignments, scheduled, scheduled_views, session

    filters = Filters(user, role, group, project)
    with session.signed_in(company) as directory:
        found = scheduled.find(
            directory,
            filters,
            status=None if status is Status.ALL else status.capitalize(),
            sponsor=sponsor,
        )
        if as_json:
            print_json([each.as_received for each in found])
        else:
            labels = scheduled_views.labels_for(directory, found)
            scheduled_views.show_all(found, labels, zone, ids=ids)
        assignments.note_left_out(directory, filters)


@app.command()
def cancel(
    which: Which = None,
    everything: All = False,
    user: options.User = None,
    role: options.Role = None,
    group: options.Group = None,
    project: options.Project = None,
    sponsor: Sponsor = None,
    zone: options.Zone = None,
    comment: options.Comment = None,
    company: options.Company = None,
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
    as_json: JsonOption = False,
) -> None:
    """Cancel one before it starts, or --all that match.

    Name one by its id, or by --user and --role.
    """
    filters = Filters(user, role, group, project)
    _check_selection(which, filters, sponsor, everything)
    from pin_identity.cli import scheduled_changes, session

    manner = options.Manner(zone, dry_run=dry_run, yes=yes, as_json=as_json)
    with session.signed_in(company) as directory:
        change = scheduled_changes.cancelling(directory, comment)
        scheduled_changes.make(directory, change, which or filters, sponsor, everything, manner)


@app.command()
def adopt(
    which: Which = None,
    everything: All = False,
    user: options.User = None,
    role: options.Role = None,
    group: options.Group = None,
    project: options.Project = None,
    sponsor: Sponsor = None,
    comment: options.Comment = None,
    zone: options.Zone = None,
    company: options.Company = None,
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
    as_json: JsonOption = False,
) -> None:
    """Become the sponsor of one, or of --all that match, so that it starts on your authority.

    A grant starts only if its sponsor could make it then. Before a manager leaves, adopt theirs:
    `scheduled adopt --all --sponsor USER`.
    """
    filters = Filters(user, role, group, project)
    _check_selection(which, filters, sponsor, everything)
    from pin_identity.cli import scheduled_changes, session

    manner = options.Manner(zone, dry_run=dry_run, yes=yes, as_json=as_json)
    with session.signed_in(company) as directory:
        change = scheduled_changes.adopting(directory, comment)
        scheduled_changes.make(directory, change, which or filters, sponsor, everything, manner)


def _check_selection(
    which: UUID | None, filters: Filters, sponsor: str | None, everything: bool
) -> None:
    options.check_selection(
        "scheduled grant", which, filters, everything, is_filtered=any([*filters, sponsor])
    )
