"""The table `rewind`, whose row closes the service."""

from datetime import datetime

from pin_identity.domain.errors import Rewound
from pin_identity.store.database import Database
from pin_identity.store.rows import scalar

# A relay may have recorded a mark that it has not sent yet. After a recovery, marks go on from this
# far above the highest lost one, so that such a mark is not taken for another rewind.
_SEQUENCE_GAP = 1000


def close_for_lost_mark(db: Database, sequence: int) -> None:
    """This does nothing if a recovery has dealt with the mark since it was compared."""
    db.execute(
        """INSERT INTO identity.rewind (sequence)
        SELECT %(sequence)s FROM identity.relay_state
        WHERE only_row AND known_through < %(sequence)s
          AND NOT EXISTS (SELECT FROM identity.rewind WHERE only_row)
        ON CONFLICT DO NOTHING""",
        sequence=sequence,
    )


def close_for_recovery(db: Database, sequence: int) -> None:
    db.execute(
        """INSERT INTO identity.rewind AS r (sequence) VALUES (%(sequence)s)
        ON CONFLICT (only_row) DO UPDATE SET sequence = greatest(r.sequence, excluded.sequence)""",
        sequence=sequence,
    )


def reopen(db: Database) -> None:
    """From here on the lost marks count as known, and new ones are numbered above them.

    If there have ever been marks, named caches may have registered in what was lost.
    """
    db.execute(
        """WITH ended AS (DELETE FROM identity.rewind WHERE only_row RETURNING sequence)
        UPDATE identity.relay_state s
        SET sequence = greatest(s.sequence, ended.sequence) + %(gap)s,
            known_through = greatest(s.sequence, ended.sequence) + %(gap)s,
            knows_consumers = s.knows_consumers AND s.sent_sequence IS NULL
                AND ended.sequence = 0 AND s.other_database_id IS NULL,
            other_database_id = NULL, other_database_seen_at = NULL,
            recovered_at = clock_timestamp()
        FROM ended WHERE s.only_row""",
        gap=_SEQUENCE_GAP,
    )


def is_closed(db: Database) -> bool:
    return db.query("SELECT FROM identity.rewind WHERE only_row", bool)


def noticed_at(db: Database) -> datetime | None:
    sql = "SELECT max(noticed_at) FROM identity.rewind WHERE only_row"
    at: datetime | None = db.query(sql, scalar)
    return at


def require_open(db: Database) -> None:
    if is_closed(db):
        raise Rewound
