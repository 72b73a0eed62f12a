"""The Kafka clients of one invocation. Each connects when it is first used."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import cached_property
from typing import Any, Self

from pin_identity import telemetry
from pin_identity.adapters.kafka.publisher import Publisher
from pin_identity.telemetry import Metric
from pin_identity_consumer.kafka.mark_reader import MarkReader
from pin_identity_consumer.kafka.reader import Reader
from pin_identity_consumer.marks import marks_topic, receipts_topic

# The relay sends nothing while it waits for one of these readers, so they give up soon.
TIMEOUT_SECONDS = 3
# They read only what they know is there. A fetch that waited for more would hold up their next
# request on the same connection.
_NO_WAITING = {"fetch_max_wait_ms": 1}


class Clients:
    """A context manager. No client outlives it, or Lambda would freeze its thread while it works.

    `options` is as for `Publisher`.
    """

    def __init__(self, options: Callable[[bool], dict[str, Any]], topic: str) -> None:
        self.topic = topic
        self._options = options
        self._opened = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    @cached_property
    def publisher(self) -> Publisher:
        return self._publisher(self.topic)

    @cached_property
    def second_publisher(self) -> Publisher:
        """For another thread to send to the access topic."""
        return self._publisher(self.topic)

    @cached_property
    def mark_publisher(self) -> Publisher:
        return self._publisher(marks_topic(self.topic))

    @cached_property
    def reader(self) -> Reader:
        return self._reader(self.topic)

    @cached_property
    def mark_reader(self) -> MarkReader:
        return MarkReader(self._reader(marks_topic(self.topic)), _report_unreadable_mark)

    @cached_property
    def receipt_reader(self) -> Reader:
        return self._reader(receipts_topic(self.topic))

    def _publisher(self, topic: str) -> Publisher:
        return self._opened.enter_context(closing(Publisher(self._options, topic)))

    def _reader(self, topic: str) -> Reader:
        options = self._options(False) | _NO_WAITING
        return self._opened.enter_context(Reader(options, topic, timeout=TIMEOUT_SECONDS))


def _report_unreadable_mark(fault: str) -> None:
    telemetry.warning("mark unreadable", reason=fault)
    telemetry.emit({Metric.MARKS_UNREADABLE: 1})
