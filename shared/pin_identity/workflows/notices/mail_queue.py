"""The table `unmailed_notices`. Each function is one statement, and leaves no lock behind."""

from datetime import datetime, timedelta
from typing import NamedTuple
from uuid import UUID, uuid4

from pin_identity.domain.notices import MAILED_WITHIN, NoticeKind
from pin_identity.store.database import Database
from pin_identity.store.rows import scalar
from pin_identity.workflows.notices.store import OUTDATED

# Longer than any run of the function, so a claim runs out only when its run has died.
_CLAIM_LASTS = timedelta(minutes=5)
_CLAIMED = "q.recipient_id = %(recipient_id)s AND q.claim_id = %(claim_id)s"


class Turn(NamedTuple):
    company_id: UUID
    recipient_id: UUID


class Claim(NamedTuple):
    recipient_id: UUID
    claim_id: UUID
    failures: int
    """The most that any of its notices has had."""


class Contents(NamedTuple):
    email: str | None
    counts: dict[NoticeKind, int]
    first_ids: list[UUID]
    """The oldest few of each kind."""


def next_turn(db: Database, *, due_by: datetime, after: UUID | None) -> Turn | None:
    """Who has waited longest in the company after this one. After the last comes the first."""
    turn = db.query(
        f"""SELECT company_id, recipient_id FROM identity.unmailed_notices
        WHERE due_at <= %(due_by)s {"AND company_id > %(after)s" if after else ""}
        ORDER BY company_id, due_at LIMIT 1""",
        lambda rows: Turn(**rows[0]) if rows else None,
        due_by=due_by,
        after=after,
    )
    return next_turn(db, due_by=due_by, after=None) if after and turn is None else turn


def claim(db: Database, recipient_id: UUID, *, due_by: datetime) -> Claim | None:
    """Take all that is due for a person. A run that comes second waits, and finds none due."""
    claim_id = uuid4()
    failures = db.query(
        """WITH claimed AS (
            UPDATE identity.unmailed_notices
            SET claim_id = %(claim_id)s, due_at = clock_timestamp() + %(lasts)s
            WHERE notice_id = ANY (ARRAY(
                SELECT notice_id FROM identity.unmailed_notices
                WHERE recipient_id = %(recipient_id)s AND due_at <= %(due_by)s
                ORDER BY notice_id FOR UPDATE))
            RETURNING failures)
        SELECT max(failures) FROM claimed""",
        scalar,
        claim_id=claim_id,
        lasts=_CLAIM_LASTS,
        recipient_id=recipient_id,
        due_by=due_by,
    )
    return None if failures is None else Claim(recipient_id, claim_id, failures)


def contents(db: Database, claim: Claim, *, of_each_kind: int) -> Contents | None:
    """What is still worth a mail: recent, unread, not outdated, and for someone who can sign in."""
    rows = db.query(
        f"""SELECT u.email, n.kind, count(*),
            (array_agg(n.notice_id ORDER BY n.created_at, n.notice_id))[:%(first)s] AS first_ids
        FROM identity.unmailed_notices q
        JOIN identity.notices n USING (notice_id)
        JOIN identity.users u ON u.user_id = q.recipient_id
        WHERE {_CLAIMED} AND u.status IN ('Invited', 'Active') AND n.read_at IS NULL
          AND q.queued_at > statement_timestamp() - %(within)s AND NOT {OUTDATED}
        GROUP BY u.email, n.kind ORDER BY min(n.created_at)""",
        list,
        recipient_id=claim.recipient_id,
        claim_id=claim.claim_id,
        first=of_each_kind,
        within=MAILED_WITHIN,
    )
    if not rows:
        return None
    counts = {NoticeKind(row["kind"]): row["count"] for row in rows}
    return Contents(rows[0]["email"], counts, [id_ for row in rows for id_ in row["first_ids"]])


def remove(db: Database, claim: Claim) -> None:
    db.execute(
        f"DELETE FROM identity.unmailed_notices q WHERE {_CLAIMED}",
        recipient_id=claim.recipient_id,
        claim_id=claim.claim_id,
    )


def put_back(
    db: Database, claim: Claim, *, wait: timedelta, failed: bool, address_refused: bool = False
) -> None:
    db.execute(
        f"""UPDATE identity.unmailed_notices q
        SET claim_id = NULL, due_at = clock_timestamp() + %(wait)s,
            failures = failures + %(failed)s::integer, address_refused = %(address_refused)s
        WHERE {_CLAIMED}""",
        recipient_id=claim.recipient_id,
        claim_id=claim.claim_id,
        wait=wait,
        failed=failed,
        address_refused=address_refused,
    )


def oldest(db: Database) -> datetime | None:
    """Since when mail has been waiting, but for that to addresses which the server refuses."""
    since: datetime | None = db.query(
        """SELECT min(queued_at) FROM identity.unmailed_notices
        WHERE queued_at > statement_timestamp() - %(within)s AND NOT address_refused""",
        scalar,
        within=MAILED_WITHIN,
    )
    return since


def prune(db: Database, limit: int) -> int:
    """Give up on what is too old to mail. It stays in the inbox."""
    return db.query(
        """DELETE FROM identity.unmailed_notices WHERE notice_id = ANY (ARRAY(
            SELECT notice_id FROM identity.unmailed_notices
            WHERE queued_at <= statement_timestamp() - %(within)s
            ORDER BY queued_at LIMIT %(limit)s FOR UPDATE SKIP LOCKED))
        RETURNING true""",
        len,
        within=MAILED_WITHIN,
        limit=limit,
    )
