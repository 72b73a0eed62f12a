"""Granting a role at an API caller's request."""

from datetime import datetime
from uuid import UUID

from pin_identity.domain.assignments import Assignment
from pin_identity.domain.scopes import Scope
from pin_identity.domain.tenants import ALL_COMPANIES
from pin_identity.services.placements import AskPlacement, ask_about
from pin_identity.services.write.grant import WantedGrant, make_grant
from pin_identity.services.write.grant_rules import refuse_platform
from pin_identity.services.write.writing import WriteRequest, Written, writing
from pin_identity.store.database import Database


def grant(
    db: Database,
    request: WriteRequest,
    ask_placement: AskPlacement,
    *,
    user_id: UUID,
    role_id: UUID,
    scope: Scope,
    expires_at: datetime | None,
    comment: str | None,
) -> Written[Assignment]:
    """`scope` has no organization yet: that is the caller's or, under /admin, the user's."""
    within = request.within
    if within is not ALL_COMPANIES:
        refuse_platform(scope)
    wanted = WantedGrant(
        user_id=user_id,
        role_id=role_id,
        scope=scope,
        expires_at=expires_at,
        comment=comment,
        answer=ask_about(scope, ask_placement),
        requested_at=request.caller.access.now,
    )
    with writing(db, request) as write:
        new = make_grant(write, wanted, within=within, grantor=write.authorize)
        return write.result(new, created=True)
