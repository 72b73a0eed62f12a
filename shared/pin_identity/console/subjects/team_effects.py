"""What a team's members lose and keep, with those who fare alike put together."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple
from uuid import UUID

from pin_identity.client.replies import Access
from pin_identity.console.subjects.kept import Effect, Other


class Alike(NamedTuple):
    # It is the first person's, and stands for them all.
    effect: Effect
    user_ids: list[UUID]


def alike(effects: Iterable[Effect]) -> list[Alike]:
    """Most members have only what the team gave them, so this is far shorter than one for each."""
    groups: dict[Hashable, Alike] = {}
    for effect in effects:
        others = (effect.kept, effect.kept_below, effect.returning, effect.may_return)
        shown = tuple(tuple(map(_as_shown, each)) for each in others)
        key = (effect.access.team_grant_id, effect.is_certain, shown)
        groups.setdefault(key, Alike(effect, [])).user_ids.append(effect.access.user_id)
    return sorted(groups.values(), key=_role_and_place)


def _role_and_place(group: Alike) -> tuple[str, str]:
    return group.effect.access.role_name, group.effect.access.scope_name or ""


def _as_shown(other: Other) -> Hashable:
    source = other.source
    if isinstance(source, Access):
        return source.role_id, source.scope_id, source.team_id, source.expires_at
    return source.scheduled_grant_id
