"""The client keeps up with the OpenAPI document: each route, parameter and field is in it."""

import inspect
import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import product
from types import NoneType, UnionType
from typing import Literal, Union, get_args, get_origin, get_type_hints
from uuid import UUID

import httpx
import pytest

from pin_identity.client.api import Client
from pin_identity.client.connection import Connection
from pin_identity.client.errors import Refused
from pin_identity.client.replies import Reply
from pin_identity.client.routes import Listing
from pin_identity.domain.scopes import Scope, ScopeType
from tests.client.conftest import FixedToken
from tests.service.routes import DOCUMENT, OPERATIONS

ID = UUID(int=1)
SAMPLES = {
    UUID: [ID],
    str: ["text"],
    bool: [True, False],
    datetime: [datetime(2040, 1, 1, tzinfo=UTC)],
    timedelta: [timedelta(hours=1)],
    Scope: [Scope(ScopeType.PROJECT, ID, ID, ID)],
}
FOR_PEOPLE = {
    route: operation
    for route, operation in OPERATIONS.items()
    if operation["security"] == [{"userToken": []}]
}
NOT_NEEDED = {
    # For one company, the client uses the route outside /admin, with the header X-Company-Id.
    "GET /api/v1/admin/role-assignments": {"companyId"},
    "GET /api/v1/admin/audit-events": {"companyId"},
    "GET /api/v1/admin/users": {"companyId"},
    # Marking a notice read changes no access, so there is nothing to try first.
    "POST /api/v1/me/notices/{id}/read": {"dryRun"},
    "POST /api/v1/me/notices/read": {"dryRun"},
    # It follows from the ids.
    "POST /api/v1/access-reviews": {"scopeType"},
}


def samples(hint):
    """A value of each kind that this type allows, but for None."""
    origin, arguments = get_origin(hint), get_args(hint)
    if hint in SAMPLES:
        return SAMPLES[hint]
    if origin is Literal:
        return list(arguments)
    if origin in (Union, UnionType):
        return [value for each in arguments if each is not NoneType for value in samples(each)]
    if origin:
        return [samples(arguments[0])]
    if hasattr(hint, "_fields"):
        return [hint(*(samples(each)[0] for each in get_type_hints(hint).values()))]
    return list(hint)


def schema_of(described):
    schema = described["content"]["application/json"]["schema"]
    return resolved(schema.get("allOf", [schema])[0])


def resolved(schema):
    name = schema.get("$ref", "").rpartition("/")[2]
    return DOCUMENT["components"]["schemas"][name] if name else schema


@pytest.fixture(scope="module")
def calls():
    """Each request that any method makes with all its arguments given, and what it returns."""
    made = []

    def refuse(request):
        made.append((request, returned))
        return httpx.Response(409, json={"code": "SCRIPTED", "detail": "Scripted."})

    transport = httpx.MockTransport(refuse)
    connection = Connection(
        "http://localhost", FixedToken(), url_name="URL", transport=transport, with_names=True
    )
    for name, method in inspect.getmembers(Client(connection), inspect.ismethod):
        if name.startswith("_"):
            continue
        hints = get_type_hints(method)
        returned = hints.pop("return")
        for values in product(*map(samples, hints.values())):
            with suppress(Refused):
                result = method(**dict(zip(hints, values, strict=True)))
                if isinstance(result, Listing):
                    result.page(cursor="text", rows=1)
                elif isinstance(result, Iterator):
                    list(result)
    return [
        (f"{request.method} {request.url.path.replace(str(ID), '{id}')}", request, returned)
        for request, returned in made
    ]


def test_the_client_can_send_all_that_a_persons_routes_take(calls):
    parameters, fields = defaultdict(set), defaultdict(set)
    for route, request, _ in calls:
        parameters[route].update(request.url.params)
        fields[route].update(json.loads(request.content or "{}"))
    assert parameters.keys() == FOR_PEOPLE.keys()

    for route, operation in FOR_PEOPLE.items():
        taken = {each["name"] for each in operation["parameters"] if each["in"] == "query"}
        not_needed = NOT_NEEDED.get(route, set())
        assert parameters[route] == taken - not_needed, route
        if body := operation.get("requestBody"):
            assert schema_of(body).get("properties", {}).keys() - fields[route] <= not_needed, route


def test_a_typed_reply_has_each_field_of_its_routes_reply(calls):
    compared = set()
    for route, _, returned in calls:
        responses = FOR_PEOPLE[route]["responses"]
        schema = schema_of(responses.get("200") or responses["201"])
        if get_origin(returned) is Listing:
            schema = resolved(schema["properties"]["items"]["items"])
            (returned,) = get_args(returned)
        if inspect.isclass(returned) and issubclass(returned, Reply) and "/check" not in route:
            fields = {field.alias for field in returned.model_fields.values()}
            assert schema["properties"].keys() - fields == set(), route
            compared.add(route)
    # These methods return a decision out of the reply, a count, or nothing.
    assert FOR_PEOPLE.keys() - compared == {
        "POST /api/v1/permissions/check",
        "POST /api/v1/me/notices/read",
        "POST /api/v1/me/notices/{id}/read",
    }
