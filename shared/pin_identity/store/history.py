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


def _team_changes(of: str) -> str:
    """The first condition must stay exactly the expression of `ix_domain_events_team_terms`."""
    return f"""FROM identity.domain_events e
        WHERE e.after ->> 'teamGrantId' = {of}::text
          AND e.type = '{EventType.TEAM_GRANT_TERM_CHANGED}'"""


_IS_AN_EXTENSION = """coalesce(e.after ->> 'expiresAt', 'infinity')::timestamptz
    > (e.before ->> 'expiresAt')::timestamptz"""
# With a null `at`, these are all changes so far.
_SO_FAR = "e.occurred_at <= coalesce(%(at)s::timestamptz, 'infinity')"

# The grants `%(team_grant_ids)s` as they were then, as a common table expression. A page has many
# members of few teams, so each grant is looked up once. Their members' own rows and events would
# not do: fan-out writes those some time after the change.
TEAM_GRANTS_THEN = f"""team_grants_then AS MATERIALIZED (
    SELECT g.team_grant_id, g.ended_at,
        CASE WHEN g.term_changed_at > %(at)s THEN (
            SELECT (e.before ->> 'expiresAt')::timestamptz {_team_changes("g.team_grant_id")}
              AND e.occurred_at > %(at)s ORDER BY e.occurred_at, e.event_id LIMIT 1)
        ELSE g.expires_at END AS expires_at,
        CASE WHEN g.extended_at > %(at)s THEN (
            SELECT max(e.occurred_at) {_team_changes("g.team_grant_id")}
              AND {_SO_FAR} AND {_IS_AN_EXTENSION})
        ELSE g.extended_at END AS extended_at
    FROM identity.team_grants g WHERE g.team_grant_id = ANY (%(team_grant_ids)s::uuid[]))"""

# These are about an assignment `a` and its user `u`.

# An assignment's version counts its grant, its changes of term, and its end. This spares nearly all
# assignments the look into the audit log.
TERM_HAS_CHANGED = "a.version > CASE a.status WHEN 'Active' THEN 1 ELSE 2 END"
TERM_MAY_HAVE_DIFFERED = f"({TERM_HAS_CHANGED} OR a.team_grant_id IS NOT NULL)"

_THEIR_GRANT_THEN = "FROM team_grants_then g WHERE g.team_grant_id = a.team_grant_id"
# As in `identity.members_end`, an earlier end that `recover` set since the last extension stands.
_MEMBERS_END_THEN = f"""(SELECT least(g.expires_at, CASE WHEN {TERM_HAS_CHANGED} THEN (
        SELECT min((e.after ->> 'expiresAt')::timestamptz)
        {_changes("a.assignment_id", EventType.ASSIGNMENT_TERM_CHANGED)}
          AND e.actor_type <> 'System' AND {_SO_FAR}
          AND e.occurred_at > coalesce(g.extended_at, '-infinity')) END)
    {_THEIR_GRANT_THEN})"""

END_THEN = f"""CASE WHEN a.team_grant_id IS NOT NULL THEN {_MEMBERS_END_THEN}
    WHEN {TERM_HAS_CHANGED} THEN (coalesce(
        {_state_then("a.assignment_id", EventType.ASSIGNMENT_TERM_CHANGED)},
        json_build_object('expiresAt', a.expires_at)) ->> 'expiresAt')::timestamptz
    ELSE a.expires_at END"""

# An end can be moved only before it has come, and only to an instant that has not come either. So
# the last end alone says whether the term was running at any earlier instant. A member's Active row
# may not have the last end yet, so theirs is left to `TEAM_GRANT_WAS_RUNNING`.
TERM_WAS_RUNNING = """a.granted_at <= %(at)s AND %(at)s < least(a.revoked_at, 'infinity',
    CASE WHEN a.team_grant_id IS NULL OR a.status <> 'Active' THEN a.expires_at END)"""

# This needs `END_THEN` as `term.expires_at`.
TEAM_GRANT_WAS_RUNNING = f"""(a.team_grant_id IS NULL
    OR %(at)s < least(term.expires_at, (SELECT g.ended_at {_THEIR_GRANT_THEN}), 'infinity'))"""

USER_HAD_ACCESS = f"""coalesce(
    {_state_then("u.user_id", EventType.USER_STATUS_CHANGED)} ->> 'status', u.status)
    IN ('Invited', 'Active')"""

WAS_SELF_EXTENDED = f"""CASE WHEN a.team_grant_id IS NOT NULL THEN EXISTS (
        SELECT {_team_changes("a.team_grant_id")} AND e.occurred_at > a.granted_at
          AND {_SO_FAR} AND e.actor_id = a.user_id AND {_IS_AN_EXTENSION} OFFSET 0)
    ELSE {TERM_HAS_CHANGED} AND EXISTS (
        SELECT {_changes("a.assignment_id", EventType.ASSIGNMENT_TERM_CHANGED)}
          AND {_SO_FAR} AND e.actor_id = a.user_id AND {_IS_AN_EXTENSION} OFFSET 0) END"""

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
