-- A review of the access in one scope, perhaps of one role only.
CREATE TABLE identity.access_reviews (
    review_id uuid CONSTRAINT pk_access_reviews PRIMARY KEY,
    company_id uuid NOT NULL CONSTRAINT fk_access_reviews_company REFERENCES identity.companies,
    name text NOT NULL CONSTRAINT ck_access_reviews_name CHECK (length(name) BETWEEN 1 AND 200),
    status text NOT NULL CONSTRAINT ck_access_reviews_status CHECK (status IN ('Open', 'Closed')),
    due_at timestamptz NOT NULL,
    if_unanswered text NOT NULL
        CONSTRAINT ck_access_reviews_if_unanswered CHECK (if_unanswered IN ('Keep', 'Revoke')),
    reviewer_user_ids uuid[] NOT NULL,
    role_id uuid CONSTRAINT fk_access_reviews_role REFERENCES identity.roles,
    scope_type text NOT NULL,
    scope_project_group_id uuid,
    scope_project_id uuid,
    -- Its own group or project, and those of its items. Whoever reads one of them sees the review.
    scope_ids uuid[] NOT NULL,
    -- The counts are kept here so that a list of reviews reads no items.
    item_count integer NOT NULL,
    keep_count integer NOT NULL DEFAULT 0,
    revoke_count integer NOT NULL DEFAULT 0,
    unplaced integer NOT NULL,
    outcomes json,
    opened_at timestamptz NOT NULL,
    opened_by_user_id uuid NOT NULL,
    -- Null once the reviewers have been reminded.
    remind_at timestamptz,
    closed_at timestamptz,
    closed_by_user_id uuid,
    -- Set once every item has its outcome.
    completed_at timestamptz,
    CONSTRAINT ck_access_reviews_scope CHECK (
        scope_type IN ('Organization', 'ProjectGroup', 'Project')
        AND (scope_project_group_id IS NOT NULL) = (scope_type = 'ProjectGroup')
        AND (scope_project_id IS NOT NULL) = (scope_type = 'Project')
    ),
    CONSTRAINT ck_access_reviews_end CHECK (
        (closed_at IS NULL) = (status = 'Open')
        AND (completed_at IS NULL) = (outcomes IS NULL)
        AND (completed_at IS NULL OR status = 'Closed')
    )
);
CREATE INDEX ix_access_reviews_company ON identity.access_reviews (company_id, opened_at, review_id);
CREATE INDEX ix_access_reviews_unfinished ON identity.access_reviews (company_id)
    WHERE completed_at IS NULL;

-- An assignment or an eligibility as it was when its review opened, and what became of it. One
-- statement copies all of a review's items, and a foreign key would more than double its time. No
-- row that an item names is ever deleted.
CREATE TABLE identity.review_items (
    review_id uuid NOT NULL,
    item_id uuid NOT NULL DEFAULT gen_random_uuid(),
    assignment_id uuid,
    eligibility_id uuid,
    -- Both are null for an eligibility of everyone in the company.
    user_id uuid,
    team_id uuid,
    role_id uuid NOT NULL,
    scope_type text NOT NULL,
    scope_project_group_id uuid,
    scope_project_id uuid,
    granted_at timestamptz NOT NULL,
    granted_by_user_id uuid,
    expires_at timestamptz,
    decision text CONSTRAINT ck_review_items_decision CHECK (decision IN ('Keep', 'Revoke')),
    comment text,
    decided_by_user_id uuid,
    decided_at timestamptz,
    -- By user id: the last decision, and its time, of each reviewer whom another has followed.
    other_decisions jsonb NOT NULL DEFAULT '{}',
    outcome text CONSTRAINT ck_review_items_outcome
        CHECK (outcome IN ('Kept', 'Revoked', 'Spared', 'AlreadyEnded', 'Unanswered')),
    CONSTRAINT pk_review_items PRIMARY KEY (review_id, item_id),
    CONSTRAINT ck_review_items_subject CHECK ((assignment_id IS NULL) <> (eligibility_id IS NULL)),
    CONSTRAINT ck_review_items_decided CHECK (
        (decided_at IS NULL) = (decision IS NULL) AND (decided_by_user_id IS NULL) = (decision IS NULL)
    )
);
CREATE INDEX ix_review_items_review ON identity.review_items (review_id, granted_at, item_id);
CREATE INDEX ix_review_items_user ON identity.review_items (user_id, review_id);
CREATE INDEX ix_review_items_unsettled ON identity.review_items (review_id) WHERE outcome IS NULL;
