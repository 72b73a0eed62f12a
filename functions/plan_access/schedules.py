"""The routes for grants that start later."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from pin_identity.domain.authority import Need
from pin_identity.domain.errors import Code
from pin_identity.domain.pages import Page
from pin_identity.domain.schedules import ScheduledGrant, ScheduleStatus
from pin_identity.runtime.http import examples
from pin_identity.runtime.http.bodies import Adoption, Grant, Revoke
from pin_identity.runtime.http.queries import OrderedQuery, Query, QueryInstant, UserIds
from pin_identity.runtime.http.routes import Api, Call
from pin_identity.runtime.inputs import CorrelationId, Id, Instant, any_case, fault
from pin_identity.services import schedules
from pin_identity.services.write.writing import Written
from pin_identity.store.schedules import ScheduleFilter

api = Api()

_TERM = {"startsAt": examples.START, "expiresAt": examples.END}
_SCHEDULED = {
    "scheduledGrantId": "5c000000-0000-4000-8000-000000000001",
    "userId": examples.USER,
    "roleId": examples.ROLE,
    "roleCode": "sales",
    "scopeType": "Project",
    "scopeOrganizationId": examples.COMPANY,
    "scopeProjectGroupId": None,
    "scopeProjectId": examples.PROJECT,
    "status": "Scheduled",
    **_TERM,
    "comment": None,
    "sponsorUserId": examples.MANAGER,
    "createdByUserId": examples.MANAGER,
    "createdAt": "2029-12-20T12:00:00Z",
    "correlationId": examples.TRACE,
    **dict.fromkeys(("assignmentId", "failure", "endedAt", "endedByUserId", "endReason")),
}
_CANCELLED = _SCHEDULED | {
    "status": "Cancelled",
    "endedAt": "2029-12-21T12:00:00Z",
    "endedByUserId": examples.MANAGER,
    "endReason": "Manual",
}
_RULE_ERRORS = (
    Code.SCOPE_NOT_FOUND,
    Code.DELEGATION_EXCEEDED,
    Code.LIMIT_REACHED,
    Code.POLICY_VIOLATION,
)
_CHANGE_ERRORS = (Code.SCHEDULED_GRANT_NOT_FOUND, Code.NOT_SCHEDULED)


class LaterGrant(Grant):
    starts_at: Instant = Field(description="A future instant. It gives no access before that.")

    @model_validator(mode="after")
    def _ends_after_it_starts(self) -> Self:
        if self.expires_at and self.expires_at <= self.starts_at:
            raise fault("expiresAt", "must be after startsAt")
        return self


class ScheduleQuery(OrderedQuery):
    user_id: UserIds | None = None
    role_id: Id | None = None
    status: Annotated[ScheduleStatus, any_case(ScheduleStatus)] | None = None
    project_group_id: Id | None = None
    project_id: Id | None = None
    sponsor_user_id: Id | None = None
    correlation_id: CorrelationId | None = Field(
        None, description="Those that were scheduled by requests with this trace id."
    )
    assignment_id: Id | None = None
    starts_before: QueryInstant | None = None
    expires_before: QueryInstant | None = None


@api.route(
    "POST /api/v1/scheduled-grants",
    need=Need.MANAGE,
    input=LaterGrant,
    reply=ScheduledGrant,
    statuses=(201,),
    writes=True,
    key_required=True,
    location="/api/v1/scheduled-grants/{scheduledGrantId}",
    errors=(
        Code.PLATFORM_SCOPE,
        Code.USER_NOT_FOUND,
        Code.USER_STATUS,
        Code.ROLE_NOT_FOUND,
        Code.ROLE_ARCHIVED,
        Code.COMPANY_MISMATCH,
        *_RULE_ERRORS,
        Code.DUPLICATE,
        Code.TOO_MANY,
    ),
    example={
        "userId": examples.USER,
        "roleId": examples.ROLE,
        "scopeType": "Project",
        "projectId": examples.PROJECT,
        **_TERM,
    },
    reply_example=_SCHEDULED,
)
def schedule_grant(call: Call[LaterGrant]) -> Written[ScheduledGrant]:
    """Grant a role from a later instant

    The caller becomes its sponsor. The grant's rules are checked now, and again at the start with
    the sponsor's rights as they are then. If the same assignment is in force by then, the later
    end stands.
    """
    return schedules.schedule(
        call.db,
        call.request,
        call.environment.ask_placement,
        user_id=call.input.user_id,
        role_id=call.input.role_id,
        scope=call.input.scope,
        starts_at=call.input.starts_at,
        expires_at=call.input.expires_at,
        comment=call.input.comment,
    )


@api.route(
    "GET /api/v1/scheduled-grants",
    need=Need.ANY_USER,
    input=ScheduleQuery,
    reply=Page[ScheduledGrant],
    reply_example=_SCHEDULED,
)
def list_scheduled_grants(call: Call[ScheduleQuery]) -> Page[ScheduledGrant]:
    """List the caller's own scheduled grants, and those in the scopes that they read"""
    wanted = ScheduleFilter(**call.input.filters)
    ask_placement = call.environment.ask_placement
    return schedules.page(call.db, call.caller, ask_placement, wanted, call.input.window)


@api.route(
    "GET /api/v1/scheduled-grants/{id}",
    need=Need.ANY_USER,
    input=Query,
    reply=ScheduledGrant,
    errors=[Code.SCHEDULED_GRANT_NOT_FOUND],
    reply_example=_SCHEDULED,
)
def get_scheduled_grant(call: Call[Query]) -> ScheduledGrant:
    """Read a scheduled grant of one's own, or in a scope that one reads"""
    return schedules.read(call.db, call.caller, call.environment.ask_placement, call.id)


@api.route(
    "POST /api/v1/scheduled-grants/{id}/cancel",
    need=Need.MANAGE,
    input=Revoke,
    reply=ScheduledGrant,
    writes=True,
    errors=_CHANGE_ERRORS,
    example={"comment": "The contract was not signed"},
    reply_example=_CANCELLED,
)
def cancel_scheduled_grant(call: Call[Revoke]) -> Written[ScheduledGrant]:
    """Cancel a grant that has not started

    If it has started, the error names the assignment to revoke.
    """
    return schedules.cancel(
        call.db,
        call.request,
        call.environment.ask_placement,
        scheduled_grant_id=call.id,
        comment=call.input.comment,
    )


@api.route(
    "POST /api/v1/scheduled-grants/{id}/adopt",
    need=Need.MANAGE,
    input=Adoption,
    reply=ScheduledGrant,
    writes=True,
    errors=(*_CHANGE_ERRORS, *_RULE_ERRORS),
    example={"comment": "Its sponsor has left"},
    reply_example=_SCHEDULED,
)
def adopt_scheduled_grant(call: Call[Adoption]) -> Written[ScheduledGrant]:
    """Become the sponsor of a grant that has not started

    Anyone who could schedule it may, so that it still starts when its sponsor has left.
    """
    return schedules.adopt(
        call.db,
        call.request,
        call.environment.ask_placement,
        scheduled_grant_id=call.id,
        comment=call.input.comment,
    )
