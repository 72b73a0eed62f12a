"""The people for whom a scheduled grant or an eligibility acts.

Such a thing gives access only while its sponsor could, so their rights are read as a caller's are.
"""

from collections.abc import Collection
from uuid import UUID

from pin_identity.domain.authority import Caller
from pin_identity.services.write.change import Change
from pin_identity.store.access import PermissionCache

SponsorKey = tuple[UUID, UUID]
"""A user, and the company in which they act. A platform administrator may act in several."""


def read(change: Change, keys: Collection[SponsorKey]) -> dict[SponsorKey, Caller]:
    """Their rights as they are after the change's last lock. One who is Blocked has none."""
    change.now  # noqa: B018 - Reading the clock ends the taking of locks.
    access = PermissionCache().read(change.db, {user_id for user_id, _ in keys})
    return {key: Caller(access[key[0]], key[1]) for key in keys}
