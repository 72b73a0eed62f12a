"""The table `role_policies`."""

from uuid import UUID

from pin_identity.domain.policies import Policy
from pin_identity.store.database import Database, Deferred


def find(db: Database, role_id: UUID, *, company_id: UUID) -> Deferred[Policy]:
    """A role that was given no policy has one that allows everything."""
    return db.defer(
        "SELECT * FROM identity.policy_of(%(company_id)s, %(role_id)s)",
        lambda rows: Policy.model_validate(rows[0]),
        company_id=company_id,
        role_id=role_id,
    )


def save(db: Database, policy: Policy, *, company_id: UUID) -> None:
    db.execute(
        """INSERT INTO identity.role_policies (
            company_id, role_id, max_term, comment_required, self_grant, conflicts_with)
        VALUES (
            %(company_id)s, %(role_id)s, %(max_term)s, %(comment_required)s, %(self_grant)s,
            %(conflicts_with)s::uuid[])
        ON CONFLICT (company_id, role_id) DO UPDATE
        SET max_term = excluded.max_term, comment_required = excluded.comment_required,
            self_grant = excluded.self_grant, conflicts_with = excluded.conflicts_with""",
        **dict(policy),
        company_id=company_id,
    )
