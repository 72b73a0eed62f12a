CREATE TABLE identity.teams (
    team_id uuid CONSTRAINT pk_teams PRIMARY KEY,
    company_id uuid NOT NULL CONSTRAINT fk_teams_company REFERENCES identity.companies,
    name text NOT NULL CONSTRAINT ck_teams_name CHECK (length(name) BETWEEN 1 AND 200),
    -- Case-folded by the application, since lower() knows Cyrillic only under some locales.
    folded_name text NOT NULL,
    status text NOT NULL CONSTRAINT ck_teams_status CHECK (status IN ('Active', 'Archived')),
    created_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX ix_teams_company ON identity.teams (company_id, created_at, team_id);

-- A row is deleted when its user leaves. The audit log has the history.
CREATE TABLE identity.team_members (
    team_id uuid NOT NULL CONSTRAINT fk_team_members_team REFERENCES identity.teams,
    user_id uuid NOT NULL CONSTRAINT fk_team_members_user REFERENCES identity.users,
    company_id uuid NOT NULL,
    added_at timestamptz NOT NULL,
    CONSTRAINT pk_team_members PRIMARY KEY (team_id, user_id)
);
CREATE INDEX ix_team_members_user ON identity.team_members (user_id);

CREATE TABLE identity.team_grants (
    team_grant_id uuid CONSTRAINT pk_team_grants PRIMARY KEY,
    company_id uuid NOT NULL,
    team_id uuid NOT NULL CONSTRAINT fk_team_grants_team REFERENCES identity.teams,
    role_id uuid NOT NULL CONSTRAINT fk_team_grants_role REFERENCES identity.roles,
    scope_type text NOT NULL,
    scope_project_group_id uuid,
    scope_project_id uuid,
    status text NOT NULL
        CONSTRAINT ck_team_grants_status CHECK (status IN ('Active', 'Revoked', 'Expired')),
    expires_at timestamptz,
    comment text,
    granted_by_user_id uuid,
    -- Just before chessboard was asked about the scope. A deletion seen earlier does not apply.
    requested_at timestamptz NOT NULL,
    created_at timestamptz NOT NULL,
    ended_at timestamptz,
    ended_by_user_id uuid,
    end_reason text
);

-- Where an assignment came from. A request is named also if it only extended the assignment.
ALTER TABLE identity.role_assignments
    ADD COLUMN team_grant_id uuid,
    ADD COLUMN request_id uuid;

-- Every assignment, with its role's code and whether it is in force at `instant`. This is the one
-- definition of "in force" in SQL. Only the end is judged at `instant`: the statuses are today's.
-- An assignment that `is_running` has not ended, and is in force unless its user is Blocked.
--
-- The planner inlines this function into the statement that uses it, as it would a view, and so
-- uses the table's indexes. That holds as long as it is plain, STABLE SQL with no SET clause.
DROP FUNCTION identity.assignments_judged_at;
CREATE FUNCTION identity.assignments_judged_at(instant timestamptz)
RETURNS TABLE (
    assignment_id uuid, user_id uuid, role_id uuid, scope_type text, scope_organization_id uuid,
    scope_project_group_id uuid, scope_project_id uuid, status text, expires_at timestamptz,
    granted_at timestamptz, granted_by_user_id uuid, revoked_at timestamptz,
    revoked_by_user_id uuid, updated_at timestamptz, version integer, team_grant_id uuid,
    request_id uuid, role_code text, is_running boolean, in_force boolean)
LANGUAGE sql STABLE
AS $$
    SELECT a.assignment_id, a.user_id, a.role_id, a.scope_type, a.scope_organization_id,
        a.scope_project_group_id, a.scope_project_id, a.status, a.expires_at, a.granted_at,
        a.granted_by_user_id, a.revoked_at, a.revoked_by_user_id, a.updated_at, a.version,
        a.team_grant_id, a.request_id,
        (SELECT r.code FROM identity.roles r WHERE r.role_id = a.role_id),
        -- coalesce() changes no result here. It hides the subqueries from the planner, which would
        -- expect almost no row to pass them, and sort a whole list rather than stop at its page.
        a.status = 'Active' AND coalesce(term.goes_on, false),
        a.status = 'Active' AND coalesce(
            term.goes_on
            AND (SELECT u.status FROM identity.users u WHERE u.user_id = a.user_id)
                IN ('Invited', 'Active'),
            false)
    FROM identity.role_assignments a, LATERAL (
        SELECT (a.expires_at IS NULL OR a.expires_at > instant)
            AND (SELECT r.status FROM identity.roles r WHERE r.role_id = a.role_id) = 'Active'
            AND (a.team_grant_id IS NULL OR (
                SELECT g.status = 'Active' AND (g.expires_at IS NULL OR g.expires_at > instant)
                FROM identity.team_grants g WHERE g.team_grant_id = a.team_grant_id))
            AS goes_on) term
$$;
