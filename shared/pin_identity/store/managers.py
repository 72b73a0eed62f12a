"""Who holds a company's managing rights permanently, as the last-manager guard must know."""

from uuid import UUID

from pin_identity.domain.directory import UserStatus
from pin_identity.domain.managers import KEPT_RIGHTS, Holders
from pin_identity.domain.roles import Right
from pin_identity.store.assignments import ASSIGNMENTS_NOW
from pin_identity.store.database import Database, Deferred
from pin_identity.store.rows import column

# These are about an assignment `a`. One from a team does not count, since a change to the team ends
# it with no guard. Nor does one whose user is to be blocked on a date.
IS_PERMANENT_HOLD = """a.scope_type IN ('Organization', 'Platform')
    AND a.team_grant_id IS NULL AND a.stored_end IS NULL AND a.in_force
    AND (SELECT block_at FROM identity.users WHERE user_id = a.user_id) IS NULL"""
# Fan-out revokes with no guard, so an assignment stops counting when a review's close queues it.
_AWAITS_A_REVIEWS_REVOKE = """EXISTS (
    SELECT FROM identity.fan_out w
    WHERE w.assignment_id = a.assignment_id AND w.reason = 'Review' OFFSET 0)"""


def permanent_holders(db: Database, company_id: UUID | None) -> Deferred[Holders]:
    """For *manage*, *roles* and *users*: whether an Active user holds it, or only an Invited one.

    It counts only if it is permanent, and covers the whole company or, with `None`, the platform.
    """
    place = "= %(company_id)s" if company_id else "IS NULL"
    # LATERAL with a LIMIT makes the search start at the few roles that have the right, whatever the
    # statistics say. An Invited holder is looked for only if no Active one was found.
    return db.defer(
        f"""SELECT permission, (
            SELECT wanted.status
            FROM unnest(ARRAY['Active', 'Invited']) WITH ORDINALITY AS wanted (status, preference),
            LATERAL (
                SELECT FROM identity.roles r, LATERAL (
                    SELECT FROM {ASSIGNMENTS_NOW} a
                    WHERE a.role_id = r.role_id AND a.scope_organization_id {place}
                      AND {IS_PERMANENT_HOLD} AND NOT {_AWAITS_A_REVIEWS_REVOKE}
                      AND (SELECT status FROM identity.users WHERE user_id = a.user_id)
                          = wanted.status
                    ORDER BY a.granted_at LIMIT 1) manager
                WHERE (r.company_id = %(company_id)s OR r.company_id IS NULL)
                  AND permission = ANY (r.permissions)
                LIMIT 1) found
            ORDER BY wanted.preference LIMIT 1) AS status
        FROM unnest(%(rights)s::text[]) AS permission""",
        lambda rows: {
            Right(row["permission"]): UserStatus(row["status"]) for row in rows if row["status"]
        },
        company_id=company_id,
        rights=[right.value for right in KEPT_RIGHTS],
    )


def companies_without_one(db: Database) -> list[UUID]:
    """The companies that have had a manager, and have no permanent one now.

    A company whose users are all Archived has closed, and is left out.
    """
    return db.query(
        f"""SELECT a.scope_organization_id
        FROM identity.roles r JOIN {ASSIGNMENTS_NOW} a USING (role_id)
        WHERE a.scope_type = 'Organization' AND a.team_grant_id IS NULL AND r.role_id = ANY (ARRAY(
            SELECT role_id FROM identity.roles WHERE permissions @> ARRAY[%(right)s]
            UNION
            SELECT role_id FROM identity.domain_events
            WHERE type = 'RoleUpdatedEvent' AND (before -> 'permissions')::jsonb ? %(right)s))
        GROUP BY a.scope_organization_id
        HAVING NOT bool_or(a.in_force AND a.expires_at IS NULL AND %(right)s = ANY (r.permissions))
           AND bool_or(a.expires_at IS NULL OR NOT a.in_force)
           AND EXISTS (
               SELECT FROM identity.users
               WHERE company_id = a.scope_organization_id AND status <> 'Archived')
        ORDER BY 1""",
        column,
        right=Right.MANAGE.value,
    )
