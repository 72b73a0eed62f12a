"""What the story's names stand for, and how one of its people makes a request."""

from datetime import datetime
from uuid import UUID, uuid4

from pin_identity.domain.audit import Actor, ActorType
from pin_identity.domain.authority import Need
from pin_identity.domain.roles import DEVELOPER_MANAGER
from pin_identity.domain.scopes import PlacementAnswer, Scope, ScopeType
from pin_identity.local import sample
from pin_identity.local.sample import backdating
from pin_identity.services import callers
from pin_identity.services.placements import AskPlacement
from pin_identity.services.write.writing import WriteRequest
from pin_identity.store import catalog
from pin_identity.store.access import PermissionCache
from pin_identity.store.database import Database

COMPANY = UUID(sample.COMPANY)
ADMIN = "admin"


class Cast:
    """It grows as the story adds people, roles, scopes and teams."""

    def __init__(self, db: Database, admin_id: UUID, now: datetime) -> None:
        self.db = db
        self.now = now
        self.people = {ADMIN: admin_id}
        self.roles = {DEVELOPER_MANAGER.code: DEVELOPER_MANAGER.role_id}
        self.scopes: dict[str | None, Scope] = {None: Scope(ScopeType.ORGANIZATION)}
        self.teams: dict[str, UUID] = {}
        self._permissions = PermissionCache()

    def request(self, by: str, need: Need) -> WriteRequest:
        """Signs a person in, as a route would. The administrator uses the /admin routes."""
        user_id, need = self.people[by], Need.PLATFORM if by == ADMIN else need
        caller = callers.sign_in(
            self.db,
            self._permissions,
            user_id=user_id,
            claim=callers.CompanyClaim(COMPANY),
            picked_company_id=None,
            need=need,
        )
        actor = Actor(ActorType.USER, uuid4().hex, user_id=user_id)
        return WriteRequest(caller=caller, need=need, permissions=self._permissions, actor=actor)

    def asking(self, by: str, need: Need) -> tuple[Database, WriteRequest, AskPlacement]:
        """The first arguments of every use case that is about a scope."""
        return self.db, self.request(by, need), self._placement

    def acceptable(self, end: datetime) -> datetime:
        """The service refuses an end that has passed, so such a one gets a stand-in."""
        return backdating.stand_in_for(end) if end < self.now else end

    def _placement(self, type_: ScopeType, id_: UUID) -> PlacementAnswer:
        """The catalog answers in any case: the user's own chessboard has no sample projects."""
        return catalog.placement(self.db, type_, id_).get()
