"""Making, adopting and revoking an eligibility."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from uuid import UUID, uuid4

from pin_identity.domain import limits
from pin_identity.domain.audit import EventType, RevokeReason
from pin_identity.domain.authority import Caller
from pin_identity.domain.directory import UserStatus, user_not_found
from pin_identity.domain.eligibilities import Approval, Eligibility, EligibilityStatus
from pin_identity.domain.errors import Code, Refusal
from pin_identity.domain.roles import Right
from pin_identity.domain.scopes import Scope
from pin_identity.domain.teams import Team, team_not_found
from pin_identity.services.placements import AskPlacement, ask_about, read_again
from pin_identity.services.write.change import Change
from pin_identity.services.write.grant_rules import refuse_platform
from pin_identity.services.write.offers import Offer, check_offer
from pin_identity.services.write.writing import Write, WriteRequest, Written, writing
from pin_identity.store import team_members, teams, users
from pin_identity.store.database import Database
from pin_identity.workflows.requests import eligibility_store, reading, records
from pin_identity_consumer.decision import has_ended


@dataclass(frozen=True, kw_only=True)
class WantedEligibility:
    user_id: UUID | None
    team_id: UUID | None
    role_id: UUID
    scope: Scope
    """Its organization is ignored: that is always the caller's company."""
    max_term: timedelta
    approval: Approval
    approver_user_ids: Sequence[UUID]
    expires_at: datetime | None
    comment: str | None


def create(
    db: Database, request: WriteRequest, ask_placement: AskPlacement, wanted: WantedEligibility
) -> Written[Eligibility]:
    refuse_platform(wanted.scope)
    company_id, requested_at = request.caller.company, request.caller.access.now
    answer = ask_about(wanted.scope, ask_placement)

    with writing(db, request) as write:
        _lock_what_it_names(write, company_id, wanted)
        caller = write.authorize()
        # As in a grant, the caller's right is judged first, then whom it is for, then the rest.
        scope = wanted.scope._replace(organization_id=company_id)
        caller.require_manage(scope, read_again(db, scope, answer)())
        team = _active_team(db, wanted.team_id, company_id) if wanted.team_id else None
        _require_users(db, wanted, company_id)
        offer = Offer(
            role_id=wanted.role_id,
            scope=wanted.scope,
            expires_at=wanted.expires_at,
            answer=answer,
            requested_at=requested_at,
            term=wanted.max_term,
            covers_grantor=_is_self_service(db, wanted, caller),
        )
        role = check_offer(write, caller, offer)
        _require_room(db, company_id, wanted.team_id, write.now)

        new = Eligibility(
            eligibility_id=uuid4(),
            user_id=wanted.user_id,
            team_id=wanted.team_id,
            team_name=team.name if team else None,
            role_id=role.role_id,
            role_code=role.code,
            scope_type=wanted.scope.type,
            scope_organization_id=company_id,
            scope_project_group_id=wanted.scope.project_group_id,
            scope_project_id=wanted.scope.project_id,
            max_term=wanted.max_term,
            approval=wanted.approval,
            approver_user_ids=list(dict.fromkeys(wanted.approver_user_ids)),
            expires_at=wanted.expires_at,
            status=EligibilityStatus.ACTIVE,
            sponsor_user_id=caller.user_id,
            comment=wanted.comment,
            created_at=write.now,
        )
        eligibility_store.insert(db, new, requested_at=requested_at)
        write.record(records.of_eligibility(EventType.ELIGIBILITY_CREATED, None, new, new.comment))
        return write.result(new, created=True)


def adopt(
    db: Database,
    request: WriteRequest,
    ask_placement: AskPlacement,
    *,
    eligibility_id: UUID,
    comment: str | None,
) -> Written[Eligibility]:
    """The caller becomes its sponsor, if they could make it now."""
    ask_once = cache(ask_placement)
    seen = reading.find_eligibility(db, request.caller, ask_once, eligibility_id)
    answer = ask_about(seen.scope, ask_once)

    with writing(db, request) as write:
        _lock_what_it_names(write, seen.scope_organization_id, seen)
        (old,) = eligibility_store.lock(db, [eligibility_id])
        caller = write.authorize()
        old.require_active(write.now)
        offer = Offer(
            role_id=old.role_id,
            scope=old.scope,
            expires_at=old.expires_at,
            answer=answer,
            term=old.max_term,
            covers_grantor=_is_self_service(db, old, caller),
        )
        check_offer(write, caller, offer)
        new = old.but(sponsor_user_id=caller.user_id)
        if new != old:
            eligibility_store.update(db, [new])
            write.record(records.of_eligibility(EventType.ELIGIBILITY_ADOPTED, old, new, comment))
        return write.result(new)


def revoke(
    db: Database,
    request: WriteRequest,
    ask_placement: AskPlacement,
    *,
    eligibility_id: UUID,
    comment: str | None,
) -> Written[Eligibility]:
    """What was given under it stays. Pending requests stay too, since another may cover them."""
    ask_once = cache(ask_placement)
    seen = reading.find_eligibility(db, request.caller, ask_once, eligibility_id)
    needed = request.caller.needs_placement(seen.scope, Right.MANAGE)
    answer = ask_about(seen.scope, ask_once, needed=needed)

    with writing(db, request) as write:
        (old,) = eligibility_store.lock(db, [eligibility_id])
        write.authorize().require_manage(old.scope, read_again(db, old.scope, answer)())
        old.require_active(write.now)
        (new,) = revoke_locked(write, [old], RevokeReason.MANUAL, comment)
        return write.result(new)


def lock(change: Change, eligibility_ids: Collection[UUID]) -> list[Eligibility]:
    """For `revoke_locked`. Call it after the change's other locks, and before its clock is read."""
    return eligibility_store.lock(change.db, eligibility_ids)


def revoke_locked(
    change: Change,
    locked: Sequence[Eligibility],
    reason: RevokeReason,
    comment: str | None = None,
) -> list[Eligibility]:
    """Revoke those that are still Active, and return them. It checks nobody's rights."""
    revoked = []
    for old in locked:
        if old.is_active(change.now):
            new = old.revoked(reason, by=change.actor.user_id, now=change.now)
            change.record(records.of_eligibility(EventType.ELIGIBILITY_REVOKED, old, new, comment))
            revoked.append(new)
    if revoked:
        eligibility_store.update(change.db, revoked)
    return revoked


def _lock_what_it_names(
    write: Write, company_id: UUID, named: WantedEligibility | Eligibility
) -> None:
    """So whatever archives or deletes one of these either sees the eligibility, or is seen by it.

    The company's lock keeps its catalog from changing, and its count of eligibilities exact.
    """
    write.locks.company(company_id)
    if named.team_id:
        # Alone, because whoever adds a member is judged by all that the team is eligible for.
        write.locks.team_alone(named.team_id)
    write.locks.role_for_grant(named.role_id)
    if named.user_id:
        write.locks.user(named.user_id, within=company_id)


def _is_self_service(db: Database, named: WantedEligibility | Eligibility, sponsor: Caller) -> bool:
    """Whether its sponsor could take the role by it, with nobody else's consent."""
    if named.approval is Approval.REQUIRED or sponsor.is_staff:
        return False
    if named.team_id:
        return bool(team_members.among(db, named.team_id, [sponsor.user_id]))
    return named.user_id in (None, sponsor.user_id)


def _active_team(db: Database, team_id: UUID, company_id: UUID) -> Team:
    if (team := teams.find(db, team_id, company_id=company_id)) is None:
        raise team_not_found(team_id)
    team.require_active()
    return team


def _require_users(db: Database, wanted: WantedEligibility, company_id: UUID) -> None:
    """A Blocked user may be named, as in a team: they can do nothing until they are back."""
    named = [*filter(None, [wanted.user_id]), *wanted.approver_user_ids]
    found = {u.user_id: u for u in users.find_all(db, named) if u.company_id == company_id}
    for user_id in named:
        if user_id not in found:
            raise user_not_found(user_id)
        if found[user_id].status is UserStatus.ARCHIVED:
            raise Refusal(Code.USER_STATUS, f"The user {user_id} is Archived.")


def _require_room(db: Database, company_id: UUID, team_id: UUID | None, now: datetime) -> None:
    """A team has a limit of its own, since adding a member checks each of its eligibilities."""
    of_team = teams.eligibilities(db, team_id) if team_id else []
    if (
        sum(not has_ended(each.expires_at, now) for each in of_team)
        >= limits.ELIGIBILITIES_PER_TEAM
    ):
        most = f"at most {limits.ELIGIBILITIES_PER_TEAM} Active eligibilities"
        raise Refusal(Code.TOO_MANY, f"A team can have {most}.")
    if eligibility_store.count_active(db, company_id, now) >= limits.ELIGIBILITIES_PER_COMPANY:
        raise Refusal(
            Code.TOO_MANY,
            f"A company can have at most {limits.ELIGIBILITIES_PER_COMPANY} Active eligibilities. "
            "One for a team or a group can stand for many.",
        )
