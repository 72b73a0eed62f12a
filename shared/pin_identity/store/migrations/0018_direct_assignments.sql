-- INV-R6: forbids a second Active, direct assignment of one role, in one scope, to one user. The
-- next migration gives it the name of the index that it replaces, which covered teams' rows too.
CREATE UNIQUE INDEX CONCURRENTLY ux_role_assignments_direct
    ON identity.role_assignments (user_id, role_id, scope_project_group_id, scope_project_id)
    NULLS NOT DISTINCT WHERE status = 'Active' AND team_grant_id IS NULL
