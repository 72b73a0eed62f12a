"""A cache for your own tests. It needs no broker, and decides by the same code as a real one."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any
from uuid import UUID

from pin_identity_consumer._cache import AccessCache
from pin_identity_consumer._ids import as_bytes
from pin_identity_consumer.errors import StaleCacheError
from pin_identity_consumer.scopes import ScopeType

__all__ = ["CacheForTests", "cache_with"]


class CacheForTests(AccessCache):
    """Starts with nobody having access. Each change returns the user's new access version."""

    def __init__(self, *, clock: Callable[[], datetime] | None = None) -> None:
        super().__init__(clock=clock)
        self._granted: dict[UUID, list[tuple[dict[str, Any], list[str]]]] = {}

    def grant(
        self,
        user_id: UUID | str,
        permissions: str | Iterable[str],
        *,
        organization_id: UUID | str | None,
        project_group_id: UUID | str | None = None,
        project_id: UUID | str | None = None,
        expires_at: datetime | None = None,
    ) -> int:
        """Add to what the user has, in the narrowest scope that is named.

        With `organization_id=None` that is the whole platform.
        """
        user, names = _as_uuid("user_id", user_id), _as_names(permissions)
        if expires_at is not None and not (isinstance(expires_at, datetime) and expires_at.tzinfo):
            raise ValueError(f"expires_at must be a datetime with a time zone, not {expires_at!r}.")
        assignment = _scope(organization_id, project_group_id, project_id)
        with self._changed:
            self._granted.setdefault(user, []).append(
                (assignment | {"expiresAt": expires_at}, names)
            )
            return self._publish(user)

    def revoke(self, user_id: UUID | str) -> int:
        """Take away all that the user has."""
        user = _as_uuid("user_id", user_id)
        with self._changed:
            self._granted[user] = []
            return self._publish(user)

    @contextmanager
    def stale(self) -> Iterator[None]:
        """Inside the block the cache refuses to answer, as one that has lost its broker does."""
        before, self._feed = self._feed, _Outage()
        try:
            yield
        finally:
            self._feed = before

    def _publish(self, user: UUID) -> int:
        granted = {f"role-{number}": each for number, each in enumerate(self._granted[user])}
        version = max(self._version_of(str(user)), 0) + 1
        self.apply(
            {
                "userId": user,
                "version": version,
                "activeAssignments": [
                    assignment | {"roleCode": role} for role, (assignment, _) in granted.items()
                ],
                "rolePermissions": {role: names for role, (_, names) in granted.items()},
            }
        )
        return version


def cache_with(
    user_id: UUID | str,
    permissions: str | Iterable[str],
    *,
    organization_id: UUID | str | None,
    project_group_id: UUID | str | None = None,
    project_id: UUID | str | None = None,
    expires_at: datetime | None = None,
    clock: Callable[[], datetime] | None = None,
) -> CacheForTests:
    """A cache with this one grant. Add more with its `grant`, which takes the same arguments."""
    cache = CacheForTests(clock=clock)
    cache.grant(
        user_id,
        permissions,
        organization_id=organization_id,
        project_group_id=project_group_id,
        project_id=project_id,
        expires_at=expires_at,
    )
    return cache


class _Outage:
    """Stands in for the threads of a cache that cannot reach Kafka."""

    def check(self) -> None:
        raise StaleCacheError("A test has made this cache stale.")

    def wait_until_current(self, timeout: float) -> bool:
        return False

    def why_no_newer_mark(self) -> str:
        return "a test has made this cache stale"

    def close(self) -> None:
        pass


def _as_uuid(name: str, id: UUID | str) -> UUID:
    return UUID(bytes=as_bytes(name, id))


def _as_names(permissions: object) -> list[str]:
    names: list[Any] = [permissions]
    if isinstance(permissions, Iterable) and not isinstance(permissions, str):
        names = list(permissions)
    if not all(isinstance(name, str) and re.fullmatch(r"[^\s,]+", name) for name in names):
        raise ValueError(
            f"permissions must be a permission, or a list of them, not {permissions!r:.120}."
        )
    return names


def _scope(
    organization_id: UUID | str | None,
    project_group_id: UUID | str | None,
    project_id: UUID | str | None,
) -> dict[str, Any]:
    levels = [
        (ScopeType.ORGANIZATION, "organization_id", "organizationId", organization_id),
        (ScopeType.PROJECT_GROUP, "project_group_id", "projectGroupId", project_group_id),
        (ScopeType.PROJECT, "project_id", "projectId", project_id),
    ]
    narrowest, ids = ScopeType.PLATFORM, {}
    for type_, name, field, id_ in levels:
        ids[field] = None if id_ is None else _as_uuid(name, id_)
        if id_ is not None:
            narrowest = type_
    if organization_id is None and narrowest is not ScopeType.PLATFORM:
        raise ValueError("A grant on a group or a project needs its organization_id.")
    return {"scopeType": narrowest, "scopeIds": ids}
