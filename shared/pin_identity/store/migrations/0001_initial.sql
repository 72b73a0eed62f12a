-- Lists run oldest first, so each index that serves one ends in (instant, id).

CREATE TABLE identity.companies (
    company_id uuid CONSTRAINT pk_companies PRIMARY KEY,
    name text NOT NULL CONSTRAINT ck_companies_name CHECK (length(name) BETWEEN 1 AND 200),
    type text NOT NULL CONSTRAINT ck_companies_type CHECK (type IN ('Agency', 'Broker', 'Developer')),
    strict_delegation boolean NOT NULL DEFAULT false,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX ix_companies_created ON identity.companies (created_at, company_id);

CREATE TABLE identity.users (
    user_id uuid CONSTRAINT pk_users PRIMARY KEY,
    company_id uuid CONSTRAINT fk_users_company REFERENCES identity.companies,
    -- The company, or the nil UUID for platform staff: a foreign key would not check a null.
    tenant_id uuid NOT NULL
        GENERATED ALWAYS AS (coalesce(company_id, '00000000-0000-0000-0000-000000000000')) STORED,
    full_name text NOT NULL CONSTRAINT ck_users_name CHECK (length(full_name) BETWEEN 1 AND 200),
    email text,
    phone text,
    -- Case-folded by the application, since lower() knows Cyrillic only under some locales.
    folded_name text NOT NULL,
    folded_email text,
    status text NOT NULL
        CONSTRAINT ck_users_status CHECK (status IN ('Invited', 'Active', 'Blocked', 'Archived')),
    -- These four describe the user's newest event.
    access_version bigint NOT NULL DEFAULT 0,
    last_event_id uuid,
    last_event_at timestamptz,
    last_event_bytes integer NOT NULL DEFAULT 0,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    CONSTRAINT ux_users_tenant UNIQUE (user_id, tenant_id)
);
-- Partial on purpose: changing a column under a plain unique index takes the row lock that
-- foreign-key checks wait for, which can deadlock.
CREATE UNIQUE INDEX ux_users_email ON identity.users (folded_email, company_id) NULLS NOT DISTINCT
    WHERE folded_email IS NOT NULL;
CREATE INDEX ix_users_created ON identity.users (created_at, user_id);
CREATE INDEX ix_users_company ON identity.users (company_id, created_at, user_id);
-- Partial, so that a change to an Active user's access does not pay for it.
CREATE INDEX ix_users_status ON identity.users (status, created_at, user_id) WHERE status <> 'Active';
CREATE INDEX ix_users_last_event ON identity.users (last_event_at) WHERE last_event_at IS NOT NULL;

-- Users whom the topic knows and a restored database does not. One who is created again starts
-- from this version, so that consumers accept their events.
CREATE TABLE identity.lost_users (
    user_id uuid CONSTRAINT pk_lost_users PRIMARY KEY,
    access_version bigint NOT NULL
);

CREATE TABLE identity.roles (
    role_id uuid CONSTRAINT pk_roles PRIMARY KEY,
    company_id uuid CONSTRAINT fk_roles_company REFERENCES identity.companies,
    code text NOT NULL CONSTRAINT ck_roles_code CHECK (code ~ '^[a-z0-9.:_-]{1,64}$'),
    name text NOT NULL CONSTRAINT ck_roles_name CHECK (length(name) BETWEEN 1 AND 200),
    permissions text[] NOT NULL
        CONSTRAINT ck_roles_permissions CHECK (cardinality(permissions) <= 250),
    status text NOT NULL CONSTRAINT ck_roles_status CHECK (status IN ('Active', 'Archived')),
    -- New with each edit, for caches. A counter could repeat after a restore from backup.
    revision uuid NOT NULL DEFAULT gen_random_uuid(),
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    CONSTRAINT ux_roles_code UNIQUE NULLS NOT DISTINCT (company_id, code)
);

INSERT INTO identity.roles (role_id, code, name, status, permissions) VALUES
    ('00000000-0000-4000-8000-000000000001', 'agent', 'Агент', 'Active', '{}'),
    ('00000000-0000-4000-8000-000000000002', 'agency-owner', 'Руководитель агентства', 'Active',
     '{identity.role-assignments.manage,identity.role-assignments.read,identity.roles.manage,identity.users.manage}'),
    ('00000000-0000-4000-8000-000000000003', 'developer-manager', 'Менеджер застройщика', 'Active',
     '{identity.role-assignments.manage,identity.role-assignments.read,identity.roles.manage,identity.users.manage}'),
    ('00000000-0000-4000-8000-000000000004', 'platform-admin', 'Администратор платформы', 'Active',
     '{identity.platform.manage,identity.role-assignments.manage,identity.role-assignments.read,identity.roles.manage,identity.users.manage}');

CREATE TABLE identity.role_assignments (
    assignment_id uuid CONSTRAINT pk_role_assignments PRIMARY KEY,
    user_id uuid NOT NULL,
    role_id uuid NOT NULL CONSTRAINT fk_role_assignments_role REFERENCES identity.roles,
    scope_type text NOT NULL,
    scope_organization_id uuid,
    scope_project_group_id uuid,
    scope_project_id uuid,
    tenant_id uuid NOT NULL GENERATED ALWAYS AS
        (coalesce(scope_organization_id, '00000000-0000-0000-0000-000000000000')) STORED,
    status text NOT NULL
        CONSTRAINT ck_role_assignments_status CHECK (status IN ('Active', 'Revoked', 'Expired')),
    expires_at timestamptz,
    -- Just before chessboard was asked about the scope. A deletion seen earlier does not apply.
    requested_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    granted_at timestamptz NOT NULL,
    granted_by_user_id uuid,
    revoked_at timestamptz,
    revoked_by_user_id uuid,
    updated_at timestamptz NOT NULL,
    version integer NOT NULL DEFAULT 1,
    -- Forbids a scope outside the user's own company, and Platform scope for anyone but staff.
    CONSTRAINT fk_role_assignments_user FOREIGN KEY (user_id, tenant_id)
        REFERENCES identity.users (user_id, tenant_id),
    -- INV-R4: a scope has exactly the ids that its type needs.
    CONSTRAINT ck_role_assignments_scope CHECK (
        scope_type IN ('Platform', 'Organization', 'ProjectGroup', 'Project')
        AND (scope_organization_id IS NULL) = (scope_type = 'Platform')
        AND (scope_project_group_id IS NOT NULL) = (scope_type = 'ProjectGroup')
        AND (scope_project_id IS NOT NULL) = (scope_type = 'Project')
    ),
    CONSTRAINT ck_role_assignments_end CHECK (
        (revoked_at IS NOT NULL) = (status = 'Revoked')
        AND (expires_at IS NOT NULL OR status <> 'Expired')
    )
);
-- INV-R6: forbids a second Active assignment of one role, in one scope, to one user.
CREATE UNIQUE INDEX ux_role_assignments_user_role_scope
    ON identity.role_assignments (user_id, role_id, scope_project_group_id, scope_project_id)
    NULLS NOT DISTINCT WHERE status = 'Active';
CREATE INDEX ix_role_assignments_expires_at
    ON identity.role_assignments (expires_at, user_id, assignment_id)
    WHERE status = 'Active' AND expires_at IS NOT NULL;
CREATE INDEX ix_role_assignments_granted ON identity.role_assignments (granted_at, assignment_id);
CREATE INDEX ix_role_assignments_user ON identity.role_assignments (user_id);
CREATE INDEX ix_role_assignments_organization
    ON identity.role_assignments (scope_organization_id, granted_at, assignment_id);
CREATE INDEX ix_role_assignments_role
    ON identity.role_assignments (role_id, scope_organization_id, granted_at, assignment_id);
CREATE INDEX ix_role_assignments_grantor
    ON identity.role_assignments (granted_by_user_id, granted_at, assignment_id);
CREATE INDEX ix_role_assignments_project_group
    ON identity.role_assignments (scope_project_group_id, granted_at, assignment_id)
    WHERE scope_project_group_id IS NOT NULL;
CREATE INDEX ix_role_assignments_project
    ON identity.role_assignments (scope_project_id, granted_at, assignment_id)
    WHERE scope_project_id IS NOT NULL;
-- These go together. Taken apart, they make a common role look rare, and a page of its holders
-- would sort them all.
CREATE STATISTICS identity.st_role_assignments_role (mcv)
    ON role_id, scope_organization_id, scope_type, status FROM identity.role_assignments;

-- The audit log. The application's login can only read it and add to it.
CREATE TABLE identity.domain_events (
    event_id uuid NOT NULL,
    type text NOT NULL,
    occurred_at timestamptz NOT NULL,
    actor_type text NOT NULL,
    actor_id uuid,
    correlation_id text NOT NULL,
    company_id uuid,
    user_id uuid,
    role_id uuid,
    assignment_id uuid,
    reason text,
    comment text,
    before json,
    after json,
    CONSTRAINT pk_domain_events PRIMARY KEY (occurred_at, event_id)
);
CREATE INDEX ix_domain_events_company ON identity.domain_events (company_id, occurred_at, event_id);
CREATE INDEX ix_domain_events_type
    ON identity.domain_events (type, company_id, occurred_at, event_id);
CREATE INDEX ix_domain_events_user ON identity.domain_events (user_id, occurred_at, event_id)
    WHERE user_id IS NOT NULL;
CREATE INDEX ix_domain_events_role ON identity.domain_events (role_id, occurred_at, event_id)
    WHERE role_id IS NOT NULL;
CREATE INDEX ix_domain_events_actor ON identity.domain_events (actor_id, occurred_at, event_id)
    WHERE actor_id IS NOT NULL;

CREATE TABLE identity.idempotency_keys (
    idempotency_key uuid NOT NULL,
    user_id uuid NOT NULL,
    company_id uuid,
    fingerprint text NOT NULL,
    status smallint NOT NULL,
    body json NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    CONSTRAINT ux_idempotency_keys UNIQUE NULLS NOT DISTINCT (idempotency_key, user_id, company_id)
);
CREATE INDEX ix_idempotency_keys_created ON identity.idempotency_keys (created_at);

-- Events that Kafka has not acknowledged. `retry_at` marks one that the broker refused.
CREATE TABLE identity.outbox (
    outbox_id bigint GENERATED ALWAYS AS IDENTITY CONSTRAINT pk_outbox PRIMARY KEY,
    event_id uuid NOT NULL,
    user_id uuid NOT NULL,
    version bigint NOT NULL,
    traceparent text,
    payload text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    refusals integer NOT NULL DEFAULT 0,
    refusal text,
    retry_at timestamptz
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);
CREATE INDEX ix_outbox_held_back ON identity.outbox (user_id) WHERE retry_at IS NOT NULL;

-- Users who are owed a snapshot, after revoking `assignment_id` where one is named.
CREATE TABLE identity.fan_out (
    work_id bigint GENERATED ALWAYS AS IDENTITY CONSTRAINT pk_fan_out PRIMARY KEY,
    user_id uuid NOT NULL,
    assignment_id uuid,
    reason text NOT NULL,
    correlation_id text NOT NULL,
    traceparent text,
    queued_at timestamptz NOT NULL DEFAULT statement_timestamp(),
    due_at timestamptz NOT NULL DEFAULT statement_timestamp()
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);
-- Work that changes someone's access goes before work that only repeats it.
CREATE INDEX ix_fan_out_next ON identity.fan_out ((reason = 'Republished'), due_at, work_id);

-- Projects that were deleted or, with `owner_id`, given to another company, until their second look.
CREATE TABLE identity.deleted_scopes (
    project_id uuid NOT NULL,
    owner_id uuid,
    confirmed_at timestamptz NOT NULL,
    correlation_id text NOT NULL,
    traceparent text,
    CONSTRAINT pk_deleted_scopes PRIMARY KEY (confirmed_at, project_id)
);

-- The newest run of each job.
CREATE TABLE identity.job_runs (
    job text CONSTRAINT pk_job_runs PRIMARY KEY,
    run_id text NOT NULL,
    at timestamptz NOT NULL
);
