"""The access report: one row for each assignment that gives access, with names."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from pydantic import Field

from pin_identity.domain.resource import Instant, Resource
from pin_identity.domain.scopes import ScopeType


@dataclass(frozen=True, kw_only=True)
class AccessFilter:
    user_id: list[UUID] | None = None
    role_id: UUID | None = None
    permission: str | None = None
    project_group_id: UUID | None = None
    project_id: UUID | None = None
    permanent: bool | None = None
    self_granted: bool | None = None
    expires_before: datetime | None = None
    at: datetime | None = None


class AccessRow(Resource):
    assignment_id: UUID
    user_id: UUID
    full_name: str
    email: str | None
    role_id: UUID
    role_code: str
    role_name: str
    permissions: list[str]
    scope_type: ScopeType
    scope_id: UUID = Field(description="The project's, the group's or the company's.")
    scope_name: str | None
    granted_at: Instant
    granted_by_user_id: UUID | None
    granted_by_name: str | None
    comment: str | None
    expires_at: Instant | None
    team_grant_id: UUID | None = Field(None, description="Null unless it comes from a team.")
    team_id: UUID | None = None
    team_name: str | None = None
    request_id: UUID | None = Field(None, description="The last request that gave or extended it.")


class AccessPage(Resource):
    items: list[AccessRow]
    next_cursor: str | None = Field(description="Follow it even if the page is short or empty.")
    unplaced: int = Field(
        description="How many assignments this page has passed over because the catalog does not "
        "know their project's group. Add it up over the pages."
    )
