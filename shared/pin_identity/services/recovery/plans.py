"""The part of mending that keeps the backup's plans from giving access back."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from uuid import UUID

from pin_identity.domain import lost_plans, recovery
from pin_identity.domain.audit import RevokeReason
from pin_identity.domain.directory import User, UserStatus
from pin_identity.domain.errors import Code, Refusal
from pin_identity.domain.lost_plans import LostSpan
from pin_identity.domain.recovery import COMMENT, Case, Plan, PlanKind, Verdict
from pin_identity.domain.schedules import ScheduleStatus
from pin_identity.services.write import dependents, schedules
from pin_identity.services.write.change import Change
from pin_identity.store import database, rewind, team_fan_out, team_grants, team_members
from pin_identity.store import schedules as stored_schedules
from pin_identity.store.database import Database
from pin_identity.store.recovery import decisions, lost_snapshots, lost_teams, plans
from pin_identity_consumer.marks import FOREVER

_WAS_DUE = (
    "It was due in a span that the database has lost, where it may have been cancelled, or started "
    "and revoked. Grant the role again if it is still wanted."
)
_NEVER_ARRIVED = (
    "It was on its way in a span that the database has lost, and the topic does not show that the "
    "member kept it. Remove the member and add them again if it is still wanted."
)


def lost_span(db: Database, recovery_id: UUID, last_mark_at: datetime | None) -> LostSpan:
    """If the topic shows nothing lost, its last trace is from before any plan was made."""
    _, newest = lost_snapshots.count(db, recovery_id)
    last_trace_at = max(filter(None, (newest, last_mark_at)), default=FOREVER)
    return LostSpan(last_trace_at, rewind.noticed_at(db) or database.clock(db))


def judge_all(
    db: Database, recovery_id: UUID, cases: Mapping[UUID, Case], span: LostSpan, now: datetime
) -> dict[UUID, Verdict]:
    """Judge these users with their plans, and note what their snapshots show of teams' grants."""
    decided = decisions.about_users(db, cases.keys())
    waiting, repeats = plans.waiting(db, cases.keys(), span), plans.repeats(db, cases.keys(), span)
    decided = lost_plans.without_repeats(decided, [r for each in repeats.values() for r in each])
    verdicts = {user_id: recovery.judge(case, decided, now) for user_id, case in cases.items()}
    vanished = {id_: lost_plans.vanished(case, verdicts[id_]) for id_, case in cases.items()}
    gone = lost_snapshots.last_seen(db, recovery_id, vanished)

    sightings = {}
    for user_id, case in cases.items():
        verdict = verdicts[user_id]
        taken = lost_plans.taken(case, verdict, gone[user_id])
        # An archival ends every plan by itself.
        if verdict.status is not UserStatus.ARCHIVED:
            ending = lost_plans.to_end(waiting[user_id], case, verdict, taken)
            verdict = verdict._replace(ended_plans=ending)
        verdict = lost_plans.without_awaited(verdict, waiting[user_id])
        verdicts[user_id] = lost_plans.undoing(
            repeats[user_id], case, verdict, taken, decided.extended_at, now
        )
        sightings[user_id] = list(lost_plans.team_sightings(case, verdicts[user_id], taken, span))
    lost_teams.add(db, recovery_id, sightings)
    return verdicts


def end(change: Change, user: User, ending: Sequence[Plan]) -> None:
    """Their user is locked, so none of them can start or be approved meanwhile."""
    by_id = {plan.id: plan for plan in ending if plan.kind is PlanKind.SCHEDULED_GRANT}
    for row in stored_schedules.lock(change.db, by_id).get() if by_id else ():
        if row.status is not ScheduleStatus.SCHEDULED:
            continue
        if by_id[row.scheduled_grant_id].was_due:
            schedules.fail(change, row, Code.UNAVAILABLE, _WAS_DUE)
        else:
            schedules.cancel(change, row, RevokeReason.RECOVERED, COMMENT)
    if request_ids := [plan.id for plan in ending if plan.kind is PlanKind.REQUEST]:
        dependents.recovered_requests(change, request_ids)
    for plan in ending:
        if plan.kind is PlanKind.TEAM_GRANT:
            _keep_out(change, user, plan.id)


def _keep_out(change: Change, user: User, team_grant_id: UUID) -> None:
    """The grant then lists them, as it does those whom a limit or a conflict has kept out."""
    db, user_id = change.db, user.user_id
    (held,) = team_grants.hold(db, [team_grant_id], wait=True)
    team_fan_out.remove(db, team_grant_id, [user_id])
    refusals = {user_id: Refusal(Code.UNAVAILABLE, _NEVER_ARRIVED)}
    team_members.keep_out(db, held.grant, refusals, now=change.now)
