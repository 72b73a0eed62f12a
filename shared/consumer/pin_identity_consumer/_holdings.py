"""One user's assignments, indexed by scope, so that a check takes at most four lookups.

This is the rule of `decision.py` in a faster form. A property test holds the two together.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import TypeAlias
from uuid import UUID

from pin_identity_consumer._ids import as_optional_bytes
from pin_identity_consumer.scopes import ScopeType

# A scope's key is a letter for its type, followed by its ids. That takes a third of the memory of
# a tuple of ids, and Python hashes it only once.
_PLATFORM, _ORGANIZATION, _GROUP, _PROJECT = b"", b"o", b"g", b"p"

Held: TypeAlias = "tuple[frozenset[str], datetime | None, str, Held | None]"
"""An assignment's permissions, end and role, and then the user's next assignment in that scope.

Most scopes hold one assignment, and a list for each would add a third to the cache's memory.
"""
Holdings: TypeAlias = dict[bytes, Held]
RoleCheck: TypeAlias = Callable[[str, str], bool]
"""Whether the role with this code still has this permission, according to a mark."""


@dataclass(frozen=True, slots=True)
class Scopes:
    """Where, in one organization, a user may do something. It is false if that is nowhere."""

    everywhere: bool = False
    """All of the organization. The two sets are then empty."""
    project_group_ids: frozenset[UUID] = frozenset()
    """These groups, with every project in them."""
    project_ids: frozenset[UUID] = frozenset()
    """These projects, whichever group they are in."""

    def __bool__(self) -> bool:
        return bool(self.everywhere or self.project_group_ids or self.project_ids)


def scope_key(
    type: str, organization: bytes | None, group: bytes | None, project: bytes | None
) -> bytes | None:
    """None for an unknown type, or a scope that lacks one of its ids."""
    if organization and project and type == ScopeType.PROJECT:
        return _PROJECT + organization + project
    if organization and group and type == ScopeType.PROJECT_GROUP:
        return _GROUP + organization + group
    if organization and type == ScopeType.ORGANIZATION:
        return _ORGANIZATION + organization
    return _PLATFORM if type == ScopeType.PLATFORM else None


# Reading three ids would take half of a check's time, and the same paths keep coming. The memory
# of these takes up to 12 MB.
@lru_cache(maxsize=16_384)
def read_path(
    organization_id: UUID | str | None,
    project_group_id: UUID | str | None,
    project_id: UUID | str | None,
) -> tuple[bytes | None, tuple[bytes, ...]]:
    """The path's organization, and the keys of all the scopes that cover the path."""
    organization = as_optional_bytes("organization_id", organization_id)
    group = as_optional_bytes("project_group_id", project_group_id)
    project = as_optional_bytes("project_id", project_id)
    if not organization:
        return None, (_PLATFORM,)
    keys = [_ORGANIZATION + organization, _PLATFORM]
    if group:
        keys.append(_GROUP + organization + group)
    if project:
        keys.append(_PROJECT + organization + project)
    return organization, tuple(keys)


def any_allows(
    holdings: Holdings,
    keys: tuple[bytes, ...],
    permission: str,
    now: datetime,
    role_check: RoleCheck | None,
) -> bool:
    """Whether an assignment in one of these scopes gives the permission now."""
    for key in keys:
        held = holdings.get(key)
        while held:
            permissions, expires_at, role, held = held
            if (
                permission in permissions
                and (expires_at is None or now < expires_at)
                and (role_check is None or role_check(role, permission))
            ):
                return True
    return False


def scopes_allowing(
    holdings: Holdings,
    organization: bytes | None,
    permission: str,
    now: datetime,
    role_check: RoleCheck | None,
) -> Scopes:
    def allows(*keys: bytes) -> bool:
        return any_allows(holdings, keys, permission, now, role_check)

    def ids_after(prefix: bytes) -> frozenset[UUID]:
        keys = (key for key in holdings if key.startswith(prefix) and allows(key))
        return frozenset(UUID(bytes=key.removeprefix(prefix)) for key in keys)

    if not organization:
        return Scopes(everywhere=allows(_PLATFORM))
    if allows(_PLATFORM, _ORGANIZATION + organization):
        return Scopes(everywhere=True)
    return Scopes(False, ids_after(_GROUP + organization), ids_after(_PROJECT + organization))
