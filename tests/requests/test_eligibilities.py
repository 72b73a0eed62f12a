"""Making, reading, revoking and adopting eligibilities."""

from pin_identity.domain import limits
from tests.policies.steps import VIOLATION, set_policy
from tests.requests.steps import (
    ENDED,
    EXCEEDED,
    NO_ELIGIBILITY,
    NOT_ELIGIBLE,
    SPONSOR_LAPSED,
    TOO_MANY,
    allow,
    ask,
    change,
    decide,
    held,
    let_expire,
    pending,
    reread,
    told,
)
from tests.service.steps import (
    FORBIDDEN,
    INVALID,
    MANAGER_ROLE,
    NO_CHESSBOARD,
    NO_ROLE,
    NO_USER,
    READ,
    ids,
    listed,
    set_end,
    set_status,
    user_with,
)
from tests.support.service import new_id
from tests.teams.steps import new_team


def seen(caller, path="/eligibilities", **filters):
    return ids(listed(caller, path, limit=2, **filters), "eligibilityId")


def read(caller, eligibility):
    return caller.get(f"/eligibilities/{eligibility['eligibilityId']}")


def test_a_bad_eligibility_is_refused_with_its_cause_and_writes_nothing(service, company):
    user, stranger = company.employee.id, service.add_company()
    leaver, old_team = company.add_user(status="Archived").id, new_team(company)
    company.manager.post(f"/teams/{old_team}/archive").ok()
    cases = [
        ({"userId": user, "teamId": old_team}, INVALID, "teamId"),
        ({"approval": "None", "approverUserIds": [user]}, INVALID, "approverUserIds"),
        ({"approval": None}, INVALID, "Required, None"),
        ({"maxTerm": 8}, INVALID, "PT4H"),
        ({"maxTerm": "PT0S"}, INVALID, "maxTerm"),
        ({"expiresAt": service.instant(seconds=-1)}, INVALID, "future"),
        ({"validUntil": "2999-01-01T00:00:00Z"}, INVALID, "expiresAt"),
        ({"approverUserIds": [new_id() for _ in range(21)]}, INVALID, "at most 20"),
        # Ignoring any of the next three would make the whole company eligible.
        ({"userIds": [user]}, INVALID, "did you mean userId"),
        ({"userId": None, "email": "user@example.com"}, INVALID, "did you mean userId"),
        ({"team": "Sales"}, INVALID, "did you mean teamId"),
        ({"approvers": [user]}, INVALID, "did you mean approverUserIds"),
        ({"scopeType": "Platform"}, (403, "IDENTITY_ASSIGNMENT_PLATFORM_SCOPE_FORBIDDEN"), "admin"),
        ({"projectId": stranger.p1}, (400, "IDENTITY_SCOPE_RESOURCE_NOT_FOUND"), "Project"),
        ({"roleId": new_id()}, NO_ROLE, "role"),
        ({"userId": stranger.employee.id}, NO_USER, stranger.employee.id),
        ({"approverUserIds": [user, stranger.manager.id]}, NO_USER, stranger.manager.id),
        ({"userId": leaver}, (409, "IDENTITY_USER_INVALID_STATUS_TRANSITION"), "Archived"),
        ({"teamId": new_team(stranger)}, (404, "IDENTITY_TEAM_NOT_FOUND"), "team"),
        ({"teamId": old_team}, (409, "IDENTITY_TEAM_ARCHIVED"), "archived"),
    ]
    before = service.dump()

    for fields, outcome, cause in cases:
        reply = allow(company.manager, company.editor, **fields)
        assert (reply.outcome, cause in reply["detail"]) == (outcome, True), reply.json

    assert service.dump() == before


def test_an_eligibility_is_visible_to_those_it_is_for_and_to_its_scopes_readers(service, company):
    member, other, manager = company.employee, company.add_user(), company.manager
    reader, team = (
        user_with(company, [READ], projectGroupId=company.group),
        new_team(company, member),
    )
    own, teams, everyones, others, elsewhere, revoked = made = [
        allow(manager, company.editor, **fields).ok()["eligibilityId"]
        for fields in (
            {"userId": member.id},
            {"teamId": team, "projectId": company.p1},
            {},
            {"userId": other.id, "projectGroupId": company.group},
            {"userId": other.id, "projectId": company.add_project()},
            {"userId": member.id},
        )
    ]
    change(manager, "revoke", {"eligibilityId": revoked}).ok()

    for caller, visible in (
        (manager, made),
        (member, [own, teams, everyones, revoked]),
        (reader, [teams, everyones, others]),
    ):
        assert seen(caller) == visible
        assert [
            id_ for id_ in made if read(caller, {"eligibilityId": id_}).status == 200
        ] == visible
    assert seen(member, "/me/eligibilities") == [own, teams, everyones]
    assert seen(manager, "/me/eligibilities") == [everyones]
    assert seen(service.admin.within(company.id), "/me/eligibilities") == []
    assert seen(manager, userId=other.id) == [others, elsewhere]
    assert seen(manager, teamId=team) == seen(reader, projectId=company.p1) == [teams]
    assert seen(manager, status="revoked", sponsorUserId=manager.id) == [revoked]


def test_revoking_takes_manage_over_its_scope_and_leaves_what_was_given(service, company):
    user, narrower = company.employee, company.add_manager(projectId=company.p1)
    everyones = allow(company.manager, company.editor, approval="None").ok()
    hidden = allow(company.manager, company.editor, userId=company.add_user().id).ok()
    ask(user, company.editor).ok()

    assert change(narrower, "revoke", everyones).outcome == FORBIDDEN
    assert change(narrower, "revoke", hidden).outcome == NO_ELIGIBILITY
    revoked = change(company.manager, "revoke", everyones).ok()

    assert (revoked["status"], revoked["endReason"]) == ("Revoked", "Manual")
    assert read(user, everyones).ok() == revoked
    assert change(company.manager, "revoke", everyones).outcome == ENDED
    assert change(company.manager, "adopt", everyones).outcome == ENDED
    assert ask(user, company.editor).outcome == NOT_ELIGIBLE
    assert len(held(company, user)) == 1
    (event,) = service.audit(type="EligibilityRevokedEvent")
    assert (event["before"]["status"], event["after"]["status"]) == ("Active", "Revoked")


def test_an_eligibility_ends_at_its_instant_and_then_frees_its_place(service, company, monkeypatch):
    monkeypatch.setattr(limits, "ELIGIBILITIES_PER_COMPANY", 1)
    user = pending(company)
    assert allow(company.manager, company.editor).outcome == TOO_MANY

    let_expire(service, user.eligibility)

    shown = read(user, user.eligibility).ok()
    assert (shown["status"], shown["endedAt"]) == ("Expired", shown["expiresAt"])
    assert seen(user, "/me/eligibilities") == seen(user, status="Active") == []
    assert seen(user, status="Expired") == [shown["eligibilityId"]]
    assert decide(company.manager, "approve", user.asked).outcome == NOT_ELIGIBLE
    assert change(company.manager, "revoke", shown).outcome == ENDED
    assert allow(company.manager, company.editor).status == 201
    for _ in range(2):
        service.due_work()
    assert read(user, user.eligibility).ok() == shown
    assert [e["reason"] for e in service.audit(type="EligibilityRevokedEvent")] == ["Expired"]


def test_a_team_has_a_limit_of_its_own(service, company, monkeypatch):
    monkeypatch.setattr(limits, "ELIGIBILITIES_PER_TEAM", 1)
    team, other = new_team(company), new_team(company)
    first = allow(company.manager, company.editor, teamId=team).ok()

    assert allow(company.manager, company.editor, teamId=team).outcome == TOO_MANY
    assert allow(company.manager, company.editor, teamId=other).status == 201
    let_expire(service, first)
    assert allow(company.manager, company.editor, teamId=team).status == 201


def test_a_lapsed_sponsor_gives_nothing_and_is_told_of_once_until_it_is_adopted(service, company):
    sponsor, user = company.add_manager(), company.employee
    eligibility = allow(sponsor, company.editor, userId=user.id).ok()
    request = ask(user, company.editor).ok()

    service.due_work()
    assert told(service, company.manager) == ["RequestWaiting"]
    set_status(company.manager, sponsor, "Blocked").ok()

    for refused in (
        ask(user, company.editor, projectId=company.p1),
        decide(company.manager, "approve", request),
    ):
        assert refused.outcome == SPONSOR_LAPSED
        assert refused["eligibilityId"] == eligibility["eligibilityId"]
        assert not {"caller", "Blocked."} & set(refused["detail"].split())
    assert read(user, eligibility)["sponsorLapsed"]
    for _ in range(2):
        service.due_work()
    assert told(service, company.manager) == ["RequestWaiting", "SponsorLapsed"]

    for _ in range(2):
        assert change(company.manager, "adopt", eligibility)["sponsorUserId"] == company.manager.id
    assert len(service.audit(type="EligibilityAdoptedEvent")) == 1
    assert not read(user, eligibility)["sponsorLapsed"]
    assert decide(company.manager, "approve", request)["status"] == "Approved"


def test_in_a_strict_company_no_eligibility_outlasts_its_sponsors_rights(service):
    company = service.add_company(strict=True)
    end, sooner = service.instant(hours=2), service.instant(hours=1)
    temporary = company.add_manager(expiresAt=end)
    for_themselves = {"userId": temporary.id, "approval": "None"}
    permanent = allow(company.manager, company.editor).ok()

    assert allow(temporary, MANAGER_ROLE, **for_themselves).outcome == EXCEEDED
    assert change(temporary, "adopt", permanent).outcome == EXCEEDED
    allow(temporary, MANAGER_ROLE, expiresAt=end, **for_themselves).ok()
    assert ask(temporary, MANAGER_ROLE, projectId=company.p1)["expiresAt"] == end

    set_end(company.manager, temporary.management, sooner).ok()
    assert ask(temporary, MANAGER_ROLE).outcome == SPONSOR_LAPSED
    assert ask(temporary, MANAGER_ROLE, projectId=company.p2, term="PT30M").status == 201


def test_a_policy_binds_an_eligibility_when_it_is_made_adopted_and_used(company):
    boss, deputy, role = company.manager, company.add_manager(), company.editor
    team = new_team(company, boss)
    earlier = allow(boss, role, approval="None").ok()
    set_policy(company, role, selfGrant=False, maxTerm="PT8H", commentRequired=True)

    for subject in ({}, {"userId": boss.id}, {"teamId": team}):
        refused = allow(boss, role, approval="None", **subject)
        assert (refused.outcome, refused["rule"]) == (VIOLATION, "selfGrant")
    assert allow(boss, role, maxTerm="PT9H")["rule"] == "maxTerm"
    assert change(deputy, "adopt", earlier)["rule"] == "selfGrant"
    assert ask(boss, role)["rule"] == "selfGrant"
    assert ask(company.employee, role)["status"] == "Approved"

    # With someone else's consent it is no self-grant, although the sponsor grants.
    allow(boss, role, userId=boss.id, approverUserIds=[company.employee.id]).ok()
    request = ask(boss, role).ok()
    assert request["status"] == "Pending"
    assert decide(company.employee, "approve", request)["status"] == "Approved"
    assert allow(deputy, role, approval="None", teamId=team).status == 201


def test_what_goes_takes_its_eligibilities_and_pending_requests_with_it(service, company):
    service.configure(**NO_CHESSBOARD)
    manager, project = company.manager, new_id()
    manager.put(f"/scopes/{project}", {"type": "Project"}).ok()
    leaver, in_project, last = (
        pending(company),
        pending(company, projectId=project),
        pending(company),
    )

    set_status(manager, last, "Blocked").ok()
    set_status(manager, leaver, "Archived").ok()
    manager.put(f"/scopes/{project}", {"type": "Project", "deleted": True}).ok()
    manager.put(f"/scopes/{project}", {"type": "Project", "deleted": False}).ok()
    assert reread(manager, last.asked)["status"] == "Pending"
    manager.post(f"/roles/{company.editor}/archive").ok()

    for user, reason in (
        (leaver, "UserArchived"),
        (in_project, "ScopeDeleted"),
        (last, "RoleArchived"),
    ):
        request, eligibility = reread(manager, user.asked), read(manager, user.eligibility)
        assert (request["status"], request["endReason"]) == ("Cancelled", reason)
        assert (eligibility["status"], eligibility["endReason"]) == ("Revoked", reason)
