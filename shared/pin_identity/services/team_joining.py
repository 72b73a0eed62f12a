"""Joining and leaving a team, inside a change.

To join, call `ask_about_scopes` before the transaction, and `lock` inside it. Then lock the users,
read the grantor's rights, and call `join` for each user.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from uuid import UUID

from pin_identity.domain import limits
from pin_identity.domain.audit import EventType, RevokeReason
from pin_identity.domain.authority import Caller
from pin_identity.domain.directory import User, UserStatus
from pin_identity.domain.errors import Code, Refusal
from pin_identity.domain.scopes import PlacementAnswer, Scope
from pin_identity.domain.teams import (
    KeptOutReason,
    Member,
    Team,
    TeamEligibility,
    TeamGrant,
    of_member,
)
from pin_identity.services import teams
from pin_identity.services.placements import AskPlacement, ask_about
from pin_identity.services.write.change import Change
from pin_identity.services.write.grant import Order, WantedGrant, make_grants
from pin_identity.services.write.offers import Offer, check_offer
from pin_identity.store import team_assignments, team_fan_out, team_grants, team_members
from pin_identity.store import teams as stored_teams
from pin_identity.store.database import Database
from pin_identity.store.team_grants import HeldGrant
from pin_identity_consumer.decision import has_ended

Answers = Mapping[Scope, PlacementAnswer]


class TeamChanged(Refusal):
    """The team was given something in a scope that chessboard has not been asked about."""

    def __init__(self) -> None:
        super().__init__(Code.UNAVAILABLE, "The team's grants changed meanwhile. Try again.")


@dataclass
class LockedTeam:
    """A team with its grants and eligibilities. While it is locked, it can get no further ones."""

    team: Team
    grants: list[HeldGrant]
    eligibilities: list[TeamEligibility]
    answers: Answers


def ask_about_scopes(db: Database, team_id: UUID, ask_placement: AskPlacement) -> Answers:
    """Ask where each scope of the team's grants and eligibilities belongs.

    Once chessboard has failed, it is not asked again: each wait could take seconds.
    """
    answers: dict[Scope, PlacementAnswer] = {}
    failed = None
    for scope in {each.scope for each in _offers(db, team_id)}:
        answers[scope] = answer = failed or ask_about(scope, ask_placement)
        if answer.failure and (scope.project_id or scope.project_group_id):
            failed = answer
    return answers


def lock(change: Change, seen: Team, answers: Answers) -> LockedTeam:
    """Take the locks that come before users'. It raises `TeamChanged` if an answer is missing.

    Whoever adds a grant or an eligibility holds the team's lock. So either the join sees it and is
    judged by it, or its maker sees the new member.
    """
    db, team_id = change.db, seen.team_id
    change.locks.catalog_for_grant(seen.company_id)
    change.locks.team_alone(team_id)
    offers = _offers(db, team_id)
    if any(each.scope not in answers for each in offers):
        raise TeamChanged
    for role_id in sorted({each.role_id for each in offers}):
        change.locks.role_for_grant(role_id)
    grant_ids = sorted(each.team_grant_id for each in offers if isinstance(each, TeamGrant))
    for grant_id in grant_ids:
        change.locks.team_grant_shared(grant_id)
    # Any of them may have ended during those waits, so they are read again.
    held = team_grants.hold(db, grant_ids, wait=True)
    return LockedTeam(
        teams.find(db, team_id, company_id=seen.company_id),
        sorted(held, key=lambda each: each.grant.created_at),
        stored_teams.eligibilities(db, team_id),
        answers,
    )


def join(
    change: Change,
    locked: LockedTeam,
    user: User,
    *,
    grantor: Caller,
    comment: str | None = None,
    keep_out: bool = False,
) -> tuple[Member, bool]:
    """Add the user, with an assignment from each of the team's grants. Say whether they are new.

    The grantor must be able to give the user all that the team does. With `keep_out`, a limit or a
    conflict does not refuse the join: the member is listed as kept out of that one grant.
    """
    team, user_id = locked.team, user.user_id
    change.locks.require_user(user_id)
    team.require_active()
    if added_at := team_members.among(change.db, team.team_id, [user_id]).get(user_id):
        return Member.of(user, team.team_id, added_at), False
    if user.status is UserStatus.ARCHIVED:
        raise Refusal(Code.USER_STATUS, "A user who is Archived cannot join a team.")
    if team.member_count >= limits.MEMBERS_PER_TEAM:
        raise Refusal(Code.TOO_MANY, f"A team can have at most {limits.MEMBERS_PER_TEAM} members.")

    _require_eligibilities(change, locked, user_id, grantor)
    team_members.insert(change.db, team, user_id, now=change.now)
    locked.team = team.but(member_count=team.member_count + 1)
    change.record(of_member(EventType.MEMBER_ADDED, team, user_id, comment))

    running = [held for held in locked.grants if held.grant.is_running(change.now)]
    wanted = [
        for_member(each, user_id, locked.answers[each.grant.scope], comment) for each in running
    ]
    outcomes = make_grants(change, [Order(each, team.company_id, grantor) for each in wanted])
    for (grant, _), outcome in zip(running, outcomes, strict=True):
        if not isinstance(outcome, Refusal):
            continue
        if not keep_out or KeptOutReason.of(outcome) is KeptOutReason.OTHER:
            outcome.extra["teamGrantId"] = str(grant.team_grant_id)
            raise outcome
        team_members.keep_out(change.db, grant, {user_id: outcome}, now=change.now)
    return Member.of(user, team.team_id, change.now), True


def leave(change: Change, team: Team, user_id: UUID, comment: str | None = None) -> None:
    """Remove the user, and revoke what they have from the team. The team and they are locked."""
    db = change.db
    change.locks.require_user(user_id)
    if not team_members.delete(db, team.team_id, user_id):
        return
    # If the user joins again, that gives them each grant. Work that was left waiting could then
    # give one a second time, after someone had revoked it.
    team_fan_out.remove_member(db, team.team_id, user_id)
    change.record(of_member(EventType.MEMBER_REMOVED, team, user_id, comment))
    change.write_assignments()
    for assignment in team_assignments.of_member(db, team.team_id, user_id):
        change.revoke(assignment, RevokeReason.LEFT_TEAM, comment)


def for_member(
    held: HeldGrant, user_id: UUID, answer: PlacementAnswer, comment: str | None = None
) -> WantedGrant:
    """The grant of one member's assignment.

    A project's deletion ends only what was requested before it. The assignment takes the team
    grant's `requested_at`, so that a deletion ends both or neither.
    """
    grant = held.grant
    return WantedGrant(
        user_id=user_id,
        role_id=grant.role_id,
        scope=grant.scope,
        expires_at=grant.expires_at,
        comment=comment or grant.comment,
        answer=answer,
        requested_at=held.requested_at,
        team_grant_id=grant.team_grant_id,
        granted_by=grant.granted_by_user_id,
    )


def _offers(db: Database, team_id: UUID) -> list[TeamGrant | TeamEligibility]:
    return [*team_grants.active(db, team_id), *stored_teams.eligibilities(db, team_id)]


def _require_eligibilities(
    change: Change, locked: LockedTeam, user_id: UUID, grantor: Caller
) -> None:
    for each in locked.eligibilities:
        if has_ended(each.expires_at, change.now):
            continue
        # With no approval the sponsor grants. So either of these would get the role by their own
        # decision: the one who adds themselves, or the one who wrote the eligibility.
        is_own_decision = user_id in (grantor.user_id, each.sponsor_user_id)
        offer = Offer(
            role_id=each.role_id,
            scope=each.scope,
            expires_at=each.expires_at,
            answer=locked.answers[each.scope],
            term=each.max_term,
            covers_grantor=is_own_decision and not each.needs_approval,
        )
        try:
            check_offer(change, grantor, offer)
        except Refusal as refusal:
            refusal.extra["eligibilityId"] = str(each.eligibility_id)
            raise
