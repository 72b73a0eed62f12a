"""Grants that are scheduled for one instant: how long after it the last of them starts."""

from benchmarks import machine
from benchmarks.figures import Figure
from pin_identity.local.chessboard import Chessboard, Project
from tests.support import seed

STARTS = 10_000
# Long enough for the function to be waiting for the instant, as it would be in a deployment.
_LEAD_SECONDS = 5


def measure(bench):
    count = min(STARTS, bench.scale.users // 4)
    for place, in_projects in ("the whole company", False), ("projects", True):
        with bench.copy(bench.scale.users) as database, Chessboard() as chessboard:
            chessboard.put_all(_projects(database))
            settings = database.settings | {"PIN_CHESSBOARD_URL": chessboard.url}
            with bench.function("run_due_work", settings) as function:
                function.invoke({"stay": False})
                [pid] = function.process_ids
                _schedule(database, count, in_projects=in_projects)
                function.invoke({})
                megabytes = machine.peak_megabytes(pid)
            first, last = _lateness(database, count)
        work = f"{count:,} starts at one instant, in {place}"
        yield Figure(f"{work}: the first", "s", first)
        yield Figure(f"{work}: the last", "s", last, target=("≤", 60))
        yield Figure(f"{work}: peak memory", "MB", megabytes)


def _projects(database):
    rows = database.sql(
        "SELECT scope_id, company_id, project_group_id FROM identity.scopes WHERE type = 'Project'"
    )
    return {
        id_: Project(company_id=company, project_group_id=group) for id_, company, group in rows
    }


def _schedule(database, count, *, in_projects):
    """One for each of the large company's first users, so that every start needs a snapshot.

    In projects, each is in that of the user's other assignments, which 50 users share.
    """
    database.sql(
        """WITH role AS (
            INSERT INTO identity.roles (role_id, company_id, code, name, permissions, status)
            VALUES (gen_random_uuid(), %(company)s, 'season', 'Season', '{doc.sign}', 'Active')
            RETURNING role_id)
        INSERT INTO identity.scheduled_grants (
            scheduled_grant_id, company_id, user_id, role_id, scope_type, scope_project_id, status,
            starts_at, expires_at, sponsor_user_id, created_by_user_id, correlation_id,
            requested_at, created_at)
        SELECT gen_random_uuid(), company_id, user_id, role_id,
            CASE WHEN %(in_projects)s THEN 'Project' ELSE 'Organization' END,
            (SELECT scope_project_id FROM identity.role_assignments a
             WHERE a.user_id = u.user_id AND scope_type = 'Project' AND %(in_projects)s LIMIT 1),
            'Scheduled', now() + make_interval(secs => %(lead)s), now() + interval '90 days',
            %(manager)s, %(manager)s, md5(user_id::text), now(), now()
        FROM identity.users u, role WHERE company_id = %(company)s AND status = 'Active'
        ORDER BY created_at LIMIT %(count)s""",
        {
            "company": seed.company_id(seed.LARGE),
            "manager": seed.user_id(seed.LARGE, 0),
            "in_projects": in_projects,
            "lead": _LEAD_SECONDS,
            "count": count,
        },
    )


def _lateness(database, count):
    """The seconds from the instant to the commit of the first start, and to that of the last."""
    assert database.count("identity.scheduled_grants WHERE status = 'Started'") == count
    assert database.count("identity.outbox") == count
    [(first, last)] = database.sql(
        """SELECT min(late), max(late) FROM (
            SELECT pg_xact_commit_timestamp(a.xmin) - s.starts_at AS late
            FROM identity.scheduled_grants s JOIN identity.role_assignments a USING (assignment_id)
        ) starts"""
    )
    return first.total_seconds(), last.total_seconds()
