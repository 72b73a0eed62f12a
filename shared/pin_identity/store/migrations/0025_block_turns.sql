-- Each company's queue of dated blocks.
CREATE INDEX CONCURRENTLY ix_users_block_turns
    ON identity.users (tenant_id, block_at) WHERE block_at IS NOT NULL
