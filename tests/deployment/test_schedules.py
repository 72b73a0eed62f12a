"""The handlers that template.yaml schedules, called by the names and with the input given there."""

import importlib
import json

import pytest

from pin_identity.runtime.environment import Environment
from pin_identity.telemetry import Metric
from tests.deployment.cloudformation import Template, watched
from tests.support.kafka import add_mark_topics, read_topic
from tests.support.service import context

TEMPLATE = Template(SmtpHost="smtp.example.com", MailFrom="access@example.com")


@pytest.fixture
def tick(service, broker, topic, monkeypatch):
    """Calls each scheduled handler once, with settings that name no mail server."""
    service.use_kafka(broker, add_mark_topics(broker, topic))
    namespace = "POWERTOOLS_METRICS_NAMESPACE"
    monkeypatch.setenv(namespace, TEMPLATE.functions()["expire_roles"]["Variables"][namespace])
    for name, value in service.variables.items():
        monkeypatch.setenv(name, value)

    def call_each():
        for function in TEMPLATE.functions().values():
            for event in function.get("Events", {}).values():
                if event["Type"] == "ScheduleV2":
                    module, _, name = function["Handler"].rpartition(".")
                    handler = getattr(importlib.import_module(module), name)
                    handler(json.loads(event["Properties"]["Input"]), context(function["Timeout"]))

    Environment.current.cache_clear()
    yield call_each
    Environment.current().close()
    Environment.current.cache_clear()


def test_two_ticks_expire_an_overdue_assignment_once_and_announce_it_once(
    service, company, tick, broker, topic
):
    granted = company.manager.grant(company.employee, company.editor).ok()
    service.let_end(granted)

    tick()
    tick()

    ended = service.audit(assignmentId=granted["assignmentId"], type="RoleAssignmentRevokedEvent")
    snapshots = [json.loads(record.value) for record in read_topic(broker, topic)]
    [snapshot] = [s for s in snapshots if s["changeReason"] == "AssignmentExpired"]
    assert [event["reason"] for event in ended] == ["Expired"]
    assert (snapshot["userId"], snapshot["activeAssignments"]) == (company.employee.id, [])


def test_an_idle_service_emits_each_alarmed_gauge_with_exactly_its_dimensions(tick, capsys):
    tick()
    tick()  # A mark has an age only once the first run has sent one.

    lines = map(json.loads, capsys.readouterr().out.splitlines())
    emitted = [
        (group["Namespace"], metric["Name"], {name: line[name] for name in names})
        for line in lines
        for group in line.get("_aws", {}).get("CloudWatchMetrics", [])
        for metric in group["Metrics"]
        for names in group["Dimensions"]
    ]
    unseen = set()
    for metric in map(watched, TEMPLATE.resources("AWS::CloudWatch::Alarm").values()):
        dimensions = {dimension["Name"]: dimension["Value"] for dimension in metric["Dimensions"]}
        if (metric["Namespace"], metric["MetricName"], dimensions) not in emitted:
            unseen.add(metric["MetricName"])
    events = {Metric.TOPIC_LOSSES, Metric.MARKS_UNREADABLE, Metric.RECEIPTS_UNREADABLE}
    assert unseen == {"5xx", *events}
