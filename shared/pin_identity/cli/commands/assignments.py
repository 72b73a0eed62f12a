"""The commands that change assignments: `grant`, `extend` and `revoke`."""

from typing import Annotated
from uuid import UUID

import typer

from pin_identity.cli import options, time_options
from pin_identity.cli.options import PANEL, Filters, Manner, at_most_one, option
from pin_identity.cli.output import JsonOption
from pin_identity.cli.values import parse_id

app = typer.Typer()

AssignmentId = Annotated[
    UUID | None, options.argument("ID", "The assignment's id, from `list --ids`.", parse_id)
]
All = Annotated[bool, typer.Option("--all", help="All that the filters match, shown first.")]


@app.command(rich_help_panel=PANEL)
def grant(
    users: Annotated[list[str] | None, option("--user", "USER", options.USER_HELP)] = None,
    teams: Annotated[list[str] | None, option("--team", "TEAM", options.TEAM_HELP)] = None,
    roles: Annotated[list[str] | None, option("--role", "ROLE", options.ROLE_HELP)] = None,
    groups: Annotated[list[str] | None, option("--group", "GROUP", options.GROUP_HELP)] = None,
    projects: Annotated[
        list[str] | None, option("--project", "PROJECT", options.PROJECT_HELP)
    ] = None,
    like: Annotated[
        str | None, option("--like", "USER", "Copy this user's roles, as for holiday cover.")
    ] = None,
    from_: Annotated[
        str | None, option("--from", "TIME", "Start later: monday 9:00, 31.01.2030.")
    ] = None,
    span: options.Span = None,
    until: options.Until = None,
    zone: options.Zone = None,
    comment: options.Comment = None,
    company: options.Company = None,
    dry_run: options.DryRun = False,
    as_json: JsonOption = False,
) -> None:
    """Give a user or a team a role in a project, a group or the whole company.

    With neither --for nor --until, it has no end. With --from, --for counts from the start.

    Repeat --user or --team, --role, and --project or --group, to grant every combination.
    """
    at_most_one(user=users, team=teams)
    at_most_one(group=groups, project=projects)
    if not (users or teams):
        raise typer.BadParameter("give --user or --team")
    if teams and from_:
        raise typer.BadParameter(
            "a team's grant cannot be scheduled: grant it on the day, or name people with --user"
        )
    if teams and like:
        raise typer.BadParameter("--like copies roles to a --user, and not to a team")
    start = time_options.moment_ahead("--from", from_, zone, "To grant it now, leave --from out.")
    end = time_options.end_of_term(span, until, zone, start)
    if not (roles or like):
        raise typer.BadParameter("give --role, or --like to copy another user's roles")
    if like and not end:
        raise typer.BadParameter("--like is for cover, which must end: give --for or --until")
    from pin_identity.cli import granting, session, team_grants

    named = users or teams or [], roles or [], groups or [], projects or []
    request, manner = granting.Request(*named, start, end, comment), Manner(zone, dry_run, as_json)
    with session.signed_in(company) as directory:
        if teams:
            team_grants.grant(directory, request, manner)
        elif like and end:
            granting.grant_all(directory, granting.copies(directory, request, like, end), manner)
        elif request.names_several:
            granting.grant_all(directory, granting.combinations(directory, request), manner)
        else:
            granting.grant_one(directory, granting.combinations(directory, request)[0], manner)


@app.command(rich_help_panel=PANEL)
def extend(
    assignment: AssignmentId = None,
    everything: All = False,
    user: options.User = None,
    role: options.Role = None,
    group: options.Group = None,
    project: options.Project = None,
    within: options.Within = None,
    day: options.On = None,
    added: options.By = None,
    span: options.Span = None,
    until: options.Until = None,
    permanent: options.Permanent = False,
    shorten: options.Shorten = False,
    zone: options.Zone = None,
    comment: options.Comment = None,
    company: options.Company = None,
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
    as_json: JsonOption = False,
) -> None:
    """Move the end of one assignment, or of --all that match, with no gap in access.

    Name one by its id, or by --user and --role. --for counts from now, and --by from its end.

    Without --user, --all includes teams' grants. For one of those, use `teams extend`.
    """
    filters = Filters(user, role, group, project, *time_options.ending(within, day, zone))
    options.check_selection("assignment", assignment, filters, everything, is_filtered=any(filters))
    term = time_options.new_term(
        added, span, until, zone, comment, permanent=permanent, shorten=shorten
    )
    from pin_identity.cli import assignments, extending, selection, session

    manner = Manner(zone, dry_run, as_json, yes)
    with session.signed_in(company) as directory:
        if everything:
            found = selection.find_active(directory, filters, prefer_live=not shorten)
            extending.extend_all(directory, found, term, manner)
            return
        if assignment:
            one = directory.client.get_assignment(
                company=directory.one_company(), assignment_id=assignment
            )
        else:
            one = assignments.find_one(
                directory, filters, prefer_live=not shorten, prefer_direct=not shorten
            )
        extending.extend_one(directory, one, term, manner)


@app.command(rich_help_panel=PANEL)
def revoke(
    assignment: AssignmentId = None,
    everything: All = False,
    user: options.User = None,
    role: options.Role = None,
    group: options.Group = None,
    project: options.Project = None,
    within: options.Within = None,
    day: options.On = None,
    zone: options.Zone = None,
    comment: options.Comment = None,
    company: options.Company = None,
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
    wait: options.Wait = False,
    timeout: options.Timeout = None,
    as_json: JsonOption = False,
) -> None:
    """End one assignment now, or --all that match.

    Name one by its id, or by --user and --role.

    --all also cancels the scheduled grants that match. Without --user, it includes teams' grants.
    For one of those, use `teams revoke`.
    """
    filters = Filters(user, role, group, project, *time_options.ending(within, day, zone))
    options.check_selection("assignment", assignment, filters, everything, is_filtered=any(filters))
    seconds = options.seconds_to_wait(wait, timeout, dry_run=dry_run)
    from pin_identity.cli import assignments, revoking, scheduled, selection, session

    manner = Manner(zone, dry_run, as_json, yes)
    with session.signed_in(company) as directory:
        if everything:
            # These are read first, so that one that starts meanwhile is in one list or the other.
            waiting = scheduled.find_waiting(directory, filters)
            found = [*selection.find_active(directory, filters), *waiting]
            revoking.revoke_all(directory, found, comment, manner, seconds)
        else:
            assignment = assignment or assignments.find_one(directory, filters).assignment_id
            revoking.revoke_one(directory, assignment, comment, manner, seconds)
