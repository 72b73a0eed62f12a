"""Reviews and their items, for people to read."""

from collections.abc import Sequence
from datetime import UTC, datetime, tzinfo

from pin_identity.cli.directory import Directory
from pin_identity.cli.labels import STAFF, Labels
from pin_identity.cli.moments import show_end, show_time, show_with_zone, zone_note
from pin_identity.cli.names import fold_name
from pin_identity.cli.output import counted, note, print_fields, print_table, say
from pin_identity.cli.times import show_span
from pin_identity.cli.views import by_name
from pin_identity.client.reviews import Review, ReviewItem
from pin_identity.domain.directory import UserStatus
from pin_identity.domain.reviews import Outcome, Verdict

_OUTCOMES: dict[str | None, str] = {
    None: "pending",
    Outcome.SPARED: "Spared (last manager)",
    Outcome.ALREADY_ENDED: "Already ended",
}


def show_reviews(directory: Directory, reviews: Sequence[Review], zone: tzinfo | None) -> None:
    if not reviews:
        say("No such reviews.")
        return
    labels = Labels(directory)
    rows = [
        (r.name, r.status, _covers(labels, r), show_time(r.due_at, zone), _decided(r), r.review_id)
        for r in reviews
    ]
    print_table(["Review", "Status", "Covers", "Due", "Decided", "Id"], rows)
    say(f"{counted(len(reviews), 'review')}. {zone_note(zone)}")


def show_review(
    directory: Directory, review: Review, zone: tzinfo | None, *, is_stored: bool = True
) -> None:
    """The review of a dry run is not stored, so its id would name nothing."""
    labels, progress = Labels(directory, review.reviewer_user_ids), review.progress
    reviewers = [
        "you" if user_id == directory.caller_id else labels.user(user_id)
        for user_id in review.reviewer_user_ids
    ]
    fields: dict[str, object] = {
        "Review": review.name,
        **({"Id": review.review_id} if is_stored else {}),
        "Status": review.status,
        "Covers": _covers(labels, review),
        "Reviewers": reviewers or "each item's managers",
        "Due": show_with_zone(review.due_at, zone),
        "If unanswered": review.if_unanswered,
        "Decided": f"{_decided(review)}: {progress.keep:,} keep, {progress.revoke:,} revoke",
    }
    if review.closed_at:
        fields["Closed"] = show_with_zone(review.closed_at, zone)
        fields["Outcomes"] = _outcomes(review)
    print_fields(fields)
    note_unplaced(review)


def show_items(
    directory: Directory,
    review: Review,
    items: Sequence[ReviewItem],
    zone: tzinfo | None,
    *,
    ids: bool,
) -> None:
    if not items:
        say("No such items.")
        return
    labels = Labels(directory)
    columns: dict[str, Sequence[object]] = {
        "Who": _holders(items),
        "Role": [item.role_name for item in items],
        "Where": [labels.where(item) for item in items],
        "How": [_how(item) for item in items],
        "Ends": ["has ended" if i.has_ended else show_end(i.expires_at, zone) for i in items],
        "Decision": [item.decision for item in items],
        "By": [item.decided_by_name or (item.decided_by_user_id and STAFF) for item in items],
    }
    if any(item.other_decisions for item in items):
        columns["Before"] = [
            ", ".join(f"{o.decision} by {o.decided_by_name or STAFF}" for o in item.other_decisions)
            for item in items
        ]
    if review.closed_at:
        columns["Outcome"] = [_OUTCOMES.get(item.outcome, item.outcome) for item in items]
    if any(item.comment for item in items):
        columns["Comment"] = [item.comment or "" for item in items]
    if ids:
        columns["Id"] = [item.item_id for item in items]
    print_table(list(columns), by_name(zip(*columns.values(), strict=True)))
    say(f"{len(items):,} of {counted(review.progress.items, 'item')}. {zone_note(zone)}")


def closing_question(review: Review) -> str:
    progress = review.progress
    runs_out = review.due_at <= datetime.now(UTC) and review.if_unanswered == Verdict.REVOKE
    rest = f"{progress.undecided:,} unanswered {'will be revoked' if runs_out else 'will stay'}"
    marked = counted(progress.revoke, "item")
    return f"Close {review.name}, and revoke {marked}? {rest}. It cannot be undone."


def note_unplaced(review: Review) -> None:
    if review.unplaced:
        note(
            f"This review may be incomplete: it leaves out {counted(review.unplaced, 'item')} in "
            "projects whose group was not known. Place them with `pin-identity import scopes` and "
            "open another, or review the whole company."
        )


def _covers(labels: Labels, review: Review) -> str:
    company = review.scope_organization_id
    scope_id = review.scope_project_id or review.scope_project_group_id
    where = labels.scope(company, review.scope_type, scope_id)
    return f"{labels.role_by_id(company, review.role_id)}, {where}" if review.role_id else where


def _decided(review: Review) -> str:
    return f"{review.progress.items - review.progress.undecided:,} of {review.progress.items:,}"


def _outcomes(review: Review) -> str:
    if not (outcomes := review.outcomes):
        return "not complete yet; `pin-identity reviews show` tells when they are"
    counts = {
        "revoked": outcomes.revoked,
        "kept": outcomes.kept,
        "spared for the last manager": outcomes.spared,
        "already ended": outcomes.already_ended,
        "unanswered and left alone": outcomes.unanswered,
    }
    return ", ".join(f"{count:,} {what}" for what, count in counts.items() if count) or "none"


def _holders(items: Sequence[ReviewItem]) -> list[str]:
    """Each one's name, with their address or id if another of them has the same name."""
    namesakes: dict[str, set[object]] = {}
    for item in items:
        namesakes.setdefault(fold_name(item.full_name or ""), set()).add(item.user_id)

    def holder(item: ReviewItem) -> str:
        if item.full_name is None:
            return f"team {item.team_name}" if item.team_name else "everyone"
        is_shared = len(namesakes[fold_name(item.full_name)]) > 1
        remarks = [str(item.email or item.user_id)] if is_shared else []
        if item.user_status in (UserStatus.BLOCKED, UserStatus.ARCHIVED):
            remarks.append(item.user_status)
        return f"{item.full_name} ({', '.join(remarks)})" if remarks else item.full_name

    return [holder(item) for item in items]


def _how(item: ReviewItem) -> str:
    if item.max_term:
        return f"may ask, for {show_span(item.max_term)}"
    return f"team {item.team_name}" if item.team_name else "direct"
