"""Reading a whole team, and changing who is in it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple
from uuid import UUID

from pin_identity.cli import assignments, bulk, revoking
from pin_identity.cli.directory import Directory
from pin_identity.cli.labels import user_labels
from pin_identity.cli.options import Manner
from pin_identity.cli.output import say
from pin_identity.cli.team_index import Membership
from pin_identity.client.replies import Team, User
from pin_identity.client.team_grants import TeamGrant
from pin_identity.client.teams import Member
from pin_identity.domain.assignments import AssignmentStatus


class Whole(NamedTuple):
    team: Team
    members: list[Member]
    grants: list[TeamGrant]

    def as_json(self) -> dict[str, object]:
        return self.team.as_received | {
            "members": [each.as_received for each in self.members],
            "grants": [each.as_received for each in self.grants],
        }


def read_whole(directory: Directory, reference: str) -> Whole:
    client, company = directory.client, directory.one_company()
    team = directory.team(reference, company)
    members = client.list_members(company=company, team_id=team.team_id)
    grants = client.list_team_grants(
        company=company, team_id=team.team_id, status=AssignmentStatus.ACTIVE
    )
    assignments.note_unreadable(directory)
    return Whole(team, list(members), list(grants))


def add(
    directory: Directory, which: str, people: Sequence[str], comment: str | None, manner: Manner
) -> None:
    team = directory.team(which, directory.one_company())
    users = [directory.users.get(each, team.company_id, prefer_live=True) for each in people]

    def words(name: str, was_in: bool) -> str:
        verb = "Would add" if manner.dry_run else "Added"
        return f"{name} is already in {team.name}." if was_in else f"{verb} {name} to {team.name}."

    call = partial(directory.client.add_member, comment=comment)
    _change(directory, team, users, call, words, manner)


def remove(
    directory: Directory,
    which: str,
    people: Sequence[str],
    comment: str | None,
    manner: Manner,
    seconds: float | None,
) -> None:
    team = directory.team(which, directory.one_company())
    users = [directory.users.get(each, team.company_id) for each in people]
    # The caller goes last, since the team may be what gives them the right to do this.
    users.sort(key=lambda user: user.user_id == directory.caller_id)

    def words(name: str, was_in: bool) -> str:
        verb = "Would remove" if manner.dry_run else "Removed"
        return f"{verb} {name} from {team.name}." if was_in else f"{name} is not in {team.name}."

    call = partial(directory.client.remove_member, comment=comment)
    _change(directory, team, users, call, words, manner, seconds)


def _change(
    directory: Directory,
    team: Team,
    users: Sequence[User],
    call: Callable[..., Member],
    words: Callable[[str, bool], str],
    manner: Manner,
    seconds: float | None = None,
) -> None:
    """Every user is sent. Who was a member is read only to say what became of each."""
    names, company, team_id = user_labels(users), team.company_id, team.team_id
    members = directory.client.get_members(company=company, team_id=team_id, user_ids=names)
    were_in = {member.user_id for member in members}

    def send(user_id: UUID, /, *, dry_run: bool) -> Membership:
        member = call(company=company, team_id=team_id, user_id=user_id, dry_run=dry_run)
        return Membership(team, member)

    checked = bulk.check_all(list(names), send, names.__getitem__)
    sent = (
        bulk.Sent[UUID, Membership](checked) if manner.dry_run else bulk.send_all(list(names), send)
    )
    if not manner.as_json:
        for each in sent.done:
            say(words(names[each.user_id], each.user_id in were_in))
    revoking.report_all(directory, sent, names.__getitem__, manner, seconds)
