"""Each guard objects to a break, and lets an addition through."""

import json

import pytest

from pin_identity.local import openapi
from pin_identity.store.migrations import scripts
from tests.compatibility.dump import losses
from tests.compatibility.library import library_breaks, stub
from tests.compatibility.migrations import checksums, migration_breaks
from tests.compatibility.schemas import event_breaks, openapi_breaks
from tools import event_schema

REMOVE = object()
TEXT = {"type": "string"}
GRANT = ["paths", "/api/v1/role-assignments", "post"]
LIST = ["paths", "/api/v1/role-assignments", "get"]
SCHEMAS = ["components", "schemas"]
REPLY = [*SCHEMAS, "Assignment"]
BODY = [*SCHEMAS, "NewRole"]


def edited(document, path, change):
    """A copy, with the value at `path` removed, replaced, or passed through a function."""
    copy = place = json.loads(json.dumps(document))
    *steps, last = path
    for step in steps:
        place = place[step]
    if change is REMOVE:
        del place[last]
    else:
        place[last] = change(place[last]) if callable(change) else change
    return copy


def plus(item):
    return lambda items: [*items, item]


def parameter(*, required):
    return plus({"name": "extra", "in": "query", "required": required, "schema": TEXT})


def assert_verdict(breaks, complaint):
    found = "\n".join(breaks)
    assert (complaint in found) if complaint else not found


@pytest.mark.parametrize(
    ("path", "change", "complaint"),
    [
        (GRANT, REMOVE, "POST /api/v1/role-assignments is gone"),
        ([*GRANT, "security"], [{"serviceToken": []}], "another security"),
        ([*GRANT, "responses", "201"], REMOVE, "201 application/json is gone"),
        ([*GRANT, "responses", "202"], {"content": {}}, "a new success"),
        ([*GRANT, "responses", "201", "headers", "Location"], REMOVE, "Location is gone"),
        ([*GRANT, "parameters"], parameter(required=True), "extra is now required"),
        ([*LIST, "parameters", 0], REMOVE, "limit is no longer read"),
        ([*LIST, "parameters", 0, "schema", "maximum"], 499, "stricter maximum"),
        ([*LIST, "parameters", 0, "schema", "default"], 10, "another default"),
        ([*LIST, "parameters", 1, "required"], True, "cursor is now required"),
        ([*BODY, "properties", "name", "pattern"], "^[a-z]+$", "stricter pattern"),
        ([*BODY, "properties", "permissions", "items", "maxLength"], 10, "stricter maxLength"),
        ([*BODY, "additionalProperties"], False, "stricter additionalProperties"),
        ([*SCHEMAS, "ScopeType", "enum", 0], REMOVE, "stricter enum"),
        ([*SCHEMAS, "AssignmentStatus", "enum"], plus("Paused"), "looser enum"),
        ([*REPLY, "properties", "roleCode"], REMOVE, "roleCode is gone"),
        ([*REPLY, "properties", "version"], TEXT, "looser type"),
        ([*REPLY, "properties", "roleCode", "type"], ["string", "null"], "looser type"),
        ([*REPLY, "required", 0], REMOVE, "may now be missing"),
        (["paths", "/api/v1/new"], {"get": {}}, None),
        ([*GRANT, "summary"], "Other words", None),
        ([*GRANT, "parameters"], parameter(required=False), None),
        ([*LIST, "parameters", 0, "schema", "maximum"], 1000, None),
        ([*BODY, "properties", "extra"], {"properties": {"a": TEXT}, "required": ["a"]}, None),
        ([*BODY, "required", 0], REMOVE, None),
        ([*REPLY, "properties", "extra"], TEXT, None),
        ([*SCHEMAS, "EventType", "enum"], plus("NewEvent"), None),
    ],
)
def test_the_guard_of_the_http_api(path, change, complaint):
    old = openapi.document()
    assert_verdict(openapi_breaks(old, edited(old, path, change)), complaint)


@pytest.mark.parametrize(
    ("path", "change", "complaint"),
    [
        (["properties", "version"], REMOVE, "version is gone"),
        (["properties", "version", "type"], "string", "looser type"),
        (["properties", "contractVersion", "const"], 2, "looser const"),
        (["$defs", "ActiveAssignment", "properties", "expiresAt"], REMOVE, "expiresAt is gone"),
        (["$defs", "ScopeType", "enum"], plus("Building"), "looser enum"),
        (["$defs", "ScopeType", "enum", 0], REMOVE, "has lost the values"),
        (["properties", "extra"], TEXT, None),
    ],
)
def test_the_guard_of_the_event(path, change, complaint):
    old = json.loads(event_schema.render())
    assert_verdict(event_breaks(old, edited(old, path, change)), complaint)


@pytest.mark.parametrize(
    ("was", "now", "complaint"),
    [
        ("def wait_for(", "def await_version(", "wait_for: Public object was removed"),
        ("def unreadable_records(", "def unreadable(", "unreadable_records: Public object"),
        ("def __enter__(", "def _enter(", "__enter__: Public object was removed"),
        ("organization_id:", "company_id:", "allows: Parameter was removed"),
        ("def close(self", "def close(self, timeout", "close: Parameter was added as required"),
        ("= 60", "= 600", "follow: Parameter default was changed"),
        ("(Exception)", "(BaseException)", "StaleCacheError: Base class"),
        ("def close(self", "def close(self, timeout=1", None),
        ("    def close(", "    def users(self): ...\n    def close(", None),
    ],
)
def test_the_guard_of_the_library(was, now, complaint):
    assert was in stub()
    assert_verdict(library_breaks(stub(), stub().replace(was, now)), complaint)


@pytest.mark.parametrize(
    ("name", "change", "complaint"),
    [
        ("0001_initial", lambda script: script + " ", "was edited"),
        ("0001_initial", REMOVE, "or removed"),
        ("0000_earlier", "SELECT", "would run before"),
        ("9999_later", "SELECT", None),
    ],
)
def test_the_guard_of_the_migrations(name, change, complaint):
    breaks = migration_breaks(checksums(scripts()), edited(scripts(), [name], change))
    assert_verdict(breaks, complaint)


@pytest.mark.parametrize(
    ("path", "change", "complaint"),
    [
        (["users", 0], REMOVE, "users was"),
        (["users", 0, "phone"], REMOVE, "phone was None"),
        (["users", 0, "status"], "Active", "status was 'Blocked'"),
        (["users", 0, "extra"], 1, None),
    ],
)
def test_the_guard_of_old_data(path, change, complaint):
    old = {"users": [{"status": "Blocked", "phone": None}]}
    assert_verdict(losses(old, edited(old, path, change)), complaint)
