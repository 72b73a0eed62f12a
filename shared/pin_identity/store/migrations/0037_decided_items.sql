-- The few items that were decided one way, in a review of any size. Opening one adds nothing here.
CREATE INDEX CONCURRENTLY ix_review_items_decided
    ON identity.review_items (review_id, decision, granted_at, item_id) WHERE decision IS NOT NULL
