"""The table `users`."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple
from uuid import UUID

from pin_identity.domain.directory import User, UserStatus
from pin_identity.domain.pages import Page, Window
from pin_identity.store.database import Database, Pending, Row, one, scalar
from pin_identity.store.pages import read_page

_SELECT = """
    SELECT user_id, company_id, full_name, email, phone, status, access_version, created_at
    FROM identity.users"""


class Locked(NamedTuple):
    user: User
    access_version: int


@dataclass(frozen=True, kw_only=True)
class UserFilter:
    company_id: UUID | None = None
    user_id: Sequence[UUID] | None = None
    status: UserStatus | None = None
    search: str | None = None


def find(db: Database, user_id: UUID) -> Pending[User | None]:
    return db.query(f"{_SELECT} WHERE user_id = %(id)s", one(User), id=user_id)


def lock(db: Database, user_id: UUID, *, within: UUID | None) -> Pending[Locked | None]:
    """Wait for the user's row. `within` a company, another company's user is not even locked."""

    def read(rows: list[Row]) -> Locked | None:
        return Locked(User.model_validate(rows[0]), rows[0]["access_version"]) if rows else None

    return db.query(
        f"""{_SELECT}
        WHERE user_id = %(id)s AND (%(within)s::uuid IS NULL OR company_id = %(within)s)
        FOR NO KEY UPDATE""",
        read,
        id=user_id,
        within=within,
    )


def is_email_taken(db: Database, user: User) -> Pending[bool]:
    return db.query(
        """SELECT EXISTS (
            SELECT FROM identity.users
            WHERE folded_email = %(folded_email)s
              AND company_id IS NOT DISTINCT FROM %(company_id)s AND user_id <> %(user_id)s)""",
        scalar,
        **_columns(user),
    )


def insert(db: Database, user: User) -> Pending[bool]:
    """False if a rival took the id first."""
    return db.query(
        """INSERT INTO identity.users (
            user_id, company_id, full_name, email, phone, folded_name, folded_email, status,
            access_version)
        VALUES (
            %(user_id)s, %(company_id)s, %(full_name)s, %(email)s, %(phone)s, %(folded_name)s,
            %(folded_email)s, %(status)s,
            coalesce(
                (SELECT access_version FROM identity.lost_users WHERE user_id = %(user_id)s), 0))
        ON CONFLICT DO NOTHING
        RETURNING user_id""",
        bool,
        **_columns(user),
    )


def update(db: Database, user: User) -> None:
    db.execute(
        """UPDATE identity.users
        SET full_name = %(full_name)s, email = %(email)s, phone = %(phone)s, status = %(status)s,
            folded_name = %(folded_name)s, folded_email = %(folded_email)s
        WHERE user_id = %(user_id)s""",
        **_columns(user),
    )


def page(db: Database, wanted: UserFilter, window: Window) -> "Page[User]":
    return read_page(
        db,
        User,
        _SELECT,
        order=("created_at", "user_id"),
        conditions={
            "company_id": "company_id = %(company_id)s",
            "user_id": "user_id = ANY (%(user_id)s)",
            "status": "status = %(status)s",
            # Unlike LIKE, strpos gives no character a meaning.
            "search": """(strpos(folded_name, %(search)s) > 0
                OR strpos(folded_email, %(search)s) > 0)""",
        },
        values=vars(wanted) | {"search": _fold(wanted.search)},
        window=window,
    )


def _columns(user: User) -> Row:
    return dict(user, folded_name=_fold(user.full_name), folded_email=_fold(user.email))


def _fold(text: str | None) -> str | None:
    return text and unicodedata.normalize("NFC", text.casefold())
