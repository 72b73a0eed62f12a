"""What CloudFormation is told by the resource that migrates."""

import json

import pytest

from functions.operate import app as operate
from pin_identity.local.http_server import HttpServer, Reply
from pin_identity.runtime.environment import Environment
from tests.support.service import context, new_id


@pytest.mark.parametrize(("old_topic", "status"), [("same", "SUCCESS"), ("other", "FAILED")])
def test_a_release_or_its_rollback_needs_kafka_only_for_a_new_topic(
    service, monkeypatch, old_topic, status
):
    def kafka_is_down(*_, **__):
        raise ConnectionError

    service.configure(PIN_KAFKA_BOOTSTRAP_SERVERS="127.0.0.1:9")
    monkeypatch.setattr("functions.operate.migration.ensure_topic", kafka_is_down)
    monkeypatch.setattr(Environment, "current", lambda: service.environment)
    answers = []
    with HttpServer() as cloudformation:
        cloudformation.serve(lambda request: answers.append(request.body) or Reply.json(200, {}))
        event = dict.fromkeys(["StackId", "RequestId", "LogicalResourceId"], new_id()) | {
            "RequestType": "Update",
            "ResponseURL": cloudformation.url,
            "ResourceProperties": {"Release": "2", "Topic": "same"},
            "OldResourceProperties": {"Release": "1", "Topic": old_topic},
        }
        operate.handler(event, context())

    assert [json.loads(answer)["Status"] for answer in answers] == [status]
