"""What the jobs do as teams' grants end: copy a new end, follow an archival, record an expiry."""

from collections.abc import Mapping
from datetime import datetime
from uuid import UUID

from pin_identity.domain.audit import Actor, RevokeReason
from pin_identity.services import team_grant_changes
from pin_identity.services.write.change import Change, changing
from pin_identity.store import team_assignments, team_grants
from pin_identity.store.database import Database

_GRANTS_PER_BATCH = 100
_REVOKES_PER_BATCH = 2000


def copy_ends(change: Change, actors: Mapping[UUID, Actor]) -> None:
    """Write the true end into these users' assignments from teams, each as the given actor.

    A row is dated by the change that it copies, and not by the clock. The grant is not locked, so
    a further extension may be about to commit, and the row must count as older than that one.
    """
    change.write_assignments()
    for stored, true_end, changed_at in team_assignments.outdated(change.db, actors.keys()):
        change.actor = actors[stored.user_id]
        new = stored.but(expires_at=true_end, updated_at=changed_at, version=stored.version + 1)
        change.move_end(stored, new, None)


def revoke_from_archived_teams(change: Change, actors: Mapping[UUID, Actor]) -> set[UUID]:
    """Revoke what these users still have from archived teams, each as the given actor.

    A member can have hundreds of those, so it stops at a limit. It returns the unfinished users.
    """
    user_ids = list(actors)
    found = team_assignments.from_archived_teams(change.db, user_ids, limit=_REVOKES_PER_BATCH)
    for assignment in found:
        change.actor = actors[assignment.user_id]
        change.revoke(assignment, RevokeReason.TEAM_ARCHIVED)
    if len(found) < _REVOKES_PER_BATCH:
        return set()
    return set(user_ids[user_ids.index(found[-1].user_id) :])


def expire_grants(db: Database, actor: Actor, *, now: datetime) -> int:
    """One pass: record the expiry of some grants that had ended by `now`. Return how many."""
    with changing(db, actor) as change:
        overdue = team_grants.claim_overdue(db, now=now, limit=_GRANTS_PER_BATCH)
        for grant in overdue:
            team_grant_changes.expire(change, grant)
    return len(overdue)
