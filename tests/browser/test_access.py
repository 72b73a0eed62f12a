"""A manager grants access, extends it and revokes it, and watches the revoke take effect."""

from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode

from playwright.sync_api import expect

from tests.browser.steps import pick, press


def test_a_regional_manager_grants_extends_and_revokes(signed_in, check_page):
    page = signed_in("Ingrid Solberg", path="/console/access/grant", zone="UTC", dark=True)
    for name in ("Sofia Marino", "Zofia Nowak"):
        pick(page, "People", name)
    pick(page, "Role", "Lawyer")
    pick(page, "Place", "Cedar Heights")
    page.get_by_label("8 hours").check()
    check_page(page)
    press(page, "Continue")
    expect(page.get_by_text("They also have this role in a place above")).to_be_visible()
    check_page(page)
    press(page, "Grant access")

    def tick_both():
        for name in ("Sofia Marino", "Zofia Nowak"):
            page.get_by_role("checkbox", name=f"{name}, Lawyer, Cedar Heights").check()

    tick_both()
    check_page(page)
    press(page, "Change the end")
    page.get_by_role("radio", name="A day", exact=True).check()
    press(page, "Continue")
    check_page(page)
    press(page, "Change the end")
    expect(page.get_by_text("32 hours left")).to_have_count(2)

    tick_both()
    page.set_viewport_size({"width": 375, "height": 740})
    press(page, "Revoke")
    expect(page.locator("section", has_text="Sofia Marino")).to_contain_text("Nothing is lost")
    expect(page.locator("section", has_text="Zofia Nowak")).to_contain_text("No other access")
    check_page(page)
    press(page, "Revoke all 2")
    expect(page.locator("[aria-live] [data-settled]")).to_be_visible()
    expect(page.locator("[aria-live]")).to_contain_text("1 of 1 service has confirmed")
    check_page(page)


def test_waiting_for_the_services_comes_to_an_end(signed_in):
    page = signed_in("Ingrid Solberg", path="/console/access/scheduled", zone="UTC")
    polls = []

    def answer(route):
        polls.append(route.request.url)
        route.fulfill(body=f"<h2>Answer {len(polls)}</h2>", content_type="text/html")

    page.route(lambda url: "/delivery?after=" in url, answer)
    page.add_init_script("const wait = setTimeout; window.setTimeout = (then) => wait(then)")
    # Nothing is confirmed for an instant that is still to come.
    after = (datetime.now(UTC) + timedelta(hours=1)).isoformat()
    page.goto(f"/console/access/delivery?{urlencode({'back': '/console', 'after': after})}")

    expect(page.locator("[aria-live]")).to_have_text("Answer 30")
    expect(page.get_by_role("link", name="Check again")).to_be_visible()
    assert len(polls) == 30
