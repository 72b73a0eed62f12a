"""The table `scim_tokens`."""

from collections.abc import Collection
from datetime import timedelta
from uuid import UUID

from pin_identity.domain.pages import Page, Window
from pin_identity.domain.scim_tokens import ScimToken, ScimTokenStatus
from pin_identity.store.database import Database, Deferred
from pin_identity.store.locks import SKIPPING_THE_BUSY
from pin_identity.store.pages import given_filters, read_page, search_pattern
from pin_identity.store.rows import as_array, one, scalar

_SELECT = """
    SELECT token_id, company_id, name, status, sponsor_user_id, created_by_user_id, created_at,
        last_used_at, ended_at, ended_by_user_id
    FROM identity.scim_tokens"""
# A sync sends many requests a second, and they must not all write this one row.
_USE_NOTED_EVERY = timedelta(minutes=10)


def find(db: Database, token_id: UUID, *, company_id: UUID) -> ScimToken | None:
    sql = f"{_SELECT} WHERE token_id = %(id)s AND company_id = %(company_id)s"
    return db.query(sql, one(ScimToken), id=token_id, company_id=company_id)


def use(db: Database, token_hash: str) -> Deferred[ScimToken | None]:
    """Find the Active token with this hash, and note that it is in use."""
    this_one = "token_hash = %(hash)s AND status = 'Active'"
    return db.defer(
        f"""WITH noted AS (
            UPDATE identity.scim_tokens SET last_used_at = statement_timestamp() WHERE token_id = (
                SELECT token_id FROM identity.scim_tokens WHERE {this_one}
                  AND coalesce(last_used_at < statement_timestamp() - %(every)s, true)
                {SKIPPING_THE_BUSY}))
        {_SELECT} WHERE {this_one}""",
        one(ScimToken),
        hash=token_hash,
        every=_USE_NOTED_EVERY,
    )


def count_active(db: Database, company_id: UUID | None) -> int:
    sql = """SELECT count(*) FROM identity.scim_tokens
        WHERE company_id = %(id)s AND status = 'Active'"""
    return int(db.query(sql, scalar, id=company_id))


def names(db: Database, token_ids: Collection[UUID]) -> dict[UUID, str]:
    return db.query(
        "SELECT token_id, name FROM identity.scim_tokens WHERE token_id = ANY (%(ids)s::uuid[])",
        lambda rows: {row["token_id"]: row["name"] for row in rows},
        ids=as_array(token_ids),
    )


def insert(db: Database, token: ScimToken, token_hash: str) -> None:
    db.execute(
        """INSERT INTO identity.scim_tokens (
            token_id, company_id, name, token_hash, status, sponsor_user_id, created_by_user_id,
            created_at)
        VALUES (
            %(token_id)s, %(company_id)s, %(name)s, %(token_hash)s, %(status)s, %(sponsor_user_id)s,
            %(created_by_user_id)s, %(created_at)s)""",
        **dict(token),
        token_hash=token_hash,
    )


def update(db: Database, token: ScimToken) -> None:
    db.execute(
        """UPDATE identity.scim_tokens
        SET status = %(status)s, sponsor_user_id = %(sponsor_user_id)s, ended_at = %(ended_at)s,
            ended_by_user_id = %(ended_by_user_id)s
        WHERE token_id = %(token_id)s""",
        **dict(token),
    )


def page(
    db: Database,
    status: ScimTokenStatus | None,
    window: Window,
    *,
    company_id: UUID,
    search: str | None = None,
) -> "Page[ScimToken]":
    values = {"company_id": company_id, "status": status, "search": search_pattern(search)}
    return read_page(
        db,
        ScimToken,
        _SELECT,
        where=[
            "company_id = %(company_id)s",
            *given_filters(
                {"status": "status = %(status)s", "search": "name ~ %(search)s"}, values
            ),
        ],
        order=("created_at", "token_id"),
        values=values,
        window=window,
    )
