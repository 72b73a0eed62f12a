"""The table `access_reviews`."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from pin_identity.domain.pages import Page, Window
from pin_identity.domain.reviews import Review, ReviewStatus
from pin_identity.store.database import Database
from pin_identity.store.pages import read_page, search_pattern
from pin_identity.store.rows import Row, as_array, column, one, scalar

_SELECT = """
    SELECT review_id, name, status, due_at, if_unanswered, reviewer_user_ids, role_id,
        (SELECT code FROM identity.roles WHERE role_id = r.role_id) AS role_code, scope_type,
        company_id AS scope_organization_id, scope_project_group_id, scope_project_id,
        json_build_object('items', item_count, 'keep', keep_count, 'revoke', revoke_count,
            'undecided', item_count - keep_count - revoke_count) AS progress,
        unplaced, opened_at, opened_by_user_id, closed_at, closed_by_user_id, completed_at, outcomes
    FROM identity.access_reviews r"""
_IS_NAMED = "%(viewer_id)s = ANY (reviewer_user_ids)"
_IS_SEEN = f"({_IS_NAMED} OR %(reads)s::uuid[] IS NULL OR scope_ids && %(reads)s::uuid[])"
_IS_MINE = f"""({_IS_NAMED} OR reviewer_user_ids = '{{}}'
    AND (%(manages)s::uuid[] IS NULL OR scope_ids && %(manages)s::uuid[]))"""
# Saying both lets the index of unfinished reviews serve.
_IS_OPEN = "completed_at IS NULL AND status = 'Open'"


class Viewer(NamedTuple):
    """A caller, with the ids of the groups and projects that they reach. `None` is all of them."""

    user_id: UUID
    company_id: UUID
    reads: Collection[UUID] | None
    manages: Collection[UUID] | None

    @property
    def parameters(self) -> Row:
        return {
            "viewer_id": self.user_id,
            "company_id": self.company_id,
            "reads": None if self.reads is None else as_array(self.reads),
            "manages": None if self.manages is None else as_array(self.manages),
        }


def read(db: Database, review_id: UUID) -> Review:
    found = db.query(f"{_SELECT} WHERE review_id = %(id)s", one(Review), id=review_id)
    assert found, "reviews are never deleted"
    return found


def find(db: Database, review_id: UUID, viewer: Viewer) -> Review | None:
    return db.query(
        f"{_SELECT} WHERE review_id = %(id)s AND company_id = %(company_id)s AND {_IS_SEEN}",
        one(Review),
        id=review_id,
        **viewer.parameters,
    )


def page(
    db: Database,
    viewer: Viewer,
    window: Window,
    *,
    status: ReviewStatus | None,
    mine: bool | None,
    search: str | None = None,
) -> "Page[Review]":
    where = ["company_id = %(company_id)s", _IS_SEEN]
    if status:
        where.append(_IS_OPEN if status is ReviewStatus.OPEN else "status = 'Closed'")
    if mine is not None:
        where.append(f"{_IS_MINE} = %(mine)s")
    if search:
        where.append("name ~ %(search)s")
    return read_page(
        db,
        Review,
        _SELECT,
        where=where,
        order=("opened_at", "review_id"),
        values=viewer.parameters | {"mine": mine, "search": search_pattern(search)},
        window=window,
    )


def count_open(db: Database, company_id: UUID) -> int:
    sql = f"SELECT FROM identity.access_reviews WHERE company_id = %(id)s AND {_IS_OPEN}"
    return db.query(sql, len, id=company_id)


def insert(db: Database, review: Review, *, scope_ids: Collection[UUID]) -> None:
    db.execute(
        """INSERT INTO identity.access_reviews (
            review_id, company_id, name, status, due_at, if_unanswered, reviewer_user_ids, role_id,
            scope_type, scope_project_group_id, scope_project_id, scope_ids, item_count, unplaced,
            opened_at, opened_by_user_id, remind_at)
        VALUES (
            %(review_id)s, %(scope_organization_id)s, %(name)s, %(status)s, %(due_at)s,
            %(if_unanswered)s, %(reviewers)s::uuid[], %(role_id)s, %(scope_type)s,
            %(scope_project_group_id)s, %(scope_project_id)s, %(scope_ids)s::uuid[], %(items)s,
            %(unplaced)s, %(opened_at)s, %(opened_by_user_id)s, %(remind_at)s)""",
        **vars(review),
        reviewers=as_array(review.reviewer_user_ids),
        scope_ids=as_array(scope_ids),
        items=review.progress.items,
        remind_at=review.remind_at,
    )


def update(db: Database, review: Review) -> None:
    """The review must be locked."""
    db.execute(
        """UPDATE identity.access_reviews
        SET status = %(status)s, keep_count = %(keep)s, revoke_count = %(revoke)s,
            closed_at = %(closed_at)s, closed_by_user_id = %(closed_by_user_id)s,
            completed_at = %(completed_at)s, outcomes = %(counts)s::json
        WHERE review_id = %(review_id)s""",
        **vars(review),
        **vars(review.progress),
        counts=review.outcomes and review.outcomes.model_dump_json(),
    )


def take_reminder(db: Database, review_id: UUID) -> bool:
    """Whether this transaction is the one to remind the reviewers."""
    return db.query(
        f"""UPDATE identity.access_reviews SET remind_at = NULL
        WHERE review_id = %(id)s AND {_IS_OPEN} AND remind_at IS NOT NULL RETURNING true""",
        bool,
        id=review_id,
    )


def to_close(db: Database) -> list[UUID]:
    return _in_turns(db, f"{_IS_OPEN} AND due_at <= statement_timestamp()")


def to_remind(db: Database) -> list[UUID]:
    return _in_turns(db, f"{_IS_OPEN} AND statement_timestamp() BETWEEN remind_at AND due_at")


def to_settle(db: Database) -> list[UUID]:
    return _in_turns(db, "completed_at IS NULL AND status = 'Closed'")


def oldest_due(db: Database) -> datetime | None:
    at: datetime | None = db.query(
        """SELECT min(coalesce(closed_at, due_at)) FROM identity.access_reviews
        WHERE completed_at IS NULL""",
        scalar,
    )
    return at


def _in_turns(db: Database, condition: str) -> list[UUID]:
    """Each company's first review comes before any company's second, and small before large."""
    return db.query(
        f"""SELECT review_id FROM identity.access_reviews WHERE {condition}
        ORDER BY row_number() OVER (PARTITION BY company_id ORDER BY due_at), item_count
        LIMIT 10000""",
        column,
    )
