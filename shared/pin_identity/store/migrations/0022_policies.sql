-- A company's conditions on giving a role. For a system role, each company has a row of its own.
CREATE TABLE identity.role_policies (
    company_id uuid NOT NULL CONSTRAINT fk_role_policies_company REFERENCES identity.companies,
    role_id uuid NOT NULL CONSTRAINT fk_role_policies_role REFERENCES identity.roles,
    max_term interval CONSTRAINT ck_role_policies_term CHECK (max_term > '0'),
    comment_required boolean NOT NULL,
    self_grant boolean NOT NULL,
    conflicts_with uuid[] NOT NULL,
    CONSTRAINT pk_role_policies PRIMARY KEY (company_id, role_id)
);

-- A role's policy, or the defaults, with `max_term` in seconds. `listed_by` has the roles whose
-- own policies name this one as a conflict, which binds both. The planner inlines this function.
CREATE FUNCTION identity.policy_of(in_company uuid, of_role uuid)
RETURNS TABLE (
    role_id uuid, max_term float8, comment_required boolean, self_grant boolean,
    conflicts_with uuid[], listed_by uuid[])
LANGUAGE sql STABLE
AS $$
    SELECT of_role, extract(epoch FROM p.max_term)::float8,
        coalesce(p.comment_required, false), coalesce(p.self_grant, true),
        coalesce(p.conflicts_with, '{}'), ARRAY(
            SELECT other.role_id FROM identity.role_policies other
            WHERE other.company_id = in_company AND of_role = ANY (other.conflicts_with)
            ORDER BY other.role_id)
    FROM (SELECT) one_row
    LEFT JOIN identity.role_policies p ON (p.company_id, p.role_id) = (in_company, of_role)
$$;

-- What the rules of a grant must know of its user, for one grant or for a batch. There is a row for
-- each wanted grant whose user exists, and `number` is its place in the arrays, counted from 1.
-- `duplicate` is the Active assignment that has the same role, scope and team grant. If a closed
-- review has queued its revoke, `queued_revoke` has that close's correlation id and trace. `rivals`
-- are the user's running assignments of the roles that conflict with this one, in any scope.
CREATE FUNCTION identity.read_grantees(
    user_ids uuid[], role_ids uuid[], group_ids uuid[], project_ids uuid[], team_grant_ids uuid[])
RETURNS TABLE (
    number bigint, company json, status text, running bigint, running_role_ids uuid[],
    duplicate json, queued_revoke text[], policy json, rivals json)
LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off
SET enable_hashjoin = off SET enable_mergejoin = off
AS $$ BEGIN
    RETURN QUERY
    SELECT w.number,
        (SELECT to_json(c) FROM identity.companies c WHERE c.company_id = u.company_id),
        u.status, held.running, held.role_ids, twin.fields, twin.queued_revoke, bound.policy,
        CASE WHEN bound.conflicts && held.role_ids THEN (
            SELECT json_agg(json_build_array(rival, (
                SELECT s.project_group_id FROM identity.scopes s
                WHERE (s.scope_id, s.company_id) = (rival.scope_project_id, u.company_id)), EXISTS (
                SELECT FROM identity.scopes s
                WHERE (s.scope_id, s.company_id) = (rival.scope_project_id, u.company_id)
                  AND s.confirmed_at IS NOT NULL)) ORDER BY rival.granted_at)
            FROM identity.assignments_judged_at(statement_timestamp()) rival
            WHERE rival.user_id = w.user_id AND rival.role_id = ANY (bound.conflicts)
              AND rival.is_running) END
    FROM unnest(user_ids, role_ids, group_ids, project_ids, team_grant_ids)
        WITH ORDINALITY AS w (user_id, role_id, group_id, project_id, team_grant_id, number)
    JOIN identity.users u USING (user_id)
    CROSS JOIN LATERAL (
        SELECT count(*) FILTER (WHERE a.is_running) AS running,
            array_agg(DISTINCT a.role_id) FILTER (WHERE a.is_running) AS role_ids,
            bool_or(a.role_id = w.role_id) AS has_the_role
        FROM (
            SELECT a.role_id, a.is_running FROM identity.assignments_judged_at(statement_timestamp()) a
            WHERE a.user_id = w.user_id AND a.status = 'Active' OFFSET 0) a) held
    LEFT JOIN LATERAL (
        SELECT to_json(same) AS fields, (
            SELECT ARRAY[f.correlation_id, f.traceparent] FROM identity.fan_out f
            WHERE f.assignment_id = same.assignment_id AND f.reason = 'Review'
            LIMIT 1) AS queued_revoke
        FROM identity.assignments_judged_at(statement_timestamp()) same
        WHERE held.has_the_role
          AND same.user_id = w.user_id AND same.role_id = w.role_id AND same.status = 'Active'
          AND (same.scope_project_group_id, same.scope_project_id, same.team_grant_id)
              IS NOT DISTINCT FROM (w.group_id, w.project_id, w.team_grant_id)
        OFFSET 0) twin ON true
    -- A company with no policy pays one look into an index.
    LEFT JOIN LATERAL (
        SELECT to_json(p) AS policy, p.conflicts_with || p.listed_by AS conflicts
        FROM identity.policy_of(u.company_id, w.role_id) p
        WHERE EXISTS (SELECT FROM identity.role_policies any_ WHERE any_.company_id = u.company_id)
        OFFSET 0) bound ON true;
END $$;
