"""The thread that tells the service which mark a named cache answers by."""

import os
import re
import secrets
import socket
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from uuid import UUID

from pin_identity_consumer._adoption import Adoption, Registration
from pin_identity_consumer._log import log
from pin_identity_consumer._worker import Worker
from pin_identity_consumer.errors import BrokerUnavailableError
from pin_identity_consumer.kafka.writer import Place, Writer
from pin_identity_consumer.marks import Receipt

_HEARTBEAT_SECONDS = 60.0
_REMINDER_SECONDS = 2.0
_RETRY_SECONDS = 0.5


class ReceiptSender(Worker):
    """Only this thread sends, so a forked child, which lacks it, never speaks for its parent."""

    def __init__(
        self,
        writer: Writer,
        adoption: Adoption,
        clock: Callable[[], datetime],
        *,
        name: str,
        max_lag: timedelta,
    ) -> None:
        super().__init__("pin-identity-receipts", job="send receipts")
        self._writer = writer
        self._adoption = adoption
        self._clock = clock
        self._receipt = Receipt(
            contract_version=1,
            name=name,
            instance=_new_instance_id(),
            max_lag=max_lag.total_seconds(),
            mark_id=None,
            closed=False,
        )
        self._registration: Registration | None = None
        self._last_offset = -1

    def stop(self) -> None:
        """Call this only once the cache refuses every question: the last receipt says so."""
        super().stop()
        if self._thread.is_alive():  # In a forked child, the lock may be held for ever.
            with self._adoption.changed:
                self._adoption.changed.notify_all()

    def _step(self) -> None:
        sent_at = self._clock()
        self._receipt = self._receipt.but(mark_id=self._adopted_id())
        topic_id, offset = self._send(self._receipt)
        mine = self._registration
        # In a topic that was created again, or has lost records, the earlier receipts are gone.
        is_continued = mine and topic_id == mine.topic_id and offset > self._last_offset
        if mine and is_continued and not mine.has_lapsed(self._clock()):
            mine = mine._replace(renewed_at=sent_at)
        else:
            mine = Registration(topic_id, offset, sent_at)
        self._registration, self._last_offset = mine, offset
        self._adoption.note_registration(mine)

    def _pause(self) -> None:
        if self.outage:
            self._stopped.wait(_RETRY_SECONDS)
            return
        heartbeat = time.monotonic() + _HEARTBEAT_SECONDS
        while time.monotonic() < heartbeat:
            with self._adoption.changed:
                if self._adoption.changed.wait_for(self._has_news, _REMINDER_SECONDS):
                    return
            if self._adoption.awaits_registration():
                return  # The service may be reading a new receipts topic.

    def _finish(self) -> None:
        try:
            if self._writer.has_sent:
                self._send(self._receipt.but(mark_id=self._adopted_id(), closed=True))
        except BrokerUnavailableError as outage:
            log.warning("The access cache could not report that it has closed. %s", outage)
        finally:
            self._writer.close()

    def _has_news(self) -> bool:
        return self._stopped.is_set() or self._adopted_id() != self._receipt.mark_id

    def _adopted_id(self) -> UUID | None:
        adopted = self._adoption.current
        return adopted.mark.mark_id if adopted else None

    def _send(self, receipt: Receipt) -> Place:
        key = f"{receipt.name}/{receipt.instance}".encode()
        return self._writer.write(key, receipt.model_dump_json().encode())


def _new_instance_id() -> str:
    """The host and the process help an operator find the cache. The rest makes the id unique."""
    host = "-".join(re.findall(r"[A-Za-z0-9]+", socket.gethostname()))[:63] or "host"
    return f"{host}/{os.getpid()}/{secrets.token_hex(6)}"
