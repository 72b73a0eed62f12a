"""Playing the story's teams, scheduled grants, leaving dates and policies."""

from pin_identity.domain.authority import Need
from pin_identity.domain.policies import Policy
from pin_identity.local.sample.cast import Cast
from pin_identity.local.sample.story import (
    LeaverStep,
    PolicyStep,
    ScheduleStep,
    TeamGrantStep,
    TeamStep,
)
from pin_identity.services import policies, schedules, team_grants, team_members, teams, users

PlanStep = TeamStep | TeamGrantStep | ScheduleStep | LeaverStep | PolicyStep


def take(cast: Cast, step: PlanStep) -> None:
    match step:
        case TeamStep():
            _change_team(cast, step)
        case TeamGrantStep():
            _grant_to_team(cast, step)
        case ScheduleStep():
            _schedule(cast, step)
        case LeaverStep():
            _set_leaving_date(cast, step)
        case PolicyStep():
            _set_policy(cast, step)


def _change_team(cast: Cast, step: TeamStep) -> None:
    db, request, ask_placement = cast.asking(step.by, Need.MANAGE_ALL)
    if step.action == "create":
        cast.teams[step.team] = teams.create(db, request, name=step.team).resource.team_id
        return
    assert step.user, "Someone joins or leaves."
    team_id, user_id = cast.teams[step.team], cast.people[step.user]
    if step.action == "add":
        team_members.add(db, request, ask_placement, team_id=team_id, user_id=user_id, comment=None)
    else:
        team_members.remove(db, request, team_id=team_id, user_id=user_id, comment=None)


def _grant_to_team(cast: Cast, step: TeamGrantStep) -> None:
    """Each comes before the team's first member. Fan-out would reach members only today."""
    team_grants.grant(
        *cast.asking(step.by, Need.MANAGE),
        team_id=cast.teams[step.team],
        role_id=cast.roles[step.role],
        scope=cast.scopes[step.scope],
        expires_at=step.until,
        comment=step.comment,
    )


def _schedule(cast: Cast, step: ScheduleStep) -> None:
    schedules.schedule(
        *cast.asking(step.by, Need.MANAGE),
        user_id=cast.people[step.user],
        role_id=cast.roles[step.role],
        scope=cast.scopes[step.scope],
        starts_at=step.start,
        expires_at=step.until,
        comment=step.comment,
    )


def _set_leaving_date(cast: Cast, step: LeaverStep) -> None:
    request, user_id = cast.request(step.by, Need.USERS), cast.people[step.user]
    users.edit(cast.db, request, user_id=user_id, status=None, details={}, block_at=step.until)


def _set_policy(cast: Cast, step: PolicyStep) -> None:
    policy = Policy(
        role_id=cast.roles[step.role],
        max_term=step.max_term,
        comment_required=step.comment_required,
        self_grant=step.self_grant,
        conflicts_with=[cast.roles[code] for code in step.conflicts_with.split()],
    )
    policies.put(cast.db, cast.request(step.by, Need.ROLES), policy)
