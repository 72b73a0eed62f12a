from uuid import uuid4

import pytest
from documents.sample import COMPANY, GROUP, OTHER_COMPANY, PROJECT
from documents.store import Document

from pin_identity_consumer import Scopes


def page(client, organization=COMPANY, **query):
    body = client.get(f"/organizations/{organization}/documents", params=query).json()
    return [item["id"] for item in body["items"]], body["next_after"]


@pytest.mark.parametrize(
    ("scope", "expected"),
    [({}, [1, 2, 3, 4]), ({"project_group_id": GROUP}, [2, 3, 4]), ({"project_id": PROJECT}, [3])],
)
def test_the_list_has_exactly_what_the_guard_allows(client, cache, user, scope, expected):
    cache.grant(user, "doc.read", organization_id=COMPANY, **scope)
    readable = [n for n in range(1, 6) if client.get(f"/documents/{n}").status_code == 200]
    assert readable == expected
    assert page(client) == (expected, None)


def test_the_list_is_empty_without_the_permission_in_that_organization(client, cache, user):
    cache.grant(user, "doc.edit", organization_id=COMPANY)
    cache.grant(uuid4(), "doc.read", organization_id=COMPANY)
    assert page(client) == ([], None)

    cache.grant(user, "doc.read", organization_id=COMPANY)
    assert page(client, OTHER_COMPANY) == ([], None)


def test_hidden_documents_take_no_room_on_a_page(client, cache, user):
    cache.grant(user, "doc.read", organization_id=COMPANY, project_group_id=GROUP)
    assert page(client, limit=2) == ([2, 3], 3)
    assert page(client, limit=2, after=3) == ([4], None)
    assert page(client, limit=3) == ([2, 3, 4], None)


@pytest.mark.parametrize("query", [{"limit": 0}, {"limit": 201}, {"after": 2**63}])
def test_paging_out_of_range_is_422(client, query):
    assert client.get(f"/organizations/{COMPANY}/documents", params=query).status_code == 422


def test_the_query_takes_thousands_of_ids(store):
    projects = {number: uuid4() for number in range(100, 4100)}
    store.add(
        Document(id=number, organization_id=COMPANY, project_id=project, text="Sample")
        for number, project in projects.items()
    )
    allowed = list(projects)[::2]
    scopes = Scopes(
        everywhere=False,
        project_group_ids=frozenset(),
        project_ids=frozenset(projects[number] for number in allowed),
    )
    assert [each.id for each in store.within(COMPANY, scopes, after=0, limit=5000)] == allowed
