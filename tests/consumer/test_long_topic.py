"""A cache reads a long topic from its end to its start, and misses nothing by it."""

import random
from uuid import UUID

import pytest

from pin_identity_consumer import _cache
from pin_identity_consumer.errors import BrokerUnavailableError
from pin_identity_consumer.events import TOPIC
from pin_identity_consumer.kafka import newest_first
from pin_identity_consumer.kafka.newest_first import read_newest_first
from pin_identity_consumer.kafka.reader import Reader
from tests.consumer.events import USER, can_edit, editor, event, follow, record
from tests.support.kafka import PARTITIONS, produce, publish, read_topic

USERS = [UUID(int=n) for n in range(90)]


@pytest.fixture(autouse=True)
def short_slices(monkeypatch):
    monkeypatch.setattr(newest_first, "_SHORTEST_SLICE", 25)


def fill(broker, topic=TOPIC):
    """Every second user is revoked by their last snapshot. Late duplicates of grants follow it."""
    grants = [event(version, editor(), user=user) for version in (1, 2, 3) for user in USERS]
    revokes = [event(4, user=user) for user in USERS[1::2]]
    publish(broker, topic, *map(record, grants + revokes + random.Random(1).sample(grants, 60)))


def assert_has_the_newest(cache):
    assert [can_edit(cache, user=user) for user in USERS] == [True, False] * 45
    assert all(cache.wait_for(user, 3, 0) for user in USERS)


@pytest.mark.kafka
def test_each_record_is_read_once_and_the_reader_goes_on_from_the_end(broker, topic):
    produce(broker, topic, [b"%d" % n for n in range(203)], partition=0)
    produce(broker, topic, [b"few"] * 3, partition=1)
    with Reader(broker.options | {"max_poll_records": 10}, topic) as reader:
        read = [message for batch in read_newest_first(reader) for message in batch]
        assert sorted(read) == sorted(read_topic(broker, topic))
        assert int(next(each.value for each in read if each.partition == 0)) > 150
        for partition in range(3):
            produce(broker, topic, [b"later"], partition=partition)
        assert [each.value for batch in reader.read_to_end() for each in batch] == [b"later"] * 3


@pytest.mark.kafka
def test_the_newest_snapshot_counts_and_most_others_are_not_read(broker, topic, monkeypatch):
    fill(broker, topic)
    read, looked_into = _cache.read, []
    monkeypatch.setattr(_cache, "read", lambda value: looked_into.append(value) or read(value))
    with follow(broker, topic) as cache:
        assert_has_the_newest(cache)
    assert len(looked_into) < 2 * len(USERS)


def test_a_newer_record_that_is_no_snapshot_does_not_hide_the_older_one(faulty_broker):
    broken = event(9).replace(b'"activeAssignments":[]', b'"activeAssignments":null')
    values = [event(1, editor()), b"\xff", *[event(1, user=USERS[0])] * 60, broken]
    produce(faulty_broker, TOPIC, values, partition=0)
    with follow(faulty_broker) as cache:
        assert (can_edit(cache, user=USER), cache.unreadable_records) == (True, 2)


def test_after_a_failure_half_way_the_topic_is_read_from_its_start(faulty_broker, monkeypatch):
    publish(faulty_broker, TOPIC, record(event(1, editor())))
    fill(faulty_broker)
    go_to, failures = Reader.go_to, [BrokerUnavailableError("The broker has gone.")]

    def fail_after_the_first_slice(reader, offsets):
        go_to(reader, offsets)
        if failures and len(offsets) == PARTITIONS:
            raise failures.pop()

    monkeypatch.setattr(Reader, "go_to", fail_after_the_first_slice)
    with follow(faulty_broker) as cache:
        assert not failures
        assert can_edit(cache)
        assert_has_the_newest(cache)


def test_records_that_are_lost_half_way_end_the_reading(faulty_broker):
    """A client that finds its offset gone goes back, here to before the slice that it is in."""
    produce(faulty_broker, TOPIC, [b"0"] * 100, partition=0)
    with Reader(faulty_broker.options | {"max_poll_records": 10}, TOPIC) as reader:
        batches = read_newest_first(reader)
        next(batches)
        reader._consumer.seek_to_beginning()
        with pytest.raises(BrokerUnavailableError, match="lost records"):
            list(batches)
        assert sum(map(len, reader.read_to_end())) == 100


def test_a_partition_without_a_leader_is_read_in_order_once_it_has_one(faulty_broker):
    for partition in 0, 1:
        produce(faulty_broker, TOPIC, [b"0"] * 60, partition=partition)
    with Reader(faulty_broker.options, TOPIC) as reader:
        with faulty_broker.without_leader(TOPIC, 1):
            first = [each.partition for batch in read_newest_first(reader) for each in batch]
        rest = [each.partition for batch in reader.read_to_end() for each in batch]
    assert (first, rest) == ([0] * 60, [1] * 60)
