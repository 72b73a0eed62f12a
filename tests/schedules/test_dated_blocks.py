"""`blockAt`: a leaver's date."""

from pin_identity.services.jobs import dated_blocks
from tests.requests.steps import EXCEEDED, SPONSOR_LAPSED, allow, ask
from tests.schedules.steps import block_due, edit_user, let_leave, schedule
from tests.service.faults import failing
from tests.service.steps import (
    DENIED,
    FORBIDDEN,
    INVALID,
    MANAGER_ROLE,
    editor_of,
    ids,
    invite,
    listed,
    set_end,
    set_permissions,
    set_status,
)
from tests.teams import steps as teams

USERS = "/companies/my/users"
LAST_MANAGER = (409, "IDENTITY_LAST_MANAGER")


def standing(company, user):
    [found] = listed(company.service.admin.within(company.id), USERS, userId=user.id)
    return found["status"], found["blockAt"]


def mirror(company, user, **fields):
    details = {"companyId": company.id, "fullName": "Example User"} | fields
    return company.service.admin.put(f"/admin/users/{user.id}", details)


def test_a_leaver_is_blocked_at_their_date_once_though_whoever_set_it_has_gone(service, company):
    manager, setter, user = company.manager, company.add_manager(), editor_of(company)
    date = service.instant(seconds=1)
    assert edit_user(setter, user, blockAt=date)["blockAt"] == date
    set_status(manager, setter, "Archived").ok()
    assert len(service.outbox(user)) == 1

    service.wait_until(date)
    assert service.due_work()["done"]["blocks"] == 1

    assert standing(company, user) == ("Blocked", None)
    assert user.get("/me").outcome == FORBIDDEN
    assert service.outbox(user)[-1]["activeAssignments"] == []
    newest = "SELECT taken_at FROM identity.outbox ORDER BY outbox_id DESC LIMIT 1"
    assert service.sql(newest)[0]["taken_at"], "marks must know that it takes access away"
    dated, blocked = service.audit(userId=user.id)[-2:]
    assert (dated["type"], dated["after"]["blockAt"]) == ("UserUpdatedEvent", date)
    assert (blocked["actorType"], blocked["before"]["blockAt"]) == ("System", date)

    while_blocked = service.instant()
    set_status(manager, user, "Active").ok()
    assert (block_due(service), standing(company, user)) == (0, ("Active", None))
    reports = [listed(manager, "/access", userId=user.id, at=at) for at in (date, while_blocked)]
    assert [len(rows) for rows in reports] == [1, 0]


def test_a_date_is_set_by_each_route_stays_when_left_out_and_is_removed_by_clear(service, company):
    manager, user = company.manager, company.employee
    week, month = service.instant(days=7), service.instant(days=30)
    invited = invite(manager, blockAt=month, roleId=company.editor).ok()
    mirrored = company.add_user(blockAt=week)
    edit_user(manager, user, blockAt=week).ok()

    assert invited["blockAt"] == month
    leavers = listed(manager, USERS, blockBefore=month)
    assert ids(leavers, "userId") == [user.id, mirrored.id]
    for reply in (
        mirror(company, user, fullName="New Name"),
        mirror(company, user, blockAt=None),
        edit_user(manager, user, phone="1", blockAt=None),
        set_status(manager, user, "Blocked"),
        set_status(manager, user, "Active"),
    ):
        assert reply["blockAt"] == week
    events = len(service.audit())
    assert (edit_user(manager, user, blockAt=week).outcome, len(service.audit())) == (200, events)
    assert edit_user(manager, user, clear=["block_at"])["blockAt"] is None
    assert mirror(company, mirrored, clear=["blockAt"])["blockAt"] is None
    assert set_status(manager, service.client(invited["userId"]), "Archived")["blockAt"] is None
    assert dated_blocks.next_due(service.environment.database()) is None


def test_a_date_that_is_past_misspelt_or_contradicted_is_refused(service, company):
    manager, user, gone = company.manager, company.employee, company.add_user(status="Blocked")
    past, future = service.instant(seconds=-1), service.instant(days=1)
    before = service.dump()

    for reply in (
        edit_user(manager, user, blockAt=past),
        edit_user(manager, user, blockAt="2100-01-31"),
        edit_user(manager, user, blockAt=future, clear=["blockAt"]),
        edit_user(manager, user, blockAt=None),
        edit_user(manager, user, clear=["blockAt"], endsAt=future),
        edit_user(manager, user, phone="1", blockDate=future),
        edit_user(manager, user, phone="1", expiresAt=future),
        edit_user(manager, gone, status="Active", blockAt=past),
        invite(manager, blockAt=past),
        invite(manager, blockedAt=future),
        mirror(company, user, blockAt=past),
        mirror(company, user, blockOn=future),
        mirror(company, user, blockAt=future, clear=["blockAt"]),
        mirror(company, user, clear=["email"]),
    ):
        assert reply.outcome == INVALID, reply.json
        assert "blockAt" in reply["detail"]
    # A directory goes on sending the date of someone who has left.
    assert mirror(company, gone, blockAt=past).outcome == 200
    assert service.dump() == before


def test_in_a_strict_company_a_later_date_takes_what_unblocking_takes(service):
    company = service.add_company(strict=True)
    day, week, month = (service.instant(days=n) for n in (1, 7, 30))
    temporary, leaver = company.add_manager(expiresAt=month), company.add_manager()
    edit_user(temporary, leaver, blockAt=week).ok()

    for caller in temporary, leaver:
        for change in (
            {"blockAt": month},
            {"clear": ["blockAt"]},
            {"status": "Blocked", "clear": ["blockAt"]},
            {"status": "Blocked", "blockAt": month},
        ):
            assert edit_user(caller, leaver, **change).outcome == EXCEEDED, change
    assert edit_user(temporary, leaver, blockAt=day).outcome == 200
    assert edit_user(company.manager, leaver, blockAt=month).outcome == 200

    # A date that has passed does not let them remove the one that is still to come.
    past = {"status": "Blocked", "blockAt": service.instant(days=-1)}
    assert edit_user(temporary, leaver, **past)["blockAt"] == month
    assert edit_user(temporary, leaver, status="Archived").outcome == 200


def test_in_a_strict_company_a_leaver_gives_nothing_that_outlasts_their_date(service):
    company = service.add_company(strict=True)
    leaver, other_leaver, user = company.add_manager(), company.add_manager(), company.employee
    date, team, role = service.instant(days=7), teams.new_team(company), company.editor
    for each in leaver, other_leaver:
        edit_user(company.manager, each, blockAt=date).ok()
    until_then = leaver.grant(user, role, expiresAt=date).ok()

    for reply in (
        leaver.grant(user, MANAGER_ROLE),
        set_end(leaver, until_then, service.instant(days=8)),
        invite(leaver, roleId=MANAGER_ROLE),
        schedule(leaver, user, MANAGER_ROLE),
        teams.grant(leaver, team, MANAGER_ROLE),
        allow(leaver, MANAGER_ROLE),
        set_permissions(leaver, role, ["doc.approve"]),
        edit_user(leaver, other_leaver, clear=["blockAt"]),
    ):
        assert reply.outcome == EXCEEDED, reply.json
        assert date in reply["detail"]
    assert edit_user(leaver, company.manager, email="leaver@example.com").outcome == FORBIDDEN
    assert leaver.put(f"/roles/{role}/policy", {}).outcome == FORBIDDEN
    assert not leaver.get("/me")["fullControl"]
    assert leaver.revoke(until_then).outcome == 200


def test_a_date_holds_in_the_service_while_the_job_is_down(service, company):
    manager, leaver, user = company.manager, company.add_manager(), company.employee
    manager.grant(leaver, company.editor).ok()
    allow(leaver, company.editor, approval="None").ok()
    snapshot = f"/internal/v1/users/{leaver.id}/access"
    published = service.internal.get(snapshot).ok()
    assert manager.check("doc.edit", company.id, userId=leaver.id)["allowed"]

    let_leave(service, leaver)

    assert leaver.get("/me").outcome == FORBIDDEN
    assert manager.check("doc.edit", company.id, userId=leaver.id) == DENIED
    assert ask(user, company.editor).outcome == SPONSOR_LAPSED
    # No new version has been announced, and none will be if the date is now removed.
    assert service.internal.get(snapshot).json == published
    edit_user(manager, leaver, clear=["blockAt"]).ok()
    assert leaver.check("doc.edit", company.id)["allowed"]


def test_a_manager_with_a_date_is_not_permanent_but_is_blocked_in_any_case(service, company):
    manager, date = company.manager, service.instant(days=1)
    assert edit_user(manager, manager, blockAt=date).outcome == LAST_MANAGER
    successor = company.add_manager()
    edit_user(manager, manager, blockAt=date).ok()
    assert manager.revoke(successor.management).outcome == LAST_MANAGER

    service.admin.within(company.id).revoke(successor.management).ok()
    let_leave(service, manager)
    assert (block_due(service), standing(company, manager)) == (1, ("Blocked", None))


def test_a_date_is_used_up_by_someone_who_has_no_access_by_then(service, company):
    blocked, unblocked = (company.add_user(status="Blocked") for _ in range(2))
    # Release 0.1 archives a user without knowing of their date.
    archived = company.add_user(status="Archived")
    let_leave(service, blocked, unblocked, archived)
    set_status(company.manager, unblocked, "Active").ok()

    assert block_due(service) == 2

    found = [standing(company, user) for user in (blocked, unblocked, archived)]
    assert found == [("Blocked", None), ("Active", None), ("Archived", None)]
    assert service.outbox(blocked) == service.outbox(archived) == []


def test_no_backlog_bad_row_or_busy_user_holds_up_another_leaver(service, company, monkeypatch):
    monkeypatch.setattr(dated_blocks, "BATCH_SIZE", 2)
    bad, busy, *backlog = (company.add_user() for _ in range(5))
    small = service.add_company()
    for users in [bad], [busy], backlog, [small.employee]:
        let_leave(service, *users)
    passes = iter([False] * 3 + [True])

    with failing(service, "INSERT ON identity.outbox", f"NEW.user_id = '{bad.id}'"):
        with service.holding_user(busy):
            assert block_due(service, should_stop=lambda: next(passes)) == 1
            assert standing(small, small.employee) == ("Blocked", None)
            assert block_due(service) == 3
        assert block_due(service) == 1
    assert standing(company, bad)[0] == "Active"
    assert block_due(service) == 1
