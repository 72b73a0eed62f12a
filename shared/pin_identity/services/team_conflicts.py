"""Holding the extension of a team's grant to its role's conflicts, for every member."""

from uuid import UUID

from pin_identity.domain.errors import Refusal
from pin_identity.domain.policies import Placed, require_no_conflict
from pin_identity.domain.teams import TeamGrant
from pin_identity.services.write.change import Change
from pin_identity.store import catalog, grantees, policies, team_assignments
from pin_identity.store.database import Database

_MEMBERS_PER_READ = 500


def lock_rival_roles(change: Change, grant: TeamGrant) -> None:
    """Keep the conflicting roles from being granted until the extension has committed.

    An extension does not lock the team's members. If the old end passed just before its commit, a
    member would seem to have lost the role, and could be granted one that conflicts with it.
    """
    rivals = _rival_role_ids(change.db, grant)
    for role_id in sorted({grant.role_id, *rivals}):
        if role_id in rivals:
            change.locks.role_for_edit(role_id)
        else:
            change.locks.role_for_grant(role_id)


def require_none(change: Change, grant: TeamGrant) -> None:
    """Refuse an extension while any member holds a conflicting role, and name that member.

    That happens when the policy is newer than both assignments. They may stay, but not be extended,
    and since all members share one end, nobody's can be.
    """
    db, company_id = change.db, grant.scope_organization_id
    if not (rival_role_ids := _rival_role_ids(db, grant)):
        return
    place = Placed(grant.scope)
    if grant.scope_project_id:
        entry = catalog.find(db, grant.scope_project_id, company_id=company_id)
        place = Placed(grant.scope, entry.project_group_id if entry else None, bool(entry))

    suspects = team_assignments.beside_roles(db, grant.team_grant_id, rival_role_ids)
    for start in range(0, len(suspects), _MEMBERS_PER_READ):
        some = suspects[start : start + _MEMBERS_PER_READ]
        for own, member in zip(some, grantees.read(db, some).get(), strict=True):
            try:
                require_no_conflict(place, member.rivals if member else (), at=change.now)
            except Refusal as refusal:
                refusal.extra["userId"] = str(own.user_id)
                raise


def _rival_role_ids(db: Database, grant: TeamGrant) -> set[UUID]:
    policy = policies.find(db, grant.role_id, company_id=grant.scope_organization_id).get()
    return {*policy.conflicts_with, *policy.listed_by}
