"""Turns exceptions into replies."""

import logging

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from pin_identity_consumer import StaleCacheError

log = logging.getLogger(__name__)


class VersionNotArrivedError(Exception):
    def __init__(self, version: int) -> None:
        super().__init__(f"Access version {version} has not reached this service yet.")


def _try_again(detail: str, *, seconds: int) -> JSONResponse:
    """When access cannot be decided, the reply is 503 and not 403, because a retry may succeed."""
    return JSONResponse({"detail": detail}, 503, headers={"Retry-After": str(seconds)})


async def _stale_cache(request: Request, error: Exception) -> JSONResponse:
    # The cause may name brokers, so it goes to the log and not to the caller.
    log.warning("A request was refused. %s", error)
    return _try_again("Access cannot be checked now.", seconds=5)


async def _version_not_arrived(request: Request, error: Exception) -> JSONResponse:
    return _try_again(str(error), seconds=1)


async def _invalid(request: Request, error: RequestValidationError) -> JSONResponse:
    # FastAPI's own reply repeats the input, and fails with 500 if that is not valid Unicode.
    faults = [{key: fault[key] for key in ("type", "loc", "msg")} for fault in error.errors()]
    return JSONResponse({"detail": faults}, 422)


HANDLERS = {
    StaleCacheError: _stale_cache,
    VersionNotArrivedError: _version_not_arrived,
    RequestValidationError: _invalid,
}
