"""How a run of the job of each minute takes its steps. The steps here are stand-ins."""

import threading
from datetime import timedelta

import pytest

from functions.run_due_work import app
from pin_identity.domain.errors import Invalid
from pin_identity.store import database
from pin_identity.workflows import due_work
from pin_identity.workflows.due_steps import Timed
from tests.support.service import context
from tests.support.waiting import eventually


class Appointment:
    """A timed step with one thing to do, at `due`."""

    def __init__(self):
        self.due, self.is_stuck = None, False
        self.is_done = threading.Event()

    def set(self, service, **offset):
        self.due = service.sql("SELECT clock_timestamp() AS now")[0]["now"] + timedelta(**offset)

    def step(self, means, should_stop):
        if self.is_stuck or not self.due or self.due > database.clock(means.db):
            return 0
        self.due = None
        self.is_done.set()
        return 1

    @property
    def timed(self):
        return Timed(self.step, lambda db: self.due)


@pytest.fixture
def steps(monkeypatch):
    def use(timed, chores=None):
        monkeypatch.setattr(due_work, "TIMED", timed)
        monkeypatch.setattr(due_work, "CHORES", chores or {})

    monkeypatch.setattr(due_work, "_POLL_SECONDS", 0.02)
    monkeypatch.setattr(due_work, "LONGEST_RUN", timedelta(seconds=20))
    return use


def tick(service):
    """Starts a run as the schedule does, and returns its future."""
    return service.start(lambda: app.run(service.environment, {}, context()))


def newest_run(service):
    return service.sql("SELECT run_id FROM identity.job_runs WHERE job = 'run_due_work'")


def fail(means, should_stop):
    raise RuntimeError("planted fault")


def test_a_run_stays_only_for_what_is_due_within_two_minutes(service, steps):
    start = Appointment()
    steps({"starts": start.timed})

    start.set(service, seconds=150)
    assert tick(service).result(10)["done"] == {"starts": 0}
    start.set(service, seconds=100)
    assert service.due_work()["done"] == {"starts": 0}
    start.set(service, seconds=0.3)
    assert tick(service).result(10)["done"] == {"starts": 1}
    with pytest.raises(Invalid):
        app.run(service.environment, {"stays": False}, context())


def test_a_run_that_stays_leaves_for_a_newer_one_but_not_for_a_single_pass(service, steps):
    start = Appointment()
    steps({"starts": start.timed})
    start.set(service, seconds=100)
    older = tick(service)
    first = eventually(lambda: newest_run(service))

    service.due_work()
    assert newest_run(service) == first
    newer = tick(service)

    assert older.result(10)["done"] == {"starts": 0}
    start.set(service)
    assert newer.result(10)["done"] == {"starts": 1}


def test_neither_a_chore_that_hangs_nor_a_step_that_fails_delays_a_start(service, steps, logged):
    start, is_hanging = Appointment(), threading.Event()

    def hang(means, should_stop):
        with means.db.transaction():
            is_hanging.set()
            return int(start.is_done.wait(10))

    steps(
        {"blocks": Timed(fail, lambda db: None), "starts": start.timed},
        {"lapses": fail, "reviews": hang},
    )
    run = tick(service)
    assert is_hanging.wait(10)
    start.set(service)

    result = run.result()

    assert result["done"] == {"blocks": 0, "starts": 1, "lapses": 0, "reviews": 1}
    assert result["failedSteps"] == ["blocks", "lapses"]
    assert logged.values(logged.metrics(), "identity_due_work_errors_total") == [2]


def test_a_long_chore_leaves_the_next_one_its_turn(service, steps, monkeypatch):
    def endless(means, should_stop):
        return int(eventually(should_stop))

    monkeypatch.setattr(due_work, "_CHORE_SECONDS", 0.05)
    steps({}, {"reviews": endless, "notices": lambda means, should_stop: int(not should_stop())})

    assert tick(service).result(10)["done"] == {"reviews": 1, "notices": 1}


def test_starts_give_way_to_a_block_that_falls_due_but_not_to_one_that_is_stuck(service, steps):
    block, asked_to_stop = Appointment(), []

    def starts(means, should_stop):
        if not (block.due or block.is_done.is_set()):
            block.set(service)
        asked_to_stop.append(should_stop())
        return 0

    steps({"blocks": block.timed, "starts": Timed(starts, lambda db: None)})
    assert service.due_work()["done"]["blocks"] == 1
    block.is_stuck = True
    block.set(service, minutes=-1)
    service.due_work()

    assert asked_to_stop == [True, False, False]


def test_a_rewind_stops_the_step_that_is_running_and_all_later_ones(service, steps):
    def rewind(means, should_stop):
        service.sql("INSERT INTO identity.rewind (sequence) VALUES (1)")
        return int(should_stop())

    steps({"blocks": Timed(rewind, lambda db: None)}, {"reviews": fail})

    assert service.due_work()["done"] == {"blocks": 1, "reviews": 0}
    before = service.dump()
    for result in (service.due_work(), tick(service).result(10)):
        assert (result["done"]["blocks"], result["failedSteps"]) == (0, [])
    assert service.dump() == before
