"""How a workflow tells people of something, and finds the managers whom it should tell."""

from collections.abc import Collection, Iterable
from uuid import UUID

from pin_identity.domain.notices import MANAGERS_TOLD, News, NoticeKind
from pin_identity.domain.roles import Right
from pin_identity.domain.scopes import Scope
from pin_identity.store.assignments import ASSIGNMENTS_NOW
from pin_identity.store.database import Database, Deferred
from pin_identity.store.rows import as_array, as_json, column

Recipients = Iterable[UUID | None]
Telling = tuple[News, Recipients]


def tell(db: Database, news: News, to: Recipients) -> None:
    """Put a notice into each person's inbox, and queue it for mail.

    Call this in the transaction that makes the news true, so that both commit or neither. Those who
    have been told already are passed over, and so are Archived users and other companies' users.
    """
    tell_all(db, [(news, to)])


def tell_all(db: Database, tellings: Iterable[Telling]) -> Deferred[int]:
    """The same for many pieces of news, in one statement. It gives the number of new notices."""
    rows = [_row(news, to) for news, to in tellings]
    # The order keeps two transactions that tell the same things from waiting for each other.
    return db.defer(
        """WITH told AS (
            INSERT INTO identity.notices (recipient_id, company_id, kind, subject_type, subject_id,
                occurrence, user_id, team_id, role_id, scope_type, scope_project_group_id,
                scope_project_id, by_user_id, at, reason)
            SELECT recipient_id, n.company_id, kind, subject_type, subject_id, occurrence,
                n.user_id, team_id, role_id, scope_type, scope_project_group_id, scope_project_id,
                by_user_id, at, reason
            FROM json_to_recordset(%(rows)s) AS n (recipients uuid[], company_id uuid, kind text,
                subject_type text, subject_id uuid, occurrence text, user_id uuid, team_id uuid,
                role_id uuid, scope_type text, scope_project_group_id uuid, scope_project_id uuid,
                by_user_id uuid, at timestamptz, reason text),
                unnest(recipients) AS recipient_id
            WHERE (SELECT u.status <> 'Archived'
                    AND (u.company_id IS NULL OR u.company_id = n.company_id)
                FROM identity.users u WHERE u.user_id = recipient_id)
            ORDER BY subject_id, kind, occurrence, recipient_id
            ON CONFLICT (subject_id, kind, occurrence, recipient_id) WHERE withdrawn_at IS NULL
                DO NOTHING
            RETURNING notice_id, recipient_id, company_id)
        INSERT INTO identity.unmailed_notices (notice_id, recipient_id, company_id)
        SELECT notice_id, recipient_id, coalesce(company_id, '00000000-0000-0000-0000-000000000000')
        FROM told RETURNING true""",
        len,
        rows=as_json(rows),
    )


def withdraw(db: Database, kind: NoticeKind, subject_ids: Collection[UUID]) -> None:
    """Make these notices outdated, so that the same news can be told again if it recurs."""
    # They are locked in the order in which they are marked read, against deadlocks.
    db.execute(
        """UPDATE identity.notices SET withdrawn_at = clock_timestamp()
        WHERE notice_id = ANY (ARRAY(
            SELECT notice_id FROM identity.notices
            WHERE subject_id = ANY (%(ids)s::uuid[]) AND kind = %(kind)s AND withdrawn_at IS NULL
            ORDER BY created_at, notice_id FOR NO KEY UPDATE))""",
        ids=as_array(subject_ids),
        kind=kind,
    )


def managers_over(
    db: Database, scope: Scope, *, group_id: UUID | None = None, but: Collection[UUID | None] = ()
) -> list[UUID]:
    """Up to `MANAGERS_TOLD` people whose *manage* covers the scope now, the nearest scope's first.

    `group_id` is a project's group, if chessboard has just named it. Otherwise the catalog's is
    taken. Platform administrators are not the company's managers, and are left out.
    """
    holders = f"""SELECT a.user_id, a.granted_at FROM {ASSIGNMENTS_NOW} a
        WHERE a.role_id = r.role_id AND a.scope_organization_id = %(company_id)s AND a.in_force
          AND a.user_id <> ALL (%(but)s::uuid[])"""
    first = "ORDER BY a.granted_at LIMIT %(limit)s"
    return db.query(
        f"""SELECT user_id FROM identity.roles r, LATERAL (
            SELECT *, 1 AS distance FROM (
                {holders} AND a.scope_project_id = %(project_id)s {first}) in_project
            UNION ALL
            SELECT *, 2 FROM (
                {holders} AND a.scope_project_group_id = coalesce(%(group_id)s::uuid, (
                    SELECT project_group_id FROM identity.scopes
                    WHERE scope_id = %(project_id)s AND company_id = %(company_id)s))
                {first}) in_group
            UNION ALL
            SELECT *, 3 FROM ({holders} AND a.scope_type = 'Organization' {first}) in_company) held
        WHERE (r.company_id = %(company_id)s OR r.company_id IS NULL)
          AND %(right)s = ANY (r.permissions)
        GROUP BY user_id ORDER BY min(distance), min(granted_at), user_id LIMIT %(limit)s""",
        column,
        company_id=scope.organization_id,
        group_id=scope.project_group_id or group_id,
        project_id=scope.project_id,
        but=as_array(filter(None, but)),
        right=Right.MANAGE.value,
        limit=MANAGERS_TOLD,
    )


def _row(news: News, to: Recipients) -> dict[str, object]:
    row = vars(news) | {"recipients": list(filter(None, to))}
    del row["scope"]
    if scope := news.scope:
        row["scope_type"] = scope.type
        row["scope_project_group_id"] = scope.project_group_id
        row["scope_project_id"] = scope.project_id
    return row
