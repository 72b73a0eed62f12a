"""The routes for users."""

from collections.abc import Iterable
from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any, Literal, Self
from uuid import UUID

from pydantic import Field, model_validator

from pin_identity.domain.authority import Need
from pin_identity.domain.directory import User, UserStatus
from pin_identity.domain.errors import Code
from pin_identity.domain.pages import Page
from pin_identity.domain.profile import Profile
from pin_identity.domain.resource import Resource, fold_name
from pin_identity.runtime import unknown_fields
from pin_identity.runtime.http import examples
from pin_identity.runtime.http.queries import (
    AcrossCompanies,
    PageQuery,
    Query,
    QueryInstant,
    UserIds,
)
from pin_identity.runtime.http.routes import Api, Call
from pin_identity.runtime.inputs import (
    AccessInput,
    Email,
    Given,
    Id,
    Input,
    Instant,
    Name,
    Objection,
    Phone,
    Search,
    any_case,
    fault,
)
from pin_identity.runtime.tokens import TokenKind
from pin_identity.services import users
from pin_identity.services.users import Unchanged
from pin_identity.services.write.writing import Written
from pin_identity.store import users as stored_users
from pin_identity.store.users import UserFilter

api = Api()

Status = Annotated[UserStatus, any_case(UserStatus)]
_PERSON = {"fullName": "Example User", "email": "user@example.com"}
_BLOCK_AT = "A leaver's date: they are blocked at this instant."
_PROBABLY_MEANT = {
    "blockAt": "^block(ed)?(at|on|date|from|after)$|^(leaving|termination|end)date$|^lastday$",
    "status": "^(is)?(active|blocked|enabled|disabled|archived|suspended|state)$|accountenabled",
    "fullName": "^(display)?name$",
    "email": "mail(address)?$",
    "phone": "phone|^mobile$",
}


class UserQuery(PageQuery):
    user_id: UserIds | None = None
    status: Status | None = None
    search: Search | None = Field(None, description="Part of a name or an e-mail address.")
    block_before: QueryInstant | None = Field(
        None, description="The leavers whose blockAt is before this instant."
    )


class AnyUserQuery(AcrossCompanies, UserQuery):
    pass


class _Person(Input):
    full_name: Name
    email: Email | None = None
    phone: Phone | None = None

    @classmethod
    def objections(cls, given: Given) -> list[Objection]:
        return [unknown_fields.in_a_new_or_mirrored_user, *super().objections(given)]


class Invitation(_Person, AccessInput):
    role_id: Id | None = Field(None, description="Granted permanently, at Organization scope.")
    block_at: Instant | None = Field(None, description=_BLOCK_AT)

    @classmethod
    def gives_access(cls, given: Given) -> bool:
        return any(given.get("roleId", ()))


class Removable(StrEnum):
    EMAIL = "email"
    PHONE = "phone"
    BLOCK_AT = "blockAt"


class UserDetails(_Person):
    company_id: Id | None = Field(description="Null for platform staff. It never changes.")
    status: Status | None = Field(
        None, description="Left out, it stays as it is, and is Active at first."
    )
    block_at: Instant | None = Field(None, description=f"{_BLOCK_AT} Left out, it stays as it is.")
    clear: list[Annotated[Literal[Removable.BLOCK_AT], any_case([Removable.BLOCK_AT])]] | None = (
        Field(None, description="Removes blockAt.")
    )

    @model_validator(mode="after")
    def _does_not_contradict_itself(self) -> Self:
        if self.block_at and self.clear:
            raise fault("blockAt", "is both given and in clear")
        return self


class UserEdit(AccessInput):
    """What is left out, or null, stays as it is."""

    status: Status | None = None
    full_name: Name | None = None
    email: Email | None = None
    phone: Phone | None = None
    clear: list[Annotated[Removable, any_case(Removable)]] | None = Field(
        None, description="The details to remove."
    )
    block_at: Instant | None = Field(None, description=_BLOCK_AT)

    @model_validator(mode="after")
    def _asks_for_one_thing_at_least(self) -> Self:
        given = self.model_dump(by_alias=True, exclude_none=True)
        if not any(given.values()):
            others = "fullName, email, phone, blockAt or clear"
            raise fault("status", f"is required, unless there is {others}")
        if both := [name for name in self.clear or () if name in given]:
            raise fault(both[0], "is both given and in clear")
        return self

    @property
    def details(self) -> dict[str, str | None]:
        given = self.model_dump(include={"full_name", "email", "phone"}, exclude_none=True)
        removed = {*(self.clear or ())} - {Removable.BLOCK_AT}
        return given | {name.value: None for name in removed}

    @classmethod
    def objections(cls, given: Given) -> list[Objection]:
        """A block that is spelt another way must not pass for an edit that succeeded."""
        if any(given.get("status", ())):
            return super().objections(given)
        return [
            lambda name, _: unknown_fields.meant_as(name, _PROBABLY_MEANT),
            *super().objections(given),
        ]

    @classmethod
    def gather(cls, pairs: Iterable[tuple[str, Any]]) -> dict[str, list[Any]]:
        """Release 0.1 ignored the details, so a form's empty ones must not fail a block now."""
        given = super().gather(pairs)
        if not any(given.get("status", ())):
            return given
        return {
            name: values for name, values in given.items() if name == "status" or values != [""]
        }

    @classmethod
    def gives_access(cls, given: Given) -> bool:
        """Making a Blocked user Active gives them their access back."""
        sent = {
            fold_name(each.strip()) for each in given.get("status", ()) if isinstance(each, str)
        }
        return fold_name(UserStatus.ACTIVE) in sent


def _block_at(body: UserEdit | UserDetails) -> datetime | Unchanged | None:
    return None if Removable.BLOCK_AT in (body.clear or ()) else body.block_at or Unchanged.DATE


class Erasure(Input):
    pass


class LookupQuery(Query):
    company_id: Id
    email: Email


class FoundUser(Resource):
    user_id: UUID
    status: UserStatus


@api.route("GET /api/v1/me", need=Need.ANY_USER, input=Query, reply=Profile)
def get_me(call: Call[Query]) -> Profile:
    """Read the caller's name, company and rights"""
    return users.profile(call.db, call.caller)


@api.route(
    "GET /api/v1/companies/my/users", need=Need.USERS_OR_READ, input=UserQuery, reply=Page[User]
)
def list_users(call: Call[UserQuery]) -> Page[User]:
    """List the company's users"""
    wanted = UserFilter(**call.input.filters)
    return stored_users.page(call.db, wanted, call.input.window, within=call.caller.company)


@api.route(
    "POST /api/v1/companies/my/users/invitations",
    need=Need.USERS,
    input=Invitation,
    reply=User,
    statuses=(201,),
    writes=True,
    errors=[
        Code.USER_EXISTS,
        Code.ROLE_NOT_FOUND,
        Code.ROLE_ARCHIVED,
        Code.COMPANY_MISMATCH,
        Code.DELEGATION_EXCEEDED,
    ],
    example=_PERSON | {"roleId": examples.ROLE},
)
def invite_user(call: Call[Invitation]) -> Written[User]:
    """Invite a user

    The identity provider sends the message, and puts the new id into the user's tokens. A role
    is given under the rules of a grant. An Archived user's address can be used, and is cleared on
    that user.
    """
    return users.invite(call.db, call.request, **dict(call.input))


@api.route(
    "PATCH /api/v1/companies/my/users/{id}",
    need=Need.USERS,
    input=UserEdit,
    reply=User,
    writes=True,
    errors=[
        Code.USER_NOT_FOUND,
        Code.USER_EXISTS,
        Code.USER_STATUS,
        Code.LAST_MANAGER,
        Code.DELEGATION_EXCEEDED,
    ],
    example={"status": "Blocked"},
)
def set_user_status(call: Call[UserEdit]) -> Written[User]:
    """Block, activate or archive a user, or change their details or the date of their block

    Blocking suspends all access, Active brings back what has not ended, and archiving revokes
    everything for good. Changing the address takes full control: identity.role-assignments.manage,
    identity.roles.manage and identity.users.manage, each with no end date. Postponing or removing
    blockAt takes what unblocking takes.
    """
    return users.edit(
        call.db,
        call.request,
        user_id=call.id,
        status=call.input.status,
        details=call.input.details,
        block_at=_block_at(call.input),
    )


@api.route(
    "POST /api/v1/companies/my/users/{id}/erase",
    need=Need.USERS,
    input=Erasure,
    reply=User,
    writes=True,
    errors=[Code.USER_NOT_FOUND, Code.USER_STATUS],
)
def erase_user(call: Call[Erasure]) -> Written[User]:
    """Erase an Archived user's name, address and phone, and the comments about them

    The caller's right must have no end date. Ids and history stay.
    """
    return users.erase(call.db, call.request, user_id=call.id)


@api.route(
    "PUT /api/v1/admin/users/{id}",
    need=Need.PLATFORM,
    input=UserDetails,
    reply=User,
    statuses=(200, 201),
    writes=True,
    errors=[
        Code.COMPANY_NOT_FOUND,
        Code.IMMUTABLE_FIELD,
        Code.USER_EXISTS,
        Code.USER_STATUS,
        Code.LAST_MANAGER,
    ],
    example=_PERSON | {"companyId": examples.COMPANY},
)
def put_user(call: Call[UserDetails]) -> Written[User]:
    """Create or update a user, to mirror an outside directory"""
    details = call.input.model_dump(exclude={"block_at", "clear"})
    block_at = _block_at(call.input)
    return users.put(call.db, call.request, user_id=call.id, block_at=block_at, **details)


@api.route("GET /api/v1/admin/users", need=Need.PLATFORM, input=AnyUserQuery, reply=Page[User])
def list_all_users(call: Call[AnyUserQuery]) -> Page[User]:
    """List users across companies, platform staff included"""
    wanted = UserFilter(**call.input.filters)
    return stored_users.page(call.db, wanted, call.input.window, within=call.input.within)


@api.route(
    "GET /internal/v1/users",
    need=None,
    service_token=TokenKind.LOOKUP,
    input=LookupQuery,
    reply=FoundUser,
    errors=[Code.USER_NOT_FOUND],
    example={"companyId": examples.COMPANY, "email": _PERSON["email"]},
)
def look_up_user(call: Call[LookupQuery]) -> FoundUser:
    """Find the id that an identity provider must put into a user's token"""
    user = users.with_address(call.db, **dict(call.input))
    return FoundUser(user_id=user.user_id, status=user.status)
