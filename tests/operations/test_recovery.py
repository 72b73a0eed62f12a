"""After a restore, no schedule, team or request gives back the access that was taken."""

from pathlib import Path

import pytest

from pin_identity.store.recovery import doubts
from tests.cli.tables import rows
from tests.requests.steps import allow, ask, decide, pending
from tests.requests.steps import reread as reread_request
from tests.reviews.steps import open_review
from tests.schedules.steps import cancel, let_start, reread, schedule
from tests.scim.provider import Provider, new_token
from tests.scim.steps import standing, synced_user
from tests.service.faults import failing, restoring
from tests.service.steps import editor_of, faults, finish_fan_out, set_end, set_status
from tests.service.wire import comes_to_answer
from tests.teams import steps as teams

pytestmark = [pytest.mark.any_broker, pytest.mark.slow]
NOTHING = "nothing"


def ends(company, *users):
    """For each user, when their `doc.edit` ends, or `NOTHING`."""
    answers = [user.check("doc.edit", company.id) for user in users]
    return [each["until"] if each["allowed"] else NOTHING for each in answers]


def grant_to(company, team):
    return teams.grant(company.manager, team, company.editor).ok()


def revoke_from(company, user):
    (held,) = company.manager.get("/role-assignments", userId=user.id, status="Active")["items"]
    company.manager.revoke(held).ok()


def people(company, count):
    return [company.add_user(fullName=f"Person {number}") for number in range(count)]


def recovered(service, command):
    """Recover as a dry run has said it would, and let the jobs go on."""
    before = service.dump()
    planned = command("recover", "--dry-run")
    assert service.dump() == before
    result = command("recover", "--lost-grants", "lost.csv")
    for part in ("users", "teamGrants", "lookOver"):
        assert planned[part] == result[part]
    assert service.due_work()["failedSteps"] == []
    service.relay()
    assert (command("verify")["differences"], faults(service)) == ([], {})
    return result


def to_look_over(result):
    return {(d["kind"], d["id"], d["userId"], d["isLikely"]) for d in result["lookOver"]}


def test_starts_that_were_due_in_the_lost_span_fail_and_later_ones_wait(
    service, company, wire, command
):
    manager = company.manager
    revoked, cancelled, kept, later = users = people(company, 4)
    plans = [schedule(manager, user, company.editor).ok() for user in users]
    let_start(service, *plans[:3])
    service.relay()
    with restoring(service):
        cancel(manager, plans[1]).ok()
        service.due_work()
        revoke_from(company, revoked)
        service.relay()
    service.relay()
    assert service.due_work()["done"]["starts"] == 0
    assert "Scheduled grant due at" in command("recover", "--dry-run", as_json=False)

    result = recovered(service, command)

    assert ends(company, *users) == [NOTHING] * 4
    assert [reread(manager, each)["status"] for each in plans] == ["Failed"] * 3 + ["Scheduled"]
    assert [user.id in Path("lost.csv").read_text() for user in (cancelled, kept)] == [False, True]
    assert to_look_over(result) == {
        ("ScheduledGrant", plans[3]["scheduledGrantId"], later.id, False)
    }


def test_a_start_that_the_job_repeated_before_anyone_noticed_is_undone(
    service, company, wire, command
):
    manager, (soon, later) = company.manager, (service.instant(days=n) for n in (1, 2))
    revoked, cancelled, shortened, kept = people(company, 4)
    extended, cut_back = (editor_of(company, expiresAt=soon) for _ in range(2))
    users = (revoked, cancelled, shortened, kept, extended, cut_back)
    plans = {
        user.id: schedule(manager, user, company.editor, expiresAt=later).ok() for user in users
    }
    let_start(service, *plans.values())
    service.relay()
    with restoring(service):
        for user in (cancelled, extended):
            cancel(manager, plans[user.id]).ok()
        service.due_work()
        revoke_from(company, revoked)
        for user in (shortened, cut_back):
            set_end(manager, reread(manager, plans[user.id]), soon).ok()
        service.relay()
    service.due_work()
    assert ends(company, *users) == [later] * 6

    result = recovered(service, command)

    assert ends(company, *users) == [NOTHING, NOTHING, soon, later, soon, soon]
    assert result["lostGrants"] == 0


def test_a_plan_for_what_was_taken_is_cancelled_and_the_rest_are_listed(
    service, company, wire, command, monkeypatch
):
    monkeypatch.setattr(doubts, "_PAGE_ROWS", 2)
    manager, holder = company.manager, editor_of(company)
    revoked, approved, waiting = (pending(company) for _ in range(3))
    again = schedule(manager, holder, company.editor).ok()
    elsewhere = schedule(manager, holder, company.editor, projectId=company.p1).ok()
    review = open_review(manager).ok()
    token, old = new_token(manager, "Entra ID")["tokenId"], Provider(company)
    leaver = synced_user(old)
    manager.post(f"/scim-tokens/{old.token_id}/revoke").ok()
    service.relay()
    with restoring(service):
        manager.revoke(holder.assignment).ok()
        manager.post(f"/scim-tokens/{token}/revoke").ok()
        Provider(company).set_user(leaver.id, active=False).ok()
        for user in (revoked, approved):
            decide(manager, "approve", user.asked).ok()
        revoke_from(company, revoked)
        service.relay()
    since = allow(manager, company.editor, userId=holder.id).ok()
    asked_since = ask(holder, company.editor).ok()
    shown = command("recover", "--dry-run", as_json=False)

    result = recovered(service, command)

    requests = (revoked.asked, approved.asked, waiting.asked, asked_since)
    statuses = [reread_request(manager, each)["status"] for each in requests]
    assert statuses == ["Cancelled", "Cancelled", "Pending", "Pending"]
    assert [reread(manager, each)["endReason"] for each in (again, elsewhere)] == [
        "Recovered",
        None,
    ]
    assert standing(company, leaver) == ("Blocked", "Person", "Scim")
    assert since["eligibilityId"] not in str(result)
    sponsor = manager.get("/me").ok()["fullName"]
    assert ["Entra ID", sponsor, token, company.id] in rows(shown)
    assert to_look_over(result) == {
        ("ScheduledGrant", elsewhere["scheduledGrantId"], holder.id, False),
        ("AccessRequest", waiting.asked["requestId"], waiting.id, False),
        ("AccessReview", review["reviewId"], None, False),
        ("ScimToken", token, manager.id, False),
        *(
            ("Eligibility", user.eligibility["eligibilityId"], user.id, False)
            for user in (revoked, approved, waiting)
        ),
    }


def test_members_stay_revoked_and_lost_ones_are_not_saved_as_direct_grants(
    service, company, wire, command
):
    left, revoked, stayed, joined = users = people(company, 4)
    team = teams.new_team(company, left, revoked, stayed)
    granted = grant_to(company, team)
    service.relay()
    with restoring(service):
        teams.remove(company.manager, team, left).ok()
        revoke_from(company, revoked)
        teams.add(company.manager, team, joined).ok()
        service.relay()
    shown = command("recover", "--dry-run", as_json=False)

    result = recovered(service, command)

    assert ends(company, *users) == [NOTHING, NOTHING, None, NOTHING]
    comes_to_answer(wire.follow(max_lag=60), [(user, user is stayed) for user in users])
    assert (result["lostGrants"], result["teamGrants"]) == (0, [])
    assert [user["userId"] for user in result["users"] if user["lostTeamAccess"]] == [joined.id]
    assert to_look_over(result) == {
        ("Membership", team, left.id, True),
        ("Membership", team, revoked.id, True),
        ("TeamGrant", granted["teamGrantId"], None, True),
    }
    assert all(text in shown for text in ("Lost access from a team", "Membership", team))


def test_a_teams_grant_is_revoked_or_shortened_again_also_for_those_whom_no_snapshot_shows(
    service, company, wire, command
):
    manager, soon = company.manager, service.instant(days=1)
    first, second, blocked, short, blocked_too, alone, newcomer = people(company, 7)
    both = [
        teams.new_team(company, *team) for team in ((first, second, blocked), (short, blocked_too))
    ]
    revoked, shortened = (grant_to(company, team) for team in both)
    of_one = grant_to(company, small := teams.new_team(company, alone))
    finish_fan_out(service)
    for user in (blocked, blocked_too):
        set_status(manager, user, "Blocked").ok()
    service.relay()
    with restoring(service):
        teams.revoke(manager, revoked).ok()
        teams.set_end(manager, shortened, soon).ok()
        teams.remove(company.manager, small, alone).ok()
        service.relay()
    with failing(service, "UPDATE ON identity.team_grants", "NEW.status = 'Revoked'"):
        command("recover", status=1, as_json=False)

    result = command("recover")

    assert {each["teamGrantId"]: each["shortenedTo"] for each in result["teamGrants"]} == {
        revoked["teamGrantId"]: None,
        shortened["teamGrantId"]: soon,
    }
    assert manager.get(teams.path(of_one))["status"] == "Active"
    for user in (blocked, blocked_too):
        set_status(manager, user, "Active").ok()
    teams.add(manager, both[0], newcomer).ok()
    assert ends(company, first, second, blocked, alone, newcomer) == [NOTHING] * 5
    assert ends(company, short, blocked_too) == [soon] * 2
    service.relay()
    assert (command("verify")["differences"], faults(service)) == ([], {})


@pytest.mark.parametrize("has_run_again", [False, True])
def test_fan_out_from_the_backup_reaches_only_those_whom_the_topic_shows_to_hold_the_grant(
    service, company, wire, command, has_run_again
):
    left_first, revoked, _ = users = people(company, 3)
    team = teams.new_team(company, *users)
    service.relay()
    granted = grant_to(company, team)
    with restoring(service):
        teams.remove(company.manager, team, left_first).ok()
        service.relay()
        revoke_from(company, revoked)
        service.relay()
    if has_run_again:
        finish_fan_out(service)
        assert ends(company, *users) == [None] * 3

    result = recovered(service, command)

    assert ends(company, *users) == [NOTHING, NOTHING, None]
    assert {user["userId"] for user in result["users"]} == {left_first.id, revoked.id}
    assert company.manager.get(teams.path(granted))["keptOutMembers"] == (0 if has_run_again else 2)
