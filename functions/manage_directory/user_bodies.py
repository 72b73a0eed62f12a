"""The bodies that invite, edit and mirror a user."""

from collections.abc import Iterable
from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from pin_identity.domain.directory import UserStatus
from pin_identity.domain.resource import fold_name
from pin_identity.runtime import unknown_fields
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
    any_case,
    fault,
)
from pin_identity.services.users import Unchanged

Status = Annotated[UserStatus, any_case(UserStatus)]
_BLOCK_AT = "A leaver's date: they are blocked at this instant."
_PROBABLY_MEANT = {
    "blockAt": "^block(ed)?(at|on|date|from|after)$|^(leaving|termination|end)date$|^lastday$",
    "status": "^(is)?(active|blocked|enabled|disabled|archived|suspended|state)$|accountenabled",
    "fullName": "^(display)?name$",
    "email": "mail(address)?$",
    "phone": "phone|^mobile$",
}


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
        """Making a Blocked user Active gives access back, and removing their date prolongs it."""
        if statuses := _folded(given.get("status", ())):
            return fold_name(UserStatus.ACTIVE) in statuses
        lists = (each for each in given.get("clear", ()) if isinstance(each, list))
        return any(fold_name(Removable.BLOCK_AT) in _folded(each) for each in lists)


def wanted_block_at(body: UserEdit | UserDetails) -> datetime | Unchanged | None:
    return None if Removable.BLOCK_AT in (body.clear or ()) else body.block_at or Unchanged.DATE


def _folded(values: Iterable[object]) -> set[str]:
    return {fold_name(each.strip()) for each in values if isinstance(each, str)}
