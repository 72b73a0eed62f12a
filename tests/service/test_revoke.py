import pytest

from tests.support.service import new_id


@pytest.mark.any_broker
def test_revoking_the_only_assignment_sends_an_empty_higher_snapshot(service, company, published):
    granted = company.manager.grant(company.employee, company.editor).ok()

    revoked = company.manager.revoke(granted, {"comment": "Left the team"}).ok()

    assert (revoked["status"], revoked["inForce"], revoked["version"]) == ("Revoked", False, 2)
    assert revoked["revokedByUserId"] == company.manager.id
    assert revoked["revokedAt"] == revoked["updatedAt"]
    first, second = published(company.employee)
    assert first["version"] < second["version"] == revoked["accessVersion"]
    assert (second["activeAssignments"], second["rolePermissions"]) == ([], {})
    assert (second["changeReason"], second["assignmentVersion"]) == ("AssignmentRevoked", 2)
    event = service.audit(assignmentId=granted["assignmentId"])[-1]
    assert (event["type"], event["reason"]) == ("RoleAssignmentRevokedEvent", "Manual")
    assert (event["actorId"], event["comment"]) == (company.manager.id, "Left the team")


def test_only_an_active_assignment_of_the_company_can_be_revoked(service, company, writes_nothing):
    ended = company.manager.grant(company.employee, company.editor).ok()
    company.manager.revoke(ended).ok()
    foreign = service.add_company().management
    with writes_nothing():
        assert company.manager.revoke(ended).outcome == (409, "IDENTITY_ASSIGNMENT_NOT_ACTIVE")
        for unknown in (foreign, {"assignmentId": new_id()}):
            assert company.manager.revoke(unknown).outcome == (404, "IDENTITY_ASSIGNMENT_NOT_FOUND")


def test_an_overdue_assignment_of_a_blocked_user_can_be_revoked(service, company):
    granted = company.manager.grant(company.employee, company.editor).ok()
    service.let_end(granted)
    company.manager.patch(f"/companies/my/users/{company.employee.id}", {"status": "Blocked"}).ok()
    assert company.manager.revoke(granted).ok()["status"] == "Revoked"


def test_a_revoke_needs_placement_only_for_a_groups_manager(service, company):
    of_group = company.add_manager(projectGroupId=company.group)
    of_project = company.add_manager(projectId=company.p1)
    one, two, three = (
        company.manager.grant(company.add_user(), company.editor, projectId=company.p1).ok()
        for _ in range(3)
    )
    outside = company.manager.grant(
        company.employee, company.editor, projectId=company.add_project()
    ).ok()
    assert of_group.revoke(outside).outcome == (403, "FORBIDDEN")
    assert of_group.revoke(one).status == 200

    service.configure(PIN_CHESSBOARD_URL="http://127.0.0.1:1")

    assert of_group.revoke(two).outcome == (503, "SERVICE_UNAVAILABLE")
    assert of_project.revoke(two).status == 200
    assert company.manager.revoke(three).status == 200
