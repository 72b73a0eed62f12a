"""The operators' commands, from the command line down to the database and the topic."""

import pytest

from pin_identity.consumer import AccessCache
from tests.service.faults import restoring, stalling
from tests.support.service import new_id
from tests.support.waiting import eventually


def causes(result):
    return {each["userId"]: each["cause"] for each in result["differences"]}


def test_bootstrap_is_refused_while_an_administrator_is_in_force(service, company, command):
    assert "IDENTITY_ALREADY_BOOTSTRAPPED" in command("bootstrap", "--user", new_id(), status=1)

    command("block", "--user", service.admin.id, "--comment", "Lost laptop")

    assert "belongs to a company" in command("bootstrap", "--user", company.manager.id, status=1)
    successor = service.client(command("bootstrap", "--user", new_id())["userId"])
    assert successor.get("/admin/companies").status == 200


def test_block_stops_even_the_last_manager_and_is_audited(service, company, command):
    words = ("block", "--user", company.manager.id, "--comment", "Lost laptop")
    assert command(*words) == command(*words)

    assert company.manager.get("/me/permissions").status == 403
    _, snapshot = service.outbox(company.manager)
    assert (snapshot["changeReason"], snapshot["activeAssignments"]) == ("UserStatusChanged", [])
    (event,) = service.audit(type="UserStatusChangedEvent")
    assert (event["actorType"], event["comment"]) == ("Operator", "Lost laptop")
    assert "no user" in command("block", "--user", new_id(), "--comment", "Typo", status=1)


def test_status_names_the_ids_behind_each_fault(service, company, command):
    granted = company.manager.grant(company.employee, company.editor).ok()
    service.let_end(granted, seconds_ago=601)
    company.manager.patch(f"/roles/{company.editor}", {"permissions": []}).ok()
    service.sql("UPDATE identity.outbox SET created_at = now() - interval '61 seconds'")
    service.sql("UPDATE identity.fan_out SET queued_at = now() - interval '301 seconds'")

    assert {fault["name"]: fault["ids"] for fault in command("status", status=1)["faults"]} == {
        "overdue": [granted["assignmentId"]],
        "outbox": [service.admin.id, company.manager.id, company.employee.id],
        "fan-out": [company.employee.id],
        "expire_roles": [],
        "outbox_relay": [],
    }
    assert granted["assignmentId"] in command("status", status=1, as_json=False)
    service.expire()
    service.relay()
    assert command("status")["faults"] == []


@pytest.mark.apache_kafka
def test_migrate_creates_a_safe_topic_and_status_reports_an_unsafe_one(service, broker, command):
    def topic_faults():
        return [f["detail"] for f in service.operate("status")["faults"] if f["name"] == "topic"]

    service.configure(PIN_KAFKA_MANAGE_TOPIC="true", PIN_KAFKA_TOPIC=new_id())
    assert [command("migrate")["topic"] for _ in range(2)] == ["created", "exists"]
    assert topic_faults() == []
    broker.create_topic(unsafe := new_id(), 1, configs={"cleanup.policy": "compact"})
    service.configure(PIN_KAFKA_TOPIC=unsafe)
    assert "min.compaction.lag.ms" in topic_faults()[0]


@pytest.mark.any_broker
def test_republish_sends_a_user_a_company_or_everyone_again(service, company, command):
    company.manager.grant(company.employee, company.editor).ok()
    service.add_company()
    service.relay()
    targets = {("--user", company.employee.id): 1, ("--company", company.id): 2, ("--all",): 4}
    for target, users in targets.items():
        assert command("republish", *target) == {"queued": users}
        assert service.relay()["sent"] == users
    assert "exactly one" in command("republish", status=2)
    assert "no company" in command("republish", "--company", new_id(), status=1)


@pytest.mark.kafka
def test_verify_allows_for_events_under_way(service, company, command):
    assert command("verify")["differences"] == [], "all of them are still in the outbox"

    def change_meanwhile(name):
        company.manager.grant(company.employee, company.add_role(f"r{new_id()}", [])).ok()
        service.relay()
        if name == "read-versions":
            command.before = lambda name: None

    command.before = change_meanwhile
    assert command("verify")["differences"] == []


@pytest.mark.any_broker
def test_verify_finds_and_repairs_an_event_that_never_arrived(service, company, command):
    service.sql("DELETE FROM identity.outbox WHERE user_id = %s", company.manager.id)
    service.relay()
    assert causes(command("verify", status=1)) == {company.manager.id: "topic is behind"}
    assert company.manager.id in command("verify", status=1, as_json=False)
    assert command("verify", "--repair")["repaired"] == 1
    service.relay()
    assert command("verify")["differences"] == []


@pytest.mark.kafka
def test_after_a_restore_repair_makes_a_running_consumer_equal_the_database(
    service, company, command, broker, topic
):
    manager, ahead, recounted = company.manager, company.employee, company.add_user()
    kept = manager.grant(ahead, company.editor, projectId=company.p1).ok()
    service.relay()
    with restoring(service):
        manager.revoke(kept).ok()
        manager.grant(ahead, company.editor, projectId=company.p2).ok()
        manager.grant(ahead, company.add_role("later", ["doc.view"])).ok()
        manager.grant(recounted, company.editor, projectId=company.p2).ok()
        lost = company.add_user()
        manager.grant(lost, company.editor).ok()
        service.relay()
    manager.grant(recounted, company.editor, projectId=company.p1).ok()
    service.relay()

    with AccessCache.follow(
        bootstrap_servers=broker.bootstrap_servers, api_version=broker.api_version, topic=topic
    ) as cache:

        def editable(user):
            place = {"organization_id": company.id}
            projects = (company.p1, company.p2)
            return [p for p in projects if cache.allows(user.id, "doc.edit", **place, project_id=p)]

        users = (ahead, recounted, lost)
        assert [editable(u) for u in users] == [
            [company.p2],
            [company.p2],
            [company.p1, company.p2],
        ]

        assert causes(command("verify", "--repair")) == {
            ahead.id: "topic is ahead",
            recounted.id: "same version, another event",
            lost.id: "user is not in the database",
        }
        service.relay()
        eventually(lambda: [editable(u) for u in users] == [[company.p1], [company.p1], []])
        assert command("verify")["differences"] == []

        # The directory's next sync brings the lost user back, and their events must count.
        service.admin.put(f"/admin/users/{lost.id}", {"companyId": company.id, "fullName": "Back"})
        manager.grant(lost, company.editor, projectId=company.p1).ok()
        service.relay()
        eventually(lambda: editable(lost) == [company.p1])


def test_a_lost_user_who_is_created_again_during_the_repair_counts_on_from_it(service, company):
    lost = service.client(new_id(), company.id)
    with stalling(service, "INSERT ON identity.domain_events"):
        details = {"companyId": company.id, "fullName": "Back"}
        creating = service.start(service.admin.put, f"/admin/users/{lost.id}", details)
        service.wait_for_waiters(1)
        repairing = service.start(service.operate, "repair", users={lost.id: [7, None, company.id]})
        service.wait_for_waiters(2)
    creating.result().ok()
    assert "error" not in repairing.result()

    assert company.manager.grant(lost, company.editor)["accessVersion"] == 9
