"""Taking access away: one assignment, or many things at once, which are checked and shown first."""

from collections.abc import Callable, Sequence
from datetime import tzinfo
from typing import TypeVar
from uuid import UUID

from pin_identity.cli import (
    assignments,
    bulk,
    confirmation,
    delivery,
    delivery_view,
    scheduled,
    selection,
    team_grants,
    views,
)
from pin_identity.cli.assignments import Place
from pin_identity.cli.delivery import Outcome
from pin_identity.cli.directory import Directory, require_company
from pin_identity.cli.moments import show_with_zone
from pin_identity.cli.options import Manner
from pin_identity.cli.output import note, print_json, say
from pin_identity.cli.selection import Given, Listing
from pin_identity.cli.team_index import Membership
from pin_identity.client.errors import ClientError, Refused
from pin_identity.client.replies import Assignment, Team
from pin_identity.client.schedules import ScheduledGrant
from pin_identity.client.team_grants import TeamGrant
from pin_identity.domain.errors import Code
from pin_identity.domain.roles import Right

T = TypeVar("T")
G = TypeVar("G", bound=Given)

_TEAM_KEEPS_ITS_GRANT = (
    "Of what a team gave, only this member's assignment is revoked. They stay in the team, and get "
    "its future grants. `pin-identity teams remove` takes them out."
)


def revoke_one(
    directory: Directory,
    assignment_id: UUID,
    comment: str | None,
    manner: Manner,
    seconds: float | None,
) -> None:
    revoked = assignments.revoke(directory, assignment_id, comment, dry_run=manner.dry_run)
    if not manner.as_json:
        action = "Would revoke" if manner.dry_run else "Revoked"
        views.show_assignment(action, revoked, directory, manner.zone)
    _note_what_stays(directory, revoked, manner.zone)
    report(directory, revoked, manner, seconds)


def revoke_all(
    directory: Directory,
    found: Sequence[Given],
    comment: str | None,
    manner: Manner,
    seconds: float | None = None,
) -> None:
    """It waits up to `seconds` for the changes to take effect."""
    ending, listing = _Ending(directory, comment), Listing(directory, found, manner.zone)
    sent = bulk.Sent[Given, Given](bulk.check_all(found, ending.send, listing.describe))
    with confirmation.preview(manner.as_json):
        listing.show_ending(found, "Would {}" if manner.dry_run else "To {}:")
        if any(isinstance(each, Assignment) and each.team_grant_id for each in found):
            note(_TEAM_KEEPS_ITS_GRANT)
        if found and not manner.dry_run:
            confirmation.confirm(f"{selection.ending(found)}?", yes=manner.yes)
            sent = bulk.send_all(sorted(found, key=ending.turn), ending.send)
            say(f"{selection.ending(sent.done, past=True)}.")
    report_all(directory, sent, listing.describe, manner, seconds)


def report_all(
    directory: Directory,
    sent: bulk.Sent[T, G],
    describe: Callable[[T], str],
    manner: Manner,
    seconds: float | None,
) -> None:
    """What follows the report for people: the wait, the JSON, and whatever failed."""
    outcome = _wait_for(directory, sent.done, seconds)
    if manner.as_json:
        print_json([_as_json(each, outcome) for each in sent.done])
    sent.require_all(describe)
    if outcome:
        delivery_view.require_settled("revoke", outcome, as_json=manner.as_json)


def report(
    directory: Directory, ended: Given | Team, manner: Manner, seconds: float | None
) -> None:
    """The same, for one change."""
    outcome = _wait_for(directory, [ended], seconds)
    if manner.as_json:
        print_json(_as_json(ended, outcome))
    if outcome:
        delivery_view.require_settled("revoke", outcome, as_json=manner.as_json)


def _wait_for(
    directory: Directory, ended: Sequence[Given | Team], seconds: float | None
) -> Outcome | None:
    """It asks about the whole company, unless all that ended was one user's."""
    if not (seconds and ended):
        return None
    people = {None if isinstance(each, Team | TeamGrant) else each.user_id for each in ended}
    poll = delivery.through_api(directory, people.pop() if len(people) == 1 else None)
    return delivery_view.watch(poll, seconds)


def _as_json(ended: Given | Team, outcome: Outcome | None) -> dict[str, object]:
    return ended.as_received | (outcome.as_json() if outcome else {})


def _note_what_stays(directory: Directory, revoked: Assignment, zone: tzinfo | None) -> None:
    """Someone who revokes a role expects it to be gone, and to stay gone."""
    if revoked.team_grant_id:
        note(_TEAM_KEEPS_ITS_GRANT)
    try:
        waiting = scheduled.waiting_for(
            directory.client, revoked.scope_organization_id, revoked.user_id
        )
    except ClientError:
        return  # The revoke is made, and may have taken the caller's own right to read.
    for each in waiting:
        if Place.of(each) == Place.of(revoked):
            note(
                f"A scheduled grant gives it again on {show_with_zone(each.starts_at, zone)}. "
                f"To stop that, run `pin-identity scheduled cancel {each.scheduled_grant_id}`."
            )


class _Ending:
    def __init__(self, directory: Directory, comment: str | None) -> None:
        self._directory = directory
        self._comment = comment
        self._revoked: dict[UUID, Assignment] = {}

    def turn(self, given: Given) -> tuple[bool, bool]:
        """The order of sending. The caller's own right goes last, or the rest would be refused.

        Scheduled grants go first, so that none starts behind a revoke that was already made.
        """
        directory = self._directory
        if isinstance(given, ScheduledGrant):
            return False, False
        is_own = isinstance(given, TeamGrant) or given.user_id == directory.caller_id
        may_give_right = isinstance(given, Membership) or Right.MANAGE in directory.own_roles.get(
            given.role_code, ()
        )
        return is_own and may_give_right, True

    def send(self, given: Given, /, *, dry_run: bool) -> Given:
        client, comment = self._directory.client, self._comment
        match given:
            case Assignment():
                return self._revoke(given.assignment_id, dry_run=dry_run)
            case TeamGrant():
                return team_grants.revoke(client, given, comment, dry_run=dry_run)
            case ScheduledGrant():
                return self._cancel(given, dry_run=dry_run)
            case Membership():
                removed = client.remove_member(
                    company=given.team.company_id,
                    team_id=given.team.team_id,
                    user_id=given.user_id,
                    comment=comment,
                    dry_run=dry_run,
                )
                return given._replace(member=removed)

    def _revoke(self, assignment_id: UUID, *, dry_run: bool) -> Assignment:
        """A grant that has just started can be listed twice: as scheduled, and as an assignment."""
        revoked = self._revoked.get(assignment_id) or assignments.revoke(
            self._directory, assignment_id, self._comment, dry_run=dry_run
        )
        if not dry_run:
            self._revoked[assignment_id] = revoked
        return revoked

    def _cancel(self, waiting: ScheduledGrant, *, dry_run: bool) -> Given:
        """If it started while the question waited, the assignment that it made is revoked."""
        client, company = self._directory.client, require_company(waiting.scope_organization_id)
        try:
            return client.cancel_scheduled_grant(
                company=company,
                scheduled_grant_id=waiting.scheduled_grant_id,
                comment=self._comment,
                dry_run=dry_run,
            )
        except Refused as refused:
            if refused.code != Code.NOT_SCHEDULED or not refused.body.get("assignmentId"):
                raise
            made = client.get_assignment(
                company=company, assignment_id=UUID(refused.body["assignmentId"])
            )
            # An older one was only extended by the start, and is not this command's to end.
            if made.granted_at < waiting.starts_at:
                raise
        return self._revoke(made.assignment_id, dry_run=dry_run)
