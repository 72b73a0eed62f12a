"""Steps that most journeys take."""

import re


def press(page, name, *, exact=True):
    leave_by(page.get_by_role("main").get_by_role("button", name=name, exact=exact))


def follow(page, name):
    leave_by(page.get_by_role("main").get_by_role("link", name=name, exact=True))


def leave_by(control):
    """Clicks what leads to another page. Both pages have run their script when it matters.

    Waiting for a navigation would not do, since a form changes its own address as it is sent.
    """
    control.wait_for()
    control.page.wait_for_load_state()
    with control.page.expect_event("load"):
        control.click()


def pick(page, label, name):
    """Types most of the name into a picker, and takes its suggestion."""
    page.get_by_role("combobox", name=label).fill(name[:-1])
    page.get_by_role("option", name=re.compile(f"^{name}")).first.click()
