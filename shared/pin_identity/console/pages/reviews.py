"""The list of reviews, and opening and closing one. The work between is in `review_items`."""

from datetime import datetime
from uuid import UUID

from starlette.responses import Response

from pin_identity.client.errors import Refused
from pin_identity.client.reviews import Review
from pin_identity.console import times
from pin_identity.console.addresses import link
from pin_identity.console.choices import PEOPLE, ROLES
from pin_identity.console.forms import WHOLE_FORM, Form
from pin_identity.console.language import _, reader
from pin_identity.console.pickers import pick, pick_many
from pin_identity.console.places import Places
from pin_identity.console.routing import Pages
from pin_identity.console.viewer import Can
from pin_identity.console.visit import Visit
from pin_identity.domain import limits
from pin_identity.domain.directory import UserStatus
from pin_identity.domain.errors import Code
from pin_identity.domain.reviews import LONGEST_REVIEW, ReviewStatus, Verdict

pages = Pages()

_USUAL_LENGTH = 14 * times.DAY


@pages.get("/reviews")
def reviews(visit: Visit) -> Response:
    listing = visit.api.list_reviews(
        company=visit.company,
        search=visit.filters.text("search") or None,
        status=visit.filters.choice("status", list(ReviewStatus)),
        mine=visit.filters.flag("mine") or None,
        newest_first=True,
    )
    return visit.render("reviews/list.html", rows=visit.page_of(listing))


@pages.form("/reviews/new", needs=Can.MANAGE_ALL)
def open_review(visit: Visit) -> Response:
    form = visit.form
    form.start_with(
        place_id=visit.company, due=times.today() + _USUAL_LENGTH, if_unanswered=Verdict.KEEP
    )
    name = form.text("name", required=True)
    place = pick(visit, form, "place", Places(), required=True)
    role = pick(visit, form, "role", ROLES)
    reviewers = pick_many(visit, form, "reviewers", PEOPLE, most=limits.REVIEWERS_PER_REVIEW)
    due_at = _read_due(form)
    if_unanswered = form.choice("if_unanswered", list(Verdict), required=True)
    comment = form.comment()
    for user in reviewers:
        if user.status in (UserStatus.BLOCKED, UserStatus.ARCHIVED):
            cannot = _("%(name)s is blocked or offboarded, and cannot review.", name=user.full_name)
            form.refuse("reviewers", cannot)

    if form.accepted and place and due_at and if_unanswered:
        with form.refusals(_opening_refusals()):
            review = visit.api.open_review(
                company=visit.company,
                name=name,
                due_at=due_at,
                if_unanswered=if_unanswered,
                reviewer_user_ids=[user.user_id for user in reviewers],
                role_id=role.role_id if role else None,
                project_group_id=place.project_group_id,
                project_id=place.project_id,
                comment=comment,
                dry_run=not form.confirmed,
            )
            if form.confirmed:
                return visit.done(link(f"/reviews/{review.review_id}"), _("The review is open."))
            return visit.render(
                "reviews/preview.html", review=review, place=place, role=role, reviewers=reviewers
            )
    return visit.render("reviews/new.html")


@pages.form("/reviews/{id:uuid}/close", needs=Can.MANAGE_ALL)
def close_review(visit: Visit, id: UUID) -> Response:
    form, address = visit.form, link(f"/reviews/{id}")
    review = visit.api.get_review(company=visit.company, review_id=id)
    if review.closed_at:
        return visit.done(address, _("This review is closed."))
    comment = form.comment()
    revokes_undecided = review.if_unanswered == Verdict.REVOKE and review.due_at <= reader().now
    to_revoke = review.progress.revoke + (review.progress.undecided if revokes_undecided else 0)
    if form.declare("shown") != str(to_revoke):
        changed = _("What will be revoked has changed since you opened this page. Check it again.")
        form.refuse(WHOLE_FORM, changed)

    if form.accepted:
        with form.refusals(_closing_refusals(review)):
            visit.api.close_review(company=visit.company, review_id=id, comment=comment)
            return visit.done(_after_closing(visit, review), _("This review is closed."))
    marked = visit.api.list_review_items(
        company=visit.company, review_id=id, decision=Verdict.REVOKE
    )
    return visit.render(
        "reviews/close.html",
        review=review,
        rows=visit.page_of(marked),
        to_revoke=to_revoke,
        revokes_undecided=revokes_undecided,
    )


def _after_closing(visit: Visit, review: Review) -> str:
    """The review's own page, unless it has just revoked this person's right to see that."""
    try:
        visit.api.get_review(company=visit.company, review_id=review.review_id)
    except Refused as refused:
        if refused.code != Code.REVIEW_NOT_FOUND:
            raise
        return link()
    return link(f"/reviews/{review.review_id}")


def _read_due(form: Form) -> datetime | None:
    if (day := form.day("due", required=True)) is None:
        return None
    due_at = times.end_of(day)
    if due_at <= form.now:
        form.refuse("due", _("This day has passed."))
    elif due_at > form.now + LONGEST_REVIEW:
        form.refuse("due", _("A review can last a year at most."))
    return due_at


def _opening_refusals() -> dict[str, tuple[str, str]]:
    too_many = _(
        "A company can have %(reviews)d open reviews, each of up to %(items)d items. "
        "Close another review, or narrow this one to a place or a role.",
        reviews=limits.OPEN_REVIEWS_PER_COMPANY,
        items=limits.ITEMS_PER_REVIEW,
    )
    too_late = _("A review with named reviewers must be due before your own rights end.")
    return {Code.TOO_MANY: (WHOLE_FORM, too_many), Code.DELEGATION_EXCEEDED: ("due", too_late)}


def _closing_refusals(review: Review) -> dict[str, tuple[str, str]]:
    too_early = _(
        "Closing now would save undecided access from being revoked. Only a manager with no end "
        "date may do that. The review closes by itself when it is due: %(due)s.",
        due=times.end(review.due_at),
    )
    return {Code.DELEGATION_EXCEEDED: (WHOLE_FORM, too_early)}
