"""Finding a review and its items by name, sending decisions, and gathering the evidence."""

import json
from collections.abc import Iterator, Sequence
from uuid import UUID

from pin_identity.cli import assignments
from pin_identity.cli.directory import Directory
from pin_identity.cli.names import NameIndex, fold_name, listed
from pin_identity.cli.options import Filters
from pin_identity.cli.output import Failure, counted, note, progress_bar
from pin_identity.cli.values import as_id
from pin_identity.client.errors import ClientError
from pin_identity.client.reviews import Review, ReviewItem
from pin_identity.domain import limits
from pin_identity.domain.emails import fold_email
from pin_identity.domain.times import format_instant
from pin_identity.sheets.text import quoted

# What an auditor reads comes first, and then the ids. The names are the API's.
EVIDENCE = (
    *("fullName", "email", "userStatus", "teamName", "kind", "roleName", "scopeType", "scopeName"),
    *("decision", "decidedByName", "decidedAt", "comment", "otherDecisions"),
    *("outcome", "revokedAt"),
    *("grantedAt", "grantedByName", "grantComment", "expiresAt", "maxTerm", "approval"),
    *("permissions", "reviewName", "reviewStatus", "openedAt", "dueAt", "closedAt", "ifUnanswered"),
    *("roleCode", "userId", "teamId", "roleId", "scopeProjectGroupId", "scopeProjectId"),
    *("grantedByUserId", "decidedByUserId", "assignmentId", "eligibilityId", "itemId", "reviewId"),
)
# A decision's JSON, apart from its comment, is shorter than this.
_DECISION_BYTES = 100


def find(directory: Directory, reference: str) -> Review:
    company = directory.one_company()
    if review_id := as_id(reference):
        return directory.client.get_review(company=company, review_id=review_id)
    index = NameIndex((each.name, each) for each in directory.client.list_reviews(company=company))
    found = index.find(reference)
    if len(found) > 1:
        choices = listed(f"{r.review_id} ({r.status}, opened {r.opened_at.date()})" for r in found)
        raise Failure(
            f"{quoted(reference)} is the name of {len(found)} reviews: {choices}. Give one's id."
        )
    if not found:
        advice = index.suggest(reference) or " `pin-identity reviews list` shows them."
        raise Failure(f"There is no review {quoted(reference)} that you can see.{advice}")
    return found[0]


def items(
    directory: Directory,
    review: Review,
    filters: Filters,
    *,
    undecided: bool = False,
    mine: bool = False,
) -> list[ReviewItem]:
    # A named reviewer may have no right to look users up, but can read their names in the items.
    among_items = None if directory.may_read or as_id(filters.user or "") else filters.user
    target = assignments.locate(directory, filters._replace(user=None) if among_items else filters)
    pages = directory.client.list_review_items(
        company=review.scope_organization_id,
        review_id=review.review_id,
        user_id=target.user_id,
        role_id=target.role_id,
        project_group_id=target.project_group_id,
        project_id=target.project_id,
        undecided=undecided or None,
        mine=mine or None,
    )
    with progress_bar() as bar:
        found = list(bar.track(pages, description="Reading"))
    return _of_user(found, among_items) if among_items else found


def items_by_id(directory: Directory, review: Review, ids: Sequence[UUID]) -> list[ReviewItem]:
    found = []
    for item_id in dict.fromkeys(ids):
        matches = directory.client.list_review_items(
            company=review.scope_organization_id, review_id=review.review_id, item_id=item_id
        )
        if (item := next(matches, None)) is None:
            raise Failure(f"The review has no item {item_id} that you can see.")
        found.append(item)
    return found


def choose(matches: list[ReviewItem], *, every: bool) -> list[ReviewItem]:
    """With `every`, leave out those that the caller may not decide on.

    If that is all of them they stay, so that the service says why it refuses.
    """
    if not matches:
        raise Failure("No item matches. `pin-identity reviews items` lists them.")
    chosen = [item for item in matches if item.may_decide or not every] or matches
    if left_out := len(matches) - len(chosen):
        note(f"Leaving out {counted(left_out, 'item')}: your own access, or another's to decide.")
    return chosen


def note_overruled(directory: Directory, chosen: Sequence[ReviewItem], decision: str) -> None:
    overruled = sum(
        item.decision not in (None, decision.title())
        and item.decided_by_user_id != directory.caller_id
        for item in chosen
    )
    if overruled:
        note(f"This overrules another reviewer on {counted(overruled, 'item')}.")


def decide(
    directory: Directory,
    review: Review,
    chosen: Sequence[ReviewItem],
    decision: str,
    comment: str | None,
    *,
    dry_run: bool,
) -> Review:
    """Each request is all or nothing, so a failure says how many came before it."""
    done = 0
    for item_ids in _batches(chosen, comment):
        try:
            review = directory.client.decide_review_items(
                company=review.scope_organization_id,
                review_id=review.review_id,
                item_ids=item_ids,
                decision=decision,
                comment=comment,
                dry_run=dry_run,
            )
        except ClientError as error:
            if dry_run or not done:
                raise
            earlier = f"{done:,} of {counted(len(chosen), 'decision')} were recorded"
            raise Failure(f"{earlier}, and then a batch failed: {error}") from error
        done += len(item_ids)
    return review


def evidence(review: Review, found: Sequence[ReviewItem]) -> list[dict[str, object]]:
    """The cells of `EVIDENCE`. Each row names its review, so that files can be put together."""
    about = {
        "reviewName": review.name,
        "reviewStatus": review.status,
        **{n: review.as_received[n] for n in ("openedAt", "dueAt", "closedAt", "ifUnanswered")},
    }
    return [
        item.as_received
        | about
        | {
            "kind": "Eligibility" if item.eligibility_id else "Assignment",
            "decision": item.decision or "Unanswered",
            "otherDecisions": "; ".join(
                f"{each.decision} by {each.decided_by_name or each.decided_by_user_id} "
                f"at {format_instant(each.decided_at)}"
                for each in item.other_decisions
            ),
        }
        for item in sorted(found, key=lambda item: fold_name(item.full_name or ""))
    ]


def _of_user(found: Sequence[ReviewItem], reference: str) -> list[ReviewItem]:
    names = NameIndex((item.full_name, item) for item in found if item.full_name)
    matches = [i for i in found if i.email and fold_email(i.email) == fold_email(reference)]
    matches = matches or names.find(reference)
    if not matches:
        raise Failure(f"No such item is about {quoted(reference)}.{names.suggest(reference)}")
    if len(people := {item.user_id: item.email or item.user_id for item in matches}) > 1:
        raise Failure(
            f"{quoted(reference)} is the name of {len(people)} users: "
            f"{listed(map(str, people.values()))}. Give one's address or id."
        )
    return matches


def _batches(chosen: Sequence[ReviewItem], comment: str | None) -> Iterator[list[UUID]]:
    """As few requests as the limits on a body, on decisions and on projects allow."""
    fitting = limits.BODY_BYTES // (_DECISION_BYTES + len(json.dumps(comment)))
    most = max(1, min(limits.DECISIONS_PER_BATCH, fitting))
    batch: list[UUID] = []
    projects: set[UUID | None] = set()
    for item in sorted(chosen, key=lambda item: str(item.scope_project_id)):
        projects.add(item.scope_project_id)
        if len(batch) == most or len(projects) > limits.PROJECTS_ASKED_PER_REQUEST:
            yield batch
            batch, projects = [], {item.scope_project_id}
        batch.append(item.item_id)
    yield batch
