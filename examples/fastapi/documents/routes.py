"""The routes for documents. SQLite blocks, so they are plain functions, which run in threads."""

from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Depends, Query
from pydantic import BaseModel, Field

from documents.access import Caller, document_with
from documents.dependencies import CacheDep, StoreDep
from documents.store import LARGEST_ID, Document

READ, EDIT = "doc.read", "doc.edit"

router = APIRouter()


class Edit(BaseModel):
    text: str = Field(max_length=100_000)


class Page(BaseModel):
    items: list[Document]
    next_after: int | None = Field(description="`after` for the next page, or null on the last.")


@router.get("/documents/{document_id}")
def read_document(document: Annotated[Document, Depends(document_with(READ))]) -> Document:
    return document


@router.put("/documents/{document_id}", status_code=204)
def edit_document(
    document: Annotated[Document, Depends(document_with(EDIT))], edit: Edit, store: StoreDep
) -> None:
    store.set_text(document.id, edit.text)


@router.get("/organizations/{organization_id}/documents")
def list_documents(
    organization_id: UUID,
    user_id: Caller,
    cache: CacheDep,
    store: StoreDep,
    after: Annotated[int, Query(ge=0, le=LARGEST_ID)] = 0,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
) -> Page:
    """List the organization's documents that the caller may read, in the order of their ids."""
    # The caller may choose the organization, because the same id limits the scopes and the query.
    scopes = cache.scopes(user_id, READ, organization_id=organization_id)
    # The one extra row shows whether there is another page.
    found = store.within(organization_id, scopes, after=after, limit=limit + 1) if scopes else []
    items = found[:limit]
    return Page(items=items, next_after=items[-1].id if len(found) > limit else None)
