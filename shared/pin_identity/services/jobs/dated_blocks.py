"""Blocking leavers when their date comes.

A dated block takes access away, so it has no sponsor and nothing can refuse it. It needs no lock on
the company either: the last-manager guard stopped counting the user when the date was set.
"""

from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from pin_identity import telemetry
from pin_identity.domain.audit import Actor
from pin_identity.domain.directory import User
from pin_identity.services.jobs.runner import Batch, ShouldStop, repeat, run_batch
from pin_identity.services.write.users import carry_out_dated_blocks
from pin_identity.store import dated_blocks
from pin_identity.store.database import Database
from pin_identity.telemetry import Metric

BATCH_SIZE = 500


def next_due(db: Database) -> datetime | None:
    """The earliest date that has not been carried out, also if it is overdue."""
    return dated_blocks.earliest(db)


def block_due(db: Database, actor: Actor, should_stop: ShouldStop) -> int:
    """Carry out the dates that have come, and return how many. A busy user is left for later."""
    done = 0
    failed: set[UUID] = set()

    def one_pass() -> bool:
        nonlocal done
        due = dated_blocks.due(db, limit=BATCH_SIZE, but=failed)
        if not due:
            return False
        batch = _block(db, actor, due, should_stop)
        done += batch.rows_done
        failed.update(user.user_id for user, _ in batch.failed_rows)
        return bool(batch.claimed)

    repeat(one_pass, should_stop)
    return done


def _block(db: Database, actor: Actor, due: Sequence[UUID], should_stop: ShouldStop) -> Batch[User]:
    batch: Batch[User] = run_batch(
        db,
        actor,
        claim=lambda among: dated_blocks.still_due(
            [user.user_id for user in among] if among else due
        ),
        work=carry_out_dated_blocks,
        should_stop=should_stop,
    )
    if batch.error:
        telemetry.error("batch of dated blocks failed", batch.error)
        telemetry.emit({Metric.DUE_WORK_ERRORS: 1})
    for user, cause in batch.failed_rows:
        telemetry.error("dated block failed", cause, UserId=user.user_id)
    return batch
