"""Reading a job's due rows so that companies take turns, and no backlog holds up another's."""

from typing import NamedTuple

from pin_identity.store.database import Database
from pin_identity.store.rows import Row

# With more companies waiting than this, each batch picks among them at random.
_COMPANIES_PER_BATCH = 100


class Queue(NamedTuple):
    """Pieces of SQL. The table needs an index on `company` and `order`, where `waiting` holds."""

    table: str
    columns: str
    waiting: str
    company: str
    due_at: str
    then_by: str | None = None

    @property
    def order(self) -> str:
        return ", ".join(filter(None, (self.due_at, self.then_by)))


def due(db: Database, queue: Queue, *, limit: int, **parameters: object) -> list[Row]:
    """An equal share of `limit` for each company that has something due. It locks nothing.

    The companies' rows alternate, so a batch that is cut short is still shared.
    """
    waiting = f"FROM {queue.table} WHERE {queue.waiting}"
    head = f"SELECT {queue.company} AS company, {queue.due_at} AS due_at {waiting}"
    first = f"ORDER BY {queue.company}, {queue.due_at} LIMIT 1"
    # The recursion jumps through the index from each company's first row to the next company's, so
    # its time does not grow with the length of a queue.
    return db.query(
        f"""WITH RECURSIVE heads AS (
            ({head} {first})
            UNION ALL
            SELECT next.* FROM heads, LATERAL (
                {head} AND {queue.company} > heads.company {first}) next),
        turns AS (
            SELECT company FROM heads WHERE due_at <= statement_timestamp()
            ORDER BY random() LIMIT least(%(companies)s, %(limit)s))
        SELECT share.* FROM turns, LATERAL (
            SELECT {queue.columns}, row_number() OVER (
                ORDER BY {queue.order} ROWS UNBOUNDED PRECEDING) AS place
            {waiting} AND {queue.company} = turns.company
              AND {queue.due_at} <= statement_timestamp()
            ORDER BY {queue.order}
            LIMIT %(limit)s / (SELECT greatest(count(*), 1) FROM turns)) share
        ORDER BY place""",
        list,
        companies=_COMPANIES_PER_BATCH,
        limit=limit,
        **parameters,
    )
