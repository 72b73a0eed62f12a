"""The calls about teams, their members and their grants."""

from collections.abc import Iterator
from uuid import UUID

from pin_identity.client.replies import Team, parse
from pin_identity.client.routes import Routes


class TeamRoutes(Routes):
    def list_teams(self, *, company: UUID, user_id: UUID | None = None) -> Iterator[Team]:
        """With `user_id`, the teams that this user is in."""
        return self._list(Team, "teams", company, userId=user_id)

    def create_team(self, *, company: UUID, name: str, dry_run: bool = False) -> Team:
        body = {"name": name}
        reply = self.connection.write("POST", "teams", body, company=company, dry_run=dry_run)
        return parse(Team, reply)
