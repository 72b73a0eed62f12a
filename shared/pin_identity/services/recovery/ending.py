"""The last two steps: reporting what was found, and opening the service."""

from datetime import datetime
from uuid import UUID

from pin_identity import telemetry
from pin_identity.domain.errors import Code, Refusal
from pin_identity.domain.recovery import REAL_RECOVERY, RoleDifference, UserDifference
from pin_identity.domain.recovery_report import Doubt, TeamGrantDifference
from pin_identity.domain.resource import Instant, Resource
from pin_identity.services.recovery import plans
from pin_identity.store import recovery, rewind
from pin_identity.store.database import Database
from pin_identity.store.recovery import (
    decisions,
    doubts,
    lost_roles,
    lost_snapshots,
    lost_teams,
    recovery_users,
)
from pin_identity.telemetry import Metric


class DifferencesPage(Resource):
    users: list[UserDifference]
    next_cursor: UUID | None


class DoubtsPage(Resource):
    items: list[Doubt]
    next_cursor: str | None


class Summary(Resource):
    was_closed: bool
    lost_snapshots: int
    republished: int
    roles: list[RoleDifference]
    team_grants: list[TeamGrantDifference]
    last_trace_at: Instant | None
    """The newest instant that the topic shows of the lost database."""
    writes_since_restore: int


def report(db: Database, recovery_id: UUID, cursor: UUID | None) -> DifferencesPage:
    page = recovery_users.differences(db, recovery_id, after=cursor)
    return DifferencesPage(users=page, next_cursor=page[-1].user_id if page else None)


def to_look_over(
    db: Database, recovery_id: UUID, last_mark_at: datetime | None, cursor: str | None
) -> DoubtsPage:
    made_by = plans.lost_span(db, recovery_id, last_mark_at).last_trace_at
    page = doubts.page(db, recovery_id, made_by=made_by, after=cursor)
    return DoubtsPage(items=page, next_cursor=page[-1].key if page else None)


def finish(db: Database, recovery_id: UUID, vouched_until: datetime | None) -> Summary:
    """Forget the findings and, unless this is a dry run, open the service."""
    with db.transaction():
        if recovery_users.to_judge(db, recovery_id, limit=1):
            raise Refusal(Code.UNAVAILABLE, "Some users are not recovered yet. Run it again.")
        count, newest = lost_snapshots.count(db, recovery_id)
        last_trace = max(filter(None, (newest, vouched_until)), default=None)
        summary = Summary(
            was_closed=rewind.is_closed(db),
            lost_snapshots=count,
            republished=recovery_users.count(db, recovery_id),
            roles=lost_roles.differences(db, recovery_id),
            team_grants=lost_teams.differences(db, recovery_id),
            last_trace_at=last_trace,
            writes_since_restore=decisions.count_by_people(db, after=last_trace)
            if last_trace
            else 0,
        )
        if recovery_id == REAL_RECOVERY:
            recovery_users.discard_unsent_events(db, recovery_id)
            rewind.reopen(db)
        recovery.clear(db, recovery_id)
    if recovery_id == REAL_RECOVERY:
        telemetry.emit({Metric.REWOUND: 0})
    return summary
