"""Giving a user a role. Every new assignment is made here, by the rules in `grant_rules`.

`make_grant` and `make_grants` differ only in who takes the locks, and in how a refusal is told.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from datetime import datetime
from uuid import UUID

from pin_identity.domain.assignments import Assignment
from pin_identity.domain.audit import RevokeReason
from pin_identity.domain.authority import Caller
from pin_identity.domain.errors import Refusal
from pin_identity.domain.scopes import PlacementAnswer, Scope
from pin_identity.domain.tenants import Within
from pin_identity.services import placements
from pin_identity.services.write.change import Change
from pin_identity.services.write.grant_rules import Allowed, Found, Order, WantedGrant, judge
from pin_identity.store import grantees, roles
from pin_identity.store.grantees import Grantee

__all__ = [
    "Order",
    "WantedGrant",
    "check_later_grant",
    "lock_for_grant",
    "make_grant",
    "make_grants",
]

Grantor = Callable[[], Caller] | None


def make_grant(
    change: Change, wanted: WantedGrant, *, within: Within, grantor: Grantor
) -> Assignment:
    """Lock the role and the user, check the grant's rules, and add the assignment to the change.

    `grantor` is called once the locks are taken, and gives the person whose rights must cover the
    grant. A change that makes several grants takes all their locks first, in order.
    """
    order, found = _lock_and_read(change, wanted, within, grantor)
    new = _give(change, order, found)
    _learn_scope(change, wanted, found.answer)
    return new


def make_grants(change: Change, orders: Sequence[Order]) -> list[Assignment | Refusal]:
    """Make many grants with a fixed number of statements, and give each one's outcome in order.

    The change holds all their locks already. A refused grant changes nothing, and stops no other.
    """
    own_actor = change.actor
    outcomes: dict[int, Assignment | Refusal] = {}
    to_learn: dict[Scope, tuple[WantedGrant, PlacementAnswer]] = {}
    for numbers in _rounds(orders):
        all_found = _read(change, [orders[number].wanted for number in numbers])()
        for number, found in zip(numbers, all_found, strict=True):
            order = orders[number]
            change.actor = order.actor or own_actor
            try:
                outcomes[number] = _give(change, order, found)
            except Refusal as refusal:
                outcomes[number] = refusal
            else:
                # Without a grantor the answer is the one from when a team's grant was made.
                if order.grantor:
                    to_learn[order.wanted.scope] = (order.wanted, found.answer)
    change.actor = own_actor
    for scope in sorted(to_learn, key=str):
        _learn_scope(change, *to_learn[scope])
    return [outcomes[number] for number in range(len(orders))]


def check_later_grant(
    change: Change, wanted: WantedGrant, *, within: Within, grantor: Grantor, starts_at: datetime
) -> Assignment:
    """Check a grant that is to start later. The assignment that it gives back is not stored."""
    order, found = _lock_and_read(change, wanted, within, grantor)
    allowed = judge(order, found, now=change.now, starts_at=starts_at)
    _learn_scope(change, wanted, found.answer)
    return _new_assignment(order, allowed, change.now)


def lock_for_grant(change: Change, role_id: UUID, answer: PlacementAnswer) -> None:
    """Keep the role and, where it decides, the catalog from changing until the commit."""
    if answer.from_catalog and answer.placement:
        change.locks.catalog_for_grant(answer.placement.company_id)
    change.locks.role_for_grant(role_id)


def _lock_and_read(
    change: Change, wanted: WantedGrant, within: Within, grantor: Grantor
) -> tuple[Order, Found]:
    lock_for_grant(change, wanted.role_id, wanted.answer)
    change.locks.user(wanted.user_id, within=within)
    # These reads travel in one round trip with the locks above and the grantor's rights below.
    found = _read(change, [wanted])
    order = Order(wanted, within, grantor() if grantor else None)
    return order, found()[0]


def _read(change: Change, wanted: Sequence[WantedGrant]) -> Callable[[], list[Found]]:
    """The results are fetched when they are called for."""
    db = change.db
    change.write_assignments()  # An earlier grant of this change counts towards the rules too.
    found_roles = roles.find_all_later(db, {each.role_id for each in wanted})
    found_grantees = grantees.read(db, wanted)
    asked = {(each.scope, each.answer) for each in wanted}
    answers = {pair: placements.read_again(db, *pair) for pair in asked}

    return lambda: [
        Found(grantee, found_roles.get().get(each.role_id), answers[each.scope, each.answer]())
        for each, grantee in zip(wanted, found_grantees.get(), strict=True)
    ]


def _rounds(orders: Sequence[Order]) -> list[list[int]]:
    """The orders' numbers, in groups that have each user once.

    So a user's second grant is judged only after their first has been written.
    """
    rounds, seen = defaultdict(list), Counter[UUID]()
    for number, order in enumerate(orders):
        rounds[seen[order.wanted.user_id]].append(number)
        seen[order.wanted.user_id] += 1
    return list(rounds.values())


def _give(change: Change, order: Order, found: Found) -> Assignment:
    wanted, now = order.wanted, change.now
    allowed = judge(order, found, now=now, starts_at=None)
    if same := allowed.same:
        if not same.is_extended_by(wanted.expires_at):
            return same
        longer = same.ending_at(wanted.expires_at, role=allowed.role, now=now)
        longer = longer.but(request_id=wanted.request_id or same.request_id)
        change.move_end(same, longer, wanted.comment)
        return longer
    _make_way(change, allowed.grantee)
    new = _new_assignment(order, allowed, now)
    change.add(new, requested_at=wanted.requested_at or now, comment=wanted.comment)
    return new


def _make_way(change: Change, grantee: Grantee) -> None:
    """End a duplicate that only waits for a job to end it, as that job would."""
    old = grantee.duplicate
    if old and grantee.queued_revoke and not old.is_overdue(change.now):
        # The row of fan-out stays. It finds the assignment ended, and only sends a snapshot.
        own_actor, change.actor = change.actor, grantee.queued_revoke
        change.revoke(old, RevokeReason.REVIEW)
        change.actor = own_actor
    elif old:
        change.expire(old, at=change.now)


def _new_assignment(order: Order, allowed: Allowed, now: datetime) -> Assignment:
    wanted = order.wanted
    return Assignment.granted(
        user_id=wanted.user_id,
        role=allowed.role,
        scope=allowed.scope,
        expires_at=wanted.expires_at,
        by=order.grantor.user_id if order.grantor else wanted.granted_by,
        now=now,
        in_force=allowed.grantee.status.has_access,
        team_grant_id=wanted.team_grant_id,
        request_id=wanted.request_id,
    )


def _learn_scope(change: Change, wanted: WantedGrant, answer: PlacementAnswer) -> None:
    placements.learn(change.db, wanted.scope, answer, asked_at=wanted.requested_at or change.now)
