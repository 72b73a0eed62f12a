"""What is published for other languages agrees with the service and with the library."""

import json
import re
from datetime import datetime
from uuid import UUID

import pytest
from jsonschema import Draft202012Validator

from pin_identity.consumer import AccessCache, Scopes
from pin_identity.domain import scopes
from pin_identity.domain.access import Access, AssignedEntitlement
from pin_identity.domain.directory import UserStatus
from pin_identity_consumer.events import ActiveAssignment
from tests.consumer.events import END, GROUP, P1, editor, event
from tools import event_schema
from tools.event_schema import DOCS

CASES = json.loads((DOCS / "decision-vectors.json").read_bytes())["cases"]
PATH_FIELDS = ("organizationId", "projectGroupId", "projectId")
SCOPE_FIELDS = ("projectGroupIds", "projectIds")

every_case = pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])


@every_case
@pytest.mark.parametrize("order", [list, reversed])
def test_the_library_passes_the_vectors(case, order):
    now = None
    cache = AccessCache(clock=lambda: now)
    for snapshot in order(case["snapshots"]):
        cache.apply(json.dumps(snapshot))
    for question in case["questions"]:
        now = datetime.fromisoformat(question["at"])
        organization, group, project = (question[field] for field in PATH_FIELDS)
        allowed = cache.allows(
            question["userId"],
            question["permission"],
            organization_id=organization,
            project_group_id=group,
            project_id=project,
        )
        assert allowed == question["allowed"], question
    for question in case["scopeQuestions"]:
        now = datetime.fromisoformat(question["at"])
        found = cache.scopes(
            question["userId"], question["permission"], organization_id=question["organizationId"]
        )
        groups, projects = (set(map(UUID, question[ids])) for ids in SCOPE_FIELDS)
        assert found == Scopes(question["everywhere"], groups, projects), question


def entitlements(snapshot):
    """The rows that the service would have had when it sent this."""
    for fields in snapshot["activeAssignments"]:
        if fields["scopeType"] in list(scopes.ScopeType):
            row = ActiveAssignment.model_validate(fields)
            permissions = frozenset(snapshot["rolePermissions"][row.role_code])
            yield AssignedEntitlement(
                row.scope, permissions, row.expires_at, row.assignment_id, row.role_code
            )


@every_case
def test_the_service_passes_the_vectors(case):
    newest = {
        each["userId"]: each for each in sorted(case["snapshots"], key=lambda s: s["version"])
    }
    for question in case["questions"]:
        snapshot = newest.get(question["userId"])
        access = Access(
            user_id=UUID(question["userId"]),
            company_id=None,
            status=UserStatus.ACTIVE,
            version=0,
            entitlements=list(entitlements(snapshot)) if snapshot else [],
            now=datetime.fromisoformat(question["at"]),
        )
        path = scopes.Path(*(question[field] and UUID(question[field]) for field in PATH_FIELDS))
        decision = access.decide(question["permission"].lower(), path)
        assert decision.allowed == question["allowed"], question


@pytest.mark.parametrize(("name", "model"), event_schema.MODELS.items())
def test_the_published_schema_is_the_models(name, model):
    assert (DOCS / name).read_text(encoding="utf-8") == event_schema.render(model), (
        f"docs/{name} is stale. Run: .venv/bin/python -m tools.event_schema"
    )


def test_events_meet_the_schema_which_leaves_room_for_new_fields_and_reasons():
    validator = Draft202012Validator(json.loads((DOCS / "event.schema.json").read_bytes()))
    sent = json.loads(event(1, editor(), editor(group=GROUP), editor(project=P1, until=END)))
    documented = re.search(r"```json\n(.*?)```", (DOCS / "events.md").read_text("utf-8"), re.S)[1]
    for value in sent, json.loads(documented), sent | {"changeReason": "New", "region": "north"}:
        validator.validate(value)
    assert not validator.is_valid(sent | {"version": None})
