"""The console without a browser. What needs one is in tests/browser."""

import pytest
from starlette.testclient import TestClient

from pin_identity.console.app import create_app
from pin_identity.console.provider import Provider
from tests.console.tab import SETTINGS, Api, Tab


@pytest.fixture
def api(service):
    return Api(service)


@pytest.fixture
def tab(api, monkeypatch):
    """`tab(company.manager)` is a tab in which that person has signed in."""
    monkeypatch.setattr(Provider, "begin", lambda *_, **__: pytest.fail("The session was lost."))
    app = create_app(SETTINGS, transport=api)
    with TestClient(app, base_url=SETTINGS.origin, follow_redirects=False) as http:
        yield lambda person, language="en": Tab(http, api, person, language)
