"""The table `access_requests`. Rows come as stored: `AccessRequest.as_of` judges their lapse."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from pin_identity.domain.access_requests import AccessRequest, RequestStatus
from pin_identity.domain.pages import Page, Window
from pin_identity.domain.scopes import Scope
from pin_identity.store import visibility
from pin_identity.store.database import Database, Deferred
from pin_identity.store.locks import SKIPPING_THE_BUSY, Claim
from pin_identity.store.pages import given_filters, read_page
from pin_identity.store.rows import as_json, many, one

_COLUMNS = """request_id, q.status, user_id, role_id, scope_type,
    q.company_id AS scope_organization_id, scope_project_group_id, scope_project_id, term, comment,
    eligibility_id, approval, approver_user_ids, q.created_at, lapses_at, assignment_id, expires_at,
    shortened_by, ended_at AS decided_at, ended_by_user_id AS decided_by_user_id, decision_comment,
    end_reason,
    (SELECT full_name FROM identity.users p WHERE p.user_id = q.user_id) AS full_name,
    (SELECT code FROM identity.roles r WHERE r.role_id = q.role_id) AS role_code"""
_SELECT = f"SELECT {_COLUMNS} FROM identity.access_requests q"

_OVERDUE = "q.status = 'Pending' AND lapses_at <= %(now)s"
_WAITING = "q.status = 'Pending' AND lapses_at > %(now)s"
_HAS_STATUS = {
    RequestStatus.PENDING: _WAITING,
    RequestStatus.LAPSED: f"(q.status = 'Lapsed' OR {_OVERDUE})",
}
_NAMES_VIEWER = "approver_user_ids @> ARRAY[%(viewer)s::uuid]"
_FILTERS = {
    "user_id": "user_id = ANY (%(user_id)s)",
    "role_id": "role_id = %(role_id)s",
    "project_group_id": "scope_project_group_id = %(project_group_id)s",
    "project_id": "scope_project_id = %(project_id)s",
    "eligibility_id": "eligibility_id = %(eligibility_id)s",
    "approval": "approval = %(approval)s",
}


@dataclass(frozen=True, kw_only=True)
class RequestFilter:
    user_id: Sequence[UUID] | None = None
    role_id: UUID | None = None
    project_group_id: UUID | None = None
    project_id: UUID | None = None
    eligibility_id: UUID | None = None
    approval: str | None = None
    status: RequestStatus | None = None
    to_decide: bool = False


def find(db: Database, request_id: UUID, *, company_id: UUID) -> AccessRequest | None:
    return db.query(
        f"{_SELECT} WHERE request_id = %(id)s AND company_id = %(company_id)s",
        one(AccessRequest),
        id=request_id,
        company_id=company_id,
    )


def lock(db: Database, request_id: UUID) -> Deferred[AccessRequest]:
    """Wait for a request that is known to exist, and read it as it is then."""
    return db.defer(
        f"{_SELECT} WHERE request_id = %(id)s FOR NO KEY UPDATE",
        lambda rows: AccessRequest.model_validate(rows[0]),
        id=request_id,
    )


def lock_pending(db: Database, user_id: UUID) -> Deferred[list[AccessRequest]]:
    """The user's Pending requests, with any whose lapse has not been recorded."""
    return db.defer(
        f"""{_SELECT} WHERE user_id = %(id)s AND status = 'Pending'
        ORDER BY request_id FOR NO KEY UPDATE""",
        many(AccessRequest),
        id=user_id,
    )


def overdue(
    *,
    now: datetime,
    limit: int,
    after: AccessRequest | None,
    among: Sequence[AccessRequest] | None,
) -> Claim[AccessRequest]:
    """The requests that lapsed first, past `after`, and only `among` these if they are given."""
    return Claim(
        f"""SELECT {_COLUMNS}, 0 AS last_event_bytes
        FROM identity.users u JOIN identity.access_requests q USING (user_id)
        WHERE {_OVERDUE}
          {"AND (lapses_at, request_id) > (%(lapses_at)s, %(request_id)s)" if after else ""}
          {"AND request_id = ANY (%(among)s)" if among else ""}
        ORDER BY lapses_at, request_id LIMIT %(limit)s {SKIPPING_THE_BUSY}""",
        (dict(after) if after else {})
        | {"now": now, "limit": limit, "among": [row.request_id for row in among or ()]},
        AccessRequest.model_validate,
    )


def insert(db: Database, new: AccessRequest, *, requested_at: datetime) -> None:
    db.execute(
        """INSERT INTO identity.access_requests (
            request_id, company_id, user_id, role_id, scope_type, scope_project_group_id,
            scope_project_id, term, comment, eligibility_id, approval, approver_user_ids, status,
            assignment_id, expires_at, shortened_by, requested_at, created_at, lapses_at, ended_at)
        VALUES (
            %(request_id)s, %(scope_organization_id)s, %(user_id)s, %(role_id)s, %(scope_type)s,
            %(scope_project_group_id)s, %(scope_project_id)s, %(term)s, %(comment)s,
            %(eligibility_id)s, %(approval)s, %(approver_user_ids)s::uuid[], %(status)s,
            %(assignment_id)s, %(expires_at)s, %(shortened_by)s, %(requested_at)s, %(created_at)s,
            %(lapses_at)s, %(decided_at)s)""",
        **dict(new),
        requested_at=requested_at,
    )


def update(db: Database, decided: Sequence[AccessRequest]) -> None:
    """Write what became of these requests. Their rows must be locked."""
    db.execute(
        """UPDATE identity.access_requests q
        SET status = next.status, eligibility_id = next.eligibility_id,
            assignment_id = next.assignment_id, expires_at = next.expires_at,
            shortened_by = next.shortened_by, ended_at = next.decided_at,
            ended_by_user_id = next.decided_by_user_id, decision_comment = next.decision_comment,
            end_reason = next.end_reason
        FROM json_to_recordset(%(rows)s::json) AS next (
            request_id uuid, status text, eligibility_id uuid, assignment_id uuid,
            expires_at timestamptz, shortened_by text, decided_at timestamptz,
            decided_by_user_id uuid, decision_comment text, end_reason text)
        WHERE q.request_id = next.request_id""",
        rows=as_json(
            [each.model_dump(exclude={"full_name", "comment"}, by_alias=False) for each in decided]
        ),
    )


def page(
    db: Database,
    wanted: RequestFilter,
    window: Window,
    *,
    company_id: UUID,
    viewer: UUID,
    scopes: Collection[Scope] | None,
    now: datetime,
) -> "Page[AccessRequest]":
    """Those that `viewer` made or is named to approve, and those in these scopes (`None`: all)."""
    values = vars(wanted) | {"company_id": company_id, "viewer": viewer, "now": now}
    where = [
        "company_id = %(company_id)s",
        f"({visibility.IN_SCOPES} OR user_id = %(viewer)s OR {_NAMES_VIEWER})",
        *given_filters(_FILTERS, values),
    ]
    if wanted.status:
        where.append(_HAS_STATUS.get(wanted.status, "q.status = %(status)s"))
    if wanted.to_decide:
        where += [_WAITING, "user_id <> %(viewer)s"]
    return read_page(
        db,
        AccessRequest,
        _SELECT,
        where=where,
        order=("created_at", "request_id"),
        values=values | visibility.parameters(scopes),
        window=window,
    )
