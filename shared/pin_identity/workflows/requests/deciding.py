"""Approving, denying and cancelling a request. Its row's lock lets only one of them happen."""

from collections.abc import Sequence
from datetime import timedelta
from functools import cache
from typing import Literal
from uuid import UUID

from pin_identity.domain.access_requests import AccessRequest, RequestStatus
from pin_identity.domain.authority import Caller
from pin_identity.domain.errors import Code, Fault, Invalid, Refusal
from pin_identity.domain.roles import Right
from pin_identity.domain.scopes import PlacementAnswer
from pin_identity.domain.times import format_term
from pin_identity.services.placements import AskPlacement, ask_about, read_again
from pin_identity.services.write.grant import lock_for_grant
from pin_identity.services.write.writing import WriteRequest, Written, writing
from pin_identity.store.database import Database
from pin_identity.workflows.requests import eligibility_store, reading, records, request_store
from pin_identity.workflows.requests.cover import Cover, covers, give

TurnedDown = Literal[RequestStatus.DENIED, RequestStatus.CANCELLED]


def approve(
    db: Database,
    request: WriteRequest,
    ask_placement: AskPlacement,
    *,
    request_id: UUID,
    term: timedelta | None,
    comment: str | None,
) -> Written[AccessRequest]:
    """The term runs from now. A refusal leaves the request Pending."""
    ask_once, asked_at = cache(ask_placement), request.caller.access.now
    # Its user, role and scope never change, so a read from before the locks names them.
    seen = reading.find_request(db, request.caller, ask_once, request_id)
    company_id, answer = seen.scope_organization_id, ask_about(seen.scope, ask_once)

    with writing(db, request) as write:
        lock_for_grant(write, seen.role_id, answer)
        write.locks.user(seen.user_id, within=company_id)
        held = eligibility_store.hold_for(
            db, user_id=seen.user_id, role_id=seen.role_id, company_id=company_id
        )
        locked = request_store.lock(db, request_id)
        current_answer = read_again(db, seen.scope, answer)
        caller = write.authorize()

        old, answer = locked.get(), current_answer()
        _require_approver(caller, old, answer)
        new = old.decided(RequestStatus.APPROVED, by=caller.user_id, comment=comment, now=write.now)
        term = _at_most_as_asked(term, old)
        manages = caller.holds(Right.MANAGE, old.scope, answer)
        working = covers(write, held.get(), scope=old.scope, answer=answer, term=term)
        cover, grantor = _authority(caller, working, manages=manages)
        try:
            new = give(write, new, cover, grantor=grantor, term=term, asked_at=asked_at)
        except Refusal as refusal:
            raise refusal if manages else _without_other_access(refusal) from None
        records.close(write, [(old, new)])
        return write.result(new)


def turn_down(
    db: Database,
    request: WriteRequest,
    ask_placement: AskPlacement,
    *,
    request_id: UUID,
    status: TurnedDown,
    comment: str | None,
) -> Written[AccessRequest]:
    """Neither gives access, so neither needs an eligibility or a sponsor.

    A manager of its scope can do both. A named approver can deny it, and its requester cancel it.
    """
    ask_once = cache(ask_placement)
    seen = reading.find_request(db, request.caller, ask_once, request_id)
    denies = status is RequestStatus.DENIED
    needs_no_right = request.caller.user_id in (
        seen.approver_user_ids if denies else [seen.user_id]
    )
    needed = not needs_no_right and request.caller.needs_placement(seen.scope, Right.MANAGE)
    answer = ask_about(seen.scope, ask_once, needed=needed)

    with writing(db, request) as write:
        locked = request_store.lock(db, request_id)
        current_answer = read_again(db, seen.scope, answer)
        caller, old = write.authorize(), locked.get()
        if denies:
            _require_approver(caller, old, current_answer())
        elif not needs_no_right:
            caller.require_manage(old.scope, current_answer())
        new = old.decided(status, by=caller.user_id, comment=comment, now=write.now)
        records.close(write, [(old, new)])
        return write.result(new)


def _require_approver(caller: Caller, request: AccessRequest, answer: PlacementAnswer) -> None:
    if caller.user_id == request.user_id:
        raise Refusal(Code.FORBIDDEN, "Nobody decides their own request. They can cancel it.")
    if caller.user_id not in request.approver_user_ids:
        caller.require_manage(request.scope, answer)


def _at_most_as_asked(term: timedelta | None, request: AccessRequest) -> timedelta:
    if term and term > request.term:
        asked = format_term(request.term)
        raise Invalid(Fault("term", f"must not be longer than the {asked} that was asked for"))
    return term or request.term


def _authority(
    approver: Caller, working: Sequence[Cover], *, manages: bool
) -> tuple[Cover, Caller]:
    """The eligibility to approve under, and who grants.

    A manager grants in their own name. For a named approver who could not, the sponsor of an
    eligibility that names them grants.
    """
    best = working[0]
    naming = [each for each in working if approver.user_id in each.eligibility.approver_user_ids]
    if manages and (not naming or best.target.could_be_given_by(approver, until=best.end)):
        return best, approver
    if not naming:
        raise Refusal(
            Code.NOT_ELIGIBLE,
            "No eligibility that names the caller as an approver can give this access now. "
            "A manager can still approve it.",
        )
    return naming[0], naming[0].sponsor


def _without_other_access(refusal: Refusal) -> Refusal:
    """A conflict's refusal names another assignment, which a named approver may not read."""
    if refusal.extra.get("rule") != "conflictsWith":
        return refusal
    detail = "The user holds a role that conflicts with this one."
    return Refusal(refusal.code, detail, rule="conflictsWith")
