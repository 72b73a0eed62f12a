"""A broker for the whole test session: the embedded one, or Apache Kafka on request."""

import logging
import os
import uuid
from contextlib import closing

import pytest
from kafka import KafkaProducer

from pin_identity.adapters.kafka.options import client_options
from pin_identity.adapters.kafka.publisher import Delivery, Publisher
from pin_identity_consumer.events import TOPIC
from pin_identity_consumer.kafka.reader import Reader
from pin_identity_consumer.marks import marks_topic, receipts_topic
from tests.support.waiting import eventually

PARTITIONS = 3
CODECS = ["gzip", "snappy", "lz4", "zstd"]


def options_for(broker):
    return client_options(
        bootstrap_servers=broker.bootstrap_servers, auth="none", api_version=broker.api_version
    )


def new_topic(broker, partitions=PARTITIONS, **more):
    name = f"test-{uuid.uuid4()}"
    broker.create_topic(name, partitions, **more)
    return name


def delete_topic(broker, topic):
    """Only Apache Kafka can do this. It returns once the broker no longer lists the topic."""
    with broker.admin() as admin:
        admin.delete_topics([topic])
        eventually(lambda: topic not in admin.list_topics())


def add_mark_topics(broker, topic):
    """Create the marks topic and the receipts topic that go with this access topic."""
    for name in (marks_topic(topic), receipts_topic(topic)):
        broker.create_topic(name, 1)
    return topic


def read_topic(broker, topic):
    """All records now in the topic, each with partition, offset, key, value and headers."""
    with Reader(options_for(broker), topic) as reader:
        return [message for batch in reader.read_to_end() for message in batch]


def logged_warnings(caplog):
    """All warnings and errors, but for kafka-python's on a busy machine that a step was slow."""
    return [
        each.getMessage()
        for each in caplog.records
        if each.levelno >= logging.WARNING and "blocking the event loop" not in each.getMessage()
    ]


@pytest.fixture(scope="session")
def broker():
    if os.environ.get("PIN_TEST_KAFKA") == "apache":
        from tools.apache_kafka import ApacheKafka as Broker
    else:
        from pin_identity.local.broker import EmbeddedBroker as Broker

    with Broker() as running:
        running.options = options_for(running)
        yield running


@pytest.fixture
def topic(broker):
    return new_topic(broker)


@pytest.fixture
def faulty_broker():
    """An embedded broker of this test's own, with the service's topic in it."""
    from tests.support.broker_faults import FaultyBroker

    with FaultyBroker() as running:
        running.create_topic(TOPIC, PARTITIONS)
        yield running


def publish(broker, topic, *records):
    with closing(Publisher(lambda fresh: options_for(broker), topic)) as publisher:
        outcomes = publisher.send(records, timeout=30)
    assert {outcome.delivery for outcome in outcomes} == {Delivery.ACKNOWLEDGED}


def produce(broker, topic, values, *, partition, **options):
    """Send values as another producer might: to a chosen partition, and with its own options."""
    options = {**options_for(broker), "enable_idempotence": False, "linger_ms": 50, **options}
    with closing(KafkaProducer(**options)) as producer:
        for sent in [producer.send(topic, value, partition=partition) for value in values]:
            sent.get(30)
