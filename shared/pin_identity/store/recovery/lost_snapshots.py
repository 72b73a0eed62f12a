"""The table `lost_snapshots`: what the topic has and the database does not know."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from uuid import UUID

from pydantic import TypeAdapter

from pin_identity.domain.directory import UserStatus
from pin_identity.domain.lost_plans import Vanished
from pin_identity.domain.recovery import LostSnapshot, status_in
from pin_identity.store.database import Database
from pin_identity.store.rows import Row, as_array, as_json, column
from pin_identity_consumer.events import ActiveAssignment, UserAccessChangedKafkaEvent

_ASSIGNMENTS = TypeAdapter(list[ActiveAssignment])


def unknown_among(
    db: Database, events: Sequence[UserAccessChangedKafkaEvent]
) -> list[UserAccessChangedKafkaEvent]:
    """Those of these events that the database did not make, or has forgotten making.

    Most are newer than their user's last event. Writes after the restore can hide that, so the
    audit log is asked too: a change records its audit events at the instant of its snapshot.
    """
    fields = {"event_id", "user_id", "version", "occurred_at", "change_reason", "correlation_id"}
    given = as_json([event.model_dump(include=fields, by_alias=False) for event in events])
    numbers = db.query(
        """SELECT e.ordinality - 1
        FROM ROWS FROM (json_to_recordset(%(events)s::json) AS (
            event_id uuid, user_id uuid, version bigint, occurred_at timestamptz,
            change_reason text, correlation_id text)) WITH ORDINALITY e
        LEFT JOIN identity.users u USING (user_id)
        WHERE e.occurred_at <= statement_timestamp() + interval '1 minute'
          AND e.occurred_at > coalesce(
              (SELECT recovered_at FROM identity.relay_state WHERE only_row), '-infinity')
          AND NOT EXISTS (
              SELECT FROM identity.lost_users
              WHERE user_id = e.user_id AND access_version >= e.version)
          AND CASE
              WHEN u.last_event_id = e.event_id THEN false
              WHEN u.last_event_at IS NULL OR u.last_event_at < e.occurred_at THEN true
              WHEN u.access_version <= e.version THEN true
              WHEN e.change_reason = 'Republished' THEN false
              WHEN e.change_reason = 'RolePermissionsChanged' THEN e.correlation_id NOT IN (
                  SELECT correlation_id FROM identity.domain_events WHERE type = 'RoleUpdatedEvent')
              ELSE NOT EXISTS (
                  SELECT FROM identity.domain_events
                  WHERE user_id = e.user_id AND occurred_at = e.occurred_at)
          END""",
        column,
        events=given,
    )
    return [events[number] for number in numbers]


def add(db: Database, recovery_id: UUID, events: Sequence[UserAccessChangedKafkaEvent]) -> None:
    """Store those that are new, and have their users judged, or judged again."""
    rows = [
        {
            "user_id": event.user_id,
            "occurred_at": event.occurred_at,
            "event_id": event.event_id,
            "company_id": event.company_id,
            "version": event.version,
            "user_status": status_in(event),
            "assignment_ids": [each.assignment_id for each in event.active_assignments],
            "assignments": event.active_assignments,
            "recovery_id": recovery_id,
        }
        for event in events
    ]
    db.execute(
        """WITH added AS (
            INSERT INTO identity.lost_snapshots
            SELECT * FROM json_populate_recordset(NULL::identity.lost_snapshots, %(rows)s::json)
            ON CONFLICT DO NOTHING RETURNING recovery_id, user_id)
        INSERT INTO identity.recovery_users (recovery_id, user_id)
        SELECT DISTINCT recovery_id, user_id FROM added
        ON CONFLICT (recovery_id, user_id) DO UPDATE SET is_done = false""",
        rows=as_json(rows),
    )


def of_users(
    db: Database, recovery_id: UUID, user_ids: Collection[UUID]
) -> Mapping[UUID, list[LostSnapshot]]:
    """Each user's snapshots, the oldest first."""

    def read(rows: list[Row]) -> Mapping[UUID, list[LostSnapshot]]:
        found = defaultdict(list)
        for user_id, event_id, occurred_at, status, ids in map(dict.values, rows):
            snapshot = LostSnapshot(
                event_id, occurred_at, status and UserStatus(status), frozenset(ids)
            )
            found[user_id].append(snapshot)
        return found

    return db.query(
        """SELECT user_id, event_id, occurred_at, user_status, assignment_ids
        FROM identity.lost_snapshots
        WHERE recovery_id = %(recovery_id)s AND user_id = ANY (%(ids)s::uuid[])
        ORDER BY user_id, occurred_at, version""",
        read,
        recovery_id=recovery_id,
        ids=as_array(user_ids),
    )


def assignments_in(
    db: Database, recovery_id: UUID, event_ids: Mapping[UUID, UUID]
) -> dict[UUID, list[ActiveAssignment]]:
    """For each of these users, the assignments in the snapshot that is named for them."""
    return db.query(
        """SELECT user_id, assignments::text FROM identity.lost_snapshots
        WHERE recovery_id = %(recovery_id)s AND user_id = ANY (%(user_ids)s::uuid[])
          AND event_id = ANY (%(event_ids)s::uuid[])""",
        lambda rows: {
            row["user_id"]: _ASSIGNMENTS.validate_json(row["assignments"]) for row in rows
        },
        recovery_id=recovery_id,
        user_ids=as_array(event_ids),
        event_ids=as_array(event_ids.values()),
    )


def last_seen(
    db: Database, recovery_id: UUID, vanished: Mapping[UUID, Mapping[UUID, Vanished]]
) -> Mapping[UUID, list[tuple[ActiveAssignment, datetime]]]:
    """For each user, these assignments as they were last listed, and when they were gone."""

    def read(rows: list[Row]) -> Mapping[UUID, list[tuple[ActiveAssignment, datetime]]]:
        found = defaultdict(list)
        for user_id, listed, gone_at in map(dict.values, rows):
            found[user_id].append((ActiveAssignment.model_validate_json(listed), gone_at))
        return found

    wanted = [
        {"user_id": user_id, "assignment_id": id_, **each._asdict()}
        for user_id, of_user in vanished.items()
        for id_, each in of_user.items()
    ]
    return db.query(
        """SELECT s.user_id,
            assignments ->> (array_position(assignment_ids, assignment_id) - 1) AS listed, gone_at
        FROM json_to_recordset(%(wanted)s::json)
            AS wanted (user_id uuid, assignment_id uuid, last_seen_in uuid, gone_at timestamptz)
        JOIN identity.lost_snapshots s ON (s.user_id, s.event_id) = (wanted.user_id, last_seen_in)
        WHERE recovery_id = %(recovery_id)s AND s.user_id = ANY (%(user_ids)s::uuid[])""",
        read,
        recovery_id=recovery_id,
        wanted=as_json(wanted),
        user_ids=as_array({each["user_id"] for each in wanted}),
    )


def count(db: Database, recovery_id: UUID) -> tuple[int, datetime | None]:
    """How many there are, and when the newest occurred."""
    return db.query(
        """SELECT count(*), max(occurred_at) FROM identity.lost_snapshots
        WHERE recovery_id = %(recovery_id)s""",
        lambda rows: (rows[0]["count"], rows[0]["max"]),
        recovery_id=recovery_id,
    )
