"""Ending a team's grant, or moving its end, inside a change. Nothing here checks a caller.

A member's assignment is in force only while the team's grant is, so each of these holds in the
service at its commit. The members' own rows and snapshots follow by fan-out, and work that takes
access away is queued with its cause, as marks require.
"""

from collections.abc import Collection, Sequence

from pin_identity.domain.audit import EventType, RevokeReason
from pin_identity.domain.teams import TeamGrant, of_team_grant
from pin_identity.services.write.change import Change
from pin_identity.store import fan_out, team_grants


def lock(change: Change, seen: Collection[TeamGrant]) -> list[TeamGrant]:
    """Lock these grants, and return them as they are now. A grant's role never changes."""
    for role_id in sorted({grant.role_id for grant in seen}):
        change.locks.role_for_grant(role_id)
    ids = sorted(grant.team_grant_id for grant in seen)
    for team_grant_id in ids:
        change.locks.team_grant_alone(team_grant_id)
    return team_grants.lock(change.db, ids)


def revoke(
    change: Change, locked: Sequence[TeamGrant], reason: RevokeReason, comment: str | None = None
) -> list[TeamGrant]:
    revoked = [_end(change, grant, reason, comment) for grant in locked]
    for_members = RevokeReason.TEAM_GRANT_REVOKED if reason is RevokeReason.MANUAL else reason
    for grant in revoked:
        fan_out.queue_members_revokes(change.db, grant, for_members, change.actor)
    team_grants.renew_roles(change.db, revoked)
    return revoked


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
