"""Signing in and out, on the local stack's page."""

from playwright.sync_api import expect

PEOPLE = "/console/people?search=Carter"


def test_a_person_signs_in_comes_back_to_their_page_after_the_session_ends_and_signs_out(
    visitor, check_page
):
    page = visitor()
    maria = page.get_by_role("button", name="Maria Keller")
    page.goto(PEOPLE)
    check_page(page)
    maria.click()
    # The first page learns the browser's zone, and loads again.
    expect(page.get_by_role("contentinfo")).to_contain_text("Europe/Moscow")
    expect(page).to_have_url(PEOPLE)
    expect(page.get_by_role("main")).to_contain_text("Sam Carter")
    check_page(page)
    assert page.evaluate("document.cookie") == ""

    # A form's request cannot be redirected to the provider, so this takes another way than a link.
    page.context.clear_cookies(name="pin_session")
    page.get_by_role("searchbox").fill("Haddad")
    page.get_by_role("searchbox").press("Enter")
    maria.click()
    expect(page.get_by_role("searchbox")).to_have_value("Haddad")
    expect(page.get_by_role("main")).to_contain_text("Omar Haddad")

    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", name="You have signed out")).to_be_visible()
    check_page(page)
    page.goto(PEOPLE)
    expect(maria).to_be_visible()


def test_the_local_page_finds_anyone_in_russian_on_a_phone(visitor, check_page):
    page = visitor(language="ru", phone=True, dark=True)
    page.goto("/console")
    page.get_by_role("searchbox").fill("doyle")
    page.get_by_role("button", name="Найти").click()

    expect(page.get_by_role("button", name="Liam Doyle")).to_contain_text("Заблокирован")
    check_page(page)
