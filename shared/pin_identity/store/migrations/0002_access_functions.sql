-- The two statements that every request or change runs, and that take longer to plan than to run.
-- A function keeps its plan, and unlike a prepared statement it pins no session of RDS Proxy.
-- The settings make that one plan a set of index look-ups, however small the tables were then.

-- A user and, unless the caller's cache is current, their Active assignments by role. The cached
-- entries are checked together: event ids are unique among all users, and one outdated revision
-- has them all read again.
CREATE FUNCTION identity.read_access(
    user_ids uuid[], known_events uuid[], known_roles uuid[], known_revisions uuid[])
RETURNS TABLE (
    user_id uuid, company_id uuid, status text, access_version bigint, last_event_id uuid,
    now timestamptz, roles json[])
LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off
AS $$ BEGIN
    RETURN QUERY
    SELECT u.user_id, u.company_id, u.status, u.access_version, u.last_event_id, clock_timestamp(),
        CASE WHEN u.last_event_id = ANY (known_events) AND known_revisions <@ ARRAY(
            SELECT r.revision FROM identity.roles r WHERE r.role_id = ANY (known_roles))
        THEN NULL ELSE ARRAY(
            SELECT json_build_array(a.role_id,
                (SELECT json_build_array(r.revision, r.code, r.permissions) FROM identity.roles r
                 WHERE r.role_id = a.role_id AND r.status = 'Active'),
                json_agg(json_build_array(
                    extract(epoch FROM a.granted_at), a.assignment_id, a.expires_at, a.scope_type,
                    a.scope_organization_id, a.scope_project_group_id, a.scope_project_id)))
            FROM identity.role_assignments a
            WHERE a.user_id = u.user_id AND a.status = 'Active' GROUP BY a.role_id)
        END
    FROM identity.users u WHERE u.user_id = ANY (user_ids);
END $$;

CREATE FUNCTION identity.rfc3339(instant timestamptz) RETURNS text STABLE
RETURN replace(to_char(instant AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"'), '.000000', '');

-- Raises each user's access version, and puts their snapshot as of `now` into the outbox.
CREATE FUNCTION identity.publish(changes json, now timestamptz) RETURNS void
LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off
SET enable_hashjoin = off SET enable_mergejoin = off
AS $$ BEGIN
    WITH events AS MATERIALIZED (
        SELECT c.user_id, u.event_id, c.traceparent, event.version,
            row_to_json(event)::text AS payload
        FROM json_to_recordset(changes) AS c (
            user_id uuid, reason text, assignment_version integer, correlation_id text,
            traceparent text),
        LATERAL (
            SELECT company_id, status, access_version, gen_random_uuid() AS event_id
            FROM identity.users WHERE user_id = c.user_id) u,
        LATERAL (
            SELECT array_agg(item ORDER BY a.granted_at, a.assignment_id) AS items,
                array_agg(a.role_id) AS role_ids
            FROM identity.role_assignments a,
            -- LIMIT keeps the walk from starting at the roles.
            LATERAL (SELECT code, status FROM identity.roles WHERE role_id = a.role_id LIMIT 1) r,
            LATERAL (SELECT a.scope_organization_id AS "organizationId",
                a.scope_project_group_id AS "projectGroupId",
                a.scope_project_id AS "projectId") ids,
            LATERAL (SELECT a.assignment_id AS "assignmentId", r.code AS "roleCode",
                a.scope_type AS "scopeType", ids AS "scopeIds",
                identity.rfc3339(a.expires_at) AS "expiresAt") item
            WHERE a.user_id = c.user_id AND a.status = 'Active'
              AND (a.expires_at IS NULL OR a.expires_at > now)
              AND r.status = 'Active' AND u.status IN ('Invited', 'Active')) held,
        LATERAL (
            SELECT u.event_id AS "eventId", 'UserAccessChangedKafkaEvent' AS "eventType",
                1 AS "contractVersion", 'User' AS "aggregateType", c.user_id AS "aggregateId",
                identity.rfc3339(now) AS "occurredAt", c.correlation_id AS "correlationId",
                c.user_id AS "userId", u.company_id AS "companyId",
                u.access_version + 1 AS version, c.assignment_version AS "assignmentVersion",
                c.reason AS "changeReason",
                coalesce(array_to_json(held.items), '[]') AS "activeAssignments",
                (SELECT coalesce(json_object_agg(code, permissions), '{}') FROM identity.roles
                 WHERE role_id = ANY (held.role_ids)) AS "rolePermissions") event
    ), raised AS (
        UPDATE identity.users u
        SET access_version = e.version, last_event_id = e.event_id, last_event_at = now,
            last_event_bytes = octet_length(e.payload)
        FROM events e WHERE u.user_id = e.user_id
    )
    INSERT INTO identity.outbox (event_id, user_id, version, traceparent, payload)
    SELECT event_id, user_id, version, traceparent, payload FROM events;
END $$;
