"""Creates the topics, and checks that a new consumer can learn everyone's access from them."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from kafka import KafkaAdminClient, codec, errors
from kafka.admin import ConfigResource, ConfigResourceType

from pin_identity.adapters.kafka.network import open_client
from pin_identity.domain.errors import Code, Refusal
from pin_identity_consumer.kafka.failures import no_leader, unavailable
from pin_identity_consumer.kafka.topic import NO_LEADER
from pin_identity_consumer.marks import FORGOTTEN_AFTER, marks_topic, receipts_topic

# Every user is republished within three days, so a week of records always holds everyone.
RETENTION_MS = 7 * 24 * 60 * 60 * 1000
# Each named cache sends a receipt a second, and one counts only until its sender is forgotten.
_RECEIPTS_RETENTION_MS = 2 * int(FORGOTTEN_AFTER.total_seconds()) * 1000

_TIMEOUT_SECONDS = 10

# For each value of `compression.type` that needs a package, whether kafka-python could import it.
_HAS_CODEC = {"snappy": codec.has_snappy, "lz4": codec.has_lz4, "zstd": codec.has_zstd}


def ensure_topic(options: Mapping[str, Any], name: str, *, partitions: int) -> bool:
    """Create the topic unless it exists, and return whether this call created it.

    The topic gets the broker's default number of replicas.
    """
    with _admin(options) as admin:
        return _ensure(admin, name, partitions=partitions, retention_ms=RETENTION_MS)


def ensure_mark_topics(options: Mapping[str, Any], topic: str) -> None:
    """Create the marks topic and the receipts topic that go with this access topic."""
    with _admin(options) as admin:
        _ensure(admin, marks_topic(topic), partitions=1, retention_ms=RETENTION_MS)
        _ensure(admin, receipts_topic(topic), partitions=1, retention_ms=_RECEIPTS_RETENTION_MS)


def topic_faults(options: Mapping[str, Any], name: str) -> list[str]:
    """Give each reason why a consumer could fail to read the last seven days of the topic."""
    with _admin(options) as admin:
        if not (topic := _describe(admin, name)):
            return [f"The topic {name} does not exist."]
        described = admin.describe_configs(
            [ConfigResource(ConfigResourceType.TOPIC, name)], config_filter="all"
        )
    configs = {key: entry["value"] for key, entry in described["topic"][name].items()}
    leaderless = [
        each["partition_index"] for each in topic["partitions"] if each["leader_id"] == NO_LEADER
    ]
    outages = [str(no_leader(name, leaderless))] if leaderless else []
    return outages + _setting_faults(name, configs)


def _ensure(admin: Any, name: str, *, partitions: int, retention_ms: int) -> bool:
    if _describe(admin, name):
        return False
    configs = {
        "cleanup.policy": "delete",
        "retention.ms": str(retention_ms),
        "retention.bytes": "-1",
    }
    try:
        admin.create_topics(
            {name: {"num_partitions": partitions, "configs": configs}}, wait_for_metadata=True
        )
    except errors.TopicAlreadyExistsError:
        return False
    return True


def _setting_faults(name: str, configs: Mapping[str, str]) -> list[str]:
    if "cleanup.policy" not in configs:
        return [f"The settings of {name} cannot be read: allow this login to describe them."]

    policy = configs["cleanup.policy"]
    age, size = int(configs.get("retention.ms", -1)), int(configs.get("retention.bytes", -1))
    lag = int(configs.get("min.compaction.lag.ms", 0))
    faults = []
    if "delete" in policy and 0 <= age < RETENTION_MS:
        faults.append(f"retention.ms is {age}: set it to {RETENTION_MS} (7 days) or more.")
    if "delete" in policy and size >= 0:
        faults.append(f"retention.bytes is {size}, which can drop recent records: set it to -1.")
    if "compact" in policy and lag < RETENTION_MS:
        faults.append(
            f"min.compaction.lag.ms is {lag}, so compaction can keep a late duplicate and drop a "
            f"newer snapshot: set it to {RETENTION_MS} (7 days) or more."
        )
    compression = configs.get("compression.type")
    if compression in _HAS_CODEC and not _HAS_CODEC[compression]():
        faults.append(
            f"compression.type is {compression}, and its codec cannot be imported here: install "
            "pin-identity again, with its dependencies."
        )
    return faults


@contextmanager
def _admin(options: Mapping[str, Any]) -> Iterator[Any]:
    """An admin client for a `with` block, in which any failure of Kafka raises `Refusal`."""
    limits = dict.fromkeys(("request_timeout_ms", "bootstrap_timeout_ms"), _TIMEOUT_SECONDS * 1000)
    deadline = time.monotonic() + _TIMEOUT_SECONDS
    try:
        admin, _ = open_client(
            KafkaAdminClient, {**options, **limits}, topic=None, deadline=deadline
        )
        with admin:
            yield admin
    except Exception as error:  # kafka-python does not raise only its own `KafkaError`.
        raise Refusal(Code.UNAVAILABLE, str(unavailable(error))) from error


def _describe(admin: Any, name: str) -> dict[str, Any] | None:
    """What the brokers say of the topic and its partitions, or None if it does not exist."""
    (topic,) = admin.describe_topics([name])
    error = errors.for_code(topic["error_code"])
    if error is errors.UnknownTopicOrPartitionError:
        return None
    if error is not errors.NoError:
        raise error(name)
    return dict(topic)
