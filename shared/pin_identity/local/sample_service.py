"""A stand-in for another service of the platform, so that a revoke has a cache to confirm it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from uuid import UUID

from pin_identity.local import queries, sample
from pin_identity.local.stack import Stack
from pin_identity.store import consumers
from pin_identity_consumer import AccessCache, StaleCacheError

NAME = "sample-crm"
_MAX_LAG_SECONDS = 30
_STOP_SECONDS = 2


@contextmanager
def running(stack: Stack) -> Iterator[None]:
    """It runs only beside the sample company, and never on a broker of the user's own."""
    if not (stack.broker and queries.user(stack.settings, UUID(sample.MANAGER))):
        yield
        return
    with queries.database(stack.settings) as db:
        # The cache of the last start ended with that stack, perhaps before it could say so.
        consumers.forget_named(db, NAME)
    stopping = threading.Event()

    def follow() -> None:
        with (
            suppress(StaleCacheError),
            AccessCache.follow(
                bootstrap_servers=stack.info["kafkaBootstrapServers"],
                api_version=stack.info["kafkaApiVersion"],
                topic=stack.settings.kafka_topic,
                name=NAME,
                max_lag=_MAX_LAG_SECONDS,
            ),
        ):
            stopping.wait()

    # Catching up takes a moment, which neither the start nor the stop should wait for.
    thread = threading.Thread(target=follow, name=NAME, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join(_STOP_SECONDS)
