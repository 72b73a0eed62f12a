-- The ends that still need a warning. A row leaves the index once its holder has been told, so a run
-- never reads again what an earlier run has dealt with.
CREATE INDEX CONCURRENTLY ix_role_assignments_unwarned
    ON identity.role_assignments (identity.warning_due_at(granted_at, expires_at))
    WHERE status = 'Active' AND expires_at IS NOT NULL
        AND warned_of_end IS DISTINCT FROM expires_at
