"""What operators do, with AWS credentials in place of a role."""

from uuid import UUID

from pin_identity.domain.assignments import Assignment
from pin_identity.domain.audit import Actor
from pin_identity.domain.directory import User, UserStatus, company_not_found, user_not_found
from pin_identity.domain.errors import Code, Refusal
from pin_identity.domain.resource import Resource
from pin_identity.domain.roles import PLATFORM_ADMIN
from pin_identity.domain.scopes import PLATFORM
from pin_identity.services import users as user_changes
from pin_identity.services.change import changing
from pin_identity.services.grants import grantable, make_room
from pin_identity.store import assignments, companies, fan_out, locks, roles, users
from pin_identity.store.database import Database

_REPUBLISH_ROWS = 50_000


class Blocked(Resource):
    user_id: UUID
    status: UserStatus
    access_version: int


class Queued(Resource):
    queued: int
    next_cursor: UUID | None


def bootstrap(db: Database, actor: Actor, *, user_id: UUID) -> Assignment:
    """Make the first platform administrator, or a new one when none is left in force."""
    role_id = PLATFORM_ADMIN.role_id
    with changing(db, actor) as change:
        locks.company(db, None)
        locks.role_for_grant(db, role_id)
        locked = users.lock(db, user_id, within=None).get()
        if assignments.has_platform_administrator(db).get():
            raise Refusal(
                Code.ALREADY_BOOTSTRAPPED,
                "A platform administrator is in force. They can appoint another through the API.",
            )
        if locked is None:
            user = User(
                user_id=user_id,
                company_id=None,
                full_name="Platform administrator",
                email=None,
                phone=None,
                status=UserStatus.ACTIVE,
            )
            user_changes.create(db, change, user)
        elif locked.user.company_id:
            raise Refusal(Code.COMPANY_MISMATCH, "This user belongs to a company. Name another.")
        elif not locked.user.status.has_access:
            raise Refusal(Code.USER_STATUS, f"This user is {locked.user.status}. Name another.")

        role = grantable(roles.find(db, role_id).get(), role_id, None)
        usage = assignments.usage(db, user_id=user_id, role_id=role_id, scope=PLATFORM)
        make_room(change, usage.get().twin)
        new = Assignment.granted(
            user_id=user_id, role=role, scope=PLATFORM, expires_at=None, by=None, now=change.now
        )
        change.grant(new, requested_at=change.now, comment=None)
    return new


def block(db: Database, actor: Actor, *, user_id: UUID, comment: str) -> Blocked:
    """The emergency stop. It spares nobody, not even a last manager or administrator."""
    company_id = _existing(users.find(db, user_id).get(), user_id).company_id
    with changing(db, actor) as change:
        locks.company(db, company_id)
        locked = users.lock(db, user_id, within=company_id).get()
        assert locked, "users are never deleted"
        new = locked.user.moved_to(UserStatus.BLOCKED)
        user_changes.update(db, change, locked.user, new, comment)
    version = locked.access_version + len(change.announced)
    return Blocked(user_id=user_id, status=new.status, access_version=version)


def republish(
    db: Database,
    actor: Actor,
    *,
    user_id: UUID | None,
    company_id: UUID | None,
    cursor: UUID | None,
) -> Queued:
    """Queue fresh snapshots of one user, one company or, with neither, everyone."""
    if user_id:
        _existing(users.find(db, user_id).get(), user_id)
    if company_id and companies.find(db, company_id).get() is None:
        raise company_not_found(company_id)
    queued = fan_out.queue_users(
        db, actor, user_id=user_id, company_id=company_id, after=cursor, limit=_REPUBLISH_ROWS
    ).get()
    more = len(queued) == _REPUBLISH_ROWS
    return Queued(queued=len(queued), next_cursor=max(queued) if more else None)


def _existing(user: User | None, user_id: UUID) -> User:
    if user is None:
        raise user_not_found(user_id)
    return user
