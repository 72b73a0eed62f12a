"""`order` and `search`, which many lists share, and finding rows by id."""

from tests.notices.steps import tell_of
from tests.requests.steps import allow, pending
from tests.reviews import steps as reviews
from tests.schedules.steps import schedule
from tests.scim.provider import new_token
from tests.service.routes import OPERATIONS
from tests.service.steps import INVALID, ids, listed
from tests.teams.steps import grant, new_team

NAME = "Отдел (50%) a.b"
FINDING = ("оТДЕЛ", "(50%)", "A.B")
# As a pattern, each of these would match, be faulty, or be the longest.
NOT_FINDING = ("a_b", "о.дел", "отдел%b", "[", "\\", "ß" * 254)


def test_each_list_that_takes_an_order_pages_backwards_through_the_same_rows(service, company):
    manager = company.manager
    for project in (company.p1, company.p2, company.add_project()):
        user = pending(company, projectId=project)
        allow(manager, company.editor, userId=manager.id, projectId=project).ok()
        schedule(manager, user, company.editor).ok()
        manager.grant(user, company.editor, projectId=project).ok()
        grant(manager, new_team(company), company.editor).ok()
        reviews.open_review(manager).ok()
        new_token(manager)

    ordered = [
        route.removeprefix("GET ")
        for route, operation in OPERATIONS.items()
        if "order" in ids(operation.get("parameters", ()), "name")
    ]
    assert len(ordered) == 12
    for path in ordered:
        caller = service.admin if "/admin/" in path else manager
        oldest_first = listed(caller, path)
        assert len(oldest_first) > 2, path
        assert listed(caller, path, order="desc", limit=2) == oldest_first[::-1], path
    assert manager.get("/access-requests", order="sideways").outcome == INVALID


def test_a_search_is_plain_text_in_any_case(service, company):
    manager, ann = company.manager, company.add_user(fullName=NAME, email="ann@example.com")
    role = manager.post("/roles", {"code": "sales", "name": NAME, "permissions": []}).ok()
    named = {"name": NAME, "type": "Developer"}
    service.add_company()
    service.admin.put(f"/admin/companies/{company.id}", named).ok()
    new_token(manager)
    new_token(manager, NAME)
    manager.grant(ann, company.editor).ok()
    allow(manager, company.editor, teamId=new_team(company, name="Night shift")).ok()
    reviews.open_review(manager).ok()
    items = reviews.path(reviews.open_review(manager, name=NAME).ok(), "/items")
    tell_of(company, company.employee, user_id=ann.id, scope=None)
    tell_of(company, company.employee, scope=None)

    for caller, path, field in [
        (manager, "/roles", "name"),
        (manager, "/scim-tokens", "name"),
        (manager, "/access-reviews", "name"),
        (manager, items, "fullName"),
        (company.employee, "/me/notices", "userName"),
        (service.admin, "/admin/companies", "name"),
    ]:
        for search in FINDING:
            assert ids(listed(caller, path, search=search), field) == [NAME], (path, search)
        for search in NOT_FINDING:
            assert listed(caller, path, search=search) == [], (path, search)
        assert caller.get(path, search="a\0").outcome == INVALID, path

    assert listed(manager, "/roles", search="SALE") == [role]
    assert ids(listed(manager, items, search="ANN@"), "fullName") == [NAME]
    assert ids(listed(manager, items, search="night"), "teamName") == ["Night shift"]
    assert len(listed(company.employee, "/me/notices", search="editor")) == 2


def test_rows_are_found_by_their_ids_but_only_in_the_callers_company(service, company):
    manager, other = company.manager, service.add_company()
    given = [manager.grant(company.add_user(), company.editor).ok() for _ in range(3)]
    wanted = ",".join(ids([given[2], given[0], other.management]))
    assert ids(listed(manager, "/role-assignments", assignmentId=wanted)) == ids(given[::2])

    archived = company.add_role("old", [])
    manager.post(f"/roles/{archived}/archive").ok()
    roles = [company.editor, archived, other.editor]
    assert ids(listed(manager, "/roles", roleId=roles), "roleId") == roles[:2]
    assert ids(listed(manager, "/roles", status="archived"), "roleId") == [archived]

    companies = listed(service.admin, "/admin/companies", companyId=other.id)
    assert ids(companies, "companyId") == [other.id]
