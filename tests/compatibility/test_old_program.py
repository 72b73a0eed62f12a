"""A program written against an earlier release's library runs unchanged on today's."""

import atexit
import subprocess
from contextlib import ExitStack
from uuid import uuid4

from pin_identity_consumer import AccessCache
from pin_identity_consumer.events import TOPIC
from tests.compatibility.history import CHECKOUT, RELEASE_MARKS, RELEASES
from tests.consumer.events import COMPANY, USER, editor, event, eventually, record
from tests.support.kafka import publish

pytestmark = RELEASE_MARKS


def test_the_flask_example_of_release_0_1_guards_its_route(faulty_broker, monkeypatch):
    commit = RELEASES["0.1.0"]
    source = subprocess.check_output(
        ["git", "show", f"{commit}:examples/python/documents.py"], cwd=CHECKOUT, text=True
    )
    assert "from pin_identity.consumer import" in source
    program = {"__name__": __name__}
    exec(source, program)
    assert program["AccessCache"] is AccessCache

    monkeypatch.setenv("KAFKA_BOOTSTRAP_SERVERS", faulty_broker.bootstrap_servers)
    monkeypatch.setenv("KAFKA_API_VERSION", faulty_broker.api_version)
    monkeypatch.setenv("COMPANY_ID", str(COMPANY))
    publish(faulty_broker, TOPIC, record(event(1, editor())))

    def edit(user):
        return client.put("/documents/handbook", headers={"X-User-Id": str(user)}).status_code

    with ExitStack() as at_exit:
        with monkeypatch.context() as patch:
            patch.setattr(atexit, "register", at_exit.callback)
            client = program["from_environment"]().test_client()
        assert [edit(USER), edit(uuid4()), edit("nobody")] == [204, 403, 401]
        publish(faulty_broker, TOPIC, record(event(2)))
        eventually(lambda: edit(USER) == 403)
    assert edit(USER) == 503
