"""The real handlers in the session's stack, and the commands that find it."""

import json
import stat
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import jwt
import psycopg
import pytest
from typer.testing import CliRunner

from pin_identity.cli import app
from pin_identity.domain.roles import DEVELOPER_MANAGER
from pin_identity.local import sample
from pin_identity.local.errors import StackError
from pin_identity.local.stack import Stack
from tests.support.stack import client, eventually, snapshots


@pytest.fixture
def run(stack):
    environment = {"PIN_DATA_DIR": str(stack.data_dir.path)}
    return lambda *words: CliRunner().invoke(app, words, env=environment, catch_exceptions=False)


def claims(result):
    return jwt.decode(result.stdout.strip(), options={"verify_signature": False})


@pytest.mark.kafka
def test_a_grant_reaches_the_topic_and_so_does_its_expiry(stack):
    company, manager, user, project = (str(uuid4()) for _ in range(4))
    with client(stack, stack.token(stack.info["platformAdminId"])) as admin:
        body = {"name": "Company", "type": "Developer"}
        admin.put(f"/api/v1/admin/companies/{company}", json=body).raise_for_status()
        for id in (manager, user):
            body = {"companyId": company, "fullName": "User"}
            admin.put(f"/api/v1/admin/users/{id}", json=body).raise_for_status()
        role_id = str(DEVELOPER_MANAGER.role_id)
        body = {"userId": manager, "roleId": role_id, "scopeType": "Organization"}
        admin.post("/api/v1/admin/role-assignments", json=body).raise_for_status()
    stack.chessboard.put(project, company_id=company)
    eventually(lambda: snapshots(stack.info, stack.settings.kafka_topic, manager))

    trace_id = uuid4().hex
    with client(stack, stack.token(manager, company)) as http:
        body = {"code": "editor", "name": "Editor", "permissions": ["doc.edit"]}
        role = http.post("/api/v1/roles", json=body).raise_for_status().json()
        body = {"userId": user, "roleId": role["roleId"], "scopeType": "Project"}
        body["projectId"] = project
        # The first grant on a project also loads the chessboard client.
        http.post("/api/v1/role-assignments?dryRun=true", json=body).raise_for_status()
        body["expiresAt"] = (datetime.now(UTC) + timedelta(seconds=3)).isoformat()
        headers = {"traceparent": f"00-{trace_id}-{'1' * 16}-01"}
        reply = http.post("/api/v1/role-assignments", json=body, headers=headers)
    assert reply.status_code == 201, reply.text

    def both():
        found = snapshots(stack.info, stack.settings.kafka_topic, user)
        return found if found and found[-1]["changeReason"] == "AssignmentExpired" else None

    *_, granted, expired = eventually(both)
    assert granted["changeReason"] == "AssignmentGranted"
    assert granted["version"] == reply.json()["accessVersion"] < expired["version"]
    assert granted["activeAssignments"][0]["scopeIds"]["projectId"] == project
    assert granted["rolePermissions"] == {"editor": ["doc.edit"]}
    assert expired["activeAssignments"] == []
    assert trace_id in stack.data_dir.log.read_text()


def test_stack_json_says_where_everything_is_and_secrets_are_private(stack):
    folder = stack.data_dir.path
    assert json.loads((folder / "stack.json").read_text()) == stack.info
    assert list(stack.info) == [
        "apiUrl",
        "databaseUrl",
        "kafkaBootstrapServers",
        "kafkaApiVersion",
        "chessboardUrl",
        "platformAdminId",
        "consoleUrl",
    ]
    for name in ("stack.json", "settings.json", "signing-key.pem"):
        assert stat.S_IMODE((folder / name).stat().st_mode) == 0o600


def test_the_functions_login_cannot_do_what_the_owners_can(stack):
    with psycopg.connect(stack.info["databaseUrl"]) as owner:
        owner.execute("CREATE TABLE identity.scratch ()")
        owner.rollback()
    with (
        psycopg.connect(stack.settings.database_url) as application,
        pytest.raises(psycopg.errors.InsufficientPrivilege),
    ):
        application.execute("CREATE TABLE identity.scratch ()")


def test_a_second_stack_in_the_same_folder_is_refused_and_harms_nothing(stack):
    with pytest.raises(StackError, match=stack.info["apiUrl"]), Stack(stack.data_dir.path):
        pass
    assert stack.data_dir.info() == stack.info


def test_a_taken_port_is_refused_before_the_database_is_made(stack, tmp_path):
    port = int(stack.info["apiUrl"].rpartition(":")[2])
    with pytest.raises(StackError, match="--port"), Stack(tmp_path, port):
        pass
    assert not (tmp_path / "postgres").exists()


def test_a_token_names_the_users_own_company_unless_told_another(stack, run):
    own = run("token", "--user", sample.MANAGER)
    with client(stack, own.stdout.strip()) as http:
        assert http.get("/api/v1/me/permissions").json()["companyId"] == sample.COMPANY
    other = str(uuid4())
    assert claims(run("token", "--user", sample.MANAGER, "--company", other))["tenant_id"] == other
    assert "tenant_id" not in claims(run("token", "--user", stack.info["platformAdminId"]))
    unknown = run("token", "--user", other)
    assert claims(unknown)["sub"] == other
    assert "no user" in unknown.stderr


@pytest.mark.parametrize(
    "who", ["Manager@Example.com", "Maria <manager@example.com>", "maria  keller"]
)
def test_a_token_is_found_by_address_or_name(run, who):
    found = claims(run("token", "--user", who))
    assert (found["sub"], found["tenant_id"]) == (sample.MANAGER, sample.COMPANY)


def test_the_administrator_is_found_by_name_in_any_company(stack, run):
    found = claims(run("token", "--user", "Platform administrator", "--company", "sample estates"))
    assert (found["sub"], found["tenant_id"]) == (stack.info["platformAdminId"], sample.COMPANY)


def test_a_name_that_fits_several_lists_them_and_gives_no_token(stack, run):
    word, users = f"namesake-{uuid4().hex}", {str(uuid4()): str(uuid4()) for _ in range(2)}
    with stack.caller(stack.info["platformAdminId"]) as admin:
        for user, company in users.items():
            admin.call("PUT", f"/admin/companies/{company}", {"name": word, "type": "Agency"})
            details = {"companyId": company, "fullName": word, "email": f"{word}@example.com"}
            admin.call("PUT", f"/admin/users/{user}", details)

    for words, matches in [
        (["--user", word], users.keys()),
        (["--user", f"{word}@example.com"], users.keys()),
        (["--user", word, "--company", word], users.values()),
    ]:
        result = run("token", *words)
        assert (result.exit_code, result.stdout) == (1, "")
        assert all(id_ in result.stderr for id_ in matches)
    for user, company in users.items():
        assert claims(run("token", "--user", word, "--company", company))["sub"] == user


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (["--user", "Keller"], "Maria Keller"),
        (["--user", "anager@example.com"], "no user"),
        (["--user", "%"], "no user"),
        (["--user", "\udcff@example.com"], "no user"),
        (["--user", "Maria Keller", "--company", str(uuid4())], "in that company"),
        (["--user", sample.MANAGER, "--company", "Sample Estate"], "Sample Estates"),
    ],
)
def test_part_of_a_name_gives_no_token(run, words, advice):
    result = run("token", *words)
    assert (result.exit_code, result.stdout) == (1, "")
    assert advice in result.stderr


def test_a_lookup_token_finds_a_user_and_reads_no_access(stack, run):
    asked = {"companyId": sample.COMPANY, "email": "seller@example.com"}
    with client(stack, run("token", "--lookup").stdout.strip()) as http:
        assert http.get("/internal/v1/users", params=asked).json()["userId"] == sample.SELLER
        assert http.get(f"/internal/v1/users/{sample.SELLER}/access").status_code == 403


def test_a_service_token_opens_the_internal_routes(stack, run):
    with client(stack, json.loads(run("token", "--service", "--json").stdout)["token"]) as http:
        assert http.get(f"/internal/v1/users/{sample.SELLER}/access").status_code == 200


def test_operators_commands_run_with_the_running_stacks_settings(run, monkeypatch):
    monkeypatch.setenv("PIN_DATABASE_URL", "unreadable")
    migrated = run("migrate", "--json")
    assert json.loads(migrated.stdout)["applied"] == []
    assert "not the one in PIN_DATABASE_URL" in migrated.stderr
    expired = run("expire", "--dry-run", "--batch-size", "10")
    assert expired.exit_code == 0
    assert "expiredAssignments" in expired.stdout
    refused = run("bootstrap", "--user", str(uuid4()))
    assert (refused.exit_code, refused.stdout) == (1, "")
    assert "administrator" in refused.stderr
