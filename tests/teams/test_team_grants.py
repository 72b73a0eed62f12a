"""A team's grant: its rules, its way to the members, and its end."""

from datetime import datetime
from uuid import UUID

from pin_identity.domain import limits
from pin_identity.domain.audit import Actor, ActorType
from pin_identity.services.jobs import fan_out
from pin_identity.services.write.change import changing
from pin_identity.store import assignments, roles
from pin_identity.store import fan_out as queue
from tests.policies.steps import broken_rule, set_policy
from tests.requests.steps import EXCEEDED, TOO_MANY
from tests.service.steps import (
    CHESSBOARD_DOWN,
    FORBIDDEN,
    NO_CHESSBOARD,
    NO_ROLE,
    NOT_ACTIVE,
    delete_project,
    fan_out_batch,
    finish_fan_out,
    ids,
    listed,
    reread,
)
from tests.support.service import new_id
from tests.teams.steps import (
    NO_TEAM_GRANT,
    add,
    add_members,
    assignments_of,
    edits,
    grant,
    granted,
    holders_of,
    let_time_pass,
    new_team,
    path,
    remove,
    revoke,
    set_end,
)


def ends_by_each_answer(company, user):
    """When the user's one assignment ends, by every way of asking."""
    manager, about = company.manager, {"userId": user.id}
    return {
        user.check("doc.edit", company.id)["until"],
        *ids(user.get("/me/permissions")["activeAssignments"], "expiresAt"),
        *ids(listed(manager, "/role-assignments", **about), "expiresAt"),
        *ids(listed(manager, "/access", **about), "expiresAt"),
        *ids(listed(manager, "/permissions/holders", permission="doc.edit"), "until"),
    }


def causes(service, table):
    return [row["taken_at"] for row in service.sql(f"SELECT taken_at FROM identity.{table}")]


def test_a_team_grant_keeps_the_rules_of_a_grant(service, monkeypatch):
    company = service.add_company(strict=True)
    manager, editor, end = company.manager, company.editor, service.instant(hours=1)
    temporary = company.add_manager(projectGroupId=company.group, expiresAt=end)
    team, stranger = new_team(company), service.add_company()
    before = service.dump()

    assert grant(temporary, team, editor).outcome == FORBIDDEN
    assert grant(temporary, team, editor, projectId=company.p1).outcome == EXCEEDED
    assert grant(manager, team, new_id()).outcome == NO_ROLE
    for code, reply in {
        "ASSIGNMENT_PLATFORM_SCOPE_FORBIDDEN": grant(manager, team, editor, scopeType="Platform"),
        "ASSIGNMENT_COMPANY_MISMATCH": grant(manager, team, stranger.editor),
        "SCOPE_RESOURCE_NOT_FOUND": grant(manager, team, editor, projectId=stranger.p1),
    }.items():
        assert reply["code"] == f"IDENTITY_{code}"
    assert service.dump() == before

    first = grant(temporary, team, editor, projectId=company.p1, expiresAt=end).ok()
    assert set_end(temporary, first, None).outcome == EXCEEDED
    again = grant(manager, team, editor, projectId=company.p1)
    assert (again.status, again["teamGrantId"]) == (409, first["teamGrantId"])
    monkeypatch.setattr(limits, "GRANTS_PER_TEAM", 1)
    assert grant(manager, team, editor).outcome == TOO_MANY

    let_time_pass(service, hours=2)
    assert grant(manager, team, editor, projectId=company.p1).status == 201
    assert manager.get(path(first))["status"] == "Expired"


def test_policies_bind_a_team_grant_and_its_extension_but_not_its_shortening(service, company):
    manager, deputy, editor = company.manager, company.add_manager(), company.editor
    given = granted(company, deputy, expiresAt=service.instant(days=30))
    set_policy(company, editor, selfGrant=False, maxTerm="P7D", commentRequired=True)
    team, why = given["teamId"], {"comment": "For the launch"}
    soon, later = service.instant(days=1), service.instant(days=2)

    place = {"projectId": company.p1, "expiresAt": soon}
    assert broken_rule(grant(deputy, team, editor, **place, **why)) == "selfGrant"
    assert broken_rule(grant(manager, team, editor, **place)) == "commentRequired"
    assert broken_rule(set_end(deputy, given, service.instant(days=20))) is None
    assert broken_rule(set_end(manager, given, None, **why)) == "maxTerm"
    assert broken_rule(set_end(deputy, given, soon)) is None
    assert broken_rule(set_end(deputy, given, later, **why)) == "selfGrant"
    assert broken_rule(set_end(manager, given, later, **why)) is None


def test_a_members_conflict_refuses_an_extension_and_names_them(service, company):
    manager, auditor = company.manager, company.add_role("auditor", [])
    conflicting, elsewhere = members = company.add_user(), company.add_user()
    given = granted(company, *members, projectId=company.p1, expiresAt=service.instant(days=2))
    manager.grant(conflicting, auditor, projectGroupId=company.group).ok()
    manager.grant(elsewhere, auditor, projectId=company.p2).ok()
    set_policy(company, auditor, conflictsWith=[company.editor])

    refused = set_end(manager, given, None)

    assert (broken_rule(refused), refused["userId"]) == ("conflictsWith", conflicting.id)
    assert set_end(manager, given, service.instant(days=1)).status == 200
    manager.revoke(*assignments_of(company, given, userId=conflicting.id)).ok()
    assert set_end(manager, given, None).status == 200


def test_a_team_grant_is_shown_to_its_members_and_to_the_readers_of_its_scope(company):
    reader = company.add_manager(projectGroupId=company.group)
    in_group, own = granted(company, projectId=company.p1), granted(company, reader)
    others = granted(company, company.employee)

    def shown(caller, **filters):
        found = ids(listed(caller, "/team-grants", limit=1, **filters), "teamGrantId")
        return [each for each in (in_group, own, others) if each["teamGrantId"] in found]

    assert shown(reader) == [in_group, own]
    assert shown(company.manager, userId=company.employee.id) == [others]
    assert shown(company.manager, projectId=company.p1, inForce="true") == [in_group]
    assert company.employee.get(path(others)).status == 200
    assert reader.get(path(others)).outcome == NO_TEAM_GRANT
    assert reader.get(f"{path(own)}/kept-out").outcome == NO_TEAM_GRANT


def test_fan_out_gives_each_member_an_assignment_or_lists_them_as_kept_out(
    service, company, monkeypatch
):
    manager, auditor = company.manager, company.add_role("auditor", [])
    free, elsewhere, conflicting, full = members = [company.add_user() for _ in range(4)]
    manager.grant(conflicting, auditor, projectGroupId=company.group).ok()
    manager.grant(elsewhere, auditor, projectId=company.p2).ok()
    for project in (company.p1, company.p2):
        manager.grant(full, company.editor, projectId=project).ok()
    set_policy(company, auditor, conflictsWith=[company.editor])
    monkeypatch.setattr(limits, "ASSIGNMENTS_PER_USER", 2)
    team = new_team(company, *members)

    given = grant(manager, team, company.editor, projectId=company.p1, comment="Launch").ok()
    assert (given["pendingMembers"], queue.depth(service.environment.database()).rows) == (4, 4)
    service.configure(**CHESSBOARD_DOWN)
    finish_fan_out(service)

    assert holders_of(company, given) == {free.id, elsewhere.id}
    assert manager.get(path(given)).json == given | {"pendingMembers": 0, "keptOutMembers": 2}
    kept_out = listed(manager, f"{path(given)}/kept-out", limit=1)
    reasons = {each["userId"]: each["reason"] for each in kept_out}
    assert reasons == {conflicting.id: "Conflict", full.id: "Limit"}
    [made] = service.audit(type="TeamGrantCreatedEvent", names="true")
    assert (made["names"]["team"], made["names"]["scopeId"]) == (given["teamName"], company.p1)
    reached = service.audit(userId=free.id)[-1]
    assert (reached["correlationId"], reached["comment"]) == (made["correlationId"], "Launch")
    assert set(ids(assignments_of(company, given), "grantedByUserId")) == {manager.id}

    remove(manager, team, full).ok()
    assert manager.get(path(given))["keptOutMembers"] == 1


def test_companies_share_fan_out_and_new_grants_yield_to_revokes(service, company):
    small = service.add_company()
    large_team, small_team = new_team(company), new_team(small, small.employee)
    add_members(company, large_team, 100)
    large = grant(company.manager, large_team, company.editor).ok()
    later = grant(company.manager, large_team, company.editor, projectId=company.p1).ok()
    brief = grant(small.manager, small_team, small.editor).ok()

    def batch():
        actor, db = Actor(ActorType.SYSTEM, new_id()), service.environment.database()
        fan_out.next_batch(db, actor, limit=20, should_stop=lambda: False)
        return [len(holders_of(company, each)) for each in (large, later)]

    assert (batch(), edits(small, small.employee)) == ([10, 0], True)
    revoke(small.manager, brief).ok()
    service.sql("TRUNCATE identity.outbox")
    assert batch() == [12, 0]
    assert service.outbox()[0]["userId"] == small.employee.id
    service.operate("republish", userId=small.employee.id)
    assert batch() == [32, 0]
    assert len(causes(service, "fan_out")) == 1


def test_a_busy_or_failing_member_holds_up_no_other(service, company):
    busy, failing, fine = members = [company.add_user() for _ in range(3)]
    given = grant(company.manager, new_team(company, *members), company.editor).ok()
    service.sql(
        f"""ALTER TABLE identity.role_assignments
        ADD CONSTRAINT ck_fault CHECK (user_id <> '{failing.id}')"""
    )

    with service.holding_user(busy):
        finish_fan_out(service)
        assert holders_of(company, given) == {fine.id}
    finish_fan_out(service)
    assert holders_of(company, given) == {fine.id, busy.id}
    assert queue.depth(service.environment.database()).oldest_failed_at

    service.sql("ALTER TABLE identity.role_assignments DROP CONSTRAINT ck_fault")
    service.sql("UPDATE identity.team_fan_out SET due_at = now()")
    finish_fan_out(service)
    assert holders_of(company, given) == {member.id for member in members}


def test_a_revoke_holds_in_the_service_before_fan_out_reaches_anyone(service, company):
    manager, user = company.manager, company.employee
    given = granted(company, user)
    [own] = assignments_of(company, given)
    service.sql("TRUNCATE identity.outbox")
    assert edits(company, user)

    revoked = revoke(manager, given).ok()

    assert (revoked["status"], revoked["endedByUserId"]) == ("Revoked", manager.id)
    assert (edits(company, user), reread(manager, own)["inForce"]) == (False, False)
    assert user.get("/me/permissions")["activeAssignments"] == []
    assert listed(manager, "/access", userId=user.id) == []
    assert manager.get("/delivery", userId=user.id)["published"] is False
    [cause] = causes(service, "fan_out")

    finish_fan_out(service)
    assert (reread(manager, own)["status"], causes(service, "outbox")) == ("Revoked", [cause])
    assert service.audit(userId=user.id)[-1]["reason"] == "TeamGrantRevoked"
    assert revoke(manager, given).outcome == set_end(manager, given, None).outcome == NOT_ACTIVE


def test_a_new_term_holds_at_once_and_only_a_shorter_one_takes_access_away(service, company):
    manager, user = company.manager, company.employee
    given = granted(company, user)
    soon, between, later = (service.instant(days=n) for n in (1, 2, 3))
    assert ends_by_each_answer(company, user) == {None}

    for end, is_shorter in ((soon, True), (later, False)):
        service.sql("TRUNCATE identity.outbox")
        assert set_end(manager, given, end)["expiresAt"] == end
        for _ in ("before fan-out", "after"):
            assert ends_by_each_answer(company, user) == {end}
            assert len(assignments_of(company, given, expiresBefore=between)) == is_shorter
            finish_fan_out(service)
        assert ids(service.outbox(user)[0]["activeAssignments"], "expiresAt") == [end]
        assert [bool(cause) for cause in causes(service, "outbox")] == [is_shorter]
        assert service.audit(userId=user.id)[-1]["after"]["expiresAt"] == end

    before = service.dump()
    assert (set_end(manager, given, later).status, service.dump()) == (200, before)


def test_an_extension_leaves_no_gap_however_late_fan_out_is(service, company):
    user = company.employee
    given = granted(company, user, expiresAt=service.instant(hours=1))
    set_end(company.manager, given, service.instant(hours=3)).ok()

    let_time_pass(service, hours=2)
    run = service.expire()

    assert (run["expiredAssignments"], run["backlogRemaining"]) == (0, 0)
    assert edits(company, user)
    finish_fan_out(service)
    assert len(service.outbox(user)[-1]["activeAssignments"]) == 1


def test_a_team_grant_expires_with_its_members_assignments(service, company):
    manager, user, end = company.manager, company.employee, service.instant(hours=1)
    timed, shortened = granted(company, user, expiresAt=end), granted(company, user)
    set_end(manager, shortened, end).ok()
    unreached = grant(manager, new_team(company, user), company.editor, expiresAt=end).ok()

    let_time_pass(service, hours=2)

    assert (edits(company, user), manager.get(path(timed))["inForce"]) == (False, False)
    assert set_end(manager, timed, None).outcome == NOT_ACTIVE
    assert add(manager, timed["teamId"], manager).status == 201
    finish_fan_out(service)
    assert service.expire()["expiredAssignments"] == 2
    for each, count in ((timed, 1), (shortened, 1), (unreached, 0)):
        ended = manager.get(path(each))
        assert (ended["status"], ended["keptOutMembers"]) == ("Expired", 0)
        own = [(row["status"], row["expiresAt"]) for row in assignments_of(company, each)]
        assert own == [("Expired", ended["expiresAt"])] * count


def test_an_end_that_recovery_sets_for_one_member_stands_until_an_extension(service, company):
    manager, user = company.manager, company.employee
    own_end, shorter, longer = (service.instant(days=n) for n in (1, 2, 3))
    given = granted(company, user)
    [own] = assignments_of(company, given)
    db = service.environment.database()

    def shorten_as_recovery_does():
        with changing(db, Actor(ActorType.OPERATOR, new_id())) as change:
            change.locks.many_users([UUID(user.id)])
            old = assignments.find(db, UUID(own["assignmentId"]))
            role, end = roles.find(db, old.role_id).get(), datetime.fromisoformat(own_end)
            change.move_end(old, old.ending_at(end, role=role, now=change.now), None)

    shorten_as_recovery_does()
    set_end(manager, given, shorter).ok()
    finish_fan_out(service)
    assert ends_by_each_answer(company, user) == {own_end}
    then = service.instant()

    set_end(manager, given, longer).ok()
    assert ends_by_each_answer(company, user) == {longer}
    for at, end in ((then, own_end), (service.instant(), longer)):
        assert ids(listed(manager, "/access", userId=user.id, at=at), "expiresAt") == [end]

    shorten_as_recovery_does()
    let_time_pass(service, hours=25)
    assert service.expire()["expiredAssignments"] == 1
    assert manager.get(path(given))["status"] == "Active"


def test_a_role_or_a_scope_that_goes_takes_the_teams_grant_with_it(service, company):
    manager, user, other_role = company.manager, company.employee, company.add_role("other", [])
    of_role = granted(company, user, role=other_role)
    in_project = granted(company, user, projectId=company.p1)
    in_group = granted(company, user, projectGroupId=company.group)

    manager.post(f"/roles/{other_role}/archive").ok()
    delete_project(service, company.p1)
    fan_out_batch(service)
    service.configure(**NO_CHESSBOARD)
    manager.put(f"/scopes/{company.group}", {"type": "ProjectGroup", "deleted": True}).ok()
    finish_fan_out(service)

    for each, reason in (
        (of_role, "RoleArchived"),
        (in_project, "ScopeDeleted"),
        (in_group, "ScopeDeleted"),
    ):
        assert add(manager, each["teamId"], manager).status == 201
        assert (manager.get(path(each))["endReason"], holders_of(company, each)) == (reason, set())
