"""Today's names of the things that one page mentions. Each is looked up once for the page."""

from collections.abc import Collection
from enum import StrEnum
from uuid import UUID

from pin_identity.store.database import Database
from pin_identity.store.rows import as_array

# A scope's id and its company's. A company's own scope has the company's id twice.
ScopeKey = tuple[UUID, UUID]


class Kind(StrEnum):
    USER = "users"
    ROLE = "roles"
    TEAM = "teams"
    # A project, a group or the company itself.
    PLACE = "places"


def of_things(
    db: Database, things: Collection[tuple[Kind, UUID]], *, company_id: UUID | None
) -> dict[UUID, str]:
    """Only what is this company's gets a name, and the system roles.

    Callers choose the ids of scopes, so those come first: anything else with that id replaces one.
    """
    return db.query(
        """SELECT 1 AS rank, scope_id AS id, name FROM identity.scopes
        WHERE scope_id = ANY (%(places)s::uuid[]) AND company_id = %(company_id)s
          AND name IS NOT NULL
        UNION ALL SELECT 2, company_id, name FROM identity.companies
        WHERE company_id = ANY (%(places)s::uuid[]) AND company_id = %(company_id)s
        UNION ALL SELECT 2, team_id, name FROM identity.teams
        WHERE team_id = ANY (%(teams)s::uuid[]) AND company_id = %(company_id)s
        UNION ALL SELECT 2, role_id, name FROM identity.roles
        WHERE role_id = ANY (%(roles)s::uuid[])
          AND (company_id = %(company_id)s OR company_id IS NULL)
        UNION ALL SELECT 2, user_id, full_name FROM identity.users
        WHERE user_id = ANY (%(users)s::uuid[]) AND company_id = %(company_id)s
        ORDER BY rank""",
        lambda rows: {row["id"]: row["name"] for row in rows},
        company_id=company_id,
        **{kind.value: as_array(id_ for of, id_ in things if of is kind) for kind in Kind},
    )


def of_users(
    db: Database, user_ids: Collection[UUID | None], *, with_staff: bool
) -> dict[UUID | None, str]:
    """To a company's own users, platform staff appear by id alone."""
    return db.query(
        """SELECT user_id, full_name FROM identity.users
        WHERE user_id = ANY (%(ids)s::uuid[]) AND (company_id IS NOT NULL OR %(with_staff)s)""",
        lambda rows: {row["user_id"]: row["full_name"] for row in rows},
        ids=as_array(filter(None, user_ids)),
        with_staff=with_staff,
    )


def of_scopes(db: Database, scopes: Collection[ScopeKey]) -> dict[ScopeKey, str | None]:
    return db.query(
        """SELECT scope_id, company_id, CASE WHEN scope_id = company_id
            THEN (SELECT name FROM identity.companies c WHERE c.company_id = wanted.company_id)
            ELSE (SELECT name FROM identity.scopes s
                WHERE (s.scope_id, s.company_id) = (wanted.scope_id, wanted.company_id))
            END AS name
        FROM unnest(%(scope_ids)s::uuid[], %(company_ids)s::uuid[])
            AS wanted (scope_id, company_id)""",
        lambda rows: {(row["scope_id"], row["company_id"]): row["name"] for row in rows},
        scope_ids=as_array(scope_id for scope_id, _ in scopes),
        company_ids=as_array(company_id for _, company_id in scopes),
    )
