"""`wait_until_current` is true only once the cache has all that the topic held at the call."""

import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from kafka import errors

from pin_identity_consumer import AccessCache, _follower
from pin_identity_consumer.events import TOPIC
from pin_identity_consumer.kafka.reader import Reader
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
)
from tests.consumer.marks import send_mark
from tests.support.broker_faults import FETCH
from tests.support.kafka import add_mark_topics, publish

LAMBDA = """
import sys
from pin_identity_consumer import AccessCache

servers, version, topic, user, company = sys.argv[1:]
options = {"bootstrap_servers": servers, "api_version": version or None, "topic": topic}
with AccessCache.follow(**options, max_lag=30) as cache:
    for _ in sys.stdin:
        is_current = cache.wait_until_current(60)
        print(is_current, cache.allows(user, "doc.edit", organization_id=company), flush=True)
"""


def test_a_cache_that_is_fed_by_hand_has_nothing_to_wait_for():
    assert AccessCache().wait_until_current(0)


@pytest.mark.kafka
def test_a_thawed_process_sees_what_was_revoked_while_it_was_frozen(broker, topic):
    add_mark_topics(broker, topic)
    publish(broker, topic, record(event(1, editor())))
    send_mark(broker, topic)
    arguments = [broker.bootstrap_servers, broker.api_version or "", topic, USER, COMPANY]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", LAMBDA, *map(str, arguments)], **pipes) as process:
        try:
            print(file=process.stdin, flush=True)
            assert process.stdout.readline() == "True True\n"
            process.send_signal(signal.SIGSTOP)
            granted = (record(event(version, editor())) for version in range(2, 2000))
            publish(broker, topic, *granted, record(event(2000)))
            print(file=process.stdin, flush=True)
            process.send_signal(signal.SIGCONT)
            assert process.stdout.readline() == "True False\n"
        finally:
            process.kill()


def test_it_does_not_wait_for_the_next_regular_look(faulty_broker, monkeypatch):
    monkeypatch.setattr(_follower, "_LONGEST_INTERVAL_SECONDS", 900)
    with follow(faulty_broker, max_staleness=3600) as cache:
        assert cache.wait_until_current(timedelta(seconds=30))


def test_it_is_false_while_the_broker_withholds_a_record(faulty_broker):
    with follow(faulty_broker) as cache:
        with faulty_broker.failing(FETCH, errors.NotLeaderForPartitionError):
            assert cache.wait_until_current(30)  # No fetch from before the fault is open now.
            publish(faulty_broker, TOPIC, record(event(1, editor())))
            assert not cache.wait_until_current(0.5)
        assert cache.wait_until_current(30)
        assert can_edit(cache)


def test_a_look_that_began_before_the_call_does_not_count(faulty_broker, monkeypatch):
    """The ends are asked for, then a record comes, and then the call is made."""
    ends, has_asked, may_go_on = Reader.ends, threading.Semaphore(0), threading.Semaphore(0)

    def held_up(reader):
        found = ends(reader)
        if threading.current_thread().name == "pin-identity-follow":
            has_asked.release()
            may_go_on.acquire(timeout=30)
        return found

    with follow(faulty_broker, max_staleness=1) as cache, ThreadPoolExecutor(1) as thread:
        monkeypatch.setattr(Reader, "ends", held_up)
        assert has_asked.acquire(timeout=30)
        publish(faulty_broker, TOPIC, record(event(1, editor())))
        waiting = thread.submit(cache.wait_until_current, 30)
        eventually(lambda: cache._feed.follower._waiters)
        may_go_on.release()
        assert has_asked.acquire(timeout=30)
        assert not waiting.done()
        monkeypatch.undo()
        may_go_on.release()
        assert waiting.result()
        assert cache.wait_for(USER, 1, 0)


def test_with_max_lag_it_waits_for_a_recent_mark_too(faulty_broker):
    add_mark_topics(faulty_broker, TOPIC)
    send_mark(faulty_broker, at=END)
    clock = [END]
    with (
        follow(faulty_broker, max_lag=30, clock=lambda: clock[0]) as cache,
        ThreadPoolExecutor(1) as thread,
    ):
        clock[0] += timedelta(hours=1)
        waiting = thread.submit(cache.wait_until_current, 60)
        # With no such mark it is still true, since the cache has all that is on the topic.
        eventually(lambda: cache.wait_until_current(0.5))
        assert (waiting.done(), answer(cache)) == (False, "stale")
        send_mark(faulty_broker, at=clock[0])
        assert (waiting.result(), answer(cache)) == (True, False)


def test_closing_the_cache_ends_the_wait(faulty_broker):
    with follow(faulty_broker) as cache, ThreadPoolExecutor(1) as thread:
        with faulty_broker.without_leader(TOPIC, 0):
            waiting = thread.submit(cache.wait_until_current, 100)
            eventually(lambda: cache._feed.follower._waiters)
            cache.close()
            assert waiting.result(30) is False
        assert not cache.wait_until_current(None)


def test_closing_the_cache_ends_the_wait_for_a_mark(faulty_broker):
    add_mark_topics(faulty_broker, TOPIC)
    send_mark(faulty_broker, at=END)
    clock, looked = [END], threading.Event()

    def now():
        if threading.current_thread().name.startswith("waiter"):
            looked.set()
        return clock[0]

    with (
        ThreadPoolExecutor(1, "waiter") as thread,
        follow(faulty_broker, max_lag=30, clock=now) as cache,
    ):
        clock[0] += timedelta(hours=1)
        waiting = thread.submit(cache.wait_until_current, 60)
        assert looked.wait(30)
        cache.close()
        assert waiting.result(20) is False
