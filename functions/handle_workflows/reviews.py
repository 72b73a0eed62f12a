"""The routes of reviews."""

from functions.handle_workflows import review_examples as examples
from functions.handle_workflows.review_inputs import (
    InheritedQuery,
    ItemQuery,
    NewReview,
    ReviewClosing,
    ReviewDecisions,
    ReviewQuery,
)
from pin_identity.domain.authority import Need
from pin_identity.domain.errors import Code
from pin_identity.domain.pages import Page
from pin_identity.domain.report import AccessPage
from pin_identity.domain.reviews import ItemDecision, Review, ReviewItem
from pin_identity.runtime.http.queries import Query
from pin_identity.runtime.http.routes import Api, Call
from pin_identity.services.write.writing import Written
from pin_identity.workflows.reviews import closing, deciding, opening, reading
from pin_identity.workflows.reviews.item_lists import ItemFilter

api = Api()


@api.route(
    "POST /api/v1/access-reviews",
    need=Need.MANAGE_ALL,
    input=NewReview,
    reply=Review,
    statuses=(201,),
    writes=True,
    location="/api/v1/access-reviews/{reviewId}",
    errors=[
        Code.USER_NOT_FOUND,
        Code.USER_STATUS,
        Code.DELEGATION_EXCEEDED,
        Code.ROLE_NOT_FOUND,
        Code.ROLE_ARCHIVED,
        Code.SCOPE_NOT_FOUND,
        Code.TOO_MANY,
    ],
    example=examples.NEW_REVIEW,
    reply_example=examples.REVIEW,
)
def open_review(call: Call[NewReview]) -> Written[Review]:
    """Open a review

    Its items are the assignments and eligibilities in that scope which have not ended by now.
    """
    body = call.input
    wanted = opening.WantedReview(
        name=body.name,
        due_at=body.due_at,
        if_unanswered=body.if_unanswered,
        reviewer_user_ids=body.reviewer_user_ids or [],
        role_id=body.role_id,
        scope=body.scope._replace(organization_id=call.caller.company),
        comment=body.comment,
    )
    return opening.open_review(call.db, call.request, call.environment.ask_placement, wanted)


@api.route(
    "GET /api/v1/access-reviews",
    need=Need.ANY_USER,
    input=ReviewQuery,
    reply=Page[Review],
    reply_example=examples.REVIEW,
)
def list_reviews(call: Call[ReviewQuery]) -> Page[Review]:
    """List the reviews that name the caller, or that have a scope which the caller reads"""
    ask_placement, query = call.environment.ask_placement, call.input
    return reading.reviews(call.db, call.caller, ask_placement, query.window, **query.filters)


@api.route(
    "GET /api/v1/access-reviews/{id}",
    need=Need.ANY_USER,
    input=Query,
    reply=Review,
    errors=[Code.REVIEW_NOT_FOUND],
    reply_example=examples.REVIEW,
)
def get_review(call: Call[Query]) -> Review:
    """Read a review, with its progress and, once it is complete, its outcomes"""
    return reading.review(call.db, call.caller, call.environment.ask_placement, call.id)


@api.route(
    "GET /api/v1/access-reviews/{id}/items",
    need=Need.ANY_USER,
    input=ItemQuery,
    reply=Page[ReviewItem],
    errors=[Code.REVIEW_NOT_FOUND],
    reply_example=examples.ITEM,
)
def list_review_items(call: Call[ItemQuery]) -> Page[ReviewItem]:
    """List a review's items, with names, decisions and outcomes

    A named reviewer sees them all, and anyone else those in the scopes that they read.
    """
    ask_placement, wanted = call.environment.ask_placement, ItemFilter(**call.input.filters)
    return reading.items(call.db, call.caller, ask_placement, call.id, wanted, call.input.window)


@api.route(
    "GET /api/v1/access-reviews/{id}/inherited",
    need=Need.ANY_USER,
    input=InheritedQuery,
    reply=AccessPage,
    errors=[Code.REVIEW_NOT_FOUND],
)
def list_inherited_access(call: Call[InheritedQuery]) -> AccessPage:
    """List the access that covered a review's scope from above when it opened

    It is context: the review neither decides on it nor revokes it.
    """
    ask_placement, query = call.environment.ask_placement, call.input
    return reading.inherited(
        call.db, call.caller, ask_placement, call.id, query.window, user_id=query.user_id
    )


@api.route(
    "POST /api/v1/access-reviews/{id}/decisions",
    need=Need.ANY_USER,
    input=ReviewDecisions,
    reply=Review,
    writes=True,
    errors=[Code.REVIEW_NOT_FOUND, Code.REVIEW_ITEM_NOT_FOUND, Code.REVIEW_NOT_OPEN],
    example=examples.DECISIONS,
    reply_example=examples.REVIEW,
)
def decide_review_items(call: Call[ReviewDecisions]) -> Written[Review]:
    """Decide on items, all or none

    It takes being a named reviewer or, if none is named, identity.role-assignments.manage over each
    item's scope. Nobody decides on their own access. A later decision replaces an earlier one,
    which stays in `otherDecisions` if it was another reviewer's.
    """
    decisions = [ItemDecision(**dict(each)) for each in call.input.decisions]
    ask_placement = call.environment.ask_placement
    return deciding.decide(
        call.db, call.request, ask_placement, review_id=call.id, decisions=decisions
    )


@api.route(
    "POST /api/v1/access-reviews/{id}/close",
    need=Need.MANAGE_ALL,
    input=ReviewClosing,
    reply=Review,
    writes=True,
    errors=[Code.REVIEW_NOT_FOUND, Code.DELEGATION_EXCEEDED],
    reply_example=examples.CLOSED_REVIEW,
)
def close_review(call: Call[ReviewClosing]) -> Written[Review]:
    """Close a review, and revoke what was decided

    Before dueAt, unanswered items are left alone. The last manager is spared. If `completedAt` is
    null, the remaining revokes and outcomes follow.
    """
    ask_placement, comment = call.environment.ask_placement, call.input.comment
    return closing.close(call.db, call.request, ask_placement, review_id=call.id, comment=comment)
