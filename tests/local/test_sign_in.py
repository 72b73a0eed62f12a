"""The local stack's OpenID provider, and the console signing in at it through the gateway."""

import re
from urllib.parse import parse_qsl, urlsplit
from uuid import uuid4

import httpx
import pytest

from pin_identity.local import sample
from pin_identity.local.stack import Stack
from pin_identity.runtime.settings import SettingsError

AUTHORIZE, TOKEN = "/local-sign-in/authorize", "/local-sign-in/token"
# The pair that RFC 7636 gives as its example.
VERIFIER = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk"
CHALLENGE = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM"


@pytest.fixture
def http(stack):
    with httpx.Client(base_url=stack.info["apiUrl"], timeout=35, trust_env=False) as client:
        yield client


@pytest.fixture
def asked(stack):
    """What the console puts in the query when it sends someone to sign in."""
    return {
        "response_type": "code",
        "client_id": "pin-identity-console",
        "redirect_uri": f"{stack.console_url}/callback",
        "code_challenge": CHALLENGE,
        "code_challenge_method": "S256",
    }


def code_in(reply):
    return dict(parse_qsl(urlsplit(reply.headers["location"]).query))["code"]


def test_a_code_gives_tokens_once_and_only_with_its_verifier_and_redirect_uri(http, asked):
    def new_code():
        return code_in(http.post(AUTHORIZE, params=asked, data={"user": sample.SELLER}))

    def exchange(code, **changes):
        form = {"grant_type": "authorization_code", "code": code, "code_verifier": VERIFIER}
        return http.post(TOKEN, data=form | {"redirect_uri": asked["redirect_uri"]} | changes)

    def me(token):
        return http.get("/api/v1/me", headers={"Authorization": f"Bearer {token}"})

    tokens = exchange(used := new_code()).json()
    assert sample.SELLER in me(tokens["access_token"]).text
    assert me(tokens["id_token"]).status_code == 401

    for refused in (
        exchange(used),
        exchange(guessed_at := new_code(), code_verifier=CHALLENGE),
        exchange(guessed_at),
        exchange(new_code(), redirect_uri="https://example.com/console/callback"),
    ):
        assert (refused.status_code, refused.json()) == (400, {"error": "invalid_grant"})


def test_only_the_local_console_gets_a_code_and_only_for_a_person_who_exists(http, asked):
    def pick(user=sample.SELLER, headers=None, **changes):
        reply = http.post(AUTHORIZE, params=asked | changes, data={"user": user}, headers=headers)
        return reply.status_code

    assert pick() == 303
    assert pick(redirect_uri="https://example.com/console/callback") == 400
    assert pick(client_id="another") == 400
    assert pick(code_challenge="") == pick(code_challenge_method="plain") == 400
    assert pick(user=str(uuid4())) == pick(user="Sam") == 400
    assert pick(headers={"Origin": "https://example.com"}) == 403
    assert pick(headers={"Host": "example.com"}) == 421


def test_the_console_signs_in_with_cookies_and_logs_no_code_or_query(stack, http):
    by_name = http.get("/console/people?search=Carter", headers={"Host": "localhost:1"})
    assert by_name.headers["location"] == f"{stack.console_url}/people?search=Carter"

    at_provider = http.get(by_name.headers["location"]).headers["location"]
    offered = http.get(f"{at_provider}&search=manager@example.com").text
    assert sample.MANAGER in re.findall(r'name="user" value="(.+?)"', offered)
    picked = http.post(at_provider, data={"user": sample.MANAGER})
    back = http.get(picked.headers["location"])

    # One reply sets a cookie and deletes another, so the gateway must keep the two apart.
    changed = {cookie.partition("=")[0] for cookie in back.headers.get_list("set-cookie")}
    assert changed == {"pin_session", "pin_sign_ins"}
    assert back.headers["location"] == "/console/people?search=Carter"
    assert "Sam Carter" in http.get(back.headers["location"]).text
    log = stack.data_dir.log.read_text()
    assert "GET /console/callback" in log
    for private in (code_in(picked), http.cookies["pin_session"], "Carter"):
        assert private not in log


@pytest.mark.parametrize(
    ("given", "missing"),
    [
        (["PIN_CONSOLE_CLIENT_ID"], "PIN_CONSOLE_ISSUER"),
        (["PIN_CONSOLE_ISSUER"], "PIN_CONSOLE_CLIENT_ID"),
        (["PIN_CONSOLE_ISSUER", "PIN_CONSOLE_CLIENT_ID"], "PIN_JWT_JWKS"),
    ],
)
def test_half_the_settings_for_another_provider_stop_the_start(tmp_path, given, missing):
    with pytest.raises(SettingsError, match=f"needs {missing}"):
        Stack(tmp_path, environment=dict.fromkeys(given, "https://id.example.com"))
