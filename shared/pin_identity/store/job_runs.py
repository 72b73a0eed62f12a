"""The table `job_runs`: the newest run of each job."""

from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from pin_identity.store.database import Database, Deferred


class Job(StrEnum):
    EXPIRY = "expire_roles"  # Noted when a run ends.
    RELAY = "outbox_relay"  # Noted when a run starts, which tells the one before it to leave.
    FAN_OUT = "fan_out"  # Noted with each batch.
    DUE_WORK = "run_due_work"  # Noted as the relay's is.


# A relay that records its acknowledgements notes its start under this name too. Release 0.1's
# relay does not.
RECORDING_RELAY = "outbox_relay_with_offsets"


class Run(NamedTuple):
    run_id: str
    at: datetime


def note(db: Database, job: str, run_id: str) -> None:
    db.execute(
        """INSERT INTO identity.job_runs (job, run_id, at)
        VALUES (%(job)s, %(run_id)s, clock_timestamp())
        ON CONFLICT (job) DO UPDATE SET run_id = excluded.run_id, at = excluded.at""",
        job=job,
        run_id=run_id,
    )


def newest(db: Database) -> Deferred[dict[str, Run]]:
    return db.defer(
        "SELECT job, run_id, at FROM identity.job_runs",
        lambda rows: {row["job"]: Run(row["run_id"], row["at"]) for row in rows},
    )
