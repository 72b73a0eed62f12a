"""Asking for a role for oneself. If the eligibility needs no approval, it is given at once."""

from collections.abc import Sequence
from datetime import timedelta
from uuid import UUID, uuid4

from pin_identity.domain import limits
from pin_identity.domain.access_requests import LAPSES_AFTER, AccessRequest, RequestStatus
from pin_identity.domain.audit import EventType
from pin_identity.domain.eligibilities import Approval
from pin_identity.domain.errors import Code, Refusal
from pin_identity.domain.notices import NoticeKind
from pin_identity.domain.policies import Policy
from pin_identity.domain.scopes import Scope
from pin_identity.services import placements
from pin_identity.services.placements import AskPlacement
from pin_identity.services.write.grant import lock_for_grant
from pin_identity.services.write.grant_rules import refuse_platform
from pin_identity.services.write.writing import Write, WriteRequest, Written, writing
from pin_identity.store import policies
from pin_identity.store.database import Database
from pin_identity.workflows.notices.telling import managers_over, tell
from pin_identity.workflows.requests import eligibility_store, records, request_store
from pin_identity.workflows.requests.cover import Cover, covers, give, group_of


def ask(
    db: Database,
    request: WriteRequest,
    ask_placement: AskPlacement,
    *,
    role_id: UUID,
    scope: Scope,
    term: timedelta,
    comment: str,
) -> Written[AccessRequest]:
    """`scope` has no organization yet: that is the caller's."""
    refuse_platform(scope)
    if request.caller.is_staff:
        raise Refusal(Code.NOT_ELIGIBLE, "Only a company's own users can ask for its roles.")
    user_id, company_id = request.caller.user_id, request.caller.company
    scope, asked_at = scope._replace(organization_id=company_id), request.caller.access.now
    answer = placements.ask_about(scope, ask_placement)

    with writing(db, request) as write:
        lock_for_grant(write, role_id, answer)
        write.locks.user(user_id, within=company_id)
        held = eligibility_store.hold_for(
            db, user_id=user_id, role_id=role_id, company_id=company_id
        )
        earlier = request_store.lock_pending(db, user_id)
        policy = policies.find(db, role_id, company_id=company_id)
        current_answer = placements.read_again(db, scope, answer)
        write.authorize()

        answer = current_answer()
        working = covers(write, held.get(), scope=scope, answer=answer, term=term)
        cover = min(working, key=lambda each: _preference(each, user_id, policy.get()))
        new = _new_request(write, user_id, cover, working, term, comment)
        write.record(records.of_request(EventType.REQUEST_CREATED, None, new))
        if new.approval is Approval.NONE:
            approved = new.decided(RequestStatus.APPROVED, by=None, comment=None, now=write.now)
            given = give(
                write, approved, cover, grantor=cover.sponsor, term=term, asked_at=asked_at
            )
            write.record(records.of_request(EventType.REQUEST_APPROVED, new, given))
            new, kind = given, NoticeKind.EMERGENCY_ACCESS
        else:
            _make_room(write, new, earlier.get())
            # A conflict is left to the approval, since the user may give the other role up by then.
            policy.get().require_term(cover.end - write.now)
            # Lists find a group's requests, and a deletion its projects', through the catalog.
            placements.learn(db, scope, answer, asked_at=asked_at)
            kind = NoticeKind.REQUEST_WAITING

        request_store.insert(db, new, requested_at=asked_at)
        managers = managers_over(db, scope, group_id=group_of(answer), but=[user_id])
        tell(db, records.news(kind, new), to={*managers, *new.approver_user_ids})
        return write.result(new, created=True)


def _preference(cover: Cover, user_id: UUID, policy: Policy) -> int:
    """One without approval wins, unless the policy forbids it as a grant to oneself.

    Such a one comes last, so that the grant refuses it only if there is no other.
    """
    if cover.eligibility.approval is Approval.REQUIRED:
        return 1
    return 2 if cover.sponsor.user_id == user_id and not policy.self_grant else 0


def _new_request(
    write: Write,
    user_id: UUID,
    cover: Cover,
    working: Sequence[Cover],
    term: timedelta,
    comment: str,
) -> AccessRequest:
    """One that must wait can be decided by the named approvers of any eligibility that works."""
    eligibility, scope = cover.eligibility, cover.target.scope
    locked = write.locks.locked_user(user_id)
    assert locked, "the caller is a user of this company"
    waits = eligibility.approval is Approval.REQUIRED
    named = {id_ for each in working for id_ in each.eligibility.approver_user_ids if waits}
    return AccessRequest(
        request_id=uuid4(),
        status=RequestStatus.PENDING,
        user_id=user_id,
        full_name=locked.user.full_name,
        role_id=eligibility.role_id,
        role_code=eligibility.role_code,
        scope_type=scope.type,
        scope_organization_id=eligibility.scope_organization_id,
        scope_project_group_id=scope.project_group_id,
        scope_project_id=scope.project_id,
        term=term,
        comment=comment,
        eligibility_id=eligibility.eligibility_id,
        approval=eligibility.approval,
        approver_user_ids=sorted(named - {user_id}),
        created_at=write.now,
        lapses_at=write.now + LAPSES_AFTER,
    )


def _make_room(write: Write, new: AccessRequest, earlier: Sequence[AccessRequest]) -> None:
    """A request that has lapsed must not block its successor until the job comes."""
    steps = [(each, each.as_of(write.now)) for each in earlier]
    pending = [after for _, after in steps if after.status is RequestStatus.PENDING]
    for each in pending:
        if (each.role_id, each.scope) == (new.role_id, new.scope):
            raise Refusal(
                Code.REQUEST_DUPLICATE,
                "The user has a Pending request for this role in this scope. Cancel it first.",
                requestId=str(each.request_id),
            )
    if len(pending) >= limits.PENDING_REQUESTS_PER_USER:
        raise Refusal(
            Code.TOO_MANY,
            f"A user can have at most {limits.PENDING_REQUESTS_PER_USER} Pending requests.",
        )
    if lapsed := [step for step in steps if step[1].status is RequestStatus.LAPSED]:
        records.close(write, lapsed)
