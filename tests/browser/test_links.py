"""Each kind of person follows every kind of link that the console shows them."""

import re
from urllib.parse import parse_qs, urlsplit

import pytest
from bs4 import BeautifulSoup

_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_NOT_PAGES = ("/console/language/", "/console/static/")


def kind_of(address):
    parts = urlsplit(address)
    return _ID.sub("{id}", parts.path), frozenset(parse_qs(parts.query)) - {"back"}


def walk(page):
    """Yields one link of each kind, the page that has it, and its answer."""
    waiting, seen = [("/console", None)], set()
    while waiting:
        address, source = waiting.pop(0)
        if kind_of(address) in seen or address.startswith(_NOT_PAGES):
            continue
        seen.add(kind_of(address))
        answer = page.request.get(address)
        yield address, source, answer
        if answer.headers["content-type"].startswith("text/html"):
            links = BeautifulSoup(answer.text(), "html.parser").select("a[href^='/console']")
            waiting += ((link["href"], address) for link in links)


@pytest.mark.parametrize(
    "name", ["Maria Keller", "Pavel Orlov", "Grace Okafor", "Edith Clarke", "Sam Carter"]
)
def test_no_link_leads_to_a_page_that_is_closed_to_the_person(signed_in, name):
    page = signed_in(name, script=False)

    statuses = {(source, address): answer.status for address, source, answer in walk(page)}

    assert len(statuses) > 5
    assert {link: status for link, status in statuses.items() if status != 200} == {}
