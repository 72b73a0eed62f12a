"""The console in Chromium. Every test in this folder gets the marker `console`."""

from pathlib import Path

import pytest

from pin_identity.console.settings import ROOT
from pin_identity.local import sample_service
from pin_identity.local.stack import Stack

# Playwright is imported inside the fixtures, so that only a run of these tests waits for it.


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker("console")


@pytest.fixture(scope="session")
def stack(tmp_path_factory):
    """The whole sample company. The tests share it, so none may change what another reads."""
    with (
        Stack(tmp_path_factory.mktemp("stack"), environment={}, whole_sample=True) as running,
        sample_service.running(running),
    ):
        yield running


@pytest.fixture(scope="package")
def browser():
    from playwright.sync_api import expect

    from tools.chromium import chromium

    # A page may wait for several cold starts, which on a busy machine outlast the default of 5 s.
    expect.set_options(timeout=30_000)
    with chromium() as running:
        yield running


@pytest.fixture
def visitor(stack, browser):
    """Opens a blank page where nobody is signed in. It takes the options of `new_page`.

    The test fails if the page logs an error, breaks its security policy or asks another origin for
    anything. `checks.allow_status` excuses an error status that the test expects.
    """
    from tests.browser.checks import faults_of, watch
    from tools.chromium import new_page

    pages = []

    def open_page(**options):
        pages.append(page := new_page(browser, stack.info["apiUrl"], **options))
        watch(page, stack.info["apiUrl"])
        return page

    yield open_page
    for page in pages:
        page.context.close()
    assert [fault for page in pages for fault in faults_of(page)] == []


@pytest.fixture
def signed_in(visitor):
    """`signed_in("Maria Keller")` is a visitor's page at `path`, signed in as that person.

    The options are language="en", zone="Europe/Moscow", phone=False, dark=False and script=True.
    """
    from tools.chromium import sign_in

    def open_page(name, *, path=ROOT, **options):
        page = visitor(**options)
        sign_in(page, name, path)
        return page

    return open_page


@pytest.fixture
def check_page():
    from tests.browser.checks import check_page

    return check_page
