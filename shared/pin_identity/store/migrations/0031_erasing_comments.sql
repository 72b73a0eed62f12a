-- What to look for in comments when an Archived user is erased: a pattern for each of their details,
-- and the instant since which they have had it. Call it while their row still has those.
CREATE FUNCTION identity.details_to_erase(of_user uuid)
RETURNS TABLE (pattern text, since timestamptz, namesakes uuid[])
LANGUAGE sql STABLE
AS $$
    SELECT
        -- The detail as a whole phrase, with its punctuation escaped.
        format('(?<![[:alnum:]%s])%s(?![[:alnum:]])',
            joiners, regexp_replace(value, '([!-/:-@[-`{-~])', '\\\1', 'g')),
        -- Only comments written since the detail was set. Otherwise one could name a user after any
        -- phrase, and erase them to strike that phrase from the log.
        coalesce(
            (SELECT max(occurred_at) FROM identity.domain_events
             WHERE user_id = of_user AND (after -> 'changedFields')::jsonb ? field),
            person.created_at),
        -- In a comment about one of these users, the name is theirs.
        ARRAY(
            SELECT user_id FROM identity.users
            WHERE field = 'fullName' AND company_id = person.company_id
              AND folded_name = person.folded_name)
    FROM identity.users person, LATERAL (VALUES
        ('email', person.email, '._+-'), ('phone', person.phone, ''),
        ('fullName', person.full_name, '')) details (field, value, joiners)
    -- A shorter one would match ordinary words.
    WHERE person.user_id = of_user AND person.status = 'Archived' AND length(value) >= 5
$$;

-- Removes the audit log's comments about an Archived user, and replaces their details where the
-- company's other comments quote them.
--
-- The application's login cannot edit the audit log. This function runs as the owner, and so is the
-- only change to the log that the login can make.
CREATE OR REPLACE FUNCTION identity.erase_from_comments(of_user uuid) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog
AS $$
DECLARE
    person identity.users;
    detail record;
BEGIN
    SELECT * INTO STRICT person FROM identity.users WHERE user_id = of_user AND status = 'Archived';
    UPDATE identity.domain_events SET comment = NULL WHERE user_id = of_user AND comment IS NOT NULL;

    FOR detail IN SELECT * FROM identity.details_to_erase(of_user) LOOP
        UPDATE identity.domain_events
        SET comment = regexp_replace(comment, detail.pattern, '(erased)', 'gi')
        WHERE company_id = person.company_id AND occurred_at >= detail.since
          AND comment ~* detail.pattern AND NOT coalesce(user_id = ANY (detail.namesakes), false);
    END LOOP;
END $$;
