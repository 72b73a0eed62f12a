-- The assignments that a closed review has yet to revoke. The last-manager guard counts none of them.
CREATE INDEX CONCURRENTLY ix_fan_out_review ON identity.fan_out (assignment_id)
    WHERE reason = 'Review'
