-- Who may ask for a role, in a scope and below it: one user, a team's members or, if the row names
-- neither, everyone in the company. It stops counting at `expires_at`, before a job records that.
CREATE TABLE identity.eligibilities (
    eligibility_id uuid CONSTRAINT pk_eligibilities PRIMARY KEY,
    company_id uuid NOT NULL CONSTRAINT fk_eligibilities_company REFERENCES identity.companies,
    user_id uuid,
    team_id uuid CONSTRAINT fk_eligibilities_team REFERENCES identity.teams,
    role_id uuid NOT NULL CONSTRAINT fk_eligibilities_role REFERENCES identity.roles,
    scope_type text NOT NULL,
    scope_project_group_id uuid,
    scope_project_id uuid,
    max_term interval NOT NULL CONSTRAINT ck_eligibilities_term CHECK (max_term > '0'),
    approval text NOT NULL,
    approver_user_ids uuid[] NOT NULL DEFAULT '{}',
    expires_at timestamptz,
    status text NOT NULL
        CONSTRAINT ck_eligibilities_status CHECK (status IN ('Active', 'Revoked', 'Expired')),
    sponsor_user_id uuid NOT NULL CONSTRAINT fk_eligibilities_sponsor REFERENCES identity.users,
    comment text CONSTRAINT ck_eligibilities_comment CHECK (length(comment) <= 500),
    -- Just before chessboard was asked about the scope. A deletion seen earlier does not apply.
    requested_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    ended_at timestamptz,
    ended_by_user_id uuid,
    end_reason text,
    CONSTRAINT fk_eligibilities_user FOREIGN KEY (user_id, company_id)
        REFERENCES identity.users (user_id, tenant_id),
    CONSTRAINT ck_eligibilities_subject CHECK (user_id IS NULL OR team_id IS NULL),
    CONSTRAINT ck_eligibilities_scope CHECK (
        scope_type IN ('Organization', 'ProjectGroup', 'Project')
        AND (scope_project_group_id IS NOT NULL) = (scope_type = 'ProjectGroup')
        AND (scope_project_id IS NOT NULL) = (scope_type = 'Project')
    ),
    CONSTRAINT ck_eligibilities_approval CHECK (
        approval = 'Required' OR (approval = 'None' AND approver_user_ids = '{}')
    ),
    CONSTRAINT ck_eligibilities_end CHECK ((ended_at IS NULL) = (status = 'Active'))
);
CREATE INDEX ix_eligibilities_company
    ON identity.eligibilities (company_id, created_at, eligibility_id);
CREATE INDEX ix_eligibilities_user ON identity.eligibilities (user_id, created_at, eligibility_id)
    WHERE user_id IS NOT NULL;
CREATE INDEX ix_eligibilities_team ON identity.eligibilities (team_id, created_at, eligibility_id)
    WHERE team_id IS NOT NULL;
CREATE INDEX ix_eligibilities_active ON identity.eligibilities (eligibility_id)
    WHERE status = 'Active';
CREATE INDEX ix_eligibilities_active_role ON identity.eligibilities (company_id, role_id)
    WHERE status = 'Active';
CREATE INDEX ix_eligibilities_active_group ON identity.eligibilities (scope_project_group_id)
    WHERE status = 'Active' AND scope_project_group_id IS NOT NULL;
CREATE INDEX ix_eligibilities_active_project ON identity.eligibilities (scope_project_id)
    WHERE status = 'Active' AND scope_project_id IS NOT NULL;
CREATE INDEX ix_eligibilities_expires_at ON identity.eligibilities (expires_at, eligibility_id)
    WHERE status = 'Active' AND expires_at IS NOT NULL;

-- A user's request for a role for themselves. A Pending one is Lapsed from `lapses_at` on, before a
-- job records that. The `ended_` columns say when it stopped being Pending, and who decided.
CREATE TABLE identity.access_requests (
    request_id uuid CONSTRAINT pk_access_requests PRIMARY KEY,
    company_id uuid NOT NULL,
    user_id uuid NOT NULL,
    role_id uuid NOT NULL CONSTRAINT fk_access_requests_role REFERENCES identity.roles,
    scope_type text NOT NULL,
    scope_project_group_id uuid,
    scope_project_id uuid,
    term interval NOT NULL CONSTRAINT ck_access_requests_term CHECK (term > '0'),
    -- Only an erasure leaves it null.
    comment text CONSTRAINT ck_access_requests_comment CHECK (length(comment) <= 500),
    eligibility_id uuid NOT NULL
        CONSTRAINT fk_access_requests_eligibility REFERENCES identity.eligibilities,
    approval text NOT NULL
        CONSTRAINT ck_access_requests_approval CHECK (approval IN ('Required', 'None')),
    -- The named approvers of every eligibility that fitted when the request was made.
    approver_user_ids uuid[] NOT NULL DEFAULT '{}',
    status text NOT NULL CONSTRAINT ck_access_requests_status
        CHECK (status IN ('Pending', 'Approved', 'Denied', 'Cancelled', 'Lapsed')),
    assignment_id uuid,
    -- The end of the term that was given, and why it is less than was asked for, if it is.
    expires_at timestamptz,
    shortened_by text CONSTRAINT ck_access_requests_shortened_by
        CHECK (shortened_by IN ('Approver', 'Eligibility')),
    decision_comment text
        CONSTRAINT ck_access_requests_decision_comment CHECK (length(decision_comment) <= 500),
    -- Just before chessboard was asked about the scope. A deletion seen earlier does not apply.
    requested_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    lapses_at timestamptz NOT NULL,
    ended_at timestamptz,
    ended_by_user_id uuid,
    end_reason text,
    CONSTRAINT fk_access_requests_user FOREIGN KEY (user_id, company_id)
        REFERENCES identity.users (user_id, tenant_id),
    -- A change writes its assignments last, just before it commits.
    CONSTRAINT fk_access_requests_assignment FOREIGN KEY (assignment_id)
        REFERENCES identity.role_assignments DEFERRABLE INITIALLY DEFERRED,
    CONSTRAINT ck_access_requests_scope CHECK (
        scope_type IN ('Organization', 'ProjectGroup', 'Project')
        AND (scope_project_group_id IS NOT NULL) = (scope_type = 'ProjectGroup')
        AND (scope_project_id IS NOT NULL) = (scope_type = 'Project')
    ),
    CONSTRAINT ck_access_requests_end CHECK (
        (ended_at IS NULL) = (status = 'Pending')
        AND (assignment_id IS NOT NULL) = (status = 'Approved')
        AND (expires_at IS NOT NULL) = (status = 'Approved')
    )
);
-- Forbids a second Pending request for one user, role and scope.
CREATE UNIQUE INDEX ux_access_requests_pending
    ON identity.access_requests (user_id, role_id, scope_project_group_id, scope_project_id)
    NULLS NOT DISTINCT WHERE status = 'Pending';
CREATE INDEX ix_access_requests_company
    ON identity.access_requests (company_id, created_at, request_id);
CREATE INDEX ix_access_requests_user ON identity.access_requests (user_id, created_at, request_id);
CREATE INDEX ix_access_requests_status
    ON identity.access_requests (company_id, status, created_at, request_id);
CREATE INDEX ix_access_requests_pending_role ON identity.access_requests (role_id)
    WHERE status = 'Pending';
CREATE INDEX ix_access_requests_group
    ON identity.access_requests (scope_project_group_id, created_at, request_id)
    WHERE scope_project_group_id IS NOT NULL;
CREATE INDEX ix_access_requests_project
    ON identity.access_requests (scope_project_id, created_at, request_id)
    WHERE scope_project_id IS NOT NULL;
CREATE INDEX ix_access_requests_lapses_at ON identity.access_requests (lapses_at, request_id)
    WHERE status = 'Pending';
-- With this, listing a named approver's requests need not scan the company's history.
CREATE INDEX ix_access_requests_approvers ON identity.access_requests USING gin (approver_user_ids);
CREATE INDEX ix_access_requests_eligibility
    ON identity.access_requests (eligibility_id, created_at, request_id);
