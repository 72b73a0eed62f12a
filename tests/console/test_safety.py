"""What holds for every page, whatever it shows."""

import time
from dataclasses import replace

import pytest
from starlette.requests import Request
from starlette.responses import Response

from pin_identity.console import addresses, calls
from pin_identity.console.cookies import LANGUAGE, SESSION, ZONE, Cookies
from pin_identity.console.provider import Tokens
from pin_identity.console.session import Session, TokenTooLong
from tests.console.tab import SETTINGS, session_cookies


def jar(cookies, settings=SETTINGS):
    header = "; ".join(f"{name}={value}" for name, value in cookies.items())
    return Cookies(settings, Request({"type": "http", "headers": [(b"cookie", header.encode())]}))


@pytest.mark.parametrize(
    "address",
    [
        "https://example.com/console",
        "//example.com/console",
        "/console@example.com",
        "/console/\\example.com",
        "/console/\r\nSet-Cookie: a=b",
        "/console/../api/v1/me",
        "/console/%2e%2e/%2E%2E//example.com",
        "/consoles",
        "javascript:alert(1)",
    ],
)
def test_no_address_outside_the_console_is_followed(address):
    assert addresses.own(address) == "/console"


@pytest.mark.parametrize("length", [*range(100, 148, 16), 4000])
def test_a_session_of_any_length_is_read_back(length):
    session = Session(Tokens("t" * length, time.time(), "refresh"))
    cookies = session_cookies(session)

    assert Session.read(jar(cookies)) == session
    assert max(len(name + value) for name, value in cookies.items()) < 4000
    assert "ttt" * 5 not in str(cookies)


def test_a_session_gives_up_its_refresh_token_before_it_outgrows_the_headers():
    cookies = session_cookies(Session(Tokens("t" * 3000, time.time(), "r" * 3000)))

    assert Session.read(jar(cookies)).tokens.refresh is None
    with pytest.raises(TokenTooLong):
        session_cookies(Session(Tokens("t" * 6000, time.time(), None)))


def test_a_cookie_that_is_changed_moved_old_or_from_another_deployment_is_not_read():
    tokens = Tokens("token", time.time(), None)
    [value] = session_cookies(Session(tokens)).values()
    elsewhere = replace(SETTINGS, session_secret="another")

    assert Session.read(jar({SESSION.name: value}))
    assert Session.read(jar({SESSION.name: value[:50] + value[54:]})) is None
    assert Session.read(jar({SESSION.name: "не то"})) is None
    assert Session.read(jar({SESSION.name: value}, elsewhere)) is None
    assert jar({ZONE.name: value}).read(ZONE) is None
    assert Session.read(jar(session_cookies(Session(tokens, time.time() - 13 * 3600)))) is None


def test_cookies_are_hidden_from_scripts_and_other_sites():
    cookies, response = jar({}, replace(SETTINGS, origin="https://id.example.com")), Response()
    cookies.write(LANGUAGE, "ru")
    cookies.save(response)

    attributes = set(response.headers["set-cookie"].split("; "))
    assert {"HttpOnly", "SameSite=lax", "Secure", "Path=/console"} <= attributes


def test_every_answer_has_the_policy_and_errors_are_pages(company, tab):
    page = tab(company.manager)

    for path, query, status in ("", {}, 200), ("/none", {}, 404), ("/audit", {"cursor": "x"}, 400):
        headers = page.open(path, status=status, **query).response.headers
        assert headers["content-security-policy"].startswith(
            "default-src 'none'; script-src 'self';"
        )
        assert headers["cache-control"] == "no-store"
        assert page.title
    page.request("POST", "/console/companies", "a=" + "x" * 1_000_000, status=413)


def test_a_forged_form_changes_nothing(service, company, tab):
    page = tab(service.admin).open("/companies")
    cookies = dict(page.cookies)

    for csrf in None, "", "wrong", "не тот":
        assert "Nothing was changed" in page.press("Work here", csrf=csrf, status=403).errors[""]
    form = f"csrf={page.value('csrf')}&company={company.id}"
    other_site = {"origin": "https://example.com"}
    page.request("POST", "/console/companies", form, headers=other_site, status=403)
    page.request("POST", "/console/sign-out", "", status=403)
    assert page.cookies == cookies

    assert page.request("POST", "/console/companies", form).title == "Overview"
    # A form that was opened for one company is not taken for the next.
    page.request("POST", "/console/companies", form, status=403)


def test_when_the_api_is_down_a_page_says_so_and_offers_to_retry(service, company, api, tab):
    page, admin = tab(company.manager), tab(service.admin).open("/companies")
    api.is_down = True

    assert (
        page.open("/people", search="example", status=503).title == "The service is not answering"
    )
    assert "Trying again is safe" in admin.press("Work here", status=503).text

    api.is_down = False
    assert page.follow("Try again").value("search") == "example"
    assert "You are now working in" in admin.press("Try again").text


def test_a_blocked_person_gets_no_page(company, tab):
    page = tab(company.employee).open()
    company.manager.patch(f"/companies/my/users/{company.employee.id}", {"status": "Blocked"}).ok()

    assert page.open(status=403).title == "You have no access here"


def test_the_language_and_the_zone_are_remembered(company, tab):
    page = tab(company.manager, "ru-RU").open("/people", search="example")
    assert page.title == "Сотрудники"

    assert (page.follow("English").title, page.value("search")) == ("People", "example")
    assert page.open("/language/ru", next="https://example.com").title == "Обзор"

    script = {"x-from-script": "1"}
    page.request("GET", "/console/zone?name=Asia/Tokyo", headers=script, status=204)
    page.request("GET", "/console/zone?name=../etc", headers=script, status=400)
    page.request("GET", "/console/zone?name=Europe/Paris", status=404)
    assert "Asia/Tokyo" in page.open().page.footer.text


def test_a_page_gives_up_before_the_gateway_would(company, api, tab, monkeypatch):
    page = tab(company.manager).open()
    waits = [call.extensions["timeout"]["read"] for call in api.calls]
    assert calls.PAGE_SECONDS > waits[0] > waits[-1] > 0

    monkeypatch.setattr(calls, "PAGE_SECONDS", 0)
    assert page.open(status=503).title == "The service is not answering"


def test_names_that_the_service_chose_are_in_the_readers_language(company, tab):
    leaver = f"/companies/my/users/{company.employee.id}"
    company.manager.patch(leaver, {"status": "Archived"}).ok()
    company.manager.post(f"{leaver}/erase", {}).ok()
    english, russian = tab(company.manager), tab(company.manager, "ru")

    for path in "/roles", "/access", "/audit", "/my-access", f"/people/{company.manager.id}":
        assert "Developer manager" in english.open(path).text
        assert "Менеджер" not in english.text
        assert "Менеджер застройщика" in russian.open(path).text
    for path in "/people", "/audit":
        assert "Данные стёрты" in russian.open(path).text
        assert "Erased" not in russian.text
