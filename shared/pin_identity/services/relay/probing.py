"""Finding out when a partition that had stopped answering is back."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from pin_identity.adapters.kafka.publisher import Delivery, Publisher
from pin_identity.services.relay.guard import Guard
from pin_identity.services.relay.sending import SEND_TIMEOUT, as_record
from pin_identity.store import outbox
from pin_identity.store.database import Database
from pin_identity.store.outbox import Unsent

_PAUSE_SECONDS = 1


class Prober:
    """Sends each such partition its oldest event, in a thread, so that the relay never waits.

    The event stays in the outbox, and is sent again with the others. A duplicate does no harm.
    """

    def __init__(self, publisher: Callable[[], Publisher], guard: Guard) -> None:
        self._publisher = publisher
        self._guard = guard
        self._thread = ThreadPoolExecutor(1, "pin-identity-probe")
        self._probe: Future[list[int]] | None = None
        self._next_probe = 0.0

    def step(self, db: Database) -> None:
        """Release the partitions that the last probe reached, or start the next probe."""
        if self._probe and self._probe.done():
            answering, self._probe = self._probe.result(), None
            self._next_probe = time.monotonic() + _PAUSE_SECONDS
            if answering:
                outbox.release(db, answering)
        elif not self._probe and time.monotonic() >= self._next_probe:
            with db.batch(), db.transaction():
                stuck = outbox.first_stuck(db) if self._guard.enter(db) else {}
            if stuck:
                self._probe = self._thread.submit(self._send, list(stuck), list(stuck.values()))

    def close(self) -> None:
        self._thread.shutdown()

    def _send(self, partitions: Sequence[int], events: Sequence[Unsent]) -> list[int]:
        records = [as_record(event) for event in events]
        outcomes = self._publisher().send(records, timeout=SEND_TIMEOUT.total_seconds())
        return [
            partition
            for partition, outcome in zip(partitions, outcomes, strict=True)
            if outcome.delivery is not Delivery.FAILED
        ]
