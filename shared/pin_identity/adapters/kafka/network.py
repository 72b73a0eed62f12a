"""Opens and stops the service's own producers and admin clients.

The relay must end every send in time, and leave no thread that could send after Lambda has frozen
it. kafka-python's public interface cannot do that. So this file uses its private attributes, and
the service, unlike the consumer library, is held to one minor version of it.
"""

import logging
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from contextvars import ContextVar
from typing import Any

from kafka import TopicPartition, errors
from kafka.net.compat import KafkaNetClient
from kafka.net.manager import KafkaConnectionManager
from kafka.net.selector import NetworkSelector

from pin_identity_consumer.deadlines import seconds_until
from pin_identity_consumer.kafka.client import ATTEMPT_SECONDS, DEFAULTS
from pin_identity_consumer.kafka.failures import cannot_connect, no_topic
from pin_identity_consumer.kafka.topic import NO_LEADER, spell_topic_id
from pin_identity_consumer.kafka.workarounds import producers_pause

# kafka-python logs an error for a missing or forbidden topic. `Network.connect` raises one instead,
# and leaves it to its caller whether that is a fault: the relay can do without the marks topic.
_is_connecting = ContextVar("is_connecting", default=False)
logging.getLogger("kafka.cluster").addFilter(
    lambda record: record.levelno < logging.ERROR or not _is_connecting.get()
)


class _Connections(KafkaConnectionManager):  # type: ignore[misc]
    """Remembers why connecting failed. kafka-python only logs the cause, and raises a timeout."""

    failure: Exception | None = None

    def get_connection(self, node_id: int, timeout_ms: float | None = None, **kwargs: Any) -> Any:
        # Limit each attempt, or one silent bootstrap server would use up the time for all of them.
        timeout_ms = timeout_ms and min(timeout_ms, 1000 * ATTEMPT_SECONDS)
        connection = super().get_connection(node_id, timeout_ms, **kwargs)
        connection.init_future.add_errback(self._remember)
        return connection

    def _remember(self, failure: Exception) -> None:
        # Keep the first failure, because the last is usually just our deadline running out.
        # A refused login is always kept, since trying again cannot help.
        if self.failure is None or isinstance(failure, errors.SaslAuthenticationFailedError):
            self.failure = failure


class Network(KafkaNetClient):  # type: ignore[misc]
    """The connections of one producer or admin client, and what it knows of the topic."""

    def __init__(self, topic: str | None, **config: Any) -> None:
        selector = NetworkSelector(**config)
        super().__init__(selector, _Connections(selector, **config))
        # Asking about a missing topic must not create it: it would get the broker's default
        # retention, which may be too short. kafka-python has an option for this, but does not pass
        # it on to the object that asks.
        self.cluster.config["allow_auto_create_topics"] = False
        self._topic = topic
        if topic:
            self.cluster._topics.add(topic)

    def connect(self, deadline: float) -> None:
        """Reach a bootstrap server and find the topic, or raise an error that names the cause."""
        token = _is_connecting.set(True)
        try:
            self._bootstrap(deadline)
        finally:
            _is_connecting.reset(token)
        if self._topic:
            self.partitions()  # Raises if the topic is missing or forbidden.

    def _bootstrap(self, deadline: float) -> None:
        started = self._manager.bootstrap_async(seconds_until(deadline) * 1000)
        while not started.is_done and seconds_until(deadline):
            self.poll(timeout_ms=min(50, seconds_until(deadline) * 1000), future=started)
            if isinstance(self._manager.failure, errors.SaslAuthenticationFailedError):
                raise self._manager.failure
        if not started.succeeded():
            servers = (f"{each.host}:{each.port}" for each in self.cluster.bootstrap_brokers())
            cause = self._manager.failure or started.exception or "no answer"
            signs_in = bool(self._manager.config["sasl_mechanism"])
            raise cannot_connect(servers, cause, signs_in=signs_in)

    def partitions(self) -> set[int]:
        """The topic's partitions, according to a broker's latest answer."""
        if known := self.cluster.partitions_for_topic(self._topic):
            return set(range(max(known) + 1))  # Numbers have no gaps, even if an answer has.
        is_forbidden = self._topic in self.cluster.unauthorized_topics
        raise no_topic(str(self._topic), is_forbidden=is_forbidden)

    def leaderless_partitions(self) -> set[int]:
        leader_of = self.cluster.leader_for_partition
        return {
            partition
            for partition in self.partitions()
            if leader_of(TopicPartition(self._topic, partition)) in (None, NO_LEADER)
        }

    def topic_id(self) -> str | None:
        return spell_topic_id(self.cluster.topic_id(self._topic))

    def close(self) -> None:
        # kafka-python would close the sockets while its thread still uses them, and would leave
        # open any that has bytes to send. So stop the thread and drop those bytes first.
        self._net.stop()
        for connection in list(self._manager._conns.values()):
            if connection.transport:
                connection.transport._write_buffer.clear()
        super().close()

    def connection_delay(self, node_id: int) -> float:
        return producers_pause(super().connection_delay(node_id))


def open_client(
    kind: Callable[..., Any], options: Mapping[str, Any], *, topic: str | None, deadline: float
) -> tuple[Any, Network]:
    """Connect a client of this kind by the deadline, or raise the cause and leave nothing open."""
    networks: list[Network] = []
    with ExitStack() as on_failure:
        # The client's constructor calls this to get its connections.
        def connected(**config: Any) -> Network:
            network = Network(topic, **config)
            on_failure.callback(network.close)
            network.connect(deadline)
            networks.append(network)
            return network

        client = kind(**{**DEFAULTS, **options}, kafka_client=connected)
        on_failure.pop_all()
    return client, networks[0]


def abort_producer(producer: Any, *, deadline: float) -> None:
    """Stop a producer and drop what it has not sent.

    The producer's own `close` will not do. While records are waiting for a broker it raises, and
    leaves a thread running that may send them later.
    """
    producer._closed = True
    producer._unregister_cleanup()
    producer._sender.force_close()
    producer._sender.join(seconds_until(deadline))
