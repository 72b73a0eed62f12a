"""The table `role_assignments`: the reads and writes of a change."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from pin_identity.domain.assignments import Assignment
from pin_identity.domain.roles import Right
from pin_identity.domain.scopes import Scope
from pin_identity.store.database import Database, Pending, Row, as_json, many, one, scalar

# Judged when the statement was sent. A change judges the end again, by the clock after its locks.
IN_FORCE = """(
    a.status = 'Active' AND (a.expires_at IS NULL OR a.expires_at > statement_timestamp())
    AND (SELECT status FROM identity.roles WHERE role_id = a.role_id) = 'Active'
    AND (SELECT status FROM identity.users WHERE user_id = a.user_id) IN ('Invited', 'Active'))"""

COLUMNS = f"""
    a.assignment_id, a.user_id, a.role_id, a.scope_type, a.scope_organization_id,
    a.scope_project_group_id, a.scope_project_id, a.status, a.expires_at, a.granted_at,
    a.granted_by_user_id, a.revoked_at, a.revoked_by_user_id, a.updated_at, a.version,
    (SELECT code FROM identity.roles WHERE role_id = a.role_id) AS role_code,
    {IN_FORCE} AS in_force"""

SELECT = f"SELECT {COLUMNS} FROM identity.role_assignments a"


class Usage(NamedTuple):
    """A user's Active assignments, as a new grant sees them: its limits, and its duplicate."""

    assignments: int
    role_ids: list[UUID]
    twin: Assignment | None


class StaleVersionError(Exception):
    """An assignment changed although its user was locked. Something writes past the lock."""


def find(db: Database, assignment_id: UUID) -> Pending[Assignment | None]:
    return db.query(f"{SELECT} WHERE assignment_id = %(id)s", one(Assignment), id=assignment_id)


def lock(db: Database, assignment_ids: Sequence[UUID]) -> Pending[list[Assignment]]:
    """Lock their users first."""
    return db.query(
        f"{SELECT} WHERE assignment_id = ANY (%(ids)s) FOR NO KEY UPDATE",
        many(Assignment),
        ids=list(assignment_ids),
    )


def all_active(db: Database, user_id: UUID) -> Pending[list[Assignment]]:
    return db.query(
        f"{SELECT} WHERE user_id = %(id)s AND status = 'Active' ORDER BY granted_at",
        many(Assignment),
        id=user_id,
    )


def usage(db: Database, *, user_id: UUID, role_id: UUID, scope: Scope) -> Pending[Usage]:
    def read(rows: list[Row]) -> Usage:
        assignments, role_ids, twin, code = rows[0].values()
        # Whether it is still in force is for the change to judge, by the clock after its locks.
        found = twin and Assignment.model_validate(twin | {"role_code": code, "in_force": True})
        return Usage(assignments, role_ids or [], found)

    return db.query(
        """SELECT count(*), array_agg(DISTINCT role_id),
            json_agg(a) FILTER (
                WHERE role_id = %(role_id)s
                  AND scope_project_group_id IS NOT DISTINCT FROM %(group_id)s
                  AND scope_project_id IS NOT DISTINCT FROM %(project_id)s) -> 0 AS twin,
            (SELECT code FROM identity.roles WHERE role_id = %(role_id)s)
        FROM identity.role_assignments a WHERE user_id = %(user_id)s AND status = 'Active'""",
        read,
        user_id=user_id,
        role_id=role_id,
        group_id=scope.project_group_id,
        project_id=scope.project_id,
    )


def has_permanent_manager(db: Database, company_id: UUID | None) -> Pending[bool]:
    """Whether an Active user manages the whole company, or with `None` the platform, for good."""
    place = "= %(company_id)s" if company_id else "IS NULL"
    # LATERAL with a limit keeps the search on the few managing roles, whatever the statistics say.
    return db.query(
        f"""SELECT EXISTS (
            SELECT FROM identity.roles r, LATERAL (
                SELECT FROM identity.role_assignments a
                WHERE a.role_id = r.role_id AND a.scope_organization_id {place}
                  AND a.scope_type IN ('Organization', 'Platform')
                  AND a.status = 'Active' AND a.expires_at IS NULL
                  AND (SELECT status FROM identity.users WHERE user_id = a.user_id) = 'Active'
                ORDER BY a.granted_at LIMIT 1) manager
            WHERE (r.company_id = %(company_id)s OR r.company_id IS NULL)
              AND r.status = 'Active' AND %(manage)s = ANY (r.permissions))""",
        scalar,
        company_id=company_id,
        manage=Right.MANAGE,
    )


def has_platform_administrator(db: Database) -> Pending[bool]:
    return db.query(
        f"""SELECT EXISTS (
            SELECT FROM identity.role_assignments a
            WHERE scope_organization_id IS NULL AND {IN_FORCE})""",
        scalar,
    )


def insert(db: Database, assignment: Assignment, *, requested_at: datetime) -> None:
    db.execute(
        """INSERT INTO identity.role_assignments (
            assignment_id, user_id, role_id, scope_type, scope_organization_id,
            scope_project_group_id, scope_project_id, status, expires_at, requested_at,
            granted_at, granted_by_user_id, updated_at, version)
        VALUES (
            %(assignment_id)s, %(user_id)s, %(role_id)s, %(scope_type)s, %(scope_organization_id)s,
            %(scope_project_group_id)s, %(scope_project_id)s, %(status)s, %(expires_at)s,
            %(requested_at)s, %(granted_at)s, %(granted_by_user_id)s, %(updated_at)s,
            %(version)s)""",
        **vars(assignment),
        requested_at=requested_at,
    )


def update(db: Database, assignments: Sequence[Assignment]) -> None:
    """Write each one's next version, and fail unless the row still has the one before it."""
    changeable = ("status", "expires_at", "revoked_at", "revoked_by_user_id", "updated_at")
    columns = ("assignment_id", "version", *changeable)
    # Without LIMIT the planner expects 100 rows, and reads a table of thousands whole for one.
    updated = db.query(
        """WITH updated AS (
            UPDATE identity.role_assignments a
            SET status = next.status, expires_at = next.expires_at, revoked_at = next.revoked_at,
                revoked_by_user_id = next.revoked_by_user_id, updated_at = next.updated_at,
                version = next.version
            FROM (
                SELECT * FROM json_to_recordset(%(rows)s::json) AS given (
                    assignment_id uuid, version integer, status text, expires_at timestamptz,
                    revoked_at timestamptz, revoked_by_user_id uuid, updated_at timestamptz)
                LIMIT %(count)s) next
            WHERE a.assignment_id = next.assignment_id AND a.version = next.version - 1
            RETURNING 1)
        SELECT count(*) FROM updated""",
        scalar,
        rows=as_json([{name: getattr(each, name) for name in columns} for each in assignments]),
        count=len(assignments),
    )
    if updated.get() != len(assignments):
        raise StaleVersionError
