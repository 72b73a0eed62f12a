"""What one person holds in and around a place, for whoever asks for more or decides on that."""

from dataclasses import dataclass
from uuid import UUID

from pin_identity.client.replies import Access
from pin_identity.console.visit import Visit
from pin_identity.domain import limits
from pin_identity.domain.scopes import ScopeType

_DEPTH: dict[str, int] = {
    ScopeType.ORGANIZATION: 0,
    ScopeType.PROJECT_GROUP: 1,
    ScopeType.PROJECT: 2,
}


@dataclass(frozen=True)
class HeldThere:
    # In the place itself, or in one that contains it.
    covering: list[Access]
    # In a part of the place.
    inside: list[Access]
    # There is more than one call could read.
    is_cut: bool

    def of_role(self, role_id: UUID) -> list[Access]:
        return [access for access in self.covering if access.role_id == role_id]


def held_there(visit: Visit, user_id: UUID, scope_type: str, scope_id: UUID | None) -> HeldThere:
    """It makes one call. The API refuses it to someone else who may not read that place."""
    page = visit.api.list_access(
        company=visit.company,
        user_id=user_id,
        project_group_id=scope_id if scope_type == ScopeType.PROJECT_GROUP else None,
        project_id=scope_id if scope_type == ScopeType.PROJECT else None,
    ).page(rows=limits.PAGE_ROWS)
    return HeldThere(
        covering=[row for row in page.items if _DEPTH[row.scope_type] <= _DEPTH[scope_type]],
        inside=[row for row in page.items if _DEPTH[row.scope_type] > _DEPTH[scope_type]],
        is_cut=page.next_cursor is not None,
    )
