"""What the thread that reads marks and the thread that sends receipts have in common."""

import threading
from abc import ABC, abstractmethod

from pin_identity_consumer._log import log
from pin_identity_consumer.deadlines import seconds_until
from pin_identity_consumer.errors import BrokerUnavailableError
from pin_identity_consumer.kafka.failures import unavailable


class Worker(ABC):
    """A thread that repeats one step until it is stopped. No failure ends it."""

    def __init__(self, name: str, *, job: str, is_needed: bool = True) -> None:
        """`job` completes "The access cache cannot …". Only a needed job's failures are logged."""
        self.outage: BrokerUnavailableError | None = None
        """Why the latest step failed, if it did."""
        self._job = job
        self._is_needed = is_needed
        self._has_tried = threading.Event()
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wait_for_first_step(self, deadline: float) -> None:
        self._has_tried.wait(seconds_until(deadline))

    def stop(self) -> None:
        self._stopped.set()

    def join(self, deadline: float) -> None:
        if self._thread.is_alive():
            self._thread.join(seconds_until(deadline))

    def trouble(self) -> str | None:
        outage = self.outage
        return f"the cache cannot {self._job} ({outage})" if outage else None

    @abstractmethod
    def _step(self) -> None: ...

    @abstractmethod
    def _pause(self) -> None:
        """Wait until the next step is due, or the thread is stopped."""

    @abstractmethod
    def _finish(self) -> None: ...

    def _run(self) -> None:
        try:
            while not self._stopped.is_set():
                try:
                    self._step()
                except BrokerUnavailableError as outage:
                    self._note(outage)
                except Exception as error:
                    self._note(unavailable(error))
                else:
                    self._note(None)
                self._has_tried.set()
                self._pause()
        finally:
            self._finish()

    def _note(self, outage: BrokerUnavailableError | None) -> None:
        if self._is_needed and str(outage) != str(self.outage):
            if outage:
                log.warning("The access cache cannot %s, and will retry. %s", self._job, outage)
            else:
                log.info("The access cache can %s again.", self._job)
        self.outage = outage
