"""What is published about marks for other languages agrees with the library."""

import json
import re
from datetime import datetime, timedelta

import pytest
from jsonschema import Draft202012Validator

from pin_identity_consumer import AccessCache, StaleCacheError
from pin_identity_consumer._adoption import Adoption, Position
from pin_identity_consumer.errors import UnreadableError
from pin_identity_consumer.marks import Mark, Receipt, parse
from tools.event_schema import DOCS

CASES = json.loads((DOCS / "mark-vectors.json").read_bytes())["cases"]


def readable(values):
    for value in values:
        try:
            yield parse(Mark, json.dumps(value))
        except UnreadableError:
            continue


def answer(cache, question):
    try:
        allowed = cache.allows(
            question["userId"],
            question["permission"],
            organization_id=question["organizationId"],
            project_group_id=question["projectGroupId"],
            project_id=question["projectId"],
        )
    except StaleCacheError:
        return "refuse"
    return "allow" if allowed else "deny"


def answer_by_scopes(cache, question):
    """These questions are all about a whole organization, or the platform."""
    try:
        found = cache.scopes(
            question["userId"], question["permission"], organization_id=question["organizationId"]
        )
    except StaleCacheError:
        return "refuse"
    return "allow" if found.everywhere else "deny"


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
@pytest.mark.parametrize("first", ["marks", "snapshots"])
def test_the_library_passes_the_vectors(case, first):
    now = datetime.fromisoformat(case["readAt"])
    cache = AccessCache(clock=lambda: now)
    max_lag = case["maxLag"] and timedelta(seconds=case["maxLag"])
    adoption = cache._adoption = Adoption(lambda: now, cache._report, max_lag=max_lag)
    offsets = {int(partition): offset for partition, offset in case["positions"].items()}

    if first == "marks":
        adoption.offer(readable(case["marks"]))
    for snapshot in case["snapshots"]:
        cache.apply(json.dumps(snapshot))
    assert adoption.note_position(Position(case["topicId"], offsets))
    if first == "snapshots":
        adoption.offer(readable(case["marks"]))

    for question in case["questions"]:
        now = datetime.fromisoformat(question["at"])
        assert answer(cache, question) == question["answer"], question
        assert answer_by_scopes(cache, question) == question["answer"], question


@pytest.mark.parametrize(("example", "model"), [(0, Mark), (1, Receipt)])
def test_the_documented_records_are_readable_and_meet_their_schemas(example, model):
    documented = re.findall(r"```json\n(.*?)```", (DOCS / "marks.md").read_text("utf-8"), re.S)
    value = json.loads(documented[example])
    schema = json.loads((DOCS / f"{model.__name__.lower()}.schema.json").read_bytes())
    validator = Draft202012Validator(schema)

    assert parse(model, documented[example]).model_dump(mode="json") == value
    validator.validate(value | {"region": "north"})
    assert not validator.is_valid(value | {"contractVersion": 2})
