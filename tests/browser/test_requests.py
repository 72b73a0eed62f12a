"""An employee asks for access, a manager gives less, and the employee gives it up."""

from playwright.sync_api import expect

from tests.browser.steps import follow, leave_by, press


def test_access_is_asked_for_approved_and_given_up(signed_in, check_page):
    employee = signed_in("Carla Mendes", path="/console/requests/new", phone=True)
    check_page(employee)
    leave_by(employee.get_by_role("row").filter(has_text="North Park").get_by_role("link"))
    employee.get_by_role("combobox", name="Place").fill("cedar")
    employee.get_by_role("option", name="Cedar Heights").click()
    employee.get_by_label("30 days").check()
    press(employee, "Continue")
    expect(employee.get_by_label("Reason")).to_be_focused()
    check_page(employee)
    employee.get_by_label("Reason").fill("To help at the open day")
    press(employee, "Continue")
    press(employee, "Send request")
    expect(employee.get_by_role("status")).to_contain_text("Your request has been sent.")

    manager = signed_in("Ingrid Solberg", path="/console/requests", language="ru", dark=True)
    row = manager.get_by_role("row").filter(has_text="Carla Mendes")
    expect(row).to_contain_text("To help at the open day")
    check_page(manager)
    leave_by(row.get_by_role("link", name="Рассмотреть"))
    check_page(manager)
    follow(manager, "Другой срок или комментарий")
    manager.get_by_label("Неделя").check()
    press(manager, "Продолжить")
    press(manager, "Одобрить")
    expect(manager.get_by_text("Запрос одобрен.")).to_be_visible()

    employee.goto("/console/notices")
    check_page(employee)
    notice = employee.get_by_role("listitem").filter(has_text="Your request was approved")
    leave_by(notice.get_by_role("button", name="Open"))
    expect(employee.get_by_text("The approver gave less time")).to_be_visible()

    employee.goto("/console/my-access")
    access = employee.get_by_role("row").filter(has_text="Cedar Heights")
    access = access.filter(has_text="Sales")
    expect(access).to_contain_text("7 days left")
    check_page(employee)
    leave_by(access.get_by_role("link", name="Give up"))
    expect(employee.get_by_text("crm.deals.write")).to_be_visible()
    check_page(employee)
    press(employee, "Give up access")
    expect(employee.get_by_role("status")).to_have_text("You have given up the access.")
    expect(access).to_have_count(0)
