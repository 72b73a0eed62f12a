"""Reviews of access."""

from dataclasses import dataclass
from math import inf

from tests.model.model import Assignment, Record, covers
from tests.model.operations.rules import (
    FORBIDDEN,
    INVALID,
    Unspecified,
    delegable,
    managing,
    refuse,
    unless,
)

_HIDDEN = "IDENTITY_REVIEW_NOT_FOUND"


@dataclass(eq=False, kw_only=True)
class Review(Record):
    status: str = "Open"
    due: int
    if_unanswered: str
    reviewers: list
    items: list


@dataclass(eq=False)
class Item:
    access: Record
    """An assignment or an eligibility."""
    decision: str | None = None
    outcome: str | None = None

    @property
    def kind(self):
        return "assignment" if isinstance(self.access, Assignment) else "eligibility"


def open_review(model, caller, due, if_unanswered, reviewers, only_role, within):
    refuse(
        managing(model, caller, ()),
        unless(due > model.now, INVALID),
        delegable(model, caller, (), due) if reviewers else [],
    )
    if only_role in model.archived_roles or not all(map(model.has_access, reviewers)):
        raise Unspecified
    items = [
        Item(each)
        for each in model.running("assignment") + model.running("eligibility")
        if covers(within, each.scope) and only_role in (None, each.role)
    ]
    if not items:
        raise Unspecified
    review = Review(due=due, if_unanswered=if_unanswered, reviewers=reviewers, items=items)
    model.note("opens")
    model.add("review", review)


def decide(model, caller, review, item, decision):
    item = review.items[item % len(review.items)]
    access = item.access
    is_own = access.user == caller or (item.kind == "eligibility" and access.is_for(caller))
    if is_own and not (access.user or access.team):
        raise Unspecified  # What is everyone's is the reviewer's own too, but someone must decide.
    is_reviewer = caller in review.reviewers and model.can_act(caller)
    refuse(
        unless(is_reviewer, FORBIDDEN, _HIDDEN)
        if review.reviewers
        else managing(model, caller, access.scope, _HIDDEN),
        unless(not is_own, FORBIDDEN),
        unless(review.status == "Open" and model.now < review.due, "IDENTITY_REVIEW_NOT_OPEN"),
    )
    model.note(f"{decision} an {item.kind}")
    model.note("changes their mind", item.decision not in (None, decision))
    item.decision = decision


def close_review(model, caller, review):
    refuse(managing(model, caller, (), _HIDDEN))
    if review.status == "Open":
        is_early = model.now < review.due and not all(item.decision for item in review.items)
        if is_early and review.if_unanswered == "Revoke":
            refuse(delegable(model, caller, (), inf))
        _close(model, review)


def close_due_reviews(model, in_order):
    for review in in_order(model.find("review", status="Open")):
        if review.due <= model.now:
            _close(model, review)


def _close(model, review):
    """Closing early leaves what is unanswered alone."""
    review.status, management = "Closed", model.management()
    by_default = "Revoke" if review.due <= model.now and review.if_unanswered == "Revoke" else None
    taken = []
    for item in review.items:
        if not model.is_running(item.access):
            item.outcome = "AlreadyEnded"
        elif (item.decision or by_default) == "Revoke":
            item.outcome, item.access.status = "Revoked", "Revoked"
            taken.append(item)
        else:
            item.outcome = "Kept" if item.decision else "Unanswered"

    if model.management() < management:
        spared, *others = [item for item in taken if _would_restore(model, item, management)]
        if others:
            raise Unspecified
        spared.outcome, spared.access.status = "Spared", "Active"
    for item in review.items:
        model.note(f"{item.outcome.lower()} an {item.kind}", item in taken)
        if item.outcome == "Revoked" and item.kind == "assignment":
            item.access.change()
    model.note("closes a review")


def _would_restore(model, item, management):
    item.access.status = "Active"
    restores = model.management() == management
    item.access.status = "Revoked"
    return restores
