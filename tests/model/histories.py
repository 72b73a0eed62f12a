"""Seeded histories, drawn on the model alone.

Steps drawn blindly are mostly refused, and seldom get as far as an approval or a review's close.
So each step is the best of several draws: the one whose outcome the histories have had least often.
"""

import pickle
from collections import Counter
from functools import cache
from inspect import signature
from itertools import cycle
from math import inf
from random import Random
from typing import NamedTuple

from tests.model.arguments import Known, draw
from tests.model.model import DAY, KINDS, Model
from tests.model.operations import assignments, jobs, requests, reviews, schedules, teams
from tests.model.operations.rules import Refused, Unspecified
from tests.model.views import views

# How often each is wanted, beside the others. What cannot be undone is rare.
OPERATIONS = {
    assignments.grant: 2,
    assignments.revoke: 1,
    assignments.release: 0.5,
    assignments.change_term: 1,
    assignments.set_status: 0.3,
    assignments.set_block: 0.5,
    assignments.edit_role: 1,
    assignments.archive_role: 0.2,
    assignments.set_policy: 3,
    schedules.schedule: 3,
    schedules.cancel_schedule: 0.5,
    schedules.adopt_schedule: 0.5,
    teams.create_team: 2,
    teams.archive_team: 0.3,
    teams.join: 2,
    teams.leave: 0.7,
    teams.grant_to_team: 3,
    teams.change_team_term: 1,
    teams.revoke_from_team: 1,
    requests.make_eligible: 1.5,
    requests.adopt_eligibility: 0.5,
    requests.revoke_eligibility: 0.5,
    requests.ask: 3,
    requests.approve: 2,
    requests.deny: 0.5,
    requests.cancel_request: 0.5,
    reviews.open_review: 2,
    reviews.decide: 1,
    reviews.close_review: 0.5,
    jobs.run_expiry: 1,
    jobs.run_due_work: 1,
    jobs.run_relay: 2,
}
_DRAWS = 60
_WEIGHT_OF_NO_CHANGE = 0.15
_CHANCE_OF_WAITING = 0.1
_CHANCE_OF_RELAYING = 0.12


class Step(NamedTuple):
    name: str
    arguments: dict
    refusals: tuple
    """The service must give one of these, or accept if there are none."""
    model: Model
    """As it is after the step, at the step's instant."""

    @property
    def outcomes(self):
        if self.refusals:
            return [(self.name, self.refusals[0])]
        return [(self.name, note) for note in sorted(self.model.notes) or [None]]

    def __str__(self):
        said = ", ".join(f"{name}={value}" for name, value in self.arguments.items())
        days, moments = divmod(self.model.now, DAY)
        result = " or ".join(self.refusals) or ", ".join(sorted(self.model.notes))
        return f"day {days} + {moments}: {self.name}({said}) {result}"


def histories(*, seed, length):
    """They go on without end, and every other one is in a strict company."""
    random, seen = Random(seed), Counter()
    return (_history(random, seen, length, strict=strict) for strict in cycle([False, True]))


def _history(random, seen, length, *, strict):
    steps, model = [], Model(strict=strict)
    while len(steps) < length:
        before = _at_the_next_instant(model, random)
        saved = pickle.dumps(before)  # Loading this is much quicker than `deepcopy`.
        wanted = random.choices(list(OPERATIONS), k=_DRAWS)
        if random.random() < _CHANCE_OF_RELAYING:
            wanted = [jobs.run_relay]
        tried = ((_try(each, before, saved, random), OPERATIONS[each]) for each in wanted)
        drawn = [(step, weight) for step, weight in tried if step]
        if drawn:
            step, _ = min(drawn, key=lambda pair: _staleness(*pair, seen) * random.uniform(1, 2))
            seen.update(step.outcomes)
            steps.append(step)
            model = step.model
    return steps


def _staleness(step, weight, seen):
    times = min(seen[outcome] for outcome in step.outcomes)
    return (times + 0.2) / (weight if step.model.notes else _WEIGHT_OF_NO_CHANGE)


def _at_the_next_instant(model, random):
    """Audit events are ordered by their instants, so each step has one of its own.

    Now and then that is exactly when something ends, starts or is due.
    """
    model = pickle.loads(pickle.dumps(model))
    records = [each for kind in KINDS for each in model.records[kind]]
    instants = [getattr(each, name, inf) for each in records for name in ("start", "end", "due")]
    ahead = sorted({at for at in [*instants, *model.block_at.values()] if model.now < at < inf})
    waits = ahead and random.random() < _CHANCE_OF_WAITING
    model.now, model.notes = random.choice(ahead[:6]) if waits else model.now + 1, set()
    return model


def _try(operation, before, saved, random):
    """The step that some arguments make of this operation, or `None` if they make none."""
    names = _parameters(operation)
    if not all(before.records[name] for name in names if name in KINDS):
        return None
    arguments = draw([name for name in names if name != "in_order"], before, random)
    model = pickle.loads(saved)
    try:
        _apply(operation, model, arguments, in_order=list)
        if "in_order" in names:
            other = pickle.loads(saved)
            _apply(operation, other, arguments, in_order=reversed)
            if _in_any_order(other) != _in_any_order(model):
                return None
    except Unspecified:
        return None
    except Refused as refused:
        return Step(operation.__name__, arguments, refused.args, before)
    return Step(operation.__name__, arguments, (), model)


def _apply(operation, model, arguments, *, in_order):
    given = {
        name: model.records[value.kind][value.number] if isinstance(value, Known) else value
        for name, value in arguments.items()
    }
    if "in_order" in _parameters(operation):
        given["in_order"] = in_order
    operation(model, **given)


def _in_any_order(model):
    """All but the numbers of new assignments, which only tell in what order they were made."""
    return {
        kind: sorted(str(row | {"assignmentId": None}) for row in rows)
        for kind, rows in views(model).items()
    }


@cache
def _parameters(operation):
    return list(signature(operation).parameters)[1:]
