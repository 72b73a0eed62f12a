"""The code in the library's docs, run as it is written."""

import re
from uuid import UUID, uuid4

import psycopg
import pytest

from pin_identity.local import sample
from pin_identity_consumer.testing import cache_with
from tests.consumer.events import COMPANY, GROUP, P1, P2, USER
from tests.support.stack import eventually
from tools.event_schema import DOCS


def run_block(page, containing, **names):
    """Run the page's one block of Python that has this text, and return what it defines."""
    blocks = re.findall(r"```python\n(.*?)```", (DOCS / page).read_text("utf-8"), re.S)
    [block] = (each for each in blocks if containing in each)
    exec(block, names)
    return names


def test_the_query_lists_only_what_the_user_may_read(postgres):
    cache = cache_with(USER, "doc.read", organization_id=COMPANY, project_group_id=GROUP)
    cache.grant(USER, "doc.read", organization_id=COMPANY, project_id=P1)
    allowed = [(COMPANY, GROUP, P2), (COMPANY, None, P1)]
    denied = [(COMPANY, None, None), (COMPANY, uuid4(), P2), (uuid4(), GROUP, P1)]
    with psycopg.connect(postgres.url) as connection:
        connection.execute(
            """CREATE TEMPORARY TABLE documents (
                organization_id uuid, project_group_id uuid, project_id uuid)"""
        )
        for row in allowed + denied:
            connection.execute("INSERT INTO documents VALUES (%s, %s, %s)", row)
        names = {"cache": cache, "connection": connection, "company": COMPANY}
        for user, expected in (USER, allowed), (uuid4(), []):
            found = run_block("consumer.md", "SELECT", user_id=user, **names)
            assert found["rows"].fetchall() == expected


def test_the_cache_for_tests_has_what_the_page_grants():
    names = {"editor": USER, "reader": P2, "company": COMPANY, "project": P1}
    cache = run_block("consumer.md", "cache_with", **names)["cache"]
    assert cache.scopes(USER, "doc.edit", organization_id=COMPANY).project_ids == {P1}
    assert cache.scopes(P2, "doc.read", organization_id=COMPANY).everywhere


@pytest.mark.slow
def test_both_lambda_recipes_see_a_grant_and_its_roles_edit(stack, monkeypatch):
    monkeypatch.setenv("IDENTITY_URL", stack.info["apiUrl"])
    monkeypatch.setenv("KAFKA_BOOTSTRAP_SERVERS", stack.info["kafkaBootstrapServers"])
    monkeypatch.setenv("KAFKA_API_VERSION", stack.info["kafkaApiVersion"])
    monkeypatch.setenv("NO_PROXY", "*")
    fetching = run_block("checking-access.md", "access_of")
    following = run_block("checking-access.md", "current_access")
    manager, code = stack.caller(sample.MANAGER, sample.COMPANY), f"role-{uuid4().hex}"

    def allows(cache, user=sample.SELLER):
        return cache.allows(user, f"{code}.read", organization_id=sample.COMPANY)

    def fetched(user=sample.SELLER):
        return allows(fetching["access_of"](UUID(str(user)), stack.service_token()), user)

    with manager, fetching["identity"], following["current_access"]():
        assert (fetched(), fetched(uuid4())) == (False, False)
        role = {"code": code, "name": "Sample", "permissions": [f"{code}.read"]}
        role_id = manager.call("POST", "/roles", role)["roleId"]
        grant = {"userId": sample.SELLER, "roleId": role_id, "scopeType": "Organization"}
        manager.call("POST", "/role-assignments", grant)
        assert fetched()
        eventually(lambda: allows(following["current_access"]()))

        manager.call("PATCH", f"/roles/{role_id}", {"permissions": [f"{code}.other"]})
        assert not fetched()
        eventually(lambda: not allows(following["current_access"]()))
