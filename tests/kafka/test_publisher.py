import threading
import time
from contextlib import ExitStack, closing

import pytest
from kafka import errors

from pin_identity.adapters.kafka.publisher import Delivery, Publisher, Record
from pin_identity_consumer.events import TOPIC
from tests.support.broker_faults import PRODUCE
from tests.support.kafka import PARTITIONS, new_topic, read_topic

ACKNOWLEDGED, REFUSED, FAILED = Delivery.ACKNOWLEDGED, Delivery.REFUSED, Delivery.FAILED
BRIEFLY, PATIENTLY = 0.4, 30


def record(value, key=b"user"):
    return Record(key, value, [])


def deliveries(outcomes):
    return [outcome.delivery for outcome in outcomes]


def values(broker, topic=TOPIC):
    return [message.value for message in read_topic(broker, topic)]


def assert_ends(threads):
    for thread in threads:
        thread.join(PATIENTLY)
        assert not thread.is_alive(), thread.name


@pytest.fixture
def publisher_for():
    """No thread of a publisher made here may outlive it."""
    before = set(threading.enumerate())
    with ExitStack() as stack:
        yield lambda broker, topic=TOPIC, options=None: stack.enter_context(
            closing(Publisher(options or (lambda fresh: broker.options), topic))
        )
    assert_ends(t for t in set(threading.enumerate()) - before if "pin-identity" in t.name)


@pytest.mark.kafka
def test_acknowledged_records_are_in_the_topic_in_each_keys_order(broker, topic, publisher_for):
    records = [
        Record(b"user-%d" % (n % 7), b"%04d" % n * 250, [("event-id", b"%d" % n)])
        for n in range(1500)
    ]
    outcomes = publisher_for(broker, topic).send(records, timeout=PATIENTLY)
    assert deliveries(outcomes) == [ACKNOWLEDGED] * 1500
    arrived = [Record(m.key, m.value, m.headers) for m in read_topic(broker, topic)]
    assert sorted(arrived, key=lambda r: r.key) == sorted(records, key=lambda r: r.key)


@pytest.mark.kafka
def test_a_record_of_900_kb_fits_a_default_broker(broker, topic, publisher_for):
    records = [record(b"before"), record(b"x" * 950_000), record(b"after")]
    outcomes = publisher_for(broker, topic).send(records, timeout=PATIENTLY)
    assert deliveries(outcomes) == [ACKNOWLEDGED] * 3
    assert values(broker, topic) == [each.value for each in records]


@pytest.mark.kafka
def test_a_record_too_large_for_the_client_is_refused_alone(broker, topic, publisher_for):
    records = [record(b"before"), record(b"x" * 2_000_000), record(b"after")]
    outcomes = publisher_for(broker, topic).send(records, timeout=PATIENTLY)
    assert deliveries(outcomes) == [ACKNOWLEDGED, REFUSED, ACKNOWLEDGED]
    assert "TooLarge" in outcomes[1].reason
    assert values(broker, topic) == [b"before", b"after"]


@pytest.mark.apache_kafka
def test_records_too_large_for_the_topic_do_not_take_their_batch_along(broker, publisher_for):
    topic = new_topic(broker, 1, configs={"max.message.bytes": 2000})
    records = [record(b"x" * 3000 if n in (0, 17, 18, 99) else b"%03d" % n) for n in range(100)]
    publisher = publisher_for(broker, topic)
    outcomes = publisher.send(records, timeout=PATIENTLY)
    assert deliveries(outcomes) == [ACKNOWLEDGED if len(r.value) == 3 else REFUSED for r in records]
    assert deliveries(publisher.send([record(b"end")], timeout=PATIENTLY)) == [ACKNOWLEDGED]
    assert values(broker, topic) == [r.value for r in records if len(r.value) == 3] + [b"end"]


@pytest.mark.apache_kafka
def test_an_invalid_record_does_not_take_its_batch_along(broker, publisher_for):
    topic = new_topic(broker, 1, configs={"cleanup.policy": "compact"})  # It demands keys.
    records = [record(b"%d" % n, key=None if n in (5, 30) else b"%d" % n) for n in range(50)]
    outcomes = publisher_for(broker, topic).send(records, timeout=PATIENTLY)
    assert deliveries(outcomes) == [ACKNOWLEDGED if r.key else REFUSED for r in records]
    assert sorted(values(broker, topic)) == sorted(r.value for r in records if r.key)


def test_a_record_is_to_blame_only_when_it_is_refused_alone(faulty_broker, publisher_for):
    faulty_broker.fail_next(PRODUCE, errors.InvalidRecordError)
    records = [record(b"%d" % n) for n in range(20)]
    outcomes = publisher_for(faulty_broker).send(records, timeout=PATIENTLY)
    assert deliveries(outcomes) == [ACKNOWLEDGED] * 20
    assert sorted(values(faulty_broker)) == sorted(r.value for r in records)


def test_a_refusal_does_not_spoil_the_next_send(faulty_broker, publisher_for):
    publisher = publisher_for(faulty_broker)
    faulty_broker.fail_next(PRODUCE, errors.MessageSizeTooLargeError)
    assert deliveries(publisher.send([record(b"one")], timeout=PATIENTLY)) == [REFUSED]
    assert deliveries(publisher.send([record(b"two")], timeout=PATIENTLY)) == [ACKNOWLEDGED]
    assert values(faulty_broker) == [b"two"]


def test_a_change_of_leader_is_retried_in_order(faulty_broker, publisher_for):
    faulty_broker.fail_next(PRODUCE, errors.NotLeaderForPartitionError)
    records = [record(b"%d" % n * 200_000) for n in range(4)]  # A batch each.
    outcomes = publisher_for(faulty_broker).send(records, timeout=PATIENTLY)
    assert deliveries(outcomes) == [ACKNOWLEDGED] * 4
    assert [value[:1] for value in values(faulty_broker)] == [b"0", b"1", b"2", b"3"]


@pytest.mark.parametrize(
    "error", [errors.TopicAuthorizationFailedError, errors.NotEnoughReplicasError]
)
def test_the_brokers_own_trouble_is_no_records_fault(faulty_broker, publisher_for, error):
    publisher = publisher_for(faulty_broker)
    with faulty_broker.failing(PRODUCE, error):
        outcomes = publisher.send([record(b"one"), record(b"two")], timeout=BRIEFLY)
    assert deliveries(outcomes) == [FAILED, FAILED]
    assert deliveries(publisher.send([record(b"three")], timeout=PATIENTLY)) == [ACKNOWLEDGED]


@pytest.mark.kafka
def test_a_missing_topic_fails_and_is_not_created(broker, publisher_for):
    publisher = publisher_for(broker, "never-created")
    for _ in range(3):
        (outcome,) = publisher.send([record(b"one")], timeout=PATIENTLY)
        assert outcome.delivery is FAILED
        assert "never-created does not exist" in outcome.reason
    broker.create_topic("never-created", 1)  # This raises if it exists.


@pytest.mark.parametrize("fault", ["outage", "silence"])
@pytest.mark.parametrize("connected", [False, True])
def test_a_send_ends_while_the_broker_is_still_away(faulty_broker, publisher_for, fault, connected):
    publisher = publisher_for(faulty_broker)
    if connected:
        publisher.send([record(b"one")], timeout=PATIENTLY)
    with getattr(faulty_broker, fault)():
        started = time.monotonic()
        (outcome,) = publisher.send([record(b"two")], timeout=BRIEFLY)
        # Not a measure of speed: the library's own timeouts are 30 s and more.
        assert time.monotonic() - started < 10
    assert outcome.delivery is FAILED
    assert deliveries(publisher.send([record(b"three")], timeout=PATIENTLY)) == [ACKNOWLEDGED]


def test_a_failed_producer_sends_nothing_when_the_broker_is_back(faulty_broker, publisher_for):
    before = set(threading.enumerate())
    publisher = publisher_for(faulty_broker)
    publisher.send([record(b"one")], timeout=PATIENTLY)
    senders = set(threading.enumerate()) - before
    with faulty_broker.outage():
        assert deliveries(publisher.send([record(b"stuck")], timeout=BRIEFLY)) == [FAILED]
    assert senders
    assert_ends(senders)
    assert values(faulty_broker) == [b"one"]


def test_a_secret_that_hangs_does_not_hold_a_send_up(faulty_broker, publisher_for):
    released = threading.Event()

    def options(fresh):
        released.wait(PATIENTLY)
        return faulty_broker.options

    outcomes = publisher_for(faulty_broker, options=options).send([record(b"1")], timeout=BRIEFLY)
    released.set()
    assert outcomes == [(FAILED, "KafkaTimeoutError: could not connect in time", None, None)]


def test_options_are_fetched_afresh_only_after_a_failure(faulty_broker, publisher_for):
    asked = []

    def options(fresh):
        asked.append(fresh)
        if not fresh:
            raise OSError("the secret is out of reach")
        return faulty_broker.options

    publisher = publisher_for(faulty_broker, options=options)
    assert publisher.send([], timeout=PATIENTLY) == []
    outcomes = [publisher.send([record(b"one")], timeout=PATIENTLY)[0] for _ in range(3)]
    assert deliveries(outcomes) == [FAILED, ACKNOWLEDGED, ACKNOWLEDGED]
    assert "the secret is out of reach" in outcomes[0].reason
    assert asked == [False, True]


@pytest.mark.kafka
def test_an_outcome_says_where_its_record_is(broker, topic, publisher_for):
    records = [record(b"%d" % n, key=b"user-%d" % n) for n in range(20)]
    publisher = publisher_for(broker, topic)
    outcomes = publisher.send(records, timeout=PATIENTLY)
    stored = {(m.partition, m.offset): m.value for m in read_topic(broker, topic)}
    assert [stored[each.partition, each.offset] for each in outcomes] == [r.value for r in records]
    assert publisher.partitions == PARTITIONS


@pytest.mark.parametrize("trouble", ["dead", "avoided"])
def test_one_partitions_trouble_fails_only_its_own_records(faulty_broker, publisher_for, trouble):
    records = [record(b"%d" % n, key=b"user-%d" % n) for n in range(20)]
    publisher = publisher_for(faulty_broker)
    if trouble == "dead":
        with faulty_broker.without_leader(TOPIC, 1):
            outcomes = publisher.send(records, timeout=PATIENTLY)
    else:
        outcomes = publisher.send(records, timeout=PATIENTLY, avoid=[1])
        assert 1 not in {message.partition for message in read_topic(faulty_broker, TOPIC)}
    seen = {(outcome.partition, outcome.delivery) for outcome in outcomes}
    assert seen == {(0, ACKNOWLEDGED), (1, FAILED), (2, ACKNOWLEDGED)}
