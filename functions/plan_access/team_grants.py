"""The routes of team grants."""

from typing import Annotated

from pydantic import Field

from functions.plan_access.teams import refusing
from pin_identity.domain.assignments import AssignmentStatus
from pin_identity.domain.authority import Need
from pin_identity.domain.errors import Code
from pin_identity.domain.pages import Page
from pin_identity.domain.teams import KeptOut, TeamGrant
from pin_identity.runtime.http import examples
from pin_identity.runtime.http.bodies import Revoke, RoleInScope, TermChange
from pin_identity.runtime.http.queries import (
    OrderedQuery,
    PageQuery,
    Query,
    QueryInstant,
    UserIds,
)
from pin_identity.runtime.http.routes import Api, Call
from pin_identity.runtime.inputs import Comment, Given, Id, Instant, Objection, any_case
from pin_identity.services import team_grants
from pin_identity.services.write.writing import Written
from pin_identity.store.team_grants import TeamGrantFilter

api = Api()

_ID = "71000000-0000-4000-8000-000000000001"
_TEAM_GRANT = {
    "teamGrantId": _ID,
    "teamId": examples.TEAM,
    "teamName": "Sales",
    "roleId": examples.ROLE,
    "roleCode": "sales",
    "scopeType": "Project",
    "scopeOrganizationId": examples.COMPANY,
    "scopeProjectGroupId": None,
    "scopeProjectId": examples.PROJECT,
    "status": "Active",
    "inForce": True,
    "expiresAt": examples.END,
    "comment": None,
    "grantedByUserId": examples.MANAGER,
    "createdAt": examples.START,
    "endedAt": None,
    "endedByUserId": None,
    "endReason": None,
    "pendingMembers": 0,
    "keptOutMembers": 0,
}
_KEPT_OUT = {
    "userId": examples.USER,
    "teamGrantId": _ID,
    "fullName": "Example User",
    "email": "user@example.com",
    "reason": "Limit",
    "detail": "A user can have at most 25 distinct roles.",
    "keptOutAt": examples.START,
}
_CHANGE_ERRORS = (Code.TEAM_GRANT_NOT_FOUND, Code.ASSIGNMENT_NOT_ACTIVE)
_GIVING_ERRORS = (Code.SCOPE_NOT_FOUND, Code.DELEGATION_EXCEEDED, Code.POLICY_VIOLATION)


class NewTeamGrant(RoleInScope):
    team_id: Id
    expires_at: Instant | None = Field(None, description="Leave it out for permanent access.")
    comment: Comment | None = None

    @classmethod
    def objections(cls, given: Given) -> list[Objection]:
        whom = refusing("a team's grant goes to all its members", "userid", "userids")
        return [*super().objections(given), whom]


class TeamGrantQuery(OrderedQuery):
    team_id: Id | None = None
    user_id: UserIds | None = Field(None, description="Those of these users' teams.")
    role_id: Id | None = None
    status: Annotated[AssignmentStatus, any_case(AssignmentStatus)] | None = None
    in_force: bool | None = None
    project_group_id: Id | None = None
    project_id: Id | None = None
    expires_before: QueryInstant | None = None


@api.route(
    "GET /api/v1/team-grants",
    need=Need.READ,
    input=TeamGrantQuery,
    reply=Page[TeamGrant],
    reply_example=_TEAM_GRANT,
)
def list_team_grants(call: Call[TeamGrantQuery]) -> Page[TeamGrant]:
    """List the team grants that the caller's scopes cover, and those of the caller's own teams"""
    wanted = TeamGrantFilter(**call.input.filters)
    ask_placement = call.environment.ask_placement
    return team_grants.page(call.db, call.caller, ask_placement, wanted, call.input.window)


@api.route(
    "GET /api/v1/team-grants/{id}",
    need=Need.ANY_USER,
    input=Query,
    reply=TeamGrant,
    errors=[Code.TEAM_GRANT_NOT_FOUND],
    reply_example=_TEAM_GRANT,
)
def get_team_grant(call: Call[Query]) -> TeamGrant:
    """Read a team grant that the caller's scopes cover, or one of the caller's own teams"""
    return team_grants.read(call.db, call.caller, call.environment.ask_placement, call.id)


@api.route(
    "GET /api/v1/team-grants/{id}/kept-out",
    need=Need.READ,
    input=PageQuery,
    reply=Page[KeptOut],
    errors=[Code.TEAM_GRANT_NOT_FOUND],
    reply_example=_KEPT_OUT,
)
def list_kept_out(call: Call[PageQuery]) -> Page[KeptOut]:
    """List the members whom a limit or a conflict kept from this grant"""
    ask_placement = call.environment.ask_placement
    return team_grants.kept_out(call.db, call.caller, ask_placement, call.id, call.input.window)


@api.route(
    "POST /api/v1/team-grants",
    need=Need.MANAGE,
    input=NewTeamGrant,
    reply=TeamGrant,
    statuses=(201,),
    writes=True,
    key_required=True,
    location="/api/v1/team-grants/{teamGrantId}",
    errors=(
        Code.PLATFORM_SCOPE,
        Code.TEAM_NOT_FOUND,
        Code.TEAM_ARCHIVED,
        Code.ROLE_NOT_FOUND,
        Code.ROLE_ARCHIVED,
        Code.COMPANY_MISMATCH,
        Code.DUPLICATE,
        Code.TOO_MANY,
        *_GIVING_ERRORS,
    ),
    example={
        "teamId": examples.TEAM,
        "roleId": examples.ROLE,
        "scopeType": "Project",
        "projectId": examples.PROJECT,
        "expiresAt": examples.END,
    },
    reply_example=_TEAM_GRANT | {"pendingMembers": 25},
)
def grant_role_to_team(call: Call[NewTeamGrant]) -> Written[TeamGrant]:
    """Grant a role in a scope to a team

    Each member then gets an assignment of their own. `pendingMembers` counts those still waiting.
    """
    return team_grants.grant(
        call.db,
        call.request,
        call.environment.ask_placement,
        team_id=call.input.team_id,
        role_id=call.input.role_id,
        scope=call.input.scope,
        expires_at=call.input.expires_at,
        comment=call.input.comment,
    )


@api.route(
    "PATCH /api/v1/team-grants/{id}",
    need=Need.MANAGE,
    input=TermChange,
    reply=TeamGrant,
    writes=True,
    errors=(*_CHANGE_ERRORS, *_GIVING_ERRORS),
    example={"expiresAt": examples.END},
    reply_example=_TEAM_GRANT,
)
def change_team_grant_term(call: Call[TermChange]) -> Written[TeamGrant]:
    """Move the end of a team grant that has not ended, with no gap

    It holds here at once for every member. Their snapshots follow.
    """
    ask_placement = call.environment.ask_placement
    return team_grants.change_term(
        call.db, call.request, ask_placement, team_grant_id=call.id, **dict(call.input)
    )


@api.route(
    "POST /api/v1/team-grants/{id}/revoke",
    need=Need.MANAGE,
    input=Revoke,
    reply=TeamGrant,
    writes=True,
    errors=_CHANGE_ERRORS,
    example={"comment": "The project is finished"},
    reply_example=_TEAM_GRANT
    | {
        "status": "Revoked",
        "inForce": False,
        "endedAt": examples.START,
        "endedByUserId": examples.MANAGER,
        "endReason": "Manual",
    },
)
def revoke_team_grant(call: Call[Revoke]) -> Written[TeamGrant]:
    """Revoke a team grant

    It gives no access from now on. The revokes of the members' assignments follow.
    """
    ask_placement = call.environment.ask_placement
    return team_grants.revoke(
        call.db, call.request, ask_placement, team_grant_id=call.id, comment=call.input.comment
    )
