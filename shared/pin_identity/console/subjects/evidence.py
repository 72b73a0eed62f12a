"""The columns of a review's downloads: each heading, with how to get its cell from a row.

The evidence has the facts of `pin-identity reviews export`, in the reader's words. What an auditor
reads comes first, and then the ids. Each row names its review, so that files can be put together.
"""

from collections.abc import Callable

from pin_identity.client.replies import Access
from pin_identity.client.reviews import Review, ReviewItem
from pin_identity.console import times
from pin_identity.console.language import N_, _
from pin_identity.console.subjects import person_words
from pin_identity.console.visit import Visit
from pin_identity.domain.eligibilities import Approval
from pin_identity.domain.reviews import Outcome, Verdict
from pin_identity.domain.scopes import ScopeType

_WORDS: dict[str, str] = {
    ScopeType.ORGANIZATION: N_("Company"),
    ScopeType.PROJECT_GROUP: N_("Project group"),
    ScopeType.PROJECT: N_("Project"),
    Approval.REQUIRED: N_("Needs approval"),
    Approval.NONE: N_("No approval"),
    Verdict.KEEP: N_("Keep"),
    Verdict.REVOKE: N_("Revoke"),
    Outcome.KEPT: N_("Kept"),
    Outcome.REVOKED: N_("Revoked"),
    Outcome.SPARED: N_("Spared: last manager"),
    Outcome.ALREADY_ENDED: N_("Had already ended"),
    Outcome.UNANSWERED: N_("Left undecided"),
}


def of_items(
    visit: Visit, review: Review, *, sees_all: bool
) -> dict[str, Callable[[ReviewItem], object]]:
    gaps = _gaps(review, sees_all=sees_all)
    return {
        _("Person"): lambda item: item.full_name or (None if item.team_id else _("Everyone")),
        _("E-mail"): lambda item: item.email,
        _("Person's status"): lambda item: person_words.statuses().get(item.user_status or ""),
        _("Team"): lambda item: item.team_name,
        _("Type"): lambda item: _("Right to ask") if item.eligibility_id else _("Access"),
        _("Role"): lambda item: item.role_name,
        _("Kind of place"): lambda item: _word(item.scope_type),
        _("Place"): visit.place_of,
        _("Decision"): lambda item: _word(item.decision) or _("Undecided"),
        _("Decided by"): lambda item: visit.person(item.decided_by_user_id, item.decided_by_name),
        _("Decided at"): lambda item: item.decided_at,
        _("Comment"): lambda item: item.comment,
        _("Earlier decisions"): lambda item: _earlier_decisions(visit, item),
        _("Outcome"): lambda item: _word(item.outcome),
        _("Revoked at"): lambda item: item.revoked_at,
        _("Granted at"): lambda item: item.granted_at,
        _("Granted by"): lambda item: visit.person(item.granted_by_user_id, item.granted_by_name),
        _("Reason"): lambda item: item.grant_comment,
        _("Ends"): lambda item: item.expires_at,
        _("Longest term"): lambda item: item.max_term and times.term(item.max_term),
        _("Approval"): lambda item: _word(item.approval),
        _("Permissions"): lambda item: " ".join(item.permissions),
        _("Review"): lambda item: review.name,
        _("Opened at"): lambda item: review.opened_at,
        _("Due"): lambda item: review.due_at,
        _("Closed at"): lambda item: review.closed_at or _("Still open"),
        _("If undecided when due"): lambda item: _word(review.if_unanswered),
        _("Missing from this file"): lambda item: gaps,
        # These are for matching a row with the audit log, so they keep the API's names.
        "roleCode": lambda item: item.role_code,
        "userId": lambda item: item.user_id,
        "teamId": lambda item: item.team_id,
        "roleId": lambda item: item.role_id,
        "scopeProjectGroupId": lambda item: item.scope_project_group_id,
        "scopeProjectId": lambda item: item.scope_project_id,
        "grantedByUserId": lambda item: item.granted_by_user_id,
        "decidedByUserId": lambda item: item.decided_by_user_id,
        "assignmentId": lambda item: item.assignment_id,
        "eligibilityId": lambda item: item.eligibility_id,
        "itemId": lambda item: item.item_id,
        "reviewId": lambda item: item.review_id,
    }


def of_inherited(visit: Visit, review: Review) -> dict[str, Callable[[Access], object]]:
    return {
        _("Person"): lambda access: access.full_name,
        _("E-mail"): lambda access: access.email,
        _("Team"): lambda access: access.team_name,
        _("Role"): lambda access: access.role_name,
        _("Kind of place"): lambda access: _word(access.scope_type),
        _("Place"): visit.place_of,
        _("Granted at"): lambda access: access.granted_at,
        _("Granted by"): lambda access: visit.person(
            access.granted_by_user_id, access.granted_by_name
        ),
        _("Reason"): lambda access: access.comment,
        _("Ends"): lambda access: access.expires_at,
        _("Permissions"): lambda access: " ".join(access.permissions),
        _("Review"): lambda access: review.name,
        _("Opened at"): lambda access: review.opened_at,
        "userId": lambda access: access.user_id,
        "assignmentId": lambda access: access.assignment_id,
        "reviewId": lambda access: review.review_id,
    }


def _gaps(review: Review, *, sees_all: bool) -> str:
    """A file travels without its page, so it says for itself what it lacks."""
    gaps = []
    if not sees_all:
        gaps.append(_("Items in places that its downloader cannot see."))
    if review.unplaced:
        gaps.append(_("Access in projects whose group was not known."))
    if not review.completed_at:
        gaps.append(_("Outcomes, because the review is not complete."))
    return " ".join(gaps)


def _earlier_decisions(visit: Visit, item: ReviewItem) -> str:
    return "; ".join(
        f"{_word(each.decision)}: "
        f"{visit.person(each.decided_by_user_id, each.decided_by_name)}, "
        + times.local(each.decided_at).isoformat(" ", "seconds")
        for each in item.other_decisions
    )


def _word(value: str | None) -> str | None:
    return _(_WORDS[value]) if value in _WORDS else value
