"""A named cache answers only while the service knows of it, and reports what it answers by."""

import os
import threading
from datetime import timedelta

import pytest
from kafka import errors

from pin_identity_consumer import StaleCacheError, _receipt_sender
from pin_identity_consumer.events import TOPIC
from pin_identity_consumer.kafka.writer import Writer
from pin_identity_consumer.marks import (
    REGISTERS_AGAIN_AFTER,
    Receipt,
    marks_topic,
    parse,
    receipts_topic,
)
from tests.consumer.events import END, answer, eventually, follow, refusal
from tests.consumer.marks import all_receipts_read, receipts, register, send_mark
from tests.support.broker_faults import PRODUCE
from tests.support.kafka import add_mark_topics, delete_topic, read_topic


def registered(broker, topic=TOPIC, clock=lambda: END, **options):
    options |= {"name": "docs", "max_lag": 30, "clock": clock, "timeout": 30}
    return register(lambda: follow(broker, topic, **options), broker, topic, END)


@pytest.mark.kafka
def test_a_cache_reports_its_start_each_mark_and_its_close(broker, topic):
    threads = set(threading.enumerate())
    # A producer would refuse this option, which only consumers have.
    with registered(broker, topic, max_poll_records=100) as cache:
        assert answer(cache) is False
        second = send_mark(broker, topic, END, receipts=all_receipts_read(broker, topic))
        eventually(lambda: receipts(broker, topic)[-1].mark_id == second.mark_id)
    eventually(lambda: set(threading.enumerate()) <= threads)

    first, *others, last = receipts(broker, topic)
    assert (first.name, first.max_lag, first.mark_id) == ("docs", 30, None)
    assert not any(each.closed for each in (first, *others))
    assert last == first.but(mark_id=second.mark_id, closed=True)
    keys = {each.key for each in read_topic(broker, receipts_topic(topic))}
    assert keys == {f"docs/{first.instance}".encode()}


def test_follow_does_not_return_until_a_mark_is_past_its_receipt(faulty_broker):
    add_mark_topics(faulty_broker, TOPIC)
    for _ in range(2):
        send_mark(faulty_broker, receipts=all_receipts_read(faulty_broker))
        with pytest.raises(StaleCacheError, match="has read this cache's receipt"):
            follow(faulty_broker, name="docs", max_lag=30, timeout=1.5)
    closed = {each.instance for each in receipts(faulty_broker) if each.closed}
    assert len(closed) == 2


def test_the_cache_already_refuses_when_it_says_that_it_has_closed(faulty_broker, monkeypatch):
    write, answers = Writer.write, []

    def asking(writer, key, value):
        if parse(Receipt, value).closed:
            answers.append(answer(cache))
        return write(writer, key, value)

    with registered(faulty_broker) as cache:
        monkeypatch.setattr(Writer, "write", asking)
    assert eventually(lambda: answers) == ["stale"]


def test_a_cache_that_gets_no_marks_still_reports(faulty_broker, monkeypatch):
    monkeypatch.setattr(_receipt_sender, "_HEARTBEAT_SECONDS", 0.05)
    monkeypatch.setattr(_receipt_sender, "_REMINDER_SECONDS", 0.05)
    with registered(faulty_broker):
        eventually(lambda: sum(bool(each.mark_id) for each in receipts(faulty_broker)) > 3)


def test_a_cache_that_the_service_may_have_forgotten_registers_again(faulty_broker, monkeypatch):
    monkeypatch.setattr(_receipt_sender, "_REMINDER_SECONDS", 0.05)
    clock = [END]
    with registered(faulty_broker, clock=lambda: clock[0]) as cache:
        eventually(lambda: receipts(faulty_broker)[-1].mark_id)
        read = all_receipts_read(faulty_broker)
        clock[0] += REGISTERS_AGAIN_AFTER + timedelta(seconds=1)
        send_mark(faulty_broker, at=clock[0], receipts=read)
        eventually(lambda: all_receipts_read(faulty_broker).offset > read.offset + 1)
        assert "has read this cache's receipt" in refusal(cache)
        send_mark(faulty_broker, at=clock[0], receipts=all_receipts_read(faulty_broker))
        eventually(lambda: answer(cache) is False)


def test_a_cache_goes_on_answering_while_its_receipts_fail(faulty_broker, monkeypatch):
    write, is_down, clock = Writer.write, threading.Event(), [END]

    def failing(*arguments):
        if is_down.is_set():
            raise RuntimeError("a bug in the client")
        return write(*arguments)

    monkeypatch.setattr(Writer, "write", failing)
    with registered(faulty_broker, clock=lambda: clock[0]) as cache:
        is_down.set()
        clock[0] += timedelta(minutes=1)
        sent = send_mark(faulty_broker, at=clock[0], receipts=all_receipts_read(faulty_broker))
        eventually(lambda: answer(cache) is False)
        eventually(lambda: "a bug in the client" in cache._feed.why_no_newer_mark())
        is_down.clear()
        eventually(lambda: receipts(faulty_broker)[-1].mark_id == sent.mark_id)


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_a_forked_copy_neither_answers_nor_closes_its_parents_instance(faulty_broker):
    with registered(faulty_broker) as cache:
        if not (child := os.fork()):
            is_refused = answer(cache) == "stale"
            cache.close()
            os._exit(not is_refused)
        assert os.waitpid(child, 0)[1] == 0
        assert answer(cache) is False
        assert not any(each.closed for each in receipts(faulty_broker))


def test_a_missing_or_forbidden_receipts_topic_is_named(faulty_broker):
    faulty_broker.create_topic(marks_topic(TOPIC), 1)
    with pytest.raises(StaleCacheError, match=r"\.receipts does not exist.*`pin-identity migrate`"):
        follow(faulty_broker, name="docs", max_lag=30)
    faulty_broker.create_topic(receipts_topic(TOPIC), 1)
    with (
        faulty_broker.failing(PRODUCE, errors.TopicAuthorizationFailedError),
        pytest.raises(StaleCacheError, match=r"Authorization.*write receipts"),
    ):
        follow(faulty_broker, name="docs", max_lag=30)


@pytest.mark.apache_kafka
def test_a_cache_registers_again_in_a_new_receipts_topic(broker, topic):
    clock = [END]
    with registered(broker, topic, clock=lambda: clock[0]) as cache:
        eventually(lambda: receipts(broker, topic)[-1].mark_id)
        delete_topic(broker, receipts_topic(topic))
        broker.create_topic(receipts_topic(topic), 1)
        clock[0] += timedelta(minutes=1)
        send_mark(broker, topic, clock[0], receipts=all_receipts_read(broker, topic))
        eventually(lambda: len(receipts(broker, topic)) > 1)
        assert answer(cache) == "stale"
        send_mark(broker, topic, clock[0], receipts=all_receipts_read(broker, topic))
        eventually(lambda: answer(cache) is False)
