"""Opens one of kafka-python's clients by a deadline, or says why it could not."""

import logging
import random
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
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


def open_client(kind: Any, options: Mapping[str, Any], *, deadline: float) -> Any:
    """Make a client of this kind from those of the options that it has."""
    config = DEFAULTS | {name: options[name] for name in options.keys() & kind.DEFAULT_CONFIG}
    servers = server_list(options["bootstrap_servers"])
    # kafka-python picks a server at random, and may pick the same silent one every time.
    alone = [[server] for server in random.sample(servers, len(servers))]
    attempts = chain([servers], cycle(alone))
    with _logged_failures(config["client_id"]) as failures:
        while True:
            config["bootstrap_servers"] = next(attempts)
            config["bootstrap_timeout_ms"] = 1000 * min(seconds_until(deadline), ATTEMPT_SECONDS)
            try:
                return construct(kind, config)
            except errors.KafkaTimeoutError:
                for failure in failures:
                    if isinstance(failure, errors.SaslAuthenticationFailedError):
                        raise failure from None  # Trying again cannot help.
                if not seconds_until(deadline):
                    # The last failure is usually just our deadline running out.
                    cause = failures[0] if failures else "check the address, TLS and the login"
                    signs_in = bool(config.get("sasl_mechanism"))
                    raise cannot_connect(servers, cause, signs_in=signs_in) from None


class _Failures(logging.Handler):
    """Collects the exceptions that kafka-python logs in this thread, or in this client's own."""

    def __init__(self, client_id: str) -> None:
        super().__init__(logging.WARNING)
        self.found: list[Exception] = []
        self._caller, self._client_id = threading.get_ident(), client_id

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._caller or str(record.threadName).endswith(self._client_id):
            self.found += [each for each in record.args or () if isinstance(each, Exception)]


@contextmanager
def _logged_failures(client_id: object) -> Iterator[list[Exception]]:
    """When it cannot connect, kafka-python raises only a timeout. The cause is in its log."""
    logger, handler = logging.getLogger("kafka.net"), _Failures(str(client_id))
    logger.addHandler(handler)
    try:
        yield handler.found
    finally:
        logger.removeHandler(handler)
