"""Closing a review, at someone's request or when it is due, and completing its evidence.

One transaction decides everything: it queues all the revokes, and then, under the company's lock,
takes back those that would leave no manager. From its commit on, the last-manager guard counts no
assignment that is queued. So the revokes need no guard of their own, however late they run.
"""

from typing import NamedTuple
from uuid import UUID

from pin_identity.domain.audit import Actor, EventType, RevokeReason
from pin_identity.domain.eligibilities import Eligibility
from pin_identity.domain.managers import KEPT_RIGHTS, lost_rights
from pin_identity.domain.reviews import Review, ReviewStatus, of_review
from pin_identity.domain.roles import Right
from pin_identity.services.jobs import fan_out
from pin_identity.services.placements import AskPlacement
from pin_identity.services.write.change import Change, changing
from pin_identity.services.write.writing import WriteRequest, Written, writing
from pin_identity.store import companies, database, fan_out_turns, managers
from pin_identity.store.database import Database
from pin_identity.store.timeouts import LONGEST_SILENCE
from pin_identity.workflows.requests import eligibilities
from pin_identity.workflows.reviews import reading, records, revokes

# A review with no more revokes and items than these is complete by the reply to its close.
REVOKES_AT_ONCE = 500
OUTCOMES_AT_ONCE = 2000


class _Closing(NamedTuple):
    closed: Review
    work_ids: list[int]
    """The first of its rows of fan-out."""
    eligibility_ids: list[UUID]
    """Those that are to go. A company has few enough for the close to revoke them all itself."""


def close(
    db: Database,
    request: WriteRequest,
    ask_placement: AskPlacement,
    *,
    review_id: UUID,
    comment: str | None,
) -> Written[Review]:
    reading.review(db, request.caller, ask_placement, review_id)
    with db.waiting_at_most(LONGEST_SILENCE), writing(db, request) as write:
        write.locks.review(review_id)
        old = records.read(db, review_id)
        if old.status is ReviewStatus.CLOSED:
            write.authorize()
            return write.result(old)

        closing = _begin(write, old)
        first_rows = write.locks.claim(fan_out_turns.only(closing.work_ids))
        locked = eligibilities.lock(write, closing.eligibility_ids)
        caller = write.authorize()
        if closing.closed.is_cut_short:
            # What the review would have revoked stays, and that may be the caller's own access.
            caller.require_permanent(companies.find(db, old.scope_organization_id), Right.MANAGE)
        _finish(write, old, closing.closed, locked, comment)
        fan_out.work(write, first_rows)
        if old.progress.items > OUTCOMES_AT_ONCE:
            return write.result(closing.closed)
        write.write_assignments()
        write.write_facts()
        return write.result(_settle(write, closing.closed)[0])


def close_as_due(db: Database, actor: Actor, review_id: UUID) -> bool:
    """Whether this call closed it. Its revokes come after the commit, so none can prevent that."""
    with changing(db, actor) as change:
        change.locks.review(review_id)
        old = records.read(db, review_id)
        if old.status is ReviewStatus.CLOSED:
            return False
        closing = _begin(change, old)
        locked = eligibilities.lock(change, closing.eligibility_ids)
        _finish(change, old, closing.closed, locked, None)
    fan_out.start_on(db, actor, closing.work_ids)
    return True


def settle(db: Database, actor: Actor, review_id: UUID) -> int:
    """Record the next outcomes of a closed review, and return how many."""
    with changing(db, actor) as change:
        change.locks.review(review_id)
        review = records.read(db, review_id)
        return 0 if review.completed_at else _settle(change, review)[1]


def _begin(change: Change, old: Review) -> _Closing:
    """Queue the revokes that the guard allows. The company is locked on return."""
    # No decision can land once the review is locked, so this is the instant of the close. The
    # change's own clock is read later, after the other locks.
    closed = old.closed(by=change.actor.user_id, at=database.clock(change.db))
    work_ids = revokes.queue(change.db, closed, change.actor, first=REVOKES_AT_ONCE)
    eligibility_ids = revokes.eligibilities_to_revoke(change.db, closed)
    # Only now, so that the company's other writes do not wait while all the items are read.
    change.locks.company(closed.scope_organization_id)
    _spare_the_last_managers(change.db, closed)
    return _Closing(closed, work_ids, eligibility_ids)


def _spare_the_last_managers(db: Database, review: Review) -> None:
    company = companies.find(db, review.scope_organization_id)
    assert company, "companies are never deleted"
    for right in KEPT_RIGHTS if company.strict_delegation else [Right.MANAGE]:
        if best := revokes.best_to_spare(db, review, right):
            left = managers.permanent_holders(db, company.company_id).get()
            if lost_rights({right: best.user_status}, left):
                revokes.spare(db, review, best)


def _finish(
    change: Change, old: Review, closed: Review, locked: list[Eligibility], comment: str | None
) -> None:
    records.update(change.db, closed)
    change.record(of_review(EventType.REVIEW_CLOSED, old, closed, comment))
    if revoked := eligibilities.revoke_locked(change, locked, RevokeReason.REVIEW):
        revokes.note_revoked(change.db, closed, [each.eligibility_id for each in revoked])


def _settle(change: Change, review: Review) -> tuple[Review, int]:
    settled = revokes.settle(change.db, review, limit=OUTCOMES_AT_ONCE)
    if outcomes := revokes.outcomes(change.db, review):
        review = review.but(completed_at=change.now, outcomes=outcomes)
        records.update(change.db, review)
    return review, settled
