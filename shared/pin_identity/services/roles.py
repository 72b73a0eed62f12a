"""Creating, editing and archiving roles.

An edit takes effect here at its commit, since access is read through the role. The holders'
snapshots, and an archived role's revokes (INV-R5), are queued for fan-out.
"""

from uuid import UUID, uuid4

from pin_identity.domain import limits
from pin_identity.domain.audit import EventType, of_role
from pin_identity.domain.errors import Code, Fault, Invalid, Refusal
from pin_identity.domain.roles import Right, Role, RoleStatus, identity_permissions
from pin_identity.services.requests import Reply, Request, writing
from pin_identity.store import companies, fan_out, locks, roles
from pin_identity.store.database import Database, Pending


def create(
    db: Database, request: Request, *, code: str, name: str, permissions: list[str]
) -> Reply:
    company_id = request.caller.company
    role = Role(
        role_id=uuid4(),
        company_id=company_id,
        code=code,
        name=name,
        permissions=[],
        status=RoleStatus.ACTIVE,
    ).with_permissions(permissions)

    with writing(db, request) as write:
        locks.company(db, company_id)
        taken = roles.is_code_taken(db, company_id=company_id, code=code)
        write.authorize().require_to_put_in_role(role.permissions)
        if taken.get():
            raise Refusal(Code.ROLE_CODE_TAKEN, f"A role with the code {code} already exists.")
        roles.save(db, role)
        write.record(of_role(EventType.ROLE_CREATED, None, role))
        return write.reply(role, created=True)


def edit(
    db: Database,
    request: Request,
    *,
    role_id: UUID,
    name: str | None,
    permissions: list[str] | None,
) -> Reply:
    """A company edits its own roles, and /admin the system's."""
    with writing(db, request) as write:
        locked = _lock(db, request, role_id)
        company = companies.find(db, request.tenant)
        caller = write.authorize()

        old = _editable(locked.get(), request, role_id)
        old.require_active()
        new = old.but(name=name or old.name)
        if permissions is not None:
            new = new.with_permissions(permissions)
        if len(new.permissions) > limits.PERMISSIONS_PER_ROLE:
            most = f"at most {limits.PERMISSIONS_PER_ROLE}"
            raise Invalid(Fault("permissions", f"must be {most}, with those it always has"))
        if request.tenant:
            added = identity_permissions(sorted({*new.permissions} - {*old.permissions}))
            caller.require_to_put_in_role(added)
            caller.require_permanent(company.get(), Right.ROLES, *added)

        if new != old:
            with write.keeping_a_manager(request.tenant):
                roles.save(db, new)
            write.record(of_role(EventType.ROLE_UPDATED, old, new))
        if new.permissions != old.permissions:
            fan_out.queue_holders(db, role_id, request.actor)
        return write.reply(new)


def archive(db: Database, request: Request, *, role_id: UUID) -> Reply:
    with writing(db, request) as write:
        locked = _lock(db, request, role_id)
        write.authorize()

        old = _editable(locked.get(), request, role_id)
        new = old.but(status=RoleStatus.ARCHIVED)
        if new != old:
            with write.keeping_a_manager(request.tenant):
                roles.save(db, new)
            write.record(of_role(EventType.ROLE_ARCHIVED, old, new))
            fan_out.queue_revokes(db, role_id, request.actor)
        return write.reply(new)


def _lock(db: Database, request: Request, role_id: UUID) -> Pending[Role | None]:
    """With this lock, each grant of the role is either among those queued or sees the edit."""
    # A role's owner never changes, and no company may hold up the grants of a role not its own.
    _editable(roles.find(db, role_id).get(), request, role_id)
    locks.company(db, request.tenant)
    locks.role_for_edit(db, role_id)
    return roles.find(db, role_id)


def _editable(role: Role | None, request: Request, role_id: UUID) -> Role:
    if role and role.company_id == request.tenant:
        return role
    if role and role.company_id is None:
        raise Refusal(Code.FORBIDDEN, "A company cannot change a system role.")
    kind = "role" if request.tenant else "system role"
    raise Refusal(Code.ROLE_NOT_FOUND, f"There is no {kind} {role_id}.")
