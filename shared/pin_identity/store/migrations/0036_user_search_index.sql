-- With `fastupdate`, each search would also read a list of the latest changes from end to end.
CREATE INDEX CONCURRENTLY ix_user_search_pieces ON identity.user_search USING gin (pieces)
    WITH (fastupdate = off)
