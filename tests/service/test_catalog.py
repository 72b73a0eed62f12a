"""The catalog beside chessboard: what it learns, and that chessboard alone still decides."""

import json

import httpx
import pytest

from tests.service.steps import FORBIDDEN, editor_of, ids, listed, race, reread
from tests.service.test_deleted_scopes import a_minute_later, clean, upserted
from tests.support.http_stub import http_stub
from tests.support.service import new_id

BAD_NAMES = ["", "  ", "x" * 201, "a\0b", "\ud800", 7, ["Riverside"], None]


def entry(company, scope_id):
    found = listed(company.employee, "/scopes", scopeId=scope_id)
    return found[0] if found else None


def place(company, scope_id):
    found = entry(company, scope_id)
    return found["projectGroupId"], found["name"], found["deleted"]


def test_a_grant_teaches_it_the_project_and_its_group_and_a_refused_one_nothing(
    service, company, writes_nothing
):
    p1, group = company.p1, company.group
    service.chessboard.put(p1, company_id=company.id, project_group_id=group, name=" Riverside ")
    with writes_nothing():
        company.manager.grant(new_id(), company.editor, projectId=p1)
        company.manager.grant(company.employee, company.editor, projectId=p1, query="dryRun=true")

    editor_of(company, projectId=p1)

    known = {"companyId": company.id, "deleted": False}
    assert listed(company.employee, "/scopes") == [
        known | {"scopeId": group, "type": "ProjectGroup", "projectGroupId": None, "name": None},
        known | {"scopeId": p1, "type": "Project", "projectGroupId": group, "name": "Riverside"},
    ]
    service.chessboard.put(p1, company_id=company.id)
    editor_of(company, projectId=p1)
    assert place(company, p1) == (None, "Riverside", False)
    assert listed(service.add_company().manager, "/scopes") == []


def test_grants_in_a_known_project_do_not_wait_for_each_other(service, company):
    editor_of(company, projectId=company.p1)

    with service.holding("SELECT FROM identity.scopes FOR UPDATE"):
        assert editor_of(company, projectId=company.p1).assignment["inForce"]


def test_two_first_grants_in_a_project_both_succeed(service, company):
    def grant(user):
        return lambda: company.manager.grant(user, company.editor, projectId=company.p1)

    replies = race(service, grant(company.add_user()), grant(company.add_user()))

    assert [reply.outcome for reply in replies] == [201, 201]


def test_events_name_move_and_delete_a_project_as_far_as_chessboard_agrees(service, company):
    p1, event = company.p1, upserted(company.p1, company.id, deleted=False)

    first, second = event | {"Name": "Riverside"}, event | {"Name": "Hilltop"}
    clean(service, first, None, second, None, first)  # So that all three share a partition.
    assert place(company, p1) == (company.group, "Riverside", False)

    service.chessboard.put(p1, company_id=company.id)
    clean(service, event | {"isDeleted": True, "name": "From an old event"})
    assert place(company, p1) == (None, "Riverside", False)

    buyer = service.add_company()
    service.chessboard.put(p1, company_id=buyer.id, project_group_id=buyer.group)
    clean(service, upserted(p1, buyer.id, deleted=False))
    assert place(company, p1) == (None, "Riverside", True)
    assert place(buyer, p1) == (buyer.group, None, False)


def test_a_grant_that_was_under_way_does_not_bring_a_deleted_project_back(service, company):
    user = company.employee
    with service.holding_user(user):
        late = service.start(company.manager.grant, user, company.editor, projectId=company.p1)
        service.wait_for_waiters(1)
        service.chessboard.delete(company.p1)
        clean(service, upserted(company.p1, company.id, deleted=True))
    assert late.result().outcome == 201

    a_minute_later(service)

    assert entry(company, company.p1)["deleted"]


def test_an_old_answer_does_not_undo_a_newer_move(service, company):
    user = company.employee
    with service.holding_user(user):
        late = service.start(company.manager.grant, user, company.editor, projectId=company.p1)
        service.wait_for_waiters(1)
        service.chessboard.put(company.p1, company_id=company.id)
        clean(service, upserted(company.p1, company.id, deleted=False))

    assert late.result().outcome == 201
    assert place(company, company.p1) == (None, None, False)


def test_a_bad_name_is_passed_over_in_an_event_and_in_an_answer(service, company):
    event = upserted(company.p1, company.id, deleted=False)
    clean(service, event | {"name": "Riverside"})

    assert clean(service, *(event | {"name": name} for name in BAD_NAMES))["unreadable"] == 0
    answers = [json.dumps({"companyId": company.id, "name": name}) for name in BAD_NAMES]
    with http_stub(lambda _: httpx.Response(200, text=answers.pop())) as (url, _):
        service.configure(PIN_CHESSBOARD_URL=url)
        for _ in BAD_NAMES:
            editor_of(company, projectId=company.p1)

    assert entry(company, company.p1)["name"] == "Riverside"


@pytest.mark.parametrize("deleted", [False, True])
def test_what_it_is_told_changes_no_access(service, company, deleted):
    held, invented = editor_of(company, projectId=company.p1).assignment, new_id()
    details = {"companyId": company.id, "type": "Project", "name": "Riverside", "deleted": deleted}

    assert company.manager.put(f"/scopes/{invented}", details).outcome == FORBIDDEN
    assert service.admin.put(f"/admin/scopes/{invented}", details).outcome == 201
    assert service.admin.put(f"/admin/scopes/{company.p1}", details).outcome == 200

    assert place(company, company.p1) == (company.group, "Riverside", deleted)
    assert reread(company.manager, held)["inForce"]
    assert service.sql("SELECT FROM identity.fan_out") == []
    assert company.manager.grant(company.employee, company.editor, projectId=invented).status == 400
    assert editor_of(company, projectId=company.p1).assignment["inForce"]


def test_each_filter_picks_its_groups_and_projects(service, company):
    group, p1, p2 = company.group, company.p1, company.p2
    for id_, details in {
        group: {"type": "project_group", "name": "Север"},
        p1: {"type": "Project", "name": "ЖК Северный", "projectGroupId": group},
        p2: {"type": "Project", "name": "100% sold", "deleted": True},
    }.items():
        service.admin.put(f"/admin/scopes/{id_}", details | {"companyId": company.id}).ok()

    for query, expected in [
        ({}, [group, p1, p2]),
        ({"search": "СЕВЕР"}, [group, p1]),
        ({"search": "%"}, [p2]),
        ({"projectGroupId": group}, [p1, p2]),
        ({"inGroup": "true"}, [p1, p2]),
        ({"inGroup": "false"}, [group]),
        ({"type": "projectgroup"}, [group]),
        ({"deleted": "false"}, [group, p1]),
        ({"scopeId": f"{p2},{group}"}, [group, p2]),
    ]:
        assert ids(listed(company.employee, "/scopes", limit=2, **query), "scopeId") == expected
