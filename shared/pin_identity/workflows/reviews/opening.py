"""Opening a review, which fixes its items."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID, uuid4

from pin_identity.domain import limits
from pin_identity.domain.audit import EventType
from pin_identity.domain.authority import Caller
from pin_identity.domain.directory import user_not_found
from pin_identity.domain.errors import Code, Fault, Invalid, Refusal
from pin_identity.domain.notices import NoticeKind
from pin_identity.domain.reviews import (
    LONGEST_REVIEW,
    Review,
    ReviewProgress,
    ReviewStatus,
    Verdict,
    of_review,
)
from pin_identity.domain.roles import Right, Role
from pin_identity.domain.scopes import NOT_ASKED, Placement, Scope, ScopeType
from pin_identity.services.placements import AskPlacement, ask_about
from pin_identity.services.write.writing import WriteRequest, Written, writing
from pin_identity.store import catalog, companies, database, roles, users
from pin_identity.store.database import Database
from pin_identity.store.timeouts import LONGEST_SILENCE
from pin_identity.workflows.reviews import items, records, reviewers
from pin_identity.workflows.reviews.items import Reach
from pin_identity.workflows.reviews.placements import ask_each


@dataclass(frozen=True, kw_only=True)
class WantedReview:
    name: str
    due_at: datetime
    if_unanswered: Verdict
    reviewer_user_ids: list[UUID]
    role_id: UUID | None
    scope: Scope
    comment: str | None = None


def open_review(
    db: Database, request: WriteRequest, ask_placement: AskPlacement, wanted: WantedReview
) -> Written[Review]:
    """It locks nothing that a grant or a revoke needs, however long the copying takes."""
    company_id, scope = request.caller.company, wanted.scope
    asked_at, answer = database.clock(db), ask_about(scope, ask_placement)
    placed = _place_unknown_projects(db, ask_placement, company_id, wanted)

    with db.waiting_at_most(LONGEST_SILENCE), writing(db, request) as write:
        write.locks.opening_a_review(company_id)
        caller = write.authorize()
        _require_a_fitting_date(wanted.due_at, write.now)
        _require_reviewers(db, company_id, wanted.reviewer_user_ids)
        _require_delegable(db, caller, wanted)
        role = _role(db, company_id, wanted.role_id)
        scope_id = scope.project_id or scope.project_group_id
        if scope_id and not answer.within(company_id):
            raise Refusal(Code.SCOPE_NOT_FOUND, f"The company has no such {scope.type}.")
        _require_room(db, company_id)

        review_id = uuid4()
        reach, unplaced = _reach(db, company_id, wanted, placed)
        count = _fill(db, review_id, reach)
        review = Review(
            review_id=review_id,
            name=wanted.name,
            status=ReviewStatus.OPEN,
            due_at=wanted.due_at,
            if_unanswered=wanted.if_unanswered,
            reviewer_user_ids=wanted.reviewer_user_ids,
            role_id=wanted.role_id,
            role_code=role.code if role else None,
            scope_type=scope.type,
            scope_organization_id=company_id,
            scope_project_group_id=scope.project_group_id,
            scope_project_id=scope.project_id,
            progress=ReviewProgress(items=count, keep=0, revoke=0, undecided=count),
            unplaced=unplaced,
            opened_at=write.now,
            opened_by_user_id=caller.user_id,
        )
        scope_ids = items.undecided_scope_ids(db, review_id)
        records.insert(db, review, scope_ids=scope_ids | ({scope_id} if scope_id else set()))
        write.record(of_review(EventType.REVIEW_OPENED, None, review, wanted.comment))

        # This comes late, because it locks rows of the catalog that a grant may want.
        if scope_id and answer.placement and not answer.from_catalog:
            catalog.learn(db, scope.type, scope_id, answer.placement, asked_at=asked_at)
        for project_id in sorted(placed):
            catalog.learn(db, ScopeType.PROJECT, project_id, placed[project_id], asked_at=asked_at)
        reviewers.tell_them(db, NoticeKind.REVIEW_OPENED, review, scope_ids)
        return write.result(review, created=True)


def _place_unknown_projects(
    db: Database, ask_placement: AskPlacement, company_id: UUID, wanted: WantedReview
) -> dict[UUID, Placement]:
    """For a group's review: what chessboard says of the projects that the catalog cannot place."""
    if not wanted.scope.project_group_id:
        return {}
    unknown = list(_in_unknown_projects(db, company_id, wanted.role_id))
    answers = ask_each(ask_placement, unknown[: limits.PROJECTS_ASKED_PER_REQUEST])
    return {
        project_id: placement
        for project_id, answer in answers.items()
        if not (answer.failure or answer.from_catalog) and (placement := answer.within(company_id))
    }


def _reach(
    db: Database, company_id: UUID, wanted: WantedReview, placed: Mapping[UUID, Placement]
) -> tuple[Reach, int]:
    """What the review covers, and how much access it leaves out because that cannot be placed.

    Including such access would be worse: the close could revoke it in another group's project.
    """
    role_id, group_id = wanted.role_id, wanted.scope.project_group_id
    if project_id := wanted.scope.project_id:
        return Reach(company_id, role_id, project_ids=[project_id]), 0
    if group_id is None:
        return Reach(company_id, role_id), 0
    # In this order, a project that is placed between the two reads is at least counted.
    unknown = _in_unknown_projects(db, company_id, role_id)
    known = {entry.scope_id for entry in catalog.projects_in(db, [group_id], company_id=company_id)}
    known |= {id_ for id_, placement in placed.items() if placement.project_group_id == group_id}
    unplaced = sum(unknown[id_] for id_ in unknown.keys() - known - placed.keys())
    return Reach(company_id, role_id, group_id, known), unplaced


def _in_unknown_projects(db: Database, company_id: UUID, role_id: UUID | None) -> dict[UUID, int]:
    with db.waiting_at_most(LONGEST_SILENCE):
        unknown = catalog.unplaced_projects(db, company_id)
        reach = Reach(company_id, role_id, project_ids=unknown)
        return items.count_by_project(db, reach) if unknown else {}


def _fill(db: Database, review_id: UUID, reach: Reach) -> int:
    count = items.fill(db, review_id, reach, limit=limits.ITEMS_PER_REVIEW + 1)
    if count > limits.ITEMS_PER_REVIEW:
        raise Refusal(
            Code.TOO_MANY,
            f"A review has at most {limits.ITEMS_PER_REVIEW:,} items. "
            "Open one for each role, group or project.",
        )
    return count


def _require_a_fitting_date(due_at: datetime, now: datetime) -> None:
    if not now < due_at <= now + LONGEST_REVIEW:
        raise Invalid(Fault("dueAt", f"must be in the future, within {LONGEST_REVIEW.days} days"))


def _require_reviewers(db: Database, company_id: UUID, user_ids: list[UUID]) -> None:
    found = {user.user_id: user for user in users.find_all(db, user_ids)} if user_ids else {}
    for user_id in user_ids:
        user = found.get(user_id)
        if user is None or user.company_id != company_id:
            raise user_not_found(user_id)
        if not user.status.has_access:
            raise Refusal(Code.USER_STATUS, f"The reviewer {user_id} is {user.status}.")


def _require_delegable(db: Database, caller: Caller, wanted: WantedReview) -> None:
    """Named reviewers can have access revoked until the review is due, whatever their own rights.

    Without this, a temporary manager could name themselves, and keep that power past their term.
    """
    company = companies.find(db, caller.company) if wanted.reviewer_user_ids else None
    if company is None or not company.strict_delegation or caller.is_staff:
        return
    organization = Scope(ScopeType.ORGANIZATION, caller.company, None, None)
    if not caller.holds_until(Right.MANAGE, organization, NOT_ASKED, wanted.due_at):
        raise Refusal(
            Code.DELEGATION_EXCEEDED,
            f"A review that names its reviewers must not outlast the caller's own {Right.MANAGE}.",
        )


def _role(db: Database, company_id: UUID, role_id: UUID | None) -> Role | None:
    if role_id is None:
        return None
    role = roles.find(db, role_id).get()
    if role is None or role.company_id not in (None, company_id):
        raise Refusal(Code.ROLE_NOT_FOUND, f"There is no role {role_id}.")
    role.require_active()
    return role


def _require_room(db: Database, company_id: UUID) -> None:
    if records.count_open(db, company_id) >= limits.OPEN_REVIEWS_PER_COMPANY:
        raise Refusal(
            Code.TOO_MANY,
            f"A company has at most {limits.OPEN_REVIEWS_PER_COMPANY} open reviews. "
            "Close one first.",
        )
