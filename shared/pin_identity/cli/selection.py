"""All that one command is about to change, which may be of several kinds."""

from collections.abc import Sequence
from datetime import tzinfo

from pin_identity.cli import assignments, scheduled_views, team_grants, team_views, views
from pin_identity.cli.directory import Directory
from pin_identity.cli.labels import Labels
from pin_identity.cli.options import Filters
from pin_identity.cli.output import counted, note
from pin_identity.cli.team_index import Membership
from pin_identity.client.replies import Assignment
from pin_identity.client.schedules import ScheduledGrant
from pin_identity.client.team_grants import TeamGrant
from pin_identity.domain.assignments import AssignmentStatus

Given = Assignment | TeamGrant | ScheduledGrant | Membership

# What each kind is called, and the verb for ending it, with that verb's past tense.
_WORDS = {
    Assignment: ("assignment", "revoke", "revoked"),
    TeamGrant: (team_views.GRANT_NOUN, "revoke", "revoked"),
    ScheduledGrant: (scheduled_views.NOUN, "cancel", "cancelled"),
    Membership: ("membership", "remove", "removed"),
}


def find_active(
    directory: Directory, filters: Filters, *, prefer_live: bool = False
) -> list[Assignment | TeamGrant]:
    """What --all is to change, which is never of several companies.

    Unless it is about one user, a team's grant stands for its members' assignments. Changing only
    those would leave the grant as it was, for whoever joins next.
    """
    if not filters.user:
        directory.one_company()
    held = assignments.find(
        directory, filters, status=AssignmentStatus.ACTIVE, prefer_live=prefer_live
    )
    assignments.note_inherited(filters)
    if filters.user:
        return list(held)
    of_teams = team_grants.find_active(directory, filters)
    if of_teams:
        note("A team grant stands for its members' assignments, which change with it.")
    return [*(each for each in held if not each.team_grant_id), *of_teams]


def count(items: Sequence[Given]) -> str:
    """As in "3 assignments and 1 team grant"."""
    counts = {w[0]: sum(isinstance(each, kind) for each in items) for kind, w in _WORDS.items()}
    *first, last = [counted(n, noun) for noun, n in counts.items() if n] or ["0 assignments"]
    return f"{', '.join(first)} and {last}" if first else last


def ending(items: Sequence[Given], *, past: bool = False) -> str:
    """As in "Revoke 3 assignments, and cancel 1 scheduled grant"."""
    by_verb: dict[str, list[Given]] = {}
    for kind, (_, verb, in_past) in _WORDS.items():
        by_verb.setdefault(in_past if past else verb, []).extend(
            each for each in items if isinstance(each, kind)
        )
    parts = [f"{verb} {count(some)}" for verb, some in by_verb.items() if some]
    return ", and ".join(parts).capitalize() or "Nothing was changed"


class Listing:
    """Names the things in one selection."""

    def __init__(self, directory: Directory, items: Sequence[Given], zone: tzinfo | None) -> None:
        self._zone = zone
        people = [each.user_id for each in items if not isinstance(each, TeamGrant)]
        sponsors = [each.sponsor_user_id for each in items if isinstance(each, ScheduledGrant)]
        self.labels = Labels(directory, [*people, *sponsors])

    def describe(self, given: Given) -> str:
        match given:
            case Assignment():
                return self.labels.assignment(given)
            case TeamGrant():
                return team_views.describe_grant(self.labels, given)
            case ScheduledGrant():
                return scheduled_views.describe(self.labels, given, self._zone)
            case Membership():
                return f"{given.member.full_name}, in team {given.team.name}"

    def show_ending(self, items: Sequence[Given], action: str) -> None:
        """A table for each kind. `action` has a place for the verb, as in "Would {}"."""
        labels, zone = self.labels, self._zone
        held = [each for each in items if isinstance(each, Assignment)]
        if held or not items:
            views.show_assignments(held, labels, zone, action=action.format("revoke"))
        if of_teams := [each for each in items if isinstance(each, TeamGrant)]:
            team_views.show_grants(of_teams, labels, zone, action=action.format("revoke"))
        if waiting := [each for each in items if isinstance(each, ScheduledGrant)]:
            scheduled_views.show_all(waiting, labels, zone, action=action.format("cancel"))
        if members := [each for each in items if isinstance(each, Membership)]:
            team_views.show_memberships(members, action=action.format("remove"))
