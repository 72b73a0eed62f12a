"""Fan-out: the queued revokes and snapshots, a batch at a time."""

from collections.abc import Sequence
from datetime import timedelta

from pin_identity import telemetry
from pin_identity.domain.assignments import AssignmentStatus
from pin_identity.domain.audit import Actor, ActorType, RevokeReason
from pin_identity.services.jobs import team_fan_out, team_terms
from pin_identity.services.jobs.runner import Batch, Chore, ShouldStop, run_batch, run_chore
from pin_identity.services.write import dependents
from pin_identity.services.write.change import Change, changing
from pin_identity.store import assignments, fan_out, fan_out_turns, job_runs
from pin_identity.store.database import Database
from pin_identity.store.fan_out_turns import Turn, Urgency, Work
from pin_identity.store.job_runs import Job
from pin_identity.telemetry import Metric
from pin_identity_consumer.events import ChangeReason

# Every user's snapshot is sent again at this age. The topic keeps a week of records, so it always
# holds everyone, even if the relay is down for four days.
REFRESH_AGE = timedelta(days=3)
# A grant may have heard from chessboard just before a project was deleted, and commit just after.
# No request lives this long, so a recheck of the project after this time finds every such grant.
RECHECK_AFTER = timedelta(minutes=1)
_REFRESH_ROWS = 10_000
_RETRY_AFTER = timedelta(minutes=1)
_ROWS_IN_A_REQUEST = 500


def chores(db: Database, actor: Actor) -> dict[str, Chore]:
    """The chores that queue work which only the passing of time makes due."""

    def recheck_deleted_projects() -> None:
        with changing(db, actor) as change:
            dependents.of_deleted_projects(change)
            fan_out.recheck_deleted_scopes(db, after=RECHECK_AFTER)

    return {
        "recheck deleted projects": recheck_deleted_projects,
        "refresh old snapshots": lambda: fan_out.queue_stale(
            db, actor, age=REFRESH_AGE, limit=_REFRESH_ROWS
        ),
    }


def next_batch(db: Database, actor: Actor, *, limit: int, should_stop: ShouldStop) -> int:
    """One pass. It returns how many rows it took. A row that fails is put off for a minute.

    Teams' new grants come after the revokes, and have a small share while those are waiting.
    Republishing waits for both.
    """
    turns = fan_out_turns.due(db)
    only_repeats = all(turn.urgency is Urgency.REPEATS for turn in turns)
    taken = 0 if only_repeats else _run_turns(db, actor, turns, limit, should_stop)
    share = fan_out_turns.share_of_one_more(turns, limit=limit)
    taken += team_fan_out.next_turns(db, actor, limit=share, should_stop=should_stop)
    if turns and only_repeats and not taken:
        return _run_turns(db, actor, turns, limit, should_stop)
    return taken


def _run_turns(
    db: Database, actor: Actor, turns: Sequence[Turn], limit: int, should_stop: ShouldStop
) -> int:
    shared = fan_out_turns.shared_among(turns, limit=limit)
    batch: Batch[Work] = run_batch(
        db,
        actor,
        claim=lambda among: fan_out_turns.only(w.work_id for w in among) if among else shared,
        work=work,
        should_stop=should_stop,
    )
    if batch.error:
        telemetry.error("fan-out batch failed", batch.error)
        telemetry.emit({Metric.RELAY_ERRORS: 1})
    for row, cause in batch.failed_rows:
        telemetry.error("fan-out failed", cause, UserId=row.user_id)
        fan_out.postpone(db, row.work_id, _RETRY_AFTER)
    if batch.commits:
        job_runs.note(db, Job.FAN_OUT, actor.correlation_id)
        telemetry.emit({Metric.FAN_OUT_USERS: batch.users})
    return len(batch.claimed)


def start_on(db: Database, actor: Actor, work_ids: Sequence[int]) -> None:
    """Work the first of the rows that a request has just queued, so that they hold by its reply.

    The request has committed, so a failure here is only logged. The relay does whatever is left.
    """

    def first_batch() -> None:
        with changing(db, actor) as change:
            work(change, change.locks.claim(fan_out_turns.only(work_ids[:_ROWS_IN_A_REQUEST])))

    run_chore("start on fan-out", first_batch)


def work(change: Change, rows: Sequence[Work]) -> None:
    rows = _after_teams_archival(change, rows)
    named = [row.assignment_id for row in rows if row.assignment_id]
    found = assignments.find_all(change.db, named) if named else []
    active = {each.assignment_id: each for each in found if each.status is AssignmentStatus.ACTIVE}
    with_new_terms = {}
    for row in rows:
        change.actor = _actor_of(row)
        if row.assignment_id is None and row.reason != RevokeReason.TEAM_ARCHIVED:
            change.announce(row.user_id, row.reason, cause=row.cause)
            if row.reason == ChangeReason.ASSIGNMENT_TERM_CHANGED:
                with_new_terms[row.user_id] = change.actor
            continue
        if row.assignment_id and (assignment := active.pop(row.assignment_id, None)):
            change.revoke(assignment, row.reason)
        # Even if someone else has ended the assignment, their snapshot may still be unsent, and it
        # does not carry this cause. So the cause always gets a snapshot to travel with.
        change.announce(row.user_id, ChangeReason.REPUBLISHED, cause=row.cause)
    if with_new_terms:
        team_terms.copy_ends(change, with_new_terms)
    fan_out.remove(change.db, [row.work_id for row in rows])


def _after_teams_archival(change: Change, rows: Sequence[Work]) -> Sequence[Work]:
    """Revoke what archived teams gave. Return the rows but those that need another batch."""
    members = [row for row in rows if row.reason == RevokeReason.TEAM_ARCHIVED]
    if not members:
        return rows
    actors = {row.user_id: _actor_of(row) for row in members}
    unfinished = team_terms.revoke_from_archived_teams(change, actors)
    change.write_assignments()
    staying = {row.work_id for row in members if row.user_id in unfinished}
    return [row for row in rows if row.work_id not in staying]


def _actor_of(row: Work) -> Actor:
    """Each event continues the trace of the request that caused it."""
    return Actor(ActorType.SYSTEM, row.correlation_id, row.traceparent)
