"""What goes, goes whole: archiving or deleting a thing ends all that names it, for good."""

from functools import partial
from types import SimpleNamespace

import pytest

from pin_identity.domain.audit import Actor, ActorType
from pin_identity.services.jobs import fan_out
from tests.requests.steps import allow, ask
from tests.schedules.steps import schedule
from tests.service.steps import NO_CHESSBOARD, fan_out_batch, finish_fan_out, race, set_status
from tests.service.test_deleted_scopes import batch, clean, upserted
from tests.support.service import new_id
from tests.teams import steps as teams

LIVE = {"team grant": "Active", "schedule": "Scheduled", "eligibility": "Active"}
LIVE |= {"request": "Pending", "member": True}
ENDED = {"team grant": "Revoked", "schedule": "Cancelled", "eligibility": "Revoked"}
ENDED |= {"request": "Cancelled", "member": True}


def one_of_each(company, project):
    """A new user, role and team, and one of each thing that can name them in this project."""
    user, role = company.add_user(), company.add_role(new_id(), ["doc.edit"])
    team, manager, place = teams.new_team(company, user), company.manager, {"projectId": project}
    paths = {
        "team grant": teams.path(teams.grant(manager, team, role, **place).ok()),
        "schedule": schedule(manager, user, role, **place).headers["Location"],
        "eligibility": allow(manager, role, userId=user.id, **place).headers["Location"],
        "request": ask(user, role, **place).headers["Location"],
    }
    finish_fan_out(company.service)

    def statuses():
        found = {name: manager.get(path)["status"] for name, path in paths.items()}
        return found | {"member": bool(manager.get(f"/teams/{team}/members")["items"])}

    return SimpleNamespace(user=user, role=role, team=team, statuses=statuses)


def ended_for(service, reason):
    return sorted(event["type"] for event in service.audit() if event["reason"] == reason)


ALL_EVENTS = [
    "AccessRequestCancelledEvent",
    "EligibilityRevokedEvent",
    "RoleAssignmentRevokedEvent",
    "ScheduledGrantCancelledEvent",
    "TeamGrantRevokedEvent",
]


def test_blocking_a_user_ends_nothing_and_archiving_them_ends_all_that_is_theirs(service, company):
    named, other = one_of_each(company, company.p1), one_of_each(company, company.p1)

    set_status(company.manager, named.user, "Blocked").ok()
    assert named.statuses() == LIVE
    set_status(company.manager, named.user, "Archived").ok()

    assert named.statuses() == ENDED | {"team grant": "Active", "member": False}
    assert other.statuses() == LIVE
    assert ended_for(service, "UserArchived") == [*ALL_EVENTS[:-1], "TeamMemberRemovedEvent"]


def test_archiving_a_role_ends_all_that_names_it(service, company):
    named, other = one_of_each(company, company.p1), one_of_each(company, company.p1)

    company.manager.post(f"/roles/{named.role}/archive").ok()
    finish_fan_out(service)

    assert (named.statuses(), other.statuses()) == (ENDED, LIVE)
    assert ended_for(service, "RoleArchived") == ALL_EVENTS


def test_a_project_that_chessboard_deletes_comes_back_empty(service, company):
    named, other = one_of_each(company, company.p1), one_of_each(company, company.p2)

    service.chessboard.delete(company.p1)
    clean(service, upserted(company.p1, company.id, deleted=True))
    service.chessboard.put(company.p1, company_id=company.id)
    later = one_of_each(company, company.p1)

    assert (named.statuses(), other.statuses(), later.statuses()) == (ENDED, LIVE, LIVE)
    assert ended_for(service, "ScopeDeleted") == ALL_EVENTS
    assert not teams.edits(company, named.user)


def test_what_was_under_way_when_chessboard_deleted_its_project_is_ended_too(service, company):
    with service.holding_user(company.employee):
        making = service.start(
            schedule, company.manager, company.employee, company.editor, projectId=company.p1
        )
        service.wait_for_waiters(1)
        service.chessboard.delete(company.p1)
        service.clean_scopes(batch(upserted(company.p1, company.id, deleted=True)))
    made = making.result()
    assert company.manager.get(made.headers["Location"])["status"] == "Scheduled"
    finish_fan_out(service)

    assert company.manager.get(made.headers["Location"])["status"] == "Cancelled"


@pytest.mark.parametrize("late", ["fan-out", "the team's grant"])
def test_members_revokes_are_queued_as_soon_as_a_deleted_project_ends_their_teams_grant(
    service, company, late
):
    manager, team = company.manager, teams.new_team(company, company.employee)
    give = partial(teams.grant, manager, team, company.editor, projectId=company.p1)

    def delete(project):
        service.chessboard.delete(project)
        service.clean_scopes(batch(upserted(project, company.id, deleted=True)))

    if late == "fan-out":
        given = give().ok()
        race(service, partial(fan_out_batch, service), partial(delete, company.p1))
    else:
        given, _ = race(service, give, partial(delete, company.p1), table="team_grants")
        actor, db = Actor(ActorType.SYSTEM, new_id()), service.environment.database()
        fan_out.next_batch(db, actor, limit=500, should_stop=lambda: False)
        delete(company.p2)  # Any later deletion ends what was under way in an earlier one.

    assert manager.get(teams.path(given))["endReason"] == "ScopeDeleted"
    assert len(service.sql("SELECT 1 FROM identity.fan_out WHERE taken_at IS NOT NULL")) == 1
    finish_fan_out(service)
    assert teams.holders_of(company, given) == set()


def test_deleting_a_group_in_the_catalog_ends_all_in_its_projects(service, company):
    service.configure(**NO_CHESSBOARD)
    group = {"type": "ProjectGroup"}
    company.manager.put(f"/scopes/{company.group}", group).ok()
    for project, its_group in ((company.p1, company.group), (company.p2, None)):
        company.manager.put(f"/scopes/{project}", {"type": "Project", "projectGroupId": its_group})
    named, other = one_of_each(company, company.p1), one_of_each(company, company.p2)

    company.manager.put(f"/scopes/{company.group}", group | {"deleted": True}).ok()

    assert (named.statuses(), other.statuses()) == (ENDED, LIVE)
    assert ended_for(service, "ScopeDeleted") == ALL_EVENTS


@pytest.mark.parametrize("gone", ["user", "role"])
def test_what_commits_just_before_an_archival_does_not_outlive_it(service, company, gone):
    user, role, manager = company.employee, company.editor, company.manager
    archive = {
        "user": lambda: set_status(manager, user, "Archived"),
        "role": lambda: manager.post(f"/roles/{role}/archive"),
    }

    made, archived = race(service, lambda: schedule(manager, user, role), archive[gone])

    assert archived.status == 200
    assert manager.get(made.headers["Location"])["status"] == "Cancelled"
