"""Asking for a role, deciding, lapsing, and giving access up."""

from datetime import timedelta

import httpx

from pin_identity.domain import limits
from pin_identity.workflows.requests import chores
from tests.policies.steps import VIOLATION, set_policy
from tests.requests.steps import (
    DUPLICATE,
    EXCEEDED,
    NO_REQUEST,
    NOT_ELIGIBLE,
    NOT_PENDING,
    TOO_MANY,
    allow,
    ask,
    between,
    change,
    decide,
    held,
    lapse_due,
    let_lapse,
    pending,
    reread,
    told,
)
from tests.service.steps import (
    FORBIDDEN,
    INVALID,
    NO_ASSIGNMENT,
    NOT_ACTIVE,
    READ,
    UNAVAILABLE,
    add_staff,
    appoint,
    ids,
    listed,
    set_status,
    user_with,
)
from tests.support.http_stub import http_stub
from tests.support.service import new_id
from tests.teams.steps import add, new_team, remove


def seen(caller, **filters):
    return ids(listed(caller, "/access-requests", limit=2, **filters), "requestId")


def release(user, assignment):
    return user.post(f"/me/role-assignments/{assignment['assignmentId']}/release")


def test_an_approval_grants_from_that_moment_and_everyone_concerned_is_told(service, company):
    approver = company.add_manager(projectGroupId=company.group)
    elsewhere = company.add_manager(projectId=company.p2)
    user = pending(company, projectId=company.p1)
    assert between(user.asked["createdAt"], user.asked["lapsesAt"]) == timedelta(days=3)
    assert (user.asked["status"], held(company, user)) == ("Pending", [])

    assert decide(approver, "approve", user.asked, term="PT5H").outcome == INVALID
    approved = decide(approver, "approve", user.asked, term="PT2H", comment="Enough").ok()

    (assignment,) = held(company, user)
    assert between(approved["decidedAt"], assignment["expiresAt"]) == timedelta(hours=2)
    assert (approved["term"], approved["shortenedBy"]) == ("PT4H", "Approver")
    assert all(approved[n] == assignment[n] for n in ("assignmentId", "requestId", "expiresAt"))
    assert assignment["grantedByUserId"] == approved["decidedByUserId"] == approver.id
    assert approved.pop("accessVersion") == service.outbox(user)[-1]["version"]
    assert reread(user, approved).ok() == approved
    assert [(e["type"], e["comment"]) for e in service.audit(userId=user.id)][-3:] == [
        ("AccessRequestCreatedEvent", "For the launch"),
        ("RoleAssignmentGrantedEvent", "For the launch"),
        ("AccessRequestApprovedEvent", "Enough"),
    ]
    people = (user, approver, company.manager, elsewhere)
    assert [told(service, each) for each in people] == [
        ["RequestApproved"],
        ["RequestWaiting"],
        ["RequestWaiting"],
        [],
    ]
    for verdict in ("approve", "deny", "cancel"):
        assert decide(company.manager, verdict, approved).outcome == NOT_PENDING


def test_a_request_that_nothing_covers_is_refused_with_its_cause(service, company):
    user, role, outside = company.employee, company.editor, company.add_project()
    allow(company.manager, role, projectGroupId=company.group).ok()
    here = {"projectId": company.p1}
    cases = [
        ({}, NOT_ELIGIBLE, "No Active eligibility"),
        ({"projectId": outside}, NOT_ELIGIBLE, "No Active eligibility"),
        (here | {"roleId": new_id()}, NOT_ELIGIBLE, "No Active eligibility"),
        (here | {"term": "PT8H1S"}, NOT_ELIGIBLE, "at most PT8H"),
        ({"projectId": new_id()}, (400, "IDENTITY_SCOPE_RESOURCE_NOT_FOUND"), "Project"),
        ({"scopeType": "Platform"}, (403, "IDENTITY_ASSIGNMENT_PLATFORM_SCOPE_FORBIDDEN"), "admin"),
        (here | {"comment": None}, INVALID, "comment"),
        (here | {"term": "4"}, INVALID, "term"),
        (here | {"userId": company.manager.id}, INVALID, "for the caller"),
        (here | {"startsAt": service.instant(days=1)}, INVALID, "startsAt"),
        (here | {"expiresAt": service.instant(hours=1)}, INVALID, "expiresAt"),
    ]
    before = service.dump()

    for fields, outcome, cause in cases:
        reply = ask(user, role, **fields)
        assert (reply.outcome, cause in reply["detail"]) == (outcome, True), reply.json
    assert ask(service.admin.within(company.id), role, **here).outcome == NOT_ELIGIBLE

    assert service.dump() == before
    request = ask(user, role, term="PT8H", projectGroupId=company.group).ok()
    assert decide(company.manager, "approve", request, **here).outcome == INVALID


def test_one_without_approval_wins_and_a_lapsed_sponsors_hides_no_other(service, company):
    user, role, sponsor = company.employee, company.editor, company.add_manager()
    end = service.instant(minutes=30)
    allow(company.manager, role).ok()
    urgent = allow(sponsor, role, approval="None", maxTerm="PT1H", expiresAt=end).ok()
    assert ask(user, role)["status"] == "Pending"

    # The Pending request for longer does not stand in an emergency's way.
    taken = ask(user, role, term="PT1H").ok()

    assert (taken["status"], taken["eligibilityId"]) == ("Approved", urgent["eligibilityId"])
    assert (taken["expiresAt"], taken["shortenedBy"]) == (end, "Eligibility")
    (assignment,) = held(company, user)
    assert (assignment["expiresAt"], assignment["grantedByUserId"]) == (end, sponsor.id)
    assert told(service, company.manager) == ["RequestWaiting", "EmergencyAccess"]
    assert seen(company.manager, approval="None") == [taken["requestId"]]

    lasting = allow(sponsor, role, approval="None", maxTerm="PT1H").ok()
    again = ask(user, role, term="PT1H").ok()
    assert (again["eligibilityId"], again["shortenedBy"]) == (lasting["eligibilityId"], None)
    company.manager.revoke(sponsor.management).ok()
    assert ask(user, role, term="PT1H", projectId=company.p1)["status"] == "Pending"


def test_a_named_approver_needs_no_right_and_the_sponsor_grants_for_them(service, company):
    user, boss, lead, role = company.employee, *(company.add_user() for _ in "12"), company.editor
    bosses = allow(company.manager, role, approverUserIds=[boss.id, boss.id]).ok()
    allow(company.manager, role, approverUserIds=[lead.id], projectId=company.p1).ok()
    first, second, third = (
        ask(user, role, **place).ok()
        for place in ({}, {"projectId": company.p2}, {"projectId": company.p1})
    )

    assert told(service, lead) == ["RequestWaiting"]
    assert seen(lead) == seen(lead, toDecide="true") == [third["requestId"]]
    assert decide(lead, "approve", first).outcome == NO_REQUEST
    assert reread(boss, first)["fullName"] == "Example User"
    assert decide(boss, "cancel", first).outcome == FORBIDDEN
    assert decide(boss, "approve", first)["decidedByUserId"] == boss.id
    assert held(company, user)[0]["grantedByUserId"] == company.manager.id
    assert decide(boss, "deny", second, comment="Not there")["decisionComment"] == "Not there"

    change(company.manager, "revoke", bosses).ok()
    assert decide(boss, "approve", third).outcome == NOT_ELIGIBLE
    assert decide(lead, "approve", third)["status"] == "Approved"
    assert told(service, user) == ["RequestApproved", "RequestDenied", "RequestApproved"]


def test_nobody_decides_their_own_request_whatever_else_they_are(service, company):
    boss, other = company.manager, pending(company)
    allow(boss, company.editor, userId=boss.id, approverUserIds=[boss.id]).ok()
    own = ask(boss, company.editor).ok()

    assert {decide(boss, verdict, own).outcome for verdict in ("approve", "deny")} == {FORBIDDEN}
    assert seen(boss, toDecide="true") == [other.asked["requestId"]]
    assert decide(boss, "cancel", own)["endReason"] == "Manual"
    assert decide(boss, "cancel", other.asked)["status"] == "Cancelled"
    assert (told(service, boss), told(service, other)) == (["RequestWaiting"], ["RequestCancelled"])


def test_a_reader_sees_their_scopes_requests_but_decides_none(company):
    reader = user_with(company, [READ], projectGroupId=company.group)
    manager = company.add_manager(projectId=company.p2)
    users = [pending(company, projectId=company.p1), pending(company, projectId=company.p2)]
    first, second, wide = (user.asked["requestId"] for user in [*users, pending(company)])

    assert seen(company.manager) == [first, second, wide]
    assert (seen(reader), seen(reader, toDecide="true")) == ([first, second], [])
    assert seen(manager, toDecide="true") == seen(users[1]) == [second]
    assert seen(reader, projectId=company.p1) == seen(reader, userId=users[0].id) == [first]
    assert reread(reader, {"requestId": wide}).outcome == NO_REQUEST
    for verdict in ("approve", "deny", "cancel"):
        assert decide(reader, verdict, users[0].asked).outcome == FORBIDDEN


def test_an_approval_checks_the_user_the_team_and_the_projects_group_again(service, company):
    user, boss = company.employee, company.manager
    team = new_team(company, user)
    allow(boss, company.editor, teamId=team, projectGroupId=company.group).ok()
    request = ask(user, company.editor, projectId=company.p1).ok()

    service.chessboard.put(company.p1, company_id=company.id, project_group_id=None)
    assert decide(boss, "approve", request).outcome == NOT_ELIGIBLE
    service.chessboard.put(company.p1, company_id=company.id, project_group_id=company.group)
    remove(company.manager, team, user).ok()
    assert decide(boss, "approve", request).outcome == NOT_ELIGIBLE
    add(boss, team, user).ok()
    set_status(boss, user, "Blocked").ok()
    assert decide(boss, "approve", request)["code"] == "IDENTITY_USER_INVALID_STATUS_TRANSITION"
    set_status(boss, user, "Active").ok()

    assert held(company, user) == []
    assert decide(boss, "approve", request)["status"] == "Approved"


def test_while_chessboard_is_down_nothing_is_given_but_a_request_can_be_ended(service, company):
    denied, cancelled = (pending(company, projectId=company.p1) for _ in range(2))

    with http_stub(lambda _: httpx.Response(500)) as (url, _):
        service.configure(PIN_CHESSBOARD_URL=url)
        assert decide(company.manager, "approve", denied.asked).outcome == UNAVAILABLE
        assert decide(company.manager, "deny", denied.asked).status == 200
        assert decide(cancelled, "cancel", cancelled.asked).status == 200
        assert ask(cancelled, company.editor, projectId=company.p1).outcome == UNAVAILABLE
        assert change(company.manager, "revoke", cancelled.eligibility).status == 200


def test_an_approval_moves_a_held_assignments_end_but_never_earlier(service, company):
    user, role, boss = company.employee, company.editor, company.manager
    allow(boss, role).ok()
    first = boss.grant(user, role, expiresAt=service.instant(hours=1)).ok()

    longer = decide(boss, "approve", ask(user, role).ok()).ok()
    shorter = decide(boss, "approve", ask(user, role, term="PT2H").ok()).ok()

    (assignment,) = held(company, user)
    assert first["assignmentId"] == longer["assignmentId"] == shorter["assignmentId"]
    assert (assignment["expiresAt"], assignment["version"]) == (longer["expiresAt"], 2)
    assert assignment["requestId"] == longer["requestId"]


def test_a_temporary_manager_approves_no_more_than_they_could_grant_unless_named(service):
    company = service.add_company(strict=True)
    temporary = company.add_manager(expiresAt=service.instant(hours=2))
    user, other = pending(company), company.employee
    allow(company.manager, company.editor, userId=other.id, approverUserIds=[temporary.id]).ok()

    assert decide(temporary, "approve", user.asked).outcome == EXCEEDED
    decide(temporary, "approve", user.asked, term="PT1H").ok()
    decide(temporary, "approve", ask(other, company.editor).ok()).ok()

    grantors = [held(company, each)[0]["grantedByUserId"] for each in (user, other)]
    assert grantors == [temporary.id, company.manager.id]


def test_a_policy_binds_requests_and_shows_a_named_approver_no_other_access(company):
    user, approver = user_with(company, ["payments.create"]), company.add_user()
    allow(company.manager, company.editor, approverUserIds=[approver.id]).ok()
    request = ask(user, company.editor).ok()
    set_policy(company, company.editor, maxTerm="PT1H", conflictsWith=[user.role])

    assert ask(user, company.editor, projectId=company.p1)["rule"] == "maxTerm"
    assert decide(approver, "approve", request)["rule"] == "maxTerm"
    for caller, may_read in ((approver, False), (company.manager, True)):
        refused = decide(caller, "approve", request, term="PT1H")
        assert (refused.outcome, refused["rule"]) == (VIOLATION, "conflictsWith")
        named = [user.assignment[name] for name in ("assignmentId", "roleId", "roleCode")]
        assert [each in str(refused.json) for each in named] == [may_read] * 3

    release(user, user.assignment).ok()
    assert decide(approver, "approve", request, term="PT1H").status == 200


def test_a_request_lapses_at_its_instant_and_then_frees_its_place(service, company, monkeypatch):
    monkeypatch.setattr(limits, "PENDING_REQUESTS_PER_USER", 1)
    user = pending(company)
    again = ask(user, company.editor, term="PT1H")
    assert (again.outcome, again["requestId"]) == (DUPLICATE, user.asked["requestId"])
    assert ask(user, company.editor, projectId=company.p1).outcome == TOO_MANY

    let_lapse(service, user.asked)

    lapsed = reread(user, user.asked).ok()
    assert (lapsed["status"], lapsed["decidedAt"]) == ("Lapsed", lapsed["lapsesAt"])
    assert seen(company.manager, toDecide="true") == seen(user, status="Pending") == []
    assert seen(user, status="Lapsed") == [lapsed["requestId"]]
    for verdict in ("approve", "deny", "cancel"):
        assert decide(company.manager, verdict, lapsed).outcome == NOT_PENDING
    assert ask(user, company.editor)["status"] == "Pending"
    assert (lapse_due(service), told(service, user)) == (0, ["RequestLapsed"])
    assert reread(user, lapsed).ok() == lapsed


def test_the_job_records_each_lapse_once_and_passes_over_bad_and_busy_rows(
    service, company, monkeypatch
):
    monkeypatch.setattr(chores, "_BATCH_ROWS", 2)
    bad, busy, *others, waiting = users = [pending(company) for _ in range(6)]
    for user in users[:-1]:
        let_lapse(service, user.asked)
    service.sql(f"ALTER TABLE identity.notices ADD CONSTRAINT f CHECK (recipient_id <> '{bad.id}')")

    with service.holding_user(busy):
        assert lapse_due(service) == len(others)
    service.sql("ALTER TABLE identity.notices DROP CONSTRAINT f")

    assert (lapse_due(service), lapse_due(service)) == (2, 0)
    assert [told(service, user) for user in users] == [["RequestLapsed"]] * 5 + [[]]
    assert len(service.audit(type="AccessRequestLapsedEvent")) == 5
    assert reread(waiting, waiting.asked)["status"] == "Pending"


def test_anyone_can_give_up_their_own_access_but_not_the_last_managers(service, company):
    user, last_manager = user_with(company, ["doc.edit"]), (409, "IDENTITY_LAST_MANAGER")

    assert release(company.manager, user.assignment).outcome == NO_ASSIGNMENT
    released = release(user, user.assignment).ok()

    assert (released["status"], released["revokedByUserId"]) == ("Revoked", user.id)
    assert service.outbox(user)[-1]["activeAssignments"] == []
    assert service.audit(userId=user.id)[-1]["reason"] == "Released"
    assert release(user, user.assignment).outcome == NOT_ACTIVE
    assert release(company.manager, company.management).outcome == last_manager
    (administration,) = service.admin.get("/me/permissions")["activeAssignments"]
    assert release(service.admin.within(company.id), administration).outcome == last_manager
    appoint(service, add_staff(service)).ok()
    assert release(service.admin, administration).status == 200
