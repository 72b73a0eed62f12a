"""The calls about teams and their members."""

from collections.abc import Iterable, Iterator
from uuid import UUID

from pydantic import AwareDatetime

from pin_identity.client.replies import Reply, Team, parse
from pin_identity.client.routes import Ids, Listing, Routes, id_batches


class Member(Reply):
    user_id: UUID
    team_id: UUID
    full_name: str
    email: str | None
    # The user's.
    status: str
    # None in the reply to a removal.
    added_at: AwareDatetime | None


class TeamRoutes(Routes):
    def list_teams(
        self,
        *,
        company: UUID,
        user_id: Ids | None = None,
        status: str | None = None,
        search: str | None = None,
    ) -> Listing[Team]:
        """With `user_id`, the teams that these users are in."""
        return self._list(Team, "teams", company, userId=user_id, status=status, search=search)

    def get_team(self, *, company: UUID, team_id: UUID) -> Team:
        return parse(Team, self.connection.get(f"teams/{team_id}", company=company))

    def create_team(self, *, company: UUID, name: str, dry_run: bool = False) -> Team:
        body = {"name": name}
        reply = self.connection.write("POST", "teams", body, company=company, dry_run=dry_run)
        return parse(Team, reply)

    def rename_team(
        self, *, company: UUID, team_id: UUID, name: str, dry_run: bool = False
    ) -> Team:
        path, body = f"teams/{team_id}", {"name": name}
        reply = self.connection.write("PATCH", path, body, company=company, dry_run=dry_run)
        return parse(Team, reply)

    def archive_team(
        self, *, company: UUID, team_id: UUID, comment: str | None = None, dry_run: bool = False
    ) -> Team:
        """End its grants, eligibilities and memberships, for good."""
        path, body = f"teams/{team_id}/archive", {"comment": comment}
        reply = self.connection.write("POST", path, body, company=company, dry_run=dry_run)
        return parse(Team, reply)

    def list_members(
        self,
        *,
        company: UUID,
        team_id: UUID,
        user_id: Ids | None = None,
        status: str | None = None,
        search: str | None = None,
    ) -> Listing[Member]:
        return self._list(
            Member,
            f"teams/{team_id}/members",
            company,
            userId=user_id,
            status=status,
            search=search,
        )

    def get_members(
        self, *, company: UUID, team_id: UUID, user_ids: Iterable[UUID]
    ) -> Iterator[Member]:
        """Those of these users who are in the team."""
        for batch in id_batches(user_ids):
            yield from self.list_members(company=company, team_id=team_id, user_id=batch)

    def add_member(
        self,
        *,
        company: UUID,
        team_id: UUID,
        user_id: UUID,
        comment: str | None = None,
        dry_run: bool = False,
    ) -> Member:
        """Give the user all that the team has. Adding a member again changes nothing."""
        path, body = f"teams/{team_id}/members", {"userId": user_id, "comment": comment}
        reply = self.connection.write("POST", path, body, company=company, dry_run=dry_run)
        return parse(Member, reply)

    def remove_member(
        self,
        *,
        company: UUID,
        team_id: UUID,
        user_id: UUID,
        comment: str | None = None,
        dry_run: bool = False,
    ) -> Member:
        """Revoke all that the team gave the user. For someone who is not in it, nothing changes."""
        path, body = f"teams/{team_id}/members/remove", {"userId": user_id, "comment": comment}
        reply = self.connection.write("POST", path, body, company=company, dry_run=dry_run)
        return parse(Member, reply)
