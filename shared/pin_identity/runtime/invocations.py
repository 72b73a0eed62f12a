"""Lambda's context, how a job fails, and knowing when it must stop."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, Protocol

import psycopg
from opentelemetry.trace import Span
from pydantic import ValidationError

from pin_identity import telemetry


class Context(Protocol):
    @property
    def aws_request_id(self) -> str: ...
    def get_remaining_time_in_millis(self) -> int: ...


def request_id(context: Context | None) -> str | None:
    return getattr(context, "aws_request_id", None)


def is_from_schedule(event: object) -> bool:
    """A schedule that was given no input sends an event of its own, which carries no options."""
    return isinstance(event, dict) and event.get("source") in ("aws.events", "aws.scheduler")


@contextmanager
def job(name: str, context: Context | None, **fields: Any) -> Iterator[Span]:
    """The span of a job's invocation.

    Lambda logs the text of whatever a handler raises. Errors of the database and of pydantic may
    quote a row with personal data in it, so they are replaced by one that names only their kind.
    """
    with telemetry.invocation(name, request_id=request_id(context), **fields) as span:
        try:
            yield span
        except (psycopg.Error, ValidationError) as error:
            failure = RuntimeError(f"{name} failed ({telemetry.describe(error)})")
            raise failure.with_traceback(error.__traceback__) from None


@contextmanager
def stopping(
    context: Context | None, *, after: timedelta | None, reserve: timedelta
) -> Iterator[Callable[[], bool]]:
    """Yield the `should_stop` function that a job calls between batches.

    It turns true `after` this long, when Lambda has only `reserve` left, or on SIGTERM.
    """
    deadline = None if after is None else time.monotonic() + after.total_seconds()
    signalled = False

    def on_signal(*_: object) -> None:
        nonlocal signalled
        signalled = True

    def should_stop() -> bool:
        left = timedelta(milliseconds=context.get_remaining_time_in_millis()) if context else None
        return (
            signalled
            or (deadline is not None and time.monotonic() >= deadline)
            or (left is not None and left <= reserve)
        )

    if threading.current_thread() is not threading.main_thread():
        yield should_stop
        return
    previous = signal.signal(signal.SIGTERM, on_signal)
    try:
        yield should_stop
    finally:
        signal.signal(signal.SIGTERM, previous)
        if signalled and callable(previous):
            previous(signal.SIGTERM, None)
