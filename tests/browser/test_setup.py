"""A company's manager keeps its roles, teams and SCIM tokens."""

import re

from tests.browser.steps import follow, pick, press


def test_a_manager_makes_a_role_and_gives_it_to_a_new_team(signed_in, check_page):
    page = signed_in("Maria Keller", path="/console/roles/new")
    page.get_by_label("Role name").fill("Show flat host")
    page.get_by_label("Code").fill("show-flat-host")
    page.get_by_label("Permissions").fill("flats.open, flats.book")
    check_page(page)
    press(page, "Create the role")
    follow(page, "Change the policy")
    page.get_by_label("30 days").check()
    check_page(page)
    press(page, "Continue")
    press(page, "Save the policy")
    page.get_by_text("The policy is saved.").wait_for()
    check_page(page)

    page.goto("/console/teams/new")
    page.get_by_label("Team name").fill("Open day")
    press(page, "Create the team")
    follow(page, "Access")
    follow(page, "Grant access")
    pick(page, "Role", "Show flat host")
    pick(page, "Place", "Whole company")
    page.get_by_label("A week").check()
    press(page, "Continue")
    press(page, "Grant access")
    page.get_by_text("7 days left").wait_for()
    check_page(page)

    follow(page, "Members")
    follow(page, "Add people")
    pick(page, "People", "Felix Wagner")
    press(page, "Continue")
    press(page, "Add to the team")
    page.get_by_role("checkbox", name="Felix Wagner").check()
    check_page(page)
    press(page, "Remove from the team")
    page.get_by_text("flats.book").wait_for()
    check_page(page)
    press(page, "Remove from the team")
    follow(page, "Done")
    page.get_by_text("Nobody is in this team").wait_for()


def test_a_new_token_is_copied_on_a_phone(signed_in, check_page):
    page = signed_in(
        "Maria Keller", path="/console/scim-tokens/new", language="ru", phone=True, dark=True
    )
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_label("Название токена").fill("Okta")
    press(page, "Создать токен")
    page.get_by_role("button", name="Скопировать токен").click()
    page.get_by_role("button", name="Скопировано").wait_for()
    check_page(page)

    secret = page.get_by_text(re.compile("^pinscim_")).inner_text()
    assert page.evaluate("navigator.clipboard.readText()") == secret
    follow(page, "Токен сохранён")
    page.get_by_text("Okta", exact=True).wait_for()
    check_page(page)
    assert secret not in page.content()
