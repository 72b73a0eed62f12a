"""Events as the service writes them. One company has a group with two projects."""

import json
from datetime import UTC, datetime
from functools import partial
from uuid import UUID, uuid4

from pin_identity.adapters.kafka.publisher import Record
from pin_identity_consumer import AccessCache, StaleCacheError
from pin_identity_consumer.events import TOPIC, UserAccessChangedKafkaEvent
from tests.support import waiting

USER, COMPANY, GROUP, P1, P2 = (UUID(f"abcdef00-0000-4000-8000-{n:012}") for n in range(5))
END = datetime(2030, 1, 31, 18, tzinfo=UTC)


def editor(*, group=None, project=None, until=None):
    return {
        "assignmentId": uuid4(),
        "roleCode": "editor",
        "scopeType": "Project" if project else "ProjectGroup" if group else "Organization",
        "scopeIds": {"organizationId": COMPANY, "projectGroupId": group, "projectId": project},
        "expiresAt": until,
    }


def event(version, *assignments, user=USER, permissions=("doc.edit",)):
    return (
        UserAccessChangedKafkaEvent(
            event_id=uuid4(),
            event_type="UserAccessChangedKafkaEvent",
            contract_version=1,
            aggregate_type="User",
            aggregate_id=user,
            occurred_at=END,
            correlation_id="test",
            user_id=user,
            company_id=COMPANY,
            version=version,
            assignment_version=None,
            change_reason="Republished",
            active_assignments=assignments,
            role_permissions={"editor": permissions} if assignments else {},
        )
        .model_dump_json()
        .encode()
    )


def record(value):
    return Record(json.loads(value)["userId"].encode(), value, [])


def can_edit(cache, project=P1, group=GROUP, user=USER):
    return cache.allows(
        user, "doc.edit", organization_id=COMPANY, project_group_id=group, project_id=project
    )


def follow(broker, topic=TOPIC, **more):
    return AccessCache.follow(
        bootstrap_servers=broker.bootstrap_servers,
        api_version=broker.api_version,
        topic=topic,
        **more,
    )


def answer(cache, **question):
    try:
        return can_edit(cache, **question)
    except StaleCacheError:
        return "stale"


def refusal(cache):
    """Why the cache does not answer, or "" if it does."""
    try:
        can_edit(cache)
    except StaleCacheError as error:
        return str(error)
    return ""


eventually = partial(waiting.eventually, seconds=40, pause=0.02)
