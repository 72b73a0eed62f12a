"""Judging a rewound database by the snapshots that it has lost. A verdict only takes away.

Snapshots are compared with the database by time and never by version, since writes after a restore
count up through the lost versions again.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple
from uuid import UUID

from pydantic import Field

from pin_identity.domain.access import outlasts
from pin_identity.domain.assignments import Assignment, AssignmentStatus
from pin_identity.domain.directory import User, UserStatus
from pin_identity.domain.resource import Instant, Resource
from pin_identity_consumer.decision import has_ended
from pin_identity_consumer.events import (
    ActiveAssignment,
    ChangeReason,
    ScopeIds,
    UserAccessChangedKafkaEvent,
)

REAL_RECOVERY = UUID(int=0)
"""The id of the recovery that changes things. Each dry run has an id of its own."""
COMMENT = "The database had lost this change, and it was recovered from the topic."


class LostSnapshot(NamedTuple):
    event_id: UUID
    occurred_at: datetime
    status: UserStatus | None
    """None if the snapshot does not show it."""
    assignment_ids: frozenset[UUID]


class Decisions(NamedTuple):
    """When the audit log last shows each of these. After a lost snapshot, it overrules that."""

    unblocked_at: Mapping[UUID, datetime]
    """By user."""
    extended_at: Mapping[UUID, datetime]
    """By assignment."""


class Case(NamedTuple):
    """What the database and the topic say of one user."""

    user: User | None
    assignments: Sequence[Assignment]
    """Those that are Active, and any other that `newest_held` names."""
    lost: Sequence[LostSnapshot]
    """The oldest first, each with its status filled in."""
    newest_held: Sequence[ActiveAssignment]
    """The assignments in the newest of `with_access(lost)`."""


class PlanKind(StrEnum):
    SCHEDULED_GRANT = "ScheduledGrant"
    REQUEST = "AccessRequest"
    TEAM_GRANT = "TeamGrant"


class Plan(Resource):
    """What waits in the backup to give one user access: a start, a request, or a team's grant."""

    id: UUID
    kind: PlanKind
    role_code: str
    scope_type: str
    place_id: UUID | None
    """The group or the project."""
    starts_at: Instant | None
    expires_at: Instant | None
    was_due: bool
    """Whether a job was to carry it out in the lost span."""


class Verdict(NamedTuple):
    status: UserStatus | None
    """Blocked or Archived, if the user must be made so again."""
    revoke: list[Assignment]
    shorten: list[tuple[Assignment, datetime]]
    lost_grants: list[ActiveAssignment]
    lost_extensions: list[ActiveAssignment]
    """The database has these assignments, with an earlier end that has not come yet."""
    lost_team_access: list[ActiveAssignment]
    """These came from a team. Only the team's grant, or a membership, can bring one back."""
    ended_plans: Sequence[Plan] = ()


class UserDifference(Resource):
    user_id: UUID
    company_id: UUID | None
    full_name: str | None
    """None if the database does not have the user. Caches are then told that they hold nothing."""
    status: UserStatus | None
    """Set if the user was blocked or archived again."""
    is_unblock_lost: bool
    revoked: list[ActiveAssignment]
    shortened: list[ActiveAssignment]
    lost_grants: list[ActiveAssignment]
    lost_extensions: list[ActiveAssignment]
    lost_team_access: list[ActiveAssignment] = Field(default_factory=list)
    ended_plans: list[Plan] = Field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        taken = (self.status, self.revoked, self.shortened, self.ended_plans)
        lost = (self.is_unblock_lost, self.lost_grants, self.lost_extensions, self.lost_team_access)
        return self.full_name is not None and not any((*taken, *lost))

    def after(self, earlier: "UserDifference | None") -> "UserDifference":
        """A user is judged again if a later run finds more. What was done to them stays listed."""
        if earlier is None:
            return self
        return self.but(
            status=self.status or earlier.status,
            revoked=earlier.revoked + self.revoked,
            shortened=earlier.shortened + self.shortened,
            ended_plans=earlier.ended_plans + self.ended_plans,
        )


class RoleDifference(Resource):
    role_id: UUID
    company_id: UUID | None
    code: str
    name: str
    removed: list[str]
    lost_permissions: list[str]
    """These had been added to the role. They are not put back."""


def status_in(event: UserAccessChangedKafkaEvent) -> UserStatus | None:
    """Release 0.1 sent no status, but most of its snapshots give it away."""
    if event.user_status in set(UserStatus):
        return UserStatus(str(event.user_status))
    if event.active_assignments:
        return UserStatus.ACTIVE
    return UserStatus.BLOCKED if event.change_reason == ChangeReason.USER_STATUS_CHANGED else None


def with_statuses(lost: Sequence[LostSnapshot], user: User | None) -> list[LostSnapshot]:
    """A snapshot that does not show a status has that of the one before it."""
    status, filled = user.status if user else UserStatus.ACTIVE, []
    for snapshot in lost:
        status = snapshot.status or status
        filled.append(snapshot._replace(status=status))
    return filled


def with_access(lost: Sequence[LostSnapshot]) -> list[LostSnapshot]:
    """Only these show what a user holds. A Blocked user's snapshot is empty whatever they hold."""
    return [snapshot for snapshot in lost if snapshot.status and snapshot.status.has_access]


def judge(case: Case, decisions: Decisions, now: datetime) -> Verdict:
    status = _status_to_restore(case, decisions)
    running = {
        held.assignment_id: held
        for held in case.assignments
        if held.status is AssignmentStatus.ACTIVE and not held.is_overdue(now)
    }
    verdict = Verdict(status, [], [], [], [], [])
    for given in _given_and_lost(case, status, now):
        if given.team_grant_id:
            verdict.lost_team_access.append(given)
        elif given.assignment_id in running:
            verdict.lost_extensions.append(given)
        else:
            verdict.lost_grants.append(given)

    showing = with_access(case.lost)
    lost_ends = {each.assignment_id: each.expires_at for each in case.newest_held}
    for id_, held in running.items():
        if any(s.occurred_at > held.granted_at and id_ not in s.assignment_ids for s in showing):
            verdict.revoke.append(held)
        elif (end := lost_ends.get(id_)) and not outlasts(end, held.expires_at):
            if _is_after(decisions.extended_at.get(id_), showing[-1]):
                continue
            if has_ended(end, now):
                verdict.revoke.append(held)
            else:
                verdict.shorten.append((held, end))
    return verdict


def describe(
    user_id: UUID, company_id: UUID | None, case: Case, verdict: Verdict
) -> UserDifference:
    user, last = case.user, case.lost[-1].status if case.lost else None
    is_blocked = user is not None and user.status is UserStatus.BLOCKED
    return UserDifference(
        user_id=user_id,
        company_id=company_id,
        full_name=user.full_name if user else None,
        status=verdict.status,
        is_unblock_lost=is_blocked and last is not None and last.has_access,
        revoked=[_as_listed(held, held.expires_at) for held in verdict.revoke],
        shortened=[_as_listed(held, end) for held, end in verdict.shorten],
        lost_grants=verdict.lost_grants,
        lost_extensions=verdict.lost_extensions,
        lost_team_access=verdict.lost_team_access,
        ended_plans=list(verdict.ended_plans),
    )


def _status_to_restore(case: Case, decisions: Decisions) -> UserStatus | None:
    current = case.user.status if case.user else UserStatus.ACTIVE
    if not case.lost or current is UserStatus.ARCHIVED:
        return None
    if any(snapshot.status is UserStatus.ARCHIVED for snapshot in case.lost):
        return UserStatus.ARCHIVED
    unblocked_at = decisions.unblocked_at.get(case.user.user_id) if case.user else None
    last = case.lost[-1]
    if last.status is UserStatus.BLOCKED and current.has_access:
        return None if _is_after(unblocked_at, last) else UserStatus.BLOCKED
    return None


def _given_and_lost(case: Case, status: UserStatus | None, now: datetime) -> list[ActiveAssignment]:
    """The grants, and the longer terms, that the database has lost.

    Someone who ends up Blocked or Archived has none: they can be granted nothing, and their
    snapshots do not show what was taken from them last.
    """
    if status or (case.user and not case.user.status.has_access) or not case.newest_held:
        return []
    seen_at = with_access(case.lost)[-1].occurred_at
    stored = {held.assignment_id: held for held in case.assignments}

    def is_lost(grant: ActiveAssignment) -> bool:
        if (held := stored.get(grant.assignment_id)) is None:
            return True
        # Someone who changed the assignment after the restore has had the last word.
        is_untouched = held.updated_at < seen_at or held.status is AssignmentStatus.EXPIRED
        return is_untouched and held.is_extended_by(grant.expires_at)

    running = (grant for grant in case.newest_held if not has_ended(grant.expires_at, now))
    return [grant for grant in running if is_lost(grant)]


def _is_after(instant: datetime | None, snapshot: LostSnapshot) -> bool:
    return instant is not None and instant > snapshot.occurred_at


def _as_listed(held: Assignment, end: datetime | None) -> ActiveAssignment:
    ids = ScopeIds(
        organization_id=held.scope_organization_id,
        project_group_id=held.scope_project_group_id,
        project_id=held.scope_project_id,
    )
    return ActiveAssignment(
        assignment_id=held.assignment_id,
        role_code=held.role_code,
        scope_type=held.scope_type,
        scope_ids=ids,
        expires_at=end,
        team_grant_id=held.team_grant_id,
    )
