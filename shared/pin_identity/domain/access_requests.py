"""A user's request for a role: Pending, then Approved, Denied, Cancelled or Lapsed."""

from datetime import datetime, timedelta
from enum import StrEnum
from uuid import UUID

from pydantic import Field

from pin_identity.domain.audit import RevokeReason
from pin_identity.domain.eligibilities import Approval
from pin_identity.domain.errors import Code, Refusal
from pin_identity.domain.resource import Instant, Resource
from pin_identity.domain.scopes import Scope, ScopeType
from pin_identity.domain.times import Duration

LAPSES_AFTER = timedelta(days=3)


class RequestStatus(StrEnum):
    PENDING = "Pending"
    APPROVED = "Approved"
    DENIED = "Denied"
    CANCELLED = "Cancelled"
    LAPSED = "Lapsed"


class ShortenedBy(StrEnum):
    APPROVER = "Approver"
    ELIGIBILITY = "Eligibility"


class AccessRequest(Resource):
    request_id: UUID
    status: RequestStatus
    user_id: UUID
    # A named approver may have no right to look the requester up.
    full_name: str
    role_id: UUID
    role_code: str
    scope_type: ScopeType
    scope_organization_id: UUID
    scope_project_group_id: UUID | None
    scope_project_id: UUID | None
    term: Duration = Field(description="What was asked for.")
    comment: str | None
    eligibility_id: UUID = Field(description="The one it was approved under, or else made under.")
    approval: Approval
    approver_user_ids: list[UUID] = Field(description="Those who may decide without any right.")
    created_at: Instant
    lapses_at: Instant = Field(description="When it lapses, if it is still Pending then.")
    assignment_id: UUID | None = None
    expires_at: Instant | None = Field(
        None,
        description="The end of the term that was given. An assignment that the user already "
        "held keeps its own end, if that is later.",
    )
    shortened_by: ShortenedBy | None = Field(
        None, description="Set if less was given than was asked for."
    )
    decided_at: Instant | None = Field(None, description="When it stopped being Pending.")
    decided_by_user_id: UUID | None = None
    decision_comment: str | None = None
    end_reason: RevokeReason | str | None = Field(None, description="Why it was Cancelled.")

    @property
    def scope(self) -> Scope:
        return Scope(
            self.scope_type,
            self.scope_organization_id,
            self.scope_project_group_id,
            self.scope_project_id,
        )

    def as_of(self, now: datetime) -> "AccessRequest":
        """It lapses at its instant, whether or not the job has recorded that."""
        if self.status is RequestStatus.PENDING and self.lapses_at <= now:
            return self.but(status=RequestStatus.LAPSED, decided_at=self.lapses_at)
        return self

    def decided(
        self, status: RequestStatus, *, by: UUID | None, comment: str | None, now: datetime
    ) -> "AccessRequest":
        self.require_pending(now)
        return self.but(
            status=status,
            decided_at=now,
            decided_by_user_id=by,
            decision_comment=comment,
            end_reason=RevokeReason.MANUAL if status is RequestStatus.CANCELLED else None,
        )

    def require_pending(self, now: datetime) -> None:
        if (status := self.as_of(now).status) is not RequestStatus.PENDING:
            raise Refusal(Code.REQUEST_NOT_PENDING, f"The request is already {status}.")


def request_not_found(request_id: UUID) -> Refusal:
    return Refusal(Code.REQUEST_NOT_FOUND, f"There is no access request {request_id}.")
