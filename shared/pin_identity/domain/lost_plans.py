"""Keeping a rewound database's plans from giving back what was taken. This too only takes away.

A plan is something in the backup that gives access later: a scheduled grant, a Pending request, or
a team's grant that has yet to reach a member. The lost database may have carried it out and then
revoked the result. Carried out again, it makes an assignment with a new id. So here assignments
are compared by what they give, and not by their ids.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple
from uuid import UUID

from pin_identity.domain.access import outlasts
from pin_identity.domain.assignments import Assignment, AssignmentStatus
from pin_identity.domain.recovery import Case, Decisions, Plan, PlanKind, Verdict, with_access
from pin_identity_consumer.decision import has_ended
from pin_identity_consumer.events import ActiveAssignment


class LostSpan(NamedTuple):
    last_trace_at: datetime
    """The newest instant that the topic shows of the lost database."""
    noticed_at: datetime
    """The lost database may have worked on until then, with nothing reaching the topic."""


class Gift(NamedTuple):
    """What an assignment gives a user, and through which team's grant."""

    role_code: str
    place_id: UUID | None
    """The group or the project. None is the whole company."""
    team_grant_id: UUID | None


class Repeat(NamedTuple):
    """A plan that a job carried out after the restore, before anyone knew of the loss."""

    assignment_id: UUID
    at: datetime
    was_due: bool
    """Whether the lost database's job should have done it."""
    is_extension: bool
    end_before: datetime | None


class Vanished(NamedTuple):
    """An assignment that one lost snapshot has, and the next does not."""

    last_seen_in: UUID
    gone_at: datetime


class TeamSighting(NamedTuple):
    team_grant_id: UUID
    seen_at: datetime
    is_held: bool
    expires_at: datetime | None


def vanished(case: Case, verdict: Verdict) -> dict[UUID, Vanished]:
    """By id, the assignments that ended in the lost span, and that the verdict does not name."""
    named, found = {held.assignment_id for held in verdict.revoke}, {}
    for earlier, later in pairwise(with_access(case.lost)):
        for id_ in earlier.assignment_ids - later.assignment_ids - named:
            found[id_] = Vanished(earlier.event_id, later.occurred_at)
    return found


def taken(
    case: Case, verdict: Verdict, gone: Sequence[tuple[ActiveAssignment, datetime]]
) -> set[Gift]:
    """What the topic shows as revoked or shortened. `gone` has what vanished, and when."""
    revoked = {_of_stored(held) for held in verdict.revoke}
    revoked |= {_of_listed(each) for each, at in gone if not has_ended(each.expires_at, at)}
    given_again = {_of_listed(each) for each in case.newest_held}
    return (revoked - given_again) | {_of_stored(held) for held, _ in verdict.shorten}


def to_end(
    plans: Sequence[Plan], case: Case, verdict: Verdict, taken: Collection[Gift]
) -> list[Plan]:
    """A request for what the lost database went on to give has been answered, so it ends too.

    A team's grant is left to reach only a member whom the topic last shows to hold it. If it never
    reached another, it may have been revoked first, or they may have left.
    """
    from_teams = {each.team_grant_id for each in case.newest_held}
    given = {_of_listed(each) for each in (*verdict.lost_grants, *verdict.lost_extensions)}

    def must_end(plan: Plan) -> bool:
        if plan.kind is PlanKind.TEAM_GRANT:
            return plan.id not in from_teams
        gift = Gift(plan.role_code, plan.place_id, None)
        is_answered = plan.kind is PlanKind.REQUEST and gift in given
        return plan.was_due or is_answered or gift in taken

    return [plan for plan in plans if must_end(plan)]


def without_awaited(verdict: Verdict, plans: Sequence[Plan]) -> Verdict:
    """Access from a team is not lost if its grant is still on its way to the member."""
    awaited = {plan.id for plan in plans}
    lost = [each for each in verdict.lost_team_access if each.team_grant_id not in awaited]
    return verdict._replace(lost_team_access=lost)


def without_repeats(decisions: Decisions, repeats: Sequence[Repeat]) -> Decisions:
    """A start that has extended an assignment again is nobody's decision."""
    repeated = {(each.assignment_id, each.at) for each in repeats}
    return decisions._replace(extended_at=dict(decisions.extended_at.items() - repeated))


def undoing(
    repeats: Sequence[Repeat],
    case: Case,
    verdict: Verdict,
    taken: Collection[Gift],
    extended_at: Mapping[UUID, datetime],
    now: datetime,
) -> Verdict:
    """Add to a verdict that a repeat gives no more than the topic last shows the user to hold."""
    judged = {held.assignment_id for held in (*verdict.revoke, *(s[0] for s in verdict.shorten))}
    running = {held.assignment_id: held for held in case.assignments if _is_running(held, now)}
    last_held = {_of_listed(each): each for each in case.newest_held}
    revoke, shorten, replaced = list(verdict.revoke), list(verdict.shorten), set()
    for repeat in repeats:
        held = running.get(repeat.assignment_id)
        if held is None or held.assignment_id in judged:
            continue
        if extended_at.get(held.assignment_id, repeat.at) > repeat.at:
            continue  # Someone has extended it since, and has had the last word.
        if seen := last_held.get(_of_stored(held)):
            end = seen.expires_at
            replaced.add(seen.assignment_id)
        elif repeat.was_due or _of_stored(held) in taken:
            end = repeat.end_before if repeat.is_extension else now
        else:
            continue
        if end and not outlasts(end, held.expires_at):
            judged.add(held.assignment_id)
            if has_ended(end, now):
                revoke.append(held)
            else:
                shorten.append((held, end))

    def still_lost(lost: Sequence[ActiveAssignment]) -> list[ActiveAssignment]:
        return [each for each in lost if each.assignment_id not in replaced]

    return verdict._replace(
        revoke=revoke,
        shorten=shorten,
        lost_grants=still_lost(verdict.lost_grants),
        lost_team_access=still_lost(verdict.lost_team_access),
    )


def team_sightings(
    case: Case, verdict: Verdict, taken: Collection[Gift], span: LostSpan
) -> Iterator[TeamSighting]:
    """A grant that should have reached the user, and did not, counts as taken from them."""
    showing = with_access(case.lost)
    seen_at = showing[-1].occurred_at if showing else span.last_trace_at
    held = {each.team_grant_id: each.expires_at for each in case.newest_held}
    lost = {gift.team_grant_id for gift in (*taken, *map(_of_stored, verdict.revoke))}
    lost |= {plan.id for plan in verdict.ended_plans if plan.kind is PlanKind.TEAM_GRANT}
    for id_ in filter(None, {*held, *lost}):
        yield TeamSighting(id_, seen_at, id_ in held, held.get(id_))


def _is_running(held: Assignment, now: datetime) -> bool:
    return held.status is AssignmentStatus.ACTIVE and not held.is_overdue(now)


def _of_stored(held: Assignment) -> Gift:
    place_id = held.scope_project_id or held.scope_project_group_id
    return Gift(held.role_code, place_id, held.team_grant_id)


def _of_listed(listed: ActiveAssignment) -> Gift:
    place_id = listed.scope_ids.project_id or listed.scope_ids.project_group_id
    return Gift(listed.role_code, place_id, listed.team_grant_id)
