import pytest
from documents.sample import COMPANY, GROUP, PROJECT


def edit(client, number):
    return client.put(f"/documents/{number}", json={"text": "Edited"}).status_code


@pytest.mark.parametrize("header", ["", "nobody"])
def test_a_caller_without_a_valid_id_gets_401(client, header):
    assert client.get("/documents/1", headers={"X-User-Id": header}).status_code == 401


def test_a_request_without_the_header_does_not_learn_which_documents_exist(client):
    del client.headers["X-User-Id"]
    assert [client.get(f"/documents/{number}").status_code for number in (1, 99)] == [401, 401]


def test_a_missing_document_is_404_and_an_impossible_id_is_422(client):
    assert [edit(client, number) for number in (99, 2**63, "first")] == [404, 422, 422]


def test_a_role_on_a_group_covers_its_projects_and_nothing_else(client, cache, user):
    cache.grant(user, "doc.edit", organization_id=COMPANY, project_group_id=GROUP)
    assert [edit(client, number) for number in (1, 2, 3, 4, 5)] == [403, 204, 204, 204, 403]


def test_an_edit_is_stored_only_if_it_is_allowed(client, cache, user):
    cache.grant(user, "doc.read", organization_id=COMPANY)
    assert edit(client, 1) == 403
    assert client.get("/documents/1").json()["text"].startswith("Sample")

    cache.grant(user, "doc.edit", organization_id=COMPANY)
    assert edit(client, 1) == 204
    assert client.get("/documents/1").json()["text"] == "Edited"


def test_text_that_is_not_valid_unicode_is_422(client, cache, user):
    cache.grant(user, "doc.edit", organization_id=COMPANY)
    body, headers = rb'{"text": "\ud800"}', {"Content-Type": "application/json"}
    assert client.put("/documents/1", content=body, headers=headers).status_code == 422


def test_the_caller_cannot_choose_the_path(client, cache, user):
    cache.grant(user, "doc.edit", organization_id=COMPANY, project_id=PROJECT)
    claimed = {"project_id": str(PROJECT)}
    reply = client.put("/documents/4", params=claimed, json={"text": "Edited", **claimed})
    assert reply.status_code == 403


def test_a_revoke_ends_access(client, cache, user):
    cache.grant(user, "doc.edit", organization_id=COMPANY)
    assert edit(client, 1) == 204
    cache.revoke(user)
    assert edit(client, 1) == 403


@pytest.mark.parametrize("url", ["/documents/1", f"/organizations/{COMPANY}/documents"])
def test_a_stale_cache_gives_503_and_keeps_the_cause_private(client, cache, user, url):
    cache.grant(user, "doc.read", organization_id=COMPANY)
    with cache.stale():
        reply = client.get(url)
    assert (reply.status_code, reply.headers["Retry-After"]) == (503, "5")
    assert reply.json() == {"detail": "Access cannot be checked now."}
    assert client.get(url).status_code == 200
