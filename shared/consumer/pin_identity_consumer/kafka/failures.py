"""Puts kafka-python's failures into the library's terms."""

from collections.abc import Iterable

from kafka import errors

from pin_identity_consumer.errors import BrokerUnavailableError, NoLeaderError, NoTopicError

_NO_TOPIC = (
    errors.UnknownTopicOrPartitionError,
    errors.TopicAuthorizationFailedError,
    errors.InvalidTopicError,
)


def describe(error: BaseException) -> str:
    """An error's class and message, without saying the class twice."""
    name, text = type(error).__name__, str(error)
    return text if name in text else f"{name}: {text}"


def unavailable(error: BaseException) -> BrokerUnavailableError:
    kind = NoTopicError if isinstance(error, _NO_TOPIC) else BrokerUnavailableError
    return kind(f"Kafka is unavailable: {describe(error)}")


def no_leader(topic: str, partitions: Iterable[int]) -> NoLeaderError:
    causes = "; ".join(f"partition {each} of {topic} has no leader" for each in sorted(partitions))
    return NoLeaderError(f"Kafka is unavailable: {causes}")


def no_topic(topic: str, *, is_forbidden: bool) -> errors.KafkaError:
    if is_forbidden:
        return errors.TopicAuthorizationFailedError(f"no access to the topic {topic}")
    return errors.UnknownTopicOrPartitionError(f"the topic {topic} does not exist")


def cannot_connect(servers: Iterable[str], cause: object, *, signs_in: bool) -> errors.KafkaError:
    # A broker that refuses a login may hang up before the client has read its reason.
    if signs_in and "disconnected" in str(cause):
        cause = f"{cause}; check the login"
    elif isinstance(cause, errors.KafkaProtocolError):
        cause = f"{cause}; check the port and TLS, or set api_version for this broker"
    return errors.KafkaTimeoutError(f"cannot connect to {', '.join(servers)} ({cause})")
