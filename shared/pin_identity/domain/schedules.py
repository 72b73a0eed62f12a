"""A grant that starts later, and its life: Scheduled, then Started, Cancelled or Failed."""

from datetime import datetime, timedelta
from enum import StrEnum
from uuid import UUID

from pydantic import Field

from pin_identity.domain import limits
from pin_identity.domain.audit import RevokeReason
from pin_identity.domain.errors import Code, Fault, Invalid, Refusal
from pin_identity.domain.resource import Instant, Resource
from pin_identity.domain.scopes import Scope, ScopeType


class ScheduleStatus(StrEnum):
    SCHEDULED = "Scheduled"
    STARTED = "Started"
    CANCELLED = "Cancelled"
    FAILED = "Failed"


class Failure(Resource):
    """Why a start gave no access: the error that the sponsor's own grant would have got."""

    code: str
    detail: str


class ScheduledGrant(Resource):
    scheduled_grant_id: UUID
    user_id: UUID
    role_id: UUID
    role_code: str
    scope_type: ScopeType
    scope_organization_id: UUID
    scope_project_group_id: UUID | None
    scope_project_id: UUID | None
    status: ScheduleStatus
    starts_at: Instant
    expires_at: Instant | None
    comment: str | None
    sponsor_user_id: UUID = Field(description="Whose rights must cover the grant at its start.")
    created_by_user_id: UUID
    created_at: Instant
    correlation_id: str = Field(description="The trace id of the request that scheduled it.")
    assignment_id: UUID | None = Field(
        None, description="The assignment that the start made, or found in force."
    )
    failure: Failure | None = None
    ended_at: Instant | None = Field(None, description="When it started, failed or was cancelled.")
    ended_by_user_id: UUID | None = None
    # After a rollback this can be a reason that only a newer release knows.
    end_reason: RevokeReason | str | None = Field(None, description="Why it was cancelled.")

    @property
    def scope(self) -> Scope:
        return Scope(
            self.scope_type,
            self.scope_organization_id,
            self.scope_project_group_id,
            self.scope_project_id,
        )

    def require_waiting(self) -> None:
        if self.status is not ScheduleStatus.SCHEDULED:
            started = {"assignmentId": str(self.assignment_id)} if self.assignment_id else {}
            next_step = " Its access is now an assignment." if started else ""
            raise Refusal(
                Code.NOT_SCHEDULED,
                f"The scheduled grant is already {self.status}.{next_step}",
                scheduledGrantStatus=self.status.value,
                **started,
            )

    def started(self, assignment_id: UUID, now: datetime) -> "ScheduledGrant":
        return self._ended(ScheduleStatus.STARTED, now, assignment_id=assignment_id)

    def failed(self, failure: Failure, now: datetime) -> "ScheduledGrant":
        return self._ended(ScheduleStatus.FAILED, now, failure=failure)

    def cancelled(self, reason: str, *, by: UUID | None, now: datetime) -> "ScheduledGrant":
        return self._ended(ScheduleStatus.CANCELLED, now, ended_by_user_id=by, end_reason=reason)

    def _ended(self, status: ScheduleStatus, now: datetime, **changes: object) -> "ScheduledGrant":
        self.require_waiting()
        return self.but(status=status, ended_at=now, **changes)


def require_later_start(starts_at: datetime, now: datetime) -> None:
    if starts_at <= now:
        advice = "for access from now on, use POST /api/v1/role-assignments"
        raise Invalid(Fault("startsAt", f"must be in the future; {advice}"))
    if starts_at > now + timedelta(days=limits.DAYS_AHEAD):
        raise Invalid(Fault("startsAt", f"must be at most {limits.DAYS_AHEAD} days ahead"))


def scheduled_grant_not_found(scheduled_grant_id: UUID) -> Refusal:
    return Refusal(
        Code.SCHEDULED_GRANT_NOT_FOUND, f"There is no scheduled grant {scheduled_grant_id}."
    )
