"""Warnings that no request causes: an end is near, or a start has failed.

Each pass marks the rows that it tells of, in the same transaction, and so takes them out of the
index by which it found them. It waits for no row: one that is being changed is left for later.
"""

from dataclasses import replace
from functools import cache, partial
from uuid import UUID

from pin_identity.domain.errors import Code
from pin_identity.domain.notices import News, NoticeKind, SubjectType
from pin_identity.domain.scopes import Scope, ScopeType
from pin_identity.domain.times import format_instant
from pin_identity.store.assignments import ASSIGNMENTS_NOW
from pin_identity.store.database import Database
from pin_identity.store.rows import Row
from pin_identity.workflows.notices.telling import Telling, managers_over, tell_all

_SPONSORS_FAULTS = (Code.FORBIDDEN, Code.DELEGATION_EXCEEDED)


def warn_of_ends(db: Database, limit: int) -> int:
    """Tell holders and grantors. It returns how many assignments it dealt with.

    The mark is no part of an assignment's state: it changes no version, and causes no event.
    """
    with db.transaction():
        rows = db.query(
            f"""WITH warned AS (
                UPDATE identity.role_assignments SET warned_of_end = expires_at
                WHERE assignment_id = ANY (ARRAY(
                    SELECT assignment_id FROM identity.role_assignments
                    WHERE status = 'Active' AND expires_at IS NOT NULL
                      AND warned_of_end IS DISTINCT FROM expires_at
                      AND identity.warning_due_at(granted_at, expires_at) <= statement_timestamp()
                    ORDER BY identity.warning_due_at(granted_at, expires_at)
                    LIMIT %(limit)s FOR NO KEY UPDATE SKIP LOCKED))
                RETURNING *)
            SELECT w.assignment_id, w.user_id, w.role_id, w.scope_type, w.expires_at,
                w.scope_organization_id AS company_id, w.scope_project_group_id, w.scope_project_id,
                w.granted_by_user_id, w.team_grant_id, g.team_id,
                g.granted_by_user_id AS team_grantor_id,
                -- A member's end follows the team's by fan-out, and is then warned of again.
                (g.team_id IS NULL OR g.expires_at = w.expires_at)
                    AND (SELECT a.is_running FROM {ASSIGNMENTS_NOW} a
                         WHERE a.assignment_id = w.assignment_id) AS stands
            FROM warned w LEFT JOIN identity.team_grants g USING (team_grant_id)""",
            list,
            limit=limit,
        )
        tell_all(db, [telling for row in rows if row["stands"] for telling in _of_end(row)])
    return len(rows)


def tell_of_failed_starts(db: Database, limit: int) -> int:
    """Tell each one's sponsor. It returns how many scheduled grants it dealt with.

    If the sponsor's own lapse is the reason, they may never read it, so the managers are told too.
    """
    managers = cache(partial(managers_over, db))

    def recipients(row: Row) -> list[UUID]:
        others = managers(scope_of(row)) if row["failure_code"] in _SPONSORS_FAULTS else []
        return [row["sponsor_user_id"], *others]

    with db.transaction():
        rows = db.query(
            """UPDATE identity.scheduled_grants SET failure_told = true
            WHERE scheduled_grant_id = ANY (ARRAY(
                SELECT scheduled_grant_id FROM identity.scheduled_grants
                WHERE status = 'Failed' AND NOT failure_told
                LIMIT %(limit)s FOR NO KEY UPDATE SKIP LOCKED))
            RETURNING scheduled_grant_id, company_id, user_id, role_id, scope_type,
                scope_project_group_id, scope_project_id, sponsor_user_id, starts_at,
                failure_code""",
            list,
            limit=limit,
        )
        tell_all(db, [(_of_failed_start(row), recipients(row)) for row in rows])
    return len(rows)


def scope_of(row: Row) -> Scope:
    ids = row["company_id"], row["scope_project_group_id"], row["scope_project_id"]
    return Scope(ScopeType(row["scope_type"]), *ids)


def _of_end(row: Row) -> list[Telling]:
    own = News(
        kind=NoticeKind.END_NEAR,
        subject_type=SubjectType.ASSIGNMENT,
        subject_id=row["assignment_id"],
        company_id=row["company_id"],
        user_id=row["user_id"],
        team_id=row["team_id"],
        role_id=row["role_id"],
        scope=scope_of(row),
        at=row["expires_at"],
        occurrence=format_instant(row["expires_at"]),
    )
    if row["team_grant_id"] is None:
        return [(own, [row["user_id"], row["granted_by_user_id"]])]
    # Every member's row gives the same news of the team's grant, so its grantor hears it once.
    teams = replace(
        own, subject_type=SubjectType.TEAM_GRANT, subject_id=row["team_grant_id"], user_id=None
    )
    return [(own, [row["user_id"]]), (teams, [row["team_grantor_id"]])]


def _of_failed_start(row: Row) -> News:
    return News(
        kind=NoticeKind.START_FAILED,
        subject_type=SubjectType.SCHEDULED_GRANT,
        subject_id=row["scheduled_grant_id"],
        company_id=row["company_id"],
        user_id=row["user_id"],
        role_id=row["role_id"],
        scope=scope_of(row),
        at=row["starts_at"],
        reason=row["failure_code"],
    )
