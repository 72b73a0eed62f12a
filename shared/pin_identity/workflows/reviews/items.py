"""The table `review_items`: copying access into it, and storing decisions."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from pin_identity.domain.resource import Resource
from pin_identity.domain.reviews import Verdict
from pin_identity.domain.scopes import Scope, ScopeType
from pin_identity.store.database import Database
from pin_identity.store.rows import Row, as_array, as_json, column, many, scalar

# Whether the item `i` is the viewer's own access. A team's assignment is only its holder's.
IS_OWN = """(i.user_id IS NOT DISTINCT FROM %(viewer_id)s OR i.user_id IS NULL AND EXISTS (
    SELECT FROM identity.team_members m
    WHERE m.team_id = i.team_id AND m.user_id = %(viewer_id)s))"""


class Reach(NamedTuple):
    """Which of a company's access is meant."""

    company_id: UUID
    role_id: UUID | None
    group_id: UUID | None = None
    project_ids: Collection[UUID] | None = None
    """`None` is the whole company."""


class StoredItem(Resource):
    """What a decision must know of its item."""

    item_id: UUID
    review_id: UUID
    assignment_id: UUID | None
    eligibility_id: UUID | None
    user_id: UUID | None
    role_id: UUID
    scope_type: ScopeType
    scope_project_group_id: UUID | None
    scope_project_id: UUID | None
    decision: Verdict | None
    comment: str | None
    decided_by_user_id: UUID | None
    is_own: bool

    def scope_in(self, company_id: UUID) -> Scope:
        group_id, project_id = self.scope_project_group_id, self.scope_project_id
        return Scope(self.scope_type, company_id, group_id, project_id)


def fill(db: Database, review_id: UUID, reach: Reach, *, limit: int) -> int:
    """Copy what has not ended, in one statement and so from one moment. Return how many."""
    select, values = _not_ended(reach)
    # In this order the index of the list is only appended to.
    count: int = db.query(
        f"""WITH copied AS (
            INSERT INTO identity.review_items (
                review_id, assignment_id, eligibility_id, user_id, team_id, role_id, scope_type,
                scope_project_group_id, scope_project_id, granted_at, granted_by_user_id,
                expires_at)
            SELECT %(review_id)s, * FROM ({select} LIMIT %(limit)s) access ORDER BY granted_at
            RETURNING true)
        SELECT count(*) FROM copied""",
        scalar,
        **values,
        review_id=review_id,
        limit=limit,
    )
    return count


def count_by_project(db: Database, reach: Reach) -> dict[UUID, int]:
    """How many items each of these projects would give. Those with the most come first."""
    select, values = _not_ended(reach)
    return db.query(
        f"""SELECT scope_project_id, count(*) FROM ({select}) access
        GROUP BY scope_project_id ORDER BY count(*) DESC, scope_project_id""",
        lambda rows: {row["scope_project_id"]: row["count"] for row in rows},
        **values,
    )


def undecided_scope_ids(db: Database, review_id: UUID) -> set[UUID]:
    """The groups and projects in which an item has no decision."""
    sql = """SELECT DISTINCT coalesce(scope_project_id, scope_project_group_id)
        FROM identity.review_items
        WHERE review_id = %(id)s AND decision IS NULL AND scope_type <> 'Organization'"""
    return set(db.query(sql, column, id=review_id))


def find_all(
    db: Database, review_id: UUID, item_ids: Collection[UUID], *, viewer_id: UUID
) -> dict[UUID, StoredItem]:
    found = db.query(
        f"""SELECT i.item_id, review_id, assignment_id, eligibility_id, user_id, role_id,
            scope_type, scope_project_group_id, scope_project_id, decision, comment,
            decided_by_user_id, {IS_OWN} AS is_own
        FROM unnest(%(ids)s::uuid[]) AS wanted (id), LATERAL (
            SELECT * FROM identity.review_items
            WHERE review_id = %(review_id)s AND item_id = wanted.id LIMIT 1) i""",
        many(StoredItem),
        review_id=review_id,
        ids=as_array(item_ids),
        viewer_id=viewer_id,
    )
    return {item.item_id: item for item in found}


def save_decisions(db: Database, decided: Sequence[StoredItem], now: datetime) -> None:
    """A decision that is replaced is kept if it was someone else's, but without its comment."""
    db.execute(
        """UPDATE identity.review_items i
        SET decision = new.decision, comment = new.comment,
            decided_by_user_id = new.decided_by_user_id, decided_at = %(now)s,
            other_decisions = CASE WHEN i.decision IS NULL THEN i.other_decisions ELSE (
                i.other_decisions || jsonb_build_object(i.decided_by_user_id,
                    jsonb_build_object('decision', i.decision, 'decided_at', i.decided_at))
                ) - new.decided_by_user_id::text END
        FROM json_to_recordset(%(rows)s::json) AS new (
            review_id uuid, item_id uuid, decision text, comment text, decided_by_user_id uuid)
        WHERE (i.review_id, i.item_id) = (new.review_id, new.item_id)""",
        rows=as_json(decided),
        now=now,
    )


def _not_ended(reach: Reach) -> tuple[str, Row]:
    within = "(%(role_id)s::uuid IS NULL OR role_id = %(role_id)s)"
    if reach.project_ids is not None:
        within += """ AND (scope_project_group_id = %(group_id)s::uuid
            OR scope_project_id = ANY (%(project_ids)s::uuid[]))"""
    select = f"""
        SELECT assignment_id, NULL::uuid AS eligibility_id, user_id,
            (SELECT team_id FROM identity.team_grants
             WHERE a.team_grant_id IS NOT NULL AND team_grant_id = a.team_grant_id),
            role_id, scope_type, scope_project_group_id, scope_project_id, granted_at,
            granted_by_user_id, expires_at
        FROM identity.assignments_judged_at(statement_timestamp()) a
        WHERE scope_organization_id = %(company_id)s AND is_running AND {within}
        UNION ALL
        SELECT NULL, eligibility_id, user_id, team_id, role_id, scope_type, scope_project_group_id,
            scope_project_id, created_at, sponsor_user_id, expires_at
        FROM identity.eligibilities
        WHERE company_id = %(company_id)s AND status = 'Active' AND {within}
          AND (expires_at IS NULL OR expires_at > statement_timestamp())"""
    return select, reach._asdict() | {"project_ids": as_array(reach.project_ids or ())}
