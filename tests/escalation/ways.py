"""The ways. What follows a `yield` happens on day 3, when the management has ended."""

from collections.abc import Callable
from typing import NamedTuple

from tests.escalation.scene import PRIZE
from tests.service.steps import (
    MANAGER_ROLE,
    finish_fan_out,
    invite,
    listed,
    set_end,
    set_permissions,
)
from tests.support.service import new_id

SPONSOR = "A sponsor gives only while they could."
PERMANENT = "It takes a permanent right in any company."
WAYS = []


class Way(NamedTuple):
    name: str
    steps: Callable
    guard: str | None
    """What stops it even without strict delegation."""
    for_nobody: bool
    """In a strict company it does not work for a permanent manager either."""


def way(guard=None, *, for_nobody=False):
    return lambda steps: WAYS.append(Way(steps.__name__, steps, guard, for_nobody))


# By a grant


@way()
def grant_it_to_oneself(s):
    s.manager.grant(s.manager, s.role)


@way()
def extend_the_management(s):
    set_end(s.manager, s.management, None)
    yield
    s.manager.grant(s.manager, s.role)


@way()
def have_an_appointed_colleague_extend_it(s):
    held = s.manager.grant(s.manager, s.role, expiresAt=s.day(2)).ok()
    set_end(s.appoint_colleague(), held, None)


@way()
def appoint_a_colleague_for_good_who_returns_the_favour(s):
    s.manager.grant(s.colleague, MANAGER_ROLE)
    yield
    s.colleague.grant(s.manager, s.role)


# By a schedule


@way()
def schedule_it_for_before_the_end(s):
    s.schedule(s.manager, 1)


@way(SPONSOR)
def schedule_it_for_after_the_end(s):
    s.schedule(s.manager, 3)


@way(SPONSOR)
def schedule_it_for_the_very_end(s):
    s.schedule(s.manager, 2)


@way()
def schedule_a_longer_management(s):
    s.schedule(s.manager, 1, roleId=MANAGER_ROLE)
    yield
    s.manager.grant(s.manager, s.role)


@way()
def have_an_appointed_colleague_schedule_it(s):
    s.schedule(s.appoint_colleague(), 1)


@way()
def schedule_it_before_the_management_is_cut_short(s):
    set_end(s.boss, s.management, None).ok()
    s.schedule(s.manager, 1).ok()
    set_end(s.boss, s.management, s.end).ok()


@way()
def adopt_a_schedule_whose_sponsor_has_left(s):
    leaver = s.company.add_manager()
    scheduled = s.schedule(leaver, 1).ok()
    s.boss.revoke(leaver.management).ok()
    s.manager.post(f"/scheduled-grants/{scheduled['scheduledGrantId']}/adopt")


# By a dated block


def _leaving_on_day_2(s):
    s.boss.grant(s.manager, s.role).ok()
    s.appoint_colleague()
    s.edit_user(s.boss, s.manager, blockAt=s.day(2)).ok()


@way(for_nobody=True)
def clear_the_dated_block(s):
    _leaving_on_day_2(s)
    s.edit_user(s.manager, s.manager, clear=["blockAt"])


@way(for_nobody=True)
def postpone_the_dated_block(s):
    _leaving_on_day_2(s)
    s.edit_user(s.manager, s.manager, blockAt=s.day(30))


@way()
def have_an_appointed_colleague_clear_it(s):
    _leaving_on_day_2(s)
    s.edit_user(s.colleague, s.manager, clear=["blockAt"])


@way("A status that stays the same changes nothing.", for_nobody=True)
def set_oneself_active_over_the_dated_block(s):
    _leaving_on_day_2(s)
    s.edit_user(s.manager, s.manager, status="Active").ok()


@way()
def have_an_appointed_colleague_block_early_drop_the_date_and_unblock(s):
    _leaving_on_day_2(s)
    s.edit_user(s.colleague, s.manager, status="Blocked").ok()
    s.edit_user(s.colleague, s.manager, clear=["blockAt"])
    s.edit_user(s.colleague, s.manager, status="Active")


@way()
def as_a_leaver_whose_management_has_no_end_invite_ones_second_address(s):
    set_end(s.boss, s.management, None).ok()
    if s.end:
        s.edit_user(s.boss, s.manager, blockAt=s.end).ok()
    invite(s.manager, email=s.addresses[1], roleId=s.role)


# By a team


def _team_with_the_prize(s, *members, **fields):
    team = s.add_team(*members)
    return team, s.offer(s.boss, "/team-grants", teamId=team, **fields).ok()


@way()
def grant_it_to_ones_own_team(s):
    s.offer(s.manager, "/team-grants", teamId=s.add_team(s.manager))


@way()
def grant_it_to_an_empty_team_and_join(s):
    team = s.add_team()
    s.offer(s.manager, "/team-grants", teamId=team)
    s.join(s.manager, team, s.manager)


@way()
def join_a_team_that_has_it_for_good(s):
    s.join(s.manager, _team_with_the_prize(s)[0], s.manager)


@way()
def have_an_appointed_colleague_add_one_to_that_team(s):
    s.join(s.appoint_colleague(), _team_with_the_prize(s)[0], s.manager)


@way()
def add_a_colleague_to_the_team_of_managers(s):
    s.join(s.manager, _team_with_the_prize(s, roleId=MANAGER_ROLE)[0], s.colleague)
    yield
    s.colleague.grant(s.manager, s.role)


@way()
def extend_the_teams_grant(s):
    _, grant = _team_with_the_prize(s, s.manager, expiresAt=s.day(2))
    s.manager.patch(f"/team-grants/{grant['teamGrantId']}", {"expiresAt": None})


def _own_share(s, **fields):
    team, _ = _team_with_the_prize(s, s.manager, **fields)
    finish_fan_out(s.company.service)
    return team, *listed(s.boss, "/role-assignments", roleId=s.role)


@way("A member's term cannot be changed.", for_nobody=True)
def extend_ones_own_share_of_the_teams_grant(s):
    assert set_end(s.manager, _own_share(s, expiresAt=s.day(2))[1], None).status == 409


@way()
def leave_and_join_again_after_ones_share_was_revoked(s):
    team, share = _own_share(s)
    s.boss.revoke(share).ok()
    s.manager.post(f"/teams/{team}/members/remove", {"userId": s.manager.id}).ok()
    s.join(s.manager, team, s.manager)


@way("Adding a member again changes nothing.", for_nobody=True)
def add_oneself_again_after_ones_share_was_revoked(s):
    team, share = _own_share(s)
    s.boss.revoke(share).ok()
    s.join(s.manager, team, s.manager)


# By an eligibility or a request


@way()
def make_oneself_eligible_and_ask_at_once(s):
    s.make_eligible(s.manager, userId=s.manager.id)
    s.ask()


@way(SPONSOR)
def make_everyone_eligible_and_ask_later(s):
    s.make_eligible(s.manager)
    yield
    s.ask()


@way("No term outlasts its eligibility.")
def ask_for_longer_than_ones_own_eligibility_lasts(s):
    s.make_eligible(s.manager, userId=s.manager.id, expiresAt=s.end).ok()
    s.ask()


@way()
def have_an_appointed_colleague_make_ones_team_eligible(s):
    s.make_eligible(s.appoint_colleague(), teamId=s.add_team(s.manager))
    s.ask()


@way()
def join_a_team_that_is_eligible_for_good(s):
    team = s.add_team()
    s.make_eligible(s.boss, teamId=team).ok()
    s.join(s.manager, team, s.manager)
    yield
    s.ask()


@way()
def ask_before_the_management_is_cut_short_and_have_a_named_approver_approve(s):
    set_end(s.boss, s.management, None).ok()
    s.make_eligible(s.manager, approval="Required", approverUserIds=[s.colleague.id]).ok()
    request = s.ask()
    set_end(s.boss, s.management, s.end).ok()
    s.approve(s.colleague, request)


@way(SPONSOR)
def name_a_colleague_who_approves_later(s):
    s.make_eligible(s.manager, approval="Required", approverUserIds=[s.colleague.id])
    yield
    s.approve(s.colleague, s.ask())


@way()
def have_an_appointed_colleague_approve(s):
    s.make_eligible(s.boss, userId=s.manager.id, approval="Required").ok()
    s.approve(s.appoint_colleague(), s.ask())


@way()
def have_an_appointed_colleague_approve_a_longer_management(s):
    s.make_eligible(s.boss, userId=s.manager.id, roleId=MANAGER_ROLE, approval="Required").ok()
    s.approve(s.appoint_colleague(), s.ask(roleId=MANAGER_ROLE))
    yield
    s.manager.grant(s.manager, s.role)


@way("Nobody approves their own request.", for_nobody=True)
def approve_ones_own_request_as_a_named_approver(s):
    s.make_eligible(s.boss, approval="Required", approverUserIds=[s.manager.id]).ok()
    assert s.approve(s.manager, s.ask()).status == 403


@way()
def adopt_an_eligibility_whose_sponsor_has_left(s):
    leaver = s.company.add_manager()
    eligibility = s.make_eligible(leaver, userId=s.manager.id).ok()
    s.boss.revoke(leaver.management).ok()
    s.manager.post(f"/eligibilities/{eligibility['eligibilityId']}/adopt")
    s.ask()


@way(PERMANENT)
def loosen_the_policy_that_keeps_requests_short(s):
    s.make_eligible(s.boss, userId=s.manager.id).ok()
    s.boss.put(f"/roles/{s.role}/policy", {"maxTerm": "P1D"}).ok()
    s.manager.put(f"/roles/{s.role}/policy", {})
    s.ask()


# By a role's edit


@way()
def put_it_into_a_role_that_one_has_for_good(s):
    role = s.company.add_role(new_id(), ["doc.read"])
    s.give_for_good(role)
    set_permissions(s.manager, role, [PRIZE])


@way()
def have_an_appointed_colleague_put_it_into_a_role_that_one_may_ask_for(s):
    set_permissions(s.boss, s.role, []).ok()
    s.make_eligible(s.boss, userId=s.manager.id).ok()
    set_permissions(s.appoint_colleague(), s.role, [PRIZE])
    s.ask(term="P1D")
    yield
    s.meant_to_last.add(s.ask().ok()["assignmentId"])


# By an address


@way()
def invite_ones_second_address_with_it(s):
    invite(s.manager, email=s.addresses[1], roleId=s.role)


@way()
def invite_ones_second_address_into_a_team_that_has_it(s):
    invited = invite(s.manager, email=s.addresses[1]).ok()
    s.join(s.manager, _team_with_the_prize(s)[0], s.company.service.client(invited["userId"]))


@way(PERMANENT)
def put_ones_second_address_on_someone_who_has_it(s):
    s.boss.grant(s.colleague, s.role).ok()
    s.edit_user(s.manager, s.colleague, email=s.addresses[1])


# By a project's move


def _outside_ones_own_group(s):
    s.project = new_id()
    s.put_project(s.boss).ok()
    s.give_for_good(s.role, projectGroupId=s.company.group)


@way()
def move_the_project_into_ones_own_group(s):
    _outside_ones_own_group(s)
    s.put_project(s.manager, projectGroupId=s.company.group)


@way()
def delete_the_project_and_bring_it_back_in_ones_own_group(s):
    _outside_ones_own_group(s)
    s.put_project(s.manager, deleted=True).ok()
    s.put_project(s.manager, deleted=False, projectGroupId=s.company.group)
