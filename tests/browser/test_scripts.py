"""What the page's script adds to every list and form."""

import csv
import io

from playwright.sync_api import expect

from tests.browser.checks import allow_status


def test_an_auditor_searches_the_log_by_keyboard_alone(signed_in, check_page):
    page = signed_in("Edith Clarke", path="/console/audit", zone="UTC")
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the content")).to_be_focused()
    for key in "Enter", "Tab", "Tab":
        page.keyboard.press(key)
    person = page.get_by_role("combobox", name="Person")
    expect(person).to_be_focused()

    page.keyboard.type("ARKER")
    expect(page.get_by_role("option", name="Nothing matches")).to_be_visible()
    person.fill("ben fos")
    expect(page.get_by_role("option", name="Ben Foster")).to_be_visible()
    check_page(page)
    page.keyboard.press("Escape")
    expect(page.get_by_role("listbox")).to_have_count(0)
    page.keyboard.press("ArrowDown")
    expect(page.get_by_role("option", name="Ben Foster", selected=True)).to_be_visible()
    page.keyboard.press("Enter")
    expect(person).to_have_value("Ben Foster")
    page.keyboard.press("Enter")

    page.wait_for_url(lambda url: "user=Ben+Foster" in url)
    assert "role=" not in page.url
    expect(page.get_by_role("cell", name="Person offboarded")).to_be_visible()


def test_times_follow_the_browsers_zone_and_a_phone_has_the_menu(signed_in, check_page):
    page = signed_in("Maria Keller", zone="Asia/Vladivostok", language="ru", phone=True, dark=True)

    expect(page.get_by_text("Часовой пояс: Asia/Vladivostok")).to_be_visible()
    check_page(page)
    page.get_by_role("button", name="Меню").tap()
    check_page(page)
    with page.expect_event("load"):
        page.get_by_role("link", name="Журнал аудита").tap()
    page.get_by_role("link", name="English").tap()
    expect(page.get_by_role("heading", name="Audit log")).to_be_visible()


def test_a_download_is_saved_whole_or_not_at_all(signed_in):
    page = signed_in("Edith Clarke", path="/console/audit", zone="UTC")
    allow_status(page, 503)
    second_part = {"status": 503}

    def in_two_parts(route):
        """The sample company's log fits in one part, so this adds a second."""
        if "part=" in route.request.url:
            return route.fulfill(**second_part)
        real = route.fetch()
        onward = {"link": '</console/audit/download?part=2>; rel="next"'}
        return route.fulfill(response=real, headers=real.headers | onward)

    page.route("**/audit/download*", in_two_parts)
    saved = []
    page.on("download", lambda download: saved.append(download))
    page.get_by_role("link", name="Download").click()
    expect(page.get_by_role("alert")).to_contain_text("nothing was saved")

    second_part = {"body": "last,row\r\n", "headers": {"content-disposition": 'filename="a.csv"'}}
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    rows = list(csv.reader(io.StringIO(download.value.path().read_text("utf-8-sig"))))
    assert (rows[0][0], rows[-1], len(saved)) == ("When", ["last", "row"], 1)
    assert len(rows) > 100
