"""What each step leaves behind besides its row: the audit event, and the notices."""

from collections.abc import Sequence

from pin_identity.domain.access_requests import AccessRequest, RequestStatus
from pin_identity.domain.audit import EventType, Fact, of_record
from pin_identity.domain.eligibilities import Eligibility
from pin_identity.domain.notices import News, NoticeKind, SubjectType
from pin_identity.services.write.change import Change
from pin_identity.workflows.notices.telling import tell_all
from pin_identity.workflows.requests import request_store

_SHARED = {
    "eligibility_id",
    "status",
    "role_code",
    "scope_type",
    "scope_project_group_id",
    "scope_project_id",
    "approval",
    "approver_user_ids",
    "expires_at",
}
_OF_ELIGIBILITY = _SHARED | {"team_id", "max_term", "sponsor_user_id"}
_OF_REQUEST = _SHARED | {"request_id", "term", "shortened_by"}

_OUTCOMES = {
    RequestStatus.APPROVED: (EventType.REQUEST_APPROVED, NoticeKind.REQUEST_APPROVED),
    RequestStatus.DENIED: (EventType.REQUEST_DENIED, NoticeKind.REQUEST_DENIED),
    RequestStatus.CANCELLED: (EventType.REQUEST_CANCELLED, NoticeKind.REQUEST_CANCELLED),
    RequestStatus.LAPSED: (EventType.REQUEST_LAPSED, NoticeKind.REQUEST_LAPSED),
}


def of_eligibility(
    type_: EventType, before: Eligibility | None, after: Eligibility, comment: str | None
) -> Fact:
    return of_record(
        type_,
        before,
        after,
        shown=_OF_ELIGIBILITY,
        company_id=after.scope_organization_id,
        reason=after.end_reason,
        comment=comment,
    )


def of_request(type_: EventType, before: AccessRequest | None, after: AccessRequest) -> Fact:
    return of_record(
        type_,
        before,
        after,
        shown=_OF_REQUEST,
        company_id=after.scope_organization_id,
        reason=after.end_reason,
        comment=after.decision_comment if before else after.comment,
    )


def news(kind: NoticeKind, request: AccessRequest) -> News:
    return News(
        kind=kind,
        subject_type=SubjectType.ACCESS_REQUEST,
        subject_id=request.request_id,
        company_id=request.scope_organization_id,
        user_id=request.user_id,
        role_id=request.role_id,
        scope=request.scope,
        by_user_id=request.decided_by_user_id,
        at=request.expires_at,
    )


def close(change: Change, steps: Sequence[tuple[AccessRequest, AccessRequest]]) -> None:
    """Store what became of Pending requests, each given as it was and as it is now.

    The requester is told, unless it was their own doing.
    """
    request_store.update(change.db, [after for _, after in steps])
    tellings = []
    for before, after in steps:
        event_type, kind = _OUTCOMES[after.status]
        change.record(of_request(event_type, before, after))
        if after.decided_by_user_id != after.user_id:
            tellings.append((news(kind, after), [after.user_id]))
    if tellings:
        tell_all(change.db, tellings)
