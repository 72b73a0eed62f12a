"""Showing and changing a company's tree of groups and projects."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import tzinfo
from uuid import UUID, uuid4

from pin_identity.cli import dependents, views
from pin_identity.cli.catalog import NOUNS, Catalog
from pin_identity.cli.directory import Directory
from pin_identity.cli.errors import invalid
from pin_identity.cli.names import fold_name
from pin_identity.cli.output import counted, print_json, print_table, say
from pin_identity.cli.values import as_id
from pin_identity.client.errors import Refused
from pin_identity.client.replies import Assignment, Scope, parse
from pin_identity.domain.assignments import AssignmentStatus
from pin_identity.domain.errors import Code
from pin_identity.domain.scopes import ScopeType
from pin_identity.sheets.text import quoted

# By the word that the commands take.
TYPES = {noun: ScopeType(type_) for type_, noun in NOUNS.items()}


def show_tree(scopes: Sequence[Scope], *, ids: bool) -> None:
    """Each group with its projects below it, and then the projects that are in no such group."""
    ordered = sorted(scopes, key=lambda scope: fold_name(_name(scope)))
    groups: dict[UUID | None, list[Scope]] = {
        scope.scope_id: [scope] for scope in ordered if scope.type == ScopeType.PROJECT_GROUP
    }
    ungrouped: list[Scope] = []
    for scope in ordered:
        if scope.type != ScopeType.PROJECT_GROUP:
            groups.get(scope.project_group_id, ungrouped).append(scope)
    rows = [
        (
            f"  {_name(scope)}" if scope.project_group_id in groups else _name(scope),
            NOUNS.get(scope.type, scope.type) + (", deleted" if scope.deleted else ""),
            *([scope.scope_id] if ids else []),
        )
        for branch in (*groups.values(), ungrouped)
        for scope in branch
    ]
    if rows:
        print_table(["Name", "Type", *(["Id"] if ids else [])], rows)
    say(f"{counted(len(groups), 'group')}, {counted(len(rows) - len(groups), 'project')}.")


def find_deleted(directory: Directory, reference: str, type_: ScopeType) -> Scope:
    """Unlike in other commands, a deleted scope wins over a live one of the same name."""
    company = directory.one_company()
    scopes = directory.catalog(company).by_id.values()
    deleted = Catalog(scope for scope in scopes if scope.deleted or scope.type != type_)
    by_name = None if as_id(reference) else deleted.named(reference, type_)
    scope = by_name or directory.scope(reference, type_, company)
    if not scope.deleted:
        raise invalid(f"The {NOUNS[type_]} {quoted(_name(scope))} is not deleted.")
    if any(group.deleted and group.scope_id == scope.project_group_id for group in scopes):
        raise invalid(f"The group of {quoted(_name(scope))} is deleted. Restore its group first.")
    return scope


def new_scope(
    directory: Directory, type_: ScopeType, name: str, group: str | None, scope_id: UUID | None
) -> Scope:
    company = directory.one_company()
    if scope_id and (taken := directory.catalog(company).by_id.get(scope_id)):
        raise invalid(f"That id is taken by {quoted(_name(taken))}. Rename or move that one.")
    fields = {
        "scopeId": scope_id or uuid4(),
        "companyId": company,
        "type": type_,
        "projectGroupId": group_id(directory, group),
        "name": name,
        "deleted": False,
    }
    return parse(Scope, fields)


def group_id(directory: Directory, group: str | None) -> UUID | None:
    return directory.scope_id(group, ScopeType.PROJECT_GROUP, directory.company) if group else None


def require_free_name(directory: Directory, wanted: Scope) -> None:
    """The service allows namesakes side by side, but only their ids could then tell them apart."""
    for other in directory.catalog(wanted.company_id).by_id.values():
        if (
            not other.deleted
            and other.scope_id != wanted.scope_id
            and (other.type, other.project_group_id) == (wanted.type, wanted.project_group_id)
            and fold_name(_name(other)) == fold_name(_name(wanted))
        ):
            raise invalid(f"There is already a {NOUNS[other.type]} {quoted(_name(other))} there.")


def put(directory: Directory, wanted: Scope, *, dry_run: bool) -> Scope:
    """Only what differs from the catalog is sent, so that a rename cannot undo a deletion."""
    stored = directory.catalog(wanted.company_id).by_id.get(wanted.scope_id)
    return directory.client.put_scope(
        company=wanted.company_id,
        scope_id=wanted.scope_id,
        type_=wanted.type,
        project_group_id=wanted.project_group_id,
        name=None if stored and stored.name == wanted.name else wanted.name,
        deleted=None if stored and stored.deleted == wanted.deleted else wanted.deleted,
        as_administrator=directory.is_administrator,
        dry_run=dry_run,
    )


def show_what_deleting_ends(directory: Directory, scope: Scope, zone: tzinfo | None) -> None:
    if _chessboard_decides(directory, scope):
        say("Chessboard owns it, so this only marks it in the catalog, and revokes nothing.")
        return
    catalog = directory.catalog(scope.company_id)
    inside = [
        each
        for each in catalog.by_id.values()
        if each.project_group_id == scope.scope_id and not each.deleted
    ]
    if inside:
        say(f"Its projects go with it: {', '.join(sorted(map(_name, inside)))}.")
    held = list(_active_in(directory, [scope, *inside]))
    views.show_assignments(held, views.labels_for(directory, held), zone, action="Deleting revokes")
    going = {each.scope_id for each in (scope, *inside)}
    dependents.show(directory, dependents.Going(scope.company_id, scope_ids=going), zone)


def report(directory: Directory, action: str, scope: Scope, *, as_json: bool) -> None:
    if as_json:
        print_json(scope.as_received)
    else:
        path = directory.catalog(scope.company_id).path(scope)
        say(f"{action} the {NOUNS[scope.type]} {path}.")


def _chessboard_decides(directory: Directory, scope: Scope) -> bool:
    """An administrator's route works either way. The company's route is closed by chessboard."""
    try:
        directory.client.put_scope(
            company=scope.company_id,
            scope_id=scope.scope_id,
            type_=scope.type,
            project_group_id=scope.project_group_id,
            dry_run=True,
        )
    except Refused as refused:
        if refused.code != Code.FORBIDDEN:
            raise
        return True
    return False


def _active_in(directory: Directory, scopes: Iterable[Scope]) -> Iterator[Assignment]:
    for scope in scopes:
        is_project = scope.type == ScopeType.PROJECT
        yield from directory.client.list_assignments(
            company=scope.company_id,
            project_id=scope.scope_id if is_project else None,
            project_group_id=None if is_project else scope.scope_id,
            status=AssignmentStatus.ACTIVE,
        )


def _name(scope: Scope) -> str:
    return scope.name or str(scope.scope_id)
