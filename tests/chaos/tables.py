"""The plain SQL with which a run reads the database."""

AUDIT = """
    SELECT type, occurred_at, pg_xact_commit_timestamp(xmin) AS committed_at,
        xmin::text AS transaction, actor_type, correlation_id, company_id::text, user_id::text,
        role_id::text, assignment_id::text, reason, before, after
    FROM identity.domain_events ORDER BY committed_at, transaction, event_id"""
ASSIGNMENTS = """
    SELECT assignment_id::text, user_id::text, role_id::text, status, expires_at, version,
        scope_type, scope_organization_id::text AS company_id,
        scope_project_group_id::text AS group_id, scope_project_id::text AS project_id,
        team_grant_id::text, request_id::text, granted_at, revoked_at AS ended_at
    FROM identity.role_assignments"""
RECORDS = {
    "ScheduledGrant": """
        SELECT scheduled_grant_id::text, user_id::text, role_id::text, status, starts_at,
            expires_at, created_at, ended_at, sponsor_user_id::text, correlation_id,
            assignment_id::text
        FROM identity.scheduled_grants""",
    "TeamGrant": """
        SELECT team_grant_id::text, team_id::text, status, expires_at, ended_at
        FROM identity.team_grants""",
    "Eligibility": "SELECT eligibility_id::text, status FROM identity.eligibilities",
    "AccessRequest": """
        SELECT request_id::text, user_id::text, role_id::text, status, expires_at, ended_at,
            assignment_id::text
        FROM identity.access_requests""",
}
MEMBERS = "SELECT team_id::text, user_id::text, added_at FROM identity.team_members"
KEPT_OUT = "SELECT team_grant_id::text, user_id::text FROM identity.team_kept_out"
CLOSED_ITEMS = """
    SELECT assignment_id::text, decision, decided_at, outcome, if_unanswered, due_at, closed_at
    FROM identity.review_items JOIN identity.access_reviews USING (review_id)
    WHERE status = 'Closed' AND assignment_id IS NOT NULL"""
USERS = "SELECT user_id::text, company_id::text, status, access_version FROM identity.users"
ROLES = "SELECT role_id::text, company_id::text, code, status, permissions FROM identity.roles"
# Each user's newest version, and the version below which all have been sent.
VERSIONS = """
    SELECT user_id::text, access_version AS newest,
        coalesce((SELECT min(version) FROM identity.outbox o WHERE o.user_id = u.user_id),
            access_version + 1) AS first_unsent
    FROM identity.users u"""


def by_id(rows):
    return {row[0]: row for row in rows}
