"""Recording what the named caches report on the receipts topic."""

import time
from typing import NamedTuple

from pin_identity import telemetry
from pin_identity.adapters.kafka.clients import Clients
from pin_identity.services.relay.backoff import Backoff
from pin_identity.store import consumers, relay_state
from pin_identity.store.database import Database
from pin_identity.store.relay_state import RelayState
from pin_identity.telemetry import Metric
from pin_identity_consumer.errors import BrokerUnavailableError, NoTopicError, UnreadableError
from pin_identity_consumer.kafka.reader import Message
from pin_identity_consumer.marks import Receipt, ReceiptsRead, is_same_topic, parse

_READING_SECONDS = 0.5
_FORGETTING_PAUSE_SECONDS = 60
_ASKING_PAUSE_SECONDS = 0.25
# After this long with no receipt, the topic is asked only when a mark is made.
_SILENCE_SECONDS = 5


class _Reading(NamedTuple):
    messages: list[Message]
    position: ReceiptsRead
    is_at_end: bool


class Receipts:
    def __init__(self, kafka: Clients) -> None:
        self._kafka = kafka
        self._backoff = Backoff("receipts not read")
        self._next_forgetting = 0.0
        self._next_asking = 0.0
        self._stop_asking_at = 0.0

    def have_come(self) -> bool:
        """Whether unread receipts are waiting. It asks Kafka a few times a second at most."""
        if not self._next_asking <= time.monotonic() < self._stop_asking_at:
            return False
        reader = self._kafka.receipt_reader
        ends = self._backoff.attempt(reader.ends)
        self._next_asking = time.monotonic() + _ASKING_PAUSE_SECONDS
        return ends is not None and ends != reader.offsets

    def record_new(self, db: Database, state: RelayState) -> ReceiptsRead | None:
        """Store the receipts that have come, under the relay's lock. Return how far they are read.

        A cache answers only from a mark that is past its first receipt. The receipts commit no
        later than that mark, so `/delivery` knows of every cache that can answer.
        """
        reading = self._backoff.attempt(lambda: self._read(state.receipts))
        if reading is None:
            if isinstance(self._backoff.outage, NoTopicError) and not state.receipts:
                self._save(db, state, None, is_at_end=True)  # No cache can have registered.
            return state.receipts
        self._next_asking = time.monotonic() + _ASKING_PAUSE_SECONDS
        if newest := _newest_of_each(reading.messages):
            consumers.record(db, newest)
            self._stop_asking_at = time.monotonic() + _SILENCE_SECONDS
        if reading.is_at_end and time.monotonic() >= self._next_forgetting:
            consumers.forget_silent(db)
            self._next_forgetting = time.monotonic() + _FORGETTING_PAUSE_SECONDS
        self._save(db, state, reading.position, is_at_end=reading.is_at_end)
        return reading.position

    def _read(self, recorded: ReceiptsRead | None) -> _Reading:
        """Go on from what the database has recorded, which another relay may have moved."""
        reader, messages = self._kafka.receipt_reader, list[Message]()
        ends = reader.ends()
        topic_id = reader.topic_identity.topic_id if reader.topic_identity else None
        start = 0
        if recorded and is_same_topic(recorded.topic_id, topic_id) and recorded.offset <= ends[0]:
            start = recorded.offset
        if reader.offsets[0] != start:
            reader.go_to({0: start})
        deadline = time.monotonic() + _READING_SECONDS
        while not (is_at_end := reader.has_reached(ends)) and time.monotonic() < deadline:
            messages += reader.poll(_READING_SECONDS)
        if messages:
            read_in = reader.topic_identity
            reader.confirm_topic()
            if reader.topic_identity != read_in:
                raise BrokerUnavailableError("The receipts topic was created anew during the read.")
        position = ReceiptsRead(topic_id=topic_id, offset=reader.offsets.get(0, 0))
        return _Reading(messages, position, is_at_end)

    def _save(
        self, db: Database, state: RelayState, position: ReceiptsRead | None, *, is_at_end: bool
    ) -> None:
        if position != state.receipts or (is_at_end and not state.knows_consumers):
            relay_state.save_receipts(db, position, is_at_end=is_at_end)


def _newest_of_each(messages: list[Message]) -> list[Receipt]:
    newest, faults = {}, []
    for message in messages:
        try:
            receipt = parse(Receipt, message.value)
        except UnreadableError as error:
            faults.append(f"offset {message.offset}: {error}")
        else:
            newest[receipt.name, receipt.instance] = receipt
    if faults:
        telemetry.warning("receipts unreadable", receipts=len(faults), reason=faults[0])
        telemetry.emit({Metric.RECEIPTS_UNREADABLE: len(faults)})
    return list(newest.values())
