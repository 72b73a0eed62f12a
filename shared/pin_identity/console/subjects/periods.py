"""A person's assignments and scheduled grants as one kind of thing: periods of access."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from pin_identity.client.replies import Assignment, User
from pin_identity.client.schedules import ScheduledGrant
from pin_identity.client.team_grants import TeamGrant
from pin_identity.domain.assignments import AssignmentStatus
from pin_identity.domain.directory import UserStatus


class State(StrEnum):
    """In the order in which they are listed."""

    CURRENT = "current"
    # It has not ended, but the person is blocked.
    SUSPENDED = "suspended"
    SCHEDULED = "scheduled"
    ENDED = "ended"


@dataclass(frozen=True)
class Period:
    source: Assignment | ScheduledGrant
    state: State
    start: datetime
    # When it ended, which for a revoked one is before its term did. None if it never ends.
    end: datetime | None
    is_revoked: bool = False
    # The API gives a team's grant only while the person is in that team.
    team_grant: TeamGrant | None = None


def periods_of(
    user: User,
    assignments: Iterable[Assignment],
    scheduled: Iterable[ScheduledGrant],
    team_grants: Iterable[TeamGrant],
    now: datetime,
) -> list[Period]:
    """What holds, then what is to come, then what is over. In each, the nearest to now is first."""
    by_id = {grant.team_grant_id: grant for grant in team_grants}
    periods = [
        _held(user, each, by_id.get(each.team_grant_id) if each.team_grant_id else None, now)
        for each in assignments
    ]
    periods += (
        Period(each, State.SCHEDULED, each.starts_at, each.expires_at) for each in scheduled
    )

    def order(period: Period) -> tuple[int, float]:
        turn = period.start if period.state is State.SCHEDULED else period.end
        distance = abs((turn - now).total_seconds()) if turn else float("inf")
        return list(State).index(period.state), distance

    return sorted(periods, key=order)


def _held(user: User, held: Assignment, team_grant: TeamGrant | None, now: datetime) -> Period:
    """An assignment can stay Active for a while after its end, its role's or its team grant's."""
    start, end = held.granted_at, held.expires_at
    if held.in_force:
        return Period(held, State.CURRENT, start, end, team_grant=team_grant)
    team_ended_at = team_grant.ended_at if team_grant else None
    ended_at = min(at for at in (end, held.revoked_at, team_ended_at, now) if at)
    is_running = held.status == AssignmentStatus.ACTIVE and ended_at == now
    if is_running and user.status == UserStatus.BLOCKED:
        return Period(held, State.SUSPENDED, start, end, team_grant=team_grant)
    # Its term may have run out in the moment since this page's "now".
    is_revoked = ended_at != end and bool(held.revoked_at or team_ended_at)
    return Period(held, State.ENDED, start, ended_at, is_revoked, team_grant)
