"""EventBridge Scheduler's part: invoke a function at a fixed rate, without waiting for it."""

import threading
import time
from datetime import timedelta
from typing import Self

from pin_identity.local.workers import Function, FunctionFailed, FunctionUnavailable

_RETRY_AFTER = 1


class Schedule:
    """The first invocation is at once. One that is still running does not delay the next."""

    def __init__(self, function: Function, interval: timedelta) -> None:
        self._function = function
        self._interval = interval.total_seconds()
        self._stopped = threading.Event()
        self._clock = threading.Thread(target=self._tick, daemon=True)

    def __enter__(self) -> Self:
        self._clock.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        self._clock.join()

    def _tick(self) -> None:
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
                # The cause is in the log. Nobody at a terminal would wait a minute for the relay.
                if not self._stopped.wait(_RETRY_AFTER):
                    continue
            return
