"""Teams. A team's grant reaches those who join at once, and the other members by fan-out."""

from dataclasses import dataclass, field

from tests.model.model import Assignment, Record, RoleInScope
from tests.model.operations import rules
from tests.model.operations.rules import (
    DUPLICATE,
    INVALID,
    NOT_ACTIVE,
    TEAM_ARCHIVED,
    USER_STATUS,
    Unspecified,
    managing,
    refuse,
    unless,
)

_HIDDEN = "IDENTITY_TEAM_GRANT_NOT_FOUND"


@dataclass(eq=False, kw_only=True)
class Team(Record):
    members: set = field(default_factory=set)


@dataclass(eq=False, kw_only=True)
class TeamGrant(RoleInScope):
    team: Team
    comment: str | None
    awaited_by: set
    """The members whom fan-out has yet to reach."""
    has_moved: bool = False
    """Whether its end has changed since fan-out last ran."""

    def status_at(self, now):
        return "Expired" if self.status == "Active" and self.end <= now else self.status


def create_team(model, caller):
    refuse(managing(model, caller, ()))
    model.note("creates")
    model.add("team", Team())


def archive_team(model, caller, team):
    refuse(managing(model, caller, ()))
    rules.end_all_that_names(model, team=team)
    model.note("archives", team.status == "Active")
    team.status, team.members = "Archived", set()


def join(model, caller, team, user):
    refuse(
        managing(model, caller, ()),
        unless(team.status == "Active", TEAM_ARCHIVED),
        unless(model.users[user] != "Archived", USER_STATUS),
    )
    if user in team.members:
        return
    # All are judged by the caller's rights from before, which the join itself may add to.
    grants, broken = model.running("team_grant", team=team), []
    for each in model.running("eligibility", team=team):
        to_oneself = each.approvers is None and user in (caller, each.sponsor)
        broken += rules.offerable(model, caller, each.role, each.scope, each.end)
        broken += rules.within_policy(
            model, each.role, term=each.max_term, comment=True, to_oneself=to_oneself
        )
    for each in grants:
        broken += _offerable(model, caller, each, each.comment, to_oneself=user == caller)
    for each in grants:
        broken += rules.without_conflict(model, user, each.role, each.scope)
        _share(model, each, user)
        model.note("gives" if model.has_access(user) else "gives to a Blocked user")
    refuse(broken)
    model.note("joins")
    team.members.add(user)


def leave(model, caller, team, user):
    refuse(managing(model, caller, ()))
    model.note("leaves", user in team.members)
    team.members.discard(user)
    for grant in model.find("team_grant", team=team):
        model.note("before fan-out", user in grant.awaited_by)
        grant.awaited_by.discard(user)
        for each in model.find("assignment", team_grant=grant, user=user, status="Active"):
            model.note("takes", model.is_running(each))
            each.change(status="Revoked")


def grant_to_team(model, caller, team, role, scope, end, comment):
    what = {"team": team, "role": role, "scope": scope}
    new = TeamGrant(**what, end=end, comment=comment, awaited_by=set(team.members))
    refuse(
        unless(team.status == "Active", TEAM_ARCHIVED),
        unless(not model.running("team_grant", **what), DUPLICATE),
        _offerable(model, caller, new, comment, to_oneself=caller in team.members),
    )
    model.note("to members" if team.members else "to an empty team")
    model.add("team_grant", new)


def change_team_term(model, caller, team_grant, end, comment):
    refuse(
        managing(model, caller, team_grant.scope, _HIDDEN),
        unless(model.is_running(team_grant), NOT_ACTIVE),
        unless(end > model.now, INVALID),
    )
    old, shares = team_grant.end, model.running("assignment", team_grant=team_grant)
    if end > old:
        wanted = RoleInScope(role=team_grant.role, scope=team_grant.scope, end=end)
        to_oneself = caller in team_grant.team.members
        refuse(
            _offerable(model, caller, wanted, comment, to_oneself=to_oneself),
            *(rules.without_conflict(model, each.user, each.role, each.scope) for each in shares),
        )
    model.note(("extends" if end > old else "shortens") + " shares" * bool(shares), end != old)
    for each in team_grant, *shares:
        each.end = end
    team_grant.has_moved |= end != old


def revoke_from_team(model, caller, team_grant):
    if team_grant.status_at(model.now) == "Expired":
        raise Unspecified  # It can be revoked until its expiry has been recorded.
    refuse(
        managing(model, caller, team_grant.scope, _HIDDEN),
        unless(model.is_running(team_grant), NOT_ACTIVE),
    )
    model.note("takes" if model.running("assignment", team_grant=team_grant) else "revokes")
    model.note("before fan-out", team_grant.awaited_by)
    team_grant.status = "Revoked"


def fan_out(model, in_order):
    for each in model.find("assignment", status="Active"):
        if (grant := each.team_grant) and grant.status == "Revoked":
            each.change(status="Revoked")
            model.note("revokes a share")
    for grant in in_order(model.records["team_grant"]):
        for user in sorted(grant.awaited_by & grant.team.members):
            if not model.is_running(grant):
                continue
            if rules.without_conflict(model, user, grant.role, grant.scope):
                model.note("keeps a member out")
            else:
                _share(model, grant, user)
                model.note("gives a share")
        grant.awaited_by, grant.has_moved = set(), False


def _offerable(model, caller, grant, comment, *, to_oneself):
    term = grant.end - model.now
    return [
        *rules.offerable(model, caller, grant.role, grant.scope, grant.end),
        *rules.within_policy(model, grant.role, term=term, comment=comment, to_oneself=to_oneself),
    ]


def _share(model, grant, user):
    what = {"role": grant.role, "scope": grant.scope, "end": grant.end}
    model.add("assignment", Assignment(**what, user=user, team_grant=grant))
