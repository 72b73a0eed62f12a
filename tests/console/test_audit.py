import csv
import io
from datetime import UTC, datetime

import pytest

from pin_identity.console import downloads
from pin_identity.console.subjects import audit_words
from pin_identity.domain import limits
from pin_identity.domain.audit import EventType

MARKUP = '<img src=x onerror="alert(1)">'
FROM_SCRIPT = {"x-from-script": "1"}


def rows_of(response, delimiter=","):
    return list(csv.reader(io.StringIO(response.content.decode("utf-8-sig")), delimiter=delimiter))


def test_every_kind_of_event_has_words():
    assert set(audit_words.KINDS) == set(EventType)


def test_the_log_tells_by_name_who_did_what_and_can_be_filtered(company, tab):
    anna = company.add_user(fullName=f"Anna {MARKUP}")
    boss = company.add_manager()
    company.manager.patch(f"/companies/my/users/{boss.id}", {"fullName": "Boris Example"}).ok()
    end = "2040-01-31T12:00:00Z"
    granted = boss.grant(anna, company.editor, projectId=company.p1, expiresAt=end).ok()
    boss.patch(f"/role-assignments/{granted['assignmentId']}", {"expiresAt": None}).ok()
    boss.revoke(granted, {"comment": MARKUP}).ok()
    page = tab(company.manager)

    revoked, moved, made = page.open("/audit", assignment=granted["assignmentId"]).rows
    assert revoked.startswith(f"Access revoked {MARKUP} Anna {MARKUP} Editor · ")
    assert "Boris Example" in revoked
    assert "31 Jan 2040, 12:00 → No end date" in moved
    assert made.startswith("Access granted Ends 31 Jan 2040, 12:00")
    assert not page.page.main.find("img")

    everything = {"user_id": anna.id, "actor_id": boss.id, "role_id": company.editor}
    assert page.open("/audit", **everything, place_id=company.p1).rows == [revoked, moved, made]
    assert page.press("Find", kind="RoleAssignmentGrantedEvent").rows == [made]
    assert "Nothing matches" in page.press("Find", to="2020-01-01").text
    assert "to" in page.press("Find", **{"from": "2020-01-02"}).errors
    assert "Доступ отозван" in tab(company.manager, "ru").open("/audit").text
    tab(company.employee).open("/audit", status=403)


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(limits, "PAGE_ROWS", 2)
    monkeypatch.setattr(downloads, "_PAGES", 2)


def test_a_long_download_comes_in_parts_and_says_so(service, company, tab, small_parts):
    events = len(service.audit(companyId=company.id))
    page = tab(company.manager)

    first = rows_of(page.open("/audit").follow("Download").response)
    assert first[-1][0] == "This is not the whole list. The next part is at:"
    assert first[-1][1] == "http://127.0.0.1" + page.response.links["next"]["url"]

    # The script joins the parts, so they have one heading and no such row.
    address, joined = "/console/audit/download", b""
    while address:
        response = page.request("GET", address, headers=FROM_SCRIPT).response
        joined += response.content
        address = response.links.get("next", {}).get("url")
    whole = list(csv.reader(io.StringIO(joined.decode("utf-8-sig"))))
    assert events > 4
    assert len(whole) == 1 + events
    assert whole[:5] == first[:5]


def test_a_download_keeps_the_filters_and_users_text_stays_text(company, tab):
    anna = company.add_user(fullName="=1+1")
    company.manager.grant(anna, company.editor, comment='@SUM(A1);-2,"x"').ok()
    page = tab(company.manager, "ru").open("/audit", role_id=company.editor, user_id=anna.id)

    heading, row = rows_of(page.follow("Скачать").response, ";")

    assert (heading[2], row[2], row[-1]) == ("Сотрудник", "'=1+1", "'@SUM(A1);'-2,\"x\"")
    assert datetime.fromisoformat(row[0]).tzinfo == UTC
    page.open("/audit/download", user="nobody at all", status=400)
