"""What the relay's marks say, and what a following cache makes of them."""

from datetime import datetime, timedelta
from uuid import UUID

import pytest

from pin_identity.services.jobs import fan_out
from pin_identity.store import outbox
from pin_identity_consumer.marks import FOREVER
from tests.service.steps import (
    commits_paused,
    delete_project,
    editor_of,
    faults,
    finish_fan_out,
    set_end,
    set_permissions,
    set_status,
)
from tests.service.wire import REFUSED, answer, comes_to_answer
from tests.support.kafka import add_mark_topics, read_topic
from tests.support.service import new_id
from tests.support.waiting import eventually

pytestmark = pytest.mark.any_broker


@pytest.fixture
def nothing_moves(monkeypatch):
    """The relay makes marks, and neither sends nor fans out."""

    def stop():
        monkeypatch.setattr(fan_out, "next_batch", lambda *_, **__: 0)
        monkeypatch.setattr(outbox, "read", lambda *_: [])

    return stop


def behind(mark):
    return {str(each.user_id or each.company_id) for each in mark.behind}


def roles(mark):
    return {role.role_code: role.permissions for role in mark.roles}


@pytest.mark.kafka
def test_a_mark_vouches_for_all_that_was_sent(service, company, wire):
    before = datetime.fromisoformat(service.instant())
    first, second = wire.mark(), wire.mark()

    records = read_topic(wire.broker, wire.topic)
    assert first.offsets == {n: sum(r.partition == n for r in records) for n in range(3)}
    assert (first.roles, first.behind, len(records)) == ([], [], 2)
    assert before < first.as_of == first.made_at < second.as_of
    assert first.sequence < second.sequence
    assert (first.database_id, first.mark_id) != (second.database_id, second.mark_id)


@pytest.mark.kafka
def test_with_the_relay_frozen_a_cache_refuses_within_max_lag_and_then_recovers(
    service, company, wire, command
):
    revoked, blocked, kept = users = [editor_of(company) for _ in range(3)]
    service.relay()
    bounded, unbounded = wire.follow(max_lag=30), wire.follow()
    company.manager.revoke(revoked.assignment).ok()
    service.operate("block", userId=blocked.id, comment="Stolen laptop")
    assert [answer(bounded, user) for user in users] == [True] * 3

    wire.clocks_ahead = timedelta(seconds=30)
    assert [answer(bounded, user) for user in users] == [REFUSED] * 3
    assert [answer(unbounded, user) for user in users] == [True] * 3

    service.sql("""UPDATE identity.outbox
        SET created_at = created_at - interval '61 s', taken_at = taken_at - interval '61 s'""")
    unsent = command("verify", status=1)["unsent"]
    assert [each["userId"] for each in unsent] == faults(service)["revocation"]
    assert faults(service)["revocation"] == [revoked.id, blocked.id]

    wire.clocks_ahead = timedelta(0)
    service.relay()
    comes_to_answer(bounded, [(revoked, False), (blocked, False), (kept, True)])


def test_only_what_takes_access_away_puts_a_user_behind(service, company, wire, nothing_moves):
    manager, soon, later = company.manager, service.instant(hours=1), service.instant(hours=2)
    revoked, blocked, archived, shortened, deleted = taken = [
        editor_of(company, projectId=company.add_project()) for _ in range(5)
    ]
    extended, expired = editor_of(company, expiresAt=soon), editor_of(company, expiresAt=soon)
    service.relay()
    nothing_moves()

    manager.revoke(revoked.assignment).ok()
    set_status(manager, blocked, "Blocked").ok()
    set_status(manager, archived, "Archived").ok()
    set_end(manager, shortened.assignment, soon).ok()
    delete_project(service, deleted.assignment["scopeProjectId"])
    committed = datetime.fromisoformat(service.instant())
    editor_of(company)
    set_end(manager, extended.assignment, later).ok()
    service.let_end(expired.assignment)
    service.expire()
    set_permissions(manager, company.editor, ["doc.edit", "doc.read"]).ok()
    service.operate("republish", all=True)

    mark = wire.mark()
    assert (behind(mark), mark.roles) == ({user.id for user in taken}, [])
    assert mark.as_of_company(UUID(company.id)) < committed < mark.as_of


def test_work_keeps_its_cause_from_fan_out_to_the_outbox(service, company, wire, monkeypatch):
    holder = editor_of(company, projectId=company.p1)
    service.relay()
    monkeypatch.setattr(outbox, "read", lambda *_: [])
    set_permissions(company.manager, company.editor, []).ok()
    delete_project(service, company.p1)
    committed = datetime.fromisoformat(service.instant())

    finish_fan_out(service)

    mark = wire.mark()
    assert (roles(mark), behind(mark)) == ({"editor": []}, {holder.id})
    assert mark.behind[0].as_of < committed


def test_a_change_that_commits_after_a_mark_is_behind_in_the_next(
    service, company, wire, nothing_moves
):
    user = editor_of(company)
    service.relay()
    nothing_moves()
    with commits_paused(service, "outbox"):
        revoking = service.start(company.manager.revoke, user.assignment)
        service.wait_for_waiters(1)
        assert behind(wire.mark()) == set()
    revoking.result().ok()
    assert behind(wire.mark()) == {user.id}


def test_a_narrowed_role_holds_in_caches_before_any_holder_has_a_snapshot(
    service, company, wire, nothing_moves, monkeypatch
):
    set_permissions(company.manager, company.editor, ["doc.edit", "doc.read"]).ok()
    holder, namesake = editor_of(company), editor_of(service.add_company())
    service.relay()
    caches = wire.follow(max_lag=30), wire.follow()
    nothing_moves()

    set_permissions(company.manager, company.editor, ["doc.read"]).ok()
    mark = wire.mark()

    assert (roles(mark), mark.behind) == ({"editor": ["doc.read"]}, [])
    for cache in caches:
        comes_to_answer(cache, [(holder, False), (namesake, True)])
        assert answer(cache, holder, "doc.read") is True

    company.manager.post(f"/roles/{company.editor}/archive").ok()
    assert roles(wire.mark()) == {"editor": []}
    monkeypatch.undo()
    assert roles(wire.mark()) == {}


@pytest.mark.kafka
def test_a_refused_record_makes_only_its_own_user_stale(service, company, wire):
    stuck, other = editor_of(company), editor_of(company)
    service.relay()
    cache = wire.follow(max_lag=30)
    company.manager.revoke(stuck.assignment).ok()
    service.sql("""UPDATE identity.outbox
        SET payload = payload || repeat(' ', 2000000), taken_at = taken_at - interval '31 s'""")

    assert behind(wire.mark()) == {stuck.id}

    comes_to_answer(cache, [(stuck, REFUSED), (other, True)])
    assert [each["userId"] for each in service.operate("status")["mark"]["behind"]] == [stuck.id]


@pytest.mark.kafka
def test_without_the_new_topics_snapshots_flow_and_status_says_so(service, company, broker, topic):
    service.use_kafka(broker, topic)
    assert (service.relay()["sent"], faults(service)) == (2, {})
    assert "marks topic" in service.operate("status")["notes"][0]

    add_mark_topics(broker, topic)
    service.relay()
    assert (faults(service), service.operate("status")["notes"]) == ({}, [])

    broker.create_topic(bare := new_id(), 1)
    service.use_kafka(broker, bare)
    assert faults(service).keys() == {"marks-topic"}


def test_an_old_mark_is_a_fault_and_a_metric(service, company, wire, logged):
    service.relay()
    service.configure(PIN_RELAY_MAX_DURATION="100")
    assert faults(service) == {}
    old = wire.marks()[-1].but(made_at=FOREVER, as_of=FOREVER)
    service.sql("UPDATE identity.marks SET body = %s", old.model_dump_json())
    assert faults(service).keys() == {"marks"}

    service.configure(PIN_RELAY_MAX_DURATION="0")
    service.relay()
    assert logged.values(logged.metrics(), "identity_marks_newest_age_seconds")[-1] > 15
    assert faults(service) == {}


def test_an_unreadable_mark_is_counted_and_closes_nothing(service, company, wire, logged):
    lost_but_broken = wire.mark().but(sequence=10**6, mark_id=UUID(new_id()), offsets={})
    wire.send_marks(b"not json", b"{}", lost_but_broken.model_dump_json().encode())
    editor_of(company)

    assert service.relay()["sent"] == 1

    assert sum(logged.values(logged.metrics(), "identity_marks_unreadable_total")) == 3
    assert faults(service) == {}


@pytest.mark.kafka
def test_overlapping_relays_see_no_rewind(service, company, wire):
    with wire.relaying():
        eventually(wire.marks)
        service.sql("DELETE FROM identity.job_runs")
        for _ in range(3):
            with wire.relaying():
                editor_of(company)
                eventually(lambda: not service.outbox())
    sequences = [mark.sequence for mark in wire.marks()]
    assert len(sequences) == len(set(sequences)) > 1
    assert faults(service) == {}


def test_a_company_that_lost_its_last_manager_is_a_fault_and_a_metric(
    service, company, wire, logged
):
    service.add_company()
    service.admin.put(f"/admin/companies/{new_id()}", {"name": "New", "type": "Developer"}).ok()
    assert faults(service) == {}

    service.operate("block", userId=company.manager.id, comment="Stolen laptop")

    assert faults(service) == {"no-manager": [company.id]}
    service.expire()
    assert logged.values(logged.metrics(), "identity_companies_without_manager") == [1]
