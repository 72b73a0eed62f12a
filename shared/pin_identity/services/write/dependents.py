"""What goes, goes whole: whatever could still give access through it ends with it, for good.

These end everything but the assignments. Call them before those are revoked or queued. A team's
fan-out holds its grant's row, so once that row has been ended, no further member's can appear.
"""

from collections.abc import Collection
from uuid import UUID

from pydantic.alias_generators import to_camel
from pydantic_core import to_jsonable_python

from pin_identity.domain.audit import EventType, Fact, RevokeReason
from pin_identity.domain.directory import User
from pin_identity.services.write.change import Change
from pin_identity.store import dependents, fan_out
from pin_identity.store.dependents import (
    ELIGIBILITIES,
    REQUESTS,
    SCHEDULED_GRANTS,
    TEAM_GRANTS,
    Table,
)
from pin_identity.store.rows import Row, as_array

# Always in this order, in which a request's approval locks its rows too.
_ALL = (TEAM_GRANTS, SCHEDULED_GRANTS, ELIGIBILITIES, REQUESTS)
_ROWS_AT_ONCE = 5000
_SHOWN = ("team_id", "scope_type", "scope_project_group_id", "scope_project_id", "expires_at")


def of_user(change: Change, user: User) -> None:
    reason = RevokeReason.USER_ARCHIVED
    tables = (SCHEDULED_GRANTS, ELIGIBILITIES, REQUESTS)
    _end(change, tables, dependents.OF_USER, reason, id=user.user_id)
    for team_id in dependents.leave_all_teams(change.db, user.user_id):
        state = {"teamId": str(team_id)}
        change.record(
            Fact(
                EventType.MEMBER_REMOVED, None, state, user.company_id, user.user_id, reason=reason
            )
        )


def of_role(change: Change, role_id: UUID) -> None:
    _end(change, _ALL, dependents.OF_ROLE, RevokeReason.ROLE_ARCHIVED, id=role_id)


def of_team(change: Change, team_id: UUID) -> None:
    """Its grants are left to the caller. The team's own event stands for its members' leaving."""
    _end(change, [ELIGIBILITIES], dependents.OF_TEAM, RevokeReason.TEAM_ARCHIVED, id=team_id)
    dependents.empty_team(change.db, team_id)


def of_scopes(change: Change, company_id: UUID, scope_ids: Collection[UUID]) -> None:
    values = {"company_id": company_id, "ids": as_array(scope_ids)}
    _end(change, _ALL, dependents.IN_SCOPES, RevokeReason.SCOPE_DELETED, **values)


def of_deleted_projects(change: Change) -> None:
    """For the projects that chessboard has deleted or given away, and that await their recheck.

    A team's grant may have reached members since the deletion queued its revokes. They lose their
    access here, so marks must learn of it now, and not at the recheck.
    """
    if ended := _end(change, _ALL, dependents.IN_DELETED_PROJECT, RevokeReason.SCOPE_DELETED):
        fan_out.queue_members_in_deleted(change.db, change.actor, ended)


def recovered_requests(change: Change, request_ids: Collection[UUID]) -> None:
    """For `recover`: these were answered in commits that the database has lost."""
    condition, reason = dependents.NAMED_REQUESTS, RevokeReason.RECOVERED
    _end(change, [REQUESTS], condition, reason, ids=as_array(request_ids))


def _end(
    change: Change, tables: Collection[Table], condition: str, reason: str, **values: object
) -> list[UUID]:
    """End the rows, and return the ids of the team grants among them.

    An import can schedule a role for a whole company, so the rows are not all held at once.
    """
    team_grant_ids: list[UUID] = []
    db, by, now = change.db, change.actor.user_id, change.now
    for table in tables:
        while True:
            rows = dependents.end(
                db, table, condition, values, reason=reason, by=by, now=now, limit=_ROWS_AT_ONCE
            )
            for row in rows:
                change.record(_fact(table, row, reason))
            if table is TEAM_GRANTS:
                team_grant_ids += [row["team_grant_id"] for row in rows]
            if len(rows) < _ROWS_AT_ONCE:
                break
            change.write_facts()
    return team_grant_ids


def _fact(table: Table, row: Row, reason: str) -> Fact:
    names = (table.id_column, *_SHOWN)
    state = to_jsonable_python({to_camel(name): row[name] for name in names if name in row})
    return Fact(
        table.event,
        state | {"status": table.live_status},
        state | {"status": table.ended_status},
        row["company_id"],
        row.get("user_id"),
        row["role_id"],
        reason=reason,
    )
