"""The commands of the group `teams` that are about what teams give."""

from typing import Annotated

import typer

from pin_identity.cli import options, time_options
from pin_identity.cli.commands.listing import Status, StatusOption
from pin_identity.cli.options import Filters, Manner, at_most_one
from pin_identity.cli.output import JsonOption, print_json
from pin_identity.cli.values import as_id

app = typer.Typer()

Which = Annotated[
    str, options.argument("TEAM", "The team, with --role; or the id from `teams grants --ids`.")
]


@app.command()
def grants(
    team: Annotated[str | None, options.argument("TEAM", options.TEAM_HELP)] = None,
    role: options.Role = None,
    group: options.Group = None,
    project: options.Project = None,
    status: StatusOption = Status.ACTIVE,
    ids: Annotated[bool, typer.Option("--ids", help="Show each team grant's id.")] = False,
    zone: options.Zone = None,
    company: options.Company = None,
    as_json: JsonOption = False,
) -> None:
    """List what one team or all teams give, and whom a limit or a conflict kept out."""
    at_most_one(group=group, project=project)
    from pin_identity.cli import assignments, session, team_grants, team_views
    from pin_identity.cli.labels import Labels

    filters = Filters(None, role, group, project)
    with session.signed_in(company) as directory:
        found = team_grants.find(directory, team, filters, status=status.filter)
        kept_out = team_grants.kept_out(directory.client, found)
        if as_json:
            print_json([team_grants.as_json(each, kept_out[each.team_grant_id]) for each in found])
        else:
            labels = Labels(directory)
            more = {"Id": [each.team_grant_id for each in found]} if ids else None
            team_views.show_grants(found, labels, zone, more=more)
            team_views.show_kept_out(labels, found, kept_out)
    assignments.note_inherited(filters)


@app.command()
def extend(
    which: Which,
    role: options.Role = None,
    group: options.Group = None,
    project: options.Project = None,
    added: options.By = None,
    span: options.Span = None,
    until: options.Until = None,
    permanent: options.Permanent = False,
    shorten: options.Shorten = False,
    zone: options.Zone = None,
    comment: options.Comment = None,
    company: options.Company = None,
    dry_run: options.DryRun = False,
    as_json: JsonOption = False,
) -> None:
    """Move the end of a team's grant, for all its members, with no gap in access."""
    filters = _selection(which, role, group, project)
    term = time_options.new_term(
        added, span, until, zone, comment, permanent=permanent, shorten=shorten
    )
    from pin_identity.cli import extending, session, team_grants

    with session.signed_in(company) as directory:
        held = team_grants.choose(directory, which, filters)
        extending.extend_one(directory, held, term, Manner(zone, dry_run, as_json))


@app.command()
def revoke(
    which: Which,
    role: options.Role = None,
    group: options.Group = None,
    project: options.Project = None,
    zone: options.Zone = None,
    comment: options.Comment = None,
    company: options.Company = None,
    dry_run: options.DryRun = False,
    wait: options.Wait = False,
    timeout: options.Timeout = None,
    as_json: JsonOption = False,
) -> None:
    """End a team's grant now, for all its members."""
    filters = _selection(which, role, group, project)
    seconds = options.seconds_to_wait(wait, timeout, dry_run=dry_run)
    from pin_identity.cli import revoking, session, team_grants, team_views

    with session.signed_in(company) as directory:
        held = team_grants.choose(directory, which, filters)
        revoked = team_grants.revoke(directory.client, held, comment, dry_run=dry_run)
        if not as_json:
            action = "Would revoke" if dry_run else "Revoked"
            team_views.show_grant(action, revoked, directory, zone)
        revoking.report(directory, revoked, Manner(zone, dry_run, as_json), seconds)


def _selection(which: str, role: str | None, group: str | None, project: str | None) -> Filters:
    at_most_one(group=group, project=project)
    if not role and (group or project or not as_id(which)):
        raise typer.BadParameter("give the team and --role, or only the team grant's id")
    return Filters(None, role, group, project)
