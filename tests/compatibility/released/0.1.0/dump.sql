CREATE SCHEMA identity;
CREATE FUNCTION identity.publish(changes json, now timestamp with time zone) RETURNS void
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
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
CREATE FUNCTION identity.read_access(user_ids uuid[], known_events uuid[], known_roles uuid[], known_revisions uuid[]) RETURNS TABLE(user_id uuid, company_id uuid, status text, access_version bigint, last_event_id uuid, now timestamp with time zone, roles json[])
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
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
CREATE FUNCTION identity.rfc3339(instant timestamp with time zone) RETURNS text
    LANGUAGE sql STABLE
    RETURN replace(to_char((instant AT TIME ZONE 'UTC'::text), 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"'::text), '.000000'::text, ''::text);
CREATE TABLE identity.companies (
    company_id uuid NOT NULL,
    name text NOT NULL,
    type text NOT NULL,
    strict_delegation boolean DEFAULT false NOT NULL,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    CONSTRAINT ck_companies_name CHECK (((length(name) >= 1) AND (length(name) <= 200))),
    CONSTRAINT ck_companies_type CHECK ((type = ANY (ARRAY['Agency'::text, 'Broker'::text, 'Developer'::text])))
);
CREATE TABLE identity.deleted_scopes (
    project_id uuid NOT NULL,
    owner_id uuid,
    confirmed_at timestamp with time zone NOT NULL,
    correlation_id text NOT NULL,
    traceparent text
);
CREATE TABLE identity.domain_events (
    event_id uuid NOT NULL,
    type text NOT NULL,
    occurred_at timestamp with time zone NOT NULL,
    actor_type text NOT NULL,
    actor_id uuid,
    correlation_id text NOT NULL,
    company_id uuid,
    user_id uuid,
    role_id uuid,
    assignment_id uuid,
    reason text,
    comment text,
    before json,
    after json
);
CREATE TABLE identity.fan_out (
    work_id bigint NOT NULL,
    user_id uuid NOT NULL,
    assignment_id uuid,
    reason text NOT NULL,
    correlation_id text NOT NULL,
    traceparent text,
    queued_at timestamp with time zone DEFAULT statement_timestamp() NOT NULL,
    due_at timestamp with time zone DEFAULT statement_timestamp() NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000');
ALTER TABLE identity.fan_out ALTER COLUMN work_id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME identity.fan_out_work_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE identity.idempotency_keys (
    idempotency_key uuid NOT NULL,
    user_id uuid NOT NULL,
    company_id uuid,
    fingerprint text NOT NULL,
    status smallint NOT NULL,
    body json NOT NULL,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL
);
CREATE TABLE identity.job_runs (
    job text NOT NULL,
    run_id text NOT NULL,
    at timestamp with time zone NOT NULL
);
CREATE TABLE identity.lost_users (
    user_id uuid NOT NULL,
    access_version bigint NOT NULL
);
CREATE TABLE identity.migrations (
    name text NOT NULL,
    checksum text NOT NULL,
    applied_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL
);
CREATE TABLE identity.outbox (
    outbox_id bigint NOT NULL,
    event_id uuid NOT NULL,
    user_id uuid NOT NULL,
    version bigint NOT NULL,
    traceparent text,
    payload text NOT NULL,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    refusals integer DEFAULT 0 NOT NULL,
    refusal text,
    retry_at timestamp with time zone
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000');
ALTER TABLE identity.outbox ALTER COLUMN outbox_id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME identity.outbox_outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE identity.role_assignments (
    assignment_id uuid NOT NULL,
    user_id uuid NOT NULL,
    role_id uuid NOT NULL,
    scope_type text NOT NULL,
    scope_organization_id uuid,
    scope_project_group_id uuid,
    scope_project_id uuid,
    tenant_id uuid GENERATED ALWAYS AS (COALESCE(scope_organization_id, '00000000-0000-0000-0000-000000000000'::uuid)) STORED NOT NULL,
    status text NOT NULL,
    expires_at timestamp with time zone,
    requested_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    granted_at timestamp with time zone NOT NULL,
    granted_by_user_id uuid,
    revoked_at timestamp with time zone,
    revoked_by_user_id uuid,
    updated_at timestamp with time zone NOT NULL,
    version integer DEFAULT 1 NOT NULL,
    CONSTRAINT ck_role_assignments_end CHECK ((((revoked_at IS NOT NULL) = (status = 'Revoked'::text)) AND ((expires_at IS NOT NULL) OR (status <> 'Expired'::text)))),
    CONSTRAINT ck_role_assignments_scope CHECK (((scope_type = ANY (ARRAY['Platform'::text, 'Organization'::text, 'ProjectGroup'::text, 'Project'::text])) AND ((scope_organization_id IS NULL) = (scope_type = 'Platform'::text)) AND ((scope_project_group_id IS NOT NULL) = (scope_type = 'ProjectGroup'::text)) AND ((scope_project_id IS NOT NULL) = (scope_type = 'Project'::text)))),
    CONSTRAINT ck_role_assignments_status CHECK ((status = ANY (ARRAY['Active'::text, 'Revoked'::text, 'Expired'::text])))
);
CREATE TABLE identity.roles (
    role_id uuid NOT NULL,
    company_id uuid,
    code text NOT NULL,
    name text NOT NULL,
    permissions text[] NOT NULL,
    status text NOT NULL,
    revision uuid DEFAULT gen_random_uuid() NOT NULL,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    CONSTRAINT ck_roles_code CHECK ((code ~ '^[a-z0-9.:_-]{1,64}$'::text)),
    CONSTRAINT ck_roles_name CHECK (((length(name) >= 1) AND (length(name) <= 200))),
    CONSTRAINT ck_roles_permissions CHECK ((cardinality(permissions) <= 250)),
    CONSTRAINT ck_roles_status CHECK ((status = ANY (ARRAY['Active'::text, 'Archived'::text])))
);
CREATE TABLE identity.users (
    user_id uuid NOT NULL,
    company_id uuid,
    tenant_id uuid GENERATED ALWAYS AS (COALESCE(company_id, '00000000-0000-0000-0000-000000000000'::uuid)) STORED NOT NULL,
    full_name text NOT NULL,
    email text,
    phone text,
    folded_name text NOT NULL,
    folded_email text,
    status text NOT NULL,
    access_version bigint DEFAULT 0 NOT NULL,
    last_event_id uuid,
    last_event_at timestamp with time zone,
    last_event_bytes integer DEFAULT 0 NOT NULL,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    CONSTRAINT ck_users_name CHECK (((length(full_name) >= 1) AND (length(full_name) <= 200))),
    CONSTRAINT ck_users_status CHECK ((status = ANY (ARRAY['Invited'::text, 'Active'::text, 'Blocked'::text, 'Archived'::text])))
);
INSERT INTO identity.companies VALUES ('73787ab1-ca04-4cfa-afff-44a3f108b3e6', 'Example Homes', 'Developer', false, '2026-12-25 20:19:47.160416+00');
INSERT INTO identity.deleted_scopes VALUES ('1a89021b-752d-4c5a-8f6e-04abbc86d88a', NULL, '2026-12-25 20:19:47.338708+00', 'd806be73e9609149999a8fc7e13df8af', '00-d806be73e9609149999a8fc7e13df8af-9e11c0fd2d891b03-03');
INSERT INTO identity.domain_events VALUES ('454c3f70-704c-4136-8733-5bdbe9720561', 'UserCreatedEvent', '2026-12-25 20:19:47.15137+00', 'Operator', NULL, 'd6c539e2480119cc267cb9947d8d6d8a', NULL, '235091bd-d0e5-4b31-b085-7dcb5cd140c7', NULL, NULL, NULL, NULL, NULL, '{"status":"Active"}');
INSERT INTO identity.domain_events VALUES ('8cb9f4f2-2ada-4df4-8615-259b4195fecb', 'RoleAssignmentGrantedEvent', '2026-12-25 20:19:47.15137+00', 'Operator', NULL, 'd6c539e2480119cc267cb9947d8d6d8a', NULL, '235091bd-d0e5-4b31-b085-7dcb5cd140c7', '00000000-0000-4000-8000-000000000004', '9b7842a8-78c3-4a9d-bda7-906411ff165e', NULL, NULL, NULL, '{"roleCode":"platform-admin","scopeType":"Platform","scopeProjectGroupId":null,"scopeProjectId":null,"status":"Active","expiresAt":null,"version":1}');
INSERT INTO identity.domain_events VALUES ('0797ef04-72fa-49fb-9719-063e2d68cd60', 'CompanyCreatedEvent', '2026-12-25 20:19:47.15973+00', 'User', '235091bd-d0e5-4b31-b085-7dcb5cd140c7', 'f8ef3b0cc3d7165c42f049879ad8b7b8', '73787ab1-ca04-4cfa-afff-44a3f108b3e6', NULL, NULL, NULL, NULL, NULL, NULL, '{"type":"Developer","strictDelegation":false}');
INSERT INTO identity.domain_events VALUES ('e1d62b2e-48bd-4a43-acee-a5656de9f104', 'UserCreatedEvent', '2026-12-25 20:19:47.162375+00', 'User', '235091bd-d0e5-4b31-b085-7dcb5cd140c7', 'a629abf8cb9e4e93b1f22174e117f0ea', '73787ab1-ca04-4cfa-afff-44a3f108b3e6', '74ea2ee2-ae14-4e30-8491-e675f06dac39', NULL, NULL, NULL, NULL, NULL, '{"status":"Active"}');
INSERT INTO identity.domain_events VALUES ('405a21d9-1b8d-4054-9b73-3b9cbcaae556', 'UserCreatedEvent', '2026-12-25 20:19:47.164524+00', 'User', '235091bd-d0e5-4b31-b085-7dcb5cd140c7', '478c3e6e7e0424be06c172a121de0df8', '73787ab1-ca04-4cfa-afff-44a3f108b3e6', '1723ef0a-e6e8-4789-9b34-382669b6a8db', NULL, NULL, NULL, NULL, NULL, '{"status":"Active"}');
INSERT INTO identity.domain_events VALUES ('fcb2b4d7-0467-46f4-9144-4f3799c30779', 'RoleAssignmentGrantedEvent', '2026-12-25 20:19:47.167431+00', 'User', '235091bd-d0e5-4b31-b085-7dcb5cd140c7', '0d60a8155fd0065fce53f8d55a7e5d6e', '73787ab1-ca04-4cfa-afff-44a3f108b3e6', '74ea2ee2-ae14-4e30-8491-e675f06dac39', '00000000-0000-4000-8000-000000000003', '3df51e7c-9bfc-48ec-aa3b-d160901ad4bd', NULL, NULL, NULL, '{"roleCode":"developer-manager","scopeType":"Organization","scopeProjectGroupId":null,"scopeProjectId":null,"status":"Active","expiresAt":null,"version":1}');
INSERT INTO identity.domain_events VALUES ('8e137e95-4c8f-4170-a8c0-69a091072e8b', 'RoleCreatedEvent', '2026-12-25 20:19:47.172706+00', 'User', '74ea2ee2-ae14-4e30-8491-e675f06dac39', '67000e952fa33dd9a3686081fc98e75c', '73787ab1-ca04-4cfa-afff-44a3f108b3e6', NULL, '60b3f114-83a5-4b60-9c8d-e7e169dce7cc', NULL, NULL, NULL, NULL, '{"code":"editor","permissions":["doc.edit"],"status":"Active"}');
INSERT INTO identity.domain_events VALUES ('93fd321c-8b6d-42ec-9c82-35145e00ce70', 'UserCreatedEvent', '2026-12-25 20:19:47.175811+00', 'User', '235091bd-d0e5-4b31-b085-7dcb5cd140c7', 'a1f4bbebf7785c8e441720f73f8363c2', '73787ab1-ca04-4cfa-afff-44a3f108b3e6', '5b59c83a-f731-4112-b1fc-624c056438b4', NULL, NULL, NULL, NULL, NULL, '{"status":"Active"}');
INSERT INTO identity.domain_events VALUES ('eebcd5ad-844b-4f2c-ae87-5b7508c29e75', 'RoleAssignmentGrantedEvent', '2026-12-25 20:19:47.178767+00', 'User', '74ea2ee2-ae14-4e30-8491-e675f06dac39', '7dc15c89696ad2fc2d2993c4321d0eaf', '73787ab1-ca04-4cfa-afff-44a3f108b3e6', '1723ef0a-e6e8-4789-9b34-382669b6a8db', '60b3f114-83a5-4b60-9c8d-e7e169dce7cc', '809f47ae-ba7f-4ed8-9b9d-2c3631c545fc', NULL, NULL, NULL, '{"roleCode":"editor","scopeType":"Organization","scopeProjectGroupId":null,"scopeProjectId":null,"status":"Active","expiresAt":null,"version":1}');
INSERT INTO identity.domain_events VALUES ('5eecc565-0bce-4268-9d9c-6574ddb808a2', 'RoleAssignmentRevokedEvent', '2026-12-25 20:19:47.186516+00', 'System', NULL, '4aa86662-240b-41a6-9e11-52065ce9ab9d', '73787ab1-ca04-4cfa-afff-44a3f108b3e6', '1723ef0a-e6e8-4789-9b34-382669b6a8db', '60b3f114-83a5-4b60-9c8d-e7e169dce7cc', '809f47ae-ba7f-4ed8-9b9d-2c3631c545fc', 'Expired', NULL, '{"status":"Active","expiresAt":"2026-12-25T20:19:42.182713Z","version":1}', '{"status":"Expired","expiresAt":"2026-12-25T20:19:42.182713Z","version":2}');
INSERT INTO identity.domain_events VALUES ('1356883c-7b71-4789-bc36-21db3223275c', 'RoleAssignmentGrantedEvent', '2026-12-25 20:19:47.192559+00', 'User', '74ea2ee2-ae14-4e30-8491-e675f06dac39', 'fe8cb6ca44e059c5bd3c207afe7f9f4a', '73787ab1-ca04-4cfa-afff-44a3f108b3e6', '1723ef0a-e6e8-4789-9b34-382669b6a8db', '60b3f114-83a5-4b60-9c8d-e7e169dce7cc', 'cb723448-a4c9-44c6-8213-308c00398497', NULL, NULL, NULL, '{"roleCode":"editor","scopeType":"Organization","scopeProjectGroupId":null,"scopeProjectId":null,"status":"Active","expiresAt":null,"version":1}');
INSERT INTO identity.domain_events VALUES ('3cd1ae25-eb8d-4005-a0c4-c980f23efb49', 'RoleAssignmentRevokedEvent', '2026-12-25 20:19:47.195883+00', 'User', '74ea2ee2-ae14-4e30-8491-e675f06dac39', 'aac4f3d241f288576fecf818cf00f7cf', '73787ab1-ca04-4cfa-afff-44a3f108b3e6', '1723ef0a-e6e8-4789-9b34-382669b6a8db', '60b3f114-83a5-4b60-9c8d-e7e169dce7cc', 'cb723448-a4c9-44c6-8213-308c00398497', 'Manual', 'Moved on', '{"status":"Active","expiresAt":null,"version":1}', '{"status":"Revoked","expiresAt":null,"version":2}');
INSERT INTO identity.domain_events VALUES ('891ff15a-7e5b-4d37-9555-1c65e0f9aff9', 'RoleAssignmentGrantedEvent', '2026-12-25 20:19:47.30654+00', 'User', '74ea2ee2-ae14-4e30-8491-e675f06dac39', 'a0beccc53c23d66a5ee1a2bd3f05c57a', '73787ab1-ca04-4cfa-afff-44a3f108b3e6', '1723ef0a-e6e8-4789-9b34-382669b6a8db', '60b3f114-83a5-4b60-9c8d-e7e169dce7cc', '3afc3e00-6133-46e4-a109-753623a029d6', NULL, NULL, NULL, '{"roleCode":"editor","scopeType":"Project","scopeProjectGroupId":null,"scopeProjectId":"423a00e1-340b-4010-ae9c-931e72555f8b","status":"Active","expiresAt":null,"version":1}');
INSERT INTO identity.domain_events VALUES ('cc1fe6d6-ec1e-497b-ba0e-3306b18c2cde', 'RoleAssignmentTermChangedEvent', '2026-12-25 20:19:47.310895+00', 'User', '74ea2ee2-ae14-4e30-8491-e675f06dac39', '8eb998e9b2736480f4eb961ea488a9df', '73787ab1-ca04-4cfa-afff-44a3f108b3e6', '1723ef0a-e6e8-4789-9b34-382669b6a8db', '60b3f114-83a5-4b60-9c8d-e7e169dce7cc', '3afc3e00-6133-46e4-a109-753623a029d6', NULL, NULL, '{"status":"Active","expiresAt":null,"version":1}', '{"status":"Active","expiresAt":"2999-01-01T00:00:00Z","version":2}');
INSERT INTO identity.domain_events VALUES ('1f12b3f9-969f-4ab8-b10f-bda70c08f667', 'RoleAssignmentGrantedEvent', '2026-12-25 20:19:47.314765+00', 'User', '74ea2ee2-ae14-4e30-8491-e675f06dac39', 'bf7f92e83e60651e32b4615caa7f1788', '73787ab1-ca04-4cfa-afff-44a3f108b3e6', '5b59c83a-f731-4112-b1fc-624c056438b4', '60b3f114-83a5-4b60-9c8d-e7e169dce7cc', '8fbbe4d3-7dfb-4053-aef4-1ccd1cfa4415', NULL, NULL, NULL, '{"roleCode":"editor","scopeType":"Organization","scopeProjectGroupId":null,"scopeProjectId":null,"status":"Active","expiresAt":null,"version":1}');
INSERT INTO identity.domain_events VALUES ('217ab4ae-d567-4283-970a-e61dde6dc712', 'UserStatusChangedEvent', '2026-12-25 20:19:47.317608+00', 'User', '74ea2ee2-ae14-4e30-8491-e675f06dac39', '4074bf36ad1b7f92fbb9f949a3d63bf1', '73787ab1-ca04-4cfa-afff-44a3f108b3e6', '5b59c83a-f731-4112-b1fc-624c056438b4', NULL, NULL, NULL, NULL, '{"status":"Active"}', '{"status":"Blocked","changedFields":["status"]}');
INSERT INTO identity.domain_events VALUES ('46f10cb5-fc0b-4609-9f62-fc27ad9975ff', 'UserCreatedEvent', '2026-12-25 20:19:47.321007+00', 'User', '74ea2ee2-ae14-4e30-8491-e675f06dac39', '1b58942d533afb14c96d010d1802fa37', '73787ab1-ca04-4cfa-afff-44a3f108b3e6', 'd0dac892-f2ef-4eb0-9652-32b35bb51032', NULL, NULL, NULL, NULL, NULL, '{"status":"Invited"}');
INSERT INTO identity.domain_events VALUES ('b25bff8a-b96a-4ca5-81d6-e6b41de844f0', 'RoleAssignmentGrantedEvent', '2026-12-25 20:19:47.321007+00', 'User', '74ea2ee2-ae14-4e30-8491-e675f06dac39', '1b58942d533afb14c96d010d1802fa37', '73787ab1-ca04-4cfa-afff-44a3f108b3e6', 'd0dac892-f2ef-4eb0-9652-32b35bb51032', '60b3f114-83a5-4b60-9c8d-e7e169dce7cc', 'b2e43b14-f84e-4de3-b998-ba0377bff67f', NULL, NULL, NULL, '{"roleCode":"editor","scopeType":"Organization","scopeProjectGroupId":null,"scopeProjectId":null,"status":"Active","expiresAt":null,"version":1}');
INSERT INTO identity.domain_events VALUES ('683b0070-cab8-4c55-9773-71b6d183ddc8', 'RoleUpdatedEvent', '2026-12-25 20:19:47.324039+00', 'User', '74ea2ee2-ae14-4e30-8491-e675f06dac39', '85604182c93eb2ac344f5e59bdb86b38', '73787ab1-ca04-4cfa-afff-44a3f108b3e6', NULL, '60b3f114-83a5-4b60-9c8d-e7e169dce7cc', NULL, NULL, NULL, '{"code":"editor","permissions":["doc.edit"],"status":"Active"}', '{"code":"editor","permissions":["doc.edit","doc.read"],"status":"Active","changedFields":["permissions"]}');
INSERT INTO identity.domain_events VALUES ('bf31925e-a821-4802-b946-76b035051425', 'RoleCreatedEvent', '2026-12-25 20:19:47.327326+00', 'User', '74ea2ee2-ae14-4e30-8491-e675f06dac39', '69a93da0a5a9f8be9cc76f17b91155ee', '73787ab1-ca04-4cfa-afff-44a3f108b3e6', NULL, 'bf113043-b10d-4cc0-80e4-7a02a49bf161', NULL, NULL, NULL, NULL, '{"code":"retired","permissions":["doc.delete"],"status":"Active"}');
INSERT INTO identity.domain_events VALUES ('c4623819-fe97-4e95-b8c2-0a79d743970d', 'RoleAssignmentGrantedEvent', '2026-12-25 20:19:47.33145+00', 'User', '74ea2ee2-ae14-4e30-8491-e675f06dac39', '405c376a50ded4a4c3e2a8da69623be4', '73787ab1-ca04-4cfa-afff-44a3f108b3e6', '1723ef0a-e6e8-4789-9b34-382669b6a8db', 'bf113043-b10d-4cc0-80e4-7a02a49bf161', 'e9c98773-3225-4811-b7d4-132959ce95fc', NULL, NULL, NULL, '{"roleCode":"retired","scopeType":"Project","scopeProjectGroupId":null,"scopeProjectId":"1a89021b-752d-4c5a-8f6e-04abbc86d88a","status":"Active","expiresAt":null,"version":1}');
INSERT INTO identity.domain_events VALUES ('5c09c055-26eb-4ae0-9dba-fcac1611f0e4', 'RoleArchivedEvent', '2026-12-25 20:19:47.334154+00', 'User', '74ea2ee2-ae14-4e30-8491-e675f06dac39', '5f0be87524e6f985f752e58c5b82d648', '73787ab1-ca04-4cfa-afff-44a3f108b3e6', NULL, 'bf113043-b10d-4cc0-80e4-7a02a49bf161', NULL, NULL, NULL, '{"code":"retired","permissions":["doc.delete"],"status":"Active"}', '{"code":"retired","permissions":["doc.delete"],"status":"Archived","changedFields":["status"]}');
INSERT INTO identity.domain_events VALUES ('284b9b76-2e0f-4877-84a9-bfc998124544', 'RoleAssignmentGrantedEvent', '2026-12-25 20:19:47.342962+00', 'User', '74ea2ee2-ae14-4e30-8491-e675f06dac39', '89d59d5ffdbd5050b826afad61568831', '73787ab1-ca04-4cfa-afff-44a3f108b3e6', '1723ef0a-e6e8-4789-9b34-382669b6a8db', '60b3f114-83a5-4b60-9c8d-e7e169dce7cc', '56bc6ca2-4afc-4a18-82c4-427125d5d469', NULL, 'For the launch', NULL, '{"roleCode":"editor","scopeType":"ProjectGroup","scopeProjectGroupId":"31533fff-a8a6-4e03-8bb7-b94d008412de","scopeProjectId":null,"status":"Active","expiresAt":"2999-01-01T00:00:00Z","version":1}');
INSERT INTO identity.fan_out OVERRIDING SYSTEM VALUE VALUES (1, '1723ef0a-e6e8-4789-9b34-382669b6a8db', NULL, 'RolePermissionsChanged', '85604182c93eb2ac344f5e59bdb86b38', '00-85604182c93eb2ac344f5e59bdb86b38-988a0285a16e03b9-03', '2026-12-25 20:19:47.325223+00', '2026-12-25 20:19:47.325223+00');
INSERT INTO identity.fan_out OVERRIDING SYSTEM VALUE VALUES (2, '5b59c83a-f731-4112-b1fc-624c056438b4', NULL, 'RolePermissionsChanged', '85604182c93eb2ac344f5e59bdb86b38', '00-85604182c93eb2ac344f5e59bdb86b38-988a0285a16e03b9-03', '2026-12-25 20:19:47.325223+00', '2026-12-25 20:19:47.325223+00');
INSERT INTO identity.fan_out OVERRIDING SYSTEM VALUE VALUES (3, 'd0dac892-f2ef-4eb0-9652-32b35bb51032', NULL, 'RolePermissionsChanged', '85604182c93eb2ac344f5e59bdb86b38', '00-85604182c93eb2ac344f5e59bdb86b38-988a0285a16e03b9-03', '2026-12-25 20:19:47.325223+00', '2026-12-25 20:19:47.325223+00');
INSERT INTO identity.fan_out OVERRIDING SYSTEM VALUE VALUES (4, '1723ef0a-e6e8-4789-9b34-382669b6a8db', 'e9c98773-3225-4811-b7d4-132959ce95fc', 'RoleArchived', '5f0be87524e6f985f752e58c5b82d648', '00-5f0be87524e6f985f752e58c5b82d648-f2c376d6ba6363e3-03', '2026-12-25 20:19:47.335286+00', '2026-12-25 20:19:47.335286+00');
INSERT INTO identity.fan_out OVERRIDING SYSTEM VALUE VALUES (5, '1723ef0a-e6e8-4789-9b34-382669b6a8db', 'e9c98773-3225-4811-b7d4-132959ce95fc', 'ScopeDeleted', 'd806be73e9609149999a8fc7e13df8af', '00-d806be73e9609149999a8fc7e13df8af-9e11c0fd2d891b03-03', '2026-12-25 20:19:47.338447+00', '2026-12-25 20:19:47.338447+00');
INSERT INTO identity.idempotency_keys VALUES ('c5ba89a2-8605-43ae-8319-091ba0e8d998', '235091bd-d0e5-4b31-b085-7dcb5cd140c7', '73787ab1-ca04-4cfa-afff-44a3f108b3e6', 'a7d2322236855607d2ebe7e37a298d53b087d8cb3b131a1113504a6e4b80f769', 201, '{"assignmentId":"3df51e7c-9bfc-48ec-aa3b-d160901ad4bd","userId":"74ea2ee2-ae14-4e30-8491-e675f06dac39","roleId":"00000000-0000-4000-8000-000000000003","roleCode":"developer-manager","scopeType":"Organization","scopeOrganizationId":"73787ab1-ca04-4cfa-afff-44a3f108b3e6","scopeProjectGroupId":null,"scopeProjectId":null,"status":"Active","inForce":true,"expiresAt":null,"grantedAt":"2026-12-25T20:19:47.167431Z","grantedByUserId":"235091bd-d0e5-4b31-b085-7dcb5cd140c7","revokedAt":null,"revokedByUserId":null,"updatedAt":"2026-12-25T20:19:47.167431Z","version":1,"accessVersion":1}', '2026-12-25 20:19:47.169149+00');
INSERT INTO identity.idempotency_keys VALUES ('8fd288a7-7798-41c8-b218-025b87df2fc1', '74ea2ee2-ae14-4e30-8491-e675f06dac39', '73787ab1-ca04-4cfa-afff-44a3f108b3e6', '726ec182e60f8a93b185711ddc0898558c744a87f77b55178dcefe6d59b6fb4b', 201, '{"assignmentId":"809f47ae-ba7f-4ed8-9b9d-2c3631c545fc","userId":"1723ef0a-e6e8-4789-9b34-382669b6a8db","roleId":"60b3f114-83a5-4b60-9c8d-e7e169dce7cc","roleCode":"editor","scopeType":"Organization","scopeOrganizationId":"73787ab1-ca04-4cfa-afff-44a3f108b3e6","scopeProjectGroupId":null,"scopeProjectId":null,"status":"Active","inForce":true,"expiresAt":null,"grantedAt":"2026-12-25T20:19:47.178767Z","grantedByUserId":"74ea2ee2-ae14-4e30-8491-e675f06dac39","revokedAt":null,"revokedByUserId":null,"updatedAt":"2026-12-25T20:19:47.178767Z","version":1,"accessVersion":1}', '2026-12-25 20:19:47.179547+00');
INSERT INTO identity.idempotency_keys VALUES ('45aa8b4a-6af0-4afc-b10a-de928069853e', '74ea2ee2-ae14-4e30-8491-e675f06dac39', '73787ab1-ca04-4cfa-afff-44a3f108b3e6', '726ec182e60f8a93b185711ddc0898558c744a87f77b55178dcefe6d59b6fb4b', 201, '{"assignmentId":"cb723448-a4c9-44c6-8213-308c00398497","userId":"1723ef0a-e6e8-4789-9b34-382669b6a8db","roleId":"60b3f114-83a5-4b60-9c8d-e7e169dce7cc","roleCode":"editor","scopeType":"Organization","scopeOrganizationId":"73787ab1-ca04-4cfa-afff-44a3f108b3e6","scopeProjectGroupId":null,"scopeProjectId":null,"status":"Active","inForce":true,"expiresAt":null,"grantedAt":"2026-12-25T20:19:47.192559Z","grantedByUserId":"74ea2ee2-ae14-4e30-8491-e675f06dac39","revokedAt":null,"revokedByUserId":null,"updatedAt":"2026-12-25T20:19:47.192559Z","version":1,"accessVersion":3}', '2026-12-25 20:19:47.193253+00');
INSERT INTO identity.idempotency_keys VALUES ('df133fd1-01b5-4bb5-ad11-6a92a4d4220b', '74ea2ee2-ae14-4e30-8491-e675f06dac39', '73787ab1-ca04-4cfa-afff-44a3f108b3e6', '59d96ff32fdbe3bce8b5af0c38aa5490576176f2bd919f078ed320c7e1c1db86', 201, '{"assignmentId":"3afc3e00-6133-46e4-a109-753623a029d6","userId":"1723ef0a-e6e8-4789-9b34-382669b6a8db","roleId":"60b3f114-83a5-4b60-9c8d-e7e169dce7cc","roleCode":"editor","scopeType":"Project","scopeOrganizationId":"73787ab1-ca04-4cfa-afff-44a3f108b3e6","scopeProjectGroupId":null,"scopeProjectId":"423a00e1-340b-4010-ae9c-931e72555f8b","status":"Active","inForce":true,"expiresAt":null,"grantedAt":"2026-12-25T20:19:47.306540Z","grantedByUserId":"74ea2ee2-ae14-4e30-8491-e675f06dac39","revokedAt":null,"revokedByUserId":null,"updatedAt":"2026-12-25T20:19:47.306540Z","version":1,"accessVersion":5}', '2026-12-25 20:19:47.307461+00');
INSERT INTO identity.idempotency_keys VALUES ('d66523e4-68cd-4f62-ae70-a6ebf0ccc579', '74ea2ee2-ae14-4e30-8491-e675f06dac39', '73787ab1-ca04-4cfa-afff-44a3f108b3e6', '72c6c89faca30914fd4d6ba4790d7b5d062db146759594491596be964098970c', 201, '{"assignmentId":"8fbbe4d3-7dfb-4053-aef4-1ccd1cfa4415","userId":"5b59c83a-f731-4112-b1fc-624c056438b4","roleId":"60b3f114-83a5-4b60-9c8d-e7e169dce7cc","roleCode":"editor","scopeType":"Organization","scopeOrganizationId":"73787ab1-ca04-4cfa-afff-44a3f108b3e6","scopeProjectGroupId":null,"scopeProjectId":null,"status":"Active","inForce":true,"expiresAt":null,"grantedAt":"2026-12-25T20:19:47.314765Z","grantedByUserId":"74ea2ee2-ae14-4e30-8491-e675f06dac39","revokedAt":null,"revokedByUserId":null,"updatedAt":"2026-12-25T20:19:47.314765Z","version":1,"accessVersion":1}', '2026-12-25 20:19:47.315393+00');
INSERT INTO identity.idempotency_keys VALUES ('fafee50f-0260-477f-adb8-c7e05b673a6d', '74ea2ee2-ae14-4e30-8491-e675f06dac39', '73787ab1-ca04-4cfa-afff-44a3f108b3e6', '6134280d073160718d852a0419669c52fe1fbac23176381de935284c4e20e26e', 201, '{"assignmentId":"e9c98773-3225-4811-b7d4-132959ce95fc","userId":"1723ef0a-e6e8-4789-9b34-382669b6a8db","roleId":"bf113043-b10d-4cc0-80e4-7a02a49bf161","roleCode":"retired","scopeType":"Project","scopeOrganizationId":"73787ab1-ca04-4cfa-afff-44a3f108b3e6","scopeProjectGroupId":null,"scopeProjectId":"1a89021b-752d-4c5a-8f6e-04abbc86d88a","status":"Active","inForce":true,"expiresAt":null,"grantedAt":"2026-12-25T20:19:47.331450Z","grantedByUserId":"74ea2ee2-ae14-4e30-8491-e675f06dac39","revokedAt":null,"revokedByUserId":null,"updatedAt":"2026-12-25T20:19:47.331450Z","version":1,"accessVersion":7}', '2026-12-25 20:19:47.332112+00');
INSERT INTO identity.idempotency_keys VALUES ('d09da645-78e2-48b2-b226-8282be06bbf3', '74ea2ee2-ae14-4e30-8491-e675f06dac39', '73787ab1-ca04-4cfa-afff-44a3f108b3e6', '3f58152a3940b0dc936e99f511f15382b6eeeb9dd644fcfa140c80b46ab44f90', 201, '{"assignmentId":"56bc6ca2-4afc-4a18-82c4-427125d5d469","userId":"1723ef0a-e6e8-4789-9b34-382669b6a8db","roleId":"60b3f114-83a5-4b60-9c8d-e7e169dce7cc","roleCode":"editor","scopeType":"ProjectGroup","scopeOrganizationId":"73787ab1-ca04-4cfa-afff-44a3f108b3e6","scopeProjectGroupId":"31533fff-a8a6-4e03-8bb7-b94d008412de","scopeProjectId":null,"status":"Active","inForce":true,"expiresAt":"2999-01-01T00:00:00Z","grantedAt":"2026-12-25T20:19:47.342962Z","grantedByUserId":"74ea2ee2-ae14-4e30-8491-e675f06dac39","revokedAt":null,"revokedByUserId":null,"updatedAt":"2026-12-25T20:19:47.342962Z","version":1,"accessVersion":8}', '2026-12-25 20:19:47.343648+00');
INSERT INTO identity.job_runs VALUES ('expire_roles', '4aa86662-240b-41a6-9e11-52065ce9ab9d', '2026-12-25 20:19:47.190246+00');
INSERT INTO identity.lost_users VALUES ('361322df-10f3-475f-aeee-fee0e1c044f8', 7);
INSERT INTO identity.migrations VALUES ('0001_initial', '7d19d5d66c810d001e3fed0acd8bfe96d771d58cf5d0ae564fce9696b7f0d7c9', '2026-12-25 20:19:47.125659+00');
INSERT INTO identity.migrations VALUES ('0002_access_functions', '28ba2c65ca30469a6fb7b12701e0bc357839de91d01a51e2ee735c0116c6d91c', '2026-12-25 20:19:47.128827+00');
INSERT INTO identity.outbox OVERRIDING SYSTEM VALUE VALUES (1, 'd13a8a54-6b39-4fc8-b7d2-e4374b15106c', '235091bd-d0e5-4b31-b085-7dcb5cd140c7', 1, '00-d6c539e2480119cc267cb9947d8d6d8a-463c1398e3ae20e3-03', '{"eventId":"d13a8a54-6b39-4fc8-b7d2-e4374b15106c","eventType":"UserAccessChangedKafkaEvent","contractVersion":1,"aggregateType":"User","aggregateId":"235091bd-d0e5-4b31-b085-7dcb5cd140c7","occurredAt":"2026-12-25T20:19:47.151370Z","correlationId":"d6c539e2480119cc267cb9947d8d6d8a","userId":"235091bd-d0e5-4b31-b085-7dcb5cd140c7","companyId":null,"version":1,"assignmentVersion":1,"changeReason":"AssignmentGranted","activeAssignments":[{"assignmentId":"9b7842a8-78c3-4a9d-bda7-906411ff165e","roleCode":"platform-admin","scopeType":"Platform","scopeIds":{"organizationId":null,"projectGroupId":null,"projectId":null},"expiresAt":null}],"rolePermissions":{ "platform-admin" : ["identity.platform.manage","identity.role-assignments.manage","identity.role-assignments.read","identity.roles.manage","identity.users.manage"] }}', '2026-12-25 20:19:47.1558+00', 0, NULL, NULL);
INSERT INTO identity.outbox OVERRIDING SYSTEM VALUE VALUES (2, '8afab478-aea3-4288-86db-488dd487e387', '74ea2ee2-ae14-4e30-8491-e675f06dac39', 1, '00-0d60a8155fd0065fce53f8d55a7e5d6e-d67e3c4e1b55e1b3-03', '{"eventId":"8afab478-aea3-4288-86db-488dd487e387","eventType":"UserAccessChangedKafkaEvent","contractVersion":1,"aggregateType":"User","aggregateId":"74ea2ee2-ae14-4e30-8491-e675f06dac39","occurredAt":"2026-12-25T20:19:47.167431Z","correlationId":"0d60a8155fd0065fce53f8d55a7e5d6e","userId":"74ea2ee2-ae14-4e30-8491-e675f06dac39","companyId":"73787ab1-ca04-4cfa-afff-44a3f108b3e6","version":1,"assignmentVersion":1,"changeReason":"AssignmentGranted","activeAssignments":[{"assignmentId":"3df51e7c-9bfc-48ec-aa3b-d160901ad4bd","roleCode":"developer-manager","scopeType":"Organization","scopeIds":{"organizationId":"73787ab1-ca04-4cfa-afff-44a3f108b3e6","projectGroupId":null,"projectId":null},"expiresAt":null}],"rolePermissions":{ "developer-manager" : ["identity.role-assignments.manage","identity.role-assignments.read","identity.roles.manage","identity.users.manage"] }}', '2026-12-25 20:19:47.169786+00', 0, NULL, NULL);
INSERT INTO identity.outbox OVERRIDING SYSTEM VALUE VALUES (3, '674350f8-5c7a-48af-b242-4f817dd84afc', '1723ef0a-e6e8-4789-9b34-382669b6a8db', 1, '00-7dc15c89696ad2fc2d2993c4321d0eaf-fec43db25deb4872-03', '{"eventId":"674350f8-5c7a-48af-b242-4f817dd84afc","eventType":"UserAccessChangedKafkaEvent","contractVersion":1,"aggregateType":"User","aggregateId":"1723ef0a-e6e8-4789-9b34-382669b6a8db","occurredAt":"2026-12-25T20:19:47.178767Z","correlationId":"7dc15c89696ad2fc2d2993c4321d0eaf","userId":"1723ef0a-e6e8-4789-9b34-382669b6a8db","companyId":"73787ab1-ca04-4cfa-afff-44a3f108b3e6","version":1,"assignmentVersion":1,"changeReason":"AssignmentGranted","activeAssignments":[{"assignmentId":"809f47ae-ba7f-4ed8-9b9d-2c3631c545fc","roleCode":"editor","scopeType":"Organization","scopeIds":{"organizationId":"73787ab1-ca04-4cfa-afff-44a3f108b3e6","projectGroupId":null,"projectId":null},"expiresAt":null}],"rolePermissions":{ "editor" : ["doc.edit"] }}', '2026-12-25 20:19:47.17995+00', 0, NULL, NULL);
INSERT INTO identity.outbox OVERRIDING SYSTEM VALUE VALUES (4, '7a2a647d-6605-43f7-a242-261ccecd2f15', '1723ef0a-e6e8-4789-9b34-382669b6a8db', 2, '00-e03bb2dd4725eb807e64c0de52336498-769ef5c99b6aea12-03', '{"eventId":"7a2a647d-6605-43f7-a242-261ccecd2f15","eventType":"UserAccessChangedKafkaEvent","contractVersion":1,"aggregateType":"User","aggregateId":"1723ef0a-e6e8-4789-9b34-382669b6a8db","occurredAt":"2026-12-25T20:19:47.186516Z","correlationId":"4aa86662-240b-41a6-9e11-52065ce9ab9d","userId":"1723ef0a-e6e8-4789-9b34-382669b6a8db","companyId":"73787ab1-ca04-4cfa-afff-44a3f108b3e6","version":2,"assignmentVersion":2,"changeReason":"AssignmentExpired","activeAssignments":[],"rolePermissions":{}}', '2026-12-25 20:19:47.18704+00', 0, NULL, NULL);
INSERT INTO identity.outbox OVERRIDING SYSTEM VALUE VALUES (5, 'ab42c4e4-56e9-42f2-8048-7cbc12156313', '1723ef0a-e6e8-4789-9b34-382669b6a8db', 3, '00-fe8cb6ca44e059c5bd3c207afe7f9f4a-49fda080abbb677b-03', '{"eventId":"ab42c4e4-56e9-42f2-8048-7cbc12156313","eventType":"UserAccessChangedKafkaEvent","contractVersion":1,"aggregateType":"User","aggregateId":"1723ef0a-e6e8-4789-9b34-382669b6a8db","occurredAt":"2026-12-25T20:19:47.192559Z","correlationId":"fe8cb6ca44e059c5bd3c207afe7f9f4a","userId":"1723ef0a-e6e8-4789-9b34-382669b6a8db","companyId":"73787ab1-ca04-4cfa-afff-44a3f108b3e6","version":3,"assignmentVersion":1,"changeReason":"AssignmentGranted","activeAssignments":[{"assignmentId":"cb723448-a4c9-44c6-8213-308c00398497","roleCode":"editor","scopeType":"Organization","scopeIds":{"organizationId":"73787ab1-ca04-4cfa-afff-44a3f108b3e6","projectGroupId":null,"projectId":null},"expiresAt":null}],"rolePermissions":{ "editor" : ["doc.edit"] }}', '2026-12-25 20:19:47.193662+00', 0, NULL, NULL);
INSERT INTO identity.outbox OVERRIDING SYSTEM VALUE VALUES (6, '16018a89-36eb-4ef5-b30e-23fa5d5cbb3b', '1723ef0a-e6e8-4789-9b34-382669b6a8db', 4, '00-aac4f3d241f288576fecf818cf00f7cf-8987fb86bea4603e-03', '{"eventId":"16018a89-36eb-4ef5-b30e-23fa5d5cbb3b","eventType":"UserAccessChangedKafkaEvent","contractVersion":1,"aggregateType":"User","aggregateId":"1723ef0a-e6e8-4789-9b34-382669b6a8db","occurredAt":"2026-12-25T20:19:47.195883Z","correlationId":"aac4f3d241f288576fecf818cf00f7cf","userId":"1723ef0a-e6e8-4789-9b34-382669b6a8db","companyId":"73787ab1-ca04-4cfa-afff-44a3f108b3e6","version":4,"assignmentVersion":2,"changeReason":"AssignmentRevoked","activeAssignments":[],"rolePermissions":{}}', '2026-12-25 20:19:47.197854+00', 0, NULL, NULL);
INSERT INTO identity.outbox OVERRIDING SYSTEM VALUE VALUES (7, 'e81e70d6-a154-47c0-a538-3297079a8811', '1723ef0a-e6e8-4789-9b34-382669b6a8db', 5, '00-a0beccc53c23d66a5ee1a2bd3f05c57a-a8b14b624c2565e5-03', '{"eventId":"e81e70d6-a154-47c0-a538-3297079a8811","eventType":"UserAccessChangedKafkaEvent","contractVersion":1,"aggregateType":"User","aggregateId":"1723ef0a-e6e8-4789-9b34-382669b6a8db","occurredAt":"2026-12-25T20:19:47.306540Z","correlationId":"a0beccc53c23d66a5ee1a2bd3f05c57a","userId":"1723ef0a-e6e8-4789-9b34-382669b6a8db","companyId":"73787ab1-ca04-4cfa-afff-44a3f108b3e6","version":5,"assignmentVersion":1,"changeReason":"AssignmentGranted","activeAssignments":[{"assignmentId":"3afc3e00-6133-46e4-a109-753623a029d6","roleCode":"editor","scopeType":"Project","scopeIds":{"organizationId":"73787ab1-ca04-4cfa-afff-44a3f108b3e6","projectGroupId":null,"projectId":"423a00e1-340b-4010-ae9c-931e72555f8b"},"expiresAt":null}],"rolePermissions":{ "editor" : ["doc.edit"] }}', '2026-12-25 20:19:47.308128+00', 0, NULL, NULL);
INSERT INTO identity.outbox OVERRIDING SYSTEM VALUE VALUES (8, '73cfa72c-be60-4bb5-8f9f-cabc7bf8485a', '1723ef0a-e6e8-4789-9b34-382669b6a8db', 6, '00-8eb998e9b2736480f4eb961ea488a9df-e9726ea9b019999f-03', '{"eventId":"73cfa72c-be60-4bb5-8f9f-cabc7bf8485a","eventType":"UserAccessChangedKafkaEvent","contractVersion":1,"aggregateType":"User","aggregateId":"1723ef0a-e6e8-4789-9b34-382669b6a8db","occurredAt":"2026-12-25T20:19:47.310895Z","correlationId":"8eb998e9b2736480f4eb961ea488a9df","userId":"1723ef0a-e6e8-4789-9b34-382669b6a8db","companyId":"73787ab1-ca04-4cfa-afff-44a3f108b3e6","version":6,"assignmentVersion":2,"changeReason":"AssignmentTermChanged","activeAssignments":[{"assignmentId":"3afc3e00-6133-46e4-a109-753623a029d6","roleCode":"editor","scopeType":"Project","scopeIds":{"organizationId":"73787ab1-ca04-4cfa-afff-44a3f108b3e6","projectGroupId":null,"projectId":"423a00e1-340b-4010-ae9c-931e72555f8b"},"expiresAt":"2999-01-01T00:00:00Z"}],"rolePermissions":{ "editor" : ["doc.edit"] }}', '2026-12-25 20:19:47.312837+00', 0, NULL, NULL);
INSERT INTO identity.outbox OVERRIDING SYSTEM VALUE VALUES (9, '3a59628f-88cd-4ef4-984f-fcbddc9f8765', '5b59c83a-f731-4112-b1fc-624c056438b4', 1, '00-bf7f92e83e60651e32b4615caa7f1788-3d23357340f1339c-03', '{"eventId":"3a59628f-88cd-4ef4-984f-fcbddc9f8765","eventType":"UserAccessChangedKafkaEvent","contractVersion":1,"aggregateType":"User","aggregateId":"5b59c83a-f731-4112-b1fc-624c056438b4","occurredAt":"2026-12-25T20:19:47.314765Z","correlationId":"bf7f92e83e60651e32b4615caa7f1788","userId":"5b59c83a-f731-4112-b1fc-624c056438b4","companyId":"73787ab1-ca04-4cfa-afff-44a3f108b3e6","version":1,"assignmentVersion":1,"changeReason":"AssignmentGranted","activeAssignments":[{"assignmentId":"8fbbe4d3-7dfb-4053-aef4-1ccd1cfa4415","roleCode":"editor","scopeType":"Organization","scopeIds":{"organizationId":"73787ab1-ca04-4cfa-afff-44a3f108b3e6","projectGroupId":null,"projectId":null},"expiresAt":null}],"rolePermissions":{ "editor" : ["doc.edit"] }}', '2026-12-25 20:19:47.315877+00', 0, NULL, NULL);
INSERT INTO identity.outbox OVERRIDING SYSTEM VALUE VALUES (10, 'b90aa0fe-9b38-43d4-983d-983f942eff82', '5b59c83a-f731-4112-b1fc-624c056438b4', 2, '00-4074bf36ad1b7f92fbb9f949a3d63bf1-9e8f737522a2842e-03', '{"eventId":"b90aa0fe-9b38-43d4-983d-983f942eff82","eventType":"UserAccessChangedKafkaEvent","contractVersion":1,"aggregateType":"User","aggregateId":"5b59c83a-f731-4112-b1fc-624c056438b4","occurredAt":"2026-12-25T20:19:47.317608Z","correlationId":"4074bf36ad1b7f92fbb9f949a3d63bf1","userId":"5b59c83a-f731-4112-b1fc-624c056438b4","companyId":"73787ab1-ca04-4cfa-afff-44a3f108b3e6","version":2,"assignmentVersion":null,"changeReason":"UserStatusChanged","activeAssignments":[],"rolePermissions":{}}', '2026-12-25 20:19:47.319156+00', 0, NULL, NULL);
INSERT INTO identity.outbox OVERRIDING SYSTEM VALUE VALUES (11, '28639d19-1994-461b-83d5-90dab4984296', 'd0dac892-f2ef-4eb0-9652-32b35bb51032', 1, '00-1b58942d533afb14c96d010d1802fa37-1251ab0e1f054b22-03', '{"eventId":"28639d19-1994-461b-83d5-90dab4984296","eventType":"UserAccessChangedKafkaEvent","contractVersion":1,"aggregateType":"User","aggregateId":"d0dac892-f2ef-4eb0-9652-32b35bb51032","occurredAt":"2026-12-25T20:19:47.321007Z","correlationId":"1b58942d533afb14c96d010d1802fa37","userId":"d0dac892-f2ef-4eb0-9652-32b35bb51032","companyId":"73787ab1-ca04-4cfa-afff-44a3f108b3e6","version":1,"assignmentVersion":1,"changeReason":"AssignmentGranted","activeAssignments":[{"assignmentId":"b2e43b14-f84e-4de3-b998-ba0377bff67f","roleCode":"editor","scopeType":"Organization","scopeIds":{"organizationId":"73787ab1-ca04-4cfa-afff-44a3f108b3e6","projectGroupId":null,"projectId":null},"expiresAt":null}],"rolePermissions":{ "editor" : ["doc.edit"] }}', '2026-12-25 20:19:47.322483+00', 0, NULL, NULL);
INSERT INTO identity.outbox OVERRIDING SYSTEM VALUE VALUES (12, '5a4202c9-72a9-447e-8075-b9fc5976244d', '1723ef0a-e6e8-4789-9b34-382669b6a8db', 7, '00-405c376a50ded4a4c3e2a8da69623be4-417fc9008c9f3e5a-03', '{"eventId":"5a4202c9-72a9-447e-8075-b9fc5976244d","eventType":"UserAccessChangedKafkaEvent","contractVersion":1,"aggregateType":"User","aggregateId":"1723ef0a-e6e8-4789-9b34-382669b6a8db","occurredAt":"2026-12-25T20:19:47.331450Z","correlationId":"405c376a50ded4a4c3e2a8da69623be4","userId":"1723ef0a-e6e8-4789-9b34-382669b6a8db","companyId":"73787ab1-ca04-4cfa-afff-44a3f108b3e6","version":7,"assignmentVersion":1,"changeReason":"AssignmentGranted","activeAssignments":[{"assignmentId":"3afc3e00-6133-46e4-a109-753623a029d6","roleCode":"editor","scopeType":"Project","scopeIds":{"organizationId":"73787ab1-ca04-4cfa-afff-44a3f108b3e6","projectGroupId":null,"projectId":"423a00e1-340b-4010-ae9c-931e72555f8b"},"expiresAt":"2999-01-01T00:00:00Z"},{"assignmentId":"e9c98773-3225-4811-b7d4-132959ce95fc","roleCode":"retired","scopeType":"Project","scopeIds":{"organizationId":"73787ab1-ca04-4cfa-afff-44a3f108b3e6","projectGroupId":null,"projectId":"1a89021b-752d-4c5a-8f6e-04abbc86d88a"},"expiresAt":null}],"rolePermissions":{ "editor" : ["doc.edit","doc.read"], "retired" : ["doc.delete"] }}', '2026-12-25 20:19:47.332486+00', 0, NULL, NULL);
INSERT INTO identity.outbox OVERRIDING SYSTEM VALUE VALUES (13, 'a35623ff-6cee-40d7-ac73-90e8bbbc5233', '1723ef0a-e6e8-4789-9b34-382669b6a8db', 8, '00-89d59d5ffdbd5050b826afad61568831-b2f402e15b139f53-03', '{"eventId":"a35623ff-6cee-40d7-ac73-90e8bbbc5233","eventType":"UserAccessChangedKafkaEvent","contractVersion":1,"aggregateType":"User","aggregateId":"1723ef0a-e6e8-4789-9b34-382669b6a8db","occurredAt":"2026-12-25T20:19:47.342962Z","correlationId":"89d59d5ffdbd5050b826afad61568831","userId":"1723ef0a-e6e8-4789-9b34-382669b6a8db","companyId":"73787ab1-ca04-4cfa-afff-44a3f108b3e6","version":8,"assignmentVersion":1,"changeReason":"AssignmentGranted","activeAssignments":[{"assignmentId":"3afc3e00-6133-46e4-a109-753623a029d6","roleCode":"editor","scopeType":"Project","scopeIds":{"organizationId":"73787ab1-ca04-4cfa-afff-44a3f108b3e6","projectGroupId":null,"projectId":"423a00e1-340b-4010-ae9c-931e72555f8b"},"expiresAt":"2999-01-01T00:00:00Z"},{"assignmentId":"56bc6ca2-4afc-4a18-82c4-427125d5d469","roleCode":"editor","scopeType":"ProjectGroup","scopeIds":{"organizationId":"73787ab1-ca04-4cfa-afff-44a3f108b3e6","projectGroupId":"31533fff-a8a6-4e03-8bb7-b94d008412de","projectId":null},"expiresAt":"2999-01-01T00:00:00Z"}],"rolePermissions":{ "editor" : ["doc.edit","doc.read"] }}', '2026-12-25 20:19:47.344181+00', 0, NULL, NULL);
INSERT INTO identity.role_assignments VALUES ('9b7842a8-78c3-4a9d-bda7-906411ff165e', '235091bd-d0e5-4b31-b085-7dcb5cd140c7', '00000000-0000-4000-8000-000000000004', 'Platform', NULL, NULL, NULL, DEFAULT, 'Active', NULL, '2026-12-25 20:19:47.15137+00', '2026-12-25 20:19:47.15137+00', NULL, NULL, NULL, '2026-12-25 20:19:47.15137+00', 1);
INSERT INTO identity.role_assignments VALUES ('3df51e7c-9bfc-48ec-aa3b-d160901ad4bd', '74ea2ee2-ae14-4e30-8491-e675f06dac39', '00000000-0000-4000-8000-000000000003', 'Organization', '73787ab1-ca04-4cfa-afff-44a3f108b3e6', NULL, NULL, DEFAULT, 'Active', NULL, '2026-12-25 20:19:47.166382+00', '2026-12-25 20:19:47.167431+00', '235091bd-d0e5-4b31-b085-7dcb5cd140c7', NULL, NULL, '2026-12-25 20:19:47.167431+00', 1);
INSERT INTO identity.role_assignments VALUES ('809f47ae-ba7f-4ed8-9b9d-2c3631c545fc', '1723ef0a-e6e8-4789-9b34-382669b6a8db', '60b3f114-83a5-4b60-9c8d-e7e169dce7cc', 'Organization', '73787ab1-ca04-4cfa-afff-44a3f108b3e6', NULL, NULL, DEFAULT, 'Expired', '2026-12-25 20:19:42.182713+00', '2026-12-25 20:19:47.177932+00', '2026-12-25 20:19:47.178767+00', '74ea2ee2-ae14-4e30-8491-e675f06dac39', NULL, NULL, '2026-12-25 20:19:47.184609+00', 2);
INSERT INTO identity.role_assignments VALUES ('cb723448-a4c9-44c6-8213-308c00398497', '1723ef0a-e6e8-4789-9b34-382669b6a8db', '60b3f114-83a5-4b60-9c8d-e7e169dce7cc', 'Organization', '73787ab1-ca04-4cfa-afff-44a3f108b3e6', NULL, NULL, DEFAULT, 'Revoked', NULL, '2026-12-25 20:19:47.191739+00', '2026-12-25 20:19:47.192559+00', '74ea2ee2-ae14-4e30-8491-e675f06dac39', '2026-12-25 20:19:47.195883+00', '74ea2ee2-ae14-4e30-8491-e675f06dac39', '2026-12-25 20:19:47.195883+00', 2);
INSERT INTO identity.role_assignments VALUES ('3afc3e00-6133-46e4-a109-753623a029d6', '1723ef0a-e6e8-4789-9b34-382669b6a8db', '60b3f114-83a5-4b60-9c8d-e7e169dce7cc', 'Project', '73787ab1-ca04-4cfa-afff-44a3f108b3e6', NULL, '423a00e1-340b-4010-ae9c-931e72555f8b', DEFAULT, 'Active', '2999-01-01 00:00:00+00', '2026-12-25 20:19:47.198845+00', '2026-12-25 20:19:47.30654+00', '74ea2ee2-ae14-4e30-8491-e675f06dac39', NULL, NULL, '2026-12-25 20:19:47.310895+00', 2);
INSERT INTO identity.role_assignments VALUES ('8fbbe4d3-7dfb-4053-aef4-1ccd1cfa4415', '5b59c83a-f731-4112-b1fc-624c056438b4', '60b3f114-83a5-4b60-9c8d-e7e169dce7cc', 'Organization', '73787ab1-ca04-4cfa-afff-44a3f108b3e6', NULL, NULL, DEFAULT, 'Active', NULL, '2026-12-25 20:19:47.313875+00', '2026-12-25 20:19:47.314765+00', '74ea2ee2-ae14-4e30-8491-e675f06dac39', NULL, NULL, '2026-12-25 20:19:47.314765+00', 1);
INSERT INTO identity.role_assignments VALUES ('b2e43b14-f84e-4de3-b998-ba0377bff67f', 'd0dac892-f2ef-4eb0-9652-32b35bb51032', '60b3f114-83a5-4b60-9c8d-e7e169dce7cc', 'Organization', '73787ab1-ca04-4cfa-afff-44a3f108b3e6', NULL, NULL, DEFAULT, 'Active', NULL, '2026-12-25 20:19:47.321007+00', '2026-12-25 20:19:47.321007+00', '74ea2ee2-ae14-4e30-8491-e675f06dac39', NULL, NULL, '2026-12-25 20:19:47.321007+00', 1);
INSERT INTO identity.role_assignments VALUES ('e9c98773-3225-4811-b7d4-132959ce95fc', '1723ef0a-e6e8-4789-9b34-382669b6a8db', 'bf113043-b10d-4cc0-80e4-7a02a49bf161', 'Project', '73787ab1-ca04-4cfa-afff-44a3f108b3e6', NULL, '1a89021b-752d-4c5a-8f6e-04abbc86d88a', DEFAULT, 'Active', NULL, '2026-12-25 20:19:47.32861+00', '2026-12-25 20:19:47.33145+00', '74ea2ee2-ae14-4e30-8491-e675f06dac39', NULL, NULL, '2026-12-25 20:19:47.33145+00', 1);
INSERT INTO identity.role_assignments VALUES ('56bc6ca2-4afc-4a18-82c4-427125d5d469', '1723ef0a-e6e8-4789-9b34-382669b6a8db', '60b3f114-83a5-4b60-9c8d-e7e169dce7cc', 'ProjectGroup', '73787ab1-ca04-4cfa-afff-44a3f108b3e6', '31533fff-a8a6-4e03-8bb7-b94d008412de', NULL, DEFAULT, 'Active', '2999-01-01 00:00:00+00', '2026-12-25 20:19:47.340569+00', '2026-12-25 20:19:47.342962+00', '74ea2ee2-ae14-4e30-8491-e675f06dac39', NULL, NULL, '2026-12-25 20:19:47.342962+00', 1);
INSERT INTO identity.roles VALUES ('00000000-0000-4000-8000-000000000001', NULL, 'agent', 'Агент', '{}', 'Active', 'a0c159d3-0191-4e4f-acb6-8b6a03b7cef2', '2026-12-25 20:19:47.105587+00');
INSERT INTO identity.roles VALUES ('00000000-0000-4000-8000-000000000002', NULL, 'agency-owner', 'Руководитель агентства', '{identity.role-assignments.manage,identity.role-assignments.read,identity.roles.manage,identity.users.manage}', 'Active', '7330e8dc-6620-4c99-90e7-3d236996dd8f', '2026-12-25 20:19:47.105939+00');
INSERT INTO identity.roles VALUES ('00000000-0000-4000-8000-000000000003', NULL, 'developer-manager', 'Менеджер застройщика', '{identity.role-assignments.manage,identity.role-assignments.read,identity.roles.manage,identity.users.manage}', 'Active', '4dc4b0f4-d04b-45d9-91bb-abd0983658cb', '2026-12-25 20:19:47.105954+00');
INSERT INTO identity.roles VALUES ('00000000-0000-4000-8000-000000000004', NULL, 'platform-admin', 'Администратор платформы', '{identity.platform.manage,identity.role-assignments.manage,identity.role-assignments.read,identity.roles.manage,identity.users.manage}', 'Active', 'e6ede8df-38ca-41e9-807b-459a5418768f', '2026-12-25 20:19:47.105962+00');
INSERT INTO identity.roles VALUES ('60b3f114-83a5-4b60-9c8d-e7e169dce7cc', '73787ab1-ca04-4cfa-afff-44a3f108b3e6', 'editor', 'Editor', '{doc.edit,doc.read}', 'Active', '2feb88ac-786a-4a9b-9495-4deb6d351c5c', '2026-12-25 20:19:47.173474+00');
INSERT INTO identity.roles VALUES ('bf113043-b10d-4cc0-80e4-7a02a49bf161', '73787ab1-ca04-4cfa-afff-44a3f108b3e6', 'retired', 'Retired', '{doc.delete}', 'Archived', '3a037da6-e33c-4d4b-b4cb-d50627a3a5c5', '2026-12-25 20:19:47.327733+00');
INSERT INTO identity.users VALUES ('235091bd-d0e5-4b31-b085-7dcb5cd140c7', NULL, DEFAULT, 'Platform administrator', NULL, NULL, 'platform administrator', NULL, 'Active', 1, 'd13a8a54-6b39-4fc8-b7d2-e4374b15106c', '2026-12-25 20:19:47.15137+00', 822, '2026-12-25 20:19:47.149581+00');
INSERT INTO identity.users VALUES ('74ea2ee2-ae14-4e30-8491-e675f06dac39', '73787ab1-ca04-4cfa-afff-44a3f108b3e6', DEFAULT, 'Example User', NULL, NULL, 'example user', NULL, 'Active', 1, '8afab478-aea3-4288-86db-488dd487e387', '2026-12-25 20:19:47.167431+00', 873, '2026-12-25 20:19:47.162796+00');
INSERT INTO identity.users VALUES ('5b59c83a-f731-4112-b1fc-624c056438b4', '73787ab1-ca04-4cfa-afff-44a3f108b3e6', DEFAULT, 'Мария Примерова', 'maria@example.com', '+1', 'мария примерова', 'maria@example.com', 'Blocked', 2, 'b90aa0fe-9b38-43d4-983d-983f942eff82', '2026-12-25 20:19:47.317608+00', 497, '2026-12-25 20:19:47.176478+00');
INSERT INTO identity.users VALUES ('d0dac892-f2ef-4eb0-9652-32b35bb51032', '73787ab1-ca04-4cfa-afff-44a3f108b3e6', DEFAULT, 'Guest', NULL, NULL, 'guest', NULL, 'Invited', 1, '28639d19-1994-461b-83d5-90dab4984296', '2026-12-25 20:19:47.321007+00', 746, '2026-12-25 20:19:47.321496+00');
INSERT INTO identity.users VALUES ('1723ef0a-e6e8-4789-9b34-382669b6a8db', '73787ab1-ca04-4cfa-afff-44a3f108b3e6', DEFAULT, 'Example User', NULL, NULL, 'example user', NULL, 'Active', 8, 'a35623ff-6cee-40d7-ac73-90e8bbbc5233', '2026-12-25 20:19:47.342962+00', 1084, '2026-12-25 20:19:47.164861+00');
SELECT pg_catalog.setval('identity.fan_out_work_id_seq', 5, true);
SELECT pg_catalog.setval('identity.outbox_outbox_id_seq', 13, true);
ALTER TABLE ONLY identity.companies
    ADD CONSTRAINT pk_companies PRIMARY KEY (company_id);
ALTER TABLE ONLY identity.deleted_scopes
    ADD CONSTRAINT pk_deleted_scopes PRIMARY KEY (confirmed_at, project_id);
ALTER TABLE ONLY identity.domain_events
    ADD CONSTRAINT pk_domain_events PRIMARY KEY (occurred_at, event_id);
ALTER TABLE ONLY identity.fan_out
    ADD CONSTRAINT pk_fan_out PRIMARY KEY (work_id);
ALTER TABLE ONLY identity.job_runs
    ADD CONSTRAINT pk_job_runs PRIMARY KEY (job);
ALTER TABLE ONLY identity.lost_users
    ADD CONSTRAINT pk_lost_users PRIMARY KEY (user_id);
ALTER TABLE ONLY identity.migrations
    ADD CONSTRAINT pk_migrations PRIMARY KEY (name);
ALTER TABLE ONLY identity.outbox
    ADD CONSTRAINT pk_outbox PRIMARY KEY (outbox_id);
ALTER TABLE ONLY identity.role_assignments
    ADD CONSTRAINT pk_role_assignments PRIMARY KEY (assignment_id);
ALTER TABLE ONLY identity.roles
    ADD CONSTRAINT pk_roles PRIMARY KEY (role_id);
ALTER TABLE ONLY identity.users
    ADD CONSTRAINT pk_users PRIMARY KEY (user_id);
ALTER TABLE ONLY identity.idempotency_keys
    ADD CONSTRAINT ux_idempotency_keys UNIQUE NULLS NOT DISTINCT (idempotency_key, user_id, company_id);
ALTER TABLE ONLY identity.roles
    ADD CONSTRAINT ux_roles_code UNIQUE NULLS NOT DISTINCT (company_id, code);
ALTER TABLE ONLY identity.users
    ADD CONSTRAINT ux_users_tenant UNIQUE (user_id, tenant_id);
CREATE INDEX ix_companies_created ON identity.companies USING btree (created_at, company_id);
CREATE INDEX ix_domain_events_actor ON identity.domain_events USING btree (actor_id, occurred_at, event_id) WHERE (actor_id IS NOT NULL);
CREATE INDEX ix_domain_events_company ON identity.domain_events USING btree (company_id, occurred_at, event_id);
CREATE INDEX ix_domain_events_role ON identity.domain_events USING btree (role_id, occurred_at, event_id) WHERE (role_id IS NOT NULL);
CREATE INDEX ix_domain_events_type ON identity.domain_events USING btree (type, company_id, occurred_at, event_id);
CREATE INDEX ix_domain_events_user ON identity.domain_events USING btree (user_id, occurred_at, event_id) WHERE (user_id IS NOT NULL);
CREATE INDEX ix_fan_out_next ON identity.fan_out USING btree (((reason = 'Republished'::text)), due_at, work_id);
CREATE INDEX ix_idempotency_keys_created ON identity.idempotency_keys USING btree (created_at);
CREATE INDEX ix_outbox_held_back ON identity.outbox USING btree (user_id) WHERE (retry_at IS NOT NULL);
CREATE INDEX ix_role_assignments_expires_at ON identity.role_assignments USING btree (expires_at, user_id, assignment_id) WHERE ((status = 'Active'::text) AND (expires_at IS NOT NULL));
CREATE INDEX ix_role_assignments_granted ON identity.role_assignments USING btree (granted_at, assignment_id);
CREATE INDEX ix_role_assignments_grantor ON identity.role_assignments USING btree (granted_by_user_id, granted_at, assignment_id);
CREATE INDEX ix_role_assignments_organization ON identity.role_assignments USING btree (scope_organization_id, granted_at, assignment_id);
CREATE INDEX ix_role_assignments_project ON identity.role_assignments USING btree (scope_project_id, granted_at, assignment_id) WHERE (scope_project_id IS NOT NULL);
CREATE INDEX ix_role_assignments_project_group ON identity.role_assignments USING btree (scope_project_group_id, granted_at, assignment_id) WHERE (scope_project_group_id IS NOT NULL);
CREATE INDEX ix_role_assignments_role ON identity.role_assignments USING btree (role_id, scope_organization_id, granted_at, assignment_id);
CREATE INDEX ix_role_assignments_user ON identity.role_assignments USING btree (user_id);
CREATE INDEX ix_users_company ON identity.users USING btree (company_id, created_at, user_id);
CREATE INDEX ix_users_created ON identity.users USING btree (created_at, user_id);
CREATE INDEX ix_users_last_event ON identity.users USING btree (last_event_at) WHERE (last_event_at IS NOT NULL);
CREATE INDEX ix_users_status ON identity.users USING btree (status, created_at, user_id) WHERE (status <> 'Active'::text);
CREATE UNIQUE INDEX ux_role_assignments_user_role_scope ON identity.role_assignments USING btree (user_id, role_id, scope_project_group_id, scope_project_id) NULLS NOT DISTINCT WHERE (status = 'Active'::text);
CREATE UNIQUE INDEX ux_users_email ON identity.users USING btree (folded_email, company_id) NULLS NOT DISTINCT WHERE (folded_email IS NOT NULL);
CREATE STATISTICS identity.st_role_assignments_role (mcv) ON role_id, scope_type, scope_organization_id, status FROM identity.role_assignments;
ALTER TABLE ONLY identity.role_assignments
    ADD CONSTRAINT fk_role_assignments_role FOREIGN KEY (role_id) REFERENCES identity.roles(role_id);
ALTER TABLE ONLY identity.role_assignments
    ADD CONSTRAINT fk_role_assignments_user FOREIGN KEY (user_id, tenant_id) REFERENCES identity.users(user_id, tenant_id);
ALTER TABLE ONLY identity.roles
    ADD CONSTRAINT fk_roles_company FOREIGN KEY (company_id) REFERENCES identity.companies(company_id);
ALTER TABLE ONLY identity.users
    ADD CONSTRAINT fk_users_company FOREIGN KEY (company_id) REFERENCES identity.companies(company_id);
