-- Grants that start later. A row gives no access: the job makes an ordinary assignment at its start.
CREATE TABLE identity.scheduled_grants (
    scheduled_grant_id uuid CONSTRAINT pk_scheduled_grants PRIMARY KEY,
    company_id uuid NOT NULL,
    user_id uuid NOT NULL,
    role_id uuid NOT NULL CONSTRAINT fk_scheduled_grants_role REFERENCES identity.roles,
    scope_type text NOT NULL,
    scope_project_group_id uuid,
    scope_project_id uuid,
    status text NOT NULL CONSTRAINT ck_scheduled_grants_status
        CHECK (status IN ('Scheduled', 'Started', 'Cancelled', 'Failed')),
    starts_at timestamptz NOT NULL,
    expires_at timestamptz,
    comment text,
    -- The person whose rights must cover the grant at its start. Adoption replaces them.
    sponsor_user_id uuid NOT NULL,
    created_by_user_id uuid NOT NULL,
    -- That of the request which scheduled it. The start's audit events carry it too.
    correlation_id text NOT NULL,
    -- Just before chessboard was asked about the scope. A deletion seen earlier does not apply.
    requested_at timestamptz NOT NULL,
    created_at timestamptz NOT NULL,
    -- Set when a start could be neither made nor refused. It then waits behind the others.
    retry_at timestamptz,
    ended_at timestamptz,
    ended_by_user_id uuid,
    end_reason text,
    assignment_id uuid,
    failure_code text,
    failure_detail text,
    -- Whether the sponsor has been given a notice of the failure.
    failure_told boolean NOT NULL DEFAULT false,
    CONSTRAINT fk_scheduled_grants_user FOREIGN KEY (user_id, company_id)
        REFERENCES identity.users (user_id, tenant_id),
    CONSTRAINT ck_scheduled_grants_scope CHECK (
        scope_type IN ('Organization', 'ProjectGroup', 'Project')
        AND (scope_project_group_id IS NOT NULL) = (scope_type = 'ProjectGroup')
        AND (scope_project_id IS NOT NULL) = (scope_type = 'Project')
    ),
    CONSTRAINT ck_scheduled_grants_term CHECK (expires_at > starts_at),
    CONSTRAINT ck_scheduled_grants_end CHECK (
        (ended_at IS NULL) = (status = 'Scheduled')
        AND (end_reason IS NOT NULL) = (status = 'Cancelled')
        AND (assignment_id IS NOT NULL) = (status = 'Started')
        AND (failure_code IS NOT NULL) = (status = 'Failed')
    )
);

-- These hold only the rows that wait, so they stay small however long the history grows.
CREATE UNIQUE INDEX ux_scheduled_grants_waiting ON identity.scheduled_grants
    (user_id, role_id, scope_project_group_id, scope_project_id, starts_at)
    NULLS NOT DISTINCT WHERE status = 'Scheduled';
CREATE INDEX ix_scheduled_grants_waiting ON identity.scheduled_grants (scheduled_grant_id)
    WHERE status = 'Scheduled';
CREATE INDEX ix_scheduled_grants_waiting_role ON identity.scheduled_grants (role_id)
    WHERE status = 'Scheduled';
CREATE INDEX ix_scheduled_grants_start ON identity.scheduled_grants (starts_at)
    WHERE status = 'Scheduled';
-- The job's two queues for each company. Starts in one project or group lie together, so that a
-- batch has few questions for chessboard.
CREATE INDEX ix_scheduled_grants_company_wide_turns ON identity.scheduled_grants
    (company_id, coalesce(retry_at, starts_at))
    WHERE status = 'Scheduled' AND scope_type = 'Organization';
CREATE INDEX ix_scheduled_grants_placed_turns ON identity.scheduled_grants
    (company_id, coalesce(retry_at, starts_at), coalesce(scope_project_id, scope_project_group_id))
    WHERE status = 'Scheduled' AND scope_type <> 'Organization';
CREATE INDEX ix_scheduled_grants_untold ON identity.scheduled_grants (scheduled_grant_id)
    WHERE status = 'Failed' AND NOT failure_told;

-- These serve the list and its filters.
CREATE INDEX ix_scheduled_grants_company
    ON identity.scheduled_grants (company_id, created_at, scheduled_grant_id);
CREATE INDEX ix_scheduled_grants_status
    ON identity.scheduled_grants (company_id, status, created_at, scheduled_grant_id);
CREATE INDEX ix_scheduled_grants_user
    ON identity.scheduled_grants (user_id, created_at, scheduled_grant_id);
CREATE INDEX ix_scheduled_grants_role
    ON identity.scheduled_grants (role_id, company_id, created_at, scheduled_grant_id);
CREATE INDEX ix_scheduled_grants_sponsor
    ON identity.scheduled_grants (sponsor_user_id, created_at, scheduled_grant_id);
CREATE INDEX ix_scheduled_grants_correlation
    ON identity.scheduled_grants (correlation_id, created_at, scheduled_grant_id);
CREATE INDEX ix_scheduled_grants_project_group
    ON identity.scheduled_grants (scope_project_group_id, created_at, scheduled_grant_id)
    WHERE scope_project_group_id IS NOT NULL;
CREATE INDEX ix_scheduled_grants_project
    ON identity.scheduled_grants (scope_project_id, created_at, scheduled_grant_id)
    WHERE scope_project_id IS NOT NULL;
CREATE INDEX ix_scheduled_grants_assignment ON identity.scheduled_grants (assignment_id)
    WHERE assignment_id IS NOT NULL;

-- When a leaver is to be blocked. The job clears it as it blocks them. No constraint ties it to the
-- status, because release 0.1 changes a status without knowing of this column.
ALTER TABLE identity.users ADD COLUMN block_at timestamptz;

-- Each user and, unless the caller's cache is current, their assignments in force, by role.
-- The cached entries are checked together. That is sound because event ids are unique among all
-- users, and because one outdated role revision makes all the users be read again.
--
-- Every route reads access through this function, so this is where a rewind closes the service,
-- with no extra round trip. It adds the user's `block_at` and each assignment's team grant to
-- `read_access`, which stays as it is for release 0.1.
CREATE FUNCTION identity.read_entitlements(
    user_ids uuid[], known_events uuid[], known_roles uuid[], known_revisions uuid[])
RETURNS TABLE (
    user_id uuid, company_id uuid, status text, access_version bigint, last_event_id uuid,
    block_at timestamptz, now timestamptz, roles json[])
LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off
AS $$ BEGIN
    IF EXISTS (SELECT FROM identity.rewind WHERE only_row) THEN
        RAISE EXCEPTION 'the database has lost commits' USING ERRCODE = '55I01';
    END IF;
    RETURN QUERY
    SELECT u.user_id, u.company_id, u.status, u.access_version, u.last_event_id, u.block_at,
        clock_timestamp(),
        CASE WHEN u.last_event_id = ANY (known_events) AND known_revisions <@ ARRAY(
            SELECT r.revision FROM identity.roles r WHERE r.role_id = ANY (known_roles))
        THEN NULL ELSE ARRAY(
            SELECT json_build_array(a.role_id,
                (SELECT json_build_array(r.revision, r.code, r.permissions) FROM identity.roles r
                 WHERE r.role_id = a.role_id),
                -- A role is listed even if all its assignments are out of force. An extension of a
                -- team's grant may commit just past the old end, and only the revision shows that.
                json_agg(json_build_array(
                    extract(epoch FROM a.granted_at), a.assignment_id, a.team_grant_id,
                    a.expires_at, a.scope_type, a.scope_organization_id, a.scope_project_group_id,
                    a.scope_project_id)) FILTER (WHERE a.in_force))
            FROM identity.assignments_judged_at(statement_timestamp()) a
            WHERE a.user_id = u.user_id AND a.status = 'Active' GROUP BY a.role_id)
        END
    FROM identity.users u WHERE u.user_id = ANY (user_ids);
END $$;
