"""Finding out where a project or a group belongs.

Chessboard answers that, or the catalog where there is no chessboard. The question is asked before a
transaction and never inside one, so that no lock is held across a call to chessboard.
"""

from collections.abc import Callable
from datetime import datetime
from uuid import UUID

from pin_identity.domain.scopes import NOT_ASKED, PlacementAnswer, Scope, ScopeType
from pin_identity.store import catalog, database
from pin_identity.store.database import Database

AskPlacement = Callable[[ScopeType, UUID], PlacementAnswer]


def ask_about(scope: Scope, ask_placement: AskPlacement, *, needed: bool = True) -> PlacementAnswer:
    """Ask about the scope if it is a project or a group, and the answer is `needed`."""
    id_ = scope.project_id or scope.project_group_id
    return ask_placement(scope.type, id_) if id_ and needed else NOT_ASKED


def read_again(
    db: Database, scope: Scope, answer: PlacementAnswer
) -> Callable[[], PlacementAnswer]:
    """The answer as it is now, if it came from the catalog. Chessboard's stays as it was.

    Call this under a lock that keeps the catalog from changing. The result is fetched when it is
    called for, so that the read can share a round trip.
    """
    id_ = scope.project_id or scope.project_group_id
    if id_ and answer.from_catalog and answer.placement:
        return catalog.placement(db, scope.type, id_).get
    return lambda: answer


def learn(db: Database, scope: Scope, answer: PlacementAnswer, *, asked_at: datetime) -> None:
    """Tell the catalog what chessboard has answered about the scope."""
    id_ = scope.project_id or scope.project_group_id
    if id_ and answer.placement and not answer.from_catalog:
        catalog.learn(db, scope.type, id_, answer.placement, asked_at=asked_at)


def group_of(
    db: Database,
    ask_placement: AskPlacement,
    project_id: UUID,
    *,
    company_id: UUID,
    recheck: bool = False,
) -> UUID | None:
    """The project's group, for a report. What chessboard says about it, the catalog learns.

    Chessboard is asked if the catalog does not know the project, and then must answer. With
    `recheck` it is asked in any case, and the catalog stands in if it does not answer.
    """
    entry = catalog.find(db, project_id, company_id=company_id)
    if entry is None or recheck:
        asked_at, answer = database.clock(db), ask_placement(ScopeType.PROJECT, project_id)
        found = None if entry and answer.failure else answer.within(company_id)
        if found and not answer.from_catalog:
            catalog.learn(db, ScopeType.PROJECT, project_id, found, asked_at=asked_at)
            return found.project_group_id
    return entry.project_group_id if entry else None
