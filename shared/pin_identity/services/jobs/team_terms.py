"""What the jobs do about the terms of teams' grants: copy a new end, and record an expiry."""

from collections.abc import Mapping
from datetime import datetime
from uuid import UUID

from pin_identity.domain.audit import Actor
from pin_identity.services import team_grant_changes
from pin_identity.services.write.change import Change, changing
from pin_identity.store import team_assignments, team_grants
from pin_identity.store.database import Database

_GRANTS_PER_BATCH = 100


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


def expire_grants(db: Database, actor: Actor, *, now: datetime) -> int:
    """One pass: record the expiry of some grants that had ended by `now`. Return how many."""
    with changing(db, actor) as change:
        overdue = team_grants.claim_overdue(db, now=now, limit=_GRANTS_PER_BATCH)
        for grant in overdue:
            team_grant_changes.expire(change, grant)
    return len(overdue)
