"""The typed client, against scripted replies. tests/cli runs each method on the real service."""

import json
from datetime import UTC, datetime
from uuid import uuid4

import httpx
import pytest

from pin_identity.client.api import Client
from pin_identity.client.errors import DuplicateAssignment, Halted, Refused
from pin_identity.domain.tenants import ALL_COMPANIES

COMPANY, USER, ROLE, ASSIGNMENT = (uuid4() for _ in range(4))
END = datetime(2040, 1, 31, 15, 0, 0, 123456, UTC)
GRANT = {"user_id": USER, "role_id": ROLE, "scope_type": "Organization", "expires_at": END}


def user(**changes):
    ids = {"userId": str(USER), "companyId": str(COMPANY)}
    return ids | {"fullName": "Name", "email": None, "phone": None, "status": "Active"} | changes


def page(*items, cursor=None):
    return httpx.Response(200, json={"items": items, "nextCursor": cursor})


def refusal(code, **more):
    return httpx.Response(409, json={"code": code, "detail": "Scripted.", **more})


def test_a_newer_services_fields_and_values_are_read_and_kept(scripted):
    sent = user(status="OnLeave", teams=[{"name": "Sales"}], asReceived=1)
    [found] = Client(scripted(page(sent))[0]).list_users(company=COMPANY)
    assert (found.user_id, found.status) == (USER, "OnLeave")
    assert list(found.as_received.items()) == list(sent.items())


def test_a_list_follows_its_cursors_also_past_an_empty_page(scripted):
    pages = page(user(fullName="A"), cursor="1"), page(cursor="2"), page(user(fullName="B"))
    connection, seen = scripted(*pages)
    found = Client(connection).list_users(company=COMPANY, search="a+b")
    assert [each.full_name for each in found] == ["A", "B"]
    queries = [request.url.params for request in seen]
    assert [query.get("cursor") for query in queries] == [None, "1", "2"]
    assert {query["search"] for query in queries} == {"a+b"}


def test_one_page_is_one_call_whatever_follows_it(scripted):
    sent = {"items": [user()], "nextCursor": "2", "unplaced": 3}
    connection, seen = scripted(httpx.Response(200, json=sent))
    listing = Client(connection).list_users(company=COMPANY, user_id=[USER, ROLE])
    assert seen == []

    found = listing.page(cursor="1", rows=7)

    assert (found.items[0].user_id, found.next_cursor, found.unplaced) == (USER, "2", 3)
    both = ",".join(sorted(map(str, (USER, ROLE))))
    assert [dict(each.url.params) for each in seen] == [
        {"limit": "7", "cursor": "1", "userId": both}
    ]


def test_only_any_company_picks_the_administrators_route(scripted):
    connection, seen = scripted(page())
    for company in (COMPANY, ALL_COMPANIES):
        list(Client(connection).list_assignments(company=company))
    assert [(request.url.path, request.headers.get("X-Company-Id")) for request in seen] == [
        ("/api/v1/role-assignments", str(COMPANY)),
        ("/api/v1/admin/role-assignments", None),
    ]


def test_asking_for_no_users_does_not_list_them_all(scripted):
    connection, seen = scripted(page(user()))
    assert list(Client(connection).get_users(company=ALL_COMPANIES, user_ids=[])) == seen == []
    assert list(Client(connection).list_users(company=COMPANY, user_id=[])) == seen == []


def test_a_duplicate_grant_names_the_assignment_that_is_held(scripted):
    held = {"assignmentId": str(ASSIGNMENT), "expiresAt": "2040-01-31T15:00:00.123456Z"}
    connection, seen = scripted(refusal("IDENTITY_ASSIGNMENT_DUPLICATE", **held))
    with pytest.raises(DuplicateAssignment) as raised:
        Client(connection).grant(company=COMPANY, **GRANT)
    assert (raised.value.assignment_id, raised.value.expires_at) == (ASSIGNMENT, END)
    assert json.loads(seen[0].content)["expiresAt"] == held["expiresAt"]


def test_delivery_sends_its_instant_whole_and_names_caches_only_to_an_administrator(scripted):
    counted = {
        "after": "2040-01-31T15:00:00.123456Z",
        "published": True,
        "settled": False,
        "settledBy": None,
        "instances": {"applied": 2, "pending": 1, "refusing": 0},
    }
    named = counted | {"consumers": [{"name": "crm", "instance": "a", "state": "pending"}]}
    connection, seen = scripted(*(httpx.Response(200, json=body) for body in (counted, named)))

    first = Client(connection).delivery(company=COMPANY)
    second = Client(connection).delivery(company=ALL_COMPANIES, user_id=USER, after=first.after)

    assert (first.after, first.instances.pending, first.consumers) == (END, 1, [])
    assert [each.name for each in second.consumers] == ["crm"]
    assert [(request.url.path, dict(request.url.params)) for request in seen] == [
        ("/api/v1/delivery", {}),
        ("/api/v1/admin/delivery", {"userId": str(USER), "after": counted["after"]}),
    ]
    assert seen[0].headers["X-Company-Id"] == str(COMPANY)


def test_an_unknown_error_code_is_an_ordinary_refusal(scripted):
    with pytest.raises(Refused) as raised:
        Client(scripted(refusal("IDENTITY_NEW_RULE"))[0]).grant(company=COMPANY, **GRANT)
    assert (raised.type, raised.value.code) == (Refused, "IDENTITY_NEW_RULE")


@pytest.mark.parametrize(
    ("reply", "field"),
    [(httpx.Response(200, json={"ok": True}), "items"), (page(user(userId="me")), "userId")],
)
def test_a_reply_that_cannot_be_read_names_the_field(scripted, reply, field):
    with pytest.raises(Halted, match=f"cannot be read \\({field}"):
        list(Client(scripted(reply)[0]).list_users(company=COMPANY))
