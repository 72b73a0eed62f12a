"""A page of the access report: which of the candidates give access, and their names."""

from uuid import UUID

from pin_identity.domain.catalog import Places
from pin_identity.domain.pages import Cursor, Page, Window
from pin_identity.domain.report import AccessFilter, AccessPage, AccessRow
from pin_identity.domain.roles import Role
from pin_identity.store import history, names, report_candidates, team_grants
from pin_identity.store.assignments import ASSIGNMENTS_NOW
from pin_identity.store.database import Database
from pin_identity.store.pages import given_filters
from pin_identity.store.report_candidates import Candidates
from pin_identity.store.rows import Row, as_array
from pin_identity.store.timeouts import LONGEST_SILENCE

_FILTERS = {
    "permanent": "(term.expires_at IS NULL) = %(permanent)s",
    "expires_before": "term.expires_at < %(expires_before)s",
    "self_granted": f"{history.IS_SELF_GRANTED} = %(self_granted)s",
}


def page(
    db: Database,
    wanted: AccessFilter,
    window: Window,
    *,
    company_id: UUID,
    places: Places | None,
    with_staff: bool,
) -> AccessPage:
    """`places` stands in for the filter's project and group, and `None` is everywhere.

    Platform staff who granted something are named only `with_staff`.
    """
    unplaced = places.unplaced if places else frozenset()
    with db.waiting_at_most(LONGEST_SILENCE):
        if not (roles := _roles(db, wanted, company_id)):
            return AccessPage(items=[], next_cursor=None, unplaced=0)
        candidates = report_candidates.find(
            db, wanted, company_id=company_id, role_ids=roles, places=places, after=window.after
        )
        limit = report_candidates.MOST if unplaced else window.limit + 1
        rows = _giving_access(db, candidates, wanted, limit=limit)
        shown = [row for row in rows if row["scope_project_id"] not in unplaced][: window.limit + 1]
        grantors = names.of_users(
            db, {row["granted_by_user_id"] for row in shown}, with_staff=with_staff
        )
        scopes = names.of_scopes(db, {(row["scope_id"], company_id) for row in shown})
        from_teams = {row["team_grant_id"] for row in shown if row["team_grant_id"]}
        origins = team_grants.origins(db, from_teams) if from_teams else {}

    def named(row: Row) -> AccessRow:
        role = roles[row["role_id"]]
        team_id, team_name = origins.get(row["team_grant_id"], (None, None))
        return AccessRow(
            **{name: value for name, value in row.items() if name != "scope_project_id"},
            role_code=role.code,
            role_name=role.name,
            permissions=role.permissions,
            scope_name=scopes.get((row["scope_id"], company_id)),
            granted_by_name=grantors.get(row["granted_by_user_id"]),
            team_id=team_id,
            team_name=team_name,
        )

    filled = Page[AccessRow].of(((_place(row), named(row)) for row in shown), window.limit)
    end = Cursor.parse(filled.next_cursor) if filled.next_cursor else candidates.stopped_at
    passed = [row for row in rows if end is None or _place(row) <= end]
    return AccessPage(
        items=filled.items,
        next_cursor=str(end) if end else None,
        unplaced=sum(row["scope_project_id"] in unplaced for row in passed),
    )


def _roles(db: Database, wanted: AccessFilter, company_id: UUID) -> dict[UUID, Role]:
    """The roles that gave access at the wanted instant, and that the filters ask for."""
    return {
        role.role_id: role
        for role in history.roles(db, company_id=company_id, at=wanted.at)
        if not role.is_archived
        and wanted.role_id in (None, role.role_id)
        and wanted.permission in (None, *role.permissions)
    }


def _giving_access(
    db: Database, candidates: Candidates, wanted: AccessFilter, *, limit: int
) -> list[Row]:
    """The first of these that pass the filters, and are in force or were at the wanted instant.

    For a past instant, a candidate's role and its own term have been judged already.
    """
    values = vars(wanted)
    teams, end, in_force = "", "a.expires_at", "a.in_force"
    if wanted.at:
        teams, end = f"WITH {history.TEAM_GRANTS_THEN}", history.END_THEN
        in_force = f"{history.TEAM_GRANT_WAS_RUNNING} AND {history.USER_HAD_ACCESS}"
    # Each LIMIT and OFFSET in here keeps a subquery apart, so that it runs once for each row, and
    # the rows past the end of the page are never looked up.
    return db.query(
        f"""{teams} SELECT giving.*
        FROM unnest(%(ids)s::uuid[]) WITH ORDINALITY AS candidate (id, number), LATERAL (
            SELECT a.assignment_id, a.user_id, u.full_name, u.email, a.role_id, a.scope_type,
                coalesce(a.scope_project_id, a.scope_project_group_id, a.scope_organization_id)
                    AS scope_id,
                a.scope_project_id, a.granted_at, a.granted_by_user_id, term.expires_at,
                {history.GRANT_COMMENT} AS comment, a.team_grant_id, a.request_id
            FROM {ASSIGNMENTS_NOW} a JOIN identity.users u USING (user_id),
                LATERAL (SELECT {end} AS expires_at OFFSET 0) term
            WHERE a.assignment_id = candidate.id
              AND ({" AND ".join([in_force, *given_filters(_FILTERS, values)])}) IS TRUE
            LIMIT 1) giving
        ORDER BY candidate.number LIMIT %(rows)s""",
        list,
        **values,
        ids=as_array(candidates.assignment_ids),
        team_grant_ids=as_array(candidates.team_grant_ids),
        rows=limit,
    )


def _place(row: Row) -> Cursor:
    return Cursor(row["granted_at"], row["assignment_id"])
