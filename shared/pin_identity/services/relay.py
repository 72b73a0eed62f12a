"""The relay's loop: it sends the outbox, and runs fan-out whenever the outbox is shallow.

A schedule fires once a minute at best, and consumers need changes at once. So an invocation stays
and polls until a newer one has announced itself. Overlap does no harm: a batch runs under a lock.
"""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from uuid import UUID

from pin_identity import telemetry
from pin_identity.adapters.kafka.publisher import Publisher
from pin_identity.domain.audit import Actor, ActorType
from pin_identity.domain.errors import Refusal
from pin_identity.domain.resource import Resource
from pin_identity.services import fan_out, health
from pin_identity.services.outbox import send_batch
from pin_identity.store import fan_out as fan_out_queue
from pin_identity.store import job_runs, outbox
from pin_identity.store.database import Database
from pin_identity.store.job_runs import Job
from pin_identity.telemetry import Metric

_CHORES_SECONDS = 15
_OUTAGE_PAUSE_SECONDS = 1
# Fan-out waits while more than this is unsent, so a revoke is never far from the front.
_DEEP = 100
_FAN_OUT_ROWS = 500


class RelayResult(Resource):
    job_run_id: UUID
    sent: int
    refused: int
    errors: int
    fanned_out: int


def relay(
    db: Database,
    publisher: Publisher,
    *,
    run_id: UUID,
    should_stop: Callable[[], bool],
    poll_seconds: float | None,
) -> RelayResult:
    """With no `poll_seconds` it leaves as soon as it can make no more progress."""
    actor = Actor(ActorType.SYSTEM, str(run_id), telemetry.traceparent())
    loop = _Loop(db, publisher, actor, should_stop)
    while not should_stop():
        try:
            pause = loop.turn(poll_seconds or 0)
        except Refusal as outage:
            if poll_seconds is None:
                raise
            telemetry.warning("relay waiting", reason=outage.detail)
            pause = loop.failed()
        if loop.replaced or (pause is not None and poll_seconds is None):
            break
        time.sleep(pause or 0)
    loop.report()
    return RelayResult(
        job_run_id=run_id,
        sent=loop.totals[Metric.OUTBOX_SENT],
        refused=loop.totals[Metric.OUTBOX_REFUSED],
        errors=loop.totals[Metric.RELAY_ERRORS],
        fanned_out=loop.fanned_out,
    )


@dataclass
class _Loop:
    db: Database
    publisher: Publisher
    actor: Actor
    should_stop: Callable[[], bool]
    replaced: bool = False
    fanned_out: int = 0
    totals: Counter[Metric] = field(default_factory=Counter)
    _unreported: Counter[Metric] = field(default_factory=Counter)
    _announced: bool = False
    _next_chores: float = 0

    def turn(self, poll_seconds: float) -> float | None:
        """Do what there is to do. Return how long to pause, or `None` after any progress."""
        if not self._announced:
            job_runs.note(self.db, Job.RELAY, self.actor.correlation_id)
            self._announced = True
        if time.monotonic() >= self._next_chores:
            self._chores()

        runs = job_runs.newest(self.db)
        sendable = outbox.count_sendable(self.db, up_to=_DEEP)
        due = fan_out_queue.has_due(self.db)
        newest = runs.get().get(Job.RELAY)
        # Draining once is asked for by hand or by a test, and must finish whoever else has come.
        self.replaced = bool(poll_seconds and newest and newest.run_id != self.actor.correlation_id)

        progress, waiting = 0, sendable.get()
        if waiting:
            sent = send_batch(self.db, self.publisher)
            self._unreported[Metric.OUTBOX_SENT] += sent.acknowledged
            self._unreported[Metric.OUTBOX_REFUSED] += sent.refused
            if sent.failed:
                return self.failed()
            progress = sent.acknowledged + sent.refused
        if due.get() and waiting < _DEEP:
            rows = fan_out.next_batch(
                self.db, self.actor, limit=_FAN_OUT_ROWS, should_stop=self.should_stop
            )
            self.fanned_out += rows
            progress += rows
        return None if progress else poll_seconds

    def failed(self) -> float:
        """Outages are waited out between transactions."""
        self._unreported[Metric.RELAY_ERRORS] += 1
        return _OUTAGE_PAUSE_SECONDS

    def report(self) -> None:
        telemetry.emit(+self._unreported)
        self.totals += self._unreported
        self._unreported.clear()

    def _chores(self) -> None:
        self.report()
        try:
            telemetry.emit(health.measure(self.db).gauges())
            fan_out.queue_due(self.db, self.actor)
        finally:
            # From their end, so that chores which time out still leave time for sending.
            self._next_chores = time.monotonic() + _CHORES_SECONDS
