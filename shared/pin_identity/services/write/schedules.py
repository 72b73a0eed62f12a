"""Storing a scheduled grant inside a change, with its audit event.

A row that exists must be locked first, and be read again under that lock.
"""

from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from pin_identity.domain.audit import Actor, ActorType, EventType, Fact, of_record
from pin_identity.domain.schedules import Failure, ScheduledGrant, ScheduleStatus
from pin_identity.domain.scopes import PlacementAnswer
from pin_identity.services.write.change import Change
from pin_identity.services.write.grant import WantedGrant
from pin_identity.store import schedules

_SHOWN = {
    "scheduled_grant_id",
    "status",
    "scope_type",
    "scope_project_group_id",
    "scope_project_id",
    "starts_at",
    "expires_at",
    "sponsor_user_id",
}
_EVENTS = {
    ScheduleStatus.SCHEDULED: EventType.SCHEDULED_GRANT_ADOPTED,
    ScheduleStatus.STARTED: EventType.SCHEDULED_GRANT_STARTED,
    ScheduleStatus.CANCELLED: EventType.SCHEDULED_GRANT_CANCELLED,
    ScheduleStatus.FAILED: EventType.SCHEDULED_GRANT_FAILED,
}


def add(change: Change, new: ScheduledGrant, *, requested_at: datetime) -> None:
    """Under these locks an archival either refuses it or finds it."""
    change.locks.require_role(new.role_id)
    change.locks.require_user(new.user_id)
    schedules.insert(change.db, new, requested_at=requested_at)
    change.record(_fact(EventType.GRANT_SCHEDULED, None, new, new.comment))


def adopt(
    change: Change, old: ScheduledGrant, sponsor_user_id: UUID, comment: str | None
) -> ScheduledGrant:
    return _save(change, old, old.but(sponsor_user_id=sponsor_user_id), comment)


def cancel(
    change: Change, old: ScheduledGrant, reason: str, comment: str | None = None
) -> ScheduledGrant:
    new = old.cancelled(reason, by=change.actor.user_id, now=change.now)
    return _save(change, old, new, comment)


def fail(change: Change, old: ScheduledGrant, code: str, detail: str) -> ScheduledGrant:
    return _save(change, old, old.failed(Failure(code=code, detail=detail), change.now), None)


def save_starts(
    change: Change, old: Sequence[ScheduledGrant], new: Sequence[ScheduledGrant]
) -> None:
    """Store what became of a batch of starts, with one statement."""
    schedules.update(change.db, new)
    job = change.actor
    for before, after in zip(old, new, strict=True):
        change.actor = actor_of_start(before, job)
        change.record(_fact(_EVENTS[after.status], before, after, None))
    change.actor = job


def wanted_grant(
    scheduled: ScheduledGrant, answer: PlacementAnswer, *, requested_at: datetime
) -> WantedGrant:
    return WantedGrant(
        user_id=scheduled.user_id,
        role_id=scheduled.role_id,
        scope=scheduled.scope,
        expires_at=scheduled.expires_at,
        comment=scheduled.comment,
        answer=answer,
        requested_at=requested_at,
        extends=True,
    )


def actor_of_start(scheduled: ScheduledGrant, job: Actor) -> Actor:
    """The service acts for the sponsor, and finishes the request that scheduled the grant.

    So that request's correlation id, which a whole import shares, finds the assignment too.
    """
    correlation_id, sponsor = scheduled.correlation_id, scheduled.sponsor_user_id
    return Actor(ActorType.SYSTEM, correlation_id, job.traceparent, sponsor)


def _save(
    change: Change, old: ScheduledGrant, new: ScheduledGrant, comment: str | None
) -> ScheduledGrant:
    schedules.update(change.db, [new])
    change.record(_fact(_EVENTS[new.status], old, new, comment))
    return new


def _fact(
    type_: EventType, old: ScheduledGrant | None, new: ScheduledGrant, comment: str | None
) -> Fact:
    return of_record(
        type_,
        old,
        new,
        shown=_SHOWN | {"failure"} if new.failure else _SHOWN,
        company_id=new.scope_organization_id,
        reason=new.end_reason,
        comment=comment,
    )
