"""The console in Chromium. Every test in this folder gets the marker `console`."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from pin_identity.console.settings import ROOT
from pin_identity.local import sample, sample_service
from pin_identity.local.stack import Stack

# Playwright is imported inside the fixtures, so that only a run of these tests waits for it.

# These only end a test that hangs, so they leave room for a very slow machine. The first test of
# each process also starts the stack and the browser within its time.
_SECONDS_FOR_A_STEP = 60
_SECONDS_FOR_A_TEST = 300
# One path for each function that the console reads from.
_FIRST_CALLS = ("/me", "/me/permissions", "/teams", "/me/notices")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker("console")
            item.add_marker(pytest.mark.timeout(_SECONDS_FOR_A_TEST))


@pytest.fixture(scope="session")
def stack(tmp_path_factory):
    """The whole sample company. The tests share it, so none may change what another reads."""
    with (
        Stack(tmp_path_factory.mktemp("stack"), environment={}, whole_sample=True) as running,
        sample_service.running(running),
    ):
        _warm(running)
        yield running


def _warm(stack):
    """On a slow machine, the cold starts of all its calls would use up a page's 25 seconds."""
    with stack.caller(sample.MANAGER, sample.COMPANY) as api, ThreadPoolExecutor(2) as threads:
        list(threads.map(lambda path: api.call("GET", path), _FIRST_CALLS))


@pytest.fixture(scope="package")
def browser():
    from playwright.sync_api import expect

    from tools.chromium import chromium

    expect.set_options(timeout=_SECONDS_FOR_A_STEP * 1000)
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
        page.set_default_timeout(_SECONDS_FOR_A_STEP * 1000)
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
