-- More of what `recover` has found, kept as the tables of 0008 are.

-- The last that lost snapshots show of a user's assignment from a team's grant.
CREATE TABLE identity.lost_team_access (
    recovery_id uuid NOT NULL,
    team_grant_id uuid NOT NULL,
    user_id uuid NOT NULL,
    seen_at timestamptz NOT NULL,
    -- False if it was taken from them.
    is_held boolean NOT NULL,
    expires_at timestamptz,
    CONSTRAINT pk_lost_team_access PRIMARY KEY (recovery_id, team_grant_id, user_id)
);
CREATE INDEX ix_lost_team_access_taken ON identity.lost_team_access (recovery_id, user_id)
    WHERE NOT is_held;

-- The teams' grants that it has revoked or shortened again.
CREATE TABLE identity.lost_team_grants (
    recovery_id uuid NOT NULL,
    team_grant_id uuid NOT NULL,
    difference json NOT NULL,
    CONSTRAINT pk_lost_team_grants PRIMARY KEY (recovery_id, team_grant_id)
);
