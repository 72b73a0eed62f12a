-- The users from before the triggers. This is apart from the migration that adds those, which blocks
-- all changes of access until it commits. A row that a trigger has written since is the newer one.
INSERT INTO identity.user_search (user_id, pieces)
SELECT user_id, identity.search_pieces(tenant_id, folded_name, folded_email) FROM identity.users
ON CONFLICT DO NOTHING;
