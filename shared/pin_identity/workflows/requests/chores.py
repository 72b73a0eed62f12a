"""The job's part: recording what has run out, and telling of sponsors who have lapsed.

A request lapses and an eligibility expires at its instant, so no access depends on these.
"""

from collections.abc import Sequence
from datetime import datetime

from pin_identity import telemetry
from pin_identity.domain.access_requests import AccessRequest
from pin_identity.domain.audit import Actor, EventType
from pin_identity.services.jobs.runner import Batch, ShouldStop, run_batch
from pin_identity.services.placements import AskPlacement
from pin_identity.services.write.change import Change, changing
from pin_identity.store import database
from pin_identity.store.database import Database
from pin_identity.telemetry import Metric
from pin_identity.workflows.notices import lapsed_sponsors
from pin_identity.workflows.requests import eligibility_store, records, request_store

_BATCH_ROWS = 500


def lapse_due(db: Database, actor: Actor, should_stop: ShouldStop) -> int:
    """Record lapsed requests, then expired eligibilities, and return how many of both."""
    now, done = database.clock(db), 0
    after = None
    # Each batch goes on past the last, so a row that is busy or fails is left to the next run.
    while not should_stop() and (batch := _lapse_batch(db, actor, now, after, should_stop)).claimed:
        done, after = done + batch.rows_done, batch.claimed[-1]
    while not should_stop() and (expired := _expire_batch(db, actor, now)):
        done += expired
    return done


def tell_of_lapsed_sponsors(
    db: Database, ask_placement: AskPlacement, should_stop: ShouldStop
) -> int:
    return lapsed_sponsors.tell_of(db, ask_placement, should_stop, lapsed_sponsors.ELIGIBILITIES)


def _lapse_batch(
    db: Database, actor: Actor, now: datetime, after: AccessRequest | None, should_stop: ShouldStop
) -> Batch[AccessRequest]:
    def work(change: Change, rows: Sequence[AccessRequest]) -> None:
        records.close(change, [(row, row.as_of(now)) for row in rows])

    batch: Batch[AccessRequest] = run_batch(
        db,
        actor,
        claim=lambda among: request_store.overdue(
            now=now, limit=_BATCH_ROWS, after=after, among=among
        ),
        work=work,
        should_stop=should_stop,
    )
    for row, cause in batch.failed_rows:
        telemetry.error("lapse failed", cause, UserId=row.user_id, AccessRequestId=row.request_id)
    if batch.error:
        telemetry.emit({Metric.DUE_WORK_ERRORS: 1})
    return batch


def _expire_batch(db: Database, actor: Actor, now: datetime) -> int:
    with changing(db, actor) as change:
        overdue = eligibility_store.claim_overdue(db, now=now, limit=_BATCH_ROWS)
        expired = [each.as_of(now) for each in overdue]
        for old, new in zip(overdue, expired, strict=True):
            change.record(records.of_eligibility(EventType.ELIGIBILITY_REVOKED, old, new, None))
        if expired:
            eligibility_store.update(db, expired)
    return len(expired)
