"""Active assignments that are past their end, found through `ix_role_assignments_expires_at`."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from pin_identity.domain.assignments import Assignment
from pin_identity.store.database import Database
from pin_identity.store.locks import SKIPPING_THE_BUSY, Claim
from pin_identity.store.rows import column, scalar

_MEMBERS_END = "identity.members_end(a.expires_at, a.updated_at, g.expires_at, g.extended_at)"
_ITS_TEAM_GRANT = "FROM identity.team_grants g WHERE g.team_grant_id = a.team_grant_id"
_STORED_END_HAS_PASSED = "a.status = 'Active' AND a.expires_at <= %(now)s"
# A member's row may still hold an end that its team's grant has left behind.
_OVERDUE = f"""{_STORED_END_HAS_PASSED}
    AND (a.team_grant_id IS NULL OR (SELECT {_MEMBERS_END} <= %(now)s {_ITS_TEAM_GRANT}))"""
# A member's row that ends with its team's grant waits until that is recorded as ended, which takes
# the grant's lock. Until then an extension, made just in time, may be about to commit.
_READY_TO_EXPIRE = f"""{_STORED_END_HAS_PASSED} AND (a.team_grant_id IS NULL OR (
    SELECT {_MEMBERS_END} = a.expires_at
        AND (g.status <> 'Active' OR a.expires_at < coalesce(g.expires_at, 'infinity'))
    {_ITS_TEAM_GRANT}))"""
_ORDER = "a.expires_at, a.user_id, a.assignment_id"


class Backlog(NamedTuple):
    assignments: int
    users: int


def oldest(
    *, now: datetime, limit: int, after: Assignment | None, among: Sequence[Assignment] | None
) -> Claim[Assignment]:
    """The assignments that ended first, past `after`, and only `among` these if they are given."""
    return Claim(
        f"""SELECT a.assignment_id, a.user_id, a.role_id, a.scope_type, a.scope_organization_id,
            a.scope_project_group_id, a.scope_project_id, a.status, a.expires_at, a.granted_at,
            a.granted_by_user_id, a.revoked_at, a.revoked_by_user_id, a.updated_at, a.version,
            a.team_grant_id, a.request_id,
            (SELECT code FROM identity.roles WHERE role_id = a.role_id) AS role_code,
            false AS in_force, u.last_event_bytes
        FROM identity.users u JOIN identity.role_assignments a USING (user_id)
        WHERE {_READY_TO_EXPIRE}
          {f"AND ({_ORDER}) > (%(expires_at)s, %(user_id)s, %(assignment_id)s)" if after else ""}
          {"AND a.assignment_id = ANY (%(among)s)" if among else ""}
        ORDER BY {_ORDER} LIMIT %(limit)s {SKIPPING_THE_BUSY}""",
        (vars(after) if after else {})
        | {"now": now, "limit": limit, "among": [row.assignment_id for row in among or ()]},
        Assignment.model_validate,
    )


def backlog(db: Database, now: datetime) -> Backlog:
    return db.query(
        f"""SELECT count(*) AS assignments, count(DISTINCT user_id) AS users
        FROM identity.role_assignments a WHERE {_OVERDUE}""",
        lambda rows: Backlog(**rows[0]),
        now=now,
    )


def oldest_end(db: Database, now: datetime) -> datetime | None:
    end: datetime | None = db.query(
        f"SELECT min(expires_at) FROM identity.role_assignments a WHERE {_OVERDUE}", scalar, now=now
    )
    return end


def oldest_ids(db: Database, now: datetime, limit: int) -> list[UUID]:
    return db.query(
        f"""SELECT assignment_id FROM identity.role_assignments a WHERE {_OVERDUE}
        ORDER BY expires_at LIMIT %(limit)s""",
        column,
        now=now,
        limit=limit,
    )
