"""Writes single records to the first partition of a topic, and says where each one is stored."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from kafka import KafkaProducer

from pin_identity_consumer.errors import BrokerUnavailableError
from pin_identity_consumer.kafka.failures import no_leader, unavailable
from pin_identity_consumer.kafka.topic import Topic

_HEADERS = [("content-type", b"application/json")]


class Place(NamedTuple):
    topic_id: str | None
    offset: int


class Writer:
    """Used by one thread at a time. It connects at the first write, and again after a failure."""

    def __init__(self, options: Mapping[str, Any], topic: str, *, timeout: float) -> None:
        self.has_sent = False
        """Whether any record may have reached the broker, acknowledged or not."""
        milliseconds = max(1, int(timeout * 1000))
        self._options = dict(options) | {
            "acks": "all",
            "enable_idempotence": False,  # It would need a further right on older brokers.
            "max_in_flight_requests_per_connection": 1,
            "metrics_enabled": False,
            # A producer cannot be closed while it holds a record, so the record must expire.
            "linger_ms": 0,
            "max_block_ms": milliseconds,
            "request_timeout_ms": milliseconds,
            "delivery_timeout_ms": milliseconds,
        }
        self._topic = Topic(options, topic, timeout=timeout)
        self._timeout = timeout
        self._producer: Any = None
        self._topic_id: str | None = None

    def write(self, key: bytes, json: bytes) -> Place:
        """Return once the broker has stored the record, or raise `BrokerUnavailableError`."""
        try:
            return self._write(key, json)
        except BrokerUnavailableError:
            raise
        except Exception as error:
            self.close()
            raise unavailable(error) from error

    def close(self) -> None:
        self._close_producer()
        self._topic.close()

    def _write(self, key: bytes, json: bytes) -> Place:
        topic = self._topic.describe()
        if 0 in topic.leaderless:
            raise no_leader(self._topic.name, [0])
        if topic.identity.topic_id != self._topic_id:
            self._close_producer()
            self._topic_id = topic.identity.topic_id
        if self._producer is None:
            self._producer = self._topic.open_client(KafkaProducer, self._options)
        answer = self._producer.send(self._topic.name, json, key, _HEADERS, partition=0)
        self.has_sent = True
        offset = answer.get(2 * self._timeout).offset
        # An offset in one topic, with the id of another, could make a mark confirm a receipt that
        # the service has not read.
        if self._topic.describe().identity.topic_id != self._topic_id:
            raise BrokerUnavailableError(f"{self._topic.name} was created anew during the write.")
        return Place(self._topic_id, offset)

    def _close_producer(self) -> None:
        producer, self._producer = self._producer, None
        if producer:
            # A client that has failed may also fail to close, which must not hide the first cause.
            with suppress(Exception):
                producer.close(timeout=self._timeout)
