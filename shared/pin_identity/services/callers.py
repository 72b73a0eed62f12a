"""Who is calling. Rights come from the database, never from the token."""

from uuid import UUID

from pin_identity.domain.authority import Caller, Need
from pin_identity.domain.directory import company_not_found
from pin_identity.domain.errors import Code, Refusal
from pin_identity.store import companies
from pin_identity.store.access import PermissionCache
from pin_identity.store.database import Database


def sign_in(
    db: Database,
    permissions: PermissionCache,
    *,
    user_id: UUID,
    claimed_company_id: UUID | None,
    picked_company_id: UUID | None,
    need: Need,
) -> Caller:
    """The claimed company is the token's. The picked one is `X-Company-Id`, for administrators."""
    company_id = picked_company_id or claimed_company_id
    access = permissions.read(db, [user_id]).get().get(user_id)

    if access and access.company_id is None:
        caller = Caller(access, None if need is Need.PLATFORM else company_id)
        caller.require(need)
        if caller.company_id and companies.find(db, company_id).get() is None:
            raise company_not_found(caller.company_id)
        return caller

    if claimed_company_id is None:
        raise Refusal(Code.UNAUTHORIZED, "The token names no company.")
    if access is None or access.company_id != claimed_company_id:
        raise Refusal(Code.FORBIDDEN, "The caller is not a user of the token's company.")
    if company_id != claimed_company_id:
        raise Refusal(Code.FORBIDDEN, "Only a platform administrator can pick another company.")
    caller = Caller(access, company_id)
    caller.require(need)
    return caller
