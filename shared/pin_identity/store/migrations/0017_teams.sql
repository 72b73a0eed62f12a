CREATE TABLE identity.teams (
    team_id uuid CONSTRAINT pk_teams PRIMARY KEY,
    company_id uuid NOT NULL CONSTRAINT fk_teams_company REFERENCES identity.companies,
    name text NOT NULL CONSTRAINT ck_teams_name CHECK (length(name) BETWEEN 1 AND 200),
    -- Case-folded by the application, since lower() knows Cyrillic only under some locales.
    folded_name text NOT NULL,
    status text NOT NULL CONSTRAINT ck_teams_status CHECK (status IN ('Active', 'Archived')),
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    CONSTRAINT ux_teams_company UNIQUE (team_id, company_id)
);
CREATE INDEX ix_teams_company ON identity.teams (company_id, created_at, team_id);
CREATE UNIQUE INDEX ux_teams_name ON identity.teams (company_id, folded_name)
    WHERE status = 'Active';

-- A row is deleted when its user leaves. The audit log has the history.
CREATE TABLE identity.team_members (
    team_id uuid NOT NULL,
    user_id uuid NOT NULL,
    company_id uuid NOT NULL,
    added_at timestamptz NOT NULL,
    CONSTRAINT pk_team_members PRIMARY KEY (team_id, user_id),
    -- Together these forbid a member from another company.
    CONSTRAINT fk_team_members_team FOREIGN KEY (team_id, company_id)
        REFERENCES identity.teams (team_id, company_id),
    CONSTRAINT fk_team_members_user FOREIGN KEY (user_id, company_id)
        REFERENCES identity.users (user_id, tenant_id)
);
CREATE INDEX ix_team_members_added ON identity.team_members (team_id, added_at, user_id);
CREATE INDEX ix_team_members_user ON identity.team_members (user_id);

CREATE TABLE identity.team_grants (
    team_grant_id uuid CONSTRAINT pk_team_grants PRIMARY KEY,
    company_id uuid NOT NULL,
    team_id uuid NOT NULL,
    role_id uuid NOT NULL CONSTRAINT fk_team_grants_role REFERENCES identity.roles,
    scope_type text NOT NULL,
    scope_project_group_id uuid,
    scope_project_id uuid,
    status text NOT NULL
        CONSTRAINT ck_team_grants_status CHECK (status IN ('Active', 'Revoked', 'Expired')),
    expires_at timestamptz,
    comment text CONSTRAINT ck_team_grants_comment CHECK (length(comment) <= 500),
    granted_by_user_id uuid,
    -- Just before chessboard was asked about the scope. A deletion seen earlier does not apply.
    requested_at timestamptz NOT NULL,
    created_at timestamptz NOT NULL,
    -- When its end last moved, and when it last moved later.
    term_changed_at timestamptz,
    extended_at timestamptz,
    ended_at timestamptz,
    ended_by_user_id uuid,
    end_reason text,
    CONSTRAINT fk_team_grants_team FOREIGN KEY (team_id, company_id)
        REFERENCES identity.teams (team_id, company_id),
    CONSTRAINT ck_team_grants_scope CHECK (
        scope_type IN ('Organization', 'ProjectGroup', 'Project')
        AND (scope_project_group_id IS NOT NULL) = (scope_type = 'ProjectGroup')
        AND (scope_project_id IS NOT NULL) = (scope_type = 'Project')
    ),
    CONSTRAINT ck_team_grants_end CHECK ((ended_at IS NULL) = (status = 'Active'))
);
CREATE UNIQUE INDEX ux_team_grants_team_role_scope
    ON identity.team_grants (team_id, role_id, scope_project_group_id, scope_project_id)
    NULLS NOT DISTINCT WHERE status = 'Active';
CREATE INDEX ix_team_grants_company ON identity.team_grants (company_id, created_at, team_grant_id);
CREATE INDEX ix_team_grants_team ON identity.team_grants (team_id, created_at, team_grant_id);
CREATE INDEX ix_team_grants_active_role ON identity.team_grants (role_id) WHERE status = 'Active';
CREATE INDEX ix_team_grants_active_group ON identity.team_grants (scope_project_group_id)
    WHERE status = 'Active' AND scope_project_group_id IS NOT NULL;
CREATE INDEX ix_team_grants_active_project ON identity.team_grants (scope_project_id)
    WHERE status = 'Active' AND scope_project_id IS NOT NULL;
CREATE INDEX ix_team_grants_expires_at ON identity.team_grants (expires_at)
    WHERE status = 'Active' AND expires_at IS NOT NULL;
CREATE INDEX ix_team_grants_moved ON identity.team_grants (company_id, expires_at)
    WHERE term_changed_at IS NOT NULL;
-- Running functions read these as soon as this commits, which is before their login gets its grants.
GRANT SELECT (team_grant_id, status, expires_at, extended_at) ON identity.team_grants TO PUBLIC;

-- The members whom a new team grant has not reached yet. There is no foreign key, which would cost
-- the request a look-up for each member: fan-out checks the grant and the membership in any case.
CREATE TABLE identity.team_fan_out (
    team_grant_id uuid NOT NULL,
    user_id uuid NOT NULL,
    company_id uuid NOT NULL,
    correlation_id text NOT NULL,
    traceparent text,
    queued_at timestamptz NOT NULL DEFAULT statement_timestamp(),
    due_at timestamptz NOT NULL DEFAULT statement_timestamp(),
    CONSTRAINT pk_team_fan_out PRIMARY KEY (team_grant_id, user_id)
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);
CREATE INDEX ix_team_fan_out_turns ON identity.team_fan_out (company_id, due_at);

-- The members whom a rule kept from one of their team's grants. A row goes with the membership.
CREATE TABLE identity.team_kept_out (
    team_id uuid NOT NULL,
    user_id uuid NOT NULL,
    team_grant_id uuid NOT NULL CONSTRAINT fk_team_kept_out_grant REFERENCES identity.team_grants,
    reason text NOT NULL,
    detail text NOT NULL,
    kept_out_at timestamptz NOT NULL,
    CONSTRAINT pk_team_kept_out PRIMARY KEY (team_id, user_id, team_grant_id),
    CONSTRAINT fk_team_kept_out_member FOREIGN KEY (team_id, user_id)
        REFERENCES identity.team_members ON DELETE CASCADE
);
CREATE INDEX ix_team_kept_out_grant ON identity.team_kept_out (team_grant_id, kept_out_at, user_id);

-- Where an assignment came from. A request is named also if it only extended the assignment.
ALTER TABLE identity.role_assignments
    ADD COLUMN team_grant_id uuid,
    ADD COLUMN request_id uuid;

-- The end of a member's Active assignment. Its row holds a copy of the team grant's end, which
-- fan-out brings up to date some time after a change. Until then this gives the team's end, whichever
-- way it moved. An earlier end that the row got since the last extension stands: `recover` sets those.
CREATE FUNCTION identity.members_end(
    stored_end timestamptz, stored_at timestamptz, teams_end timestamptz, extended_at timestamptz)
RETURNS timestamptz IMMUTABLE
RETURN CASE WHEN extended_at > stored_at THEN teams_end ELSE least(stored_end, teams_end) END;

-- Every assignment, with its role's code and whether it is in force at `instant`. This is the one
-- definition of "in force" in SQL. Only the end is judged at `instant`: the statuses are today's.
-- An assignment that `is_running` has not ended, and is in force unless its user is Blocked.
-- `expires_at` is the true end. `stored_end` is the table's own column, which its indexes serve.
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
    request_id uuid, stored_end timestamptz, role_code text, is_running boolean, in_force boolean)
LANGUAGE sql STABLE
AS $$
    SELECT a.assignment_id, a.user_id, a.role_id, a.scope_type, a.scope_organization_id,
        a.scope_project_group_id, a.scope_project_id, a.status,
        CASE WHEN a.team_grant_id IS NULL OR a.status <> 'Active' THEN a.expires_at ELSE (
            SELECT identity.members_end(a.expires_at, a.updated_at, g.expires_at, g.extended_at)
            FROM identity.team_grants g WHERE g.team_grant_id = a.team_grant_id) END,
        a.granted_at, a.granted_by_user_id, a.revoked_at, a.revoked_by_user_id, a.updated_at,
        a.version, a.team_grant_id, a.request_id, a.expires_at,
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
        SELECT CASE WHEN a.team_grant_id IS NULL THEN coalesce(a.expires_at > instant, true) ELSE (
                SELECT g.status = 'Active' AND coalesce(identity.members_end(
                    a.expires_at, a.updated_at, g.expires_at, g.extended_at) > instant, true)
                FROM identity.team_grants g WHERE g.team_grant_id = a.team_grant_id) END
            AND (SELECT r.status FROM identity.roles r WHERE r.role_id = a.role_id) = 'Active'
            AS goes_on) term
$$;

-- Raises each user's access version, and puts their snapshot as of `now` into the outbox.
CREATE OR REPLACE FUNCTION identity.queue_snapshots(changes json, now timestamptz) RETURNS void
LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off
SET enable_hashjoin = off SET enable_mergejoin = off
AS $$ BEGIN
    WITH events AS MATERIALIZED (
        SELECT c.user_id, u.event_id, c.traceparent, event.version,
            row_to_json(event)::text AS payload, u.company_id, c.narrowed_roles, c.narrowed_at,
            least(c.taken_at, CASE WHEN c.takes_away THEN now END) AS taken_at
        FROM json_to_recordset(changes) AS c (
            user_id uuid, reason text, assignment_version integer, correlation_id text,
            traceparent text, takes_away boolean, taken_at timestamptz, narrowed_roles uuid[],
            narrowed_at timestamptz),
        LATERAL (
            SELECT company_id, status, access_version, gen_random_uuid() AS event_id
            FROM identity.users WHERE user_id = c.user_id) u,
        LATERAL (
            SELECT array_agg(item ORDER BY a.granted_at, a.assignment_id) AS items,
                array_agg(a.role_id) AS role_ids
            FROM identity.assignments_judged_at(now) a,
            LATERAL (SELECT a.scope_organization_id AS "organizationId",
                a.scope_project_group_id AS "projectGroupId",
                a.scope_project_id AS "projectId") ids,
            LATERAL (SELECT a.assignment_id AS "assignmentId", a.role_code AS "roleCode",
                a.scope_type AS "scopeType", ids AS "scopeIds",
                identity.rfc3339(a.expires_at) AS "expiresAt",
                a.team_grant_id AS "teamGrantId") item
            WHERE a.user_id = c.user_id AND a.in_force) in_force,
        LATERAL (
            SELECT u.event_id AS "eventId", 'UserAccessChangedKafkaEvent' AS "eventType",
                1 AS "contractVersion", 'User' AS "aggregateType", c.user_id AS "aggregateId",
                identity.rfc3339(now) AS "occurredAt", c.correlation_id AS "correlationId",
                c.user_id AS "userId", u.company_id AS "companyId",
                u.access_version + 1 AS version, c.assignment_version AS "assignmentVersion",
                c.reason AS "changeReason", u.status AS "userStatus",
                coalesce(array_to_json(in_force.items), '[]') AS "activeAssignments",
                (SELECT coalesce(json_object_agg(code, permissions), '{}') FROM identity.roles
                 WHERE role_id = ANY (in_force.role_ids)) AS "rolePermissions") event
    ), raised AS (
        UPDATE identity.users u
        SET access_version = e.version, last_event_id = e.event_id, last_event_at = now,
            last_event_bytes = octet_length(e.payload)
        FROM events e WHERE u.user_id = e.user_id
    )
    INSERT INTO identity.outbox (
        event_id, user_id, version, traceparent, payload, company_id, taken_at, narrowed_roles,
        narrowed_at)
    SELECT event_id, user_id, version, traceparent, payload, company_id, taken_at, narrowed_roles,
        narrowed_at
    FROM events;
END $$;
