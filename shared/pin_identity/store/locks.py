"""Advisory locks, each held until its transaction ends.

Take locks in this order, and none can deadlock: idempotency key, company, role, user, assignment.
The last two are row locks, always FOR NO KEY UPDATE: FOR UPDATE also blocks foreign-key checks.
"""

from hashlib import blake2b
from uuid import UUID

from pin_identity.store.database import Database, Pending, scalar


def key(*parts: object) -> int:
    digest = blake2b(" ".join(map(str, ("pin-identity", *parts))).encode(), digest_size=8)
    return int.from_bytes(digest.digest(), signed=True)


def idempotency_key(db: Database, idempotency_key: UUID, user_id: UUID) -> None:
    _exclusive(db, key("idempotency key", user_id, idempotency_key))


def company(db: Database, company_id: UUID | None) -> None:
    """Serializes whatever could remove a last manager or claim a name. `None` is the platform."""
    _exclusive(db, key("company", company_id))


def role_for_grant(db: Database, role_id: UUID) -> None:
    """Unlike a shared row lock, this one queues behind a waiting edit, and cannot starve it."""
    db.execute("SELECT pg_advisory_xact_lock_shared(%(key)s::bigint)", key=key("role", role_id))


def role_for_edit(db: Database, role_id: UUID) -> None:
    _exclusive(db, key("role", role_id))


def try_relay(db: Database) -> Pending[bool]:
    return db.query("SELECT pg_try_advisory_xact_lock(%(key)s::bigint)", scalar, key=key("relay"))


def _exclusive(db: Database, number: int) -> None:
    db.execute("SELECT pg_advisory_xact_lock(%(key)s::bigint)", key=number)
