"""The library's clients: what they need of kafka-python, and how they connect."""

import ast
import gc
import logging
import os
import re
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
from kafka import KafkaConsumer, TopicPartition, errors

import pin_identity_consumer
from pin_identity.adapters.kafka.publisher import Publisher
from pin_identity_consumer.errors import BrokerUnavailableError, NoTopicError
from pin_identity_consumer.events import TOPIC
from pin_identity_consumer.kafka import client, workarounds
from pin_identity_consumer.kafka.reader import Reader
from pin_identity_consumer.kafka.topic import Topic, TopicIdentity
from pin_identity_consumer.kafka.writer import Writer
from tests.consumer.events import END, can_edit, editor, event, follow, record
from tests.consumer.marks import register
from tests.support.broker_faults import PRODUCE
from tests.support.kafka import new_topic, publish
from tests.support.waiting import eventually

LIBRARY = Path(pin_identity_consumer.__file__).parent


def private_uses(source):
    """Names that kafka-python does not offer at its top, and private attributes of others."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("kafka."):
            yield node.module
        is_private = isinstance(node, ast.Attribute) and re.fullmatch("_[a-z].*", node.attr)
        if is_private and ast.unparse(node.value) != "self":
            yield node.attr


def test_the_library_uses_no_private_name_of_kafka_python():
    assert list(private_uses("from kafka.a import b; b._c; self._d._e")) == ["kafka.a", "_c", "_e"]
    files = (LIBRARY / "kafka").glob("*.py")
    found = {(file.name, use) for file in files for use in private_uses(file.read_text())}
    assert found == {("workarounds.py", "kafka.net")}


# Without the workarounds, kafka-python 3.0 may trip over its own sockets when it is closed.
@pytest.mark.filterwarnings("ignore:Exception in thread kafka-io")
def test_a_cache_works_without_the_workarounds_as_with_a_later_release(faulty_broker, monkeypatch):
    monkeypatch.setattr(workarounds, "APPLIES", False)
    publish(faulty_broker, TOPIC, record(event(1, editor())))
    options = {"name": "docs", "max_lag": 30, "clock": lambda: END}
    with register(lambda: follow(faulty_broker, **options), faulty_broker, at=END) as cache:
        assert can_edit(cache)


def test_a_failure_to_connect_names_its_cause_and_leaves_no_thread(faulty_broker):
    before = set(threading.enumerate())
    with (
        faulty_broker.outage(),
        pytest.raises(BrokerUnavailableError, match=r"cannot connect to .*(?i:refused)"),
    ):
        Reader(faulty_broker.options, TOPIC, timeout=1).ends()
    eventually(lambda: set(threading.enumerate()) <= before)


def test_failing_to_connect_keeps_no_socket_open(faulty_broker, monkeypatch):
    """Two clients fail together, as a cache's do, and each keeps its last error."""
    # pytest would keep each logged exception, and with it a socket.
    monkeypatch.setattr(logging.getLogger("kafka"), "propagate", False)

    def descriptors():
        gc.collect()
        return len(os.listdir("/dev/fd"))  # noqa: PTH208

    def fail(timeout):
        for _ in range(3):
            with pytest.raises(BrokerUnavailableError) as raised:
                Reader(faulty_broker.options, TOPIC, timeout=timeout).ends()
        return str(raised.value), raised.value

    with faulty_broker.outage(), ThreadPoolExecutor(2) as threads:
        before = descriptors()
        kept = list(threads.map(fail, [0.4, 0.5]))
        eventually(lambda: descriptors() <= before + 2, seconds=5)
    assert all("cannot connect" in text for text, _ in kept)


def test_a_constructor_that_hangs_is_given_up_on_and_its_late_client_closed(monkeypatch):
    may_return, closed = threading.Event(), threading.Event()

    def hang(*_):
        may_return.wait(60)
        return SimpleNamespace(close=closed.set)

    monkeypatch.setattr(client, "construct", hang)
    with pytest.raises(BrokerUnavailableError, match="cannot connect"):
        Reader({"bootstrap_servers": "127.0.0.1:9092"}, TOPIC, timeout=0.1).ends()
    may_return.set()
    assert closed.wait(30)


def test_a_write_to_a_topic_that_is_made_anew_meanwhile_fails(faulty_broker, monkeypatch):
    describe, ids = Topic.describe, iter(["old", "new", "new", "new"])

    def with_an_id(topic):
        return describe(topic)._replace(identity=TopicIdentity(None, next(ids)))

    monkeypatch.setattr(Topic, "describe", with_an_id)
    with closing(Writer(faulty_broker.options, TOPIC, timeout=30)) as writer:
        with pytest.raises(BrokerUnavailableError, match="created anew"):
            writer.write(b"key", b"1")
        assert writer.write(b"key", b"2").topic_id == "new"


def test_a_silent_server_in_the_list_does_not_use_up_the_time(faulty_broker, monkeypatch):
    monkeypatch.setattr(client, "ATTEMPT_SECONDS", 0.5)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        servers = [f"127.0.0.1:{silent.getsockname()[1]}", faulty_broker.bootstrap_servers]

        def silent_one_if_listed(brokers):
            return max(brokers, key=lambda broker: broker.port == silent.getsockname()[1])

        monkeypatch.setattr("random.choice", silent_one_if_listed)
        options = faulty_broker.options | {"bootstrap_servers": servers}
        with Reader(options, TOPIC, timeout=8) as reader:
            assert reader.ends() == {0: 0, 1: 0, 2: 0}


def test_a_broker_that_falls_silent_is_given_up_on_in_time(faulty_broker):
    with Reader(
        faulty_broker.options | {"request_timeout_ms": 500_000}, TOPIC, timeout=1
    ) as reader:
        reader.ends()
        with faulty_broker.silence(), pytest.raises(BrokerUnavailableError, match="no broker"):
            reader.ends()


def test_a_broker_that_has_come_back_is_asked_without_a_failure(faulty_broker):
    """After a failure, the admin client at first refuses to try that broker again."""
    with closing(Topic(faulty_broker.options, TOPIC, timeout=30)) as topic:
        before = topic.describe()
        with faulty_broker.outage():
            for _ in range(3):
                with pytest.raises(errors.KafkaError):
                    topic._admin.describe_topics([TOPIC])
        assert topic.describe() == before


def test_a_writer_that_failed_leaves_no_thread_and_writes_again(faulty_broker):
    before = set(threading.enumerate())
    writer = Writer(faulty_broker.options, TOPIC, timeout=1)
    with (
        faulty_broker.failing(PRODUCE, errors.NotEnoughReplicasError),
        pytest.raises(BrokerUnavailableError),
    ):
        writer.write(b"key", b"1")
    eventually(lambda: set(threading.enumerate()) <= before)
    assert (writer.has_sent, writer.write(b"key", b"2").offset) == (True, 0)
    writer.close()


@pytest.mark.kafka
def test_asking_about_a_missing_topic_does_not_create_it(broker):
    """This is what a consumer does when its topic is deleted under it."""
    consumer = client.open_client(KafkaConsumer, broker.options, deadline=time.monotonic() + 30)
    with consumer:
        place = TopicPartition("never-there", 0)
        consumer.assign([place])
        with pytest.raises(errors.KafkaError):
            consumer.end_offsets([place], 500)
    with Reader(broker.options, "never-there") as reader, pytest.raises(NoTopicError):
        reader.ends()


@pytest.mark.apache_kafka
@pytest.mark.parametrize("version", [(2, 8), (3, 6), (3, 9), None], ids=str)
def test_the_ids_are_the_same_in_the_protocol_of_each_kafka_release(broker, version):
    topic = new_topic(broker, 1)
    with (
        Reader(broker.options | {"api_version": version}, topic) as reader,
        closing(Publisher(lambda _: broker.options, topic)) as publisher,
    ):
        publisher.send([record(event(1))], timeout=30)
        assert reader.ends() == {0: 1}
        assert reader.topic_identity == (broker._cluster.id, publisher.topic_id)
        assert publisher.topic_id
