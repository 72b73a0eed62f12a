"""The calls about grants that start later."""

from datetime import datetime
from uuid import UUID

from pydantic import AwareDatetime

from pin_identity.client.replies import Reply, RoleInScope, parse
from pin_identity.client.routes import Ids, Listing, Routes, order


class StartFailure(Reply):
    """The refusal that the grant met at its start."""

    code: str
    detail: str


class ScheduledGrant(RoleInScope):
    scheduled_grant_id: UUID
    user_id: UUID
    status: str
    starts_at: AwareDatetime
    expires_at: AwareDatetime | None
    sponsor_user_id: UUID
    comment: str | None
    created_by_user_id: UUID
    created_at: AwareDatetime
    correlation_id: str
    # Set once it has Started.
    assignment_id: UUID | None
    failure: StartFailure | None
    ended_at: AwareDatetime | None
    ended_by_user_id: UUID | None
    end_reason: str | None


class ScheduleRoutes(Routes):
    def list_scheduled_grants(
        self,
        *,
        company: UUID,
        user_id: Ids | None = None,
        role_id: UUID | None = None,
        project_group_id: UUID | None = None,
        project_id: UUID | None = None,
        sponsor_user_id: UUID | None = None,
        assignment_id: UUID | None = None,
        status: str | None = None,
        starts_before: datetime | None = None,
        expires_before: datetime | None = None,
        correlation_id: str | None = None,
        newest_first: bool = False,
    ) -> Listing[ScheduledGrant]:
        """`correlation_id` keeps those that were scheduled under that trace id."""
        return self._list(
            ScheduledGrant,
            "scheduled-grants",
            company,
            userId=user_id,
            roleId=role_id,
            projectGroupId=project_group_id,
            projectId=project_id,
            sponsorUserId=sponsor_user_id,
            assignmentId=assignment_id,
            status=status,
            startsBefore=starts_before,
            expiresBefore=expires_before,
            correlationId=correlation_id,
            order=order(newest_first),
        )

    def get_scheduled_grant(self, *, company: UUID, scheduled_grant_id: UUID) -> ScheduledGrant:
        path = f"scheduled-grants/{scheduled_grant_id}"
        return parse(ScheduledGrant, self.connection.get(path, company=company))

    def schedule_grant(
        self,
        *,
        company: UUID,
        user_id: UUID,
        role_id: UUID,
        scope_type: str,
        project_group_id: UUID | None = None,
        project_id: UUID | None = None,
        starts_at: datetime,
        expires_at: datetime | None,
        comment: str | None = None,
        dry_run: bool = False,
    ) -> ScheduledGrant:
        """Give a role from `starts_at` on, if the caller could still give it then."""
        body = {
            "userId": user_id,
            "roleId": role_id,
            "scopeType": scope_type,
            "projectGroupId": project_group_id,
            "projectId": project_id,
            "startsAt": starts_at,
            "expiresAt": expires_at,
            "comment": comment,
        }
        reply = self.connection.write(
            "POST", "scheduled-grants", body, company=company, dry_run=dry_run
        )
        return parse(ScheduledGrant, reply)

    def cancel_scheduled_grant(
        self,
        *,
        company: UUID,
        scheduled_grant_id: UUID,
        comment: str | None = None,
        dry_run: bool = False,
    ) -> ScheduledGrant:
        path, body = f"scheduled-grants/{scheduled_grant_id}/cancel", {"comment": comment}
        reply = self.connection.write("POST", path, body, company=company, dry_run=dry_run)
        return parse(ScheduledGrant, reply)

    def adopt_scheduled_grant(
        self,
        *,
        company: UUID,
        scheduled_grant_id: UUID,
        comment: str | None = None,
        dry_run: bool = False,
    ) -> ScheduledGrant:
        """Become its sponsor, so that it starts on the caller's authority."""
        path, body = f"scheduled-grants/{scheduled_grant_id}/adopt", {"comment": comment}
        reply = self.connection.write("POST", path, body, company=company, dry_run=dry_run)
        return parse(ScheduledGrant, reply)
