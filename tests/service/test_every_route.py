"""Each route of the OpenAPI document, through the local gateway and with real tokens."""

import json
from datetime import UTC, datetime
from types import SimpleNamespace

import httpx
import pytest
from jsonschema import Draft202012Validator
from typer.testing import CliRunner

from pin_identity.cli import app
from tests.service.routes import BLIND, DOCUMENT, ENTRIES, OPERATIONS, UNAUTHORIZED, rightful
from tests.service.steps import FORBIDDEN, add_staff, appoint, set_status
from tests.support.service import Client, Company, Reply


class ThroughGateway:
    """Stands where `Service` does, so that the same clients and companies work over HTTP."""

    def __init__(self, stack, http):
        self._stack, self._http, self.chessboard = stack, http, stack.chessboard
        self.admin = self.client(stack.info["platformAdminId"])
        self.internal = self.service_client()
        self.provider = self.service_client(scope="identity.users.lookup")

    def client(self, user_id, company_id=None, **claims):
        return self._bearing(self._stack.token(user_id, company_id, **claims), user_id)

    def service_client(self, **claims):
        return self._bearing(self._stack.service_token(**claims), None)

    def http(self, event):
        reply = self._http.request(
            event["requestContext"]["http"]["method"],
            event["rawPath"],
            params=event["rawQueryString"],
            headers=event["headers"],
            content=event["body"],
        )
        return Reply(reply.status_code, reply.headers, reply.json())

    def _bearing(self, token, user_id):
        return Client(self, {"sub": user_id}, {"Authorization": f"Bearer {token}"})


@pytest.fixture(scope="module")
def cast(stack):
    with httpx.Client(base_url=stack.info["apiUrl"], timeout=35, trust_env=False) as http:
        gateway = ThroughGateway(stack, http)
        company, blocked_admin = Company(gateway), add_staff(gateway)
        blocked = company.add_manager()
        set_status(company.manager, blocked, "Blocked").ok()
        appoint(gateway, blocked_admin).ok()
        details = {"companyId": None, "fullName": "Staff", "status": "Blocked"}
        gateway.admin.put(f"/admin/users/{blocked_admin.id}", details).ok()
        yield SimpleNamespace(
            gateway=gateway,
            company=company,
            blocked=blocked,
            blocked_admin=blocked_admin.within(company.id),
            stranger=Company(gateway).manager,
            narrower=company.add_manager(projectId=company.p1),
        )


def wrong_callers(route, cast):
    """Each one's name, client and expected outcome."""
    gateway, company, entry = cast.gateway, cast.company, ENTRIES[route]
    yield "no token", Client(gateway, None, {}), UNAUTHORIZED
    if OPERATIONS[route]["security"] != [{"userToken": []}]:
        refused = UNAUTHORIZED
        is_lookup = rightful(route, company) is gateway.provider
        yield "the other service's right", gateway.internal if is_lookup else gateway.provider, 403
        yield "an expired token", gateway.service_client(exp=1), UNAUTHORIZED
        yield "the wrong kind of token", gateway.admin, UNAUTHORIZED
        yield "a token without the scope", gateway.service_client(scope="openid"), 403
    else:
        refused = FORBIDDEN
        expired = gateway.client(rightful(route, company).id, company.id, exp=1)
        yield "an expired token", expired, UNAUTHORIZED
        yield "the wrong kind of token", gateway.internal, UNAUTHORIZED
    yield "a blocked manager", cast.blocked, refused
    yield "a blocked administrator", cast.blocked_admin, refused
    yield "a user with no right", company.employee, entry.no_right
    yield "a manager of a narrower scope", cast.narrower, entry.narrower
    yield "another company's manager", cast.stranger, entry.other_company
    yield "the same, picking this company", cast.stranger.within(company.id), refused
    yield "the same, claiming it", gateway.client(cast.stranger.id, company.id), refused


def validate(value, schema):
    document = {**schema, "components": DOCUMENT["components"]}
    checker = Draft202012Validator.FORMAT_CHECKER
    Draft202012Validator(document, format_checker=checker).validate(value)


def validate_reply(route, reply):
    described = OPERATIONS[route]["responses"][str(reply.status)]["content"]
    content = described[reply.headers["Content-Type"].partition(";")[0]]
    validate(reply.json, content["schema"])
    if "examples" in content:
        assert reply["code"] in content["examples"]


def test_the_table_holds_exactly_the_documents_routes():
    assert ENTRIES.keys() == OPERATIONS.keys()


@pytest.mark.parametrize("route", OPERATIONS)
def test_a_route_serves_its_rightful_caller_and_no_wrong_one(route, cast):
    company = cast.company
    call = ENTRIES[route].prepare(company)
    since = {"from": datetime.now(UTC).isoformat()}

    for name, caller, expected in wrong_callers(route, cast):
        reply = call.send(caller, route)
        validate_reply(route, reply)
        if expected is BLIND:
            assert call.target not in json.dumps(reply.ok()), name
        else:
            assert (reply.status if isinstance(expected, int) else reply.outcome) == expected, name
    # An earlier test's fan-out may still be writing, as the System.
    written = company.manager.get("/audit-events", **since)["items"]
    assert [event for event in written if event["actorType"] == "User"] == []

    takes_names = route.startswith("GET /api/")
    reply = call.send(rightful(route, company), route, **{"names": "true"} if takes_names else {})
    assert ("names" in reply.json) == takes_names
    if ENTRIES[route].standalone:
        assert "Chessboard owns" in reply["detail"]
    else:
        assert (call.target or "") in json.dumps(reply.ok())
    validate_reply(route, reply)


def test_an_import_gives_a_projects_manager_no_more_than_the_route_does(stack, cast, tmp_path):
    company, file = cast.company, tmp_path / "assignments.csv"
    scopes = (f"ProjectGroup,{company.group},", f"Project,,{company.p2}", f"Project,,{company.p1}")
    user = company.add_user()
    rows = "".join(f"{user.id},editor,{scope}\n" for scope in scopes)
    file.write_text(f"user,role,scopeType,projectGroupId,projectId\n{rows}")
    token = stack.token(cast.narrower.id, company.id)

    result = CliRunner().invoke(
        app,
        ["import", "assignments", str(file), "--json"],
        env={"PIN_API_URL": stack.info["apiUrl"], "PIN_TOKEN": token},
    )

    report = json.loads(result.stdout)
    refused = [(row["line"], row["code"]) for row in report["failed"]]
    assert (refused, report["created"]) == ([(2, "FORBIDDEN"), (3, "FORBIDDEN")], 1)


def test_each_route_has_its_errors_and_examples_and_they_fit_their_schemas():
    for route, operation in OPERATIONS.items():
        responses = operation["responses"]
        assert {"400", "401", "403", "503"} < responses.keys(), route
        shown = [responses[status] for status in responses if status.startswith("2")]
        shown += [operation["requestBody"]] if "requestBody" in operation else []
        for content in (each["content"]["application/json"] for each in shown):
            validate(content["example"], content["schema"])
        for response in responses.values():
            problems = response["content"].get("application/problem+json", {"examples": {}})
            for example in problems["examples"].values():
                validate(example["value"], problems["schema"])
