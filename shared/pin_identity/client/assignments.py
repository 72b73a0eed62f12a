"""The calls that list, grant, change and revoke assignments."""

from datetime import datetime
from uuid import UUID

from pydantic import AwareDatetime

from pin_identity.client.errors import DuplicateAssignment, Refused
from pin_identity.client.replies import (
    Assignment,
    Delivery,
    Reply,
    parse,
)
from pin_identity.client.routes import Ids, Listing, Routes, company_id, order
from pin_identity.domain.errors import Code
from pin_identity.domain.tenants import ALL_COMPANIES, Within


class _Duplicate(Reply):
    assignment_id: UUID
    expires_at: AwareDatetime | None


class AssignmentRoutes(Routes):
    def list_assignments(
        self,
        *,
        company: Within,
        assignment_id: Ids | None = None,
        user_id: Ids | None = None,
        role_id: UUID | None = None,
        project_group_id: UUID | None = None,
        project_id: UUID | None = None,
        status: str | None = None,
        in_force: bool | None = None,
        granted_by_user_id: UUID | None = None,
        team_grant_id: UUID | None = None,
        expires_before: datetime | None = None,
        at: datetime | None = None,
        correlation_id: str | None = None,
        newest_first: bool = False,
    ) -> Listing[Assignment]:
        """`correlation_id` keeps those that were granted under that trace id."""
        return self._list(
            Assignment,
            _assignments_path(company),
            company_id(company),
            assignmentId=assignment_id,
            userId=user_id,
            roleId=role_id,
            projectGroupId=project_group_id,
            projectId=project_id,
            status=status,
            inForce=in_force,
            grantedByUserId=granted_by_user_id,
            teamGrantId=team_grant_id,
            expiresBefore=expires_before,
            at=at,
            correlationId=correlation_id,
            order=order(newest_first),
        )

    def get_assignment(self, *, company: UUID, assignment_id: UUID) -> Assignment:
        path = f"role-assignments/{assignment_id}"
        return parse(Assignment, self.connection.get(path, company=company))

    def grant(
        self,
        *,
        company: Within,
        user_id: UUID,
        role_id: UUID,
        scope_type: str,
        project_group_id: UUID | None = None,
        project_id: UUID | None = None,
        expires_at: datetime | None,
        comment: str | None = None,
        dry_run: bool = False,
    ) -> Assignment:
        """Give a role until `expires_at`, or with no end if that is None.

        It raises `DuplicateAssignment` if the user already holds the role in that scope.
        """
        body = {
            "userId": user_id,
            "roleId": role_id,
            "scopeType": scope_type,
            "projectGroupId": project_group_id,
            "projectId": project_id,
            "expiresAt": expires_at,
            "comment": comment,
        }
        try:
            reply = self.connection.write(
                "POST",
                _assignments_path(company),
                body,
                company=company_id(company),
                dry_run=dry_run,
            )
        except Refused as refused:
            if refused.code != Code.DUPLICATE:
                raise
            held = parse(_Duplicate, refused.body)
            raise DuplicateAssignment(refused, held.assignment_id, held.expires_at) from None
        return parse(Assignment, reply)

    def change_term(
        self,
        *,
        company: UUID,
        assignment_id: UUID,
        expires_at: datetime | None,
        comment: str | None = None,
        dry_run: bool = False,
    ) -> Assignment:
        """Move the end, earlier or later. None means no end."""
        path = f"role-assignments/{assignment_id}"
        body = {"expiresAt": expires_at, "comment": comment}
        reply = self.connection.write("PATCH", path, body, company=company, dry_run=dry_run)
        return parse(Assignment, reply)

    def revoke(
        self,
        *,
        company: Within,
        assignment_id: UUID,
        comment: str | None = None,
        dry_run: bool = False,
    ) -> Assignment:
        path = f"{_assignments_path(company)}/{assignment_id}/revoke"
        reply = self.connection.write(
            "POST", path, {"comment": comment}, company=company_id(company), dry_run=dry_run
        )
        return parse(Assignment, reply)

    def delivery(
        self,
        *,
        company: Within,
        user_id: UUID | None = None,
        after: datetime | None = None,
        as_administrator: bool = False,
    ) -> Delivery:
        """Ask whether all that was taken from a user, or from anyone, has taken effect everywhere.

        It covers what was taken before `after`, which is now unless given. When you poll, pass the
        first reply's. Only the reply for `ALL_COMPANIES`, or `as_administrator`, names the caches.
        """
        query = {"userId": user_id, "after": after}
        if company is ALL_COMPANIES or as_administrator:
            query["companyId"] = company_id(company)
            return parse(Delivery, self.connection.get("admin/delivery", query))
        return parse(Delivery, self.connection.get("delivery", query, company=company))


def _assignments_path(company: Within) -> str:
    return "admin/role-assignments" if company is ALL_COMPANIES else "role-assignments"
