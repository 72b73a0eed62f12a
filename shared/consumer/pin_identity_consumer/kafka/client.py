"""Opens one of kafka-python's clients by a deadline, or says why it could not."""

import logging
import random
import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from itertools import chain, cycle
from typing import Any

from kafka import errors

from pin_identity_consumer.deadlines import seconds_until
from pin_identity_consumer.kafka.failures import cannot_connect
from pin_identity_consumer.kafka.options import server_list
from pin_identity_consumer.kafka.workarounds import construct

DEFAULTS: dict[str, Any] = {"client_id": "pin-identity", "reconnect_backoff_max_ms": 1000}
ATTEMPT_SECONDS = 4
"""The limit on one attempt to connect, so that a silent server does not use up all the time."""
_GRACE_SECONDS = 0.2  # For kafka-python to give up by itself, and to close what it has opened.


def open_client(kind: Any, options: Mapping[str, Any], *, deadline: float) -> Any:
    """Make a client of this kind from those of the options that it has."""
    config = DEFAULTS | {name: options[name] for name in options.keys() & kind.DEFAULT_CONFIG}
    servers = server_list(options["bootstrap_servers"])
    # kafka-python picks a server at random, and may pick the same silent one every time.
    alone = [[server] for server in random.sample(servers, len(servers))]
    attempts = chain([servers], cycle(alone))
    with _logged_failures(config["client_id"]) as failures:
        while True:
            seconds = min(seconds_until(deadline), ATTEMPT_SECONDS)
            limits = {"bootstrap_servers": next(attempts), "bootstrap_timeout_ms": 1000 * seconds}
            with suppress(errors.KafkaTimeoutError, TimeoutError):
                return _construct_within(seconds + _GRACE_SECONDS, kind, config | limits)
            for failure in failures:
                if isinstance(failure, errors.SaslAuthenticationFailedError):
                    raise failure  # Trying again cannot help.
            if not seconds_until(deadline):
                # The last failure is usually just our deadline running out.
                cause = failures[0] if failures else "check the address, TLS and the login"
                raise cannot_connect(servers, cause, signs_in=bool(config.get("sasl_mechanism")))


def _construct_within(seconds: float, kind: Any, config: dict[str, Any]) -> Any:
    """`bootstrap_timeout_ms` covers neither DNS nor a broker that stalls after its greeting."""
    made: Future[Any] = Future()

    def make() -> None:
        try:
            made.set_result(construct(kind, config))
        except Exception as error:
            made.set_exception(error)

    threading.Thread(target=make, name=f"connect-{config['client_id']}", daemon=True).start()
    try:
        return made.result(seconds)
    except BaseException:
        made.add_done_callback(lambda late: late.exception() or late.result().close())
        raise


class _Failures(logging.Handler):
    """Collects the failures that kafka-python logs in the threads of clients with this id."""

    def __init__(self, client_id: str) -> None:
        super().__init__(logging.WARNING)
        self.found: list[Exception] = []
        self._client_id = client_id

    def emit(self, record: logging.LogRecord) -> None:
        if str(record.threadName).endswith(self._client_id):
            logged = (each for each in record.args or () if isinstance(each, Exception))
            self.found += map(_without_frames, logged)


def _without_frames(failure: Exception) -> Exception:
    """A traceback would keep the failed connection's socket open, and so use up descriptors."""
    for kind in errors.SaslAuthenticationFailedError, errors.KafkaProtocolError:
        if isinstance(failure, kind):
            return kind(*map(str, failure.args))  # type: ignore[no-any-return]
    return Exception(str(failure))


@contextmanager
def _logged_failures(client_id: object) -> Iterator[list[Exception]]:
    """When it cannot connect, kafka-python raises only a timeout. The cause is in its log."""
    logger, handler = logging.getLogger("kafka.net"), _Failures(str(client_id))
    logger.addHandler(handler)
    try:
        yield handler.found
    finally:
        logger.removeHandler(handler)
