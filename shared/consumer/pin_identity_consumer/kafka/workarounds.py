"""Works around five faults of kafka-python 3.0, through its documented option `kafka_client`.

The classes behind that option are being rewritten, so this applies to 3.0 alone. A later release is
used as it comes, and tests/kafka/test_client.py shows which of the faults it still has.
"""

from collections.abc import Mapping
from contextlib import ExitStack
from functools import partial
from typing import Any

import kafka

APPLIES = kafka.__version__.startswith("3.0.")


def construct(kind: Any, config: Mapping[str, Any]) -> Any:
    """Make a consumer, a producer or an admin client."""
    if not APPLIES:
        return kind(**config)

    from kafka.net import KafkaNetClient, NetworkSelector

    made: list[Any] = []

    class Connections(KafkaNetClient):  # type: ignore[misc]
        def __init__(self, **settings: Any) -> None:
            self.event_loop = NetworkSelector(**settings)
            super().__init__(self.event_loop, **settings)
            made.append(self)
            # A client whose constructor fails would leave its thread and its sockets behind.
            on_failure.callback(self.close)
            # The option of this name is not passed on to here. So asking about a deleted topic
            # would create it, with the broker's default retention, which may be too short.
            self.cluster.config["allow_auto_create_topics"] = False

        def close(self) -> None:
            self.event_loop.stop()  # Or the sockets would be closed while its thread uses them.
            super().close()

        def connection_delay(self, node_id: int) -> float:
            return producers_pause(super().connection_delay(node_id))

    with ExitStack() as on_failure:
        client = kind(**config, kafka_client=Connections)
        on_failure.pop_all()
    if kind is kafka.KafkaAdminClient:
        # Its own method fails on Kafka 2.8 to 3.6, whose answer lacks a field that it expects.
        client.describe_cluster = partial(_describe_cluster, made[0].cluster)
    return client


def _describe_cluster(known: Any) -> dict[str, Any]:
    brokers = [{"host": each.host, "port": each.port} for each in known.brokers()]
    return {"cluster_id": known.cluster_id, "brokers": brokers}


def producers_pause(seconds: float) -> float:
    """How many milliseconds a producer's thread sleeps while a broker is busy or down.

    kafka-python's own answer is in seconds and often zero, which would use a whole core.
    """
    return max(10.0, 1000 * seconds)
