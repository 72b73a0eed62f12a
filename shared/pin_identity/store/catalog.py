"""The table `scopes`: the catalog of groups and projects."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from pin_identity.domain.catalog import CatalogEntry
from pin_identity.domain.emails import fold_case
from pin_identity.domain.pages import Page, Window
from pin_identity.domain.scopes import Placement, PlacementAnswer, ScopeType
from pin_identity.store.database import Database, Deferred
from pin_identity.store.pages import given_filters, read_page
from pin_identity.store.rows import Row, as_array, column, many, one

_SELECT = """
    SELECT scope_id, company_id, type, project_group_id, name, deleted, created_at
    FROM identity.scopes"""
# The other rows only note that some assignment names the project.
_IN_CATALOG = "confirmed_at IS NOT NULL"

_FILTERS = {
    "scope_id": "scope_id = ANY (%(scope_id)s)",
    "project_group_id": "project_group_id = %(project_group_id)s",
    "in_group": "(project_group_id IS NOT NULL) = %(in_group)s",
    "type": "type = %(type)s",
    "deleted": "deleted = %(deleted)s",
    "search": "strpos(folded_name, %(search)s) > 0",
}


@dataclass(frozen=True, kw_only=True)
class CatalogFilter:
    scope_id: Sequence[UUID] | None = None
    project_group_id: UUID | None = None
    in_group: bool | None = None
    type: ScopeType | None = None
    deleted: bool | None = None
    search: str | None = None


def find(db: Database, scope_id: UUID, *, company_id: UUID) -> CatalogEntry | None:
    return db.query(
        f"{_SELECT} WHERE (scope_id, company_id) = (%(id)s, %(company_id)s) AND {_IN_CATALOG}",
        one(CatalogEntry),
        id=scope_id,
        company_id=company_id,
    )


def placement(db: Database, type_: ScopeType, scope_id: UUID) -> Deferred[PlacementAnswer]:
    """The catalog's answer to the question that chessboard would be asked."""
    return db.defer(
        f"""SELECT company_id, project_group_id FROM identity.scopes
        WHERE scope_id = %(id)s AND type = %(type)s AND NOT deleted AND {_IN_CATALOG}
        ORDER BY confirmed_at DESC LIMIT 1""",
        lambda rows: PlacementAnswer(Placement(**rows[0]) if rows else None, from_catalog=True),
        id=scope_id,
        type=type_,
    )


def uses(db: Database, scope_id: UUID) -> dict[UUID, ScopeType]:
    """What this id is or was in each company: in its catalog, or in an older assignment."""
    return db.query(
        """(SELECT scope_organization_id AS company_id, scope_type AS type
         FROM identity.role_assignments WHERE scope_project_group_id = %(id)s LIMIT 1)
        UNION ALL SELECT company_id, type FROM identity.scopes WHERE scope_id = %(id)s""",
        lambda rows: {row["company_id"]: ScopeType(row["type"]) for row in rows},
        id=scope_id,
    )


def projects_in(
    db: Database, group_ids: Collection[UUID], *, company_id: UUID
) -> list[CatalogEntry]:
    """Deleted ones too, since their assignments are part of the groups' history."""
    return db.query(
        f"{_SELECT} WHERE project_group_id = ANY (%(ids)s::uuid[]) AND company_id = %(company_id)s",
        many(CatalogEntry),
        ids=as_array(group_ids),
        company_id=company_id,
    )


def groups_of(db: Database, project_ids: Collection[UUID], *, company_id: UUID) -> list[UUID]:
    return db.query(
        """SELECT DISTINCT project_group_id FROM identity.scopes
        WHERE scope_id = ANY (%(ids)s::uuid[]) AND company_id = %(company_id)s
          AND project_group_id IS NOT NULL""",
        column,
        ids=as_array(project_ids),
        company_id=company_id,
    )


def unplaced_projects(db: Database, company_id: UUID) -> list[UUID]:
    """The projects that the company's assignments name, and the catalog does not know."""
    return db.query(
        "SELECT scope_id FROM identity.scopes WHERE company_id = %(id)s AND confirmed_at IS NULL",
        column,
        id=company_id,
    )


def learn(
    db: Database, type_: ScopeType, scope_id: UUID, found: Placement, *, asked_at: datetime
) -> None:
    """Note what chessboard answered, unless something newer is known. No name keeps the old one."""
    db.execute(
        """SELECT identity.learn_scope(
            %(id)s, %(company_id)s, %(type)s, %(group_id)s, %(name)s, %(folded)s, %(asked_at)s)""",
        id=scope_id,
        company_id=found.company_id,
        type=type_,
        group_id=found.project_group_id if type_ is ScopeType.PROJECT else None,
        name=found.name,
        folded=found.name and fold_case(found.name),
        asked_at=asked_at,
    )


def save(db: Database, entry: CatalogEntry, *, now: datetime) -> None:
    db.execute(
        """INSERT INTO identity.scopes (
            scope_id, company_id, type, project_group_id, name, folded_name, deleted, confirmed_at)
        VALUES (
            %(scope_id)s, %(company_id)s, %(type)s, %(project_group_id)s, %(name)s,
            %(folded_name)s, %(deleted)s, %(now)s)
        ON CONFLICT (scope_id, company_id) DO UPDATE
        SET type = excluded.type, project_group_id = excluded.project_group_id,
            name = excluded.name, folded_name = excluded.folded_name, deleted = excluded.deleted,
            confirmed_at = excluded.confirmed_at""",
        **dict(entry),
        folded_name=entry.name and fold_case(entry.name),
        now=now,
    )


def page(
    db: Database, wanted: CatalogFilter, window: Window, *, company_id: UUID
) -> "Page[CatalogEntry]":
    search = wanted.search and fold_case(wanted.search)
    values: Row = vars(wanted) | {"company_id": company_id, "search": search}
    return read_page(
        db,
        CatalogEntry,
        _SELECT,
        where=["company_id = %(company_id)s", _IN_CATALOG, *given_filters(_FILTERS, values)],
        order=("created_at", "scope_id"),
        values=values,
        window=window,
    )
