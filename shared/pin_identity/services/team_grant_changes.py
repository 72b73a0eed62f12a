"""Ending a team's grant, or moving its end, inside a change. Nothing here checks a caller.

A member's assignment is in force only while the team's grant is, so each of these holds in the
service at its commit. The members' own rows and snapshots follow by fan-out, and work that takes
access away is queued with its cause, as marks require.
"""

from collections.abc import Collection, Sequence

from pin_identity.domain.audit import EventType, RevokeReason
from pin_identity.domain.teams import Team, TeamGrant, of_team_grant
from pin_identity.services.write.change import Change
from pin_identity.store import fan_out, team_grants

_COUNTS = {"pending_members", "kept_out_members"}


def lock(change: Change, seen: Collection[TeamGrant]) -> list[TeamGrant]:
    """Lock these grants, and return them as they are now. A grant's role never changes.

    Their counts of members stay as they were seen, since counting again would prolong the locks.
    """
    for role_id in sorted({grant.role_id for grant in seen}):
        change.locks.role_for_grant(role_id)
    counts = {grant.team_grant_id: grant.model_dump(include=_COUNTS) for grant in seen}
    for team_grant_id in sorted(counts):
        change.locks.team_grant_alone(team_grant_id)
    locked = team_grants.lock(change.db, counts.keys())
    return [grant.but(**counts[grant.team_grant_id]) for grant in locked]


def revoke(
    change: Change, locked: Sequence[TeamGrant], reason: RevokeReason, comment: str | None = None
) -> list[TeamGrant]:
    revoked = [_end(change, grant, reason, comment) for grant in locked]
    for_members = RevokeReason.TEAM_GRANT_REVOKED if reason is RevokeReason.MANUAL else reason
    for grant in revoked:
        fan_out.queue_members_revokes(change.db, grant, for_members, change.actor)
    team_grants.renew_roles(change.db, revoked)
    return revoked


def revoke_with_team(change: Change, team: Team, locked: Sequence[TeamGrant]) -> None:
    """Call this while the team still has its members. An overdue grant is left to expire."""
    running = [grant for grant in locked if grant.is_running(change.now)]
    if running:
        for grant in running:
            _end(change, grant, RevokeReason.TEAM_ARCHIVED, None)
        fan_out.queue_members_of_archived(change.db, team, change.actor)
        team_grants.renew_roles(change.db, running)


def move_end(change: Change, locked: TeamGrant, new: TeamGrant, comment: str | None) -> None:
    is_extended = locked.is_extended_by(new.expires_at)
    team_grants.save_term(change.db, new, is_extended=is_extended, now=change.now)
    change.record(of_team_grant(EventType.TEAM_GRANT_TERM_CHANGED, locked, new, comment))
    fan_out.queue_members_terms(change.db, new, change.actor, takes_away=not is_extended)
    team_grants.renew_roles(change.db, [new])


def expire(change: Change, overdue: TeamGrant) -> None:
    """Access has ended by itself, so nothing is queued. The expiry job takes the members' rows."""
    _end(change, overdue, RevokeReason.EXPIRED, None)


def _end(change: Change, old: TeamGrant, reason: RevokeReason, comment: str | None) -> TeamGrant:
    by = None if reason is RevokeReason.EXPIRED else change.actor.user_id
    new = old.ended(reason, by=by, now=change.now)
    team_grants.save_ended(change.db, new)
    change.record(of_team_grant(EventType.TEAM_GRANT_REVOKED, old, new, comment))
    return new
