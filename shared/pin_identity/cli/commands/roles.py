"""The group of commands `roles`."""

import re
from datetime import timedelta
from functools import partial
from typing import Annotated

import typer

from pin_identity.cli import confirmation, options
from pin_identity.cli.options import option
from pin_identity.cli.output import Failure, JsonOption, print_json, say
from pin_identity.cli.times import parse_span

app = typer.Typer(help="List, create, edit and archive roles, and set their policies.")

Which = Annotated[str, options.argument("ROLE", options.ROLE_HELP)]
_SEVERAL = "Repeat it, or use commas."


@app.command("list")
def list_(company: options.Company = None, as_json: JsonOption = False) -> None:
    """List the company's roles and the system roles, with their permissions."""
    from pin_identity.cli import role_views, session

    with session.signed_in(company) as directory:
        roles = directory.roles(directory.one_company()).values()
    if as_json:
        print_json([role.as_received for role in roles])
    else:
        role_views.show_roles(roles)


@app.command()
def create(
    code: Annotated[str, options.argument("CODE", "As in sales-lead. It never changes.")],
    name: Annotated[str, option("--name", "NAME", "What people call it.")],
    permissions: Annotated[list[str], option("--permission", "PERMISSION", _SEVERAL)],
    company: options.Company = None,
    dry_run: options.DryRun = False,
    as_json: JsonOption = False,
) -> None:
    """Create a role."""
    wanted = sorted(_split(permissions))
    from pin_identity.cli import role_views, session

    with session.signed_in(company) as directory:
        role = directory.client.create_role(
            company=directory.one_company(),
            code=code,
            name=name,
            permissions=wanted,
            dry_run=dry_run,
        )
    if as_json:
        print_json(role.as_received)
    else:
        role_views.show_role("Would create" if dry_run else "Created", role)


@app.command()
def edit(
    which: Which,
    name: Annotated[str | None, option("--name", "NAME", "Its new name.")] = None,
    add: Annotated[list[str] | None, option("--add", "PERMISSION", _SEVERAL)] = None,
    remove: Annotated[list[str] | None, option("--remove", "PERMISSION", _SEVERAL)] = None,
    company: options.Company = None,
    dry_run: options.DryRun = False,
    as_json: JsonOption = False,
) -> None:
    """Rename a role, or change its permissions. With --dry-run, see who would lose what."""
    added, removed = _split(add), _split(remove)
    if not (name or added or removed):
        raise typer.BadParameter("say what to change: --name, --add or --remove")
    if both := added & removed:
        raise typer.BadParameter(f"{min(both)} is both added and removed")
    from pin_identity.cli import role_views, session

    with session.signed_in(company) as directory:
        home = directory.one_company()
        role = directory.role(which, home)
        if unknown := removed - set(role.permissions):
            raise Failure(
                f"{role.code} does not have {min(unknown)}, so nothing was changed. "
                f"It has {', '.join(role.permissions) or 'no permissions'}."
            )
        permissions = sorted(set(role.permissions) - removed | added)
        losses = role_views.find_losses(directory, role, permissions, home) if removed else []
        edited = directory.client.edit_role(
            company=home,
            role_id=role.role_id,
            name=name,
            permissions=permissions if added or removed else None,
            dry_run=dry_run,
        )
    if as_json:
        print_json(role_views.as_json(edited, losses))
    else:
        role_views.show_role("Would change" if dry_run else "Changed", edited)
        role_views.show_losses(losses, "would lose" if dry_run else "lost")


@app.command()
def archive(
    which: Which,
    zone: options.Zone = None,
    company: options.Company = None,
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
    as_json: JsonOption = False,
) -> None:
    """Retire a role, and revoke it from all who hold it. It cannot be undone."""
    from pin_identity.cli import dependents, role_views, session

    with session.signed_in(company) as directory:
        home = directory.one_company()
        role = directory.role(which, home)
        send = partial(directory.client.archive_role, company=home, role_id=role.role_id)
        archived = send(dry_run=True)
        losses = role_views.find_losses(directory, role, [], home)
        with confirmation.preview(as_json):
            role_views.show_role("Would archive" if dry_run else "To archive", role)
            role_views.show_losses(losses, "would lose")
            dependents.show(directory, dependents.Going(home, role_id=role.role_id), zone)
            if not dry_run:
                confirmation.confirm(f"Archive {role.name}? It cannot be undone.", yes=yes)
                archived = send()
                say("Archived.")
    if as_json:
        print_json(role_views.as_json(archived, losses))


@app.command()
def policy(
    which: Which,
    max_term: Annotated[
        timedelta | None, option("--max-term", "SPAN", "The longest term: 8h, 30d.", parse_span)
    ] = None,
    no_max_term: Annotated[bool, typer.Option("--no-max-term", help="Allow any term.")] = False,
    comment_required: Annotated[
        bool | None,
        typer.Option("--comment-required/--no-comment-required", help="Must a grant say why?"),
    ] = None,
    self_grant: Annotated[
        bool | None,
        typer.Option("--self-grant/--no-self-grant", help="May a manager give it to themselves?"),
    ] = None,
    added: Annotated[
        list[str] | None, option("--add-conflict", "ROLE", "Nobody may hold both in one place.")
    ] = None,
    removed: Annotated[
        list[str] | None, option("--remove-conflict", "ROLE", "Allow both again.")
    ] = None,
    company: options.Company = None,
    dry_run: options.DryRun = False,
    as_json: JsonOption = False,
) -> None:
    """Show the conditions on giving a role, or change them. Rules that you do not name stay."""
    options.at_most_one(max_term=max_term, no_max_term=no_max_term)
    from pin_identity.cli import policies, session

    edit = policies.Edit(
        max_term, no_max_term, comment_required, self_grant, added or [], removed or []
    )
    with session.signed_in(company) as directory:
        home = directory.one_company()
        role = directory.role(which, home)
        old = directory.client.get_policy(company=home, role_id=role.role_id)
        new = old if edit.is_empty else policies.change(directory, role, old, edit, dry_run=dry_run)
        if as_json:
            print_json(new.as_received)
            return
        action = "Unchanged" if new == old else "Would change" if dry_run else "Changed"
        policies.show(directory, role, new, "" if edit.is_empty else action)
        if not dry_run:
            policies.note_violations(directory, role)


@app.command()
def violations(
    user: options.User = None,
    role: options.Role = None,
    ids: Annotated[bool, typer.Option("--ids", help="Show each assignment's id.")] = False,
    zone: options.Zone = None,
    company: options.Company = None,
    as_json: JsonOption = False,
) -> None:
    """List the assignments that a policy would not allow today. They stay until you end them."""
    from pin_identity.cli import assignments, policies, session
    from pin_identity.cli.directory import require_company

    with session.signed_in(company) as directory:
        target = assignments.locate(directory, options.Filters(user, role))
        found = list(
            directory.client.list_violations(
                company=require_company(target.company),
                user_id=target.user_id,
                role_id=target.role_id,
            )
        )
        if as_json:
            print_json([each.as_received for each in found])
        else:
            policies.show_violations(directory, found, zone, ids=ids)
        assignments.note_unreadable(directory)


def _split(values: list[str] | None) -> set[str]:
    permissions = set(re.findall(r"[^\s,]+", " ".join(values or ()).lower()))
    if values and not permissions:
        raise typer.BadParameter(f"{values[0]!r} names no permission")
    return permissions
