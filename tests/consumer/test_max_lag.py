"""A following cache reads marks from the broker, with and without `max_lag`."""

import threading
from datetime import UTC, datetime, timedelta

import pytest
from kafka import KafkaConsumer, errors

from pin_identity.adapters.kafka.publisher import Record
from pin_identity_consumer import AccessCache, StaleCacheError, _cache, _mark_follower
from pin_identity_consumer.events import TOPIC
from pin_identity_consumer.kafka.reader import Reader
from pin_identity_consumer.marks import FOREVER, Behind, NarrowedRole, marks_topic
from tests.consumer.events import (
    COMPANY,
    END,
    USER,
    answer,
    can_edit,
    editor,
    event,
    eventually,
    follow,
    record,
    refusal,
)
from tests.consumer.marks import mark, send_mark
from tests.support.kafka import (
    PARTITIONS,
    add_mark_topics,
    delete_topic,
    logged_warnings,
    produce,
    publish,
)

MINUTE = timedelta(minutes=1)
LATER = END + MINUTE  # The events occur at `END`.
ARCHIVED = [NarrowedRole(company_id=COMPANY, role_code="editor", permissions=[])]


@pytest.fixture
def granted(faulty_broker):
    """A broker with all three topics, a grant, and a mark for it that was made at `END`."""
    add_mark_topics(faulty_broker, TOPIC)
    produce(faulty_broker, TOPIC, [event(1, editor())], partition=0)
    send_mark(faulty_broker, at=END)
    return faulty_broker


@pytest.mark.kafka
def test_with_the_relay_stopped_a_cache_refuses_and_then_recovers(broker, topic):
    add_mark_topics(broker, topic)
    publish(broker, topic, record(event(1, editor())))
    send_mark(broker, topic, END)
    clock = [END + timedelta(seconds=30)]
    with follow(broker, topic, max_lag=timedelta(seconds=30), clock=lambda: clock[0]) as cache:
        assert can_edit(cache)
        clock[0] = LATER
        assert "the relay or its database may be down" in refusal(cache)
        publish(broker, topic, record(event(2)))
        send_mark(broker, topic, LATER)
        eventually(lambda: answer(cache) != "stale")
        assert not can_edit(cache)


def test_a_mark_waits_for_records_that_are_fetched_but_not_applied(granted, monkeypatch):
    is_held, go_on, read, clock = threading.Event(), threading.Event(), _cache.read, [END]

    def held(value):
        is_held.set()
        go_on.wait(30)
        return read(value)

    with follow(granted, max_lag=30, clock=lambda: clock[0]) as cache:
        monkeypatch.setattr(_cache, "read", held)
        clock[0] = LATER
        produce(granted, TOPIC, [event(2)], partition=0)
        assert is_held.wait(30)
        send_mark(granted, at=LATER)
        eventually(lambda: "relay" not in refusal(cache))
        assert "has not yet applied" in refusal(cache)
        go_on.set()
        eventually(lambda: answer(cache) is False)


def test_marks_are_adopted_while_a_partition_is_dead(granted):
    clock = [END]
    with (
        follow(granted, max_lag=30, clock=lambda: clock[0]) as cache,
        granted.without_leader(TOPIC, 1),
    ):
        clock[0] = LATER
        eventually(lambda: "no leader" in str(cache._feed.follower.cause()))
        produce(granted, TOPIC, [event(2)], partition=0)
        send_mark(granted, at=LATER, offsets=dict.fromkeys(range(PARTITIONS), 0) | {0: 2})
        eventually(lambda: answer(cache) is False)


def test_a_cache_reads_again_what_replaced_lost_records(granted, monkeypatch):
    """The reader is moved past a revoke, as if the revoke had taken the offset of a lost record."""
    poll, skipped = Reader.poll, threading.Event()

    def lose_one(reader, timeout):
        messages = poll(reader, timeout)
        if messages and messages[0].offset == 1 and not skipped.is_set():
            skipped.set()
            return []
        return messages

    with follow(granted, max_lag=30, clock=lambda: END) as cache:
        monkeypatch.setattr(Reader, "poll", lose_one)
        produce(granted, TOPIC, [event(2)], partition=0)
        assert skipped.wait(30)
        send_mark(granted, at=END, as_of=FOREVER, losses=1)
        send_mark(granted, at=END, losses=1)
        eventually(lambda: answer(cache) is False)


def test_bad_marks_are_counted_and_make_no_cache_fresher(granted, caplog):
    clock = [END]
    with follow(granted, max_lag=30, clock=lambda: clock[0]) as cache:
        clock[0] = LATER
        publish(granted, marks_topic(TOPIC), Record(None, b"\xff", []))
        send_mark(granted, at=datetime(2999, 1, 1, tzinfo=UTC), sequence=2**52)
        eventually(lambda: cache.unreadable_records == 2)
        assert answer(cache) == "stale"
        send_mark(granted, at=LATER)
        eventually(lambda: answer(cache) is True)
    assert "offset 1 of the marks topic is not a mark" in caplog.text
    assert "after this process's clock" in caplog.text


def test_a_damaged_batch_of_marks_is_left_behind(granted):
    clock = [END]
    with follow(granted, max_lag=30, clock=lambda: clock[0]) as cache:
        clock[0] = LATER
        granted.store_damaged_batch(marks_topic(TOPIC), 0)
        eventually(lambda: "cannot read marks" in refusal(cache))
        values = [mark(LATER, offsets={0: 1}).model_dump_json().encode() for _ in range(20)]
        produce(granted, marks_topic(TOPIC), values, partition=0)
        eventually(lambda: answer(cache) is True)


def test_follow_waits_for_a_fresh_mark_but_not_for_a_user_who_is_behind(granted):
    with pytest.raises(StaleCacheError, match=r"no mark within max_lag in 1\.5 s: .* relay"):
        follow(granted, max_lag=30, clock=lambda: LATER, timeout=1.5)
    send_mark(granted, at=LATER, behind=[Behind(company_id=COMPANY, user_id=USER, as_of=END)])
    with follow(granted, max_lag=30, clock=lambda: LATER) as cache:
        assert answer(cache) == "stale"


@pytest.mark.kafka
def test_with_max_lag_a_missing_marks_topic_is_named(broker, topic):
    with pytest.raises(StaleCacheError, match=r"\.marks does not exist.*`pin-identity migrate`"):
        follow(broker, topic, max_lag=30)


def test_with_max_lag_a_marks_topic_that_may_be_described_but_not_read_is_named(
    granted, monkeypatch
):
    poll = KafkaConsumer.poll

    def forbidding(consumer, **options):
        if {each.topic for each in consumer.assignment()} == {marks_topic(TOPIC)}:
            raise errors.TopicAuthorizationFailedError({marks_topic(TOPIC)})
        return poll(consumer, **options)

    monkeypatch.setattr(KafkaConsumer, "poll", forbidding)
    with pytest.raises(StaleCacheError, match=r"Authorization.*\.marks.*`pin-identity migrate`"):
        follow(granted, max_lag=30, timeout=20)


def test_without_max_lag_roles_hold_from_the_first_question(granted):
    send_mark(granted, at=LATER, roles=ARCHIVED)
    with follow(granted, clock=lambda: LATER + 100 * MINUTE) as cache:
        assert not can_edit(cache)


@pytest.mark.kafka
def test_without_max_lag_a_missing_marks_topic_is_awaited_in_silence(
    broker, topic, caplog, monkeypatch
):
    monkeypatch.setattr(_mark_follower, "_NO_TOPIC_RETRY_SECONDS", 0.05)
    publish(broker, topic, record(event(1, editor())))
    caplog.clear()
    with follow(broker, topic, clock=lambda: LATER) as cache:
        assert can_edit(cache)
        assert logged_warnings(caplog) == []
        with pytest.raises(StaleCacheError, match="does not exist"):
            follow(broker, marks_topic(topic))
        add_mark_topics(broker, topic)
        send_mark(broker, topic, LATER, roles=ARCHIVED)
        eventually(lambda: not can_edit(cache))


def test_without_max_lag_a_dead_marks_topic_does_not_stop_the_start(granted):
    with granted.without_leader(marks_topic(TOPIC), 0), follow(granted) as cache:
        assert can_edit(cache)


@pytest.mark.parametrize(
    ("wrong", "words"),
    [
        *(({"max_lag": lag}, "max_lag must") for lag in (0, -MINUTE, "30", True, float("inf"))),
        ({"name": "docs"}, "name needs max_lag"),
        ({"name": "docs", "max_lag": timedelta(hours=13)}, "max_lag must be at most 43200"),
        *(({"name": name, "max_lag": 30}, "name must") for name in ("", "a b", "a\n", 7)),
    ],
)
def test_a_wrong_option_is_named_before_anything_connects(wrong, words):
    with pytest.raises(ValueError, match=words):
        AccessCache.follow(bootstrap_servers=[], **wrong)


@pytest.mark.apache_kafka
def test_no_mark_of_a_deleted_topic_vouches_for_its_successor(broker, topic):
    add_mark_topics(broker, topic)
    publish(broker, topic, record(event(1, editor())))
    send_mark(broker, topic, END)
    with follow(broker, topic, max_lag=30, clock=lambda: END) as cache:
        delete_topic(broker, topic)
        broker.create_topic(topic, PARTITIONS)
        publish(broker, topic, record(event(2, editor())), record(event(3, editor())))
        eventually(lambda: "No mark vouches" in refusal(cache))
        send_mark(broker, topic, END)
        eventually(lambda: answer(cache) is True)
        assert cache.wait_for(USER, 3, 0)
