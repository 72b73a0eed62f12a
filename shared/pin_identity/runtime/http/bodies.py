"""The bodies that several functions take: a grant, a revoke, an adoption and a change of term."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from pin_identity.domain.scopes import Scope, ScopeType
from pin_identity.runtime import unknown_fields
from pin_identity.runtime.inputs import (
    AccessInput,
    Comment,
    Given,
    Id,
    Input,
    Instant,
    Objection,
    any_case,
    fault,
)


class RoleInScope(AccessInput):
    role_id: Id
    scope_type: Annotated[ScopeType, any_case(ScopeType)]
    project_group_id: Id | None = None
    project_id: Id | None = None

    @model_validator(mode="after")
    def _has_exactly_the_id_that_its_type_needs(self) -> Self:
        """Project needs `projectId`, ProjectGroup `projectGroupId`, and others neither (INV-R4)."""
        for name, id_, type_ in (
            ("projectId", self.project_id, ScopeType.PROJECT),
            ("projectGroupId", self.project_group_id, ScopeType.PROJECT_GROUP),
        ):
            if (id_ is None) == (self.scope_type is type_):
                rule = "is required" if id_ is None else "must be left out"
                raise fault(name, f"{rule} when scopeType is {self.scope_type}")
        return self

    @property
    def scope(self) -> Scope:
        """The scope without its organization, which a caller never chooses."""
        return Scope(self.scope_type, None, self.project_group_id, self.project_id)


class _ForUser(AccessInput):
    user_id: Id


# The last base's fields come first. Idempotency keys hash the fields in their order.
class Grant(RoleInScope, _ForUser):
    expires_at: Instant | None = Field(None, description="Leave it out for permanent access.")
    comment: Comment | None = None


class Revoke(Input):
    comment: Comment | None = None


class Adoption(AccessInput):
    comment: Comment | None = None

    @classmethod
    def objections(cls, given: Given) -> list[Objection]:
        return [unknown_fields.in_an_adoption, *super().objections(given)]


class TermChange(AccessInput):
    expires_at: Instant | None = Field(description="A future instant, or null for permanent.")
    comment: Comment | None = None
