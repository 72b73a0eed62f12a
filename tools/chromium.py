"""Driving the local console in Chromium, for the browser tests and for screenshots."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlencode, urlsplit

from playwright.sync_api import Browser, Page, sync_playwright

from pin_identity.console.settings import ROOT

# Chromium heeds only the last list of features, so this repeats those of Playwright's that matter.
_UNWANTED_FEATURES = [
    "DestroyProfileOnBrowserClose",
    "MediaRouter",
    "OptimizationHints",
    "PaintHolding",
    # These start processes for a toolbar that nobody sees, or rebuild a frame for every page.
    "InitialWebUI",
    "RenderDocument",
    "SpareRendererForSitePerProcess",
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxFullPopup",
    "WebUIOmniboxPopup",
    "WebUIReloadButton",
]
_FLAGS = [
    f"--disable-features={','.join(_UNWANTED_FEATURES)}",
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--no-proxy-server",
    # Whatever a page names, the browser can reach only this machine.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]
_LOCALES = {"en": "en-GB", "ru": "ru-RU"}
_DESKTOP = {"viewport": {"width": 1280, "height": 800}}
_PHONE = {"viewport": {"width": 375, "height": 740}, "has_touch": True, "is_mobile": True}


@contextmanager
def chromium() -> Iterator[Browser]:
    """The system's Chromium, or the program that PIN_TEST_CHROMIUM names. Nothing is downloaded."""
    program = shutil.which(os.environ.get("PIN_TEST_CHROMIUM", "chromium"))
    if not program:
        raise RuntimeError("Install Chromium (apt-get install chromium), or set PIN_TEST_CHROMIUM.")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=_FLAGS) as browser,
    ):
        yield browser


def new_page(
    browser: Browser,
    origin: str,
    *,
    language: str = "en",
    zone: str = "Europe/Moscow",
    phone: bool = False,
    dark: bool = False,
    script: bool = True,
) -> Page:
    """A blank page with cookies of its own. Its `goto` takes a path, such as /console."""
    context = browser.new_context(
        base_url=origin,
        locale=_LOCALES.get(language, language),
        timezone_id=zone,
        color_scheme="dark" if dark else "light",
        java_script_enabled=script,
        **(_PHONE if phone else _DESKTOP),
    )
    return context.new_page()


def sign_in(page: Page, name: str, path: str = ROOT) -> None:
    """Picks the person with this full name on the local sign-in page, and arrives at `path`."""
    # Otherwise the first page would report its zone and load again, in the middle of the next step.
    if page.evaluate("matchMedia('(scripting: enabled)').matches"):
        zone = page.evaluate("Intl.DateTimeFormat().resolvedOptions().timeZone")
        page.request.get(f"{ROOT}/zone", params={"name": zone}, headers={"X-From-Script": "1"})
    begun = page.request.get(f"{ROOT}/sign-in", params={"next": path}, max_redirects=0)
    if "location" not in begun.headers:
        raise RuntimeError(f"The console answered {begun.status}. See the stack's functions.log.")
    page.goto(f"{begun.headers['location']}&{urlencode({'search': name})}")
    person = page.get_by_role("button").filter(has=page.get_by_text(name, exact=True))
    if (count := person.count()) != 1:
        raise LookupError(f"{count} people have the full name {name!r}.")
    person.click()
    page.wait_for_url(lambda url: urlsplit(url).path.startswith(ROOT))
