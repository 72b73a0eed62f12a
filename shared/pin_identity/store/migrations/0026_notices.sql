-- Each person's inbox. A row holds ids and codes only. Names and comments are looked up when it is
-- shown, so erasing a person leaves nothing here.
CREATE TABLE identity.notices (
    notice_id uuid CONSTRAINT pk_notices PRIMARY KEY DEFAULT gen_random_uuid(),
    recipient_id uuid NOT NULL CONSTRAINT fk_notices_recipient REFERENCES identity.users,
    company_id uuid,
    kind text NOT NULL,
    subject_type text NOT NULL,
    subject_id uuid NOT NULL,
    -- Tells apart the times that one thing can happen to one subject, as when an end is moved.
    occurrence text NOT NULL,
    user_id uuid,
    team_id uuid,
    role_id uuid,
    scope_type text,
    scope_project_group_id uuid,
    scope_project_id uuid,
    by_user_id uuid,
    at timestamptz,
    reason text,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    read_at timestamptz,
    -- Set when the news stops being true but may become so again, as when a sponsor recovers.
    withdrawn_at timestamptz
);
-- Forbids telling anyone the same thing twice.
CREATE UNIQUE INDEX ux_notices_once ON identity.notices (subject_id, kind, occurrence, recipient_id)
    WHERE withdrawn_at IS NULL;
CREATE INDEX ix_notices_inbox ON identity.notices (recipient_id, created_at, notice_id);
CREATE INDEX ix_notices_unread ON identity.notices (recipient_id, created_at, notice_id)
    WHERE read_at IS NULL;
CREATE INDEX ix_notices_created ON identity.notices (created_at);

-- The notices that are still to be mailed. A run takes a person's rows by giving them its `claim_id`
-- and moving `due_at` ahead, so it needs no lock while it sends, and a crash only delays them.
CREATE TABLE identity.unmailed_notices (
    notice_id uuid CONSTRAINT pk_unmailed_notices PRIMARY KEY,
    recipient_id uuid NOT NULL,
    -- Companies take turns. The nil UUID stands for the platform.
    company_id uuid NOT NULL,
    queued_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    due_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    claim_id uuid,
    failures integer NOT NULL DEFAULT 0,
    -- The server refused the address last time, which is no sign that mail is down.
    address_refused boolean NOT NULL DEFAULT false
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);
CREATE INDEX ix_unmailed_notices_next ON identity.unmailed_notices (company_id, due_at);
CREATE INDEX ix_unmailed_notices_recipient ON identity.unmailed_notices (recipient_id);
CREATE INDEX ix_unmailed_notices_queued ON identity.unmailed_notices (queued_at);

-- The end of which the holder was last warned. Once the end is moved, it differs again.
ALTER TABLE identity.role_assignments ADD COLUMN warned_of_end timestamptz;

-- When to warn of an end: 7 days ahead, 1 day ahead for a term of 2 to 14 days, and never for a
-- shorter one. A caller works out "two days from now" before the grant is made, and by another
-- clock, so both bounds have a margin of five minutes. An index holds these results: to change the
-- rule, make a new function and a new index.
CREATE FUNCTION identity.warning_due_at(granted_at timestamptz, expires_at timestamptz)
RETURNS timestamptz
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ((expires_at AT TIME ZONE 'UTC') - CASE
    WHEN expires_at - granted_at > interval '14 days 5 minutes' THEN interval '7 days'
    WHEN expires_at - granted_at >= interval '2 days -5 minutes' THEN interval '1 day'
END) AT TIME ZONE 'UTC';
