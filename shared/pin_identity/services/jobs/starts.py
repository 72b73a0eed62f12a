"""Starting scheduled grants: each is granted as its sponsor could grant it at that moment.

A pass reads what is due, asks where its projects and groups belong, and only then takes locks. The
assignment and the scheduled grant's new status commit together, so a start happens exactly once.
"""

import re
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime
from uuid import UUID

from pin_identity import telemetry
from pin_identity.domain.assignments import Assignment
from pin_identity.domain.audit import Actor
from pin_identity.domain.authority import Caller
from pin_identity.domain.errors import Code, Refusal
from pin_identity.domain.schedules import Failure, ScheduledGrant, ScheduleStatus
from pin_identity.domain.scopes import PlacementAnswer, Scope, ScopeType
from pin_identity.services.jobs.runner import Batch, ShouldStop, run_batch
from pin_identity.services.placements import AskPlacement, ask_about
from pin_identity.services.write import schedules, sponsors
from pin_identity.services.write.change import Change
from pin_identity.services.write.grant import Order, make_grants
from pin_identity.store import database, dated_blocks, starts
from pin_identity.store.database import Database
from pin_identity.store.starts import DueStart
from pin_identity.telemetry import Metric
from pin_identity_consumer.decision import has_ended

BATCH_SIZE = 500
# A pass then goes on with the answers that it has, so a slow chessboard holds up little else.
_ASKING_SECONDS = 1.0

Answers = Mapping[Scope, PlacementAnswer]


def next_due(db: Database) -> datetime | None:
    """The earliest start that waits, also if it is overdue."""
    return starts.earliest(db)


def start_due(
    db: Database, actor: Actor, ask_placement: AskPlacement, should_stop: ShouldStop
) -> int:
    """Start or fail what is due, and return how many. What must wait is left for a later call."""
    first = next_due(db)
    if first is None or first > database.clock(db):
        return 0
    queues, done = [starts.COMPANY_WIDE, starts.PLACED], 0
    while True:
        done_before = done
        for queue in list(queues):
            if should_stop():
                return done
            if due := starts.due(db, queue, limit=BATCH_SIZE):
                asked_at = database.clock(db)
                answers, has_stalled = _ask(db, due, ask_placement)
                if has_stalled:
                    # Asking again in this call would make each batch of the other queue wait too.
                    queues.remove(queue)
                ready = [each for each in due if each.scope in answers]
                done += _start(db, actor, ready, answers, asked_at, should_stop) if ready else 0
        if done == done_before:
            return done


def _ask(
    db: Database, due: Sequence[DueStart], ask_placement: AskPlacement
) -> tuple[Answers, bool]:
    """Ask once about each scope. The starts in one that gets no answer are delayed.

    It also says whether the time ran out on a question that got no answer.
    """
    answers, deadline = {}, time.monotonic() + _ASKING_SECONDS
    for scope in dict.fromkeys(each.scope for each in due):
        answer = ask_about(scope, ask_placement)
        if scope.type is ScopeType.ORGANIZATION or not answer.failure:
            answers[scope] = answer
        else:
            starts.delay_all_in(db, scope)
        if time.monotonic() > deadline:
            return answers, scope not in answers
    return answers, False


def _start(
    db: Database,
    actor: Actor,
    ready: Sequence[DueStart],
    answers: Answers,
    asked_at: datetime,
    should_stop: ShouldStop,
) -> int:
    statuses: dict[UUID, ScheduleStatus] = {}

    def work(change: Change, rows: Sequence[ScheduledGrant]) -> None:
        ended = _grant(change, rows, answers, asked_at)
        schedules.save_starts(change, rows, ended)
        statuses.update({each.scheduled_grant_id: each.status for each in ended})

    batch: Batch[ScheduledGrant] = run_batch(
        db,
        actor,
        lock_first=lambda change: _lock_roles_and_catalogs(change, ready, answers),
        claim=lambda among: starts.still_waiting(
            [each.scheduled_grant_id for each in among or ready]
        ),
        work=work,
        should_stop=should_stop,
    )
    if batch.failed_rows:
        starts.delay(db, [row.scheduled_grant_id for row, _ in batch.failed_rows])
    _report(batch, statuses)
    return batch.rows_done


def _lock_roles_and_catalogs(change: Change, ready: Sequence[DueStart], answers: Answers) -> None:
    placements = [each.placement for each in answers.values() if each.from_catalog]
    for company_id in sorted({each.company_id for each in placements if each}):
        change.locks.catalog_for_grant(company_id)
    for role_id in sorted({each.role_id for each in ready}):
        change.locks.role_for_grant(role_id)


def _grant(
    change: Change, rows: Sequence[ScheduledGrant], answers: Answers, asked_at: datetime
) -> list[ScheduledGrant]:
    """Make the grants, and give back each row as Started or Failed."""
    now = change.now
    rights = sponsors.read(change, {_sponsor_of(row) for row in rows})
    leavers = dated_blocks.due_among(change.db, {row.user_id for row in rows}, now=now)

    outcomes: dict[UUID, Assignment | Refusal] = {}
    orders: dict[UUID, Order] = {}
    for row in rows:
        sponsor = rights[_sponsor_of(row)]
        if refusal := _obstacle(row, sponsor, leavers, now):
            outcomes[row.scheduled_grant_id] = refusal
        else:
            orders[row.scheduled_grant_id] = Order(
                schedules.wanted_grant(row, answers[row.scope], requested_at=asked_at),
                row.scope_organization_id,
                sponsor,
                schedules.actor_of_start(row, change.actor),
            )
    outcomes.update(zip(orders, make_grants(change, list(orders.values())), strict=True))
    return [_ended(row, outcomes[row.scheduled_grant_id], now) for row in rows]


def _sponsor_of(row: ScheduledGrant) -> sponsors.SponsorKey:
    return row.sponsor_user_id, row.scope_organization_id


def _obstacle(
    row: ScheduledGrant, sponsor: Caller, leavers: set[UUID], now: datetime
) -> Refusal | None:
    """What the grant's own rules would miss, or would tell less plainly.

    `leavers` are past their `block_at`, and count as Blocked even if that has not been recorded.
    """
    if not sponsor.access.status_now.has_access:
        return Refusal(Code.FORBIDDEN, "The sponsor is Blocked or Archived.")
    if row.user_id in leavers:
        return Refusal(Code.USER_STATUS, "A user who is Blocked cannot be given a role.")
    if has_ended(row.expires_at, now):
        return Refusal(Code.INVALID, "The term had ended before the grant could start.")
    return None


def _ended(row: ScheduledGrant, outcome: Assignment | Refusal, now: datetime) -> ScheduledGrant:
    if isinstance(outcome, Assignment):
        return row.started(outcome.assignment_id, now)
    # The rules speak of a caller, and at a start that is the sponsor.
    detail = re.sub(r"\b([Tt]he) caller\b", r"\1 sponsor", outcome.detail)
    return row.failed(Failure(code=outcome.code.value, detail=detail), now)


def _report(batch: Batch[ScheduledGrant], statuses: Mapping[UUID, ScheduleStatus]) -> None:
    if batch.error:
        telemetry.error("batch of starts failed", batch.error)
        telemetry.emit({Metric.DUE_WORK_ERRORS: 1})
    for row, cause in batch.failed_rows:
        ids = {"UserId": row.user_id, "ScheduledGrantId": row.scheduled_grant_id}
        telemetry.error("start failed", cause, **ids)
    committed = (row for commit in batch.commits for row in commit.rows)
    if counts := Counter(statuses[row.scheduled_grant_id] for row in committed):
        started, failed = counts[ScheduleStatus.STARTED], counts[ScheduleStatus.FAILED]
        telemetry.emit({Metric.STARTS: started, Metric.STARTS_FAILED: failed})
