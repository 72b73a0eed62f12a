from datetime import timedelta

from pin_identity.workflows.notices import chores
from tests.notices.steps import ending, inbox, let_age, move_end, tell_of, warn
from tests.service.steps import add_staff, appoint, finish_fan_out
from tests.support.service import new_id

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
SOON = {"term": 30 * DAY, "left": 5 * DAY}


def test_holder_and_grantor_are_warned_as_far_ahead_as_the_term_calls_for(service, company):
    service.configure(PIN_LANGUAGE="en")
    warned = {
        (15 * DAY, 7 * DAY + HOUR): False,
        (15 * DAY, 7 * DAY - HOUR): True,
        (14 * DAY, 2 * DAY): False,
        (14 * DAY, DAY - HOUR): True,
        (2 * DAY, DAY + HOUR): False,
        (2 * DAY - timedelta(seconds=3), DAY - HOUR): True,  # Asked for as "two days from now".
        (2 * DAY - HOUR, HOUR): False,
    }
    holders = {case: company.add_user(fullName="Anna Sample") for case in warned}
    for (term, left), holder in holders.items():
        ending(company, holder, term=term, left=left)
    versions, events = service.outbox(), service.audit()

    assert [warn(service), warn(service)] == [3, 0]

    assert {case: len(inbox(holder)) for case, holder in holders.items()} == warned
    assert (service.outbox(), service.audit()) == (versions, events)
    (own,), given = inbox(holders[14 * DAY, DAY - HOUR]), inbox(company.manager)
    assert own["text"].startswith("Your role “Editor” in the company “Example Homes” ends on")
    assert ["which you gave to Anna Sample" in each["text"] for each in given] == [True] * 3


def test_a_moved_end_outdates_its_warning_and_is_warned_of_again(service, company):
    assignment = ending(company, company.employee, **SOON)
    warn(service)
    move_end(company, assignment, days=20)
    assert warn(service) == 0

    moved = move_end(company, assignment, days=3)
    warn(service)

    shown = [(each["at"], each["outdated"]) for each in inbox(company.employee)]
    assert shown == [(assignment["expiresAt"], True), (moved["expiresAt"], False)]


def test_nobody_is_warned_of_what_has_ended_or_twice_of_their_own_grant(service, company):
    archived = company.add_role("old", [])
    ending(company, company.employee, role=archived, **SOON)
    company.manager.post(f"/roles/{archived}/archive").ok()
    service.let_end(ending(company, company.employee, **SOON))
    company.manager.revoke(ending(company, company.employee, projectId=company.p1, **SOON)).ok()
    own = ending(company, company.manager, **SOON)

    warn(service)

    assert inbox(company.employee) == []
    assert [each["subjectId"] for each in inbox(company.manager)] == [own["assignmentId"]]


def test_a_row_that_is_being_changed_waits_and_holds_up_no_other(service, company, monkeypatch):
    monkeypatch.setattr(chores, "BATCH", 2)
    busy = ending(company, company.employee, term=30 * DAY, left=DAY)
    for _ in range(3):
        ending(company, company.add_user(), **SOON)
    lock = "SELECT FROM identity.role_assignments WHERE assignment_id = %s FOR NO KEY UPDATE"

    with service.holding(lock, busy["assignmentId"]):
        assert warn(service) == 3

    assert (warn(service), len(inbox(company.manager))) == (1, 4)


def test_a_pass_that_fails_loses_no_warning_and_stops_no_other(service, company, monkeypatch):
    tell_of(company, company.manager)
    let_age(service, 91 * DAY)
    ending(company, company.employee, **SOON)
    service.sql("ALTER TABLE identity.notices ADD CONSTRAINT ck_fault CHECK (kind <> 'EndNear')")

    warn(service)
    assert inbox(company.manager) == []

    service.sql("ALTER TABLE identity.notices DROP CONSTRAINT ck_fault")
    assert (warn(service), len(inbox(company.employee))) == (1, 1)


def test_a_temporary_platform_administrator_is_warned_too(service):
    service.configure(PIN_LANGUAGE="en")
    deputy = add_staff(service)
    appoint(service, deputy, expiresAt=service.instant(days=5)).ok()
    service.sql("UPDATE identity.role_assignments SET granted_at = granted_at - interval '30 days'")

    warn(service)

    assert "on the platform ends on" in inbox(deputy)[0]["text"]
    assert deputy.post("/me/notices/read").ok()["marked"] == len(inbox(service.admin)) == 1


def test_each_member_is_warned_of_a_teams_end_and_its_grantor_once(service, company):
    service.configure(PIN_LANGUAGE="en")
    grantor, members = company.add_manager(), [company.add_user() for _ in range(3)]
    team = company.manager.post("/teams", {"name": "Sales"}).ok()["teamId"]
    wanted = {"teamId": team, "roleId": company.editor, "scopeType": "Organization"}
    wanted["expiresAt"] = service.instant(days=5)
    granted = grantor.post("/team-grants", wanted, key=new_id()).ok()
    for member in members:
        company.manager.post(f"/teams/{team}/members", {"userId": member.id}).ok()
    service.sql("UPDATE identity.role_assignments SET granted_at = granted_at - %s", 30 * DAY)

    warn(service)

    assert [len(inbox(person)) for person in (*members, company.manager)] == [1, 1, 1, 0]
    (notice,) = inbox(grantor)
    assert (notice["subjectId"], notice["outdated"]) == (granted["teamGrantId"], False)
    assert "which you gave to the team “Sales”" in notice["text"]
    path, sooner = f"/team-grants/{granted['teamGrantId']}", service.instant(days=3)
    moved = grantor.patch(path, {"expiresAt": sooner}).ok()["expiresAt"]
    finish_fan_out(service)
    warn(service)
    for person in (grantor, *members):
        assert [each["at"] for each in inbox(person) if not each["outdated"]] == [moved]
    grantor.post(f"{path}/revoke").ok()
    assert [inbox(person)[-1]["outdated"] for person in (grantor, members[0])] == [True, True]
