"""Puts what the console and its libraries log into the functions' structured log."""

import logging

from pin_identity import telemetry


class _Structured(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info and (cause := record.exc_info[1]):
            telemetry.error(record.getMessage(), cause)
        elif record.levelno >= logging.WARNING:
            telemetry.warning(record.getMessage())
        else:
            telemetry.info(record.getMessage())


def capture() -> None:
    """Below WARNING, the libraries log whole URLs, and a query may hold a name or a code."""
    for name, level in [
        ("pin_identity.console", logging.INFO),
        ("mangum", logging.WARNING),
        ("httpx", logging.WARNING),
        ("httpx2", logging.WARNING),
    ]:
        logger = logging.getLogger(name)
        logger.handlers, logger.propagate = [_Structured()], False
        logger.setLevel(level)
