"""Ended assignments that are still Active, found through `ix_role_assignments_expires_at`."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from pin_identity.domain.assignments import Assignment
from pin_identity.store.assignments import COLUMNS
from pin_identity.store.database import Database, Pending, Row, column, scalar
from pin_identity.store.snapshots import within_byte_limit

_OVERDUE = "a.status = 'Active' AND a.expires_at <= %(now)s"


class Backlog(NamedTuple):
    assignments: int
    users: int


def claim(
    db: Database,
    *,
    now: datetime,
    limit: int,
    after: Assignment | None = None,
    among: Sequence[UUID] | None = None,
) -> Pending[list[Assignment]]:
    """Lock the oldest ones and their users, passing over whatever someone else holds."""

    def read(rows: list[Row]) -> list[Assignment]:
        return [Assignment.model_validate(row) for row in within_byte_limit(rows)]

    place = "(a.expires_at, a.user_id, a.assignment_id)"
    return db.query(
        f"""SELECT {COLUMNS}, u.last_event_bytes
        FROM identity.users u JOIN identity.role_assignments a USING (user_id)
        WHERE {_OVERDUE}
          {f"AND {place} > (%(expires_at)s, %(user_id)s, %(assignment_id)s)" if after else ""}
          {"AND a.assignment_id = ANY (%(among)s)" if among else ""}
        ORDER BY a.expires_at, a.user_id, a.assignment_id
        LIMIT %(limit)s
        FOR NO KEY UPDATE OF u, a SKIP LOCKED""",
        read,
        **(vars(after) if after else {}),
        now=now,
        limit=limit,
        among=among,
    )


def backlog(db: Database, now: datetime) -> Pending[Backlog]:
    return db.query(
        f"""SELECT count(*) AS assignments, count(DISTINCT user_id) AS users
        FROM identity.role_assignments a WHERE {_OVERDUE}""",
        lambda rows: Backlog(**rows[0]),
        now=now,
    )


def oldest_end(db: Database, now: datetime) -> Pending[datetime | None]:
    return db.query(
        f"SELECT min(expires_at) FROM identity.role_assignments a WHERE {_OVERDUE}", scalar, now=now
    )


def oldest_ids(db: Database, now: datetime, limit: int) -> Pending[list[UUID]]:
    return db.query(
        f"""SELECT assignment_id FROM identity.role_assignments a WHERE {_OVERDUE}
        ORDER BY expires_at LIMIT %(limit)s""",
        column,
        now=now,
        limit=limit,
    )
