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
