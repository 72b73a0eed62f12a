"""Puts the service together, and gives each worker its own cache for as long as it runs."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from fastapi import FastAPI

from documents import errors, metrics, probes, routes
from documents.settings import VERSION_WAIT_SECONDS
from documents.store import Store
from documents.versions import VersionWaiter
from pin_identity_consumer import AccessCache


def create_app(
    store: Store,
    *,
    open_cache: Callable[[], AccessCache],
    version_wait_seconds: float = VERSION_WAIT_SECONDS,
) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        # This runs in each worker, after the fork. A cache made before the fork would be copied
        # without the threads that keep it current, and would refuse to answer.
        store.check()
        gauges = metrics.CacheGauges()
        cache = await asyncio.to_thread(open_cache)
        waiter = VersionWaiter(cache, version_wait_seconds)
        app.state.store, app.state.cache = store, cache
        app.state.gauges, app.state.waiter = gauges, waiter
        refreshing = asyncio.create_task(gauges.keep_current(cache))
        try:
            yield
        finally:
            refreshing.cancel()
            waiter.close()
            # Closing tells pin-identity that it need not wait for this cache to confirm a revoke.
            await asyncio.to_thread(cache.close)

    app = FastAPI(title="Documents", lifespan=lifespan, exception_handlers=errors.HANDLERS)
    for router in (routes.router, probes.router, metrics.router):
        app.include_router(router)
    return app
