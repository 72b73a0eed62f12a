"""Prometheus metrics about the caches, with one series for each worker.

A scrape reaches only one worker, and each worker has its own cache. So every worker writes its
cache's status to a shared folder once a second, and the one that is scraped reports them all.
gunicorn.conf.py sets that folder up. Without it, as in the tests, a process reports only itself.
"""

import asyncio
import math
import os

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

from documents.dependencies import CacheDep
from pin_identity_consumer import AccessCache, Status

REFRESH_SECONDS = 1

router = APIRouter()


class CacheGauges:
    """Make this in a worker. Made at import, it would report gunicorn's master as a worker too."""

    def __init__(self) -> None:
        self._registry = CollectorRegistry()
        self._ready = self._gauge("ready", "1 if the cache can answer, and otherwise 0.")
        self._lag = self._gauge("lag_seconds", "How far behind the cache may be. +Inf if unknown.")
        self._users = self._gauge("users", "The users that the cache knows.")
        self._unreadable = self._gauge("unreadable_records", "Records and marks not understood.")
        self._updated = self._gauge(
            "updated_timestamp_seconds", "When the worker last wrote these."
        )
        # A worker that is still catching up shows as not ready, with an unknown lag.
        self._lag.set(math.inf)
        self._updated.set_to_current_time()

    def record(self, status: Status) -> None:
        self._ready.set(status.ready)
        self._lag.set(math.inf if status.lag is None else status.lag)
        self._users.set(status.users)
        self._unreadable.set(status.unreadable_records)
        self._updated.set_to_current_time()

    async def keep_current(self, cache: AccessCache) -> None:
        while True:
            self.record(cache.status())
            await asyncio.sleep(REFRESH_SECONDS)

    def render(self) -> bytes:
        if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
            return generate_latest(self._registry)
        all_workers = CollectorRegistry()
        MultiProcessCollector(all_workers)
        return generate_latest(all_workers)

    def _gauge(self, name: str, meaning: str) -> Gauge:
        # "liveall" keeps a series for each running process, with the label `pid`.
        return Gauge(
            f"access_cache_{name}", meaning, registry=self._registry, multiprocess_mode="liveall"
        )


@router.get("/metrics")
def metrics(request: Request, cache: CacheDep) -> Response:
    gauges: CacheGauges = request.app.state.gauges
    gauges.record(cache.status())
    return Response(gauges.render(), media_type=CONTENT_TYPE_LATEST)
