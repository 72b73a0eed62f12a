"""The dependencies that say who is calling, and whether they may use a document."""

from collections.abc import Callable
from typing import Annotated
from uuid import UUID

from fastapi import Depends, Header, HTTPException, Path

from documents.dependencies import CacheDep, StoreDep, WaiterDep
from documents.errors import VersionNotArrivedError
from documents.store import LARGEST_ID, Document


async def _user_id(x_user_id: Annotated[str, Header()] = "") -> UUID:
    """This service signs nobody in: whoever can set X-User-Id can act as anyone.

    A gateway in front must verify the caller's token, and replace this header with its subject.
    """
    try:
        return UUID(x_user_id)
    except ValueError:
        raise HTTPException(401, "X-User-Id is missing, or is not a UUID.") from None


async def _caller(
    user_id: Annotated[UUID, Depends(_user_id)],
    waiter: WaiterDep,
    x_access_version: Annotated[int | None, Header(ge=1, lt=2**63)] = None,
) -> UUID:
    """A caller whose access has just changed can send that change's `accessVersion`.

    The request is then decided by a cache that has the change, whichever worker it reaches.
    """
    if x_access_version is not None and not await waiter.wait_for(user_id, x_access_version):
        raise VersionNotArrivedError(x_access_version)
    return user_id


Caller = Annotated[UUID, Depends(_caller)]


def document_with(permission: str) -> Callable[..., Document]:
    """Make a dependency that gives the URL's document only to a caller with this permission."""

    def guard(
        document_id: Annotated[int, Path(ge=1, le=LARGEST_ID)],
        user_id: Caller,
        cache: CacheDep,
        store: StoreDep,
    ) -> Document:
        document = store.get(document_id)
        if document is None:
            raise HTTPException(404, "There is no such document.")
        # The path comes from our own table. A caller who could choose it could name a project in
        # which they have rights, and so reach any document.
        if not cache.allows(
            user_id,
            permission,
            organization_id=document.organization_id,
            project_group_id=document.project_group_id,
            project_id=document.project_id,
        ):
            raise HTTPException(403, f"You do not have {permission} for this document.")
        return document

    return guard
