"""Lists over `role_assignments`: the assignments themselves, and who holds a permission."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from pin_identity.domain import limits
from pin_identity.domain.access import Holder
from pin_identity.domain.assignments import Assignment, AssignmentStatus
from pin_identity.domain.pages import Page, Window
from pin_identity.domain.scopes import Path, Scope
from pin_identity.domain.tenants import Within
from pin_identity.store import tenants
from pin_identity.store.assignments import ASSIGNMENTS_NOW, SELECT
from pin_identity.store.database import Database
from pin_identity.store.pages import given_filters, read_page


@dataclass(frozen=True, kw_only=True)
class AssignmentFilter:
    assignment_id: Sequence[UUID] | None = None
    user_id: Sequence[UUID] | None = None
    role_id: UUID | None = None
    status: AssignmentStatus | None = None
    in_force: bool | None = None
    project_group_id: UUID | None = None
    project_id: UUID | None = None
    granted_by_user_id: UUID | None = None
    correlation_id: str | None = None
    expires_before: datetime | None = None
    at: datetime | None = None
    team_grant_id: UUID | None = None


_FILTERS = {
    "assignment_id": "assignment_id = ANY (%(assignment_id)s)",
    "user_id": "user_id = ANY (%(user_id)s)",
    "role_id": "role_id = %(role_id)s",
    "status": "status = %(status)s",
    "in_force": "in_force = %(in_force)s",
    "project_group_id": "scope_project_group_id = %(project_group_id)s",
    "project_id": "scope_project_id = %(project_id)s",
    "granted_by_user_id": "granted_by_user_id = %(granted_by_user_id)s",
    "correlation_id": """assignment_id IN (
        SELECT assignment_id FROM identity.domain_events
        WHERE correlation_id = %(correlation_id)s AND type = 'RoleAssignmentGrantedEvent')""",
    "team_grant_id": "team_grant_id = %(team_grant_id)s",
    # least() ignores nulls, so this is the earliest of whichever ends there are.
    "at": """granted_at <= %(at)s AND %(at)s < least(expires_at, revoked_at, 'infinity',
        CASE WHEN team_grant_id IS NOT NULL THEN (
            SELECT ended_at FROM identity.team_grants g
            WHERE g.team_grant_id = a.team_grant_id) END)""",
}
_IN_SCOPES = "(scope_project_group_id = ANY (%(groups)s) OR scope_project_id = ANY (%(projects)s))"

# The Active assignments of user `u` that cover the path, of the roles that have the permission.
_COVERING = """a.user_id = u.user_id AND a.role_id = ANY (%(role_ids)s) AND a.status = 'Active'
    AND a.scope_organization_id = %(organization_id)s
    AND (a.scope_type = 'Organization' OR a.scope_project_group_id = %(project_group_id)s
         OR a.scope_project_id = %(project_id)s)"""
_LONGEST_FIRST = "ORDER BY a.expires_at DESC NULLS FIRST, a.granted_at, a.assignment_id"


def assignments(
    db: Database,
    wanted: AssignmentFilter,
    window: Window,
    *,
    within: Within,
    only: Collection[Scope] | None = None,
) -> "Page[Assignment]":
    """`only` narrows the list to these groups and projects."""
    values = vars(wanted) | {"within": within}
    where = [tenants.condition("scope_organization_id", within), *given_filters(_FILTERS, values)]
    if wanted.expires_before:
        where.append(_expires_before(within))
    if only is not None:
        where.append(_IN_SCOPES)
        values["groups"] = [scope.project_group_id for scope in only if scope.project_group_id]
        values["projects"] = [scope.project_id for scope in only if scope.project_id]
    order = ("granted_at", "assignment_id")
    return read_page(db, Assignment, SELECT, where=where, order=order, values=values, window=window)


def _expires_before(within: Within) -> str:
    """No index has a member's true end, so those are found through the grants whose end has moved.

    A term ends after it starts, so the last line follows from the others. It is there to end the
    scan of the index on `granted_at` early, which saves keeping another index.
    """
    return f"""(stored_end < %(expires_before)s OR team_grant_id = ANY (ARRAY(
            SELECT team_grant_id FROM identity.team_grants
            WHERE {tenants.condition("company_id", within)}
              AND term_changed_at IS NOT NULL AND expires_at < %(expires_before)s)))
        AND (team_grant_id IS NULL OR expires_at < %(expires_before)s)
        AND granted_at < %(expires_before)s"""


def holders(db: Database, role_ids: Sequence[UUID], path: Path, window: Window) -> "Page[Holder]":
    return read_page(
        db,
        Holder,
        f"""SELECT user_id, created_at, until, via FROM identity.users u, LATERAL (
            SELECT (array_agg(a.expires_at {_LONGEST_FIRST}))[1] AS until,
                (array_agg(a.assignment_id {_LONGEST_FIRST}))[:%(via)s] AS via
            FROM {ASSIGNMENTS_NOW} a
            WHERE {_COVERING} AND a.in_force HAVING count(*) > 0) allowing""",
        where=[
            "company_id = %(organization_id)s",
            # This follows from the join above. It lets the planner start from the assignments when
            # few users have one, and spares it judging those of users who cannot be holders.
            f"EXISTS (SELECT FROM identity.role_assignments a WHERE {_COVERING})",
        ],
        order=("created_at", "user_id"),
        values={"role_ids": list(role_ids), "via": limits.VIA_LENGTH, **path._asdict()},
        window=window,
    )
