"""The calls about eligibilities and access requests, and giving up one's own access."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Literal
from uuid import UUID

from pydantic import AwareDatetime

from pin_identity.client.replies import Assignment, RoleInScope, parse
from pin_identity.client.routes import Ids, Listing, Routes, order
from pin_identity.domain.scopes import Scope

Verdict = Literal["approve", "deny", "cancel"]


class Eligibility(RoleInScope):
    eligibility_id: UUID
    # With neither a user nor a team, it is for everyone in the company.
    user_id: UUID | None
    team_id: UUID | None
    team_name: str | None
    max_term: timedelta
    approval: str
    approver_user_ids: list[UUID]
    expires_at: AwareDatetime | None
    status: str
    sponsor_user_id: UUID
    sponsor_lapsed: bool
    comment: str | None
    created_at: AwareDatetime
    ended_at: AwareDatetime | None
    ended_by_user_id: UUID | None
    end_reason: str | None


class AccessRequest(RoleInScope):
    request_id: UUID
    status: str
    user_id: UUID
    full_name: str
    eligibility_id: UUID
    approval: str
    approver_user_ids: list[UUID]
    term: timedelta
    comment: str | None
    created_at: AwareDatetime
    lapses_at: AwareDatetime
    expires_at: AwareDatetime | None
    shortened_by: str | None
    decided_by_user_id: UUID | None
    decision_comment: str | None
    decided_at: AwareDatetime | None
    assignment_id: UUID | None
    end_reason: str | None


class RequestRoutes(Routes):
    def create_eligibility(
        self,
        *,
        company: UUID,
        user_id: UUID | None,
        team_id: UUID | None,
        role_id: UUID,
        scope: Scope,
        max_term: timedelta,
        approval: str,
        approver_user_ids: Collection[UUID] = (),
        expires_at: datetime | None = None,
        comment: str | None = None,
        dry_run: bool = False,
    ) -> Eligibility:
        body = {
            "userId": user_id,
            "teamId": team_id,
            **_role_in_scope(role_id, scope),
            "maxTerm": _seconds(max_term),
            "approval": approval,
            "approverUserIds": approver_user_ids,
            "expiresAt": expires_at,
            "comment": comment,
        }
        reply = self.connection.write(
            "POST", "eligibilities", body, company=company, dry_run=dry_run
        )
        return parse(Eligibility, reply)

    def list_eligibilities(
        self,
        *,
        company: UUID,
        user_id: Ids | None = None,
        team_id: UUID | None = None,
        role_id: UUID | None = None,
        project_group_id: UUID | None = None,
        project_id: UUID | None = None,
        sponsor_user_id: UUID | None = None,
        status: str | None = None,
        newest_first: bool = False,
    ) -> Listing[Eligibility]:
        return self._list(
            Eligibility,
            "eligibilities",
            company,
            userId=user_id,
            teamId=team_id,
            roleId=role_id,
            projectGroupId=project_group_id,
            projectId=project_id,
            sponsorUserId=sponsor_user_id,
            status=status,
            order=order(newest_first),
        )

    def my_eligibilities(
        self, *, company: UUID, role_id: UUID | None = None, newest_first: bool = False
    ) -> Listing[Eligibility]:
        """What the caller may ask for: by name, through a team, or as anyone in the company."""
        return self._list(
            Eligibility, "me/eligibilities", company, roleId=role_id, order=order(newest_first)
        )

    def get_eligibility(self, *, company: UUID, eligibility_id: UUID) -> Eligibility:
        reply = self.connection.get(f"eligibilities/{eligibility_id}", company=company)
        return parse(Eligibility, reply)

    def change_eligibility(
        self,
        action: Literal["revoke", "adopt"],
        *,
        company: UUID,
        eligibility_id: UUID,
        comment: str | None = None,
        dry_run: bool = False,
    ) -> Eligibility:
        path, body = f"eligibilities/{eligibility_id}/{action}", {"comment": comment}
        reply = self.connection.write("POST", path, body, company=company, dry_run=dry_run)
        return parse(Eligibility, reply)

    def request_access(
        self,
        *,
        company: UUID,
        role_id: UUID,
        scope: Scope,
        term: timedelta,
        comment: str,
        dry_run: bool = False,
    ) -> AccessRequest:
        body = {**_role_in_scope(role_id, scope), "term": _seconds(term), "comment": comment}
        reply = self.connection.write(
            "POST", "access-requests", body, company=company, dry_run=dry_run
        )
        return parse(AccessRequest, reply)

    def list_requests(
        self,
        *,
        company: UUID,
        user_id: Ids | None = None,
        role_id: UUID | None = None,
        project_group_id: UUID | None = None,
        project_id: UUID | None = None,
        eligibility_id: UUID | None = None,
        approval: str | None = None,
        status: str | None = None,
        to_decide: bool | None = None,
        newest_first: bool = False,
    ) -> Listing[AccessRequest]:
        return self._list(
            AccessRequest,
            "access-requests",
            company,
            userId=user_id,
            roleId=role_id,
            projectGroupId=project_group_id,
            projectId=project_id,
            eligibilityId=eligibility_id,
            approval=approval,
            status=status,
            toDecide=to_decide,
            order=order(newest_first),
        )

    def get_request(self, *, company: UUID, request_id: UUID) -> AccessRequest:
        reply = self.connection.get(f"access-requests/{request_id}", company=company)
        return parse(AccessRequest, reply)

    def decide_request(
        self,
        verdict: Verdict,
        *,
        company: UUID,
        request_id: UUID,
        term: timedelta | None = None,
        comment: str | None = None,
        dry_run: bool = False,
    ) -> AccessRequest:
        """`term` shortens an approval."""
        path = f"access-requests/{request_id}/{verdict}"
        body = {"comment": comment} | ({"term": _seconds(term)} if term else {})
        reply = self.connection.write("POST", path, body, company=company, dry_run=dry_run)
        return parse(AccessRequest, reply)

    def release(
        self,
        *,
        company: UUID,
        assignment_id: UUID,
        comment: str | None = None,
        dry_run: bool = False,
    ) -> Assignment:
        path, body = f"me/role-assignments/{assignment_id}/release", {"comment": comment}
        reply = self.connection.write("POST", path, body, company=company, dry_run=dry_run)
        return parse(Assignment, reply)


def _role_in_scope(role_id: UUID, scope: Scope) -> dict[str, object]:
    return {
        "roleId": role_id,
        "scopeType": scope.type,
        "projectGroupId": scope.project_group_id,
        "projectId": scope.project_id,
    }


def _seconds(term: timedelta) -> str:
    """In ISO 8601, without the years and months whose length a reader would have to guess."""
    return f"PT{term.total_seconds():.0f}S"
