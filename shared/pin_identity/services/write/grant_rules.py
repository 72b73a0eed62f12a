"""The rules of a grant, as docs/api.md numbers them. Nothing here reads or writes the database."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from pin_identity.domain import limits
from pin_identity.domain.assignments import Assignment, require_future
from pin_identity.domain.audit import Actor
from pin_identity.domain.authority import Caller
from pin_identity.domain.directory import Company, UserStatus, user_not_found
from pin_identity.domain.errors import Code, Refusal
from pin_identity.domain.policies import Placed, require_no_conflict
from pin_identity.domain.roles import Role
from pin_identity.domain.scopes import NOT_ASKED, PlacementAnswer, Scope, ScopeType
from pin_identity.domain.tenants import ALL_COMPANIES, Within, reaches
from pin_identity.domain.times import format_instant
from pin_identity.store.grantees import Grantee


@dataclass(frozen=True, kw_only=True)
class WantedGrant:
    user_id: UUID
    role_id: UUID
    scope: Scope
    """Its organization is ignored: that is always the user's company."""
    expires_at: datetime | None
    comment: str | None = None
    answer: PlacementAnswer = NOT_ASKED
    """What chessboard or the catalog said about the scope, if that is a project or a group."""
    requested_at: datetime | None = None
    """Taken just before chessboard was asked. Only a deletion confirmed later revokes the grant."""
    team_grant_id: UUID | None = None
    request_id: UUID | None = None
    granted_by: UUID | None = None
    """Whom the assignment names as its grantor, if no grantor's rights are checked."""
    approved_by: UUID | None = None
    """Someone else who has agreed to it, so that it is no self-grant even from its own user."""
    extends: bool = False
    """If the same assignment is in force, the later end stands. Otherwise that is a duplicate."""


class Order(NamedTuple):
    """A wanted grant, the company that it must stay in, and whose rights must cover it.

    There is no grantor for an operator, whose AWS credentials are their whole authority, nor when a
    team's grant, which has been checked already, reaches a member.
    """

    wanted: WantedGrant
    within: Within
    grantor: Caller | None
    actor: Actor | None = None
    """In a batch, the request that this grant goes back to, for its audit event and snapshot."""


class Found(NamedTuple):
    """What was read for one grant, after its locks."""

    grantee: Grantee | None
    role: Role | None
    answer: PlacementAnswer


class Allowed(NamedTuple):
    grantee: Grantee
    role: Role
    scope: Scope
    same: Assignment | None
    """The grantee's duplicate, if it stands. One that does not is replaced by the grant."""


def judge(order: Order, found: Found, *, now: datetime, starts_at: datetime | None) -> Allowed:
    """The first rule that fails decides the answer, so their order is part of the API.

    A grant that `starts_at` a later instant is spared the rules about the user's status and about
    duplicates, since both may have changed by then.
    """
    wanted, within, grantor, _ = order
    grantee, answer = found.grantee, found.answer
    company = grantee.company if grantee else None
    company_id = company.company_id if company else None
    if grantor:
        grantor.require_manage(wanted.scope._replace(organization_id=grantor.company_id), answer)
    if grantee is None or not reaches(within, company_id):
        raise user_not_found(wanted.user_id)
    _require_status(grantee.status, may_be_blocked=bool(starts_at or wanted.team_grant_id))
    role = grantable(found.role, wanted.role_id, company)
    scope = scope_in(company_id, wanted.scope, answer)

    running = grantee.duplicate
    if running and running.is_overdue(now):
        running = None
    # A review's revoke of a member's assignment must stick, so a team's grant never replaces it.
    same = None if grantee.queued_revoke and not wanted.team_grant_id else running
    if same and not (wanted.extends or starts_at):
        raise _duplicate(same)
    require_future(wanted.expires_at, now)
    if grantor:
        grantor.require_delegable(
            company, role=role, scope=scope, answer=answer, end=wanted.expires_at
        )
    if running is None:
        _require_within_limits(grantee, role.role_id)
    # A grant that would leave a longer assignment as it is gives nothing, and so breaks no policy.
    if starts_at or same is None or same.is_extended_by(wanted.expires_at):
        require_policy(order, grantee, _placed(scope, answer), since=starts_at or now)
    return Allowed(grantee, role, scope, same)


def require_extendable(grantee: Grantee) -> None:
    """For a change of term. A later end would be lost as soon as fan-out came to the revoke."""
    if grantee.queued_revoke:
        raise Refusal(
            Code.ASSIGNMENT_NOT_ACTIVE,
            "A review is revoking the assignment, so it cannot be extended. Grant the role again.",
        )


def require_policy(order: Order, grantee: Grantee, place: Placed, *, since: datetime) -> None:
    """Check the role's policy for access that is given or extended at the instant `since`."""
    wanted, within, grantor, _ = order
    if (policy := grantee.policy) is None or within is ALL_COMPANIES:
        return
    if grantor:
        policy.require_term(wanted.expires_at - since if wanted.expires_at else None)
        policy.require_comment(wanted.comment)
        if grantor.user_id == wanted.user_id and wanted.approved_by is None:
            policy.require_self_grant()
    require_no_conflict(place, grantee.rivals, at=since)


def grantable(role: Role | None, role_id: UUID, company: Company | None) -> Role:
    if role is None:
        raise Refusal(Code.ROLE_NOT_FOUND, f"There is no role {role_id}.")
    role.require_active()
    if not role.fits(company):
        raise Refusal(
            Code.COMPANY_MISMATCH,
            "The role is another company's, or a system role for another kind of user.",
        )
    return role


def scope_in(company_id: UUID | None, wanted: Scope, answer: PlacementAnswer) -> Scope:
    """The wanted scope in this company, if the company has it."""
    scope = wanted._replace(organization_id=company_id)
    if (scope.type is ScopeType.PLATFORM) != (company_id is None):
        raise Refusal(
            Code.COMPANY_MISMATCH, "Platform scope is for platform staff, and their only one."
        )
    if (scope.project_id or scope.project_group_id) and not answer.within(company_id):
        raise Refusal(Code.SCOPE_NOT_FOUND, f"The company has no such {scope.type}.")
    return scope


def refuse_platform(scope: Scope) -> None:
    """For any route outside /admin."""
    if scope.type is ScopeType.PLATFORM:
        raise Refusal(
            Code.PLATFORM_SCOPE,
            "Platform scope is granted only through /api/v1/admin/role-assignments.",
        )


def _placed(scope: Scope, answer: PlacementAnswer) -> Placed:
    return Placed(scope, answer.placement.project_group_id if answer.placement else None)


def _require_status(status: UserStatus, *, may_be_blocked: bool) -> None:
    if not (status.has_access or (may_be_blocked and status is UserStatus.BLOCKED)):
        raise Refusal(Code.USER_STATUS, f"A user who is {status} cannot be given a role.")


def _duplicate(same: Assignment) -> Refusal:
    """A user can have a role in a scope only once (INV-R6), and once more from each team grant."""
    return Refusal(
        Code.DUPLICATE,
        "The user already has this role in this scope.",
        assignmentId=str(same.assignment_id),
        expiresAt=same.expires_at and format_instant(same.expires_at),
    )


def _require_within_limits(grantee: Grantee, role_id: UUID) -> None:
    """The limits bound the size of a snapshot, so assignments that have ended do not count."""
    if grantee.running >= limits.ASSIGNMENTS_PER_USER:
        raise Refusal(
            Code.LIMIT_REACHED,
            f"A user can have at most {limits.ASSIGNMENTS_PER_USER} assignments in force.",
        )
    if len({*grantee.running_role_ids, role_id}) > limits.ROLES_PER_USER:
        raise Refusal(
            Code.LIMIT_REACHED, f"A user can have at most {limits.ROLES_PER_USER} distinct roles."
        )
