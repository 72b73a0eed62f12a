"""The table `idempotency_keys`: the first reply to each keyed write."""

from datetime import timedelta
from typing import Any, NamedTuple
from uuid import UUID

from pin_identity.store.database import Database, Pending, as_json, scalar

KEPT_FOR = timedelta(days=7)


class Key(NamedTuple):
    """A key belongs to a caller and a company."""

    idempotency_key: UUID
    user_id: UUID
    company_id: UUID | None


class Stored(NamedTuple):
    fingerprint: str
    status: int
    body: dict[str, Any]


def find_all(db: Database, idempotency_key: UUID, user_id: UUID) -> Pending[dict[Key, Stored]]:
    """The key's use in each company: an administrator's is not known until they are signed in."""
    return db.query(
        """SELECT company_id, fingerprint, status, body FROM identity.idempotency_keys
        WHERE idempotency_key = %(key)s AND user_id = %(user_id)s""",
        lambda rows: {
            Key(idempotency_key, user_id, row.pop("company_id")): Stored(**row) for row in rows
        },
        key=idempotency_key,
        user_id=user_id,
    )


def insert(db: Database, key: Key, stored: Stored) -> None:
    db.execute(
        """INSERT INTO identity.idempotency_keys (
            idempotency_key, user_id, company_id, fingerprint, status, body)
        VALUES (
            %(idempotency_key)s, %(user_id)s, %(company_id)s, %(fingerprint)s, %(status)s,
            %(body)s::json)""",
        **key._asdict(),
        **stored._asdict() | {"body": as_json(stored.body)},
    )


def prune(db: Database, limit: int) -> Pending[int]:
    return db.query(
        """WITH pruned AS (
            DELETE FROM identity.idempotency_keys WHERE ctid = ANY (ARRAY(
                SELECT ctid FROM identity.idempotency_keys
                WHERE created_at < statement_timestamp() - %(kept_for)s
                ORDER BY created_at LIMIT %(limit)s FOR UPDATE SKIP LOCKED))
            RETURNING 1)
        SELECT count(*) FROM pruned""",
        scalar,
        kept_for=KEPT_FOR,
        limit=limit,
    )
