"""Asking chessboard about a scope. This happens before a transaction, never inside one."""

from collections.abc import Callable
from uuid import UUID

from pin_identity.domain.scopes import NOT_ASKED, Lookup, Scope, ScopeType

LookUp = Callable[[ScopeType, UUID], Lookup]


def locate(look_up: LookUp, scope: Scope, *, needed: bool = True) -> Lookup:
    id_ = scope.project_id or scope.project_group_id
    return look_up(scope.type, id_) if id_ and needed else NOT_ASKED
