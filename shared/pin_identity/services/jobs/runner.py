"""What every job shares: working a batch, repeating a pass in time, and running chores."""

import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Generic, NamedTuple
from uuid import UUID

from pin_identity import telemetry
from pin_identity.domain.audit import Actor
from pin_identity.services.write.change import Change, changing
from pin_identity.store.database import Database, Unreachable
from pin_identity.store.locks import Claim, R

ShouldStop = Callable[[], bool]
Chore = Callable[[], object]


class Commit(NamedTuple, Generic[R]):
    rows: Sequence[R]
    users: int
    """How many users got a new snapshot."""


@dataclass
class Batch(Generic[R]):
    """What became of one batch. Unless it has an `error`, it has one commit of all its rows."""

    claimed: Sequence[R] = ()
    commits: list[Commit[R]] = field(default_factory=list)
    error: Exception | None = None
    failed_rows: list[tuple[R, Exception]] = field(default_factory=list)
    """The rows that failed even when they were tried alone."""

    @property
    def rows_done(self) -> int:
        return sum(len(commit.rows) for commit in self.commits)

    @property
    def users(self) -> int:
        return sum(commit.users for commit in self.commits)


def run_batch(
    db: Database,
    actor: Actor,
    *,
    claim: Callable[[Sequence[R] | None], Claim[R]],
    work: Callable[[Change, Sequence[R]], None],
    should_stop: ShouldStop,
    lock_first: Callable[[Change], None] | None = None,
) -> Batch[R]:
    """Claim some rows with their users, and work on them, in one transaction.

    If that fails, the rows are tried again user by user, and a failing user's rows one by one, so
    that one bad row holds up no other. For those attempts `claim` is told which rows to take. An
    error that no row can be blamed for, such as a database that is down, is raised.
    `lock_first` takes the locks that come before users, such as those of the roles to grant.
    """
    batch = Batch[R]()

    def attempt(among: Sequence[R] | None) -> None:
        with changing(db, actor) as change:
            if lock_first:
                lock_first(change)
            rows = change.locks.claim(claim(among))
            if among is None:
                batch.claimed = rows
            if rows:
                work(change, rows)
        if rows:
            batch.commits.append(Commit(rows, len(change.announced)))

    try:
        attempt(None)
    except Exception as error:
        if not batch.claimed:
            raise
        batch.error = error
        batch.failed_rows = _retry_apart(batch.claimed, attempt, should_stop)
    return batch


def repeat(one_pass: Callable[[], object], should_stop: ShouldStop) -> None:
    """Run passes until one returns something false, or until it is time to stop.

    That is asked only between passes, so a pass that has begun is not interrupted.
    """
    while not should_stop() and one_pass():
        pass


def run_chore(name: str, chore: Chore) -> bool:
    """Run some side work of a job, and say whether it succeeded. A failure is only logged."""
    try:
        chore()
    except Exception as error:
        telemetry.error("chore failed", error, chore=name)
        return False
    return True


class Chores:
    """Side work that a long-running job does in rounds, with one chore between two of its passes.

    So neither a chore that fails nor one that is slow can stop the others, or the job's main work.
    """

    def __init__(
        self, chores: Mapping[str, Chore], *, pause: timedelta, on_failure: Callable[[], None]
    ) -> None:
        self._chores = chores
        self._pause = pause.total_seconds()
        self._on_failure = on_failure
        self._left_in_round = deque(chores)
        self._next_round = 0.0

    def run_next_if_due(self) -> None:
        if not self._left_in_round:
            if time.monotonic() < self._next_round:
                return
            self._left_in_round.extend(self._chores)
        name = self._left_in_round.popleft()
        if not run_chore(name, self._chores[name]):
            self._on_failure()
        # The pause runs from the end of a round, so that slow chores cannot take all the time.
        self._next_round = time.monotonic() + self._pause

    def finish_round(self) -> None:
        while self._left_in_round:
            self.run_next_if_due()


def _retry_apart(
    rows: Sequence[R], attempt: Callable[[Sequence[R]], None], should_stop: ShouldStop
) -> list[tuple[R, Exception]]:
    by_user: dict[UUID, list[R]] = {}
    for row in rows:
        by_user.setdefault(row.user_id, []).append(row)
    waiting, failed = deque(by_user.values()), []
    while waiting and not should_stop():
        part = waiting.popleft()
        try:
            attempt(part)
        except Unreachable:
            raise
        except Exception as error:
            if len(part) == 1:
                failed.append((part[0], error))
            else:
                waiting.extendleft([row] for row in reversed(part))
    return failed
