-- The earlier ends of a team's grant, which the access report needs for a past instant.
-- `store/history.py` repeats the expression.
CREATE INDEX CONCURRENTLY ix_domain_events_team_terms
    ON identity.domain_events ((after ->> 'teamGrantId'), occurred_at, event_id)
    WHERE type = 'TeamGrantTermChangedEvent'
