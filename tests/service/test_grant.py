"""The grant's acceptance criteria, and the order of its rules."""

import pytest

from pin_identity.domain import limits
from tests.support.service import SYSTEM_ROLE, new_id

NOWHERE = "http://127.0.0.1:1"


@pytest.mark.any_broker
def test_a_grant_is_active_published_and_seen_at_once_by_a_warm_cache(company, published):
    assert company.employee.get("/me/permissions")["activeAssignments"] == []

    reply = company.manager.grant(company.employee, company.editor)

    assert reply.status == 201
    assert reply.headers["Location"] == f"/api/v1/role-assignments/{reply['assignmentId']}"
    assert reply.json == {
        "assignmentId": reply["assignmentId"],
        "userId": company.employee.id,
        "roleId": company.editor,
        "roleCode": "editor",
        "scopeType": "Organization",
        "scopeOrganizationId": company.id,
        "scopeProjectGroupId": None,
        "scopeProjectId": None,
        "status": "Active",
        "inForce": True,
        "expiresAt": None,
        "grantedAt": reply["updatedAt"],
        "grantedByUserId": company.manager.id,
        "revokedAt": None,
        "revokedByUserId": None,
        "updatedAt": reply["grantedAt"],
        "version": 1,
        "teamGrantId": None,
        "requestId": None,
        "accessVersion": 1,
    }
    mine = company.employee.get("/me/permissions").ok()
    assert mine["rolePermissions"] == {"editor": ["doc.edit"]}
    (event,) = published(company.employee)
    assert event["changeReason"] == "AssignmentGranted"
    assert {name: event[name] for name in mine} == mine


def test_a_project_grant_gives_rights_in_that_project_only(company):
    reply = company.manager.grant(company.employee, company.editor, projectId=company.p1)

    assert (reply.status, reply["scopeType"], reply["scopeProjectId"]) == (
        201,
        "Project",
        company.p1,
    )
    places = [{"projectId": company.p1}, {"projectId": company.p2}, {}]
    answers = [company.employee.check("doc.edit", company.id, **place) for place in places]
    assert [answer["allowed"] for answer in answers] == [True, False, False]


def test_platform_scope_is_forbidden(company, writes_nothing):
    with writes_nothing():
        reply = company.manager.grant(company.employee, company.editor, scopeType="Platform")
    assert reply.outcome == (403, "IDENTITY_ASSIGNMENT_PLATFORM_SCOPE_FORBIDDEN")
    assert reply["title"] == "Платформенные назначения — только через администратора платформы"


def test_a_projects_manager_cannot_grant_in_the_organization(company, writes_nothing):
    manager = company.add_manager(projectId=company.p1)
    with writes_nothing():
        assert manager.grant(company.employee, company.editor).outcome == (403, "FORBIDDEN")


@pytest.mark.parametrize(
    ("scope", "field"),
    [
        ({"scopeType": "Project"}, "projectId"),
        ({"scopeType": "ProjectGroup"}, "projectGroupId"),
        ({"scopeType": "Project", "projectId": 1, "projectGroupId": 1}, "projectGroupId"),
        ({"scopeType": "Organization", "projectId": 1}, "projectId"),
    ],
)
def test_a_scope_has_exactly_the_id_that_its_type_needs(company, scope, field):
    scope = {name: company.p1 if value == 1 else value for name, value in scope.items()}
    reply = company.manager.grant(company.employee, company.editor, **scope)
    assert reply.outcome == (400, "ValidationError")
    assert [error["field"] for error in reply["errors"]] == [field]


def test_another_companys_role_or_an_unfitting_system_role_is_a_mismatch(service, company):
    roles = [service.add_company().editor, SYSTEM_ROLE["agent"], SYSTEM_ROLE["platform-admin"]]
    outcomes = {company.manager.grant(company.employee, role).outcome for role in roles}
    assert outcomes == {(409, "IDENTITY_ASSIGNMENT_COMPANY_MISMATCH")}


def test_an_unknown_or_foreign_project_is_not_found(service, company, writes_nothing):
    other = service.add_company()
    scopes = [
        {"projectId": new_id()},
        {"projectId": other.p1},
        {"projectId": company.group},
        {"projectGroupId": other.group},
        {"projectGroupId": company.p1},
    ]
    with writes_nothing():
        replies = [company.manager.grant(company.employee, company.editor, **s) for s in scopes]
    assert {reply.outcome for reply in replies} == {(400, "IDENTITY_SCOPE_RESOURCE_NOT_FOUND")}


@pytest.mark.parametrize("field", ["projectId", "projectGroupId"])
def test_nothing_is_granted_while_chessboard_is_down(service, company, writes_nothing, field):
    service.configure(PIN_CHESSBOARD_URL=NOWHERE)
    with writes_nothing():
        reply = company.manager.grant(company.employee, company.editor, **{field: company.p1})
    assert reply.outcome == (503, "SERVICE_UNAVAILABLE")
    assert int(reply.headers["Retry-After"]) > 0


def test_a_duplicate_is_refused_and_a_repeat_gets_the_first_result(service, company):
    key, end = new_id(), service.instant(hours=1)
    first = company.manager.grant(company.employee, company.editor, key=key, expiresAt=end)

    duplicate = company.manager.grant(company.employee, company.editor)
    repeat = company.manager.grant(company.employee, company.editor, key=key, expiresAt=end)

    assert duplicate.outcome == (409, "IDENTITY_ASSIGNMENT_DUPLICATE")
    assert (duplicate["assignmentId"], duplicate["expiresAt"]) == (first["assignmentId"], end)
    assert (repeat.status, repeat.json) == (201, first.json)
    assert len(service.outbox(company.employee)) == 1


@pytest.mark.parametrize("status", ["Blocked", "Archived"])
def test_a_blocked_or_archived_user_gets_no_role(company, status):
    reply = company.manager.grant(company.add_user(status=status), company.editor)
    assert reply.outcome == (409, "IDENTITY_USER_INVALID_STATUS_TRANSITION")


def test_a_temporary_grant_keeps_its_end_and_is_expired_when_it_comes(service, company):
    end = service.instant(seconds=1.5)
    granted = company.manager.grant(company.employee, company.editor, expiresAt=end).ok()
    assert granted["expiresAt"] == end
    assert service.outbox()[-1]["activeAssignments"][0]["expiresAt"] == end

    service.wait_until(end)

    assert service.expire()["expiredAssignments"] == 1
    assert (
        company.manager.get(f"/role-assignments/{granted['assignmentId']}")["status"] == "Expired"
    )


def test_the_first_rule_that_fails_decides_the_answer(service, company):
    """The request breaks every rule, and is mended one rule at a time."""
    archived = company.add_role("archived", [])
    company.manager.post(f"/roles/{archived}/archive").ok()
    company.manager.grant(company.employee, company.editor, projectId=company.p1).ok()
    narrow, blocked = company.add_manager(projectId=company.p2), company.add_user(status="Blocked")
    foreign = service.add_company()
    service.configure(PIN_CHESSBOARD_URL=NOWHERE)
    request = {
        "caller": company.employee,
        "user": foreign.employee,
        "role": new_id(),
        "scopeType": "Platform",
        "projectId": new_id(),
        "expiresAt": service.instant(hours=-1),
    }
    steps = [
        ("FORBIDDEN", {"caller": narrow}),
        ("ValidationError", {"projectId": None}),
        (
            "IDENTITY_ASSIGNMENT_PLATFORM_SCOPE_FORBIDDEN",
            {"scopeType": "Project", "projectId": new_id()},
        ),
        ("FORBIDDEN", {"caller": company.manager}),
        ("IDENTITY_USER_NOT_FOUND", {"user": blocked}),
        ("IDENTITY_USER_INVALID_STATUS_TRANSITION", {"user": company.employee}),
        ("IDENTITY_ROLE_NOT_FOUND", {"role": archived}),
        ("IDENTITY_ROLE_ARCHIVED", {"role": foreign.editor}),
        ("IDENTITY_ASSIGNMENT_COMPANY_MISMATCH", {"role": company.editor}),
        ("SERVICE_UNAVAILABLE", None),
        ("IDENTITY_SCOPE_RESOURCE_NOT_FOUND", {"projectId": company.p1}),
        ("IDENTITY_ASSIGNMENT_DUPLICATE", {"projectId": company.p2}),
        ("ValidationError", {"expiresAt": None}),
    ]

    def send(caller, user, role, **fields):
        return caller.grant(user, role, **fields)

    for code, mend in steps:
        assert send(**request)["code"] == code
        if mend is None:
            service.configure(PIN_CHESSBOARD_URL=service.chessboard.url)
        else:
            request |= mend
    assert send(**request).status == 201


def test_a_groups_manager_reaches_only_the_groups_projects(service, company):
    manager = company.add_manager(projectGroupId=company.group)

    def grant(project):
        return manager.grant(company.employee, company.editor, projectId=project).outcome

    assert grant(company.p1) == 201
    assert {grant(company.add_project()), grant(new_id())} == {(403, "FORBIDDEN")}
    service.configure(PIN_CHESSBOARD_URL=NOWHERE)
    assert grant(company.p2) == (503, "SERVICE_UNAVAILABLE")


def test_the_body_cannot_choose_the_organization(company):
    reply = company.manager.grant(company.employee, company.editor, organizationId=new_id())
    assert reply.ok()["scopeOrganizationId"] == company.id


def test_an_overdue_assignment_is_no_duplicate_and_expires_once(service, company):
    old = company.manager.grant(company.employee, company.editor).ok()
    service.let_end(old)

    new = company.manager.grant(company.employee, company.editor)

    assert new.status == 201
    assert service.expire()["expiredAssignments"] == 0
    history = service.audit(userId=company.employee.id, roleId=company.editor)
    assert [(event["assignmentId"], event["after"]["status"]) for event in history] == [
        (old["assignmentId"], "Active"),
        (old["assignmentId"], "Expired"),
        (new["assignmentId"], "Active"),
    ]
    _, newest = service.outbox(company.employee)
    assert [held["assignmentId"] for held in newest["activeAssignments"]] == [new["assignmentId"]]


def test_a_users_limits_refuse_a_grant_but_never_a_revoke(company, monkeypatch):
    monkeypatch.setattr(limits, "ASSIGNMENTS_PER_USER", 3)
    monkeypatch.setattr(limits, "ROLES_PER_USER", 2)
    second, third = company.add_role("second", []), company.add_role("third", [])
    refused = (409, "IDENTITY_ASSIGNMENT_LIMIT_REACHED")

    def grant(role, **scope):
        return company.manager.grant(company.employee, role, **scope)

    first = grant(company.editor).ok()
    grant(second).ok()
    assert grant(third).outcome == refused
    grant(second, projectId=company.p1).ok()
    assert grant(second, projectId=company.p2).outcome == refused
    company.manager.revoke(first).ok()
    assert grant(third).status == 201


@pytest.mark.parametrize("ended_by", ["time", "archival"])
def test_assignments_that_have_ended_do_not_count_towards_the_limits(
    service, company, monkeypatch, ended_by
):
    monkeypatch.setattr(limits, "ASSIGNMENTS_PER_USER", limits.ROLES_PER_USER)
    manager, user = company.manager, company.employee
    roles = [company.add_role(f"role-{n}", []) for n in range(limits.ROLES_PER_USER)]
    granted = [manager.grant(user, role).ok() for role in roles]
    assert manager.grant(user, company.editor).status == 409

    if ended_by == "time":
        service.let_end(granted[0])
    else:
        manager.post(f"/roles/{roles[0]}/archive").ok()

    assert manager.grant(user, company.editor).status == 201
    assert len(service.outbox(user)[-1]["activeAssignments"]) == limits.ROLES_PER_USER


def test_renewing_an_assignment_that_has_ended_cannot_pass_the_limits(
    service, company, monkeypatch
):
    monkeypatch.setattr(limits, "ROLES_PER_USER", 1)
    manager, user = company.manager, company.employee
    service.let_end(manager.grant(user, company.editor).ok())
    manager.grant(user, company.add_role("second", [])).ok()

    assert manager.grant(user, company.editor).outcome == (409, "IDENTITY_ASSIGNMENT_LIMIT_REACHED")


def test_a_dry_run_answers_as_the_grant_would_and_stores_nothing(company, writes_nothing):
    key, dry = new_id(), {"dryRun": "true"}
    with writes_nothing():
        tried = company.manager.grant(company.employee, company.editor, key=key, query=dry)
        refused = company.manager.grant(company.employee, new_id(), query=dry)

    assert (tried.status, tried.headers["Dry-Run"], tried["accessVersion"]) == (201, "true", 1)
    assert (refused["code"], refused.headers["Dry-Run"]) == ("IDENTITY_ROLE_NOT_FOUND", "true")
    real = company.manager.grant(company.employee, company.editor, key=key)
    assert real.status == 201
    assert not {"Dry-Run", "Idempotency-Replayed"} & real.headers.keys()


def test_an_administrator_grants_platform_scope_to_staff_alone(service, company):
    staff = new_id()
    service.admin.put(f"/admin/users/{staff}", {"companyId": None, "fullName": "Staff"}).ok()

    def grant(user, role, scope_type):
        path = "/admin/role-assignments"
        return service.admin.grant(user, role, path=path, scopeType=scope_type).outcome

    admin, mismatch = SYSTEM_ROLE["platform-admin"], (409, "IDENTITY_ASSIGNMENT_COMPANY_MISMATCH")
    assert grant(company.employee, admin, "Platform") == mismatch
    assert grant(company.employee, company.editor, "Platform") == mismatch
    assert grant(staff, admin, "Organization") == mismatch
    assert grant(staff, company.editor, "Platform") == mismatch
    assert grant(staff, admin, "Platform") == 201
    assert grant(company.employee, company.editor, "Organization") == 201


def test_a_malformed_company_header_is_judged_after_the_callers_right(service, company):
    callers = company.employee, company.manager, service.admin
    replies = [each.within("ours").grant(company.employee, company.editor) for each in callers]
    assert [reply.status for reply in replies] == [403, 400, 400]
