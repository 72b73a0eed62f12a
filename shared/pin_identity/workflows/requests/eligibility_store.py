"""The table `eligibilities`. Rows come as they are stored: `Eligibility.as_of` judges their end."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from pin_identity.domain.eligibilities import Eligibility, EligibilityStatus
from pin_identity.domain.pages import Page, Window
from pin_identity.domain.scopes import Scope
from pin_identity.store import visibility
from pin_identity.store.database import Database, Deferred
from pin_identity.store.pages import given_filters, read_page
from pin_identity.store.rows import as_array, as_json, many, one, scalar

_SELECT = """
    SELECT eligibility_id, user_id, team_id, role_id, scope_type,
        company_id AS scope_organization_id, scope_project_group_id, scope_project_id, max_term,
        approval, approver_user_ids, expires_at, status, sponsor_user_id, comment, created_at,
        ended_at, ended_by_user_id, end_reason,
        (SELECT name FROM identity.teams t WHERE t.team_id = e.team_id) AS team_name,
        (SELECT code FROM identity.roles r WHERE r.role_id = e.role_id) AS role_code
    FROM identity.eligibilities e"""

_IS_FOR_SUBJECT = """(user_id = %(subject)s OR (user_id IS NULL AND team_id IS NULL)
    OR team_id IN (SELECT m.team_id FROM identity.team_members m WHERE m.user_id = %(subject)s))"""
_OVERDUE = "status = 'Active' AND expires_at <= %(now)s"
_HAS_STATUS = {
    EligibilityStatus.ACTIVE: "status = 'Active' AND (expires_at IS NULL OR expires_at > %(now)s)",
    EligibilityStatus.REVOKED: "status = 'Revoked'",
    EligibilityStatus.EXPIRED: f"(status = 'Expired' OR {_OVERDUE})",
}
_FILTERS = {
    "user_id": "user_id = ANY (%(user_id)s)",
    "team_id": "team_id = %(team_id)s",
    "role_id": "role_id = %(role_id)s",
    "project_group_id": "scope_project_group_id = %(project_group_id)s",
    "project_id": "scope_project_id = %(project_id)s",
    "sponsor_user_id": "sponsor_user_id = %(sponsor_user_id)s",
}


@dataclass(frozen=True, kw_only=True)
class EligibilityFilter:
    user_id: Sequence[UUID] | None = None
    team_id: UUID | None = None
    role_id: UUID | None = None
    project_group_id: UUID | None = None
    project_id: UUID | None = None
    sponsor_user_id: UUID | None = None
    status: EligibilityStatus | None = None


def find(db: Database, eligibility_id: UUID, *, company_id: UUID) -> Eligibility | None:
    return db.query(
        f"{_SELECT} WHERE eligibility_id = %(id)s AND company_id = %(company_id)s",
        one(Eligibility),
        id=eligibility_id,
        company_id=company_id,
    )


def is_for(db: Database, eligibility_id: UUID, user_id: UUID) -> bool:
    return db.query(
        f"SELECT FROM identity.eligibilities WHERE eligibility_id = %(id)s AND {_IS_FOR_SUBJECT}",
        bool,
        id=eligibility_id,
        subject=user_id,
    )


def count_active(db: Database, company_id: UUID, now: datetime) -> int:
    count: int = db.query(
        f"""SELECT count(*) FROM identity.eligibilities
        WHERE company_id = %(company_id)s AND {_HAS_STATUS[EligibilityStatus.ACTIVE]}""",
        scalar,
        company_id=company_id,
        now=now,
    )
    return count


def lock(db: Database, eligibility_ids: Collection[UUID]) -> list[Eligibility]:
    """Wait for these rows, in the order of their ids, and read them as they are then."""
    return db.query(
        f"""{_SELECT} WHERE eligibility_id = ANY (%(ids)s::uuid[])
        ORDER BY eligibility_id FOR NO KEY UPDATE""",
        many(Eligibility),
        ids=as_array(eligibility_ids),
    )


def hold_for(
    db: Database, *, user_id: UUID, role_id: UUID, company_id: UUID
) -> Deferred[list[Eligibility]]:
    """The user's Active eligibilities for the role, which nobody can change until the commit.

    The lock is shared, so that many people can use one eligibility at once. The user's own lock,
    which must be held already, keeps them from leaving a team.
    """
    return db.defer(
        f"""{_SELECT} WHERE company_id = %(company_id)s AND role_id = %(role_id)s
          AND status = 'Active' AND {_IS_FOR_SUBJECT}
        ORDER BY eligibility_id FOR SHARE""",
        many(Eligibility),
        subject=user_id,
        role_id=role_id,
        company_id=company_id,
    )


def claim_overdue(db: Database, *, now: datetime, limit: int) -> list[Eligibility]:
    """Lock the first of those whose end has not been recorded, skipping any that someone holds."""
    return db.query(
        f"""{_SELECT} WHERE {_OVERDUE}
        ORDER BY expires_at, eligibility_id LIMIT %(limit)s FOR NO KEY UPDATE SKIP LOCKED""",
        many(Eligibility),
        now=now,
        limit=limit,
    )


def insert(db: Database, new: Eligibility, *, requested_at: datetime) -> None:
    db.execute(
        """INSERT INTO identity.eligibilities (
            eligibility_id, company_id, user_id, team_id, role_id, scope_type,
            scope_project_group_id, scope_project_id, max_term, approval, approver_user_ids,
            expires_at, status, sponsor_user_id, comment, requested_at, created_at)
        VALUES (
            %(eligibility_id)s, %(scope_organization_id)s, %(user_id)s, %(team_id)s, %(role_id)s,
            %(scope_type)s, %(scope_project_group_id)s, %(scope_project_id)s, %(max_term)s,
            %(approval)s, %(approver_user_ids)s::uuid[], %(expires_at)s, %(status)s,
            %(sponsor_user_id)s, %(comment)s, %(requested_at)s, %(created_at)s)""",
        **dict(new),
        requested_at=requested_at,
    )


def update(db: Database, changed: Sequence[Eligibility]) -> None:
    """The rows must be locked."""
    columns = ("status", "sponsor_user_id", "ended_at", "ended_by_user_id", "end_reason")
    db.execute(
        """UPDATE identity.eligibilities e
        SET status = next.status, sponsor_user_id = next.sponsor_user_id, ended_at = next.ended_at,
            ended_by_user_id = next.ended_by_user_id, end_reason = next.end_reason
        FROM json_populate_recordset(NULL::identity.eligibilities, %(rows)s::json) next
        WHERE e.eligibility_id = next.eligibility_id""",
        rows=as_json(
            [
                each.model_dump(include={"eligibility_id", *columns}, by_alias=False)
                for each in changed
            ]
        ),
    )


def page(
    db: Database,
    wanted: EligibilityFilter,
    window: Window,
    *,
    company_id: UUID,
    subject: UUID,
    scopes: Collection[Scope] | None,
    now: datetime,
) -> "Page[Eligibility]":
    """Those that are for the user `subject`, or lie in these scopes. `None` is all scopes."""
    values = vars(wanted) | {"company_id": company_id, "subject": subject, "now": now}
    return read_page(
        db,
        Eligibility,
        _SELECT,
        where=[
            "company_id = %(company_id)s",
            f"({visibility.IN_SCOPES} OR {_IS_FOR_SUBJECT})",
            *given_filters(_FILTERS, values),
            *([_HAS_STATUS[wanted.status]] if wanted.status else []),
        ],
        order=("created_at", "eligibility_id"),
        values=values | visibility.parameters(scopes),
        window=window,
    )
