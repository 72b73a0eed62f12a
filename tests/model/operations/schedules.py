"""Scheduled grants."""

from dataclasses import dataclass

from tests.model.model import Assignment, RoleInScope
from tests.model.operations import rules
from tests.model.operations.rules import DUPLICATE, INVALID, USER_STATUS, managing, refuse, unless

_HIDDEN, _NOT_WAITING = "IDENTITY_SCHEDULED_GRANT_NOT_FOUND", "IDENTITY_SCHEDULED_GRANT_NOT_WAITING"


@dataclass(eq=False, kw_only=True)
class Schedule(RoleInScope):
    status: str = "Scheduled"
    user: str
    start: int
    comment: str | None
    sponsor: str
    assignment: Assignment | None = None

    def status_at(self, _):
        return self.status


def schedule(model, caller, user, role, scope, start, end, comment):
    what = {"user": user, "role": role, "scope": scope, "start": start}
    new = Schedule(**what, end=end, comment=comment, sponsor=caller)
    refuse(
        unless(model.now < start < end, INVALID),
        unless(not model.find("schedule", **what, status="Scheduled"), DUPLICATE),
        _schedulable(model, caller, new),
    )
    model.note("schedules")
    model.add("schedule", new)


def cancel_schedule(model, caller, schedule):
    refuse(
        managing(model, caller, schedule.scope, _HIDDEN),
        unless(schedule.status == "Scheduled", _NOT_WAITING),
    )
    model.note("cancels")
    schedule.status = "Cancelled"


def adopt_schedule(model, caller, schedule):
    refuse(
        managing(model, caller, schedule.scope, _HIDDEN),
        unless(schedule.status == "Scheduled", _NOT_WAITING),
        _schedulable(model, caller, schedule),
    )
    model.note("changes the sponsor", schedule.sponsor != caller)
    schedule.sponsor = caller


def start_grants(model, in_order):
    for each in in_order(model.find("schedule", status="Scheduled")):
        if each.start > model.now:
            continue
        grant = each.user, each.role, each.scope, each.end
        if rules.grantable(model, each.sponsor, *grant, each.comment, extends=True):
            is_sponsored = rules.could_give(model, each.sponsor, each.scope, each.end)
            model.note("fails a start" if is_sponsored else "fails a start for its sponsor")
            each.status = "Failed"
        else:
            model.note("starts")
            each.status, each.assignment = "Started", rules.give(model, *grant)


def _schedulable(model, sponsor, wanted):
    """A grant's rules, but those about a block and a duplicate. Its term runs from its start."""
    user, role, start = wanted.user, wanted.role, max(wanted.start, model.now)
    return [
        *rules.offerable(model, sponsor, role, wanted.scope, wanted.end),
        *unless(model.users[user] != "Archived", USER_STATUS),
        *rules.within_policy(
            model, role, term=wanted.end - start, comment=wanted.comment, to_oneself=sponsor == user
        ),
        *rules.without_conflict(model, user, role, wanted.scope, at=start),
    ]
