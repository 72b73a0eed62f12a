"""The gateway alone, in front of a handler that answers with the event that it was given."""

import base64
import json
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import httpx
import pytest

from pin_identity.local import variables
from pin_identity.local.gateway import LARGEST_BODY, Gateway
from pin_identity.local.issuer import Issuer
from pin_identity.local.server import Server
from tests.support.waiting import eventually

SETTINGS = variables.checked({})


def operation(function, scheme="userToken"):
    return {"x-function": function, "security": [{scheme: []}]}


DOCUMENT = {
    "paths": {
        "/things/{id}": {"get": operation("probe"), "post": operation("probe")},
        "/things/mine": {"get": operation("other")},
        "/slow": {"get": operation("slow")},
        "/internal": {"get": operation("probe", "serviceToken")},
    }
}


@pytest.fixture(scope="module")
def issuer(tmp_path_factory):
    return Issuer(tmp_path_factory.mktemp("key") / "key.pem", SETTINGS)


@pytest.fixture(scope="module")
def stranger(tmp_path_factory):
    return Issuer(tmp_path_factory.mktemp("key") / "key.pem", SETTINGS)


@pytest.fixture
def http(probe, issuer):
    functions = {"probe": probe(), "other": probe("other"), "slow": probe(timeout=0.3)}
    functions["scim"] = functions["console"] = functions["other"]
    with Server() as server:
        server.serve(Gateway(DOCUMENT, functions, [issuer.verifier()], SETTINGS))
        headers = bearer(issuer.user_token("user", "company", groups=["a", "b"]))
        with httpx.Client(
            base_url=server.url, headers=headers, timeout=30, trust_env=False
        ) as client:
            yield client


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def answer(reply):
    return reply.status_code, reply.json()


def test_the_event_is_payload_2(http):
    headers = [("X-Twice", "1"), ("x-twice", "2"), ("Cookie", "a=1; b=2")]
    headers += [("Content-Type", "application/json; charset=utf-8")]
    event = http.post("/things/a%20b?n=1&n=2&empty=", headers=headers, content="Ж").json()
    assert event["version"] == "2.0"
    assert event["routeKey"] == "POST /things/{id}"
    assert event["rawPath"] == "/things/a b"
    assert event["pathParameters"] == {"id": "a b"}
    assert event["rawQueryString"] == "n=1&n=2&empty="
    assert event["queryStringParameters"] == {"n": "1,2", "empty": ""}
    assert event["headers"]["x-twice"] == "1,2"
    assert event["cookies"] == ["a=1", "b=2"]
    assert (event["body"], event["isBase64Encoded"]) == ("Ж", False)
    claims = event["requestContext"]["authorizer"]["jwt"]["claims"]
    assert (claims["sub"], claims["tenant_id"], claims["groups"]) == ("user", "company", "[a b]")
    assert claims["exp"].isdigit()

    assert not {"body", "queryStringParameters", "cookies"} & set(http.get("/things/1").json())


def test_a_body_arrives_whole_when_it_is_chunked_or_not_text(http):
    headers = {"Content-Type": "text/plain"}
    event = http.post("/things/1", content=iter([b"\xff\xfe", b"rest"]), headers=headers).json()
    assert event["isBase64Encoded"]
    assert base64.b64decode(event["body"]) == b"\xff\xferest"


def test_a_route_is_a_method_and_a_path_and_a_literal_path_wins(http):
    assert http.get("/things/1").headers["X-Function"] == "probe"
    assert http.get("/things/mine").headers["X-Function"] == "other"
    for method, path in [("GET", "/things"), ("PUT", "/things/1"), ("TRACE", "/things/1")]:
        assert answer(http.request(method, path)) == (404, {"message": "Not Found"})


def test_head_is_not_get_and_a_final_slash_is_not_redirected(http):
    assert http.head("/things/1").status_code == 404
    assert http.get("/things/1/").status_code == 404


def test_only_a_valid_token_of_the_routes_kind_reaches_a_function(http, issuer, stranger):
    for path, headers in [
        ("/things/1", {"Authorization": ""}),
        ("/things/1", bearer("nonsense")),
        ("/things/1", bearer(stranger.user_token("user", None))),
        ("/things/1", bearer(issuer.user_token("user", None, exp=1))),
        ("/things/1", bearer(issuer.user_token("user", None, iss="another"))),
        ("/things/1", bearer(issuer.service_token())),
        ("/internal", bearer(issuer.user_token("user", None))),
    ]:
        assert answer(http.get(path, headers=headers)) == (401, {"message": "Unauthorized"})
    without_scope = bearer(issuer.service_token(scope="other"))
    assert answer(http.get("/internal", headers=without_scope)) == (403, {"message": "Forbidden"})
    assert http.get("/internal", headers=bearer(issuer.service_token())).status_code == 200


def test_scim_gets_every_method_and_its_own_token_unchecked(http):
    headers = bearer("opaque") | {"Content-Type": "application/scim+json"}
    headers["X-Forwarded-Proto"] = "https"
    event = http.patch("/scim/v2/Users/1", content="{}", headers=headers).json()
    assert event["routeKey"] == "ANY /scim/v2/{proxy+}"
    assert event["pathParameters"] == {"proxy": "Users/1"}
    assert "authorizer" not in event["requestContext"]
    assert (base64.b64decode(event["body"]), event["isBase64Encoded"]) == (b"{}", True)
    sent = [event["headers"][name] for name in ("authorization", "x-forwarded-proto", "host")]
    assert sent == ["Bearer opaque", "http", http.base_url.netloc.decode()]

    del http.headers["Authorization"]
    assert http.delete("/scim/v2").json()["routeKey"] == "ANY /scim/v2"
    for path in ("/scim/v2x", "/scim", "/things/1%20/scim/v2"):
        assert answer(http.get(path)) == (404, {"message": "Not Found"})


def test_a_token_that_was_accepted_still_expires(http, monkeypatch):
    assert http.get("/things/1").status_code == 200
    tomorrow = time.time() + 24 * 60 * 60
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    assert http.get("/things/1").status_code == 401


def test_a_function_that_fails_is_500_and_one_that_is_late_is_503(http):
    for order in ("raise", "die"):
        reply = http.get("/things/1", headers={"X-Do": order})
        assert answer(reply) == (500, {"message": "Internal Server Error"})
    reply = http.get("/slow", headers={"X-Do": "hang"})
    assert answer(reply) == (503, {"message": "Service Unavailable"})


def test_a_request_past_the_platforms_limits_is_refused(http):
    assert http.get("/things/1", headers={"X-Long": "x" * 11_000}).status_code == 431
    for size in (7 * 1024 * 1024, LARGEST_BODY + 1):
        reply = http.post("/things/1", content=b"x" * size)
        assert answer(reply) == (413, {"message": "Request Entity Too Large"})


def test_a_request_far_past_the_limits_still_gets_the_gateways_reply(http):
    assert http.get("/things/1", headers={"X-Long": "x" * 500_000}).status_code == 431
    # No route matches, so only the gateway's own limit can refuse this, and not Lambda's.
    body = b"x" * (3 * LARGEST_BODY)
    for content in (body, iter([body])):
        reply = http.post("/nowhere", content=content, headers={"Connection": "close"})
        assert answer(reply) == (413, {"message": "Request Entity Too Large"})


@pytest.mark.parametrize(
    "rest",
    [
        b"Content-Length: many\r\n\r\n",
        b"Content-Length: -1\r\n\r\n",
        b"Content-Length: 9\r\n\r\nshort",
        b"Transfer-Encoding: chunked\r\n\r\nzz\r\n",
    ],
)
def test_a_body_that_cannot_be_read_is_400(http, rest):
    with socket.create_connection((http.base_url.host, http.base_url.port)) as connection:
        # Without a Host, the request would be refused whatever its body.
        connection.sendall(b"POST /things/1 HTTP/1.1\r\nHost: localhost\r\n" + rest)
        connection.shutdown(socket.SHUT_WR)
        assert connection.recv(1000).startswith(b"HTTP/1.1 400 ")


def test_a_url_may_have_letters_that_are_not_percent_encoded(http):
    head = "GET /things/1?search=Ёж HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n"
    with socket.create_connection((http.base_url.host, http.base_url.port)) as connection:
        connection.sendall(f"{head}Authorization: {http.headers['authorization']}\r\n\r\n".encode())
        with connection.makefile("rb") as reply:
            event = json.loads(reply.read().partition(b"\r\n\r\n")[2])
    assert event["queryStringParameters"] == {"search": "Ёж"}


def test_a_connection_is_kept_alive(http):
    def own_address():
        return http.get("/things/1").extensions["network_stream"].get_extra_info("client_addr")

    assert own_address() == own_address()


def test_each_of_many_clients_gets_its_own_answer(http):
    with ThreadPoolExecutor(40) as threads:
        paths = [f"/things/{n}" for n in range(40)]
        assert [reply.json()["rawPath"] for reply in threads.map(http.get, paths)] == paths


def test_requests_that_wait_for_one_function_do_not_hold_up_another(probe, issuer):
    waiting, released = [], threading.Event()

    def wait(event):
        waiting.append(event)
        released.wait()
        return {"statusCode": 200}

    functions = {"probe": probe(), "other": probe("other"), "slow": SimpleNamespace(invoke=wait)}
    functions["scim"] = functions["console"] = functions["other"]
    headers = bearer(issuer.user_token("user", None))
    with (
        Server() as server,
        httpx.Client(base_url=server.url, headers=headers, timeout=30, trust_env=False) as http,
        ThreadPoolExecutor(60) as threads,
    ):
        server.serve(Gateway(DOCUMENT, functions, [issuer.verifier()], SETTINGS))
        replies = threads.map(http.get, ["/slow"] * 60)
        try:
            eventually(lambda: len(waiting) == 60)
            assert http.get("/things/1").status_code == 200
        finally:
            released.set()
        assert {reply.status_code for reply in replies} == {200}


def test_the_swagger_page_needs_no_token_and_no_other_host(http):
    del http.headers["Authorization"]
    assert http.get("/openapi.json").json() == DOCUMENT
    page = http.get("/", follow_redirects=True).text
    assert "//" not in page
    assert "validatorUrl: null" in page
    for asset in ("/docs/swagger-ui-bundle.min.js", "/docs/swagger-ui.min.css"):
        assert asset in page
        assert "swagger-ui" in http.get(asset).text
