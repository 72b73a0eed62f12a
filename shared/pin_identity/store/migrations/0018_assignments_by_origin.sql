-- INV-R6: forbids a second Active assignment of one role, in one scope, to one user, whether direct
-- or from the same team grant. The next migration gives it the name of the index that it replaces.
CREATE UNIQUE INDEX CONCURRENTLY ux_role_assignments_by_origin
    ON identity.role_assignments (
        user_id, role_id, scope_project_group_id, scope_project_id, team_grant_id)
    NULLS NOT DISTINCT WHERE status = 'Active'
