"""The scheduled grants whose start has come.

Each company has two queues. Starts in the whole company need nothing from chessboard, so they do
not stand in line with those in a project or a group, which cannot go on while it is down.
"""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple
from uuid import UUID

from pin_identity.domain.schedules import ScheduledGrant
from pin_identity.domain.scopes import Scope, ScopeType
from pin_identity.store import schedules, turns
from pin_identity.store.database import Database
from pin_identity.store.locks import SKIPPING_THE_BUSY, Claim
from pin_identity.store.rows import as_array, scalar

_SHORTEST_DELAY = timedelta(seconds=5)
_LONGEST_DELAY = timedelta(minutes=1)
_DELAYED_AT_ONCE = 10_000

# These must stay exactly the expressions of the indexes `ix_scheduled_grants_…_turns`.
_DUE_AT = "coalesce(retry_at, starts_at)"
_SCOPE_ID = "coalesce(scope_project_id, scope_project_group_id)"

COMPANY_WIDE = turns.Queue(
    table="identity.scheduled_grants",
    columns="""scheduled_grant_id, role_id, scope_type, company_id, scope_project_group_id,
        scope_project_id""",
    waiting="status = 'Scheduled' AND scope_type = 'Organization'",
    company="company_id",
    due_at=_DUE_AT,
)
PLACED = COMPANY_WIDE._replace(
    waiting="status = 'Scheduled' AND scope_type <> 'Organization'", then_by=_SCOPE_ID
)


class DueStart(NamedTuple):
    """The parts of a scheduled grant that never change, and so can be read before any lock."""

    scheduled_grant_id: UUID
    role_id: UUID
    scope: Scope


def earliest(db: Database) -> datetime | None:
    sql = "SELECT min(starts_at) FROM identity.scheduled_grants WHERE status = 'Scheduled'"
    found: datetime | None = db.query(sql, scalar)
    return found


def due(db: Database, queue: turns.Queue, *, limit: int) -> list[DueStart]:
    return [
        DueStart(
            row["scheduled_grant_id"],
            row["role_id"],
            Scope(
                ScopeType(row["scope_type"]),
                row["company_id"],
                row["scope_project_group_id"],
                row["scope_project_id"],
            ),
        )
        for row in turns.due(db, queue, limit=limit)
    ]


def still_waiting(ids: Sequence[UUID]) -> Claim[ScheduledGrant]:
    """In the order given. Each is judged as it is once locked, so a cancel is never missed."""
    # `ended_at` says the same as the status. A condition on the status would invite the planner to
    # scan an index of the waiting rows, which it may believe to be empty just after an import.
    return Claim(
        f"""SELECT claimed.*
        FROM unnest(%(ids)s::uuid[]) WITH ORDINALITY AS wanted (id, place), LATERAL (
            SELECT {schedules.COLUMNS}, u.last_event_bytes
            FROM identity.scheduled_grants s JOIN identity.users u USING (user_id)
            WHERE s.scheduled_grant_id = wanted.id AND s.ended_at IS NULL
            {SKIPPING_THE_BUSY}) claimed
        ORDER BY wanted.place""",
        {"ids": as_array(ids)},
        ScheduledGrant.model_validate,
    )


def delay(db: Database, ids: Collection[UUID]) -> None:
    _delay(db, "scheduled_grant_id = ANY (%(ids)s::uuid[])", ids=as_array(ids))


def delay_all_in(db: Database, scope: Scope) -> None:
    """All that are due in this project or group, so that they do not fill the next batches."""
    _delay(
        db,
        f"{PLACED.waiting} AND company_id = %(company_id)s AND {_SCOPE_ID} = %(scope_id)s",
        company_id=scope.organization_id,
        scope_id=scope.project_id or scope.project_group_id,
    )


def _delay(db: Database, condition: str, **values: object) -> None:
    """The delay is a tenth of the lateness, so a long outage does not rewrite rows all the time."""
    db.execute(
        f"""UPDATE identity.scheduled_grants
        SET retry_at = statement_timestamp()
            + least(greatest((statement_timestamp() - starts_at) / 10, %(shortest)s), %(longest)s)
        WHERE scheduled_grant_id = ANY (ARRAY(
            SELECT scheduled_grant_id FROM identity.scheduled_grants
            WHERE {condition} AND {_DUE_AT} <= statement_timestamp()
            LIMIT %(limit)s {SKIPPING_THE_BUSY}))""",
        **values,
        shortest=_SHORTEST_DELAY,
        longest=_LONGEST_DELAY,
        limit=_DELAYED_AT_ONCE,
    )
