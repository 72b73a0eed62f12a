"""The table `companies`."""

from uuid import UUID

from pin_identity.domain.directory import Company
from pin_identity.domain.pages import Page, Window
from pin_identity.store.database import Database
from pin_identity.store.pages import given_filters, read_page, search_pattern
from pin_identity.store.rows import one

_SELECT = "SELECT company_id, name, type, strict_delegation, created_at FROM identity.companies"
_FILTERS = {"company_id": "company_id = %(company_id)s", "search": "name ~ %(search)s"}


def find(db: Database, company_id: UUID | None) -> Company | None:
    """The platform, which `None` stands for, has no row."""
    return db.query(f"{_SELECT} WHERE company_id = %(id)s", one(Company), id=company_id)


def save(db: Database, company: Company) -> None:
    db.execute(
        """INSERT INTO identity.companies (company_id, name, type, strict_delegation)
        VALUES (%(company_id)s, %(name)s, %(type)s, %(strict_delegation)s)
        ON CONFLICT (company_id)
        DO UPDATE SET name = excluded.name, strict_delegation = excluded.strict_delegation""",
        **dict(company),
    )


def page(
    db: Database, window: Window, *, company_id: UUID | None = None, search: str | None = None
) -> "Page[Company]":
    values = {"company_id": company_id, "search": search_pattern(search)}
    where, order = given_filters(_FILTERS, values), ("created_at", "company_id")
    return read_page(db, Company, _SELECT, where=where, order=order, values=values, window=window)
