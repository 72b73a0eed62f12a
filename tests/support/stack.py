"""One local stack for the whole test session, with the sample company in it."""

import json
import os
import uuid
from contextlib import contextmanager
from functools import partial
from types import SimpleNamespace

import httpx
import pytest

from pin_identity.local.stack import Stack
from tests.support import waiting
from tests.support.kafka import read_topic
from tests.support.postgres import never_wait_for_the_disk

eventually = partial(waiting.eventually, seconds=30, pause=0.2)


def snapshots(info, topic, user_id):
    """A user's events now on the topic of the stack that `info` (stack.json) describes."""
    broker = SimpleNamespace(
        bootstrap_servers=info["kafkaBootstrapServers"], api_version=info["kafkaApiVersion"]
    )
    records = read_topic(broker, topic)
    return [json.loads(record.value) for record in records if record.key == str(user_id).encode()]


@contextmanager
def client(stack, token):
    """An HTTP client for the stack's gateway. Each write gets a new idempotency key."""

    def add_key(request):
        if request.method != "GET":
            request.headers.setdefault("Idempotency-Key", str(uuid.uuid4()))

    with httpx.Client(
        base_url=stack.info["apiUrl"],
        headers={"Authorization": f"Bearer {token}"},
        event_hooks={"request": [add_key]},
        timeout=35,
        trust_env=False,
    ) as http:
        yield http


@pytest.fixture(scope="session")
def stack(request, tmp_path_factory):
    """All tests share this stack, so each must make its own users.

    Its topic is `stack.settings.kafka_topic`.
    """
    environment = {"PIN_POLLING_INTERVAL": "1"}
    if os.environ.get("PIN_TEST_KAFKA") == "apache":
        broker = request.getfixturevalue("broker")
        environment["PIN_KAFKA_BOOTSTRAP_SERVERS"] = broker.bootstrap_servers
        environment["PIN_KAFKA_TOPIC"] = f"stack-{uuid.uuid4()}"
    with Stack(tmp_path_factory.mktemp("stack"), environment=environment) as running:
        never_wait_for_the_disk(running.postgres.url)
        yield running
