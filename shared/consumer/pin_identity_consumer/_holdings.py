"""One user's assignments, indexed by scope, so that a check takes at most four lookups.

This is the rule of `decision.py` in a faster form. A property test holds the two together.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeAlias
from uuid import UUID

from pin_identity_consumer._ids import Keys

# The keys of scopes. The prefixes keep a group apart from a project that has the same id.
PLATFORM = b""
ORGANIZATIONS = Keys("organization_id", prefix=b"")
GROUPS = Keys("project_group_id", prefix=b"g")
PROJECTS = Keys("project_id", prefix=b"p")

Held: TypeAlias = "tuple[frozenset[str], bytes | None, float | None, str, Held | None]"
"""An assignment's permissions, organization, end and role, and the user's next one in that scope.

The end is in seconds since 1970. Most scopes hold one assignment, so a list for each would add a
fifth to the cache's memory.
"""
Holdings: TypeAlias = "dict[bytes | None, Held | Crowd]"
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


CROWD = 6
_MOST_PERMISSIONS_REMEMBERED = 256


class Crowd(dict[str, "Held | None"]):
    """The assignments in a scope that has more than `CROWD`, by the permission that they give.

    It sorts them for a permission when that is first asked about. Doing so for every permission
    beforehand could take megabytes for one user.
    """

    def __init__(self, everything: Held) -> None:
        self._everything = everything

    def __missing__(self, permission: str) -> "Held | None":
        found: Held | None = None
        for permissions, within, end, role, _ in _each(self._everything):
            if permission in permissions:
                found = (permissions, within, end, role, found)
        if len(self) < _MOST_PERMISSIONS_REMEMBERED:
            self[permission] = found
        return found


def sort_crowds(holdings: Holdings) -> None:
    for key, held in holdings.items():
        if isinstance(held, tuple) and sum(1 for _ in _each(held)) > CROWD:
            holdings[key] = Crowd(held)


def _each(held: "Held | None") -> Iterator[Held]:
    while held:
        yield held
        held = held[-1]


def place_of(
    type: str, organization_id: str | None, group_id: str | None, project_id: str | None
) -> tuple[bytes, bytes | None]:
    """A scope's key and organization. Raises `ValueError` for a scope that is not understood."""
    if type == "Platform":
        return PLATFORM, None
    key, organization = None, ORGANIZATIONS[organization_id]
    if type == "Project":
        key = PROJECTS[project_id]
    elif type == "ProjectGroup":
        key = GROUPS[group_id]
    elif type == "Organization":
        key = organization
    # A scope that lacks one of its ids would match every question that leaves the same id out.
    if key is None or organization is None:
        raise ValueError("The scope is of an unknown type, or lacks an id.")
    return key, organization


def any_allows(
    holdings: Holdings,
    keys: Iterable[bytes | None],
    organization: bytes | None,
    permission: str,
    now: float,
    role_check: RoleCheck | None,
) -> bool:
    """Whether an assignment in one of these scopes gives the permission in this organization."""
    for key in keys:
        if key not in holdings:
            continue
        there = holdings[key]
        held = there if isinstance(there, tuple) else there[permission]
        while held:
            permissions, within, end, role, held = held
            if (
                permission in permissions
                and (within is None or within == organization)
                and (end is None or now < end)
                and (role_check is None or role_check(role, permission))
            ):
                return True
    return False


def scopes_allowing(
    holdings: Holdings,
    organization: bytes | None,
    permission: str,
    now: float,
    role_check: RoleCheck | None,
) -> Scopes:
    def allows(*keys: bytes | None) -> bool:
        return any_allows(holdings, keys, organization, permission, now, role_check)

    def ids_of(kind: Keys) -> frozenset[UUID]:
        # All of a key but its last 16 bytes is its prefix.
        keys = (key for key in holdings if key and key[:-16] == kind.prefix and allows(key))
        return frozenset(UUID(bytes=key[-16:]) for key in keys)

    if allows(PLATFORM, organization):
        return Scopes(everywhere=True)
    return Scopes(project_group_ids=ids_of(GROUPS), project_ids=ids_of(PROJECTS))
