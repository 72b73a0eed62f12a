"""The tests run the real app on a cache that they fill themselves, so they need no broker."""

from uuid import uuid4

import pytest
from documents.app import create_app
from documents.sample import add_samples
from documents.store import Store
from fastapi.testclient import TestClient

from pin_identity_consumer.testing import CacheForTests


@pytest.fixture
def user():
    return uuid4()


@pytest.fixture
def cache():
    return CacheForTests()


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path / "documents.db")
    add_samples(store)
    return store


@pytest.fixture
def version_wait_seconds():
    return 0.01


@pytest.fixture
def client(store, cache, user, version_wait_seconds):
    """A client whose requests come from `user`."""
    app = create_app(store, open_cache=lambda: cache, version_wait_seconds=version_wait_seconds)
    with TestClient(app, headers={"X-User-Id": str(user)}) as client:
        yield client
