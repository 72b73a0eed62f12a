"""The table `consumers`: the named caches, as their receipts describe them."""

from collections.abc import Collection

from pin_identity.domain.delivery import MOST_INSTANCES, Instance
from pin_identity.store.database import Database, Deferred
from pin_identity.store.rows import Row, as_json
from pin_identity_consumer.marks import FORGOTTEN_AFTER, Mark, Receipt

# No receipt can have this name.
OTHERS = "(others)"


def record(db: Database, receipts: Collection[Receipt]) -> None:
    """Store the newest receipt of each of these instances, and drop those that have closed.

    Past the limit, the instances that have been silent longest become one row, which confirms
    nothing and has their longest lag. Simply dropping them could settle a change too early.
    """
    db.execute(
        """WITH given AS (
            SELECT * FROM json_to_recordset(%(receipts)s::json)
            AS given (name text, instance text, max_lag float8, mark_id uuid, closed boolean)
        ), closed AS (
            DELETE FROM identity.consumers c USING given
            WHERE given.closed AND (c.name, c.instance) = (given.name, given.instance))
        INSERT INTO identity.consumers (name, instance, max_lag, mark_id, last_seen_at)
        SELECT name, instance, make_interval(secs => max_lag), mark_id, clock_timestamp()
        FROM given WHERE NOT closed
        ON CONFLICT (name, instance) DO UPDATE
        SET max_lag = excluded.max_lag, mark_id = excluded.mark_id,
            last_seen_at = excluded.last_seen_at""",
        receipts=as_json(list(receipts)),
    )
    db.execute(
        """WITH excess AS (
            DELETE FROM identity.consumers WHERE (name, instance) IN (
                SELECT name, instance FROM identity.consumers WHERE name <> %(others)s
                ORDER BY last_seen_at DESC OFFSET %(most)s)
            RETURNING max_lag, last_seen_at)
        INSERT INTO identity.consumers AS c (name, instance, max_lag, last_seen_at)
        SELECT %(others)s, '*', max(max_lag), max(last_seen_at) FROM excess HAVING count(*) > 0
        ON CONFLICT (name, instance) DO UPDATE
        SET max_lag = greatest(c.max_lag, excluded.max_lag),
            last_seen_at = greatest(c.last_seen_at, excluded.last_seen_at)""",
        others=OTHERS,
        most=MOST_INSTANCES,
    )


def forget_silent(db: Database) -> None:
    """Call this only when every receipt has been read, or it could forget one that is answering."""
    db.execute(
        "DELETE FROM identity.consumers WHERE last_seen_at < statement_timestamp() - %(age)s",
        age=FORGOTTEN_AFTER,
    )


def everyone(db: Database) -> Deferred[list[Instance]]:
    def read(rows: list[Row]) -> list[Instance]:
        marks = {
            row["mark_id"]: Mark.model_validate_json(row["body"]) for row in rows if row["body"]
        }
        for row in rows:
            row["mark"] = marks.get(row["mark_id"])
        return [Instance(*(row[name] for name in Instance._fields)) for row in rows]

    # Most instances answer by the same mark, so each mark travels with only one of them.
    return db.defer(
        """SELECT name, instance, max_lag, last_seen_at, mark_id,
            CASE WHEN row_number() OVER (PARTITION BY mark_id) = 1
            THEN (SELECT body FROM identity.marks WHERE mark_id = c.mark_id) END AS body
        FROM identity.consumers c ORDER BY name, instance""",
        read,
    )


def forget_named(db: Database, name: str) -> None:
    """Only for a service of which no instance can still be running."""
    db.execute("DELETE FROM identity.consumers WHERE name = %(name)s", name=name)
