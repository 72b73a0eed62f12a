"""Seeded histories run on the service and on the model, which must agree after every step.

`PIN_TEST_HISTORIES=200` runs more of them, and `PIN_TEST_SEED=2` others.
"""

import os
from collections import defaultdict
from itertools import chain, islice

import pytest

from tests.model.clock import stopped_clock
from tests.model.comparisons import Comparisons
from tests.model.driver import Driver
from tests.model.histories import OPERATIONS, histories

HISTORIES = int(os.environ.get("PIN_TEST_HISTORIES", "5"))
SEED = int(os.environ.get("PIN_TEST_SEED", "35"))
STEPS = 90
_MOST_EXTRA = 20
# Each operation must succeed, and these must occur. The default seed needs no extra history for it.
REACHED = {
    "set_status": {"Blocked", "unblocks", "Archived", "ends what names it"},
    "revoke": {"takes a member's share"},
    "archive_team": {"ends what names it"},
    "join": {"gives"},
    "leave": {"takes", "before fan-out"},
    "change_team_term": {"extends shares", "shortens shares"},
    "revoke_from_team": {"takes", "before fan-out"},
    "ask": {"waits", "is approved at once", "extends"},
    "approve": {"by a manager", "by a named approver"},
    "close_review": {"revoked an assignment"},
    "run_relay": {"gives a share", "keeps a member out", "revokes a share"},
    "run_due_work": {
        "starts",
        "fails a start",
        "fails a start for its sponsor",
        "blocks a leaver",
        "lapses a request",
        "revoked an assignment",
        "spared an assignment",
    },
}


@pytest.mark.slow
@pytest.mark.timeout(120 + 15 * HISTORIES)
def test_the_service_and_its_consumers_agree_with_the_model(service):
    followed = []
    with stopped_clock(service) as clock:
        for steps in islice(histories(seed=SEED, length=STEPS), HISTORIES + _MOST_EXTRA):
            follow(service, clock, steps)
            followed.append(steps)
            if len(followed) >= HISTORIES and not not_reached(followed):
                break
    assert not_reached(followed) == []


def not_reached(drawn):
    done = defaultdict(set)
    for step in chain(*drawn):
        done[step.name] |= step.model.notes
    idle = [each.__name__ for each in OPERATIONS if not done[each.__name__]]
    return idle + [f"{name}: {note}" for name in REACHED for note in REACHED[name] - done[name]]


def follow(service, clock, steps):
    strict = steps[0].model.strict
    driver = Driver(service, clock, strict=strict)
    comparisons = Comparisons(driver, strict=strict)
    taken = []
    try:
        for step in steps:
            taken.append(step)
            driver.take(step)
            comparisons.after(step)
        comparisons.at_the_end()
    except AssertionError as error:
        error.add_note("\n".join(map(str, [f"strict={strict}", *taken])))
        raise
    driver.run_job("run_relay")  # The jobs serve all companies, so leave nothing for the next.
