"""What a cache does when Apache Kafka's own access control denies it the marks topic."""

from contextlib import contextmanager

import pytest
from kafka.admin import (
    ACL,
    ACLFilter,
    ACLOperation,
    ACLPermissionType,
    ResourcePattern,
    ResourceType,
)

from pin_identity_consumer import StaleCacheError, _mark_follower
from pin_identity_consumer.errors import NoTopicError
from pin_identity_consumer.marks import NarrowedRole, marks_topic
from tests.consumer.events import COMPANY, END, can_edit, editor, event, eventually, follow, record
from tests.consumer.marks import send_mark
from tests.support.kafka import (
    add_mark_topics,
    logged_warnings,
    new_topic,
    options_for,
    publish,
    read_topic,
)
from tools.apache_kafka import ApacheKafka

pytestmark = pytest.mark.apache_kafka

ACCESS_CONTROL = {
    "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
    "allow.everyone.if.no.acl.found": "true",
}


@pytest.fixture(scope="module")
def broker():
    with ApacheKafka(properties=ACCESS_CONTROL) as running:
        running.options = options_for(running)
        yield running


def is_forbidden(broker, topic):
    try:
        read_topic(broker, topic)
    except NoTopicError:
        return True
    return False


@contextmanager
def allowing_only(broker, topic, operation):
    """Once a topic has a rule, the broker denies all that no rule allows."""
    resource = ResourcePattern(ResourceType.TOPIC, topic)
    rule = ("User:*", "*", operation, ACLPermissionType.ALLOW, resource)
    with broker.admin() as admin:
        admin.create_acls([ACL(*rule)])
        eventually(lambda: is_forbidden(broker, topic))
        yield
        admin.delete_acls([ACLFilter(*rule)])


@pytest.mark.parametrize("right", ["DESCRIBE_CONFIGS", "DESCRIBE"], ids=["hidden", "unreadable"])
def test_forbidden_marks_stop_only_a_cache_with_max_lag(broker, right, caplog, monkeypatch):
    monkeypatch.setattr(_mark_follower, "_NO_TOPIC_RETRY_SECONDS", 0.05)
    topic = add_mark_topics(broker, new_topic(broker))
    publish(broker, topic, record(event(1, editor())))
    archived = NarrowedRole(company_id=COMPANY, role_code="editor", permissions=[])
    later = END.replace(minute=1)
    send_mark(broker, topic, later, roles=[archived])

    with allowing_only(broker, marks_topic(topic), ACLOperation[right]):
        with pytest.raises(StaleCacheError, match=r"Authorization.*\.marks.*may read marks"):
            follow(broker, topic, max_lag=30, timeout=30)
        caplog.clear()
        cache = follow(broker, topic, clock=lambda: later)
        (marks,) = cache._feed._workers
        first = eventually(lambda: marks.outage)
        eventually(lambda: marks.outage is not first)
        allowed = can_edit(cache)
        noise = logged_warnings(caplog)
    with cache:
        assert (allowed, noise) == (True, [])
        eventually(lambda: not can_edit(cache))
