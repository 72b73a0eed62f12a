"""The thread that feeds a cache from the topic, and knows how current the cache is."""

import math
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from itertools import filterfalse

from pin_identity_consumer._adoption import Adoption, Position
from pin_identity_consumer._log import log
from pin_identity_consumer.deadlines import seconds_until
from pin_identity_consumer.errors import BrokerUnavailableError, NoLeaderError, StaleCacheError
from pin_identity_consumer.kafka.newest_first import read_newest_first
from pin_identity_consumer.kafka.reader import Message, Reader

_LONGEST_INTERVAL_SECONDS = 2.0
_POLL_SECONDS = 0.1


class Follower:
    """Applies the topic's records, and refuses questions once it may have missed some.

    Receiving no records proves nothing, because a frozen broker and an idle topic look alike. So
    at short intervals the thread asks where every partition ends. Once it has applied all records
    before those ends, the cache is current as of the moment at which it asked.

    No fault of a broker ends the thread. It applies what it can still read, and keeps trying.
    """

    def __init__(
        self,
        reader: Reader,
        apply: Callable[[Message], object],
        is_outdated: Callable[[Message], bool],
        adoption: Adoption,
        max_staleness: float,
    ) -> None:
        self._reader = reader
        self._apply = apply
        self._is_outdated = is_outdated
        self._adoption = adoption
        self._max_staleness = max_staleness
        self._interval = min(_LONGEST_INTERVAL_SECONDS, max_staleness / 4)
        self._current_as_of = -math.inf, -math.inf  # By the monotonic clock, and by the wall clock.
        self._last_error: Exception | None = None
        self._noted: Position | None = None
        self._next_noting = 0.0
        self._waiters: list[threading.Event] = []  # Callers of `wait_until_current`.
        self._started = threading.Event()  # Set when the thread has caught up, or has ended.
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, name="pin-identity-follow", daemon=True)

    def start(self) -> None:
        # The first requests are made in the caller's thread, so that a wrong address, login or
        # option fails now rather than after `timeout`. A missing leader is worth waiting for.
        try:
            with suppress(NoLeaderError):
                self._reader.ends()
        except BrokerUnavailableError as outage:
            raise StaleCacheError(str(outage)) from outage
        self._thread.start()

    def wait_until_caught_up(self, timeout: float) -> bool:
        """Also returns true if the thread has ended, which `check` then reports."""
        return self._started.wait(timeout)

    def wait_until_current(self, timeout: float) -> bool:
        """Wait for a catching up that starts after this call. The thread starts one for it soon."""
        self._waiters.append(caught_up := threading.Event())
        try:
            # A thread that ends sets `_closed` first, and then wakes every waiter in the list.
            return self.is_running() and caught_up.wait(timeout) and self.is_running()
        finally:
            self._waiters.remove(caught_up)

    def stop(self) -> None:
        self._closed.set()

    def join(self, deadline: float) -> None:
        if self._thread.is_alive():
            self._thread.join(seconds_until(deadline))
        elif self._thread.ident is None:
            self._reader.close()  # The thread never started, so it will not close the reader.

    def check(self) -> None:
        """Raise `StaleCacheError` unless the cache was current within `max_staleness`."""
        if not self.is_running():
            raise StaleCacheError(self._why_stopped()) from self._last_error
        # Neither clock is enough alone. The monotonic one may stand still while the process is
        # frozen, as on Lambda, and the wall clock may be set back.
        monotonic, wall = self._current_as_of
        limit = self._max_staleness
        if time.monotonic() - monotonic > limit or time.time() - wall > limit:
            age = max(time.monotonic() - monotonic, time.time() - wall)
            raise StaleCacheError(f"The cache was last current {age:.1f} s ago: {self.cause()}")

    def cause(self) -> object:
        return self._last_error or "the broker is silent, or the cache is far behind"

    def is_running(self) -> bool:
        return not self._closed.is_set() and self._thread.is_alive()

    def _is_waited_for(self) -> bool:
        return not all(waiter.is_set() for waiter in self._waiters.copy())

    def _why_stopped(self) -> str:
        if self._last_error and not isinstance(self._last_error, BrokerUnavailableError):
            return f"The cache's thread failed: {self._last_error!r}"
        if self._closed.is_set():
            return "The cache is closed."
        return "The cache's thread is not running. In a server that forks, follow after the fork."

    def _run(self) -> None:
        try:
            self._read_backlog()
            while not self._closed.is_set():
                self._round()
        except Exception as error:
            # The reader reports every failure of Kafka as an outage, so this one came from applying
            # a record. That record is now missing, and the cache cannot be trusted again.
            self._last_error = error
            log.exception("The access cache has stopped, and will answer no more questions.")
        finally:
            self._closed.set()
            for waiter in self._started, *self._waiters:
                waiter.set()
            with self._adoption.changed:  # Some may be waiting for a mark.
                self._adoption.changed.notify_all()
            self._reader.close()

    def _read_backlog(self) -> None:
        """This only saves time. Whatever it leaves unread, the first round reads in order."""
        try:
            with closing(read_newest_first(self._reader)) as batches:
                for batch in batches:
                    if self._closed.is_set():
                        return
                    for message in filterfalse(self._is_outdated, batch):
                        self._apply(message)
        except BrokerUnavailableError as outage:
            self._report(outage)

    def _round(self) -> None:
        """Catch up with the topic's end, then apply new records until the next round is due."""
        next_round = time.monotonic() + self._interval
        try:
            self._catch_up()
        except BrokerUnavailableError as outage:
            self._report(outage)
            # Some partitions may be healthy, and their revokes should not wait for the others.
            next_round = time.monotonic() + self._interval
        try:
            while time.monotonic() < next_round and not self._closed.is_set():
                self._apply_all(self._reader.poll(_POLL_SECONDS))
                if self._is_waited_for():
                    return
        except BrokerUnavailableError as outage:
            if not self._last_error:  # An error from catching up says more, such as the partition.
                self._report(outage)
            self._closed.wait(_POLL_SECONDS if self._is_waited_for() else self._interval / 2)

    def _catch_up(self) -> None:
        asked_at, wall, waiters = time.monotonic(), time.time(), self._waiters.copy()
        for batch in self._reader.read_to_end():
            if self._closed.is_set():
                return
            self._apply_all(batch)
        # The reader may have passed offsets that hold no record, so the position is noted again.
        if not self._note_position():
            return
        if self._last_error:
            log.info("The access cache has caught up again.")
        self._current_as_of, self._last_error = (asked_at, wall), None
        for waiter in waiters:
            waiter.set()
        # If the first read took long, `asked_at` is already old and the cache would go stale just
        # after `follow` returned. In that case it waits for the next round, which is short.
        if time.monotonic() < asked_at + self._max_staleness / 2:
            self._started.set()

    def _apply_all(self, messages: Iterable[Message]) -> None:
        for message in messages:
            self._apply(message)
        if time.monotonic() >= self._next_noting:
            self._note_position()

    def _note_position(self) -> bool:
        """Call this only when every record that the reader has returned is applied.

        It returns false if the topic has to be read again from its start, or has a new partition.
        """
        read = self._position()
        if read != self._noted:
            # A mark must not be adopted for offsets that were reached in another topic.
            self._reader.confirm_topic()
            self._next_noting = time.monotonic() + _POLL_SECONDS
        self._noted = self._position()
        if not self._adoption.note_position(self._noted):
            self._reader.start_over()
            return False
        return read == self._noted

    def _position(self) -> Position:
        identity = self._reader.topic_identity
        return Position(identity.topic_id if identity else None, dict(self._reader.offsets))

    def _report(self, outage: BrokerUnavailableError) -> None:
        if str(outage) != str(self._last_error):
            log.warning("The access cache cannot catch up, and will keep trying. %s", outage)
        self._last_error = outage
