"""Revoking an assignment, and changing its term."""

from datetime import datetime
from uuid import UUID

from pin_identity.domain.assignments import Assignment, assignment_not_found
from pin_identity.domain.audit import RevokeReason
from pin_identity.domain.errors import Code, Refusal
from pin_identity.domain.policies import Placed
from pin_identity.domain.roles import Right
from pin_identity.domain.tenants import Within, reaches
from pin_identity.services.placements import AskPlacement, ask_about, read_again
from pin_identity.services.write.grant_rules import (
    Order,
    WantedGrant,
    require_extendable,
    require_policy,
)
from pin_identity.services.write.writing import Write, WriteRequest, Written, writing
from pin_identity.store import assignments, catalog, companies, grantees, roles
from pin_identity.store.database import Database


def revoke(
    db: Database,
    request: WriteRequest,
    ask_placement: AskPlacement,
    *,
    assignment_id: UUID,
    comment: str | None,
) -> Written[Assignment]:
    seen = find(db, assignment_id, within=request.within)
    needed = request.caller.needs_placement(seen.scope, Right.MANAGE)
    answer = ask_about(seen.scope, ask_placement, needed=needed)

    with writing(db, request) as write:
        _lock(write, seen, request.within)
        write.authorize().require_manage(seen.scope, read_again(db, seen.scope, answer)())
        old = find(db, assignment_id, within=request.within)
        with write.keeping_a_manager(old.scope_organization_id):
            revoked = write.revoke(old, RevokeReason.MANUAL, comment)
        return write.result(revoked)


def change_term(
    db: Database,
    request: WriteRequest,
    ask_placement: AskPlacement,
    *,
    assignment_id: UUID,
    expires_at: datetime | None,
    comment: str | None,
) -> Written[Assignment]:
    seen = find(db, assignment_id, within=request.within)
    # Strict delegation checks every `identity.*` permission of the role, so chessboard is asked if
    # the caller holds any of them in a group.
    needed = request.caller.has_group_over(seen.scope, *Right)
    answer = ask_about(seen.scope, ask_placement, needed=needed)

    with writing(db, request) as write:
        _lock(write, seen, request.within)
        caller = write.authorize()
        answer = read_again(db, seen.scope, answer)()
        caller.require_manage(seen.scope, answer)

        old = find(db, assignment_id, within=request.within)
        if old.team_grant_id:
            raise Refusal(
                Code.FROM_TEAM,
                "A team's grant sets this term. Change that, or grant the role directly.",
                teamGrantId=str(old.team_grant_id),
            )
        role = roles.find(db, old.role_id).get()
        assert role, "roles are never deleted"
        new = old.ending_at(expires_at, role=role, now=write.now)
        if old.is_extended_by(expires_at):
            company = companies.find(db, old.scope_organization_id)
            caller.require_delegable(
                company, role=role, scope=old.scope, answer=answer, end=expires_at
            )
            _require_policy(write, Order(_as_grant(new, comment), request.within, caller))
        if new is not old:
            with write.keeping_a_manager(old.scope_organization_id):
                write.move_end(old, new, comment)
        return write.result(new)


def find(db: Database, assignment_id: UUID, *, within: Within) -> Assignment:
    """Another company's assignment is not found."""
    found = assignments.find(db, assignment_id)
    if found is None or not reaches(within, found.scope_organization_id):
        raise assignment_not_found(assignment_id)
    return found


def _as_grant(new: Assignment, comment: str | None) -> WantedGrant:
    return WantedGrant(
        user_id=new.user_id,
        role_id=new.role_id,
        scope=new.scope,
        expires_at=new.expires_at,
        comment=comment,
    )


def _require_policy(write: Write, order: Order) -> None:
    """An extension is held to the role's policy as a new grant would be, and undoes no review."""
    scope = order.wanted.scope
    (grantee,) = grantees.read(write.db, [order.wanted]).get()
    assert grantee, "users are never deleted"
    require_extendable(grantee)
    place = Placed(scope)
    if grantee.rivals and scope.project_id and scope.organization_id:
        entry = catalog.find(write.db, scope.project_id, company_id=scope.organization_id)
        place = Placed(scope, entry.project_group_id if entry else None, is_known=bool(entry))
    require_policy(order, grantee, place, since=write.now)


def _lock(write: Write, seen: Assignment, within: Within) -> None:
    """An assignment's user and company never change, so a read from before the locks names them.

    Its status and its end can change until the user is locked, so it must be read again after.
    The company's lock also keeps its catalog from changing.
    """
    write.locks.company(seen.scope_organization_id)
    write.locks.user(seen.user_id, within=within)
