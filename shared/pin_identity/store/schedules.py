"""The table `scheduled_grants`. The job's queues in it are in `starts`."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from pin_identity.domain.pages import Page, Window
from pin_identity.domain.schedules import ScheduledGrant, ScheduleStatus
from pin_identity.domain.scopes import Scope
from pin_identity.store import visibility
from pin_identity.store.database import Database, Deferred
from pin_identity.store.pages import given_filters, read_page
from pin_identity.store.rows import as_array, as_json, many, one

COLUMNS = """s.scheduled_grant_id, s.user_id, s.role_id,
    (SELECT code FROM identity.roles WHERE role_id = s.role_id) AS role_code,
    s.scope_type, s.company_id AS scope_organization_id, s.scope_project_group_id,
    s.scope_project_id, s.status, s.starts_at, s.expires_at, s.comment, s.sponsor_user_id,
    s.created_by_user_id, s.created_at, s.correlation_id, s.assignment_id,
    CASE WHEN s.failure_code IS NOT NULL
        THEN json_build_object('code', s.failure_code, 'detail', s.failure_detail) END AS failure,
    s.ended_at, s.ended_by_user_id, s.end_reason"""
_SELECT = f"SELECT {COLUMNS} FROM identity.scheduled_grants s"


@dataclass(frozen=True, kw_only=True)
class ScheduleFilter:
    user_id: Sequence[UUID] | None = None
    role_id: UUID | None = None
    status: ScheduleStatus | None = None
    project_group_id: UUID | None = None
    project_id: UUID | None = None
    sponsor_user_id: UUID | None = None
    correlation_id: str | None = None
    assignment_id: UUID | None = None
    starts_before: datetime | None = None
    expires_before: datetime | None = None


_FILTERS = {
    "user_id": "user_id = ANY (%(user_id)s)",
    "role_id": "role_id = %(role_id)s",
    "status": "status = %(status)s",
    "project_group_id": "scope_project_group_id = %(project_group_id)s",
    "project_id": "scope_project_id = %(project_id)s",
    "sponsor_user_id": "sponsor_user_id = %(sponsor_user_id)s",
    "correlation_id": "correlation_id = %(correlation_id)s",
    "assignment_id": "assignment_id = %(assignment_id)s",
    # A row is made before its start and its end, so the second halves follow from the first. They
    # are there to end the scan of an index on `created_at` early.
    "starts_before": "starts_at < %(starts_before)s AND created_at < %(starts_before)s",
    "expires_before": "expires_at < %(expires_before)s AND created_at < %(expires_before)s",
}


def find(db: Database, scheduled_grant_id: UUID, *, company_id: UUID) -> ScheduledGrant | None:
    return db.query(
        f"{_SELECT} WHERE scheduled_grant_id = %(id)s AND company_id = %(company_id)s",
        one(ScheduledGrant),
        id=scheduled_grant_id,
        company_id=company_id,
    )


def lock(db: Database, ids: Collection[UUID]) -> Deferred[list[ScheduledGrant]]:
    """Wait for these rows, and read them as they are then. This is a change's last lock."""
    return db.defer(
        f"""{_SELECT} WHERE scheduled_grant_id = ANY (%(ids)s::uuid[])
        ORDER BY scheduled_grant_id FOR NO KEY UPDATE""",
        many(ScheduledGrant),
        ids=as_array(ids),
    )


def waiting_for(db: Database, user_id: UUID) -> list[ScheduledGrant]:
    sql = f"{_SELECT} WHERE user_id = %(id)s AND status = 'Scheduled'"
    return db.query(sql, many(ScheduledGrant), id=user_id)


def insert(db: Database, new: ScheduledGrant, *, requested_at: datetime) -> None:
    db.execute(
        """INSERT INTO identity.scheduled_grants (
            scheduled_grant_id, company_id, user_id, role_id, scope_type, scope_project_group_id,
            scope_project_id, status, starts_at, expires_at, comment, sponsor_user_id,
            created_by_user_id, correlation_id, requested_at, created_at)
        VALUES (
            %(scheduled_grant_id)s, %(scope_organization_id)s, %(user_id)s, %(role_id)s,
            %(scope_type)s, %(scope_project_group_id)s, %(scope_project_id)s, %(status)s,
            %(starts_at)s, %(expires_at)s, %(comment)s, %(sponsor_user_id)s,
            %(created_by_user_id)s, %(correlation_id)s, %(requested_at)s, %(created_at)s)""",
        **vars(new),
        requested_at=requested_at,
    )


def update(db: Database, changed: Sequence[ScheduledGrant]) -> None:
    """The rows must be locked."""
    changeable = ("status", "sponsor_user_id", "assignment_id", "failure", "end_reason")
    columns = ("scheduled_grant_id", "ended_at", "ended_by_user_id", *changeable)
    # The LIMIT tells the planner how many rows come, so that it finds each by its key.
    db.execute(
        """UPDATE identity.scheduled_grants s
        SET status = next.status, sponsor_user_id = next.sponsor_user_id,
            assignment_id = next.assignment_id, failure_code = next.failure ->> 'code',
            failure_detail = next.failure ->> 'detail', ended_at = next.ended_at,
            ended_by_user_id = next.ended_by_user_id, end_reason = next.end_reason
        FROM (
            SELECT * FROM json_to_recordset(%(rows)s::json) AS given (
                scheduled_grant_id uuid, status text, sponsor_user_id uuid, assignment_id uuid,
                failure json, ended_at timestamptz, ended_by_user_id uuid, end_reason text)
            LIMIT %(count)s) next
        WHERE s.scheduled_grant_id = next.scheduled_grant_id""",
        rows=as_json([{name: getattr(each, name) for name in columns} for each in changed]),
        count=len(changed),
    )


def page(
    db: Database,
    wanted: ScheduleFilter,
    window: Window,
    *,
    company_id: UUID,
    reader_id: UUID,
    scopes: Collection[Scope] | None,
) -> "Page[ScheduledGrant]":
    """The reader's own, and those in `scopes`, where `None` is the whole company."""
    values = vars(wanted) | visibility.parameters(scopes)
    is_own = "user_id = %(reader_id)s"
    # Most people read no scope. Without the OR, their page comes from the index on the user.
    is_visible = is_own if scopes == set() else f"({is_own} OR {visibility.IN_SCOPES})"
    return read_page(
        db,
        ScheduledGrant,
        _SELECT,
        where=["company_id = %(company_id)s", is_visible, *given_filters(_FILTERS, values)],
        order=("created_at", "scheduled_grant_id"),
        values=values | {"company_id": company_id, "reader_id": reader_id},
        window=window,
    )
