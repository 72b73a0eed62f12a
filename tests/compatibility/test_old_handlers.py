"""An earlier release's handlers work on today's schema, and take turns with today's handlers.

Both run at once during a deployment, and again during a rollback. In a test that takes `turns`,
`first` is the old code and `second` the new, and then the other way round.
"""

import json
from base64 import b64encode
from contextlib import closing

import pytest

from tests.compatibility.dump import losses
from tests.compatibility.history import RELEASE_MARKS
from tests.compatibility.old_code import old_service, operations, through
from tests.support.kafka import read_topic
from tests.support.service import Service, new_id

pytestmark = RELEASE_MARKS
END = "2999-01-01T00:00:00Z"


@pytest.fixture
def snapshots(broker, topic):
    """Gives a user's events on the topic, lowest version first."""

    def read(user):
        records = [record for record in read_topic(broker, topic) if record.key == user.id.encode()]
        return sorted((json.loads(r.value) for r in records), key=lambda event: event["version"])

    return read


def delete_project(service, project_id):
    service.chessboard.delete(project_id)
    value = b64encode(json.dumps({"projectId": project_id, "isDeleted": True}).encode()).decode()
    return service.clean_scopes({"records": {"projects-0": [{"value": value}]}})


def reread(manager, assignment):
    return manager.get(f"/role-assignments/{assignment['assignmentId']}").ok()


def test_each_old_function_does_its_work_on_todays_schema(old, service, snapshots):
    company = old.add_company()
    manager, employee, editor = company.manager, company.employee, company.editor

    revoked = manager.grant(employee, editor, expiresAt=END).ok()
    allowed = {"allowed": True, "until": END, "via": [revoked["assignmentId"]]}
    assert employee.check("doc.edit", company.id) == allowed
    manager.revoke(revoked).ok()
    expired = manager.grant(employee, editor, projectGroupId=company.group).ok()
    service.let_end(expired)
    assert old.expire()["expiredAssignments"] == 1
    deleted = manager.grant(employee, editor, projectId=company.p1).ok()
    assert delete_project(old, company.p1)["queuedRevokes"] == 1
    assert old.relay()["fannedOut"] == 1

    statuses = [reread(manager, each)["status"] for each in (revoked, expired, deleted)]
    assert statuses == ["Revoked", "Expired", "Revoked"]
    held = [(event["version"], len(event["activeAssignments"])) for event in snapshots(employee)]
    assert held == [(1, 1), (2, 0), (3, 1), (4, 0), (5, 1), (6, 0)]
    status = old.operate("status")
    assert (status["outboxDepth"], status["fanOutWork"], status["faults"]) == (0, 0, [])
    searchable = service.sql("SELECT user_id FROM identity.user_search ORDER BY user_id")
    assert searchable == service.sql("SELECT user_id FROM identity.users ORDER BY user_id")


def test_an_event_of_the_old_code_only_adds_to_the_snapshot_that_it_shows(old, broker, topic):
    company = old.add_company()
    employee = company.employee
    assert employee.get("/me/permissions").ok()["activeAssignments"] == []
    company.manager.grant(employee, company.editor, projectId=company.p1, expiresAt=END).ok()
    old.relay()

    (record,) = (each for each in read_topic(broker, topic) if each.key == employee.id.encode())
    event, shown = json.loads(record.value), employee.get("/me/permissions").ok()
    assert shown == old.internal.get(f"/internal/v1/users/{employee.id}/access").ok()
    assert shown["rolePermissions"] == {"editor": ["doc.edit"]}
    assert list(losses(shown, event)) == []
    assert dict(record.headers)["event-id"] == event["eventId"].encode()


def test_a_warm_old_instance_carries_on_through_a_deployment_and_a_rollback(
    release, empty_database, chessboard
):
    with closing(Service(empty_database, chessboard)) as new, old_service(release, new) as old:
        assert old.operate("migrate")["applied"]
        assert "error" not in old.operate("bootstrap", userId=old.admin.id)
        company = old.add_company()
        manager, employee = company.manager, company.employee
        assignment = manager.grant(employee, company.editor).ok()

        # A deployment migrates with the new code. A rollback migrates with the old code, which
        # must not take away what the new instances still need. Then comes another deployment.
        for step, migrating in enumerate([new, old, new]):
            result = migrating.operate("migrate")
            assert "error" not in result
            assert step == 0 or result["applied"] == []
            for writer, reader in [(old, new), (new, old)]:
                assert through(reader, employee).check("doc.edit", company.id)["allowed"]
                through(writer, manager).revoke(assignment).ok()
                assert not through(reader, employee).check("doc.edit", company.id)["allowed"]
                assignment = through(writer, manager).grant(employee, company.editor).ok()


def test_a_warm_instance_sees_each_change_that_the_other_release_makes(turns, company):
    first, second = turns
    employee, manager = through(first, company.employee), through(second, company.manager)
    user_path, role_path = f"/companies/my/users/{employee.id}", f"/roles/{company.editor}"

    def check():
        """Each check also fills the permission cache, which the next change must outdate."""
        return through(first, company.manager).check("doc.edit", company.id, userId=employee.id)

    assert not check()["allowed"]
    assignment = manager.grant(employee, company.editor).ok()
    assert check() == {"allowed": True, "until": None, "via": [assignment["assignmentId"]]}
    manager.patch(f"/role-assignments/{assignment['assignmentId']}", {"expiresAt": END}).ok()
    assert check()["until"] == END

    manager.patch(role_path, {"permissions": ["doc.read"]}).ok()
    assert not check()["allowed"]
    manager.patch(role_path, {"permissions": ["doc.edit"]}).ok()
    assert check()["allowed"]

    for block in (
        lambda: manager.patch(user_path, {"status": "Blocked"}).ok(),
        lambda: second.operate("block", userId=employee.id, comment="Lost a laptop"),
    ):
        block()
        assert not check()["allowed"]
        assert employee.get("/me/permissions").outcome == (403, "FORBIDDEN")
        manager.patch(user_path, {"status": "Active"}).ok()
        assert check()["allowed"]

    manager.revoke(assignment).ok()
    assert not check()["allowed"]
    manager.grant(employee, company.editor).ok()
    assert check()["allowed"]
    manager.post(f"{role_path}/archive").ok()
    assert not check()["allowed"]


def test_what_one_release_stores_is_a_duplicate_to_the_other(turns, company):
    first, second = (through(side, company.manager) for side in turns)

    def invite(manager, email):
        return manager.post("/companies/my/users/invitations", {"fullName": "N", "email": email})

    for stored, again in [
        ("Nina@Example.com", "nina@example.COM"),
        ("Нина@Пример.example", "нина@пример.example"),
    ]:
        invite(first, stored).ok()
        assert invite(second, again).outcome == (409, "IDENTITY_USER_ALREADY_EXISTS")
    for scope in ({}, {"projectGroupId": company.group}, {"projectId": company.p1}):
        first.grant(company.employee, company.editor, **scope).ok()
        repeated = second.grant(company.employee, company.editor, **scope)
        assert repeated.outcome == (409, "IDENTITY_ASSIGNMENT_DUPLICATE")


def test_work_that_one_release_queues_is_finished_by_the_other(turns, service, snapshots):
    first, second = turns
    company = first.add_company()
    manager, editor = company.manager, company.editor
    edited, archived, deleted, overdue, republished = (company.add_user() for _ in range(5))
    viewer, retired = company.add_role("viewer", ["doc.read"]), company.add_role("retired", [])

    manager.grant(edited, viewer).ok()
    manager.patch(f"/roles/{viewer}", {"permissions": ["doc.print"]}).ok()
    in_archived_role = manager.grant(archived, retired).ok()
    manager.post(f"/roles/{retired}/archive").ok()
    in_deleted_project = manager.grant(deleted, editor, projectId=company.p1).ok()
    delete_project(first, company.p1)
    ended = manager.grant(overdue, editor).ok()
    service.let_end(ended)
    manager.grant(republished, editor).ok()
    first.operate("republish", userId=republished.id)
    unsent = service.outbox(edited)

    assert second.expire()["expiredAssignments"] == 1
    result = second.relay()

    assert (result["fannedOut"], result["errors"]) == (4, 0)
    granted, after_edit = snapshots(edited)
    assert [granted] == unsent
    assert after_edit["rolePermissions"] == {"viewer": ["doc.print"]}
    for user in (archived, deleted, overdue):
        assert [len(event["activeAssignments"]) for event in snapshots(user)] == [1, 0]
    granted, repeated = snapshots(republished)
    assert repeated["changeReason"] == "Republished"
    assert repeated["activeAssignments"] == granted["activeAssignments"]
    assignments = (in_archived_role, in_deleted_project, ended)
    statuses = [reread(manager, each)["status"] for each in assignments]
    assert statuses == ["Revoked", "Revoked", "Expired"]
    status = first.operate("status")
    assert (status["outboxDepth"], status["fanOutWork"], status["faults"]) == (0, 0, [])
    searchable = service.sql("SELECT user_id FROM identity.user_search ORDER BY user_id")
    assert searchable == service.sql("SELECT user_id FROM identity.users ORDER BY user_id")


def test_both_releases_give_the_same_answers_about_what_either_wrote(release, old, service):
    for side in (old, service):
        company = side.add_company()
        manager, employee, editor = company.manager, company.employee, company.editor
        # Each kind of change, since each leaves its own kind of audit event.
        service.let_end(manager.grant(employee, editor).ok())
        side.expire()
        manager.revoke(manager.grant(employee, editor).ok(), {"comment": "Moved on"}).ok()
        kept = manager.grant(employee, editor, projectGroupId=company.group).ok()
        manager.patch(f"/role-assignments/{kept['assignmentId']}", {"expiresAt": END}).ok()
        manager.patch(f"/roles/{editor}", {"name": "Редактор"}).ok()
        retired = company.add_role("retired", [])
        manager.grant(employee, retired).ok()
        manager.post(f"/roles/{retired}/archive").ok()
        manager.grant(employee, editor, projectId=company.p1).ok()
        delete_project(side, company.p1)
        invitation = {"fullName": "Нина", "email": "Nina@example.com", "roleId": editor}
        guest = manager.post("/companies/my/users/invitations", invitation).ok()["userId"]
        side.admin.put(f"/admin/users/{guest}", {"companyId": company.id, "fullName": "Nina"}).ok()
        side.operate("block", userId=guest, comment="Lost a laptop")
        manager.patch(f"/companies/my/users/{guest}", {"status": "Archived"}).ok()
        side.admin.put(f"/admin/companies/{company.id}", {"name": "New", "type": "Developer"}).ok()
        side.relay()

        for route in operations(release):
            method, path = route.split()
            if method != "GET":
                continue
            caller, query = manager, {}
            if path.startswith("/internal/"):
                caller, path = side.internal, path.format(id=employee.id)
            elif "/admin/" in path:
                caller = side.admin
            elif path.endswith("/holders"):
                query = {"permission": "doc.edit", "projectGroupId": company.group}
            path = path.format(id=kept["assignmentId"])
            was, now = (through(each, caller).get(path, **query).ok() for each in (old, service))
            assert was.get("items") != []
            assert list(losses(was, now, route)) == []


def test_both_releases_verify_alike_and_either_can_repair(turns, old, service, company):
    first, second = turns
    employee, lost = company.employee, new_id()
    version = through(first, company.manager).grant(employee, company.editor).ok()["accessVersion"]
    first.relay()

    def pages():
        for command in ("read-topic", "read-versions"):
            page = old.operate(command)
            assert list(losses(page, service.operate(command), command)) == []
            yield page["users"]

    # A user's entry in either page begins with their highest version and its event's id.
    in_topic, in_database = pages()
    assert in_topic[employee.id][0] == version
    assert {user: seen[:2] for user, seen in in_topic.items()} == {
        user: stored[:2] for user, stored in in_database.items() if stored[0]
    }

    # What `verify --repair` asks for after a restore: one user is behind, and another is missing.
    ahead = {employee.id: [40, new_id(), company.id], lost: [7, new_id(), company.id]}
    assert first.operate("repair", users=ahead) == {"repaired": 2}
    second.relay()
    in_topic, in_database = pages()
    assert (in_topic[employee.id][0], in_topic[lost][0]) == (41, 8)
    assert in_database[employee.id][:2] == in_topic[employee.id][:2]
    second.admin.put(f"/admin/users/{lost}", {"companyId": company.id, "fullName": "Back"}).ok()
    assert through(second, company.manager).grant(lost, company.editor)["accessVersion"] > 8
