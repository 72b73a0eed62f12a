"""schemathesis makes valid and invalid requests from the OpenAPI document, for the real handlers.

`PIN_TEST_REQUESTS=200` makes more of them.
"""

import os
from base64 import b64encode
from collections import Counter

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks
from werkzeug import Request, Response

from pin_identity.runtime.http.edge import serve
from tests.service.routes import DOCUMENT, ENTRIES, OPERATIONS, rightful
from tests.support.service import APIS, context, http_event, new_id

REQUESTS = int(os.environ.get("PIN_TEST_REQUESTS", "15"))
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]

pytestmark = [pytest.mark.slow, pytest.mark.timeout(120 + 10 * REQUESTS)]


def as_wsgi(service, route, claims):
    """API Gateway's part, for one route and a caller whom it has already let in."""

    @Request.application
    def application(request):
        event = http_event(
            request.method,
            request.path,
            b64encode(request.get_data()).decode(),
            claims=claims,
            headers=dict(request.headers),
            query=request.query_string.decode(),
        )
        api = APIS[OPERATIONS[route]["x-function"]]
        reply = serve(api, service.environment, event | {"isBase64Encoded": True}, context())
        return Response(reply["body"], reply["statusCode"], reply["headers"])

    return application


def aim(case, call):
    """Random ids name nothing. Real ones take the rest of a request as far as the database."""
    case.headers.pop("X-Company-Id", None)
    case.headers["Idempotency-Key"] = new_id()
    if call.id:
        case.path_parameters = {"id": call.id}
    if isinstance(case.body, dict):
        ids = {name: value for name, value in (call.body or {}).items() if name.endswith("Id")}
        case.body = {name: value for name, value in case.body.items() if not name.endswith("Id")}
        case.body |= ids


def fuzz(service, company, route):
    method, path = route.split()
    schema = schemathesis.openapi.from_dict(DOCUMENT)
    schema.app = as_wsgi(service, route, rightful(route, company).claims)
    operation = schema[path][method]
    call, statuses = ENTRIES[route].prepare(company), Counter()
    modes = list(schemathesis.GenerationMode)

    @settings(max_examples=REQUESTS, suppress_health_check=list(HealthCheck))
    @given(st.one_of(operation.as_strategy(generation_mode=mode) for mode in modes), st.booleans())
    def send(case, at_random):
        if not at_random:
            aim(case, call)
        statuses[case.call_and_validate(checks=CHECKS).status_code] += 1

    send()
    return statuses


def test_every_reply_is_one_that_the_document_describes(service, company):
    statuses = sum((fuzz(service, company, route) for route in OPERATIONS), Counter())
    assert statuses.keys() >= {200, 201, 400, 404}
