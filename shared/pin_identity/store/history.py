"""SQL for what a row held at the past instant `%(at)s`, before changes overwrote it.

Each change's audit event has the state from before it. So the first change after an instant shows
the state at that instant, and if there has been none, the row is still as it was then. Every
release has written these events, so this needs no history table.
"""

from datetime import datetime
from uuid import UUID

from pin_identity.domain.audit import EventType
from pin_identity.domain.roles import Role
from pin_identity.store.database import Database
from pin_identity.store.rows import many


def _changes(of: str, *types: EventType) -> str:
    """The first condition must stay exactly the expression of `ix_domain_events_changes`."""
    listed = ", ".join(f"'{type_}'" for type_ in types)
    return f"""FROM identity.domain_events e
        WHERE coalesce(e.assignment_id, e.user_id, e.role_id) = {of} AND e.type IN ({listed})"""


def _state_then(of: str, *types: EventType) -> str:
    """JSON, or null if nothing has changed since."""
    return f"""(SELECT e.before {_changes(of, *types)} AND e.occurred_at > %(at)s
        ORDER BY e.occurred_at, e.event_id LIMIT 1)"""


# These are about an assignment `a` and its user `u`.

# An assignment's version counts its grant, its changes of term, and its end. This spares nearly all
# assignments the look into the audit log.
TERM_HAS_CHANGED = "a.version > CASE a.status WHEN 'Active' THEN 1 ELSE 2 END"

END_THEN = f"""CASE WHEN {TERM_HAS_CHANGED} THEN (coalesce(
        {_state_then("a.assignment_id", EventType.ASSIGNMENT_TERM_CHANGED)},
        json_build_object('expiresAt', a.expires_at)) ->> 'expiresAt')::timestamptz
    ELSE a.expires_at END"""

# An end can be moved only before it has come, and only to an instant that has not come either. So
# the last end alone says whether the term was running at any earlier instant.
TERM_WAS_RUNNING = """a.granted_at <= %(at)s
    AND %(at)s < least(a.expires_at, a.revoked_at, 'infinity')"""

USER_HAD_ACCESS = f"""coalesce(
    {_state_then("u.user_id", EventType.USER_STATUS_CHANGED)} ->> 'status', u.status)
    IN ('Invited', 'Active')"""

# With a null `at`, this looks at all changes so far.
WAS_SELF_EXTENDED = f"""({TERM_HAS_CHANGED} AND EXISTS (
    SELECT {_changes("a.assignment_id", EventType.ASSIGNMENT_TERM_CHANGED)}
      AND e.occurred_at <= coalesce(%(at)s::timestamptz, 'infinity')
      AND e.actor_id = a.user_id
      AND coalesce(e.after ->> 'expiresAt', 'infinity')::timestamptz
          > (e.before ->> 'expiresAt')::timestamptz
    OFFSET 0))"""

IS_SELF_GRANTED = f"(a.granted_by_user_id IS NOT DISTINCT FROM a.user_id OR {WAS_SELF_EXTENDED})"

GRANT_COMMENT = """(
    SELECT e.comment FROM identity.domain_events e
    WHERE e.user_id = a.user_id AND e.occurred_at = a.granted_at
      AND e.assignment_id = a.assignment_id AND e.type = 'RoleAssignmentGrantedEvent' LIMIT 1)"""


def roles(db: Database, *, company_id: UUID, at: datetime | None) -> list[Role]:
    """The company's roles and the system's, with the permissions and status that they had then.

    With no instant they are as they are now.
    """
    earlier = _state_then("r.role_id", EventType.ROLE_UPDATED, EventType.ROLE_ARCHIVED)
    return db.query(
        f"""SELECT role_id, company_id, code, name,
            coalesce(state -> 'permissions', to_json(permissions)) AS permissions,
            coalesce(state ->> 'status', status) AS status
        FROM identity.roles r, LATERAL (SELECT {earlier} AS state OFFSET 0) earlier
        WHERE company_id = %(company_id)s OR company_id IS NULL""",
        many(Role),
        company_id=company_id,
        at=at,
    )
