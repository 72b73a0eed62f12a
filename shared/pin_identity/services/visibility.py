"""Which scopes a caller's rights let them see."""

from collections.abc import Sequence
from uuid import UUID

from pin_identity.domain.authority import READING, Caller
from pin_identity.domain.roles import Right
from pin_identity.domain.scopes import Path, Scope, ScopeType
from pin_identity.services.placements import AskPlacement, ask_about
from pin_identity.store import catalog
from pin_identity.store.database import Database


def visible_scopes(
    db: Database,
    caller: Caller,
    ask_placement: AskPlacement,
    *,
    project_id: UUID | None = None,
    rights: Sequence[Right] = READING,
) -> set[Scope] | None:
    """The groups and projects over which the caller holds one of the rights, or `None` for all.

    A group's reader sees the projects that the catalog has in that group. For a project that they
    name, the one who decides a grant is asked, and has the last word.
    """
    if any(caller.access.allows(right, Path(caller.company)) for right in rights):
        return None
    if project_id:
        named = _project(caller.company, project_id)
        return {named} if _holds_any(caller, rights, named, ask_placement) else set()
    scopes = caller.access.scopes_with(rights)
    if groups := [scope.project_group_id for scope in scopes if scope.project_group_id]:
        projects = catalog.projects_in(db, groups, company_id=caller.company)
        scopes |= {_project(caller.company, each.scope_id) for each in projects if not each.deleted}
    return scopes


def reads(caller: Caller, scope: Scope, ask_placement: AskPlacement) -> bool:
    return _holds_any(caller, READING, scope, ask_placement)


def manages(caller: Caller, scope: Scope, ask_placement: AskPlacement) -> bool:
    """For showing things. A write decides by the caller that it reads under its locks."""
    return _holds_any(caller, [Right.MANAGE], scope, ask_placement)


def _project(company_id: UUID, project_id: UUID) -> Scope:
    return Scope(ScopeType.PROJECT, company_id, None, project_id)


def _holds_any(
    caller: Caller, rights: Sequence[Right], scope: Scope, ask_placement: AskPlacement
) -> bool:
    if not caller.needs_placement(scope, *rights):
        return any(caller.access.allows(right, scope.path) for right in rights)
    answer = ask_about(scope, ask_placement)
    return any(caller.holds(right, scope, answer) for right in rights)
