"""An earlier release's consumer library follows today's topic, and agrees with today's service."""

from functools import partial
from itertools import product

import pytest

from tests.compatibility.history import RELEASE_MARKS
from tests.compatibility.old_code import old_cache
from tests.requests.steps import allow, ask, decide
from tests.reviews.steps import let_fall_due, mark, open_review
from tests.schedules.steps import let_leave, let_start, schedule
from tests.support.service import new_id
from tests.teams import steps as teams

pytestmark = RELEASE_MARKS
PERMISSIONS = ["doc.edit", "doc.read", "identity.roles.manage", "identity.platform.manage"]


@pytest.fixture
def cache(release, service, company, broker, topic):
    """It finds the company's first events on the topic, and gets the later ones as they come."""
    service.use_kafka(broker, topic)
    service.relay()
    options = {"bootstrap_servers": broker.bootstrap_servers, "api_version": broker.api_version}
    with old_cache(release, topic=topic, **options) as call:
        yield call


def test_the_old_library_agrees_with_the_service_after_each_kind_of_change(service, company, cache):
    manager, employee, editor = company.manager, company.employee, company.editor
    agreed = partial(compare, service, company, cache)

    assert agreed() == []
    manager.grant(employee, editor, projectId=company.p1, expiresAt="2999-01-01T00:00:00.5Z").ok()
    assert agreed() == ["p1"]
    in_group = manager.grant(employee, editor, projectGroupId=company.group).ok()
    assert agreed() == ["group", "p1", "p2"]
    in_company = manager.grant(employee, editor).ok()
    assert agreed() == ["company", "group", "p1", "p2"]
    service.let_end(in_company)
    service.expire()
    assert agreed() == ["group", "p1", "p2"]
    manager.revoke(in_group).ok()
    assert agreed() == ["p1"]

    manager.patch(f"/companies/my/users/{employee.id}", {"status": "Blocked"}).ok()
    assert agreed() == []
    manager.patch(f"/companies/my/users/{employee.id}", {"status": "Active"}).ok()
    assert agreed() == ["p1"]
    manager.patch(f"/roles/{editor}", {"permissions": ["doc.read"]}).ok()
    assert agreed() == []
    manager.patch(f"/roles/{editor}", {"permissions": ["doc.edit"]}).ok()
    service.operate("republish", all=True)
    assert agreed() == ["p1"]
    manager.post(f"/roles/{editor}/archive").ok()
    assert agreed() == []


def test_the_old_library_follows_schedules_teams_requests_and_reviews(service, company, cache):
    manager, employee, editor = company.manager, company.employee, company.editor
    agreed = partial(compare, service, company, cache)
    in_p1, in_p2 = ({"projectId": project} for project in (company.p1, company.p2))

    scheduled = schedule(manager, employee, editor, **in_p1).ok()
    service.due_work()
    assert agreed() == []
    let_start(service, scheduled)
    service.due_work()
    assert agreed() == ["p1"]

    team = teams.new_team(company, employee)
    team_grant = teams.grant(manager, team, editor, projectGroupId=company.group).ok()
    assert agreed() == ["group", "p1", "p2"]
    teams.remove(manager, team, employee).ok()
    assert agreed() == ["p1"]
    teams.add(manager, team, employee).ok()
    assert agreed() == ["group", "p1", "p2"]
    teams.revoke(manager, team_grant).ok()
    assert agreed() == ["p1"]

    allow(manager, editor, userId=employee.id).ok()
    asked = ask(employee, editor, **in_p2).ok()
    assert agreed() == ["p1"]
    approved = decide(manager, "approve", asked).ok()
    assert agreed() == ["p1", "p2"]

    review = open_review(manager, roleId=editor, ifUnanswered="Revoke").ok()
    mark(manager, review, "Keep", approved)
    assert agreed() == ["p1", "p2"]
    let_fall_due(service, review)
    service.due_work()
    assert agreed() == ["p2"]

    let_leave(service, employee)
    service.due_work()
    assert agreed() == []


def test_the_old_library_ends_access_on_time_with_no_further_event(service, company, cache):
    employee = company.employee
    kept = company.add_role("reader", ["doc.read"])
    company.manager.grant(employee, kept, expiresAt=service.instant(hours=1)).ok()
    granted = company.manager.grant(
        employee, company.editor, expiresAt=service.instant(seconds=2)
    ).ok()
    service.relay()
    assert cache("wait_for", user_id=employee.id, version=granted["accessVersion"], timeout=20)

    service.wait_until(granted["expiresAt"])

    assert library_allows(cache, employee, "doc.read", company.id)
    assert not library_allows(cache, employee, "doc.edit", company.id)


def compare(service, company, cache):
    """Compares all answers, and returns the places where the employee may edit."""
    manager, employee = company.manager, company.employee
    places = {
        "another company": (new_id(), None, None),
        "company": (company.id, None, None),
        "group": (company.id, company.group, None),
        "p1": (company.id, company.group, company.p1),
        "p2": (company.id, company.group, company.p2),
    }
    service.relay()
    editable = []
    for user in (service.admin, manager, employee):
        version = service.internal.get(f"/internal/v1/users/{user.id}/access").ok()["version"]
        assert version == 0 or cache("wait_for", user_id=user.id, version=version, timeout=20)
        for permission, place in product(PERMISSIONS, places):
            allowed = library_allows(cache, user, permission, *places[place])
            expected = service_allows(service, user, permission, *places[place])
            assert allowed == expected, (user.id, permission, place)
            if allowed and user is employee and permission == "doc.edit":
                editable.append(place)
    assert cache("unreadable_records") == 0
    return editable


def library_allows(cache, user, permission, organization, group=None, project=None):
    path = {"organization_id": organization, "project_group_id": group, "project_id": project}
    return cache("allows", user_id=user.id, permission=permission, **path)


def service_allows(service, user, permission, organization, group, project):
    path = {"organizationId": organization, "projectGroupId": group, "projectId": project}
    body = {"checks": [{"userId": user.id, "permission": permission} | path]}
    (result,) = service.internal.post("/internal/v1/permissions/check", body).ok()["results"]
    return result["allowed"]
