"""Ending the rows, other than assignments, that name a user, role, team or scope which has gone.

Two of these tables belong to the workflows. They are named here because archiving must end their
rows in its own transaction, and a service cannot call a workflow.
"""

from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from pin_identity.domain.audit import EventType
from pin_identity.store.database import Database, Parameters
from pin_identity.store.rows import Row, column
from pin_identity.store.timeouts import LONGEST_SILENCE

OF_USER = "user_id = %(id)s"
OF_ROLE = "role_id = %(id)s"
OF_TEAM = "team_id = %(id)s"
NAMED_REQUESTS = "request_id = ANY (%(ids)s::uuid[])"
IN_SCOPES = """company_id = %(company_id)s
    AND (scope_project_id = ANY (%(ids)s::uuid[])
         OR scope_project_group_id = ANY (%(ids)s::uuid[]))"""
# One that was asked for after the deletion was confirmed is spared: it heard that the project is
# back. So is one of the company to which the project was given.
IN_DELETED_PROJECT = """
    scope_project_id = ANY (ARRAY(SELECT project_id FROM identity.deleted_scopes))
    AND EXISTS (
        SELECT FROM identity.deleted_scopes d WHERE d.project_id = scope_project_id
          AND d.owner_id IS DISTINCT FROM company_id AND requested_at <= d.confirmed_at)"""


class Table(NamedTuple):
    name: str
    id_column: str
    live_status: str
    ended_status: str
    end_column: str
    """A row that is past this instant has ended already, and its job will record that."""
    event: EventType


TEAM_GRANTS = Table(
    "team_grants", "team_grant_id", "Active", "Revoked", "expires_at", EventType.TEAM_GRANT_REVOKED
)
SCHEDULED_GRANTS = Table(
    "scheduled_grants",
    "scheduled_grant_id",
    "Scheduled",
    "Cancelled",
    "NULL::timestamptz",
    EventType.SCHEDULED_GRANT_CANCELLED,
)
ELIGIBILITIES = Table(
    "eligibilities",
    "eligibility_id",
    "Active",
    "Revoked",
    "expires_at",
    EventType.ELIGIBILITY_REVOKED,
)
REQUESTS = Table(
    "access_requests",
    "request_id",
    "Pending",
    "Cancelled",
    "lapses_at",
    EventType.REQUEST_CANCELLED,
)


def end(
    db: Database,
    table: Table,
    condition: str,
    values: Parameters,
    *,
    reason: str,
    by: UUID | None,
    now: datetime,
    limit: int,
) -> list[Row]:
    """End the first `limit` rows, and return them. They are locked in the order of their ids."""
    with db.waiting_at_most(LONGEST_SILENCE):
        return db.query(
            f"""UPDATE identity.{table.name}
            SET status = '{table.ended_status}', ended_at = %(now)s, ended_by_user_id = %(by)s,
                end_reason = %(reason)s
            WHERE {table.id_column} = ANY (ARRAY(
                SELECT {table.id_column} FROM identity.{table.name}
                WHERE status = '{table.live_status}' AND {condition}
                  AND coalesce({table.end_column} > %(now)s, true)
                ORDER BY {table.id_column} LIMIT %(limit)s FOR NO KEY UPDATE))
            RETURNING *""",
            list,
            **values,
            reason=reason,
            by=by,
            now=now,
            limit=limit,
        )


def leave_all_teams(db: Database, user_id: UUID) -> list[UUID]:
    sql = "DELETE FROM identity.team_members WHERE user_id = %(id)s RETURNING team_id"
    return db.query(sql, column, id=user_id)


def empty_team(db: Database, team_id: UUID) -> None:
    db.execute("DELETE FROM identity.team_members WHERE team_id = %(id)s", id=team_id)
