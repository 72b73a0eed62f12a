import csv

from playwright.sync_api import expect

from tests.browser.steps import follow, pick, press


def test_a_review_is_opened_worked_through_and_closed(signed_in, check_page):
    manager = signed_in("Maria Keller", path="/console/reviews", dark=True)
    check_page(manager)
    follow(manager, "Open a review")
    manager.get_by_label("Name of the review").fill("Spring check")
    pick(manager, "Place", "North Park")
    pick(manager, "Reviewers", "Pavel Orlov")
    check_page(manager)
    press(manager, "Continue")
    press(manager, "Open the review")
    expect(manager.get_by_role("heading", name="Spring check")).to_be_visible()

    path = "/console/reviews/" + manager.url.rpartition("/")[2]
    reviewer = signed_in("Pavel Orlov", path=f"{path}?decision=undecided", phone=True)
    rows = reviewer.get_by_role("row").filter(has=reviewer.get_by_role("button", name="Keep"))
    rows.nth(0).get_by_role("checkbox").check()
    # The last press stands, the row stays although it is now decided, and so do focus and ticks.
    for verdict in ("Keep", "Revoke", "Keep"):
        rows.nth(2).get_by_role("button", name=verdict).press("Enter")
        expect(rows.nth(2).get_by_role("button", name=verdict, pressed=True)).to_be_focused()
    expect(reviewer.get_by_text("Keep: 1 · Revoke: 0")).to_be_visible()
    rows.nth(1).get_by_role("checkbox").check()
    reviewer.get_by_label("Comment").fill("Still selling there")
    rows.nth(1).get_by_role("button", name="Revoke").click()
    expect(rows.nth(1)).to_contain_text("Still selling there")
    check_page(reviewer)
    press(reviewer, "Keep selected")
    expect(reviewer.get_by_text("Keep: 3 · Revoke: 0")).to_be_visible()

    follow(manager, "Close the review")
    check_page(manager)
    press(manager, "Close the review")
    expect(manager.get_by_text("Left undecided").first).to_be_visible()
    check_page(manager)
    with manager.expect_download() as download:
        manager.get_by_role("link", name="Download evidence").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        kept = [row["Comment"] for row in csv.DictReader(file) if row["Outcome"] == "Kept"]
    assert sorted(kept) == ["", "Still selling there", "Still selling there"]

    # The reviewer's page is out of date, and must not pretend that a press was recorded.
    rows.first.get_by_role("button", name="Revoke").click()
    expect(reviewer.get_by_role("alert")).to_have_text("This review is closed.")


def test_a_manager_lets_a_person_ask_and_ends_it_in_russian(signed_in, check_page):
    page = signed_in("Maria Keller", path="/console/eligibilities", language="ru", phone=True)
    check_page(page)
    follow(page, "Дать право на запрос")
    pick(page, "Роль", "Lawyer")
    pick(page, "Где", "North Park")
    page.get_by_role("combobox", name="Сотрудник").fill("Grace Okafor")
    page.get_by_label("8 часов").first.check()
    check_page(page)
    press(page, "Продолжить")
    expect(page.get_by_text("Grace Okafor может запросить роль")).to_be_visible()
    press(page, "Дать право")
    check_page(page)
    follow(page, "Прекратить")
    press(page, "Прекратить")
    expect(page.get_by_text("Прекращено", exact=True)).to_be_visible()
