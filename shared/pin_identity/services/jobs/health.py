"""How far behind the jobs are: the figures behind the alarms, and behind `status`."""

from datetime import datetime, timedelta
from typing import NamedTuple

from pin_identity.store import database, fan_out, job_runs, marks, outbox, overdue, pending, rewind
from pin_identity.store.database import Database
from pin_identity.store.job_runs import Job
from pin_identity.telemetry import Metric
from pin_identity_consumer.marks import Mark

# The same thresholds as the alarms'.
DEEPEST_OUTBOX = 1000
OLDEST_EVENT = timedelta(seconds=60)
LONGEST_STALL = timedelta(minutes=5)
OLDEST_MARK = timedelta(seconds=15)
OLDEST_REVOCATION = timedelta(seconds=60)
# Two runs of a schedule can be two minutes apart, and many starts at one instant take another.
LATEST_START = LATEST_BLOCK = timedelta(minutes=3)
LATEST_REVIEW = timedelta(minutes=10)
OLDEST_MAIL = timedelta(minutes=30)


class Waiting(NamedTuple):
    """When the first of each kind of work is due, or was. None if there is no such work."""

    now: datetime
    start: datetime | None
    block: datetime | None
    review: datetime | None
    mail: datetime | None

    def lateness(self, due: datetime | None) -> timedelta:
        return max(self.now - (due or self.now), timedelta(0))

    def gauges(self) -> dict[Metric, float]:
        """Mail's is left to the function that sends it."""
        return {
            Metric.OLDEST_START: self.lateness(self.start).total_seconds(),
            Metric.OLDEST_BLOCK: self.lateness(self.block).total_seconds(),
            Metric.OLDEST_REVIEW: self.lateness(self.review).total_seconds(),
        }


class Health(NamedTuple):
    now: datetime
    oldest_overdue: timedelta
    outbox: outbox.Depth
    outbox_age: timedelta
    fan_out_rows: int
    fan_out_stalled: timedelta
    last_runs: dict[str, datetime]
    mark: Mark | None
    """The newest that was sent. None if no mark ever was."""
    mark_age: timedelta
    oldest_revocation: timedelta
    """The age of the oldest unfinished work that takes access away."""
    is_rewound: bool

    def gauges(self) -> dict[Metric, float]:
        return {
            **({Metric.MARK_AGE: self.mark_age.total_seconds()} if self.mark else {}),
            Metric.OLDEST_REVOCATION: self.oldest_revocation.total_seconds(),
            Metric.REWOUND: int(self.is_rewound),
            Metric.OLDEST_OVERDUE: self.oldest_overdue.total_seconds(),
            Metric.OUTBOX_DEPTH: self.outbox.events,
            Metric.OUTBOX_AGE: self.outbox_age.total_seconds(),
            Metric.OUTBOX_HELD_BACK: self.outbox.held_back,
            Metric.FAN_OUT_DEPTH: self.fan_out_rows,
            Metric.FAN_OUT_STALLED: self.fan_out_stalled.total_seconds(),
        }


def measure(db: Database) -> Health:
    now, unsent, queued = database.clock(db), outbox.depth(db), fan_out.depth(db)
    last_runs = {job: run.at for job, run in job_runs.newest(db).get().items()}
    mark, revocations = marks.newest_sent(db).get(), pending.oldest(db, 1)

    def age(instant: datetime | None) -> timedelta:
        return max(now - (instant or now), timedelta(0))

    stalled = age(queued.oldest_at)
    if Job.FAN_OUT in last_runs:
        # A long queue is no fault as long as batches keep finishing. A row that keeps failing is
        # one, however well the others are doing.
        stalled = max(min(stalled, age(last_runs[Job.FAN_OUT])), age(queued.oldest_failed_at))
    return Health(
        now=now,
        oldest_overdue=age(overdue.oldest_end(db, now)),
        outbox=unsent,
        outbox_age=age(unsent.oldest_at),
        fan_out_rows=queued.rows,
        fan_out_stalled=stalled,
        last_runs=last_runs,
        mark=mark,
        mark_age=age(mark.made_at if mark else None),
        oldest_revocation=age(revocations[0].since if revocations else None),
        is_rewound=rewind.is_closed(db),
    )
