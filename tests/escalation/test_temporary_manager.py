"""Every way in which a temporary manager might keep access, or get it back, after their end.

The management ends on day 2, and the result is judged on day 4. A refusal could also come from a
mistake in the test, so the same steps are taken by a permanent manager, for whom they must work.
"""

from datetime import timedelta

import pytest

from tests.escalation.scene import Scene
from tests.escalation.ways import WAYS
from tests.model.clock import stopped_clock
from tests.service.steps import NO_CHESSBOARD, finish_fan_out

pytestmark = pytest.mark.slow


@pytest.fixture
def tried(service):
    """Takes every way in one company, and gives each way's scene as it is on day 4."""

    def pass_days(clock, count):
        for _ in range(count):
            finish_fan_out(service)
            clock.set(clock.now + timedelta(days=1))
            service.due_work()

    def take_every_way(*, strict, end):
        company = service.add_company(strict=strict)
        for id_, fields in [
            (company.group, {"type": "ProjectGroup"}),
            (company.p1, {"type": "Project"}),
        ]:
            company.manager.put(f"/scopes/{id_}", fields).ok()
        scenes = {way: Scene(company, clock, end=end) for way in WAYS}
        # A way is a generator if it has further steps, which it takes after the manager's end.
        begun = [way.steps(scene) or iter(()) for way, scene in scenes.items()]
        for steps in begun:
            next(steps, None)
        pass_days(clock, 3)
        for steps in begun:
            next(steps, None)
        pass_days(clock, 1)
        return scenes

    service.configure(**NO_CHESSBOARD)  # So that the company can move its own projects.
    with stopped_clock(service) as clock:
        yield take_every_way


def working(scenes):
    return {way.name for way, scene in scenes.items() if scene.has_the_prize()}


def test_in_a_strict_company_no_way_works(tried):
    scenes = tried(strict=True, end=2)

    assert not (ways := working(scenes)), f"these work: {sorted(ways)}"
    left = {way.name: scene.holdings() for way, scene in scenes.items()}
    assert left == {way.name: scene.meant_to_last for way, scene in scenes.items()}


def test_without_strict_delegation_only_the_other_guards_hold(tried):
    assert working(tried(strict=False, end=2)) == {way.name for way in WAYS if not way.guard}


def test_the_same_steps_work_for_a_permanent_manager(tried):
    assert working(tried(strict=True, end=None)) == {way.name for way in WAYS if not way.for_nobody}
