"""The calls about reviews, and their replies."""

from collections.abc import Collection, Iterable
from datetime import datetime, timedelta
from typing import NamedTuple
from uuid import UUID

from pydantic import AwareDatetime

from pin_identity.client.replies import Access, Reply, RoleInScope, parse
from pin_identity.client.routes import Ids, Listing, Routes, order


class Progress(Reply):
    items: int
    keep: int
    revoke: int
    undecided: int


class Outcomes(Reply):
    kept: int
    revoked: int
    spared: int
    already_ended: int
    unanswered: int


class Review(Reply):
    review_id: UUID
    name: str
    status: str
    due_at: AwareDatetime
    if_unanswered: str
    reviewer_user_ids: list[UUID]
    role_id: UUID | None
    role_code: str | None
    scope_type: str
    scope_organization_id: UUID
    scope_project_group_id: UUID | None
    scope_project_id: UUID | None
    progress: Progress
    unplaced: int
    opened_at: AwareDatetime
    opened_by_user_id: UUID
    closed_at: AwareDatetime | None
    closed_by_user_id: UUID | None
    completed_at: AwareDatetime | None
    outcomes: Outcomes | None

    @property
    def scope_id(self) -> UUID:
        return self.scope_project_id or self.scope_project_group_id or self.scope_organization_id


class OtherDecision(Reply):
    decision: str
    decided_by_user_id: UUID
    decided_by_name: str | None
    decided_at: AwareDatetime


class ReviewItem(RoleInScope):
    item_id: UUID
    review_id: UUID
    assignment_id: UUID | None
    eligibility_id: UUID | None
    # These are None for a team's or everyone's eligibility.
    user_id: UUID | None
    full_name: str | None
    email: str | None
    user_status: str | None
    team_id: UUID | None
    team_name: str | None
    role_name: str
    permissions: list[str]
    scope_name: str | None
    granted_at: AwareDatetime
    granted_by_user_id: UUID | None
    granted_by_name: str | None
    grant_comment: str | None
    expires_at: AwareDatetime | None
    max_term: timedelta | None
    approval: str | None
    has_ended: bool
    revoked_at: AwareDatetime | None
    may_decide: bool
    decision: str | None
    comment: str | None
    decided_by_user_id: UUID | None
    decided_by_name: str | None
    decided_at: AwareDatetime | None
    other_decisions: list[OtherDecision]
    outcome: str | None


class ItemDecision(NamedTuple):
    item_id: UUID
    decision: str
    comment: str | None = None


class ReviewRoutes(Routes):
    def open_review(
        self,
        *,
        company: UUID,
        name: str,
        due_at: datetime,
        if_unanswered: str,
        reviewer_user_ids: Collection[UUID] = (),
        role_id: UUID | None = None,
        project_group_id: UUID | None = None,
        project_id: UUID | None = None,
        comment: str | None = None,
        dry_run: bool = False,
    ) -> Review:
        body = {
            "name": name,
            "dueAt": due_at,
            "ifUnanswered": if_unanswered,
            "reviewerUserIds": reviewer_user_ids,
            "roleId": role_id,
            "projectGroupId": project_group_id,
            "projectId": project_id,
            "comment": comment,
        }
        path = "access-reviews"
        reply = self.connection.write("POST", path, body, company=company, dry_run=dry_run)
        return parse(Review, reply)

    def list_reviews(
        self,
        *,
        company: UUID,
        status: str | None = None,
        mine: bool | None = None,
        search: str | None = None,
        newest_first: bool = False,
    ) -> Listing[Review]:
        return self._list(
            Review,
            "access-reviews",
            company,
            status=status,
            mine=mine,
            search=search,
            order=order(newest_first),
        )

    def get_review(self, *, company: UUID, review_id: UUID) -> Review:
        return parse(Review, self.connection.get(f"access-reviews/{review_id}", company=company))

    def list_review_items(
        self,
        *,
        company: UUID,
        review_id: UUID,
        item_id: UUID | None = None,
        user_id: Ids | None = None,
        team_id: UUID | None = None,
        role_id: UUID | None = None,
        project_group_id: UUID | None = None,
        project_id: UUID | None = None,
        undecided: bool | None = None,
        decision: str | None = None,
        outcome: str | None = None,
        mine: bool | None = None,
        search: str | None = None,
    ) -> Listing[ReviewItem]:
        return self._list(
            ReviewItem,
            f"access-reviews/{review_id}/items",
            company,
            itemId=item_id,
            userId=user_id,
            teamId=team_id,
            roleId=role_id,
            projectGroupId=project_group_id,
            projectId=project_id,
            undecided=undecided,
            decision=decision,
            outcome=outcome,
            mine=mine,
            search=search,
        )

    def list_inherited_access(
        self, *, company: UUID, review_id: UUID, user_id: Ids | None = None
    ) -> Listing[Access]:
        return self._list(Access, f"access-reviews/{review_id}/inherited", company, userId=user_id)

    def decide_review_items(
        self,
        *,
        company: UUID,
        review_id: UUID,
        item_ids: Collection[UUID],
        decision: str,
        comment: str | None = None,
        dry_run: bool = False,
    ) -> Review:
        """Record the same decision on each of these items."""
        decisions = [ItemDecision(item_id, decision, comment) for item_id in item_ids]
        return self.record_review_decisions(
            company=company, review_id=review_id, decisions=decisions, dry_run=dry_run
        )

    def record_review_decisions(
        self,
        *,
        company: UUID,
        review_id: UUID,
        decisions: Iterable[ItemDecision],
        dry_run: bool = False,
    ) -> Review:
        """One request, which records all of them or none."""
        listed = [
            {"itemId": each.item_id, "decision": each.decision, "comment": each.comment}
            for each in decisions
        ]
        path, body = f"access-reviews/{review_id}/decisions", {"decisions": listed}
        reply = self.connection.write("POST", path, body, company=company, dry_run=dry_run)
        return parse(Review, reply)

    def close_review(
        self, *, company: UUID, review_id: UUID, comment: str | None = None, dry_run: bool = False
    ) -> Review:
        path, body = f"access-reviews/{review_id}/close", {"comment": comment}
        reply = self.connection.write("POST", path, body, company=company, dry_run=dry_run)
        return parse(Review, reply)
