"""SCIM over HTTP, through the local stack's gateway and workers."""

from types import SimpleNamespace
from uuid import uuid4

import httpx2
import pytest

from pin_identity.domain.roles import DEVELOPER_MANAGER
from pin_identity_consumer import AccessCache
from tests.scim.provider import PATCH, USER, group_of
from tests.support.stack import eventually


@pytest.fixture
def synced(stack):
    """A new company, with a client for its manager and one for its provider."""
    company_id, manager_id = str(uuid4()), str(uuid4())
    with stack.caller(stack.info["platformAdminId"]) as admin:
        admin.call("PUT", f"/admin/companies/{company_id}", {"name": "Synced", "type": "Developer"})
        admin.call("PUT", f"/admin/users/{manager_id}", {"companyId": company_id, "fullName": "M"})
        grant = {"userId": manager_id, "roleId": str(DEVELOPER_MANAGER.role_id)}
        admin.call("POST", "/admin/role-assignments", grant | {"scopeType": "Organization"})
    with stack.caller(manager_id, company_id) as manager:
        token = manager.call("POST", "/scim-tokens", {"name": "Directory"})["token"]
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/scim+json"}
        with httpx2.Client(
            base_url=stack.scim_url, headers=headers, timeout=35, trust_env=False
        ) as provider:
            yield SimpleNamespace(id=company_id, manager=manager, provider=provider)


@pytest.mark.slow
def test_scim2_tester_finds_no_fault(synced):
    # Only the worker that runs this test pays for these imports.
    from scim2_client.engines.httpx2 import SyncSCIMClient
    from scim2_tester import Status, check_server

    results = check_server(SyncSCIMClient(synced.provider), seed=1)

    # No check may be skipped, or pass as merely acceptable, so any other status is a fault.
    others = [each for each in results if each.status is not Status.SUCCESS]
    assert [(each.status.name, each.title, each.reason) for each in others] == []
    # The tester makes its checks from the schemas, so a lost attribute or type would mean fewer.
    assert len(results) >= 247
    assert {each.resource_type for each in results} == {None, "User", "Group"}


@pytest.mark.any_broker
def test_a_named_cache_denies_someone_whom_the_provider_disables_and_confirms_it(stack, synced):
    manager, provider = synced.manager, synced.provider
    made = provider.post("/Users", json={"schemas": [USER], "userName": f"{uuid4()}@example.com"})
    user_id = made.raise_for_status().json()["id"]
    address = f"{stack.scim_url}/Users/{user_id}"
    assert made.json()["meta"]["location"] == made.headers["Location"] == address

    group = provider.post("/Groups", json=group_of("Editors")).raise_for_status().json()
    role = manager.call("POST", "/roles", {"code": "e", "name": "E", "permissions": ["doc.edit"]})
    grant = {"teamId": group["id"], "roleId": role["roleId"], "scopeType": "Organization"}
    manager.call("POST", "/team-grants", grant)

    def patch(url, **operation):
        return provider.patch(url, json={"schemas": [PATCH], "Operations": [operation]})

    joined = patch(group["meta"]["location"], op="add", path="members", value=[{"value": user_id}])
    assert (joined.status_code, joined.content) == (204, b"")
    assert not {"content-length", "transfer-encoding"} & set(joined.headers)

    name = f"leavers-{uuid4().hex}"
    with AccessCache.follow(
        bootstrap_servers=stack.info["kafkaBootstrapServers"],
        topic=stack.settings.kafka_topic,
        api_version=stack.info["kafkaApiVersion"],
        max_lag=120,
        name=name,
    ) as cache:

        def allowed():
            return cache.allows(user_id, "doc.edit", organization_id=synced.id)

        eventually(allowed)

        assert patch(address, op="replace", value={"active": False}).json()["active"] is False

        query = f"userId={user_id}"
        query += f"&after={manager.call('GET', f'/delivery?{query}')['after']}"
        eventually(lambda: manager.call("GET", f"/delivery?{query}")["settled"])
        assert not allowed()
        with stack.caller(stack.info["platformAdminId"]) as admin:
            consumers = admin.call("GET", f"/admin/delivery?{query}")["consumers"]
        assert [each["state"] for each in consumers if each["name"] == name] == ["applied"]
