"""What waits in the backup to give access, and what the jobs have done about it since."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from typing import TypeVar
from uuid import UUID

from pin_identity.domain.lost_plans import LostSpan, Repeat
from pin_identity.domain.recovery import Plan
from pin_identity.store.database import Database
from pin_identity.store.rows import Row, as_array

T = TypeVar("T")

# Whatever was made after the last trace was made after the restore, so nothing about it is lost.
_FROM_THE_BACKUP = "created_at <= %(last_trace_at)s"
_TEAM_FAN_OUT = """
    identity.team_fan_out w JOIN identity.team_grants g USING (team_grant_id)
    JOIN identity.team_members m ON (m.team_id, m.user_id) = (g.team_id, w.user_id)
    WHERE w.queued_at <= %(last_trace_at)s AND g.status = 'Active'"""
# Someone who joins gets a team's grants at once. So these assignments were made by fan-out.
_REPEATED_FAN_OUT = f"""
    identity.role_assignments a JOIN identity.team_grants g USING (team_grant_id)
    JOIN identity.team_members m ON (m.team_id, m.user_id) = (g.team_id, a.user_id)
    WHERE a.status = 'Active' AND a.granted_at > %(last_trace_at)s
      AND g.{_FROM_THE_BACKUP} AND m.added_at <= %(last_trace_at)s"""


def add_users_with_work_due(db: Database, recovery_id: UUID, span: LostSpan) -> None:
    """Have them judged too. Work that was cancelled left no snapshot to show for it."""
    db.execute(
        f"""INSERT INTO identity.recovery_users (recovery_id, user_id)
        SELECT %(recovery_id)s::uuid, user_id FROM identity.scheduled_grants
        WHERE {_FROM_THE_BACKUP} AND CASE status
            WHEN 'Scheduled' THEN starts_at <= %(noticed_at)s
            WHEN 'Started' THEN starts_at <= %(last_trace_at)s AND ended_at > %(last_trace_at)s
            END
        UNION SELECT %(recovery_id)s::uuid, w.user_id FROM {_TEAM_FAN_OUT}
        UNION SELECT %(recovery_id)s::uuid, a.user_id FROM {_REPEATED_FAN_OUT}
        ON CONFLICT DO NOTHING""",
        recovery_id=recovery_id,
        **span._asdict(),
    )


def waiting(db: Database, user_ids: Collection[UUID], span: LostSpan) -> Mapping[UUID, list[Plan]]:
    return db.query(
        f"""SELECT user_id, id, kind, r.code AS role_code, scope_type, starts_at, expires_at,
            coalesce(scope_project_id, scope_project_group_id) AS place_id,
            coalesce(starts_at <= %(noticed_at)s, kind = 'TeamGrant') AS was_due
        FROM (
            SELECT scheduled_grant_id AS id, 'ScheduledGrant' AS kind, user_id, role_id, scope_type,
                scope_project_group_id, scope_project_id, starts_at, expires_at
            FROM identity.scheduled_grants WHERE status = 'Scheduled' AND {_FROM_THE_BACKUP}
            UNION ALL
            SELECT request_id, 'AccessRequest', user_id, role_id, scope_type,
                scope_project_group_id, scope_project_id, NULL, NULL
            FROM identity.access_requests
            WHERE status = 'Pending' AND lapses_at > statement_timestamp() AND {_FROM_THE_BACKUP}
            UNION ALL
            SELECT team_grant_id, 'TeamGrant', w.user_id, role_id, scope_type,
                scope_project_group_id, scope_project_id, NULL, expires_at
            FROM {_TEAM_FAN_OUT}
        ) plans JOIN identity.roles r USING (role_id)
        WHERE user_id = ANY (%(ids)s::uuid[]) ORDER BY id""",
        _by_user(Plan.model_validate),
        ids=as_array(user_ids),
        **span._asdict(),
    )


def repeats(
    db: Database, user_ids: Collection[UUID], span: LostSpan
) -> Mapping[UUID, list[Repeat]]:
    """A start's audit event has the instant of the start. Without one, it changed nothing."""
    return db.query(
        f"""SELECT s.user_id, s.assignment_id, s.ended_at AS at,
            s.starts_at <= %(last_trace_at)s AS was_due, e.before IS NOT NULL AS is_extension,
            (e.before ->> 'expiresAt')::timestamptz AS end_before
        FROM identity.scheduled_grants s JOIN identity.domain_events e
            USING (user_id, assignment_id)
        WHERE s.user_id = ANY (%(ids)s::uuid[]) AND s.ended_at > %(last_trace_at)s
          AND s.{_FROM_THE_BACKUP} AND e.occurred_at = s.ended_at
          AND e.type IN ('RoleAssignmentGrantedEvent', 'RoleAssignmentTermChangedEvent')
        UNION ALL
        SELECT a.user_id, a.assignment_id, a.granted_at, true, false, NULL
        FROM {_REPEATED_FAN_OUT} AND a.user_id = ANY (%(ids)s::uuid[])
        ORDER BY at""",
        _by_user(lambda row: Repeat(**row)),
        ids=as_array(user_ids),
        **span._asdict(),
    )


def _by_user(read: Callable[[Row], T]) -> Callable[[list[Row]], Mapping[UUID, list[T]]]:
    def read_all(rows: list[Row]) -> Mapping[UUID, list[T]]:
        found = defaultdict(list)
        for row in rows:
            found[row.pop("user_id")].append(read(row))
        return found

    return read_all
