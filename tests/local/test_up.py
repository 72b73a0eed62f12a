"""`pin-identity up` as a process: starting, stopping, being killed and starting again."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager, nullcontext
from pathlib import Path
from types import SimpleNamespace
from uuid import uuid4

import httpx
import pytest
from typer.testing import CliRunner

from pin_identity.cli import app
from pin_identity.domain.roles import DEVELOPER_MANAGER
from pin_identity.local import demo, handover, sample
from pin_identity.local.chessboard import PATH, Chessboard
from pin_identity.local.data_dir import DataDir
from pin_identity.local.errors import StackError
from pin_identity.local.postgres import Postgres
from pin_identity.local.sample import loading
from pin_identity.local.stack import Stack
from pin_identity_consumer.events import TOPIC
from tests.local.processes import alive, descendants
from tests.support.stack import client, eventually, snapshots

COMMAND = Path(sys.executable).with_name("pin-identity")


@pytest.fixture
def up(tmp_path):
    started = []

    def start(*options):
        environment = {**os.environ, "PIN_DATA_DIR": str(tmp_path)}
        with (tmp_path / "output").open("w") as output:
            process = subprocess.Popen(
                [COMMAND, "up", "--port", "0", *options],
                env=environment,
                stdout=output,
                stderr=output,
                # As in a terminal, also when the tests themselves run under nohup.
                preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
            )
        started.append(process)
        return process

    yield start
    for process in started:
        process.terminate()
        process.wait()


def ready(process, folder):
    eventually(
        lambda: process.poll() is not None or "curl" in (folder / "output").read_text(), seconds=90
    )
    assert process.poll() is None, (folder / "output").read_text()
    return json.loads((folder / "stack.json").read_text())


def assert_stops_cleanly(process, number, folder):
    children = descendants(process.pid)
    assert children
    process.send_signal(number)
    assert process.wait(30) == 0
    assert not alive(children)
    assert not (folder / "stack.json").exists()
    assert "Traceback" not in (folder / "output").read_text()


@pytest.mark.slow
def test_a_killed_stack_leaves_no_process_and_comes_back_with_its_data(up, tmp_path):
    first = up()
    before = ready(first, tmp_path)
    *_, granted = eventually(lambda: snapshots(before, TOPIC, sample.MANAGER))
    children = descendants(first.pid)
    first.kill()
    first.wait()
    assert DataDir(tmp_path).info() is None

    second = up()
    after = ready(second, tmp_path)
    assert not alive(children)
    assert after["platformAdminId"] == before["platformAdminId"]
    project = httpx.get(f"{after['chessboardUrl']}{PATH}/{sample.PROJECT}", trust_env=False)
    assert project.json()["companyId"] == sample.COMPANY

    def republished():
        found = snapshots(after, TOPIC, sample.MANAGER)
        return [snapshot for snapshot in found if snapshot["changeReason"] == "Republished"]

    *_, again = eventually(republished)
    assert again["activeAssignments"] == granted["activeAssignments"] != []
    assert_stops_cleanly(second, signal.SIGTERM, tmp_path)


@pytest.mark.slow
def test_the_sample_is_healthy_and_a_folder_keeps_its_projects_in_either_mode(up, tmp_path):
    def run(*words):
        environment = {"PIN_DATA_DIR": str(tmp_path)}
        return CliRunner().invoke(app, words, env=environment, catch_exceptions=False)

    @contextmanager
    def running(*options):
        process = up(*options)
        stack = SimpleNamespace(info=ready(process, tmp_path))
        with client(stack, run("token", "--user", "manager@example.com").stdout.strip()) as http:
            yield stack.info["chessboardUrl"], http
        assert_stops_cleanly(process, signal.SIGTERM, tmp_path)

    def grant(http, project):
        body = {"userId": sample.SELLER, "roleId": str(DEVELOPER_MANAGER.role_id)}
        body |= {"scopeType": "Project", "projectId": project}
        return http.post("/api/v1/role-assignments?dryRun=true", json=body).status_code

    ours, theirs = str(uuid4()), str(uuid4())
    with running("--standalone") as (chessboard, http):
        assert chessboard is None
        assert len(http.get("/api/v1/companies/my/users").json()["items"]) == 40
        eventually(lambda: run("status").exit_code == 0)
        assert run("verify").exit_code == 0
        assert http.put(f"/api/v1/scopes/{ours}", json={"type": "Project"}).status_code == 201
        assert (grant(http, ours), grant(http, theirs)) == (201, 400)
    with running() as (chessboard, http):
        assert http.put(f"/api/v1/scopes/{theirs}", json={"type": "Project"}).status_code == 403
        assert (grant(http, ours), grant(http, sample.PROJECT)) == (201, 201)
        body = {"companyId": sample.COMPANY}
        httpx.put(f"{chessboard}{PATH}/{theirs}", json=body, trust_env=False).raise_for_status()
    with running("--standalone") as (_, http):
        assert (grant(http, ours), grant(http, theirs)) == (201, 201)


@pytest.mark.slow
def test_the_next_start_completes_one_that_was_interrupted(tmp_path, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    with Postgres(tmp_path / "own") as postgres:
        environment = {"PIN_DATABASE_URL": postgres.url}
        for module, step in [(loading, "load"), (handover, "to_stand_in")]:
            with monkeypatch.context() as patch:
                patch.setattr(module, step, interrupt)
                with pytest.raises(KeyboardInterrupt), Stack(tmp_path, environment=environment):
                    pass
        with Stack(tmp_path, environment=environment) as stack:
            url = f"{stack.chessboard.url}{PATH}/{sample.PROJECT}"
            assert httpx.get(url, trust_env=False).json()["name"] == "Riverside Tower"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("number", "stage"),
    [(signal.SIGINT, "postgres/server/draft"), (signal.SIGHUP, "functions.log")],
    ids=["ctrl-c-while-the-cluster-is-made", "hang-up-while-migrating"],
)
def test_a_signal_during_the_start_leaves_no_process(up, tmp_path, number, stage):
    process = up()
    eventually((tmp_path / stage).exists, pause=0.01)
    assert_stops_cleanly(process, number, tmp_path)


@pytest.mark.slow
@pytest.mark.kafka
def test_ones_own_database_broker_and_chessboard_replace_the_embedded_ones(tmp_path, broker, topic):
    admin = str(uuid4())
    with Postgres(tmp_path / "own") as postgres, Chessboard() as chessboard:
        environment = {"PIN_DATA_DIR": str(tmp_path / "data"), "PIN_DATABASE_URL": postgres.url}
        for words in (["migrate"], ["bootstrap", "--user", admin], ["expire"]):
            result = CliRunner().invoke(app, words, env=environment, catch_exceptions=False)
            assert result.exit_code == 0, result.output

        environment |= {
            "PIN_KAFKA_BOOTSTRAP_SERVERS": broker.bootstrap_servers,
            "PIN_KAFKA_API_VERSION": broker.api_version or "",
            "PIN_KAFKA_TOPIC": topic,
            "PIN_KAFKA_MANAGE_TOPIC": "false",
            "PIN_CHESSBOARD_URL": chessboard.url,
        }
        with Stack(tmp_path / "data", environment=environment) as stack:
            assert (stack.postgres, stack.broker, stack.chessboard) == (None, None, None)
            assert stack.info["platformAdminId"] == admin
            assert stack.info["kafkaBootstrapServers"] == broker.bootstrap_servers
            assert eventually(lambda: snapshots(stack.info, topic, admin))
            with client(stack, stack.token(admin)) as http:
                # A database that is in use gets no sample data.
                assert http.get("/api/v1/admin/companies").json()["items"] == []

        postgres.stop()
        with pytest.raises(StackError, match="database"), Stack(tmp_path, environment=environment):
            pass


@pytest.mark.slow
def test_an_empty_stack_has_only_its_administrator(tmp_path):
    with (
        Stack(tmp_path, empty=True) as stack,
        client(stack, stack.token(stack.info["platformAdminId"])) as http,
    ):
        users = http.get("/api/v1/admin/users").json()["items"]
        assert [user["userId"] for user in users] == [stack.info["platformAdminId"]]


@pytest.mark.slow
def test_the_demo_fails_when_the_expiry_job_does_not_run(tmp_path, monkeypatch):
    def lose_patience_at_the_end(actor, action):
        if action.startswith("the term is over"):
            monkeypatch.setattr(demo, "_PATIENCE", 2)

    with Stack(tmp_path) as stack:
        stack.functions["expire_roles"].close()
        with pytest.raises(StackError, match="did not happen: job"):
            demo.play(stack, lose_patience_at_the_end)


@pytest.mark.slow
def test_the_demo_fails_when_the_relay_goes_on_running(tmp_path, monkeypatch):
    told = []
    with Stack(tmp_path) as stack:
        monkeypatch.setattr(stack.functions["outbox_relay"], "frozen", nullcontext)
        # The revoke may be published at once, or only before the consumer is asked.
        with pytest.raises(StackError, match=r"did not happen: (relay: is frozen|.*refuses)"):
            demo.play(stack, lambda actor, action: told.append(action))
    assert any(action.startswith("confirms the revoke") for action in told)
