-- What finds the few users whose name or address may hold some text. It is a table of its own,
-- because every change of access rewrites the user's row, and with it every index on `users`.
CREATE TABLE identity.user_search (
    user_id uuid CONSTRAINT pk_user_search PRIMARY KEY,
    pieces tsvector NOT NULL
);
-- No plan depends on these statistics, and they would keep pieces of an erased name.
ALTER TABLE identity.user_search ALTER pieces SET STATISTICS 0;

-- The three characters that start at each position, or fewer at the end, and one more piece for the
-- company. A folded text has no capital C, so no search is taken for that one. Unlike pg_trgm, this
-- does not ask the locale what a letter is.
CREATE FUNCTION identity.search_pieces(tenant_id uuid, folded_name text, folded_email text)
RETURNS tsvector LANGUAGE sql IMMUTABLE
RETURN array_to_tsvector(ARRAY['C' || tenant_id::text]
    || ARRAY(SELECT substr(folded_name, n, 3) FROM generate_series(1, length(folded_name)) n)
    || ARRAY(SELECT substr(folded_email, n, 3) FROM generate_series(1, length(folded_email)) n));

-- A trigger also covers what release 0.1 writes, during a deployment and after a rollback. It runs
-- as the owner, so the application's login needs no right to write to the table.
CREATE FUNCTION identity.note_search_pieces() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog
AS $$ BEGIN
    INSERT INTO identity.user_search (user_id, pieces)
    VALUES (NEW.user_id, identity.search_pieces(NEW.tenant_id, NEW.folded_name, NEW.folded_email))
    ON CONFLICT (user_id) DO UPDATE SET pieces = excluded.pieces;
    RETURN NULL;
END $$;
CREATE TRIGGER tr_users_search_new AFTER INSERT ON identity.users
    FOR EACH ROW EXECUTE FUNCTION identity.note_search_pieces();
CREATE TRIGGER tr_users_search_changed
    AFTER UPDATE OF company_id, folded_name, folded_email ON identity.users
    FOR EACH ROW WHEN ((OLD.company_id, OLD.folded_name, OLD.folded_email)
        IS DISTINCT FROM (NEW.company_id, NEW.folded_name, NEW.folded_email))
    EXECUTE FUNCTION identity.note_search_pieces();
