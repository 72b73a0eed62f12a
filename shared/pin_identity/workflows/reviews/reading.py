"""Reading reviews. A named reviewer sees all of one, and anyone else what their *read* covers."""

from collections.abc import Sequence
from uuid import UUID

from pin_identity.domain.authority import READING, Caller
from pin_identity.domain.catalog import Places
from pin_identity.domain.pages import Page, Window
from pin_identity.domain.report import AccessFilter, AccessPage
from pin_identity.domain.reviews import Review, ReviewItem, ReviewStatus, review_not_found
from pin_identity.domain.roles import Right
from pin_identity.domain.scopes import ScopeType
from pin_identity.services.placements import AskPlacement
from pin_identity.services.visibility import visible_scopes
from pin_identity.store import catalog, report
from pin_identity.store.database import Database
from pin_identity.workflows.reviews import item_lists, records
from pin_identity.workflows.reviews.item_lists import ItemFilter
from pin_identity.workflows.reviews.records import Viewer


def reviews(
    db: Database,
    caller: Caller,
    ask_placement: AskPlacement,
    window: Window,
    *,
    status: ReviewStatus | None,
    mine: bool | None,
    search: str | None = None,
) -> "Page[Review]":
    viewer = _viewer(db, caller, ask_placement)
    return records.page(db, viewer, window, status=status, mine=mine, search=search)


def review(db: Database, caller: Caller, ask_placement: AskPlacement, review_id: UUID) -> Review:
    found = records.find(db, review_id, _viewer(db, caller, ask_placement))
    if found is None:
        raise review_not_found(review_id)
    return found


def items(
    db: Database,
    caller: Caller,
    ask_placement: AskPlacement,
    review_id: UUID,
    wanted: ItemFilter,
    window: Window,
) -> "Page[ReviewItem]":
    found = review(db, caller, ask_placement, review_id)
    if caller.user_id in found.reviewer_user_ids:
        viewer = Viewer(caller.user_id, caller.company, reads=None, manages=None)
    else:
        viewer = _viewer(db, caller, ask_placement, wanted.project_id)
        if found.reviewer_user_ids:
            viewer = viewer._replace(manages=())
    return item_lists.page(
        db,
        found,
        viewer,
        wanted,
        window,
        takes_decisions=found.takes_decisions(caller.access.now),
        with_staff=caller.is_staff,
    )


def inherited(
    db: Database,
    caller: Caller,
    ask_placement: AskPlacement,
    review_id: UUID,
    window: Window,
    *,
    user_id: list[UUID] | None,
) -> AccessPage:
    """What covered the review's scope from above when it opened, and so is no item of it."""
    found, company_id = review(db, caller, ask_placement, review_id), caller.company
    if found.scope_type is ScopeType.ORGANIZATION:
        return AccessPage(items=[], next_cursor=None, unplaced=0)
    projects = {found.scope_project_id} if found.scope_project_id else set()
    groups = catalog.groups_of(db, projects, company_id=company_id)
    return report.page(
        db,
        AccessFilter(user_id=user_id, role_id=found.role_id, at=found.opened_at),
        window,
        company_id=company_id,
        places=Places(groups=set(groups), projects=set(), unplaced=set()),
        with_staff=caller.is_staff,
    )


def _viewer(
    db: Database, caller: Caller, ask_placement: AskPlacement, project_id: UUID | None = None
) -> Viewer:
    def reached(rights: Sequence[Right]) -> list[UUID] | None:
        scopes = visible_scopes(db, caller, ask_placement, project_id=project_id, rights=rights)
        if scopes is None:
            return None
        return [id_ for each in scopes if (id_ := each.project_id or each.project_group_id)]

    return Viewer(caller.user_id, caller.company, reached(READING), reached([Right.MANAGE]))
