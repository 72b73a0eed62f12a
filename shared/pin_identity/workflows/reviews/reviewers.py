"""Telling a review's reviewers that it waits for them."""

from collections.abc import Collection
from uuid import UUID

from pin_identity.domain.notices import News, NoticeKind, SubjectType
from pin_identity.domain.reviews import Review
from pin_identity.domain.roles import Right
from pin_identity.store.assignments import ASSIGNMENTS_NOW
from pin_identity.store.database import Database
from pin_identity.store.rows import as_array, column
from pin_identity.workflows.notices.telling import tell

_MOST_TOLD = 5000


def tell_them(db: Database, kind: NoticeKind, review: Review, scope_ids: Collection[UUID]) -> None:
    """`scope_ids` are the groups and projects of the items that are still undecided."""
    if not review.progress.undecided:
        return
    company_id = review.scope_organization_id
    news = News(
        kind=kind,
        subject_type=SubjectType.ACCESS_REVIEW,
        subject_id=review.review_id,
        company_id=company_id,
        role_id=review.role_id,
        scope=review.scope,
        at=review.due_at,
    )
    tell(db, news, review.reviewer_user_ids or _managers(db, company_id, scope_ids))


def _managers(db: Database, company_id: UUID, scope_ids: Collection[UUID]) -> list[UUID]:
    """Those whose *manage* covers any of the scopes, of which there may be thousands."""
    return db.query(
        f"""SELECT a.user_id FROM identity.roles r, LATERAL (
            SELECT user_id, scope_type, coalesce(scope_project_id, scope_project_group_id) AS id
            FROM {ASSIGNMENTS_NOW}
            WHERE role_id = r.role_id AND scope_organization_id = %(company_id)s AND in_force
            OFFSET 0) a
        WHERE (r.company_id = %(company_id)s OR r.company_id IS NULL)
          AND %(right)s = ANY (r.permissions)
          AND (a.scope_type = 'Organization' OR a.id = ANY (%(ids)s::uuid[]) OR a.id IN (
              SELECT project_group_id FROM identity.scopes
              WHERE scope_id = ANY (%(ids)s::uuid[]) AND company_id = %(company_id)s))
        GROUP BY a.user_id ORDER BY min(a.scope_type), a.user_id LIMIT %(limit)s""",
        column,
        company_id=company_id,
        ids=as_array(scope_ids),
        right=Right.MANAGE.value,
        limit=_MOST_TOLD,
    )
