"""A company's teams, found by id or by name, and a place in one of them."""

from collections.abc import Iterable
from typing import Any, NamedTuple
from uuid import UUID

from pin_identity.cli.errors import invalid
from pin_identity.cli.names import NameIndex, listed
from pin_identity.cli.values import as_id
from pin_identity.client.replies import Team
from pin_identity.client.teams import Member
from pin_identity.sheets.text import quoted


class Membership(NamedTuple):
    team: Team
    member: Member

    @property
    def user_id(self) -> UUID:
        return self.member.user_id

    @property
    def as_received(self) -> dict[str, Any]:
        return self.member.as_received


class TeamIndex:
    def __init__(self, teams: Iterable[Team]) -> None:
        self.by_id = {team.team_id: team for team in teams}
        self._by_name = NameIndex((team.name, team) for team in self.by_id.values())

    def find(self, reference: str) -> Team | None:
        """An id wins over a name, and an Active team over an Archived one of the same name."""
        if (team_id := as_id(reference)) and team_id in self.by_id:
            return self.by_id[team_id]
        found = self._by_name.find(reference)
        found = [team for team in found if team.is_active] or found
        if len(found) > 1:
            teams = listed(f"{team.team_id} ({team.status})" for team in found)
            raise invalid(
                f"{quoted(reference)} is the name of {len(found)} teams: {teams}. "
                "Name one by its id."
            )
        return found[0] if found else None

    def suggest(self, name: str) -> str:
        return self._by_name.suggest(name)
