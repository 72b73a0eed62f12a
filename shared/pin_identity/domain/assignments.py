"""A role given to a user in a scope, and its life: Active, then Revoked or Expired."""

from datetime import datetime
from enum import StrEnum
from uuid import UUID, uuid4

from pydantic import Field

from pin_identity.domain.access import outlasts
from pin_identity.domain.errors import Code, Fault, Invalid, Refusal
from pin_identity.domain.resource import Instant, Resource
from pin_identity.domain.roles import Role
from pin_identity.domain.scopes import Scope, ScopeType
from pin_identity_consumer.decision import has_ended


class AssignmentStatus(StrEnum):
    ACTIVE = "Active"
    REVOKED = "Revoked"
    EXPIRED = "Expired"


class Assignment(Resource):
    assignment_id: UUID
    user_id: UUID
    role_id: UUID
    role_code: str
    scope_type: ScopeType
    scope_organization_id: UUID | None
    scope_project_group_id: UUID | None
    scope_project_id: UUID | None
    status: AssignmentStatus
    in_force: bool
    expires_at: Instant | None
    granted_at: Instant
    granted_by_user_id: UUID | None
    revoked_at: Instant | None
    revoked_by_user_id: UUID | None
    updated_at: Instant
    version: int
    team_grant_id: UUID | None = Field(None, description="Null for a direct grant.")
    request_id: UUID | None = Field(None, description="The last request that gave or extended it.")

    @classmethod
    def granted(
        cls,
        *,
        user_id: UUID,
        role: Role,
        scope: Scope,
        expires_at: datetime | None,
        by: UUID | None,
        now: datetime,
        in_force: bool = True,
        team_grant_id: UUID | None = None,
        request_id: UUID | None = None,
    ) -> "Assignment":
        require_future(expires_at, now)
        return cls(
            assignment_id=uuid4(),
            user_id=user_id,
            role_id=role.role_id,
            role_code=role.code,
            scope_type=scope.type,
            scope_organization_id=scope.organization_id,
            scope_project_group_id=scope.project_group_id,
            scope_project_id=scope.project_id,
            status=AssignmentStatus.ACTIVE,
            in_force=in_force,
            expires_at=expires_at,
            granted_at=now,
            granted_by_user_id=by,
            revoked_at=None,
            revoked_by_user_id=None,
            updated_at=now,
            version=1,
            team_grant_id=team_grant_id,
            request_id=request_id,
        )

    @property
    def scope(self) -> Scope:
        return Scope(
            self.scope_type,
            self.scope_organization_id,
            self.scope_project_group_id,
            self.scope_project_id,
        )

    def is_overdue(self, now: datetime) -> bool:
        """It is past its end, and the expiry job has not recorded that yet."""
        return self.status is AssignmentStatus.ACTIVE and has_ended(self.expires_at, now)

    def expired(self, now: datetime) -> "Assignment":
        if not self.is_overdue(now):
            raise ValueError(f"assignment {self.assignment_id} is not overdue")
        return self._next(now, status=AssignmentStatus.EXPIRED, in_force=False)

    def revoked(self, *, by: UUID | None, now: datetime) -> "Assignment":
        if self.status is not AssignmentStatus.ACTIVE:
            raise Refusal(Code.ASSIGNMENT_NOT_ACTIVE, f"The assignment is already {self.status}.")
        return self._next(
            now,
            status=AssignmentStatus.REVOKED,
            in_force=False,
            revoked_at=now,
            revoked_by_user_id=by,
        )

    def ending_at(self, expires_at: datetime | None, *, role: Role, now: datetime) -> "Assignment":
        """Move the end. An assignment that has ended is never revived: that takes a new grant."""
        if self.status is not AssignmentStatus.ACTIVE or self.is_overdue(now) or role.is_archived:
            raise Refusal(
                Code.ASSIGNMENT_NOT_ACTIVE,
                "The assignment has ended, so its term cannot be changed. Grant the role again.",
            )
        # It has not ended, so only its user's block can keep it from being in force.
        if not self.in_force and self.is_extended_by(expires_at):
            raise Refusal(
                Code.ASSIGNMENT_NOT_ACTIVE,
                "The user is Blocked, so the term can be shortened but not extended.",
            )
        require_future(expires_at, now)
        return self if expires_at == self.expires_at else self._next(now, expires_at=expires_at)

    def is_extended_by(self, expires_at: datetime | None) -> bool:
        return not outlasts(self.expires_at, expires_at)

    def _next(self, now: datetime, **changes: object) -> "Assignment":
        return self.but(updated_at=now, version=self.version + 1, **changes)


def assignment_not_found(assignment_id: UUID) -> Refusal:
    return Refusal(Code.ASSIGNMENT_NOT_FOUND, f"There is no assignment {assignment_id}.")


def require_future(expires_at: datetime | None, now: datetime) -> None:
    if has_ended(expires_at, now):
        raise Invalid(Fault("expiresAt", "must be in the future"))
