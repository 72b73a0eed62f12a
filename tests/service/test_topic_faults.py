"""A dead partition, a topic that has lost records, and records that the relay did not send."""

import json

import pytest

from pin_identity.adapters.kafka.publisher import _partition_of
from pin_identity.consumer import StaleCacheError
from pin_identity.services.relay import refill
from pin_identity_consumer.marks import FOREVER, marks_topic, receipts_topic
from tests.service.steps import add_holders, editor_of, faults, ids
from tests.service.wire import Wire, answer, comes_to_answer
from tests.support.kafka import (
    PARTITIONS,
    add_mark_topics,
    delete_topic,
    new_topic,
    produce,
    read_topic,
)
from tests.support.service import new_id
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow


def partition_of(user_id):
    return _partition_of(user_id.encode(), PARTITIONS)


def users_on(broker, topic):
    return {record.key.decode() for record in read_topic(broker, topic)}


def send_stray(wire, user, version, **fields):
    """A copy of the user's snapshot, as only what a cache needs, with another version."""
    (real,) = (r.value for r in read_topic(wire.broker, wire.topic) if r.key == user.id.encode())
    needed = {name: json.loads(real)[name] for name in ("activeAssignments", "rolePermissions")}
    stray = needed | {"userId": user.id, "version": version} | fields
    produce(wire.broker, wire.topic, [json.dumps(stray).encode()], partition=0)


def test_a_dead_partition_delays_only_its_own_users(service, company, faulty_broker):
    add_holders(service, company, 450)
    with Wire(service, faulty_broker) as wire, wire.relaying():
        eventually(wire.marks)
        with faulty_broker.without_leader(wire.topic, 1):
            service.sql("UPDATE identity.users SET access_version = 1")
            service.operate("republish", all=True)
            eventually(lambda: len(service.outbox()) > 100)
            company.manager.post(f"/roles/{company.editor}/archive").ok()
            after = service.instant()

            def only_the_dead_partitions_wait():
                work = service.sql("SELECT work_id FROM identity.fan_out")
                return not work and set(map(partition_of, ids(service.outbox(), "userId"))) == {1}

            eventually(only_the_dead_partitions_wait)
            eventually(lambda: company.manager.get("/delivery", after=after)["published"])
            assert [role.permissions for role in wire.marks()[-1].roles] == [[]]
        eventually(lambda: not service.outbox())
        eventually(lambda: wire.marks()[-1].roles == [])
    assert faults(service) == {}


@pytest.mark.kafka
def test_no_mark_vouches_for_a_new_topic_until_everyone_is_in_it(
    service, company, wire, monkeypatch
):
    users = [editor_of(company) for _ in range(3)]
    service.relay()
    wire.topic = add_mark_topics(wire.broker, new_topic(wire.broker))
    service.use_kafka(wire.broker, wire.topic)
    monkeypatch.setattr(refill, "_USERS_PER_PAGE", 2)
    with monkeypatch.context() as patch:
        patch.setattr(refill, "advance", lambda *_: 0)
        assert wire.mark().as_of == FOREVER
        with pytest.raises(StaleCacheError):
            wire.follow(max_lag=30, timeout=1)
        assert "republished" in service.operate("status")["notes"][0]

    assert wire.mark().as_of_everyone() > FOREVER

    comes_to_answer(wire.follow(max_lag=30), [(user, True) for user in users])


def test_everyone_is_republished_when_recent_records_are_deleted(
    service, company, faulty_broker, logged
):
    with Wire(service, faulty_broker) as wire:
        user, everyone = editor_of(company), {service.admin.id, company.manager.id}
        offsets = wire.mark().offsets
        partition = partition_of(user.id)
        faulty_broker.delete_records(wire.topic, partition, before=offsets[partition])
        assert user.id not in users_on(faulty_broker, wire.topic)

        service.relay()

        assert users_on(faulty_broker, wire.topic) == {user.id, *everyone}
    assert logged.values(logged.metrics(), "identity_topic_losses_total") == [1]


def delete_all_records(wire):
    for partition, end in wire.mark().offsets.items():
        wire.broker.delete_records(wire.topic, partition, before=end)


def test_a_second_deletion_waits_for_its_refill_and_nothing_vouches_meanwhile(
    service, company, faulty_broker
):
    with Wire(service, faulty_broker) as wire:
        delete_all_records(wire)
        assert wire.mark().losses == 1
        delete_all_records(wire)

        waiting = wire.mark()

        assert (waiting.as_of, waiting.losses) == (FOREVER, 2)
        assert users_on(faulty_broker, wire.topic) == set()
        service.sql("UPDATE identity.topic_refill SET started_at = now()")
        assert wire.mark().as_of_everyone() > FOREVER
        assert company.manager.id in users_on(faulty_broker, wire.topic)


@pytest.mark.kafka
def test_a_refill_repeats_tombstones(service, company, faulty_broker, command):
    with Wire(service, faulty_broker) as wire:
        user, unknown = editor_of(company), new_id()
        service.relay()
        send_stray(wire, user, 5, userId=unknown)
        command("verify", "--repair")
        delete_all_records(wire)

        service.relay()

        records = read_topic(faulty_broker, wire.topic)
        (tombstone,) = (json.loads(r.value) for r in records if r.key == unknown.encode())
        assert (tombstone["version"], tombstone["activeAssignments"]) == (6, [])
        assert command("verify")["differences"] == []


@pytest.mark.apache_kafka
def test_migrate_creates_all_three_topics_and_refills_one_that_was_deleted(
    service, company, broker
):
    user, topic = editor_of(company), new_id()
    service.use_kafka(broker, topic)
    service.configure(PIN_KAFKA_MANAGE_TOPIC="true")
    assert service.operate("migrate") == {"applied": [], "topic": "created"}
    service.relay()
    with broker.admin() as admin:
        assert {marks_topic(topic), receipts_topic(topic)} <= {*admin.list_topics()}
    delete_topic(broker, topic)

    assert service.operate("migrate")["topic"] == "created"
    service.relay()

    assert users_on(broker, topic) == {user.id, service.admin.id, company.manager.id}
    assert faults(service) == {}


@pytest.mark.parametrize(
    ("version", "fields"),
    [(10**15, {}), (2, {"eventId": 7, "companyId": "none"}), (2**62 - 1, {"eventId": None})],
)
@pytest.mark.kafka
def test_verify_mends_a_stray_record_that_caches_obey(
    service, company, wire, command, version, fields
):
    user = editor_of(company)
    service.relay()
    send_stray(wire, user, version, **fields)
    cache = wire.follow()
    company.manager.revoke(user.assignment).ok()
    service.relay()
    assert cache.wait_for(user.id, 2, timeout=20)
    assert answer(cache, user) is True

    assert ids(command("verify", status=1)["differences"], "userId") == [user.id]
    command("verify", "--repair")
    service.relay()

    comes_to_answer(cache, [(user, False)])
    assert command("verify")["differences"] == []


@pytest.mark.kafka
def test_verify_names_a_stray_record_that_nothing_can_replace(service, company, wire, command):
    user = editor_of(company)
    offset = wire.mark().offsets[0]
    send_stray(wire, user, 2**63 - 1)
    assert command("verify", "--repair", status=1)["strayRecords"] == [
        {"partition": 0, "offset": offset, "userId": user.id, "version": 2**63 - 1}
    ]
