"""A form keeps what was typed, whatever comes between filling it in and sending it."""

from playwright.sync_api import expect

from tests.browser.checks import allow_status
from tests.browser.steps import follow, leave_by, press


def test_hr_invites_a_person_with_script_turned_off(signed_in, check_page):
    page = signed_in("Grace Okafor", path="/console/people", script=False)
    follow(page, "Invite")
    page.get_by_label("Full name").fill("Nora Plain")
    page.get_by_label("E-mail").fill("nora")
    press(page, "Continue")
    expect(page.get_by_label("E-mail")).to_have_attribute("aria-invalid", "true")
    page.get_by_label("E-mail").fill("nora.plain@example.com")
    press(page, "Continue")
    press(page, "Invite")

    expect(page.get_by_role("heading", name="Nora Plain")).to_be_visible()
    # Only a script can tell the console the browser's zone.
    expect(page.get_by_role("contentinfo")).to_contain_text("UTC")
    check_page(page)


def test_an_administrator_picks_a_company_and_gets_a_form_through_every_mishap(
    stack, visitor, check_page
):
    page = visitor(zone="UTC")
    page.goto("/console")
    press(page, "Runs the platform", exact=False)
    check_page(page)
    press(page, "Work here")
    expect(page.get_by_role("status")).to_contain_text("You are now working in")

    page.goto("/console/people/invite")
    page.get_by_label("Full name").fill("Ivo Steady")
    for language in ("Русский", "English"):
        leave_by(page.get_by_role("link", name=language))
    expect(page.get_by_label("Full name")).to_have_value("Ivo Steady")

    page.get_by_label("E-mail").fill("ivo.steady@example.com")
    press(page, "Continue")
    page.go_back()
    expect(page.get_by_label("E-mail")).to_have_value("ivo.steady@example.com")

    page.context.clear_cookies(name="pin_session")
    press(page, "Continue")
    press(page, "Runs the platform", exact=False)
    press(page, "Work here")
    expect(page.get_by_label("E-mail")).to_have_value("ivo.steady@example.com")
    press(page, "Continue")

    allow_status(page, 503)
    with stack.functions["manage_directory"].frozen():
        press(page, "Invite")
    expect(page.get_by_role("heading", name="The service is not answering")).to_be_visible()
    check_page(page)
    press(page, "Try again")
    expect(page.get_by_role("heading", name="Ivo Steady")).to_be_visible()
