"""The SQL of a close: queueing its revokes, taking some back, and recording what came of each item.

An assignment is revoked through a row of `fan_out`. So marks and `/delivery` account for it from
the close on, and a large review shares the relay with other companies' work.
"""

from collections.abc import Collection
from typing import NamedTuple
from uuid import UUID

from pin_identity.domain.audit import Actor
from pin_identity.domain.directory import UserStatus
from pin_identity.domain.reviews import Outcome, Review, ReviewOutcomes
from pin_identity.domain.roles import Right
from pin_identity.store.assignments import ASSIGNMENTS_NOW
from pin_identity.store.database import Database
from pin_identity.store.managers import IS_PERMANENT_HOLD
from pin_identity.store.rows import Row, as_array, column, scalar

_OF_REVIEW = "i.review_id = %(review_id)s"
_TO_REVOKE = "coalesce(i.decision = 'Revoke', %(revokes_unanswered)s)"
_QUEUED = "FROM identity.fan_out w WHERE w.assignment_id = i.assignment_id AND w.reason = 'Review'"
_IS_RUNNING = f"(SELECT is_running FROM {ASSIGNMENTS_NOW} WHERE assignment_id = i.assignment_id)"


class Sparable(NamedTuple):
    item_id: UUID
    assignment_id: UUID
    user_status: UserStatus


def queue(db: Database, review: Review, actor: Actor, *, first: int) -> list[int]:
    """Queue the revoke of each assignment that is to go. Return the ids of the `first` rows."""
    return db.query(
        f"""WITH queued AS (
            INSERT INTO identity.fan_out (
                user_id, assignment_id, reason, correlation_id, traceparent, tenant_id, taken_at)
            SELECT user_id, assignment_id, 'Review', %(correlation_id)s, %(traceparent)s,
                %(company_id)s, %(closed_at)s
            FROM identity.review_items i WHERE {_OF_REVIEW} AND {_TO_REVOKE} AND {_IS_RUNNING}
            ORDER BY user_id RETURNING work_id)
        SELECT work_id FROM queued ORDER BY work_id LIMIT %(first)s""",
        column,
        **_parameters(review),
        correlation_id=actor.correlation_id,
        traceparent=actor.traceparent,
        first=first,
    )


def best_to_spare(db: Database, review: Review, right: Right) -> Sparable | None:
    """A permanent holder of the right whom this review, and no other, has queued for a revoke.

    An Active user comes first, then one who was only left unanswered, and then the oldest grant.
    """
    return db.query(
        f"""SELECT i.item_id, i.assignment_id, i.user_status
        FROM identity.roles r, LATERAL (
            SELECT assignment_id, user_id FROM {ASSIGNMENTS_NOW} a
            WHERE a.role_id = r.role_id AND a.scope_organization_id = %(company_id)s
              AND {IS_PERMANENT_HOLD} OFFSET 0) held, LATERAL (
            SELECT *, (SELECT status FROM identity.users WHERE user_id = i.user_id) AS user_status
            FROM (SELECT * FROM identity.review_items WHERE user_id = held.user_id OFFSET 0) i
            WHERE {_OF_REVIEW} AND i.assignment_id = held.assignment_id AND {_TO_REVOKE}
              AND i.outcome IS NULL AND (SELECT count(*) {_QUEUED}) = 1) i
        WHERE (r.company_id = %(company_id)s OR r.company_id IS NULL)
          AND %(right)s = ANY (r.permissions)
        ORDER BY i.user_status <> 'Active', i.decision IS NOT NULL, i.granted_at, i.item_id
        LIMIT 1""",
        lambda rows: _sparable(rows[0]) if rows else None,
        **_parameters(review),
        right=right.value,
    )


def spare(db: Database, review: Review, item: Sparable) -> None:
    db.execute(
        """WITH unqueued AS (
            DELETE FROM identity.fan_out
            WHERE assignment_id = %(assignment_id)s AND reason = 'Review')
        UPDATE identity.review_items SET outcome = 'Spared'
        WHERE review_id = %(review_id)s AND item_id = %(item_id)s""",
        review_id=review.review_id,
        **item._asdict(),
    )


def eligibilities_to_revoke(db: Database, review: Review) -> list[UUID]:
    return db.query(
        f"""SELECT eligibility_id FROM identity.review_items i
        WHERE {_OF_REVIEW} AND {_TO_REVOKE} AND eligibility_id IS NOT NULL""",
        column,
        **_parameters(review),
    )


def note_revoked(db: Database, review: Review, eligibility_ids: Collection[UUID]) -> None:
    db.execute(
        f"""UPDATE identity.review_items i SET outcome = 'Revoked'
        WHERE {_OF_REVIEW} AND eligibility_id = ANY (%(ids)s::uuid[])""",
        review_id=review.review_id,
        ids=as_array(eligibility_ids),
    )


def settle(db: Database, review: Review, *, limit: int) -> int:
    """Give some items their outcomes, and return how many. Those still to be revoked must wait.

    An outcome is read from what has happened, and never from what was decided: something else may
    have ended an assignment while its revoke was queued.
    """
    was_revoked = """EXISTS (
        SELECT FROM identity.domain_events e
        WHERE e.user_id = i.user_id AND e.occurred_at >= %(closed_at)s
          AND e.assignment_id = i.assignment_id AND e.reason = 'Review')"""
    # One that has ended since the close was kept all the same.
    had_ended = """coalesce(
        (SELECT CASE status WHEN 'Active' THEN NOT is_running
            ELSE least(revoked_at, expires_at) <= %(closed_at)s END
         FROM identity.assignments_judged_at(%(closed_at)s) WHERE assignment_id = i.assignment_id),
        (SELECT least(ended_at, expires_at) <= %(closed_at)s
         FROM identity.eligibilities WHERE eligibility_id = i.eligibility_id))"""
    settled: int = db.query(
        f"""WITH settled AS (
            UPDATE identity.review_items i SET outcome = CASE
                WHEN {_TO_REVOKE} AND {was_revoked} THEN 'Revoked'
                WHEN {_TO_REVOKE} OR {had_ended} THEN 'AlreadyEnded'
                WHEN decision = 'Keep' THEN 'Kept'
                ELSE 'Unanswered' END
            WHERE ctid = ANY (ARRAY(
                SELECT ctid FROM identity.review_items i WHERE {_OF_REVIEW} AND outcome IS NULL
                  AND ({_TO_REVOKE} AND (EXISTS (SELECT {_QUEUED}) OR {_IS_RUNNING})) IS NOT TRUE
                LIMIT %(limit)s))
            RETURNING true)
        SELECT count(*) FROM settled""",
        scalar,
        **_parameters(review),
        limit=limit,
    )
    return settled


def outcomes(db: Database, review: Review) -> ReviewOutcomes | None:
    """The number of items with each outcome, or `None` while any has none."""
    items = f"FROM identity.review_items i WHERE {_OF_REVIEW}"
    if db.query(f"SELECT {items} AND outcome IS NULL LIMIT 1", bool, review_id=review.review_id):
        return None
    return db.query(
        f"SELECT outcome, count(*) {items} GROUP BY outcome",
        lambda rows: ReviewOutcomes.of({Outcome(row["outcome"]): row["count"] for row in rows}),
        review_id=review.review_id,
    )


def _sparable(row: Row) -> Sparable:
    return Sparable(row["item_id"], row["assignment_id"], UserStatus(row["user_status"]))


def _parameters(review: Review) -> Row:
    return {
        "review_id": review.review_id,
        "company_id": review.scope_organization_id,
        "closed_at": review.closed_at,
        "revokes_unanswered": review.revokes_unanswered,
    }
