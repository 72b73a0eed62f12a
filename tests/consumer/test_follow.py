import os
import signal
import threading
import time
from datetime import timedelta
from functools import partial
from types import SimpleNamespace
from uuid import uuid4

import pytest
from kafka import errors

from pin_identity.adapters.kafka.publisher import Record
from pin_identity.local.broker import EmbeddedBroker
from pin_identity_consumer import AccessCache, StaleCacheError, _cache, _follower
from pin_identity_consumer.events import TOPIC
from pin_identity_consumer.kafka.topic import Topic, TopicIdentity
from tests.consumer.events import (
    END,
    USER,
    answer,
    can_edit,
    editor,
    event,
    eventually,
    follow,
    record,
)
from tests.support.broker_faults import FETCH
from tests.support.kafka import new_topic, publish, read_topic
from tools.apache_kafka import ApacheKafka


@pytest.mark.kafka
def test_follow_returns_with_the_whole_topic_applied(broker, topic):
    users = [uuid4() for _ in range(600)]
    grants = [record(event(1, editor(), user=user)) for user in users]
    revokes = [record(event(2, user=user)) for user in users[1::2]]
    publish(broker, topic, *grants, *revokes)
    with follow(broker, topic) as cache:
        assert [can_edit(cache, user=user) for user in reversed(users)] == [False, True] * 300


@pytest.mark.kafka
def test_changes_arrive_past_a_record_that_cannot_be_read(broker, topic, caplog):
    with follow(broker, topic) as cache:
        assert not can_edit(cache)
        junk = Record(str(USER).encode(), b"\xff", [])
        publish(broker, topic, junk, record(event(1, editor())))
        assert cache.wait_for(USER, 1, 30)
        assert (can_edit(cache), cache.unreadable_records) == (True, 1)
    assert "offset 0 is not a snapshot" in caplog.text


@pytest.mark.kafka
def test_a_closed_cache_does_not_answer_and_leaves_no_thread(broker, topic):
    before = set(threading.enumerate())
    with follow(broker, topic) as cache:
        pass
    with pytest.raises(StaleCacheError, match="closed"):
        can_edit(cache)
    eventually(lambda: set(threading.enumerate()) <= before)


def test_access_ends_on_time_with_the_broker_down(faulty_broker):
    clock = [END - timedelta(microseconds=1)]
    publish(faulty_broker, TOPIC, record(event(1, editor(until=END))))
    with follow(faulty_broker, clock=lambda: clock[0]) as cache, faulty_broker.outage():
        assert can_edit(cache)
        clock[0] = END
        assert not can_edit(cache)


def test_an_idle_topic_is_not_taken_for_a_lost_broker(faulty_broker):
    with follow(faulty_broker, max_staleness=1) as cache:
        assert not cache.wait_for(USER, 1, 1.2)
        eventually(lambda: answer(cache) is False)


@pytest.mark.parametrize("fault", ["outage", "silence"])
def test_a_cache_out_of_touch_raises_until_it_has_caught_up(faulty_broker, fault):
    publish(faulty_broker, TOPIC, record(event(1, editor())))
    with follow(faulty_broker, max_staleness=1) as cache:
        with getattr(faulty_broker, fault)():
            eventually(lambda: answer(cache) == "stale")
        publish(faulty_broker, TOPIC, record(event(2)))
        eventually(lambda: answer(cache) is False)


@pytest.mark.parametrize(
    "error", [errors.NotLeaderForPartitionError, errors.TopicAuthorizationFailedError]
)
def test_a_broker_that_answers_but_withholds_a_revoke_makes_the_cache_stale(faulty_broker, error):
    publish(faulty_broker, TOPIC, record(event(1, editor())))
    with follow(faulty_broker, max_staleness=1) as cache:
        with faulty_broker.failing(FETCH, error):
            publish(faulty_broker, TOPIC, record(event(2)))
            eventually(lambda: answer(cache) == "stale")
        eventually(lambda: answer(cache) is False)


def test_a_cache_thawed_after_its_monotonic_clock_stood_still_is_stale(faulty_broker, monkeypatch):
    with follow(faulty_broker) as cache, faulty_broker.silence():
        thawed = SimpleNamespace(monotonic=time.monotonic, time=lambda: time.time() + 3600)
        monkeypatch.setattr(_follower, "time", thawed)
        assert answer(cache) == "stale"


def test_a_cache_that_lags_far_behind_raises_although_records_flow(faulty_broker, monkeypatch):
    hurry, read = threading.Event(), _cache.read

    def slowly(value):
        hurry.wait(0.05)
        return read(value)

    monkeypatch.setattr(_cache, "read", slowly)
    with follow(faulty_broker, max_staleness=1) as cache:
        publish(faulty_broker, TOPIC, *(record(event(n, editor())) for n in range(1000)))
        eventually(lambda: answer(cache) == "stale")
        assert not cache.wait_for(USER, 999, 0)
        hurry.set()
        eventually(lambda: answer(cache) is True)


def test_a_cache_whose_thread_died_raises_at_once_with_the_cause(faulty_broker, monkeypatch):
    def fail(value):
        raise MemoryError("none left")

    with follow(faulty_broker, max_staleness=3600) as cache:
        monkeypatch.setattr(_cache, "read", fail)
        publish(faulty_broker, TOPIC, record(event(1)))
        eventually(lambda: answer(cache) == "stale")
        with pytest.raises(StaleCacheError, match="none left") as raised:
            can_edit(cache)
    assert isinstance(raised.value.__cause__, MemoryError)


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_a_forked_copy_has_no_thread_and_so_does_not_answer(faulty_broker):
    with follow(faulty_broker) as cache:
        if not (child := os.fork()):
            os._exit(answer(cache) != "stale")
        assert os.waitpid(child, 0)[1] == 0
        assert answer(cache) is False


def test_follow_names_the_broker_that_it_cannot_reach(faulty_broker):
    with faulty_broker.outage(), pytest.raises(StaleCacheError) as raised:
        follow(faulty_broker, timeout=0.3)
    assert f"cannot connect to {faulty_broker.bootstrap_servers}" in str(raised.value)


def test_follow_does_not_return_a_cache_that_has_not_caught_up(faulty_broker):
    publish(faulty_broker, TOPIC, record(event(1)))
    with (
        faulty_broker.failing(FETCH, errors.NotLeaderForPartitionError),
        pytest.raises(StaleCacheError, match="did not catch up"),
    ):
        follow(faulty_broker, timeout=1)


@pytest.mark.kafka
def test_follow_names_a_missing_topic(broker):
    with pytest.raises(StaleCacheError, match="mistyped does not exist"):
        follow(broker, "mistyped")


@pytest.mark.apache_kafka
def test_partitions_added_later_are_followed(broker):
    topic, users = new_topic(broker, 1), [uuid4() for _ in range(40)]
    publish(broker, topic, *(record(event(1, editor(), user=user)) for user in users))
    with follow(broker, topic) as cache, broker.admin() as admin:
        assert not cache.wait_for(users[0], 2, 0.5)  # The client's own first look is over.
        admin.create_partitions({topic: 4})
        eventually(lambda: len(admin.describe_topics([topic])[0]["partitions"]) == 4)
        publish(broker, topic, *(record(event(2, user=user)) for user in users))
        assert all(cache.wait_for(user, 2, 30) for user in users)
    assert len({message.partition for message in read_topic(broker, topic)}) > 1


def test_offsets_reached_in_a_topic_made_anew_do_not_count_for_the_old_one(
    faulty_broker, monkeypatch
):
    """The embedded broker cannot delete a topic, so the test gives it an id, and then another."""
    describe, topic_id, noted = Topic.describe, ["old"], []

    def with_an_id(topic):
        return describe(topic)._replace(identity=TopicIdentity(None, topic_id[0]))

    monkeypatch.setattr(Topic, "describe", with_an_id)
    monkeypatch.setattr(_follower, "_LONGEST_INTERVAL_SECONDS", 900)
    with follow(faulty_broker, max_staleness=3600) as cache:
        monkeypatch.setattr(cache._adoption, "note_position", lambda at: not noted.append(at))
        topic_id[0] = "new"
        publish(faulty_broker, TOPIC, record(event(1)))
        moved = eventually(lambda: [each for each in noted if any(each.offsets.values())])
    assert moved[0].topic_id == "new"


@pytest.mark.apache_kafka
@pytest.mark.timeout(300)
def test_over_tls_and_scram_a_cache_outlives_a_freeze_and_a_crash_of_the_broker():
    with ApacheKafka(scram=("reader", "right")) as broker:
        broker.create_topic(TOPIC, 3)
        publish(broker, TOPIC, record(event(1, editor())))
        sign_in = partial(
            AccessCache.follow,
            bootstrap_servers=broker.scram_bootstrap_servers,
            security_protocol="SASL_SSL",
            sasl_mechanism="SCRAM-SHA-512",
            sasl_plain_username="reader",
        )
        with pytest.raises(StaleCacheError, match="CERTIFICATE_VERIFY_FAILED"):
            sign_in(sasl_plain_password="right", timeout=2)
        sign_in = partial(sign_in, ssl_cafile=broker.ca_file)
        with pytest.raises(StaleCacheError, match=r"invalid credentials|check the login"):
            sign_in(sasl_plain_password="wrong", timeout=3)

        with sign_in(sasl_plain_password="right", max_staleness=2) as cache:
            assert can_edit(cache)
            os.kill(broker.pid, signal.SIGSTOP)
            eventually(lambda: answer(cache) == "stale")
            broker.stop(immediate=True)
            broker.start()
            publish(broker, TOPIC, record(event(2)))
            eventually(lambda: answer(cache) is False)


def test_a_broker_that_cannot_negotiate_a_version_names_the_option_to_set():
    with EmbeddedBroker() as broker, pytest.raises(StaleCacheError, match="set api_version"):
        AccessCache.follow(bootstrap_servers=broker.bootstrap_servers, timeout=2)
