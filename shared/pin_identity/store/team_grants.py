"""The table `team_grants`."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from pin_identity.domain.assignments import AssignmentStatus
from pin_identity.domain.pages import Page, Window
from pin_identity.domain.scopes import Scope
from pin_identity.domain.teams import TeamGrant
from pin_identity.store import teams, visibility
from pin_identity.store.database import Database
from pin_identity.store.locks import SKIPPING_THE_BUSY
from pin_identity.store.pages import given_filters, read_page
from pin_identity.store.rows import Row, as_array, many, one

_IN_FORCE = "(status = 'Active' AND coalesce(expires_at > statement_timestamp(), true))"
_COLUMNS = f"""team_grant_id, team_id, role_id, scope_type, company_id AS scope_organization_id,
    scope_project_group_id, scope_project_id, status, expires_at, comment, granted_by_user_id,
    requested_at, created_at, ended_at, ended_by_user_id, end_reason, {_IN_FORCE} AS in_force,
    (SELECT name FROM identity.teams t WHERE t.team_id = g.team_id) AS team_name,
    (SELECT code FROM identity.roles r WHERE r.role_id = g.role_id) AS role_code"""
_SELECT = f"""SELECT {_COLUMNS},
    (SELECT count(*) FROM identity.team_fan_out w
     WHERE w.team_grant_id = g.team_grant_id AND g.status = 'Active') AS pending_members,
    (SELECT count(*) FROM identity.team_kept_out k
     WHERE k.team_grant_id = g.team_grant_id) AS kept_out_members
    FROM identity.team_grants g"""
# Counting takes time with the size of the team, so work that shows the grant to nobody skips it.
_SELECT_UNCOUNTED = f"""SELECT {_COLUMNS}, 0 AS pending_members, 0 AS kept_out_members
    FROM identity.team_grants g"""

_FILTERS = {
    "team_id": "team_id = %(team_id)s",
    "user_id": teams.OF_USERS,
    "role_id": "role_id = %(role_id)s",
    "status": "status = %(status)s",
    "in_force": f"{_IN_FORCE} = %(in_force)s",
    "project_group_id": "scope_project_group_id = %(project_group_id)s",
    "project_id": "scope_project_id = %(project_id)s",
    "expires_before": "expires_at < %(expires_before)s",
}
_OF_THE_CALLER = "team_id IN (SELECT team_id FROM identity.team_members WHERE user_id = %(caller)s)"


@dataclass(frozen=True, kw_only=True)
class TeamGrantFilter:
    team_id: UUID | None = None
    user_id: list[UUID] | None = None
    role_id: UUID | None = None
    status: AssignmentStatus | None = None
    in_force: bool | None = None
    project_group_id: UUID | None = None
    project_id: UUID | None = None
    expires_before: datetime | None = None


class HeldGrant(NamedTuple):
    """A team's grant that cannot change until the commit, so that members can be given it."""

    grant: TeamGrant
    requested_at: datetime


class Origin(NamedTuple):
    team_id: UUID
    team_name: str


def find(db: Database, team_grant_id: UUID, *, company_id: UUID) -> TeamGrant | None:
    return db.query(
        f"{_SELECT} WHERE team_grant_id = %(id)s AND company_id = %(company_id)s",
        one(TeamGrant),
        id=team_grant_id,
        company_id=company_id,
    )


def active(db: Database, team_id: UUID) -> list[TeamGrant]:
    """The team's Active grants, including those past their end that the job has yet to expire."""
    sql = f"{_SELECT_UNCOUNTED} WHERE team_id = %(id)s AND status = 'Active'"
    return db.query(sql, many(TeamGrant), id=team_id)


def origins(db: Database, team_grant_ids: Collection[UUID]) -> dict[UUID, Origin]:
    return db.query(
        """SELECT team_grant_id, team_id,
            (SELECT name FROM identity.teams t WHERE t.team_id = g.team_id) AS team_name
        FROM identity.team_grants g WHERE team_grant_id = ANY (%(ids)s::uuid[])""",
        lambda rows: {row.pop("team_grant_id"): Origin(**row) for row in rows},
        ids=as_array(team_grant_ids),
    )


def lock(db: Database, team_grant_ids: Collection[UUID]) -> list[TeamGrant]:
    """Lock these rows, which keeps out expiry and a scope's deletion: they lock only the row."""
    return db.query(
        f"""{_SELECT_UNCOUNTED} WHERE team_grant_id = ANY (%(ids)s::uuid[])
        ORDER BY team_grant_id FOR NO KEY UPDATE""",
        many(TeamGrant),
        ids=as_array(team_grant_ids),
    )


def hold(db: Database, team_grant_ids: Collection[UUID], *, wait: bool) -> list[HeldGrant]:
    """Keep these rows from changing. Without `wait`, one that is being changed is left out."""
    return db.query(
        f"""{_SELECT_UNCOUNTED} WHERE team_grant_id = ANY (%(ids)s::uuid[])
        ORDER BY team_grant_id FOR SHARE {"" if wait else "SKIP LOCKED"}""",
        lambda rows: [
            HeldGrant(TeamGrant.model_validate(row), row["requested_at"]) for row in rows
        ],
        ids=as_array(team_grant_ids),
    )


def claim_overdue(db: Database, *, now: datetime, limit: int) -> list[TeamGrant]:
    return db.query(
        f"""{_SELECT_UNCOUNTED} WHERE status = 'Active' AND expires_at <= %(now)s
        ORDER BY expires_at LIMIT %(limit)s {SKIPPING_THE_BUSY}""",
        many(TeamGrant),
        now=now,
        limit=limit,
    )


def insert(db: Database, grant: TeamGrant, *, requested_at: datetime) -> None:
    db.execute(
        """INSERT INTO identity.team_grants (
            team_grant_id, company_id, team_id, role_id, scope_type, scope_project_group_id,
            scope_project_id, status, expires_at, comment, granted_by_user_id, requested_at,
            created_at)
        VALUES (
            %(team_grant_id)s, %(scope_organization_id)s, %(team_id)s, %(role_id)s, %(scope_type)s,
            %(scope_project_group_id)s, %(scope_project_id)s, %(status)s, %(expires_at)s,
            %(comment)s, %(granted_by_user_id)s, %(requested_at)s, %(created_at)s)""",
        **dict(grant),
        requested_at=requested_at,
    )


def save_ended(db: Database, grant: TeamGrant) -> None:
    db.execute(
        """UPDATE identity.team_grants
        SET status = %(status)s, ended_at = %(ended_at)s, ended_by_user_id = %(ended_by_user_id)s,
            end_reason = %(end_reason)s
        WHERE team_grant_id = %(team_grant_id)s""",
        **dict(grant),
    )


def save_term(db: Database, grant: TeamGrant, *, is_extended: bool, now: datetime) -> None:
    db.execute(
        """UPDATE identity.team_grants
        SET expires_at = %(expires_at)s, term_changed_at = %(now)s,
            extended_at = CASE WHEN %(is_extended)s THEN %(now)s ELSE extended_at END
        WHERE team_grant_id = %(team_grant_id)s""",
        **dict(grant),
        is_extended=is_extended,
        now=now,
    )


def renew_roles(db: Database, grants: Collection[TeamGrant]) -> None:
    """Give their roles new revisions, so that warm instances read the holders' access again.

    Companies share the system roles, so the rows are locked in the order of their ids.
    """
    db.execute(
        """UPDATE identity.roles SET revision = gen_random_uuid() WHERE role_id = ANY (ARRAY(
            SELECT role_id FROM identity.roles WHERE role_id = ANY (%(ids)s::uuid[])
            ORDER BY role_id FOR NO KEY UPDATE))""",
        ids=as_array({grant.role_id for grant in grants}),
    )


def page(
    db: Database,
    wanted: TeamGrantFilter,
    window: Window,
    *,
    company_id: UUID,
    scopes: Collection[Scope] | None,
    caller_id: UUID,
) -> "Page[TeamGrant]":
    """Those in these scopes, or anywhere with `None`, and those of the caller's own teams."""
    values: Row = vars(wanted) | visibility.parameters(scopes)
    return read_page(
        db,
        TeamGrant,
        _SELECT,
        where=[
            "company_id = %(company_id)s",
            f"({visibility.IN_SCOPES} OR {_OF_THE_CALLER})",
            *given_filters(_FILTERS, values),
        ],
        order=("created_at", "team_grant_id"),
        values=values | {"company_id": company_id, "caller": caller_id},
        window=window,
    )
