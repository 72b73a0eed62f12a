"""The table `teams`."""

from collections.abc import Collection
from dataclasses import dataclass
from uuid import UUID

from pin_identity.domain.emails import fold_case
from pin_identity.domain.pages import Page, Window
from pin_identity.domain.scopes import Scope, ScopeType
from pin_identity.domain.teams import Team, TeamEligibility, TeamStatus
from pin_identity.store.database import Database
from pin_identity.store.pages import given_filters, read_page
from pin_identity.store.rows import Row, as_array, column, one, scalar

_COLUMNS = "team_id, company_id, name, status, created_at, synced_at IS NOT NULL AS synced"
_SELECT = f"""
    SELECT {_COLUMNS},
        (SELECT count(*) FROM identity.team_members m WHERE m.team_id = t.team_id) AS member_count
    FROM identity.teams t"""
# Counting takes time with the size of the team, so work that needs no count skips it.
_SELECT_UNCOUNTED = f"SELECT {_COLUMNS}, 0 AS member_count FROM identity.teams"

OF_USERS = """team_id IN (
    SELECT team_id FROM identity.team_members WHERE user_id = ANY (%(user_id)s))"""
_FILTERS = {
    "user_id": OF_USERS,
    "status": "status = %(status)s",
    "search": "strpos(folded_name, %(search)s) > 0",
}


@dataclass(frozen=True, kw_only=True)
class TeamFilter:
    user_id: list[UUID] | None = None
    status: TeamStatus | None = None
    search: str | None = None


def find(db: Database, team_id: UUID, *, company_id: UUID, counted: bool = True) -> Team | None:
    select = _SELECT if counted else _SELECT_UNCOUNTED
    return db.query(
        f"{select} WHERE team_id = %(id)s AND company_id = %(company_id)s",
        one(Team),
        id=team_id,
        company_id=company_id,
    )


def named(db: Database, name: str, *, company_id: UUID) -> Team | None:
    """The Active team that has this name, in any letter case. Its members are not counted."""
    return db.query(
        f"""{_SELECT_UNCOUNTED}
        WHERE company_id = %(company_id)s AND folded_name = %(name)s AND status = 'Active'""",
        one(Team),
        name=fold_case(name),
        company_id=company_id,
    )


def with_text(db: Database, text: str, *, company_id: UUID) -> list[UUID]:
    """The teams that have this text in their name, in any letter case."""
    sql = f"SELECT team_id FROM identity.teams WHERE company_id = %(id)s AND {_FILTERS['search']}"
    return db.query(sql, column, id=company_id, search=fold_case(text))


def names(db: Database, team_ids: Collection[UUID]) -> dict[UUID, str]:
    return db.query(
        "SELECT team_id, name FROM identity.teams WHERE team_id = ANY (%(ids)s::uuid[])",
        lambda rows: {row["team_id"]: row["name"] for row in rows},
        ids=as_array(team_ids),
    )


def count_active(db: Database, company_id: UUID) -> int:
    sql = "SELECT count(*) FROM identity.teams WHERE company_id = %(id)s AND status = 'Active'"
    return int(db.query(sql, scalar, id=company_id))


def save(db: Database, team: Team) -> None:
    db.execute(
        """INSERT INTO identity.teams (team_id, company_id, name, folded_name, status, created_at)
        VALUES (%(team_id)s, %(company_id)s, %(name)s, %(folded_name)s, %(status)s, %(created_at)s)
        ON CONFLICT (team_id) DO UPDATE
        SET name = excluded.name, folded_name = excluded.folded_name, status = excluded.status""",
        **dict(team),
        folded_name=fold_case(team.name),
    )


def page(db: Database, wanted: TeamFilter, window: Window, *, company_id: UUID) -> "Page[Team]":
    search = wanted.search and fold_case(wanted.search)
    values: Row = vars(wanted) | {"company_id": company_id, "search": search}
    return read_page(
        db,
        Team,
        _SELECT,
        where=["company_id = %(company_id)s", *given_filters(_FILTERS, values)],
        order=("created_at", "team_id"),
        values=values,
        window=window,
    )


def eligibilities(db: Database, team_id: UUID) -> list[TeamEligibility]:
    """The Active ones. Their table is a workflow's, and a service cannot call a workflow."""

    def eligibility(row: Row) -> TeamEligibility:
        ids = row["company_id"], row["scope_project_group_id"], row["scope_project_id"]
        row["scope"] = Scope(ScopeType(row["scope_type"]), *ids)
        return TeamEligibility(*(row[name] for name in TeamEligibility._fields))

    return db.query(
        """SELECT eligibility_id, company_id, role_id, scope_type, scope_project_group_id,
            scope_project_id, expires_at, max_term, approval <> 'None' AS needs_approval,
            sponsor_user_id
        FROM identity.eligibilities WHERE team_id = %(id)s AND status = 'Active'
        ORDER BY created_at, eligibility_id""",
        lambda rows: [eligibility(row) for row in rows],
        id=team_id,
    )
