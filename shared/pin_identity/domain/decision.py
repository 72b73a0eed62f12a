"""The decision rule, which the service and the consumer library share."""

from collections.abc import Container, Iterable, Iterator
from datetime import datetime
from typing import Protocol, TypeVar

from pin_identity.domain.scopes import Path, Scope


class Entitlement(Protocol):
    """What the rule needs to know of an Active assignment of an Active role."""

    @property
    def scope(self) -> Scope: ...
    @property
    def permissions(self) -> Container[str]: ...
    @property
    def expires_at(self) -> datetime | None: ...


E = TypeVar("E", bound=Entitlement)


def has_ended(expires_at: datetime | None, now: datetime) -> bool:
    """Access ends at `expires_at` exactly, whether or not the expiry job has run."""
    return expires_at is not None and expires_at <= now


def allowing(entitlements: Iterable[E], permission: str, path: Path, now: datetime) -> Iterator[E]:
    """Yield each entitlement that allows `permission`, given in lower case, at `path`."""
    for entitlement in entitlements:
        if (
            permission in entitlement.permissions
            and entitlement.scope.covers(path)
            and not has_ended(entitlement.expires_at, now)
        ):
            yield entitlement
