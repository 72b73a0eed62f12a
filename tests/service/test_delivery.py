"""`/delivery`, which says whether what was taken away has taken effect everywhere."""

from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest

from pin_identity.store import consumers
from pin_identity_consumer.kafka.reader import Reader
from pin_identity_consumer.marks import FOREVER, receipts_topic
from tests.service.steps import INVALID, NO_USER, editor_of, set_permissions
from tests.service.wire import answer, receipt
from tests.support.kafka import delete_topic
from tests.support.service import new_id
from tests.support.waiting import eventually

pytestmark = pytest.mark.any_broker


def state(reply):
    counts = {name: count for name, count in reply.ok()["instances"].items() if count}
    return reply["published"], reply["settled"], counts


def listed(service, **query):
    found = service.admin.get("/admin/delivery", **query).ok()["consumers"]
    return {each["instance"]: each["state"] for each in found}


@pytest.mark.kafka
def test_a_revoke_is_settled_once_a_named_cache_denies(service, company, wire):
    user = editor_of(company)
    with wire.relaying():
        cache = wire.follow(max_lag=30, name="crm")
    company.manager.revoke(user.assignment).ok()

    first = company.manager.get("/delivery", userId=user.id)
    assert (state(first), first["settledBy"]) == ((False, False, {"pending": 1}), None)
    assert "consumers" not in first.json
    assert answer(cache, user) is True

    def ask():
        return company.manager.get("/delivery", userId=user.id, after=first["after"])

    with wire.relaying():
        eventually(lambda: ask()["settled"])
        assert (answer(cache, user), state(ask())) == (False, (True, True, {"applied": 1}))
        (consumer,) = service.operate("status")["consumers"]
        assert (consumer["name"], consumer["maxLagSeconds"]) == ("crm", 30)
        cache.close()
        eventually(lambda: listed(service) == {})


@pytest.mark.kafka
def test_a_receipt_is_recorded_without_waiting_for_the_next_mark(service, wire, monkeypatch):
    monkeypatch.setattr("pin_identity.services.relay.marking._INTERVAL_SECONDS", 3600)
    monkeypatch.setattr("pin_identity.services.relay.receipts._SILENCE_SECONDS", 3600)
    after = service.instant()
    wire.send_receipts(receipt("only"))
    with wire.relaying():
        (mark,) = eventually(wire.marks)
        assert listed(service, after=after) == {"only": "pending"}
        wire.send_receipts(receipt("only", mark))
        eventually(lambda: service.admin.get("/admin/delivery", after=after)["settled"])
        assert listed(service, after=after) == {"only": "applied"}
    assert wire.marks() == [mark]


def test_a_consumers_lag_is_the_age_of_its_mark_also_during_a_refill(service, company, wire):
    service.sql("INSERT INTO identity.topic_refill (started_at) VALUES (now() + interval '1 h')")
    mark = wire.mark()
    assert mark.as_of == FOREVER
    wire.send_receipts(receipt("only", mark))
    service.relay()
    (consumer,) = service.operate("status")["consumers"]
    assert consumer["lagSeconds"] <= (datetime.now(UTC) - mark.made_at).total_seconds()


def test_a_silent_instance_is_pending_until_it_must_be_refusing(service, company, wire):
    old, after = wire.mark(), service.instant()
    wire.send_receipts(receipt("silent", old), receipt("new"), receipt("quick", wire.mark()))
    service.relay()

    reply = company.manager.get("/delivery", after=after)
    assert state(reply) == (True, False, {"applied": 1, "pending": 2})
    waited = datetime.fromisoformat(reply["settledBy"]) - datetime.fromisoformat(after)
    assert waited == timedelta(seconds=32)
    assert listed(service, after=after) == {"quick": "applied"} | dict.fromkeys(
        ["silent", "new"], "pending"
    )

    assert listed(service, after=service.instant(seconds=-29))["new"] == "pending"
    long_ago = service.instant(seconds=-32)
    assert state(company.manager.get("/delivery", after=long_ago)) == (
        True,
        True,
        {"applied": 2, "refusing": 1},
    )

    service.sql("UPDATE identity.consumers SET last_seen_at = now() - interval '25 hours'")
    service.relay()
    assert listed(service) == {}


def test_one_users_unsent_revoke_holds_up_only_those_who_ask_about_them(service, company, wire):
    stuck, other_company = editor_of(company), service.add_company()
    company.manager.revoke(stuck.assignment).ok()
    service.sql("UPDATE identity.outbox SET retry_at = 'infinity' WHERE user_id = %s", stuck.id)
    after = service.instant()
    service.relay()

    def published(caller, path="/delivery", **query):
        return caller.get(path, after=after, **query).ok()["published"]

    assert published(company.manager, userId=company.employee.id)
    assert published(other_company.manager)
    assert published(service.admin, "/admin/delivery", companyId=other_company.id)
    assert not published(company.manager, userId=stuck.id)
    assert not published(company.manager)
    assert not published(service.admin, "/admin/delivery")


@pytest.mark.kafka
def test_without_marks_it_tells_what_has_been_sent(service, company, broker, topic):
    service.use_kafka(broker, topic)
    holder = editor_of(company)
    set_permissions(company.manager, company.editor, []).ok()
    assert state(company.manager.get("/delivery", userId=holder.id)) == (False, False, {})
    assert state(company.manager.get("/delivery", userId=company.employee.id)) == (True, True, {})
    service.relay()
    assert state(company.manager.get("/delivery")) == (True, True, {})


@pytest.mark.kafka
def test_unreadable_receipts_are_counted_and_confirm_nothing(service, company, wire, logged):
    forged = wire.mark().but(mark_id=uuid4())
    wire.send_receipts(
        b"\xff", b"{}", receipt("a").replace(b"crm", b"c\\u0000"), receipt("b", forged)
    )
    after = service.instant()
    service.relay()
    assert listed(service, after=after) == {"b": "pending"}
    assert sum(logged.values(logged.metrics(), "identity_receipts_unreadable_total")) == 3


@pytest.mark.apache_kafka
def test_no_mark_counts_a_receipt_that_was_deleted_with_its_topic(service, wire, monkeypatch):
    wire.send_receipts(receipt("read"))
    before = wire.mark().receipts
    wire.send_receipts(receipt("lost"))
    poll, name = Reader.poll, receipts_topic(wire.topic)

    def poll_a_new_topic(reader, timeout):
        if reader.topic_identity.topic_id != before.topic_id:
            return poll(reader, timeout)
        monkeypatch.setattr(Reader, "poll", poll)
        delete_topic(wire.broker, name)
        wire.broker.create_topic(name, 1)
        wire.send_receipts(receipt("first"), receipt("second"))
        return eventually(lambda: poll(reader, timeout))

    monkeypatch.setattr(Reader, "poll", poll_a_new_topic)
    service.relay()
    service.relay()

    counted = [mark.receipts for mark in wire.marks()]
    assert {each.offset for each in counted if each.topic_id == before.topic_id} == {1}
    assert set(listed(service)) == {"read", "first", "second"}


def test_instances_past_the_limit_become_one_that_confirms_nothing(
    service, company, wire, monkeypatch
):
    monkeypatch.setattr(consumers, "MOST_INSTANCES", 2)
    after = service.instant()
    wire.send_receipts(receipt("oldest", max_lag=600))
    mark = wire.mark()
    wire.send_receipts(receipt("a", mark), receipt("b", mark))
    service.relay()

    assert listed(service, after=after) == {"*": "pending", "a": "applied", "b": "applied"}
    by = company.manager.get("/delivery", after=after)["settledBy"]
    assert datetime.fromisoformat(by) - datetime.fromisoformat(after) == timedelta(seconds=602)


def test_a_wrong_question_is_refused(service, company):
    assert company.manager.get("/delivery", userId=new_id()).outcome == NO_USER
    assert company.manager.get("/delivery", userId=service.admin.id).outcome == NO_USER
    assert company.manager.get("/delivery", after="9999-12-31T00:00:00Z").outcome == INVALID
    assert company.manager.get("/delivery", user=company.employee.id).outcome == INVALID
    assert service.admin.get("/admin/delivery", companyId=new_id()).status == 404
