"""The group of commands `eligibilities`."""

from datetime import timedelta
from enum import StrEnum
from typing import Annotated
from uuid import UUID

import typer

from pin_identity.cli import options, time_options
from pin_identity.cli.options import Filters, at_most_one, option
from pin_identity.cli.output import JsonOption, note, print_json
from pin_identity.cli.times import parse_span
from pin_identity.cli.values import parse_id

app = typer.Typer(help="Say who may ask for which role, and who approves.")


class Status(StrEnum):
    ACTIVE = "active"
    REVOKED = "revoked"
    EXPIRED = "expired"
    ALL = "all"


Which = Annotated[UUID | None, options.argument("ID", "From `eligibilities list --ids`.", parse_id)]
Everyone = Annotated[bool, typer.Option("--everyone", help="For everyone in the company.")]


@app.command()
def create(
    role: Annotated[str, option("--role", "ROLE", options.ROLE_HELP)],
    max_term: Annotated[
        timedelta, option("--max-term", "SPAN", "The most that one may ask for: 8h.", parse_span)
    ],
    user: options.User = None,
    team: options.Team = None,
    everyone: Everyone = False,
    group: options.Group = None,
    project: options.Project = None,
    approvers: Annotated[
        list[str] | None, option("--approver", "USER", "May approve, as managers may. Repeat it.")
    ] = None,
    no_approval: Annotated[
        bool, typer.Option("--no-approval", help="Give it at once, and tell the managers.")
    ] = False,
    span: options.Span = None,
    until: options.Until = None,
    zone: options.Zone = None,
    comment: options.Comment = None,
    company: options.Company = None,
    dry_run: options.DryRun = False,
    as_json: JsonOption = False,
) -> None:
    """Let a user, a team or everyone ask for a role, in a scope and below it.

    You become its sponsor. It works only while you could make the grant yourself.
    """
    if [bool(user), bool(team), everyone].count(True) != 1:
        raise typer.BadParameter("give exactly one of --user, --team and --everyone")
    at_most_one(group=group, project=project)
    at_most_one(approver=approvers, no_approval=no_approval)
    end = time_options.end_of_term(span, until, zone)
    from pin_identity.cli import access_requests, eligibilities, session

    with session.signed_in(company) as directory:
        home = directory.one_company()

        def user_id(name: str) -> UUID:
            return directory.users.locate(name, home, prefer_live=True)[1]

        made = directory.client.create_eligibility(
            company=home,
            user_id=user_id(user) if user else None,
            team_id=directory.team_id(team, home) if team else None,
            role_id=directory.role_id(role, home),
            scope=access_requests.named_scope(directory, group, project),
            max_term=max_term,
            approval="None" if no_approval else "Required",
            approver_user_ids=[user_id(name) for name in approvers or ()],
            expires_at=end,
            comment=comment,
            dry_run=dry_run,
        )
        action = "Would create" if dry_run else "Created"
        eligibilities.report(directory, action, made, zone, as_json=as_json)


@app.command("list")
def list_(
    mine: Annotated[bool, typer.Option("--mine", help="All that you may ask for.")] = False,
    user: options.User = None,
    team: options.Team = None,
    everyone: Everyone = False,
    role: options.Role = None,
    group: options.Group = None,
    project: options.Project = None,
    sponsor: Annotated[str | None, option("--sponsor", "USER", options.USER_HELP)] = None,
    status: Annotated[
        Status, typer.Option(case_sensitive=False, help="Which to include.")
    ] = Status.ACTIVE,
    ids: Annotated[bool, typer.Option("--ids", help="Show each one's id.")] = False,
    zone: options.Zone = None,
    company: options.Company = None,
    as_json: JsonOption = False,
) -> None:
    """Show who may ask for what. A filter matches only those that name that very thing."""
    at_most_one(user=user, team=team, everyone=everyone)
    at_most_one(group=group, project=project)
    filters = Filters(user, role, group, project)
    if mine and (any(filters) or team or everyone or sponsor or status is not Status.ACTIVE):
        raise typer.BadParameter("--mine takes no filter")
    from pin_identity.cli import assignments, eligibilities, session

    with session.signed_in(company) as directory:
        if mine:
            found = list(directory.client.my_eligibilities(company=directory.one_company()))
        else:
            wanted = eligibilities.Wanted(filters, team, everyone, sponsor)
            named = None if status is Status.ALL else status.capitalize()
            found = eligibilities.find(directory, wanted, status=named)
        if as_json:
            print_json([each.as_received for each in found])
        else:
            eligibilities.show_all(directory, found, zone, ids=ids)
        if not mine:
            assignments.note_left_out(directory, filters)
    if user or team:
        note(f"Those for {'their teams, or for ' if user else ''}everyone are left out.")


@app.command()
def revoke(
    which: Which = None,
    user: options.User = None,
    team: options.Team = None,
    everyone: Everyone = False,
    role: options.Role = None,
    group: options.Group = None,
    project: options.Project = None,
    comment: options.Comment = None,
    zone: options.Zone = None,
    company: options.Company = None,
    dry_run: options.DryRun = False,
    as_json: JsonOption = False,
) -> None:
    """End an eligibility. Access that was given under it stays until its own end.

    Name it by its id, or by --role and whom it is for.
    """
    filters = _selection(which, Filters(user, role, group, project), team, everyone)
    from pin_identity.cli import eligibilities, session

    with session.signed_in(company) as directory:
        wanted = eligibilities.Wanted(filters, team, everyone)
        revoked = directory.client.change_eligibility(
            "revoke",
            company=directory.one_company(),
            eligibility_id=which or eligibilities.find_active(directory, wanted),
            comment=comment,
            dry_run=dry_run,
        )
        action = "Would revoke" if dry_run else "Revoked"
        eligibilities.report(directory, action, revoked, zone, as_json=as_json)


@app.command()
def adopt(
    which: Which = None,
    user: options.User = None,
    team: options.Team = None,
    everyone: Everyone = False,
    role: options.Role = None,
    group: options.Group = None,
    project: options.Project = None,
    comment: options.Comment = None,
    zone: options.Zone = None,
    company: options.Company = None,
    dry_run: options.DryRun = False,
    as_json: JsonOption = False,
) -> None:
    """Become an eligibility's sponsor, as when the last one has left.

    Name it by its id, or by --role and whom it is for.
    """
    filters = _selection(which, Filters(user, role, group, project), team, everyone)
    from pin_identity.cli import eligibilities, session

    with session.signed_in(company) as directory:
        wanted = eligibilities.Wanted(filters, team, everyone)
        adopted = directory.client.change_eligibility(
            "adopt",
            company=directory.one_company(),
            eligibility_id=which or eligibilities.find_active(directory, wanted),
            comment=comment,
            dry_run=dry_run,
        )
        action = "Would adopt" if dry_run else "Adopted"
        eligibilities.report(directory, action, adopted, zone, as_json=as_json)


def _selection(which: UUID | None, filters: Filters, team: str | None, everyone: bool) -> Filters:
    at_most_one(user=filters.user, team=team, everyone=everyone)
    at_most_one(group=filters.group, project=filters.project)
    if which and (any(filters) or team or everyone):
        raise typer.BadParameter("an id names one eligibility, so give no filter")
    if not (which or (filters.role and (filters.user or team or everyone))):
        raise typer.BadParameter("give its id, or --role with --user, --team or --everyone")
    return filters
