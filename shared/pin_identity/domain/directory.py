"""Companies and their users."""

from datetime import datetime
from enum import StrEnum
from uuid import UUID

from pydantic import Field

from pin_identity.domain.errors import Code, Fault, Invalid, Refusal
from pin_identity.domain.resource import Instant, Resource


class CompanyType(StrEnum):
    AGENCY = "Agency"
    BROKER = "Broker"
    DEVELOPER = "Developer"


class Company(Resource):
    company_id: UUID
    name: str
    type: CompanyType
    strict_delegation: bool


class UserStatus(StrEnum):
    INVITED = "Invited"
    ACTIVE = "Active"
    BLOCKED = "Blocked"
    ARCHIVED = "Archived"

    @property
    def has_access(self) -> bool:
        return self in (UserStatus.INVITED, UserStatus.ACTIVE)


_TRANSITIONS = {
    UserStatus.INVITED: {UserStatus.ACTIVE, UserStatus.BLOCKED, UserStatus.ARCHIVED},
    UserStatus.ACTIVE: {UserStatus.BLOCKED, UserStatus.ARCHIVED},
    UserStatus.BLOCKED: {UserStatus.ACTIVE, UserStatus.ARCHIVED},
    UserStatus.ARCHIVED: set[UserStatus](),
}


ERASED_NAME = "Erased user"


class User(Resource):
    user_id: UUID
    company_id: UUID | None
    full_name: str
    email: str | None
    phone: str | None
    status: UserStatus
    block_at: Instant | None = Field(
        None, description="When they will be blocked. It is null again once that is done."
    )

    def moved_to(self, status: UserStatus) -> "User":
        if status is not self.status and status not in _TRANSITIONS[self.status]:
            raise Refusal(Code.USER_STATUS, f"A user who is {self.status} cannot become {status}.")
        ends_for_good = status is UserStatus.ARCHIVED
        return self.but(status=status, block_at=None if ends_for_good else self.block_at)

    def leaving_at(self, block_at: datetime | None, now: datetime) -> "User":
        """Set or remove the date of their block.

        A directory goes on sending a leaver's date after it has passed. That is no error as long as
        they have no access, and it changes nothing. An Archived user needs no date either.
        """
        if block_at is None or block_at > now:
            return self if self.status is UserStatus.ARCHIVED else self.but(block_at=block_at)
        if self.status.has_access and block_at != self.block_at:
            advice = "to block the user now, set their status to Blocked"
            raise Invalid(Fault("blockAt", f"must be in the future; {advice}"))
        return self

    def is_due_to_be_blocked(self, now: datetime) -> bool:
        return self.block_at is not None and self.block_at <= now

    def past_their_date(self) -> "User":
        """The date is used up, so that unblocking them later does not block them again."""
        status = UserStatus.BLOCKED if self.status.has_access else self.status
        return self.but(status=status, block_at=None)

    def erased(self) -> "User":
        if self.status is not UserStatus.ARCHIVED:
            raise Refusal(Code.USER_STATUS, f"The user is {self.status}. Archive them first.")
        return self.but(full_name=ERASED_NAME, email=None, phone=None)


def company_not_found(company_id: UUID) -> Refusal:
    return Refusal(Code.COMPANY_NOT_FOUND, f"There is no company {company_id}.")


def user_not_found(user_id: UUID) -> Refusal:
    return Refusal(Code.USER_NOT_FOUND, f"There is no user {user_id}.")
