CREATE INDEX CONCURRENTLY ix_role_assignments_team_grant
    ON identity.role_assignments (team_grant_id, granted_at, assignment_id)
    WHERE team_grant_id IS NOT NULL
