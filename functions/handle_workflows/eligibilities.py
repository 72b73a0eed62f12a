"""The routes of eligibilities."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from pin_identity.domain import limits
from pin_identity.domain.authority import Need
from pin_identity.domain.eligibilities import Approval, Eligibility, EligibilityStatus
from pin_identity.domain.errors import Code
from pin_identity.domain.pages import Page
from pin_identity.runtime import unknown_fields
from pin_identity.runtime.http import examples
from pin_identity.runtime.http.bodies import Adoption, Revoke, RoleInScope
from pin_identity.runtime.http.queries import OrderedQuery, Query, UserIds
from pin_identity.runtime.http.routes import Api, Call
from pin_identity.runtime.inputs import (
    Comment,
    Given,
    Id,
    Instant,
    Objection,
    Term,
    any_case,
    fault,
)
from pin_identity.services.write.writing import Written
from pin_identity.workflows.requests import eligibilities, reading
from pin_identity.workflows.requests.eligibilities import WantedEligibility
from pin_identity.workflows.requests.eligibility_store import EligibilityFilter

api = Api()

# An ignored `users` or `team` would make the whole company eligible.
_OTHER_NAMES_OF_A_SUBJECT = {
    "userId": r"^(?:for|target|eligible)?(?:user|subject|member|principal|e?mail)s?(?:ids?|name)?$",
    "teamId": r"^(?:for|target|eligible)?(?:team|group)s?(?:ids?|name)?$",
}
_OTHER_NAMES_OF_APPROVERS = {"approverUserIds": "approver"}


class NewEligibility(RoleInScope):
    user_id: Id | None = Field(None, description="With no teamId either, it is for everyone.")
    team_id: Id | None = None
    max_term: Term = Field(description="The longest term that can be asked for.")
    approval: Annotated[Approval, any_case(Approval)]
    approver_user_ids: list[Id] = Field(
        default_factory=list,
        max_length=limits.APPROVERS_PER_ELIGIBILITY,
        description="Who may decide besides the scope's managers. They need no right.",
    )
    expires_at: Instant | None = Field(None, description="No term that it gives outlasts this.")
    comment: Comment | None = None

    @classmethod
    def objections(cls, given: Given) -> list[Objection]:
        names_a_subject = any(given.get("userId", []) + given.get("teamId", []))
        other_names = ({} if names_a_subject else _OTHER_NAMES_OF_A_SUBJECT) | (
            {} if "approverUserIds" in given else _OTHER_NAMES_OF_APPROVERS
        )
        return [
            lambda name, _: unknown_fields.meant_as(name, other_names),
            *super().objections(given),
            *([] if names_a_subject else [unknown_fields.in_an_eligibility_for_everyone]),
        ]

    @model_validator(mode="after")
    def _does_not_contradict_itself(self) -> Self:
        if self.user_id and self.team_id:
            raise fault("teamId", "must be left out when there is a userId")
        if self.approver_user_ids and self.approval is Approval.NONE:
            raise fault("approverUserIds", "must be left out when approval is None")
        return self


class OwnEligibilityQuery(OrderedQuery):
    role_id: Id | None = None


class EligibilityQuery(OwnEligibilityQuery):
    user_id: UserIds | None = Field(None, description="Those that name one of these users.")
    team_id: Id | None = None
    project_group_id: Id | None = None
    project_id: Id | None = None
    sponsor_user_id: Id | None = None
    status: Annotated[EligibilityStatus, any_case(EligibilityStatus)] | None = None


_EXAMPLE: dict[str, Any] = {
    "eligibilityId": examples.ELIGIBILITY,
    "userId": examples.USER,
    "teamId": None,
    "teamName": None,
    "roleId": examples.ROLE,
    "roleCode": "sales",
    "scopeType": "Project",
    "scopeOrganizationId": examples.COMPANY,
    "scopeProjectGroupId": None,
    "scopeProjectId": examples.PROJECT,
    "maxTerm": "PT8H",
    "approval": "Required",
    "approverUserIds": [],
    "expiresAt": None,
    "status": "Active",
    "sponsorUserId": examples.MANAGER,
    "sponsorLapsed": False,
    "comment": None,
    "createdAt": examples.START,
    "endedAt": None,
    "endedByUserId": None,
    "endReason": None,
}
_ONE: dict[str, Any] = {"reply": Eligibility, "reply_example": _EXAMPLE}
_MANY: dict[str, Any] = {"reply": Page[Eligibility], "reply_example": _EXAMPLE}
_OFFER_ERRORS = (
    Code.ROLE_ARCHIVED,
    Code.SCOPE_NOT_FOUND,
    Code.DELEGATION_EXCEEDED,
    Code.POLICY_VIOLATION,
)
_CHANGE_ERRORS = (Code.ELIGIBILITY_NOT_FOUND, Code.ELIGIBILITY_NOT_ACTIVE)


@api.route(
    "POST /api/v1/eligibilities",
    need=Need.MANAGE,
    input=NewEligibility,
    statuses=(201,),
    writes=True,
    location="/api/v1/eligibilities/{eligibilityId}",
    errors=(
        *_OFFER_ERRORS,
        Code.PLATFORM_SCOPE,
        Code.ROLE_NOT_FOUND,
        Code.COMPANY_MISMATCH,
        Code.USER_NOT_FOUND,
        Code.USER_STATUS,
        Code.TEAM_NOT_FOUND,
        Code.TEAM_ARCHIVED,
        Code.TOO_MANY,
    ),
    example={
        "userId": examples.USER,
        "roleId": examples.ROLE,
        "scopeType": "Project",
        "projectId": examples.PROJECT,
        "maxTerm": "PT8H",
        "approval": "Required",
    },
    **_ONE,
)
def create_eligibility(call: Call[NewEligibility]) -> Written[Eligibility]:
    """Let a user, a team or everyone ask for a role, in a scope and below it

    It takes the right to make that grant until `expiresAt`. The caller becomes its sponsor.
    """
    body = call.input
    wanted = WantedEligibility(
        user_id=body.user_id,
        team_id=body.team_id,
        role_id=body.role_id,
        scope=body.scope,
        max_term=body.max_term,
        approval=body.approval,
        approver_user_ids=body.approver_user_ids,
        expires_at=body.expires_at,
        comment=body.comment,
    )
    return eligibilities.create(call.db, call.request, call.environment.ask_placement, wanted)


@api.route("GET /api/v1/eligibilities", need=Need.ANY_USER, input=EligibilityQuery, **_MANY)
def list_eligibilities(call: Call[EligibilityQuery]) -> Page[Eligibility]:
    """List the eligibilities that are for the caller, or in scopes that they read"""
    wanted, ask_placement = EligibilityFilter(**call.input.filters), call.environment.ask_placement
    return reading.eligibilities(call.db, call.caller, ask_placement, wanted, call.input.window)


@api.route("GET /api/v1/me/eligibilities", need=Need.ANY_USER, input=OwnEligibilityQuery, **_MANY)
def list_my_eligibilities(call: Call[OwnEligibilityQuery]) -> Page[Eligibility]:
    """List what the caller may ask for: by name, through a team, or as anyone in the company"""
    query = call.input
    return reading.own_eligibilities(call.db, call.caller, query.window, role_id=query.role_id)


@api.route(
    "GET /api/v1/eligibilities/{id}",
    need=Need.ANY_USER,
    input=Query,
    errors=[Code.ELIGIBILITY_NOT_FOUND],
    **_ONE,
)
def get_eligibility(call: Call[Query]) -> Eligibility:
    """Read an eligibility that is for the caller, or in a scope that they read"""
    return reading.eligibility(call.db, call.caller, call.environment.ask_placement, call.id)


@api.route(
    "POST /api/v1/eligibilities/{id}/revoke",
    need=Need.MANAGE,
    input=Revoke,
    writes=True,
    errors=_CHANGE_ERRORS,
    example={"comment": "No longer on call"},
    **_ONE,
)
def revoke_eligibility(call: Call[Revoke]) -> Written[Eligibility]:
    """Revoke an eligibility

    Access that was given under it stays until its own end.
    """
    return eligibilities.revoke(
        call.db,
        call.request,
        call.environment.ask_placement,
        eligibility_id=call.id,
        comment=call.input.comment,
    )


@api.route(
    "POST /api/v1/eligibilities/{id}/adopt",
    need=Need.MANAGE,
    input=Adoption,
    writes=True,
    errors=(*_CHANGE_ERRORS, *_OFFER_ERRORS),
    example={"comment": "Its sponsor has left"},
    **_ONE,
)
def adopt_eligibility(call: Call[Adoption]) -> Written[Eligibility]:
    """Become an eligibility's sponsor

    It takes the right to make the same eligibility now.
    """
    return eligibilities.adopt(
        call.db,
        call.request,
        call.environment.ask_placement,
        eligibility_id=call.id,
        comment=call.input.comment,
    )
