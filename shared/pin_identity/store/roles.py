"""The table `roles`."""

from collections.abc import Collection, Sequence
from uuid import UUID

from pin_identity.domain.directory import Company
from pin_identity.domain.pages import Page, Window
from pin_identity.domain.roles import SYSTEM_ROLES, Role, RoleStatus
from pin_identity.store.database import Database, Deferred
from pin_identity.store.pages import given_filters, read_page, search_pattern
from pin_identity.store.rows import as_array, column, one

_SELECT = """
    SELECT role_id, company_id, code, name, permissions, status, created_at FROM identity.roles"""
_FILTERS = {
    "role_id": "role_id = ANY (%(role_id)s)",
    "status": "status = %(status)s",
    "search": "(code ~ %(search)s OR name ~ %(search)s)",
}


def find(db: Database, role_id: UUID) -> Deferred[Role | None]:
    return db.defer(f"{_SELECT} WHERE role_id = %(id)s", one(Role), id=role_id)


def find_all(db: Database, role_ids: Collection[UUID]) -> dict[UUID, Role]:
    return find_all_later(db, role_ids).get()


def find_all_later(db: Database, role_ids: Collection[UUID]) -> Deferred[dict[UUID, Role]]:
    return db.defer(
        f"{_SELECT} WHERE role_id = ANY (%(ids)s::uuid[])",
        lambda rows: {row["role_id"]: Role.model_validate(row) for row in rows},
        ids=as_array(role_ids),
    )


def is_code_taken(db: Database, *, company_id: UUID, code: str) -> bool:
    return db.query(
        """SELECT FROM identity.roles
        WHERE code = %(code)s AND (company_id = %(company_id)s OR company_id IS NULL)""",
        bool,
        company_id=company_id,
        code=code,
    )


def with_permission(db: Database, *, company_id: UUID, permission: str) -> list[UUID]:
    """The Active roles, the company's own or the system's, that have it."""
    return db.query(
        """SELECT role_id FROM identity.roles
        WHERE (company_id = %(company_id)s OR company_id IS NULL)
          AND status = 'Active' AND %(permission)s = ANY (permissions)""",
        column,
        company_id=company_id,
        permission=permission,
    )


def save(db: Database, role: Role) -> None:
    """Each save gives the role a new random revision, by which caches notice the edit."""
    db.execute(
        """INSERT INTO identity.roles (role_id, company_id, code, name, permissions, status)
        VALUES (%(role_id)s, %(company_id)s, %(code)s, %(name)s, %(permissions)s, %(status)s)
        ON CONFLICT (role_id) DO UPDATE
        SET name = excluded.name, permissions = excluded.permissions, status = excluded.status,
            revision = excluded.revision""",
        **dict(role),
    )


def page(
    db: Database,
    company: Company,
    window: Window,
    *,
    role_id: Sequence[UUID] | None = None,
    status: RoleStatus | None = None,
    search: str | None = None,
) -> "Page[Role]":
    system = [r.role_id for r in SYSTEM_ROLES.values() if company.type in r.company_types]
    values = {"role_id": role_id, "status": status, "search": search_pattern(search)}
    return read_page(
        db,
        Role,
        _SELECT,
        order=("created_at", "role_id"),
        where=[
            "(company_id = %(company_id)s OR role_id = ANY (%(system)s))",
            *given_filters(_FILTERS, values),
        ],
        values=values | {"company_id": company.company_id, "system": system},
        window=window,
    )
