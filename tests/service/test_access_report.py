"""The access report: who has access where, why, and how it was at an earlier instant."""

import pytest

from pin_identity.store import report_candidates
from tests.service.steps import (
    CHESSBOARD_DOWN,
    FORBIDDEN,
    INVALID,
    READ,
    UNAVAILABLE,
    add_holders,
    editor_of,
    finish_fan_out,
    forget_the_catalog,
    ids,
    listed,
    set_end,
    set_permissions,
    set_status,
    user_with,
)
from tests.support.service import new_id


def report(caller, **query):
    return listed(caller, "/access", **query)


def people(caller, **query):
    return ids(report(caller, permission="doc.edit", **query), "userId")


@pytest.fixture
def editors(company):
    """One editor in each scope, by the scope's name, in the order of their grants."""
    company.outside = company.add_project()
    scopes = {
        "company": {},
        "group": {"projectGroupId": company.group},
        "p1": {"projectId": company.p1},
        "p2": {"projectId": company.p2},
        "outside": {"projectId": company.outside},
    }
    made = {name: editor_of(company, **scope).id for name, scope in scopes.items()}
    return lambda *names: [made[name] for name in names or made]


def test_a_row_names_the_person_the_role_the_place_and_the_grantor(service, company):
    service.chessboard.put(company.p1, company_id=company.id, name="Riverside")
    user, end = company.add_user(fullName="Ада", email="ada@example.com"), service.instant(days=1)
    grant = {"projectId": company.p1, "expiresAt": end, "comment": "For the launch"}
    assignment = company.manager.grant(user, company.editor, **grant).ok()

    inherited, row = report(company.manager, projectId=company.p1)

    assert row == {
        "assignmentId": assignment["assignmentId"],
        "userId": user.id,
        "fullName": "Ада",
        "email": "ada@example.com",
        "roleId": company.editor,
        "roleCode": "editor",
        "roleName": "Editor",
        "permissions": ["doc.edit"],
        "scopeType": "Project",
        "scopeId": company.p1,
        "scopeName": "Riverside",
        "grantedAt": assignment["grantedAt"],
        "grantedByUserId": company.manager.id,
        "grantedByName": "Example User",
        "comment": "For the launch",
        "expiresAt": end,
        "teamGrantId": None,
        "teamId": None,
        "teamName": None,
        "requestId": None,
    }
    assert (inherited["scopeId"], inherited["scopeName"]) == (company.id, "Example Homes")
    # Platform staff granted this one, and only they are shown their own names.
    assert (inherited["grantedByUserId"], inherited["grantedByName"]) == (service.admin.id, None)
    assert report(service.admin.within(company.id))[0]["grantedByName"] == "Platform administrator"


def test_a_place_has_all_that_covers_it_and_all_that_lies_in_it(company, editors):
    manager, p1, group = company.manager, company.p1, company.group

    assert people(manager) == editors()
    assert people(manager, projectId=p1) == editors("company", "group", "p1")
    assert people(manager, projectId=p1, projectGroupId=group) == editors("company", "group", "p1")
    assert people(manager, projectGroupId=group) == editors("company", "group", "p1", "p2")
    assert people(manager, projectId=company.outside) == editors("company", "outside")
    assert (
        manager.get("/access", projectId=company.outside, projectGroupId=group).outcome == INVALID
    )
    assert manager.get("/access", projectId=group).outcome == INVALID
    assert manager.get("/access", projectGroupId=p1).outcome == INVALID
    holders = listed(manager, "/permissions/holders", permission="doc.edit", projectId=p1)
    assert ids(holders, "userId") == editors("company", "group", "p1")


def test_a_reader_sees_what_covers_their_scope_or_lies_in_it_and_anyone_their_own(company, editors):
    of_group = user_with(company, [READ], projectGroupId=company.group)
    of_project = user_with(company, [READ], projectId=company.p1)
    (outsider,) = (company.service.client(id_, company.id) for id_ in editors("outside"))

    assert people(of_group) == editors("company", "group", "p1", "p2")
    assert people(of_group, projectId=company.p2) == editors("company", "group", "p2")
    assert people(of_project) == editors("company", "group", "p1")
    assert people(of_project, userId=editors("p1", "p2")) == editors("p1")
    assert people(outsider, userId=outsider.id) == editors("outside")
    assert people(outsider, userId=outsider.id, projectId=company.p1) == []
    for caller, query in [
        (of_group, {"projectId": company.outside}),
        (of_group, {"projectId": company.outside, "projectGroupId": company.group}),
        (of_project, {"projectId": company.p2}),
        (of_project, {"projectGroupId": company.group}),
        (outsider, {}),
        (outsider, {"userId": editors("outside", "p1")}),
    ]:
        assert caller.get("/access", **query).outcome == FORBIDDEN, query


def test_another_companys_ids_show_nothing_of_theirs(service, company, editors):
    stranger = service.add_company().manager

    for query in (
        {"userId": editors()},
        {"roleId": company.editor},
        {"projectId": company.p1},
        {"projectGroupId": company.group},
    ):
        assert set(ids(report(stranger, **query), "userId")) <= {stranger.id}, query


def test_projects_from_before_the_catalog_are_counted_and_then_learnt(service, company, editors):
    manager, group = company.manager, company.group
    forget_the_catalog(service)

    pages = [manager.get("/access", projectGroupId=group, permission="doc.edit", limit=1).ok()]
    query = {"projectGroupId": group, "permission": "doc.edit", "cursor": pages[0]["nextCursor"]}
    pages.append(manager.get("/access", **query).ok())
    assert [(ids(page["items"], "userId"), page["unplaced"]) for page in pages] == [
        (editors("company"), 0),
        (editors("group"), 3),
    ]

    service.configure(**CHESSBOARD_DOWN)
    assert manager.get("/access", projectId=company.p1).outcome == UNAVAILABLE
    service.configure(PIN_CHESSBOARD_URL=service.chessboard.url)
    assert people(manager, projectId=company.p1) == editors("company", "group", "p1")
    service.configure(**CHESSBOARD_DOWN)
    assert people(manager, projectGroupId=group) == editors("company", "group", "p1")
    assert manager.get("/access", projectGroupId=group)["unplaced"] == 2
    assert manager.get("/access")["unplaced"] == 0


def test_a_projects_reader_is_told_that_its_group_is_not_known(service, company, editors):
    reader = user_with(company, [READ], projectId=company.p1)
    assert reader.get("/access")["unplaced"] == 0

    forget_the_catalog(service)

    assert (people(reader), reader.get("/access")["unplaced"]) == (editors("company", "p1"), 1)


def test_a_projects_report_follows_a_move_that_no_event_announced(service, company, editors):
    reader, p1 = user_with(company, [READ], projectGroupId=company.group), company.p1
    service.chessboard.put(p1, company_id=company.id)

    assert reader.get("/access", projectId=p1).outcome == FORBIDDEN
    assert people(reader) == editors("company", "group", "p2")
    service.configure(**CHESSBOARD_DOWN)
    assert people(company.manager, projectId=p1) == editors("company", "p1")


def test_the_past_has_its_own_blocks_roles_and_ends_and_todays_names(service, company):
    manager, first_end, last_end = company.manager, service.instant(days=1), service.instant(days=9)
    before = service.instant()
    user = editor_of(company, expiresAt=first_end)
    steps = [
        (lambda: None, [(["doc.edit"], first_end)]),
        (lambda: set_status(manager, user, "Blocked").ok(), []),
        (lambda: set_status(manager, user, "Active").ok(), [(["doc.edit"], first_end)]),
        (lambda: set_end(manager, user.assignment, None).ok(), [(["doc.edit"], None)]),
        (lambda: set_permissions(manager, company.editor, ["a"]).ok(), [(["a"], None)]),
        (lambda: set_end(manager, user.assignment, last_end).ok(), [(["a"], last_end)]),
        (lambda: manager.post(f"/roles/{company.editor}/archive").ok(), []),
        (lambda: finish_fan_out(service), []),
    ]
    expected = {before: []}
    for step, rows in steps:
        step()
        expected[service.instant()] = rows
    manager.patch(f"/companies/my/users/{user.id}", {"fullName": "Renamed"}).ok()

    for at, rows in expected.items():
        found = report(manager, userId=user.id, at=at)
        assert [(row["permissions"], row["expiresAt"]) for row in found] == rows, at
        assert {row["fullName"] for row in found} <= {"Renamed"}
        assert len(people(manager, at=at)) == sum(held == ["doc.edit"] for held, _ in rows)
        permanent = report(manager, userId=user.id, at=at, permanent=True)
        assert len(permanent) == sum(end is None for _, end in rows)


def test_filters_find_what_is_permanent_ends_soon_or_was_given_to_oneself(service, company):
    manager, soon, later = company.manager, service.instant(days=1), service.instant(days=9)
    permanent, ending = editor_of(company), editor_of(company, expiresAt=soon)
    extends, shortens = company.add_manager(), company.add_manager()
    manager.grant(manager, company.editor, expiresAt=later).ok()
    set_end(shortens, manager.grant(shortens, company.editor).ok(), later).ok()
    short = manager.grant(extends, company.editor, expiresAt=soon).ok()
    before_extending = service.instant()
    set_end(extends, short, later).ok()

    assert people(manager, permanent=True) == [permanent.id]
    assert people(manager, permanent=False) == [ending.id, manager.id, shortens.id, extends.id]
    assert people(manager, expiresBefore=service.instant(days=2)) == [ending.id]
    assert people(manager, selfGranted=True) == [manager.id, extends.id]
    assert people(manager, selfGranted=False) == [permanent.id, ending.id, shortens.id]
    assert people(manager, selfGranted=True, at=before_extending) == [manager.id]
    assert people(manager, at=service.instant(days=10)) == [permanent.id]
    assert report(manager, roleId=new_id()) == report(manager, permission="doc.burn") == []


@pytest.mark.parametrize("budgets", [(3, 250, 600), (3000, 1, 2), (1, 250, 1), (7, 250, 3)])
def test_pages_that_end_early_lose_and_repeat_nothing(
    service, company, editors, monkeypatch, budgets
):
    manager = company.manager
    add_holders(service, company, 9)
    set_status(manager, editor_of(company), "Blocked").ok()
    manager.revoke(editor_of(company, projectId=company.p1).assignment).ok()
    editor_of(company, projectId=company.p1, expiresAt=service.instant(days=1))
    service.sql(
        "UPDATE identity.scopes SET confirmed_at = NULL WHERE scope_id = %s", company.outside
    )
    queries = [
        {},
        {"permanent": False},
        {"roleId": company.editor, "at": service.instant()},
        {"userId": editors()},
        {"projectId": company.p1},
        {"projectGroupId": company.group},
    ]

    def whole(query, limit):
        rows, unplaced, cursor = [], 0, {}
        while cursor is not None:
            page = manager.get("/access", limit=limit, **query, **cursor).ok()
            rows, unplaced = rows + page["items"], unplaced + page["unplaced"]
            cursor = page["nextCursor"] and {"cursor": page["nextCursor"]}
        return rows, unplaced

    expected = [whole(query, 500) for query in queries]
    for name, budget in zip(("_LOOKED_AT", "_LOOKED_UP", "MOST"), budgets, strict=True):
        monkeypatch.setattr(report_candidates, name, budget)

    assert [(len(rows), n) for rows, n in expected] == [
        (16, 0), (1, 0), (15, 0), (5, 0), (14, 0), (15, 1)
    ]  # fmt: skip
    assert [whole(query, 4) for query in queries] == expected


def test_a_page_of_one_role_spends_no_budget_on_other_roles(company, monkeypatch):
    holders = [editor_of(company) for _ in range(3)]
    monkeypatch.setattr(report_candidates, "_LOOKED_AT", 1)

    page = company.manager.get("/access", roleId=company.editor).ok()

    assert ids(page["items"], "userId") == [holder.id for holder in holders[:2]]
