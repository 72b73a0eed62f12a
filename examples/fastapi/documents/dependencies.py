"""Gives routes the objects that the lifespan made for this worker.

These functions are async only so that FastAPI does not use a thread to call them.
"""

from typing import Annotated

from fastapi import Depends, Request

from documents.store import Store
from documents.versions import VersionWaiter
from pin_identity_consumer import AccessCache


async def _cache(request: Request) -> AccessCache:
    return request.app.state.cache


async def _store(request: Request) -> Store:
    return request.app.state.store


async def _waiter(request: Request) -> VersionWaiter:
    return request.app.state.waiter


CacheDep = Annotated[AccessCache, Depends(_cache)]
StoreDep = Annotated[Store, Depends(_store)]
WaiterDep = Annotated[VersionWaiter, Depends(_waiter)]
