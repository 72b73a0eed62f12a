"""Which rows of `fan_out` go into the next batch.

Companies share each batch, so that one company's large edit holds up no other's small one. Work
that takes access away has most of the batch, and republishing gets a batch only when nothing else
is due.
"""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple
from uuid import UUID

from pin_identity.domain.causes import Cause
from pin_identity.store.database import Database
from pin_identity.store.locks import SKIPPING_THE_BUSY, Claim
from pin_identity.store.rows import Row, as_json

# With more companies waiting than this, each batch picks among them at random.
_TURNS_PER_BATCH = 100
_SELECT = """
    SELECT w.work_id, w.user_id, w.assignment_id, w.reason, w.correlation_id, w.traceparent,
        w.taken_at, w.narrowed_role_id, u.last_event_bytes
    FROM identity.users u JOIN identity.fan_out w USING (user_id)
    WHERE w.due_at <= statement_timestamp()"""


class Urgency(IntEnum):
    """The values of the column `urgency`."""

    TAKES_AWAY = 0
    CHANGES = 1
    REPEATS = 2


_WEIGHTS = {Urgency.TAKES_AWAY: 9, Urgency.CHANGES: 1, Urgency.REPEATS: 1}


class Turn(NamedTuple):
    """A company's due work of one urgency."""

    urgency: Urgency
    tenant_id: UUID


class Work(NamedTuple):
    work_id: int
    user_id: UUID
    assignment_id: UUID | None
    reason: str
    correlation_id: str
    traceparent: str | None
    cause: Cause


def due(db: Database) -> list[Turn]:
    """The turns of the next batch, the most urgent first."""
    # The recursion jumps through the index from each turn's first row to the next turn's, so its
    # time does not grow with the length of the queue.
    first = "ORDER BY w.urgency, w.tenant_id, w.due_at LIMIT 1"
    turns = db.query(
        f"""WITH RECURSIVE turns AS (
            (SELECT w.urgency, w.tenant_id, w.due_at FROM identity.fan_out w {first})
            UNION ALL
            SELECT next.* FROM turns, LATERAL (
                SELECT w.urgency, w.tenant_id, w.due_at FROM identity.fan_out w
                WHERE (w.urgency, w.tenant_id) > (turns.urgency, turns.tenant_id) {first}) next)
        SELECT urgency, tenant_id FROM turns WHERE due_at <= statement_timestamp()
        ORDER BY urgency, random() LIMIT %(limit)s""",
        lambda rows: [Turn(Urgency(row["urgency"]), row["tenant_id"]) for row in rows],
        limit=_TURNS_PER_BATCH,
    )
    return [turn for turn in turns if turn.urgency is not Urgency.REPEATS] or turns


def share_of_one_more(turns: Sequence[Turn], *, limit: int) -> int:
    """The part of `limit` that work which takes nothing away may have beside these turns."""
    own = _WEIGHTS[Urgency.CHANGES]
    others = sum(_WEIGHTS[turn.urgency] for turn in turns if turn.urgency is not Urgency.REPEATS)
    return max(1, limit * own // (own + others))


def shared_among(turns: Sequence[Turn], *, limit: int) -> Claim[Work]:
    """The oldest rows of each turn, up to its share of `limit`."""
    total = sum(_WEIGHTS[turn.urgency] for turn in turns)
    shares = [
        {**turn._asdict(), "share": max(1, limit * _WEIGHTS[turn.urgency] // total)}
        for turn in turns
    ]
    # A batch may be cut short by its size in bytes, so the turns' rows alternate in it.
    return Claim(
        f"""SELECT claimed.* FROM json_to_recordset(%(shares)s::json)
            AS turn (urgency smallint, tenant_id uuid, share integer),
        LATERAL (
            {_SELECT} AND w.urgency = turn.urgency AND w.tenant_id = turn.tenant_id
            ORDER BY w.due_at, w.work_id LIMIT turn.share {SKIPPING_THE_BUSY}) claimed
        ORDER BY
            row_number() OVER (PARTITION BY turn.urgency, turn.tenant_id ORDER BY work_id)::real
                / turn.share,
            turn.urgency""",
        {"shares": as_json(shares)},
        _work,
    )


def only(work_ids: Iterable[int]) -> Claim[Work]:
    return Claim(
        f"{_SELECT} AND w.work_id = ANY (%(ids)s) ORDER BY w.work_id {SKIPPING_THE_BUSY}",
        {"ids": list(work_ids)},
        _work,
    )


def _work(row: Row) -> Work:
    role_id, instant = row["narrowed_role_id"], row["taken_at"]
    row["cause"] = Cause(None, frozenset([role_id]), instant) if role_id else Cause(instant)
    return Work(*(row[name] for name in Work._fields))
