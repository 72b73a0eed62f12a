"""Lets async code wait until the cache has a user's access version."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from uuid import UUID

from pin_identity_consumer import AccessCache


class VersionWaiter:
    """`AccessCache.wait_for` blocks, so this calls it in a thread.

    The threads are not the ones that FastAPI runs routes in. Otherwise, callers who name a version
    that never comes could use them all up, and delay everyone else's requests.
    """

    def __init__(self, cache: AccessCache, seconds: float) -> None:
        self._cache = cache
        self._seconds = seconds
        self._threads = ThreadPoolExecutor(32, thread_name_prefix="access-version")

    async def wait_for(self, user_id: UUID, version: int) -> bool:
        """Return whether the cache got this version, or a later one, in time."""
        if self._cache.wait_for(user_id, version, 0):  # This only looks, and is usually enough.
            return True
        # The deadline is fixed here, so that time spent queueing for a thread counts too.
        deadline = time.monotonic() + self._seconds

        def wait() -> bool:
            return self._cache.wait_for(user_id, version, max(0, deadline - time.monotonic()))

        return await asyncio.get_running_loop().run_in_executor(self._threads, wait)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
