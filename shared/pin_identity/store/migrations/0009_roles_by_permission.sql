-- The search for companies that have lost their last manager starts at the roles that have that
-- right, in every company. Roles change seldom, so the index needs no list of pending entries.
CREATE INDEX CONCURRENTLY ix_roles_permissions ON identity.roles USING gin (permissions)
    WITH (fastupdate = off)
