"""Who may ask for a role, where, and for how long: Active, then Revoked or Expired."""

from datetime import datetime, timedelta
from enum import StrEnum
from uuid import UUID

from pydantic import Field

from pin_identity.domain.audit import RevokeReason
from pin_identity.domain.errors import Code, Refusal
from pin_identity.domain.resource import Instant, Resource
from pin_identity.domain.scopes import Scope, ScopeType
from pin_identity.domain.times import Duration
from pin_identity_consumer.decision import has_ended


class Approval(StrEnum):
    REQUIRED = "Required"
    NONE = "None"


class EligibilityStatus(StrEnum):
    ACTIVE = "Active"
    REVOKED = "Revoked"
    EXPIRED = "Expired"


class Eligibility(Resource):
    """It is for one user, for a team's members or, if it names neither, for the whole company."""

    eligibility_id: UUID
    user_id: UUID | None
    team_id: UUID | None
    team_name: str | None
    role_id: UUID
    role_code: str
    scope_type: ScopeType
    scope_organization_id: UUID
    scope_project_group_id: UUID | None
    scope_project_id: UUID | None
    max_term: Duration
    approval: Approval
    approver_user_ids: list[UUID]
    expires_at: Instant | None
    status: EligibilityStatus
    sponsor_user_id: UUID
    sponsor_lapsed: bool = Field(
        False, description="It is Active, but its sponsor could not make it now. Adopt it."
    )
    comment: str | None
    created_at: Instant
    ended_at: Instant | None = None
    ended_by_user_id: UUID | None = None
    end_reason: RevokeReason | str | None = None

    @property
    def scope(self) -> Scope:
        return Scope(
            self.scope_type,
            self.scope_organization_id,
            self.scope_project_group_id,
            self.scope_project_id,
        )

    def as_of(self, now: datetime) -> "Eligibility":
        """It expires at its instant, whether or not the job has recorded that."""
        if self.status is not EligibilityStatus.ACTIVE or not has_ended(self.expires_at, now):
            return self
        return self.but(
            status=EligibilityStatus.EXPIRED,
            ended_at=self.expires_at,
            end_reason=RevokeReason.EXPIRED,
        )

    def is_active(self, now: datetime) -> bool:
        return self.as_of(now).status is EligibilityStatus.ACTIVE

    def end_of(self, term: timedelta, now: datetime) -> datetime:
        """The end of a term that starts now. No term outlasts the eligibility."""
        return min(now + term, self.expires_at) if self.expires_at else now + term

    def revoked(self, reason: RevokeReason, *, by: UUID | None, now: datetime) -> "Eligibility":
        self.require_active(now)
        return self.but(
            status=EligibilityStatus.REVOKED, ended_at=now, ended_by_user_id=by, end_reason=reason
        )

    def require_active(self, now: datetime) -> None:
        if not self.is_active(now):
            status = self.as_of(now).status
            raise Refusal(Code.ELIGIBILITY_NOT_ACTIVE, f"The eligibility is already {status}.")


def eligibility_not_found(eligibility_id: UUID) -> Refusal:
    return Refusal(Code.ELIGIBILITY_NOT_FOUND, f"There is no eligibility {eligibility_id}.")
