"""Giving up one's own access."""

from uuid import UUID

from pin_identity.domain.assignments import Assignment, assignment_not_found
from pin_identity.domain.audit import RevokeReason
from pin_identity.domain.tenants import ALL_COMPANIES
from pin_identity.services.write.writing import WriteRequest, Written, writing
from pin_identity.store import assignments
from pin_identity.store.database import Database


def release(
    db: Database, request: WriteRequest, *, assignment_id: UUID, comment: str | None
) -> Written[Assignment]:
    """A revoke that needs no right. Anyone else's assignment is not found."""
    # A platform administrator's own assignments are the platform's, whichever company they picked.
    user_id, company_id = request.caller.user_id, request.caller.access.company_id
    with writing(db, request) as write:
        write.locks.company(company_id)
        write.locks.user(user_id, within=ALL_COMPANIES)
        write.authorize()
        old = assignments.find(db, assignment_id)
        if old is None or old.user_id != user_id:
            raise assignment_not_found(assignment_id)
        with write.keeping_a_manager(company_id):
            released = write.revoke(old, RevokeReason.RELEASED, comment)
        return write.result(released)
