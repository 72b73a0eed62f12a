"""The lines for reviews in the table of routes."""

from tests.reviews.steps import NO_REVIEW, item_of, open_review, terms
from tests.service.entries import BLIND, Call, Entry
from tests.service.steps import editor_of
from tests.support.service import new_id


def _opened(company):
    """A review of `p2`, and its newest item."""
    assignment = editor_of(company, projectId=company.p2).assignment
    review = open_review(company.manager, projectId=company.p2).ok()
    return review["reviewId"], item_of(company.manager, review, assignment)["itemId"]


def _new(company):
    return Call(body=terms(name=new_id(), projectId=company.p2))


def _review(company):
    review_id, _ = _opened(company)
    return Call(review_id, target=review_id)


def _items(company):
    review_id, item_id = _opened(company)
    return Call(review_id, query={"itemId": item_id}, target=item_id)


def _decisions(company):
    review_id, item_id = _opened(company)
    return Call(review_id, {"decisions": [{"itemId": item_id, "decision": "Revoke"}]})


_HIDDEN = (NO_REVIEW,) * 3

ENTRIES = {
    "POST /api/v1/access-reviews": Entry(
        _new, other_company=(400, "IDENTITY_SCOPE_RESOURCE_NOT_FOUND")
    ),
    "GET /api/v1/access-reviews": Entry(_review, BLIND, BLIND, BLIND),
    "GET /api/v1/access-reviews/{id}": Entry(_review, *_HIDDEN),
    "GET /api/v1/access-reviews/{id}/items": Entry(_items, *_HIDDEN),
    "GET /api/v1/access-reviews/{id}/inherited": Entry(
        lambda c: Call(_opened(c)[0], query={"userId": c.manager.id}, target=c.manager.id), *_HIDDEN
    ),
    "POST /api/v1/access-reviews/{id}/decisions": Entry(_decisions, *_HIDDEN),
    "POST /api/v1/access-reviews/{id}/close": Entry(_review, other_company=NO_REVIEW),
}
