"""The group of commands `requests`, and the command `release`."""

from datetime import timedelta
from enum import StrEnum
from typing import Annotated
from uuid import UUID

import typer

from pin_identity.cli import options
from pin_identity.cli.options import PANEL, Filters, at_most_one, option
from pin_identity.cli.output import JsonOption, print_json
from pin_identity.cli.times import parse_span
from pin_identity.cli.values import parse_id

app = typer.Typer(help="Ask for a role, and decide what others ask for.")
release_app = typer.Typer()


class Status(StrEnum):
    PENDING = "pending"
    APPROVED = "approved"
    DENIED = "denied"
    CANCELLED = "cancelled"
    LAPSED = "lapsed"
    ALL = "all"


Which = Annotated[UUID | None, options.argument("ID", "From `requests list --ids`.", parse_id)]


@app.command()
def create(
    role: Annotated[str, option("--role", "ROLE", options.ROLE_HELP)],
    term: Annotated[
        timedelta, option("--for", "SPAN", "How long, from the approval: 30m, 4h, 2w.", parse_span)
    ],
    comment: Annotated[str, option("--comment", "TEXT", "Why you need it.")],
    group: options.Group = None,
    project: options.Project = None,
    zone: options.Zone = None,
    company: options.Company = None,
    dry_run: options.DryRun = False,
    as_json: JsonOption = False,
) -> None:
    """Ask for a role in a project, a group or the whole company, or for more time in one.

    `eligibilities list --mine` shows what you may ask for.
    """
    at_most_one(group=group, project=project)
    from pin_identity.cli import access_requests, session

    with session.signed_in(company) as directory:
        home = directory.one_company()
        made = directory.client.request_access(
            company=home,
            role_id=directory.role_id(role, home),
            scope=access_requests.named_scope(directory, group, project),
            term=term,
            comment=comment,
            dry_run=dry_run,
        )
        access_requests.report(directory, made, zone, dry_run=dry_run, as_json=as_json)


@app.command("list")
def list_(
    to_decide: Annotated[
        bool, typer.Option("--to-decide", help="Only those that wait for your decision.")
    ] = False,
    mine: Annotated[bool, typer.Option("--mine", help="Only your own.")] = False,
    user: options.User = None,
    role: options.Role = None,
    group: options.Group = None,
    project: options.Project = None,
    status: Annotated[
        Status | None,
        typer.Option(case_sensitive=False, help="By default pending, or with --mine all."),
    ] = None,
    ids: Annotated[bool, typer.Option("--ids", help="Show each request's id.")] = False,
    zone: options.Zone = None,
    company: options.Company = None,
    as_json: JsonOption = False,
) -> None:
    """Show the requests that you made, may decide, or may read."""
    at_most_one(group=group, project=project)
    at_most_one(mine=mine, user=user)
    at_most_one(mine=mine, to_decide=to_decide)
    if to_decide and status not in (None, Status.PENDING):
        raise typer.BadParameter("only pending requests wait for a decision, so leave --status out")
    status = status or (Status.ALL if mine else Status.PENDING)
    from pin_identity.cli import access_requests, assignments, session

    with session.signed_in(company) as directory:
        filters = Filters(str(directory.caller_id) if mine else user, role, group, project)
        found = access_requests.find(
            directory,
            filters,
            status=None if status is Status.ALL else status.capitalize(),
            to_decide=to_decide,
        )
        if as_json:
            print_json([each.as_received for each in found])
        else:
            access_requests.show_all(directory, found, zone, ids=ids)
        if group or project or not (mine or to_decide):
            assignments.note_left_out(directory, filters)


@app.command()
def show(
    which: Annotated[UUID, options.argument("ID", "From `requests list --ids`.", parse_id)],
    zone: options.Zone = None,
    company: options.Company = None,
    as_json: JsonOption = False,
) -> None:
    """Show one request, and what became of it."""
    from pin_identity.cli import access_requests, session

    with session.signed_in(company) as directory:
        found = directory.client.get_request(company=directory.one_company(), request_id=which)
        access_requests.report(directory, found, zone, dry_run=False, as_json=as_json)


@app.command()
def approve(
    which: Which = None,
    user: options.User = None,
    role: options.Role = None,
    group: options.Group = None,
    project: options.Project = None,
    term: Annotated[
        timedelta | None, option("--for", "SPAN", "Give less than was asked for: 2h.", parse_span)
    ] = None,
    comment: options.Comment = None,
    zone: options.Zone = None,
    company: options.Company = None,
    dry_run: options.DryRun = False,
    as_json: JsonOption = False,
) -> None:
    """Approve a request. Its term runs from now. Name it by its id, or by --user."""
    filters = _selection(which, Filters(user, role, group, project), needs="user")
    from pin_identity.cli import access_requests, session

    with session.signed_in(company) as directory:
        decided = directory.client.decide_request(
            "approve",
            company=directory.one_company(),
            request_id=which or access_requests.find_pending(directory, filters),
            term=term,
            comment=comment,
            dry_run=dry_run,
        )
        access_requests.report(directory, decided, zone, dry_run=dry_run, as_json=as_json)


@app.command()
def deny(
    which: Which = None,
    user: options.User = None,
    role: options.Role = None,
    group: options.Group = None,
    project: options.Project = None,
    comment: Annotated[str | None, option("--comment", "TEXT", "Why, for the requester.")] = None,
    company: options.Company = None,
    dry_run: options.DryRun = False,
    as_json: JsonOption = False,
) -> None:
    """Deny a request. Name it by its id, or by --user."""
    filters = _selection(which, Filters(user, role, group, project), needs="user")
    from pin_identity.cli import access_requests, session

    with session.signed_in(company) as directory:
        decided = directory.client.decide_request(
            "deny",
            company=directory.one_company(),
            request_id=which or access_requests.find_pending(directory, filters),
            comment=comment,
            dry_run=dry_run,
        )
        access_requests.report(directory, decided, None, dry_run=dry_run, as_json=as_json)


@app.command()
def cancel(
    which: Which = None,
    user: options.User = None,
    role: options.Role = None,
    group: options.Group = None,
    project: options.Project = None,
    comment: options.Comment = None,
    company: options.Company = None,
    dry_run: options.DryRun = False,
    as_json: JsonOption = False,
) -> None:
    """Withdraw your own request or, with --user, another's. Name it by its id, or by --role."""
    filters = _selection(which, Filters(user, role, group, project), needs="role")
    from pin_identity.cli import access_requests, session

    with session.signed_in(company) as directory:
        filters = filters._replace(user=user or str(directory.caller_id))
        decided = directory.client.decide_request(
            "cancel",
            company=directory.one_company(),
            request_id=which or access_requests.find_pending(directory, filters),
            comment=comment,
            dry_run=dry_run,
        )
        access_requests.report(directory, decided, None, dry_run=dry_run, as_json=as_json)


@release_app.command(rich_help_panel=PANEL)
def release(
    which: Annotated[UUID | None, options.argument("ID", "The assignment's id.", parse_id)] = None,
    role: options.Role = None,
    group: options.Group = None,
    project: options.Project = None,
    comment: options.Comment = None,
    company: options.Company = None,
    dry_run: options.DryRun = False,
    as_json: JsonOption = False,
) -> None:
    """Give up a role that you hold. Name it by its assignment's id, or by --role."""
    filters = _selection(which, Filters(None, role, group, project), needs="role")
    from pin_identity.cli import releasing, session

    with session.signed_in(company) as directory:
        released = directory.client.release(
            company=directory.one_company(),
            assignment_id=which or releasing.find_own(directory, filters),
            comment=comment,
            dry_run=dry_run,
        )
        if as_json:
            print_json(released.as_received)
        else:
            releasing.show(directory, released, dry_run=dry_run)


def _selection(which: UUID | None, filters: Filters, *, needs: str) -> Filters:
    at_most_one(group=filters.group, project=filters.project)
    if which and any(filters):
        raise typer.BadParameter("an id names it fully, so give no filter")
    if not (which or getattr(filters, needs)):
        raise typer.BadParameter(f"give its id, or --{needs}")
    return filters
