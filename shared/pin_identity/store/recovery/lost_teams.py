"""The tables `lost_team_access` and `lost_team_grants`: what snapshots show of teams' grants."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from pin_identity.domain.lost_plans import TeamSighting
from pin_identity.domain.recovery_report import TeamGrantDifference
from pin_identity.store.database import Database
from pin_identity.store.rows import as_json, column

# What was taken from one member only is as likely to have gone because they left the team.
_FEWEST_LOSERS = 2


class LostTeamGrant(NamedTuple):
    team_grant_id: UUID
    company_id: UUID
    shortened_to: datetime | None
    """None if it was revoked."""


def add(db: Database, recovery_id: UUID, sightings: Mapping[UUID, Sequence[TeamSighting]]) -> None:
    """`sightings` is by user."""
    rows = [
        {"recovery_id": recovery_id, "user_id": user_id, **each._asdict()}
        for user_id, of_user in sightings.items()
        for each in of_user
    ]
    db.execute(
        """INSERT INTO identity.lost_team_access
        SELECT * FROM json_populate_recordset(NULL::identity.lost_team_access, %(rows)s::json)
        ON CONFLICT (recovery_id, team_grant_id, user_id) DO UPDATE
        SET seen_at = excluded.seen_at, is_held = excluded.is_held,
            expires_at = excluded.expires_at""",
        rows=as_json(rows),
    )


def to_mend(db: Database, recovery_id: UUID, last_trace_at: datetime) -> list[LostTeamGrant]:
    """The running grants that the lost database must have shortened or revoked.

    A member's own term cannot be changed, so an earlier end in any snapshot is the grant's. A
    revoke shows only as the grant's being taken from every member whose snapshots could show it.
    """
    return db.query(
        """SELECT team_grant_id, g.company_id, newest.expires_at AS shortened_to
        FROM (
            SELECT team_grant_id, count(*) FILTER (WHERE NOT is_held) AS losers
            FROM identity.lost_team_access WHERE recovery_id = %(recovery_id)s
            GROUP BY team_grant_id) seen
        JOIN identity.team_grants g USING (team_grant_id)
        LEFT JOIN LATERAL (
            SELECT seen_at, expires_at FROM identity.lost_team_access
            WHERE recovery_id = %(recovery_id)s AND team_grant_id = g.team_grant_id AND is_held
            ORDER BY seen_at DESC LIMIT 1) newest ON true
        WHERE g.status = 'Active' AND coalesce(g.expires_at > statement_timestamp(), true)
          AND CASE WHEN newest.seen_at IS NOT NULL
              THEN newest.expires_at < coalesce(g.expires_at, 'infinity')
                  AND coalesce(g.extended_at < newest.seen_at, true)
              ELSE losers >= %(fewest_losers)s AND NOT EXISTS (
                  SELECT FROM identity.assignments_judged_at(statement_timestamp()) a
                  WHERE a.team_grant_id = g.team_grant_id AND a.in_force
                    AND a.granted_at <= %(last_trace_at)s AND NOT EXISTS (
                        SELECT FROM identity.lost_snapshots
                        WHERE recovery_id = %(recovery_id)s AND user_id = a.user_id))
              END
        ORDER BY team_grant_id""",
        lambda rows: [LostTeamGrant(**row) for row in rows],
        recovery_id=recovery_id,
        last_trace_at=last_trace_at,
        fewest_losers=_FEWEST_LOSERS,
    )


def note(db: Database, recovery_id: UUID, difference: TeamGrantDifference) -> None:
    db.execute(
        """INSERT INTO identity.lost_team_grants (recovery_id, team_grant_id, difference)
        VALUES (%(recovery_id)s, %(team_grant_id)s, %(difference)s::json)
        ON CONFLICT (recovery_id, team_grant_id) DO UPDATE SET difference = excluded.difference""",
        recovery_id=recovery_id,
        team_grant_id=difference.team_grant_id,
        difference=difference.model_dump_json(),
    )


def differences(db: Database, recovery_id: UUID) -> list[TeamGrantDifference]:
    return db.query(
        """SELECT difference FROM identity.lost_team_grants
        WHERE recovery_id = %(recovery_id)s ORDER BY team_grant_id""",
        lambda rows: [TeamGrantDifference.model_validate(each) for each in column(rows)],
        recovery_id=recovery_id,
    )
