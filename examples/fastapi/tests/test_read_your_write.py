import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from documents.sample import COMPANY


def read(client, version):
    return client.get("/documents/1", headers={"X-Access-Version": str(version)})


@pytest.fixture
def has_blocked(cache, monkeypatch):
    """An event that is set once the service calls `wait_for` with time to wait."""
    event, wait_for = threading.Event(), cache.wait_for

    def watched(user_id, version, timeout):
        if timeout > 0:
            event.set()
        return wait_for(user_id, version, timeout)

    monkeypatch.setattr(cache, "wait_for", watched)
    return event


@pytest.mark.parametrize("version_wait_seconds", [30])
def test_a_request_waits_for_its_version_while_others_are_served(client, cache, user, has_blocked):
    with ThreadPoolExecutor(1) as thread:
        waiting = thread.submit(read, client, 1)
        assert has_blocked.wait(30)
        assert client.get("/documents/1").status_code == 403
        cache.grant(user, "doc.read", organization_id=COMPANY)
        assert waiting.result().status_code == 200


@pytest.mark.parametrize("version_wait_seconds", [30])
def test_a_version_that_is_already_there_needs_no_wait(client, cache, user, has_blocked):
    version = cache.grant(user, "doc.read", organization_id=COMPANY)
    assert read(client, version).status_code == 200
    assert not has_blocked.is_set()


def test_an_old_version_does_not_bring_access_back(client, cache, user):
    version = cache.grant(user, "doc.read", organization_id=COMPANY)
    cache.revoke(user)
    assert read(client, version).status_code == 403


def test_a_version_that_does_not_come_gives_503(client):
    reply = read(client, 7)
    assert (reply.status_code, reply.headers["Retry-After"]) == (503, "1")
    assert reply.json() == {"detail": "Access version 7 has not reached this service yet."}


@pytest.mark.parametrize("version", ["latest", "", "1.5", 0, -1, 2**63])
def test_a_bad_version_is_422(client, version):
    assert read(client, version).status_code == 422
