"""Eligibilities, and the requests that are made under them."""

from dataclasses import dataclass

from tests.model.model import ADMINISTRATOR, DAY, Assignment, Record, RoleInScope, covers
from tests.model.operations import rules
from tests.model.operations.rules import (
    FORBIDDEN,
    INVALID,
    Unspecified,
    managing,
    refuse,
    unless,
)

_HIDDEN, _NOT_ACTIVE = "IDENTITY_ELIGIBILITY_NOT_FOUND", "IDENTITY_ELIGIBILITY_NOT_ACTIVE"
_NO_REQUEST, _NOT_PENDING = "IDENTITY_REQUEST_NOT_FOUND", "IDENTITY_REQUEST_NOT_PENDING"
_NOT_ELIGIBLE = "IDENTITY_NOT_ELIGIBLE"
_COMMENT = "Every request has one."


@dataclass(eq=False, kw_only=True)
class Eligibility(RoleInScope):
    user: str | None
    team: Record | None
    max_term: int
    approvers: list | None
    """`None` if it needs no approval."""
    sponsor: str

    def status_at(self, now):
        return "Expired" if self.status == "Active" and self.end <= now else self.status

    def is_for(self, user):
        if self.team:
            return user in self.team.members
        return user != ADMINISTRATOR and self.user in (None, user)


@dataclass(eq=False, kw_only=True)
class Request(RoleInScope):
    """Its `end` is when it lapses."""

    status: str = "Pending"
    user: str
    term: int
    approvers: set
    assignment: Assignment | None = None

    def status_at(self, now):
        return "Lapsed" if self.status == "Pending" and self.end <= now else self.status


def make_eligible(model, caller, whom, role, scope, end, max_term, approvers):
    user, team = (None, whom) if isinstance(whom, Record) else (whom, None)
    what = {"user": user, "team": team, "role": role, "scope": scope, "end": end}
    new = Eligibility(**what, max_term=max_term, approvers=approvers, sponsor=caller)
    named = filter(None, [user, *(approvers or [])])
    refuse(
        may_sponsor(model, caller, new),
        unless(all(model.users[each] != "Archived" for each in named), rules.USER_STATUS),
        unless(not team or team.status == "Active", rules.TEAM_ARCHIVED),
    )
    model.note("a team" if team else "a user" if user else "everyone")
    model.add("eligibility", new)


def adopt_eligibility(model, caller, eligibility):
    refuse(_open_to(model, caller, eligibility), may_sponsor(model, caller, eligibility))
    model.note("changes the sponsor", eligibility.sponsor != caller)
    eligibility.sponsor = caller


def revoke_eligibility(model, caller, eligibility):
    refuse(_open_to(model, caller, eligibility))
    model.note("revokes")
    eligibility.status = "Revoked"


def ask(model, caller, role, scope, term):
    refuse(unless(model.can_act(caller), FORBIDDEN))
    working = _working(model, caller, role, scope, term)
    what = {"user": caller, "role": role, "scope": scope}
    request = Request(**what, term=term, end=model.now + 3 * DAY, approvers=set())
    if at_once := [each for each in working if each.approvers is None]:
        if len(working) > 1 and not model.policies[role].self_grant:
            raise Unspecified  # Another may be taken in place of one that would be a self-grant.
        model.note("is approved at once")
        _approve(model, request, at_once[0].sponsor, _end(model, at_once, term), approved=False)
    else:
        waiting = [each.status_at(model.now) for each in model.find("request", **what)]
        length = _end(model, working, term) - model.now
        refuse(
            unless("Pending" not in waiting, "IDENTITY_REQUEST_DUPLICATE"),
            rules.within_policy(model, role, term=length, comment=_COMMENT, to_oneself=False),
        )
        model.note("waits")
        request.approvers = {user for each in working for user in each.approvers} - {caller}
    model.add("request", request)


def approve(model, caller, request, shorter_term):
    term, scope = shorter_term or request.term, request.scope
    refuse(_decidable(model, caller, request), unless(term <= request.term, INVALID))
    working = _working(model, request.user, request.role, scope, term)
    end = _end(model, working, term)
    naming = [each for each in working if caller in (each.approvers or [])]
    if naming and not rules.could_give(model, caller, scope, end):
        model.note("by a named approver")
        _approve(model, request, naming[0].sponsor, end, approved=True)
    else:
        refuse(unless(model.manages(caller, scope), _NOT_ELIGIBLE))
        model.note("by a manager")
        _approve(model, request, caller, end, approved=True)


def deny(model, caller, request):
    refuse(_decidable(model, caller, request))
    model.note("denies")
    request.status = "Denied"


def cancel_request(model, caller, request):
    is_own = caller == request.user and model.can_act(caller)
    refuse(
        [] if is_own else managing(model, caller, request.scope, _NO_REQUEST),
        unless(request.status_at(model.now) == "Pending", _NOT_PENDING),
    )
    model.note("cancels")
    request.status = "Cancelled"


def lapse_requests(model):
    for each in model.find("request", status="Pending"):
        each.status = each.status_at(model.now)
        model.note("lapses a request", each.status == "Lapsed")


def may_sponsor(model, sponsor, eligibility):
    role, term = eligibility.role, eligibility.max_term
    to_oneself = eligibility.approvers is None and eligibility.is_for(sponsor)
    return [
        *rules.offerable(model, sponsor, role, eligibility.scope, eligibility.end),
        *rules.within_policy(model, role, term=term, comment=_COMMENT, to_oneself=to_oneself),
    ]


def _open_to(model, caller, eligibility):
    return [
        *managing(model, caller, eligibility.scope, _HIDDEN),
        *unless(model.is_running(eligibility), _NOT_ACTIVE),
    ]


def _decidable(model, caller, request):
    is_named = caller in request.approvers and model.can_act(caller)
    return [
        *([] if is_named else managing(model, caller, request.scope, _NO_REQUEST)),
        *unless(caller != request.user, FORBIDDEN),
        *unless(request.status_at(model.now) == "Pending", _NOT_PENDING),
    ]


def _working(model, user, role, scope, term):
    """The eligibilities that fit, and whose sponsors could give this now."""
    fitting = [
        each
        for each in model.running("eligibility", role=role)
        if each.is_for(user) and covers(each.scope, scope) and term <= each.max_term
    ]
    refuse(unless(fitting, _NOT_ELIGIBLE))
    working = [
        each
        for each in fitting
        if rules.could_give(model, each.sponsor, scope, _end(model, [each], term))
    ]
    refuse(unless(working, "IDENTITY_SPONSOR_LAPSED"))
    return working


def _end(model, eligibilities, term):
    """No term outlasts its eligibility."""
    end, *others = {min(model.now + term, each.end) for each in eligibilities}
    if others:
        raise Unspecified
    return end


def _approve(model, request, grantor, end, *, approved):
    grant = request.user, request.role, request.scope, end
    refuse(rules.grantable(model, grantor, *grant, _COMMENT, extends=True, approved=approved))
    request.status, request.assignment = "Approved", rules.give(model, *grant)
