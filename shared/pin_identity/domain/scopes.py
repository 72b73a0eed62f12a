"""Where a role holds: Platform ⊃ Organization ⊃ ProjectGroup ⊃ Project."""

from enum import StrEnum
from typing import NamedTuple
from uuid import UUID

from pin_identity.domain.errors import Code, Refusal


class ScopeType(StrEnum):
    PLATFORM = "Platform"
    ORGANIZATION = "Organization"
    PROJECT_GROUP = "ProjectGroup"
    PROJECT = "Project"


class Path(NamedTuple):
    """Where a resource is. With no organization it is the platform itself."""

    organization_id: UUID | None = None
    project_group_id: UUID | None = None
    project_id: UUID | None = None


class Scope(NamedTuple):
    """A Project scope does not record its group: chessboard can move a project at any time."""

    type: ScopeType
    organization_id: UUID | None = None
    project_group_id: UUID | None = None
    project_id: UUID | None = None

    def covers(self, path: Path) -> bool:
        type_, organization_id, group_id, project_id = self
        if organization_id != path.organization_id:
            return type_ is ScopeType.PLATFORM
        if type_ is ScopeType.PROJECT:
            return project_id == path.project_id
        return type_ is not ScopeType.PROJECT_GROUP or group_id == path.project_group_id

    @property
    def path(self) -> Path:
        """The scope as a place, as far as it is known without chessboard."""
        return Path(self.organization_id, self.project_group_id, self.project_id)


PLATFORM = Scope(ScopeType.PLATFORM)


class Placement(NamedTuple):
    """Chessboard's word on a project or a group: whose it is, and a project's group."""

    company_id: UUID
    project_group_id: UUID | None = None


class Lookup(NamedTuple):
    """What chessboard said before a transaction. A failure counts only if the answer is needed."""

    placement: Placement | None = None
    failure: str | None = None

    def owner(self) -> UUID | None:
        """The company whose project or group it is, or `None` if there is no such thing."""
        if self.failure:
            raise Refusal(Code.UNAVAILABLE, self.failure)
        return self.placement.company_id if self.placement else None

    def within(self, company_id: UUID | None) -> Placement | None:
        """The placement, if the project or group exists and is this company's."""
        return self.placement if self.owner() == company_id else None


NOT_ASKED = Lookup(failure="The caller's rights changed while the request was under way.")
