from datetime import UTC, datetime, timedelta

from tests.browser.steps import follow, leave_by, press


def test_a_manager_takes_a_person_from_invitation_to_erasure(signed_in, check_page):
    page = signed_in("Maria Keller", path="/console/people", dark=True)
    check_page(page)
    follow(page, "Invite")
    page.get_by_label("Full name").fill("Wanda Passing")
    page.get_by_role("combobox", name="First role").fill("Marketing")
    page.get_by_role("option", name="Marketing").click()
    page.get_by_label("Last day").fill(str(datetime.now(UTC).date() + timedelta(days=15)))
    check_page(page)
    press(page, "Continue")
    press(page, "Invite")

    # The bar runs from the line of "now" to the line of the block.
    page.get_by_text("Stops with the block").wait_for()
    check_page(page)
    own = page.url
    bar, now, block = (
        page.locator(f"tbody {part}").bounding_box()
        for part in ("rect.current", "line.now", "line.block")
    )
    assert abs(bar["x"] - now["x"]) < 2
    assert abs(bar["x"] + bar["width"] - block["x"]) < 2
    assert bar["width"] > 50

    page.get_by_role("checkbox", name="Marketing, Whole company").check()
    press(page, "Revoke")
    page.wait_for_url("**/access/revoke?*")
    page.get_by_role("main").get_by_text("Wanda Passing").first.wait_for()

    page.goto(own)
    follow(page, "Offboard")
    page.get_by_role("row", name="Marketing").wait_for()
    check_page(page)
    press(page, "Offboard")
    page.wait_for_url("**/access/delivery?*")

    page.goto(own)
    follow(page, "Erase personal details")
    page.get_by_label("I understand").check()
    check_page(page)
    press(page, "Erase")
    page.get_by_role("heading", name="Erased user").wait_for()


def test_a_manager_on_a_phone_finds_who_had_access_on_a_past_day(signed_in, check_page):
    page = signed_in("Maria Keller", path="/console/projects", language="ru", phone=True)
    check_page(page)
    follow(page, "Market Square")
    page.get_by_label("На прошедший день").fill(str(datetime.now(UTC).date() - timedelta(days=33)))
    press(page, "Найти")

    cover = page.get_by_role("row").filter(has_text="Covers for the sales lead's holiday")
    cover.get_by_text("Выдан здесь").wait_for()
    check_page(page)
    leave_by(cover.get_by_role("link", name="Aisha Rahman"))
    follow(page, "Всё время")
    page.wait_for_url("**span=all")
    page.get_by_role("row").filter(has_text="Market Square").get_by_text("Закончился").wait_for()
    check_page(page)
