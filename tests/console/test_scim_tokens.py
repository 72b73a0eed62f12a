import logging

from tests.scim.provider import Provider, new_token
from tests.service.steps import listed

MARKUP = "<u>Entra</u> ID"


def test_a_token_is_shown_once_and_works_until_it_is_revoked(company, tab, caplog):
    caplog.set_level(logging.DEBUG)
    page = tab(company.manager).open("/scim-tokens").follow("New token")
    assert list(page.press("Create the token").errors) == ["name"]
    page.press("Create the token", name=MARKUP)
    address, secret = (code.text for code in page.page.select(".to-copy code"))
    assert address == "http://127.0.0.1/scim/v2"
    assert page.response.text.count(secret) == 1
    assert secret not in f"{page.response.headers} {caplog.text}"
    assert "set-cookie" not in page.response.headers

    assert page.send_again().title == "The token cannot be shown again"
    assert len(listed(company.manager, "/scim-tokens")) == 1
    assert "Never used" in page.follow("I have saved it").rows[0]

    provider = Provider(company)
    provider.token = secret
    provider.get("/Users").ok()
    (row,) = page.press("Find", search="entra").rows
    assert (row.startswith(MARKUP), "just now" in row) == (True, True)

    assert page.follow("Revoke").press("Revoke the token").send_again().rows == []
    assert provider.get("/Users").status == 401
    assert "Revoked" in page.open("/scim-tokens?status=Revoked").rows[0]


def test_a_token_whose_sponsor_has_lapsed_is_taken_over(company, tab):
    sponsor = company.add_manager()
    token = new_token(sponsor)["tokenId"]
    company.manager.revoke(sponsor.management).ok()
    reader = company.add_role("reader", ["identity.role-assignments.read"])
    company.manager.grant(company.employee, reader).ok()

    page = tab(company.employee).open().follow("SCIM tokens")
    assert "Needs a new sponsor" in page.rows[0]
    assert not page.page.main.select("a.button")
    page.open("/scim-tokens/new", status=403)

    page = tab(company.manager, "ru")
    for path in ("", "/new", f"/{token}/adopt", f"/{token}/revoke"):
        assert "the" not in page.open(f"/scim-tokens{path}").text.split()

    page = (
        tab(company.manager)
        .open("/scim-tokens")
        .follow("Become the sponsor")
        .press("Become the sponsor")
    )
    assert "Needs a new sponsor" not in page.send_again().text
    assert company.manager.get(f"/scim-tokens/{token}")["sponsorUserId"] == company.manager.id
