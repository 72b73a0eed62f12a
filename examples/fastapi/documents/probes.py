"""The probes for a load balancer or an orchestrator. They are async, so they need no thread."""

import logging
import os

from fastapi import APIRouter
from fastapi.responses import JSONResponse

from documents.dependencies import CacheDep

log = logging.getLogger(__name__)

router = APIRouter()


@router.get("/live")
async def live() -> dict[str, bool]:
    """This ignores the cache, which recovers by itself from an outage. A restart would not help."""
    return {"live": True}


@router.get("/ready")
async def ready(cache: CacheDep) -> JSONResponse:
    """Say whether the worker that took this request can answer access questions."""
    status = cache.status()
    if not status.ready:
        # The reason may name brokers, so it goes to the log and not to the caller.
        log.warning("This worker is not ready. %s", status.reason)
    return JSONResponse({"ready": status.ready, "pid": os.getpid()}, 200 if status.ready else 503)
