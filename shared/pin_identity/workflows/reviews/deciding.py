"""Recording a batch of decisions, all or none. They take effect when the review closes."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from uuid import UUID

from pin_identity.domain import limits
from pin_identity.domain.audit import EventType, of_record
from pin_identity.domain.authority import Caller
from pin_identity.domain.errors import Code, Fault, Invalid, Refusal
from pin_identity.domain.reviews import ItemDecision, Review, Verdict
from pin_identity.domain.roles import Right
from pin_identity.domain.scopes import NOT_ASKED, PlacementAnswer
from pin_identity.services.placements import AskPlacement
from pin_identity.services.write.writing import Write, WriteRequest, Written, writing
from pin_identity.store.database import Database
from pin_identity.workflows.reviews import items, reading, records
from pin_identity.workflows.reviews.items import StoredItem
from pin_identity.workflows.reviews.placements import ask_each

_AUDITED = {"review_id", "item_id", "eligibility_id", "decision"}


def decide(
    db: Database,
    request: WriteRequest,
    ask_placement: AskPlacement,
    *,
    review_id: UUID,
    decisions: Sequence[ItemDecision],
) -> Written[Review]:
    seen = reading.review(db, request.caller, ask_placement, review_id)
    item_ids, user_id = [each.item_id for each in decisions], request.caller.user_id
    answers: Mapping[UUID, PlacementAnswer] = {}
    if not seen.reviewer_user_ids:
        found = items.find_all(db, review_id, item_ids, viewer_id=user_id)
        answers = _ask_where_needed(request.caller, ask_placement, found.values())

    with writing(db, request) as write:
        write.locks.review(review_id)
        caller = write.authorize()
        review = records.read(db, review_id)
        if review.reviewer_user_ids and user_id not in review.reviewer_user_ids:
            raise Refusal(Code.FORBIDDEN, "Only the reviewers whom this review names may decide.")
        review.require_open(write.now)

        found = items.find_all(db, review_id, item_ids, viewer_id=user_id)
        changes = []
        for each in decisions:
            old = _require_decidable(caller, review, each.item_id, found, answers)
            new = old.but(decision=each.decision, comment=each.comment, decided_by_user_id=user_id)
            if new != old:
                changes.append((old, new))
        return write.result(_record(write, review, changes) if changes else review)


def _ask_where_needed(
    caller: Caller, ask_placement: AskPlacement, found: Iterable[StoredItem]
) -> dict[UUID, PlacementAnswer]:
    """As for a revoke, a group's manager reaches a project only if it is in that group now."""
    project_ids = {
        item.scope_project_id
        for item in found
        if item.scope_project_id
        and caller.needs_placement(item.scope_in(caller.company), Right.MANAGE)
    }
    if len(project_ids) > (most := limits.PROJECTS_ASKED_PER_REQUEST):
        raise Invalid(
            Fault("decisions", f"from a group's manager must be in {most} projects at most")
        )
    return ask_each(ask_placement, project_ids)


def _require_decidable(
    caller: Caller,
    review: Review,
    item_id: UUID,
    found: Mapping[UUID, StoredItem],
    answers: Mapping[UUID, PlacementAnswer],
) -> StoredItem:
    def refusal(code: Code, detail: str) -> Refusal:
        return Refusal(code, f"{detail} No decision was recorded.", itemId=str(item_id))

    if (item := found.get(item_id)) is None:
        raise refusal(Code.REVIEW_ITEM_NOT_FOUND, f"The review has no item {item_id}.")
    if item.is_own:
        raise refusal(Code.FORBIDDEN, f"Item {item_id} is the caller's own access.")
    if not review.reviewer_user_ids:
        answer = answers.get(item.scope_project_id) if item.scope_project_id else None
        if not caller.holds(Right.MANAGE, item.scope_in(caller.company), answer or NOT_ASKED):
            raise refusal(
                Code.FORBIDDEN, f"The caller's {Right.MANAGE} does not cover item {item_id}."
            )
    return item


def _record(
    write: Write, review: Review, changes: Sequence[tuple[StoredItem, StoredItem]]
) -> Review:
    gained: Counter[Verdict | None] = Counter()
    for old, new in changes:
        gained[old.decision] -= 1
        gained[new.decision] += 1
        write.record(
            of_record(
                EventType.REVIEW_DECIDED,
                old,
                new,
                shown=_AUDITED,
                company_id=review.scope_organization_id,
                comment=new.comment,
            )
        )
    items.save_decisions(write.db, [new for _, new in changes], write.now)
    review = review.but(progress=review.progress.plus(gained))
    records.update(write.db, review)
    return review
