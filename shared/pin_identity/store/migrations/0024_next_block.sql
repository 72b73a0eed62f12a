-- The dated block that comes next.
CREATE INDEX CONCURRENTLY ix_users_block_at ON identity.users (block_at) WHERE block_at IS NOT NULL
