"""Working through one review: its items, the access that it inherits, and their downloads."""

from uuid import UUID

from starlette.responses import Response

from pin_identity.client.replies import Access
from pin_identity.client.reviews import Review, ReviewItem
from pin_identity.client.routes import Listing
from pin_identity.console import downloads
from pin_identity.console.addresses import link
from pin_identity.console.choices import PEOPLE, ROLES
from pin_identity.console.forms import WHOLE_FORM
from pin_identity.console.language import _, ngettext
from pin_identity.console.pickers import pick
from pin_identity.console.places import Places
from pin_identity.console.routing import Pages
from pin_identity.console.subjects import evidence
from pin_identity.console.viewer import Can
from pin_identity.console.visit import Visit
from pin_identity.domain.errors import Code
from pin_identity.domain.reviews import Outcome, Verdict

pages = Pages()

_UNDECIDED = "undecided"


@pages.form("/reviews/{id:uuid}")
def items(visit: Visit, id: UUID) -> Response:
    form = visit.form
    item_ids, comment = form.ids("id"), form.comment()
    verdict = form.choice("verdict", list(Verdict), required=True)
    if not item_ids:
        form.refuse(WHOLE_FORM, _("Tick the rows to decide on."))

    if form.accepted and verdict:
        not_yours = _("Nothing was recorded. Some of this is your own, or is not yours to decide.")
        with form.refusals({Code.FORBIDDEN: (WHOLE_FORM, not_yours)}):
            visit.api.decide_review_items(
                company=visit.company,
                review_id=id,
                item_ids=item_ids,
                decision=verdict,
                comment=comment,
            )
            # The script redraws one row, which may no longer match the page's filters.
            one_row = link(f"/reviews/{id}", item_id=item_ids[0])
            onward = one_row if visit.exchange.is_from_script else visit.here()
            return visit.done(onward, _marked(verdict, len(item_ids)))

    review = visit.api.get_review(company=visit.company, review_id=id)
    return visit.render(
        "reviews/items.html",
        review=review,
        rows=visit.page_of(_filtered_items(visit, id)),
        ticked=item_ids,
        sees_all=_sees_all(visit, review),
    )


@pages.get("/reviews/{id:uuid}/evidence")
def download_evidence(visit: Visit, id: UUID) -> Response:
    """Evidence is of the whole review, whatever the filters of the page."""
    review = visit.api.get_review(company=visit.company, review_id=id)
    sees_all = _sees_all(visit, review)
    columns = evidence.of_items(visit, review, sees_all=sees_all)
    return downloads.download(
        visit,
        visit.api.list_review_items(company=visit.company, review_id=id),
        name="review" if sees_all else "part-of-review",
        columns=columns,
    )


@pages.get("/reviews/{id:uuid}/inherited")
def inherited(visit: Visit, id: UUID) -> Response:
    review = visit.api.get_review(company=visit.company, review_id=id)
    rows = visit.page_of(_filtered_inherited(visit, id))
    return visit.render("reviews/inherited.html", review=review, rows=rows)


@pages.get("/reviews/{id:uuid}/inherited/download")
def download_inherited(visit: Visit, id: UUID) -> Response:
    review = visit.api.get_review(company=visit.company, review_id=id)
    columns = evidence.of_inherited(visit, review)
    return downloads.download(
        visit, _filtered_inherited(visit, id), name="review-inherited", columns=columns
    )


def _filtered_items(visit: Visit, review_id: UUID) -> Listing[ReviewItem]:
    """People are found by text, because a named reviewer may have no right to pick them."""
    filters = visit.filters
    role = pick(visit, filters, "role", ROLES)
    place = pick(visit, filters, "place", Places(with_company=False))
    decision = filters.choice("decision", [_UNDECIDED, *Verdict])
    return visit.api.list_review_items(
        company=visit.company,
        review_id=review_id,
        item_id=next(iter(filters.ids("item_id", most=1)), None),
        search=filters.text("search") or None,
        role_id=role.role_id if role else None,
        project_group_id=place.project_group_id if place else None,
        project_id=place.project_id if place else None,
        undecided=decision == _UNDECIDED or None,
        decision=None if decision == _UNDECIDED else decision,
        outcome=filters.choice("outcome", list(Outcome)),
        mine=filters.flag("mine") or None,
    )


def _filtered_inherited(visit: Visit, review_id: UUID) -> Listing[Access]:
    user = pick(visit, visit.filters, "user", PEOPLE) if visit.viewer.can(Can.SEE_PEOPLE) else None
    return visit.api.list_inherited_access(
        company=visit.company, review_id=review_id, user_id=user.user_id if user else None
    )


def _sees_all(visit: Visit, review: Review) -> bool:
    """Anyone else gets only the items in the places that they read."""
    return (
        visit.me.user_id in review.reviewer_user_ids
        or visit.viewer.reads(review.scope_project_group_id)
        # Whoever can see a project's review reads that project.
        or review.scope_project_id is not None
    )


def _marked(verdict: str, count: int) -> str:
    if verdict == Verdict.KEEP:
        return ngettext(
            "%(num)d item is marked to keep.", "%(num)d items are marked to keep.", count
        )
    return ngettext(
        "%(num)d item is marked to revoke when the review closes.",
        "%(num)d items are marked to revoke when the review closes.",
        count,
    )
