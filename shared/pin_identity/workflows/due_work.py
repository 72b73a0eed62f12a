"""One run of the job that does what time has made due: the steps in `due_steps`.

A schedule fires at any second of its minute, so two runs can begin two minutes apart. A run
therefore stays while a start or a dated block is due within that time, until a newer run takes
over. Overlap does no harm, since every step claims its rows under locks.
"""

import time
from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextvars import copy_context
from datetime import datetime, timedelta

from pin_identity.domain.resource import Resource
from pin_identity.services.jobs.runner import ShouldStop, run_chore
from pin_identity.store import database, job_runs, rewind
from pin_identity.store.database import Database
from pin_identity.store.job_runs import Job
from pin_identity.workflows.due_steps import CHORES, TIMED, Means, Step, Timed

LOOK_AHEAD = timedelta(minutes=2)
LONGEST_RUN = timedelta(seconds=150)
# A chore with more to do goes on in the next run, so that the chores after it get their turn.
_CHORE_SECONDS = 30
# How often a run that stays looks for something new, or tries again what it could not do.
_POLL_SECONDS = 1.0


class DueWorkResult(Resource):
    done: dict[str, int]
    failed_steps: list[str]


def one_pass(means: Means, should_stop: ShouldStop) -> DueWorkResult:
    """Do all that is due now, one step after another."""
    worker = _Worker(means, should_stop)
    worker.do_timed()
    worker.do_chores(seconds_each=float("inf"))
    return _result(worker)


def stay(means: Means, chore_means: Means, should_stop: ShouldStop) -> DueWorkResult:
    """The chores get a thread and a connection of their own, so that none can delay a start."""
    db, run_id = means.db, means.actor.correlation_id
    timed, side = _Worker(means, should_stop), _Worker(chore_means, should_stop)
    if not timed.must_stop():
        job_runs.note(db, Job.DUE_WORK, run_id)
        with ThreadPoolExecutor(max_workers=1) as thread:
            chores = thread.submit(copy_context().run, side.do_chores, _CHORE_SECONDS)
            timed.do_timed()
            while not (timed.must_stop() or _is_replaced(db, run_id)) and _wait(db, chores):
                timed.do_timed()
        chores.result()
    return _result(timed, side)


class _Worker:
    """Runs steps on one connection. A step that fails is logged, and stops no other."""

    def __init__(self, means: Means, should_stop: ShouldStop) -> None:
        self._means, self._should_stop = means, should_stop
        self.done = Counter[str]()
        self.failed = set[str]()

    def must_stop(self) -> bool:
        """What is due in a rewound database may have been cancelled, or done and undone."""
        return self._should_stop() or rewind.is_closed(self._means.db)

    def do_timed(self) -> None:
        """A step gives way when something falls due for an earlier one. Then all begin again."""
        db, must_repeat = self._means.db, True
        while must_repeat and not self.must_stop():
            earlier = _Earlier(db)
            for name, timed in TIMED.items():
                self._run(name, timed.step, earlier.fell_due)
                earlier.steps.append(timed)
            must_repeat = earlier.has_interrupted

    def do_chores(self, seconds_each: float) -> None:
        for name, step in CHORES.items():
            self._run(name, step, _after(seconds_each))

    def _run(self, name: str, step: Step, gives_way: ShouldStop) -> None:
        def work() -> None:
            if not self.must_stop():
                self.done[name] += step(self._means, lambda: self.must_stop() or gives_way())

        if not run_chore(name, work):
            self.failed.add(name)


class _Earlier:
    """The timed steps that have had their turn in this round."""

    def __init__(self, db: Database) -> None:
        self._db, self._began_at = db, database.clock(db)
        self.steps: list[Timed] = []
        self.has_interrupted = False

    def fell_due(self) -> bool:
        """What was due before the round is left out: it is stuck, and must not hold up the rest."""
        for timed in self.steps:
            due = timed.next_due(self._db)
            if due and self._began_at < due <= database.clock(self._db):
                self.has_interrupted = True
        return self.has_interrupted


def _wait(db: Database, chores: Future[None]) -> bool:
    """Wait until it is time to look again, or return false if there is no reason to stay."""
    due, now = _next_due(db), database.clock(db)
    if due is None or due - now > LOOK_AHEAD:
        return not wait([chores], timeout=_POLL_SECONDS).done
    seconds = (due - now).total_seconds()
    time.sleep(seconds if 0 < seconds < _POLL_SECONDS else _POLL_SECONDS)
    return True


def _next_due(db: Database) -> datetime | None:
    return min(filter(None, (timed.next_due(db) for timed in TIMED.values())), default=None)


def _is_replaced(db: Database, run_id: str) -> bool:
    newest = job_runs.newest(db).get().get(Job.DUE_WORK)
    return newest is not None and newest.run_id != run_id


def _after(seconds: float) -> ShouldStop:
    deadline = time.monotonic() + seconds
    return lambda: time.monotonic() >= deadline


def _result(*workers: _Worker) -> DueWorkResult:
    return DueWorkResult(
        done={name: sum(each.done[name] for each in workers) for name in (*TIMED, *CHORES)},
        failed_steps=sorted(name for each in workers for name in each.failed),
    )
