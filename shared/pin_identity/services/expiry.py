"""The expiry job. Access has already ended by itself: the job records that, and announces it."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from uuid import UUID

from pin_identity import telemetry
from pin_identity.domain.assignments import Assignment
from pin_identity.domain.audit import Actor, ActorType
from pin_identity.domain.resource import Resource
from pin_identity.services.batches import retry_apart
from pin_identity.services.change import changing
from pin_identity.store import audit, database, idempotency, job_runs, overdue
from pin_identity.store.database import Database
from pin_identity.store.job_runs import Job
from pin_identity.telemetry import Metric

_LAG_SAMPLES = 25
_KEYS_PER_PRUNE = 10_000


class ExpiryResult(Resource):
    job_run_id: UUID
    expired_assignments: int
    affected_users: int
    failed_batches: int
    backlog_remaining: int
    duration_ms: int


def expire(
    db: Database, *, run_id: UUID, batch_size: int, should_stop: Callable[[], bool], dry_run: bool
) -> ExpiryResult:
    """A dry run counts what a run would expire, and leaves it as backlog."""
    started = time.monotonic()
    run = _Run(db, str(run_id), database.clock(db).get(), batch_size, should_stop)
    telemetry.info("job started", jobRunId=run.id, now=run.now.isoformat(), dryRun=dry_run)

    if dry_run:
        expired, users = overdue.backlog(db, run.now).get()
        remaining = expired
    else:
        while not should_stop() and run.next_batch():
            pass
        expired, users = run.expired, run.count_users()
        remaining = overdue.backlog(db, run.now).get().assignments
        while not should_stop() and idempotency.prune(db, _KEYS_PER_PRUNE).get():
            pass
        job_runs.note(db, Job.EXPIRY, run.id)

    return ExpiryResult(
        job_run_id=run_id,
        expired_assignments=expired,
        affected_users=users,
        failed_batches=run.failed_batches,
        backlog_remaining=remaining,
        duration_ms=round((time.monotonic() - started) * 1000),
    )


@dataclass
class _Run:
    db: Database
    id: str
    now: datetime
    batch_size: int
    should_stop: Callable[[], bool]
    expired: int = 0
    failed_batches: int = 0
    _commits: int = 0
    _users: int = 0
    _claimed: Sequence[Assignment] = field(default_factory=list)
    # The end of the last failed batch. Going on from there leaves its bad rows to the next run
    # without a list of them, which could grow with the backlog.
    _past: Assignment | None = None
    # The end of the last batch. Until a vacuum, the index before it is a long walk over dead rows.
    _after: Assignment | None = None

    def next_batch(self) -> bool:
        """False when there was nothing to take, not even among the rows passed over as locked."""
        try:
            if rows := self._expire():
                self._after = rows[-1]
            elif self._after is self._past:
                return False
            else:
                self._after = self._past
            return True
        except Exception as error:
            if not (failed := self._claimed):
                raise
            self.failed_batches += 1
            telemetry.error("batch failed", error, jobRunId=self.id)
            telemetry.emit({Metric.EXPIRY_ERRORS: 1})
        for row, cause in retry_apart(failed, self._expire, self.should_stop):
            ids = {"UserId": row.user_id, "AssignmentId": row.assignment_id}
            telemetry.error("assignment failed", cause, jobRunId=self.id, **ids)
        self._past = self._after = failed[-1]
        return True

    def count_users(self) -> int:
        """A user may be in several batches. The audit log knows, so the run need not remember."""
        if self._commits <= 1:
            return self._users
        return audit.count_users(self.db, correlation_id=self.id, since=self.now).get()

    def _expire(self, only: Sequence[Assignment] = ()) -> Sequence[Assignment]:
        self._claimed = []
        with telemetry.span("expire batch", jobRunId=self.id, batchSize=self.batch_size) as span:
            actor = Actor(ActorType.SYSTEM, self.id, telemetry.traceparent())
            with changing(self.db, actor) as change:
                self._claimed = rows = overdue.claim(
                    self.db,
                    now=self.now,
                    limit=self.batch_size,
                    after=self._after,
                    among=[row.assignment_id for row in only],
                ).get()
                for row in rows:
                    change.expire(row, at=self.now)
            users = len(change.announced)
            span.set_attributes({"expiredCount": len(rows), "affectedUsers": users})
            if rows:
                self._count(rows, users)
        return rows

    def _count(self, rows: Sequence[Assignment], users: int) -> None:
        self.expired += len(rows)
        self._users += users
        self._commits += 1
        counts = {"rows": len(rows), "expired": len(rows), "affectedUsers": users}
        telemetry.info("batch processed", jobRunId=self.id, **counts)
        sample = rows[:: -(-len(rows) // _LAG_SAMPLES)]
        lags = [(self.now - row.expires_at).total_seconds() for row in sample if row.expires_at]
        telemetry.emit({Metric.EXPIRED: len(rows), Metric.EXPIRY_LAG: lags})
