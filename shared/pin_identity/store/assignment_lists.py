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
from pin_identity.store.assignments import IN_FORCE, SELECT
from pin_identity.store.database import Database
from pin_identity.store.pages import read_page


@dataclass(frozen=True, kw_only=True)
class AssignmentFilter:
    company_id: UUID | None = None
    user_id: Sequence[UUID] | None = None
    role_id: UUID | None = None
    status: AssignmentStatus | None = None
    in_force: bool | None = None
    project_group_id: UUID | None = None
    project_id: UUID | None = None
    granted_by_user_id: UUID | None = None
    expires_before: datetime | None = None
    at: datetime | None = None


_CONDITIONS = {
    "company_id": "scope_organization_id = %(company_id)s",
    "user_id": "user_id = ANY (%(user_id)s)",
    "role_id": "role_id = %(role_id)s",
    "status": "status = %(status)s",
    # Shown the subqueries, the planner expects next to no rows, and judges them all before it
    # sorts. Behind coalesce() it expects half, walks the list in order, and stops with the page.
    "in_force": f"""coalesce({IN_FORCE}, false) = %(in_force)s
        AND (status = 'Active' OR NOT %(in_force)s)""",
    "project_group_id": "scope_project_group_id = %(project_group_id)s",
    "project_id": "scope_project_id = %(project_id)s",
    "granted_by_user_id": "granted_by_user_id = %(granted_by_user_id)s",
    # A term ends after it starts. Saying so bounds the walk, and saves every write an index.
    "expires_before": "expires_at < %(expires_before)s AND granted_at < %(expires_before)s",
    # least() passes over nulls, so this is the earlier of whichever ends there are.
    "at": "granted_at <= %(at)s AND %(at)s < least(expires_at, revoked_at, 'infinity')",
    "groups": """(scope_project_group_id = ANY (%(groups)s)
        OR scope_project_id = ANY (%(projects)s))""",
}

# The decision rule, for assignments `a` of user `u`, once the roles with the permission are known.
_ALLOWING = """
    FROM identity.role_assignments a
    WHERE a.user_id = u.user_id AND a.role_id = ANY (%(role_ids)s) AND a.status = 'Active'
      AND (a.expires_at IS NULL OR a.expires_at > statement_timestamp())
      AND a.scope_organization_id = %(organization_id)s
      AND (a.scope_type = 'Organization' OR a.scope_project_group_id = %(project_group_id)s
           OR a.scope_project_id = %(project_id)s)"""
_LONGEST_FIRST = "ORDER BY a.expires_at DESC NULLS FIRST, a.granted_at, a.assignment_id"


def assignments(
    db: Database, wanted: AssignmentFilter, window: Window, *, only: Collection[Scope] | None = None
) -> "Page[Assignment]":
    """`only` narrows the list to these groups and projects."""
    values = dict(vars(wanted))
    if only is not None:
        values["groups"] = [scope.project_group_id for scope in only if scope.project_group_id]
        values["projects"] = [scope.project_id for scope in only if scope.project_id]
    order = ("granted_at", "assignment_id")
    return read_page(
        db, Assignment, SELECT, order=order, conditions=_CONDITIONS, values=values, window=window
    )


def holders(db: Database, role_ids: Sequence[UUID], path: Path, window: Window) -> "Page[Holder]":
    return read_page(
        db,
        Holder,
        f"""SELECT user_id, created_at,
            (SELECT a.expires_at {_ALLOWING} {_LONGEST_FIRST} LIMIT 1) AS until,
            ARRAY(SELECT a.assignment_id {_ALLOWING} {_LONGEST_FIRST} LIMIT %(via)s) AS via
        FROM identity.users u""",
        order=("created_at", "user_id"),
        conditions={
            "role_ids": f"""company_id = %(organization_id)s AND status IN ('Invited', 'Active')
                AND EXISTS (SELECT {_ALLOWING})"""
        },
        values={"role_ids": list(role_ids), "via": limits.VIA_LENGTH, **path._asdict()},
        window=window,
    )
