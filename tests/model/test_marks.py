"""Marks keep their promises in every order of the steps, and need each of their rules for that.

`pytest tests/model/test_marks.py -rP` prints each counterexample.
"""

import pytest

from tests.model.marks.product import MAX_LAG
from tests.model.marks.promises import (
    agreement,
    bound,
    no_needless_lag,
    settled,
    settled_by,
    statement,
)
from tests.model.marks.search import search
from tests.model.marks.state import Change, Rule, Scenario

pytestmark = pytest.mark.slow

ONE_ROLE = (("ann", "edit"),)
TWO_ROLES = (("ann", "edit"), ("ann", "approve"))
TWO_HOLDERS = (("ann", "edit"), ("bob", "edit"))
REVOKE, NARROW = Change("revoke", "edit", "ann"), Change("narrow", "edit")
WIDEN = Change("widen", "edit")
QUEUE_EDIT, QUEUE_APPROVE = (Change("queue a revoke", role, "ann") for _, role in TWO_ROLES)

SCENARIOS = {
    "a revoke": Scenario(ONE_ROLE, (REVOKE,), marks=2),
    "a queued revoke": Scenario(ONE_ROLE, (QUEUE_EDIT,), marks=2),
    "two queued revokes": Scenario(TWO_ROLES, (QUEUE_EDIT, QUEUE_APPROVE), marks=1),
    "two holders": Scenario(TWO_HOLDERS, (NARROW,), marks=1),
    "narrow and revoke": Scenario(TWO_ROLES, (NARROW, QUEUE_APPROVE), marks=1),
    "narrow and widen": Scenario(ONE_ROLE, (NARROW, WIDEN), marks=1),
    "a refresh": Scenario(ONE_ROLE, (Change("refresh", "edit"),), marks=1),
    "a named cache": Scenario(ONE_ROLE, (REVOKE,), marks=3, is_named=True),
    "a named cache and a role": Scenario(ONE_ROLE, (NARROW,), marks=3, is_named=True),
    # A mark prefers the smaller of two roles, which is the one that is narrowed second here.
    "a full mark": Scenario(
        (("ann", "edit"), ("bob", "approve")),
        (Change("narrow", "approve"), NARROW),
        marks=2,
        is_named=True,
        has_room_for_one_role=True,
    ),
}
# For each rule, a scenario that needs it, and the promise that breaks there without it.
NEEDED = {
    Rule.CLOCK_IS_READ_BEFORE_THE_QUEUES: ("a revoke", bound),
    Rule.QUEUES_ARE_READ_BEFORE_THE_OFFSETS: ("a revoke", bound),
    Rule.QUEUES_ARE_READ_IN_ONE_SNAPSHOT: ("a queued revoke", statement),
    Rule.MARKS_ARE_MADE_UNDER_ONE_LOCK: ("a named cache and a role", settled),
    Rule.MARKS_ACCOUNT_FOR_FAN_OUT: ("two holders", bound),
    Rule.ROWS_STAY_UNTIL_ACKNOWLEDGED: ("a revoke", statement),
    Rule.ACKNOWLEDGED_OFFSETS_ARE_RECORDED: ("a revoke", bound),
    Rule.WORK_KEEPS_THE_INSTANT_OF_ITS_CAUSE: ("a queued revoke", bound),
    Rule.JOINED_WORK_KEEPS_THE_EARLIEST_CAUSE: ("two queued revokes", bound),
    Rule.JOINED_WORK_KEEPS_EVERY_ROLE: ("narrow and revoke", bound),
    Rule.REFRESHES_HAVE_NO_CAUSE: ("a refresh", no_needless_lag),
    Rule.A_LISTED_ROLE_KEEPS_ITS_PLACE: ("a full mark", settled),
    Rule.ROLES_APPLY_ONLY_TO_OLDER_SNAPSHOTS: ("narrow and widen", agreement),
    Rule.A_CACHE_ADOPTS_ONLY_WHAT_IT_HAS_REACHED: ("a revoke", bound),
    Rule.A_NAMED_CACHE_WAITS_UNTIL_IT_IS_KNOWN: ("a named cache", settled_by),
    Rule.A_RECEIPT_NAMES_THE_ADOPTED_MARK: ("a named cache", settled),
    Rule.DELIVERY_ASKS_FROM_AFTER_THE_COMMIT: ("a named cache", settled),
}


@pytest.mark.parametrize("scenario", SCENARIOS.values(), ids=SCENARIOS)
def test_every_order_of_the_steps_keeps_every_promise(scenario):
    promises = [statement, bound, agreement, no_needless_lag]
    if scenario.is_named:
        promises += [settled, settled_by]

    states, product, counterexample = search(scenario, promises)

    assert counterexample is None
    # A cache that never answered, or a change that never settled, would keep the promises too.
    assert any(True in product.answers(state, "ann", "edit", at=MAX_LAG / 2) for state in states)
    if scenario.is_named:
        assert any(state.settled and state.receipts for state in states)
    print(f"{len(states)} states")


@pytest.mark.parametrize("rule", Rule, ids=lambda rule: rule.name.lower())
def test_a_promise_breaks_without_the_rule(rule):
    name, promise = NEEDED[rule]
    counterexample = search(SCENARIOS[name], [promise], off=rule).counterexample
    assert counterexample
    print(*counterexample, sep="\n")


def test_widening_a_role_again_undoes_its_narrowing_for_a_holder_who_was_revoked_meanwhile():
    """This is a limit of the promises. A mark lists what a role allows at that moment.

    Ann never gets the permission back, but her bound runs from the revoke, not from the narrowing.
    """
    scenario = Scenario(ONE_ROLE, (NARROW, REVOKE, WIDEN), marks=1)
    assert "commit: widen edit" in search(scenario, [bound]).counterexample
