"""Steps that most journeys take."""

import re


def press(page, name, *, exact=True):
    """Presses a button that leads to another page, and waits for that page and its script."""
    with page.expect_navigation():
        page.get_by_role("main").get_by_role("button", name=name, exact=exact).click()


def follow(page, name):
    with page.expect_navigation():
        page.get_by_role("main").get_by_role("link", name=name, exact=True).click()


def pick(page, label, name):
    """Types most of the name into a picker, and takes its suggestion."""
    page.get_by_role("combobox", name=label).fill(name[:-1])
    page.get_by_role("option", name=re.compile(f"^{name}")).first.click()
