"""The calls about what teams give their members."""

from datetime import datetime
from uuid import UUID

from pydantic import AwareDatetime

from pin_identity.client.replies import Reply, RoleInScope, parse
from pin_identity.client.routes import Ids, Listing, Routes, order


class TeamGrant(RoleInScope):
    team_grant_id: UUID
    team_id: UUID
    team_name: str
    status: str
    in_force: bool
    expires_at: AwareDatetime | None
    comment: str | None
    granted_by_user_id: UUID | None
    created_at: AwareDatetime
    ended_at: AwareDatetime | None
    ended_by_user_id: UUID | None
    end_reason: str | None
    # How many members it has yet to reach, and how many a limit or a conflict has kept out.
    pending_members: int
    kept_out_members: int


class KeptOut(Reply):
    """A member who did not get the assignment of one of their team's grants."""

    team_grant_id: UUID
    user_id: UUID
    full_name: str
    email: str | None
    reason: str
    detail: str
    kept_out_at: AwareDatetime


class TeamGrantRoutes(Routes):
    def list_team_grants(
        self,
        *,
        company: UUID,
        team_id: UUID | None = None,
        user_id: Ids | None = None,
        role_id: UUID | None = None,
        project_group_id: UUID | None = None,
        project_id: UUID | None = None,
        status: str | None = None,
        in_force: bool | None = None,
        expires_before: datetime | None = None,
        newest_first: bool = False,
    ) -> Listing[TeamGrant]:
        """With `user_id`, the grants of these users' teams."""
        return self._list(
            TeamGrant,
            "team-grants",
            company,
            teamId=team_id,
            userId=user_id,
            roleId=role_id,
            projectGroupId=project_group_id,
            projectId=project_id,
            status=status,
            inForce=in_force,
            expiresBefore=expires_before,
            order=order(newest_first),
        )

    def get_team_grant(self, *, company: UUID, team_grant_id: UUID) -> TeamGrant:
        path = f"team-grants/{team_grant_id}"
        return parse(TeamGrant, self.connection.get(path, company=company))

    def list_kept_out(self, *, company: UUID, team_grant_id: UUID) -> Listing[KeptOut]:
        return self._list(KeptOut, f"team-grants/{team_grant_id}/kept-out", company)

    def grant_to_team(
        self,
        *,
        company: UUID,
        team_id: UUID,
        role_id: UUID,
        scope_type: str,
        project_group_id: UUID | None = None,
        project_id: UUID | None = None,
        expires_at: datetime | None,
        comment: str | None = None,
        dry_run: bool = False,
    ) -> TeamGrant:
        """Each member then gets an assignment of their own, which may take a moment."""
        body = {
            "teamId": team_id,
            "roleId": role_id,
            "scopeType": scope_type,
            "projectGroupId": project_group_id,
            "projectId": project_id,
            "expiresAt": expires_at,
            "comment": comment,
        }
        reply = self.connection.write("POST", "team-grants", body, company=company, dry_run=dry_run)
        return parse(TeamGrant, reply)

    def change_team_term(
        self,
        *,
        company: UUID,
        team_grant_id: UUID,
        expires_at: datetime | None,
        comment: str | None = None,
        dry_run: bool = False,
    ) -> TeamGrant:
        """Move the end for every member, earlier or later. None means no end."""
        path = f"team-grants/{team_grant_id}"
        body = {"expiresAt": expires_at, "comment": comment}
        reply = self.connection.write("PATCH", path, body, company=company, dry_run=dry_run)
        return parse(TeamGrant, reply)

    def revoke_team_grant(
        self,
        *,
        company: UUID,
        team_grant_id: UUID,
        comment: str | None = None,
        dry_run: bool = False,
    ) -> TeamGrant:
        path, body = f"team-grants/{team_grant_id}/revoke", {"comment": comment}
        reply = self.connection.write("POST", path, body, company=company, dry_run=dry_run)
        return parse(TeamGrant, reply)
