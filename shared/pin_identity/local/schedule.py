"""A stand-in for EventBridge Scheduler: it invokes a function at a fixed rate."""

import threading
import time
from datetime import timedelta
from typing import Self

from pin_identity.local.workers import Function, FunctionFailed, FunctionUnavailable

_RETRY_AFTER = 1


class Schedule:
    """A context manager that invokes the function after each interval and, by default, at once.

    As on AWS, an invocation that is still running does not delay the next one.
    """

    def __init__(self, function: Function, interval: timedelta, *, at_once: bool = True) -> None:
        self._function = function
        self._interval = interval.total_seconds()
        self._first_pause = 0 if at_once else self._interval
        self._stopped = threading.Event()
        self._clock = threading.Thread(target=self._tick, daemon=True)

    def __enter__(self) -> Self:
        self._clock.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        self._clock.join()

    def _tick(self) -> None:
        self._stopped.wait(self._first_pause)
        while not self._stopped.is_set():
            threading.Thread(target=self._fire, daemon=True).start()
            self._stopped.wait(self._interval)

    def _fire(self) -> None:
        next_tick = time.monotonic() + self._interval
        while time.monotonic() < next_tick:
            try:
                self._function.invoke({}, wait=False)
            except FunctionUnavailable:
                return
            except FunctionFailed:
                # The cause is in the log. Retry soon: the relay's next invocation may be a minute
                # away, which is too long for someone who is watching a terminal.
                if not self._stopped.wait(_RETRY_AFTER):
                    continue
            return
