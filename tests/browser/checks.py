"""What must hold for every page of the console."""

import re
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from axe_playwright_python.base import AXE_SCRIPT

HEAVIEST_PAGE = 150_000
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_ERROR_STATUS = re.compile(r"Failed to load resource: the server responded with a status of (\d+)")
_MEASURE = """() => ({
    width: document.documentElement.scrollWidth,
    text: [
        document.title,
        document.body.innerText,
        ...[...document.querySelectorAll("input:not([type=checkbox], [type=radio]), textarea")]
            .filter(field => field.checkVisibility())
            .map(field => field.value),
    ].join(" "),
    weight: performance.getEntries()
        .filter(entry => entry.initiatorType !== "fetch")
        .reduce((sum, entry) => sum + (entry.decodedBodySize ?? 0), 0),
    hasScript: matchMedia("(scripting: enabled)").matches,
})"""
# With `preload`, axe would fetch the style sheets again, which a page's policy may forbid.
_AXE = """async () => (await axe.run({resultTypes: ["violations"], preload: false})).violations
    .filter(found => ["serious", "critical"].includes(found.impact))
    .flatMap(found => found.nodes.map(node => `${found.id}: ${node.html} ${node.failureSummary}`))
"""


@dataclass
class _Record:
    faults: list[str] = field(default_factory=list)
    allowed_statuses: set[int] = field(default_factory=set)


_records = WeakKeyDictionary()


def watch(page, *origins):
    """Records what goes wrong in the page, and in any tab that it opens.

    Chromium logs a breach of the content security policy as an error, so that is among them.
    """
    record = _records[page] = _Record()

    def on_message(message):
        status = _ERROR_STATUS.match(message.text)
        if message.type == "error" and not (status and int(status[1]) in record.allowed_statuses):
            record.faults.append(f"{message.location['url']}: {message.text}")

    def on_request(request):
        if not request.url.startswith(("data:", *(f"{origin}/" for origin in origins))):
            record.faults.append(f"A request went to another origin: {request.url}")

    page.context.on("console", on_message)
    page.context.on("weberror", lambda raised: record.faults.append(f"Uncaught: {raised.error}"))
    page.context.on("request", on_request)


def allow_status(page, *statuses):
    """Call it before a step that gets a 4xx or 5xx, which Chromium logs as an error."""
    _records[page].allowed_statuses.update(statuses)


def faults_of(page):
    return _records[page].faults


def check_page(page):
    """Fails if the page is hard to use, too wide or too heavy, or shows a UUID.

    axe-core needs timers, so it does not run on a page whose script is turned off.
    """
    page.wait_for_load_state()
    found = page.evaluate(_MEASURE)
    faults = [*faults_of(page), *(f"It shows {id_}." for id_ in _UUID.findall(found["text"]))]
    if found["width"] > page.viewport_size["width"]:
        faults.append(f"It is {found['width']} pixels wide, so it scrolls sideways.")
    if found["weight"] > HEAVIEST_PAGE:
        faults.append(f"It weighs {found['weight']} bytes with its assets.")
    if found["hasScript"]:
        page.evaluate(AXE_SCRIPT)
        faults += page.evaluate(_AXE)
    assert not faults, "\n".join([page.url, *faults])
