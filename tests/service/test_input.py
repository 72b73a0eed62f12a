"""Requests as people and their serializers write them, and tokens' claims."""

import json

import pytest

from tests.support.service import SERVICE_CLAIMS, Client, new_id


@pytest.fixture
def try_grant(company):
    """A dry run of a sound grant with more members, written as JSON text."""

    def send(members, query=""):
        sound = {"userId": company.employee.id, "roleId": company.editor}
        body = f'{json.dumps(sound)[:-1]}, "scopeType": "Organization", {members}}}'
        query = f"dryRun=true{query}"
        return company.manager.post("/role-assignments", body, key=new_id(), query=query)

    return send


def test_an_end_is_read_in_any_common_spelling(try_grant):
    spellings = {
        '"expiresAt": "2100-01-31T18:00:00Z"': "2100-01-31T18:00:00Z",
        '"ExpiresAt": "2100-01-31t21:00:00+03:00"': "2100-01-31T18:00:00Z",
        '"expires_at": "2100-01-31 21:00+0300"': "2100-01-31T18:00:00Z",
        '"EXPIRESAT": "2100-01-31T18:00:00.123456789z"': "2100-01-31T18:00:00.123456Z",
        '"expiresAt": "2100-01-31T18:00Z", "expires_at": "2100-01-31T19:00+01"': (
            "2100-01-31T18:00:00Z"
        ),
        '"expiresAt": null, "note": "ignored"': None,
    }
    assert {members: try_grant(members).ok()["expiresAt"] for members in spellings} == spellings


def test_nothing_doubtful_becomes_a_permanent_grant(try_grant, writes_nothing):
    ends = ["", " ", "2100-01-31", "2100-01-31T18:00:00", "31.01.2100", "2100-02-30T00:00:00Z"]
    ends += ["9001-01-01T00:00:00Z", "0001-01-01T00:00:00+01:00", 4102444800, False, [], {}]
    doubtful = {f'"expiresAt": {json.dumps(end)}': "expiresAt" for end in ends}
    doubtful |= {
        '"expiresAt": "2100-01-31T18:00:00Z", "expiresAt": null': "expiresAt",
        '"expiresAt": null, "expires_at": "2100-01-31T18:00:00Z"': "expiresAt",
    }
    typos = ["expires", "expiry", "expires-at", "validUntil", "TTL", "durationHours", "dry_run"]
    doubtful |= {f'"{name}": null': name for name in typos}
    with writes_nothing():
        for members, field in doubtful.items():
            reply = try_grant(members)
            assert reply.outcome == (400, "ValidationError"), members
            assert [error["field"] for error in reply["errors"]] == [field]
    assert "expiresAt" in try_grant('"until": "2100-01-31T18:00:00Z"')["detail"]
    assert "?dryRun=true" in try_grant('"dryRun": true')["detail"]


def test_bad_text_and_bad_queries_name_their_field(try_grant):
    for comment in ["", "\0", "\ud800", "x" * 501, 7]:
        assert try_grant(f'"comment": {json.dumps(comment)}')["errors"][0]["field"] == "comment"
    queries = {"&dry-run=true": "dry-run", "&dryRun=false": "dryRun", "&x=%ff": "query"}
    for query, field in queries.items():
        assert try_grant('"comment": null', query)["errors"][0]["field"] == field


def test_a_body_that_is_no_json_object_or_too_large_is_refused(company):
    large = json.dumps({"code": "a", "name": "A", "permissions": [], "padding": "x" * 65_536})
    for body in ["{", "[]", "null", '"text"', "[" * 60_000, large]:
        reply = company.manager.post("/roles", body)
        assert (reply.status, reply["errors"][0]["field"]) == (400, "body")


def test_users_text_stays_text(service, company):
    text = 'Robert\'); DROP TABLE identity.users; -- %s %(id)s \\ $$ "Ёж" 🦔'
    granted = company.manager.grant(company.employee, company.editor, comment=text).ok()
    assert service.audit(assignmentId=granted["assignmentId"])[0]["comment"] == text
    role = {"code": "Odd.Code", "name": text, "permissions": ["B", "a", "b", "null"]}
    company.manager.post("/roles", role).ok()
    stored = company.manager.get("/roles")["items"][-1]
    assert (stored["code"], stored["name"]) == ("odd.code", text)
    assert stored["permissions"] == ["a", "b", "null"]


def test_an_error_is_a_problem_with_the_trace_id(company):
    trace = "4bf92f3577b34da6a3ce929d0e0e4736"
    company.manager.headers["traceparent"] = f"00-{trace}-00f067aa0ba902b7-01"
    unknown = new_id()
    reply = company.manager.grant(unknown, company.editor)
    assert reply.headers["Content-Type"] == "application/problem+json"
    assert reply.json == {
        "type": "urn:pin-identity:error:IDENTITY_USER_NOT_FOUND",
        "title": "Пользователь не найден",
        "status": 404,
        "code": "IDENTITY_USER_NOT_FOUND",
        "detail": f"There is no user {unknown}.",
        "traceId": trace,
    }


def test_a_caller_is_judged_by_the_claims_and_then_by_the_database(service, company):
    manager, other = company.manager.claims, service.add_company()
    callers = [
        (None, 401),
        ({"tenant_id": company.id}, 401),
        (manager | {"sub": "auth0|123"}, 401),
        ({"sub": company.manager.id}, 401),
        (manager | {"tenant_id": "acme"}, 401),
        (SERVICE_CLAIMS | {"sub": company.manager.id, "tenant_id": company.id}, 401),
        (manager | {"sub": new_id()}, 403),
        (manager | {"tenant_id": other.id}, 403),
        (company.add_user(status="Blocked").claims, 403),
        (company.add_user(status="Invited").claims, 200),
    ]
    answers = [(c, Client(service, c, {}).get("/me/permissions").status) for c, _ in callers]
    assert answers == callers


def test_the_claims_names_are_settings(service, company):
    service.configure(PIN_JWT_USER_CLAIM="oid", PIN_JWT_COMPANY_CLAIM="custom:tenant")
    renamed = {"sub": "opaque", "oid": company.manager.id, "custom:tenant": company.id}
    assert Client(service, renamed, {}).get("/me/permissions")["userId"] == company.manager.id
    assert company.manager.get("/me/permissions").status == 401
