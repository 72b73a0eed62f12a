"""What a person loses when some of their access is taken away, and what they keep by another path.

Nothing here calls the API: `holdings.read` gathers the facts. The macro `effect` in
`access/parts.html` shows the result.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple
from uuid import UUID

from pin_identity.client.replies import Access
from pin_identity.client.schedules import ScheduledGrant
from pin_identity.domain.scopes import ScopeType

Source = Access | ScheduledGrant


class Other(NamedTuple):
    """Other access, and those of the permissions in question that it gives."""

    source: Source
    permissions: list[str]


class Effect(NamedTuple):
    """What follows from taking one access away."""

    access: Access
    # The permissions that nothing else gives in the whole of its place.
    lost: list[str]
    # If it is false, access that could not be judged may give some of `lost`.
    is_certain: bool
    # What goes on giving some of its permissions in the whole of its place, the longest first.
    kept: list[Other]
    # What goes on giving some of `lost`, but only in a group or a project inside its place.
    kept_below: list[Other]
    # Scheduled grants that will give some of `lost` again, and those that could not be judged.
    returning: list[Other]
    may_return: list[Other]
    # If it is false, there may be more such scheduled grants.
    knows_schedule: bool


class _Reach(Enum):
    """How much of one place another covers."""

    WHOLE = auto()
    PART = auto()
    NONE = auto()
    UNKNOWN = auto()


@dataclass(frozen=True)
class Holdings:
    """What some people have in force, and what is scheduled for them."""

    access: Sequence[Access]
    scheduled: Sequence[ScheduledGrant] = ()
    # Each project's group, or None if it is in none. A project that is missing may be in any.
    groups: Mapping[UUID, UUID | None] = field(default_factory=dict)
    # Whether the two lists are known to be whole.
    has_all_access: bool = True
    has_all_scheduled: bool = True

    def without(self, assignment_ids: Collection[UUID]) -> dict[UUID, Effect]:
        """The effect of taking all of these away together. One that is not in force has none."""
        staying = [each for each in self.access if each.assignment_id not in assignment_ids]
        staying.sort(key=_how_long, reverse=True)
        going = (each for each in self.access if each.assignment_id in assignment_ids)
        return {each.assignment_id: self._effect(each, staying) for each in going}

    def _effect(self, going: Access, staying: Sequence[Access]) -> Effect:
        others = defaultdict(list)
        for each in staying:
            if each.user_id == going.user_id:
                others[self._reach(each, going)].append(each)
        kept = _giving(others[_Reach.WHOLE], going.permissions)
        lost = [code for code in going.permissions if not any(code in o.permissions for o in kept)]
        returning = list(self._returning(going, lost)) if lost else []
        return Effect(
            going,
            lost,
            is_certain=self.has_all_access and not _giving(others[_Reach.UNKNOWN], lost),
            kept=kept,
            kept_below=_giving(others[_Reach.PART], lost),
            returning=[other for other, is_certain in returning if is_certain],
            may_return=[other for other, is_certain in returning if not is_certain],
            knows_schedule=self.has_all_scheduled or not lost,
        )

    def _returning(self, going: Access, lost: list[str]) -> Iterator[tuple[Other, bool]]:
        """A scheduled role's permissions are known only if one of these people holds that role."""
        roles = {each.role_id: each.permissions for each in self.access}
        for grant in sorted(self.scheduled, key=lambda grant: grant.starts_at):
            reach = self._reach(grant, going)
            if grant.user_id != going.user_id or reach is _Reach.NONE:
                continue
            if grant.role_id not in roles:
                yield Other(grant, []), False
            elif shared := [code for code in lost if code in roles[grant.role_id]]:
                yield Other(grant, shared), reach is not _Reach.UNKNOWN

    def _reach(self, other: Source, going: Access) -> _Reach:
        type_, id_ = other.scope_type, other.scope_id
        own_type, own_id = going.scope_type, going.scope_id
        if type_ == ScopeType.ORGANIZATION or (type_, id_) == (own_type, own_id):
            return _Reach.WHOLE
        if own_type == ScopeType.ORGANIZATION:
            return _Reach.PART
        if type_ == own_type:
            return _Reach.NONE
        is_above = type_ == ScopeType.PROJECT_GROUP
        project, group = (own_id, id_) if is_above else (id_, own_id)
        if project is None or project not in self.groups:
            return _Reach.UNKNOWN
        if self.groups[project] != group:
            return _Reach.NONE
        return _Reach.WHOLE if is_above else _Reach.PART


def _giving(sources: Sequence[Access], permissions: Sequence[str]) -> list[Other]:
    wanted = set(permissions)
    others = (Other(each, sorted(wanted.intersection(each.permissions))) for each in sources)
    return [other for other in others if other.permissions]


def _how_long(access: Access) -> float:
    return access.expires_at.timestamp() if access.expires_at else float("inf")
