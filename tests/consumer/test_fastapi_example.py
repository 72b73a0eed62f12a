"""The FastAPI example, installed as its README says and run under gunicorn with three workers."""

import os
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime, timedelta

import httpx
import pytest

from pin_identity.local import sample
from pin_identity_consumer.events import TOPIC
from tests.consumer.events import USER, editor, event, eventually, record
from tests.consumer.marks import all_receipts_read, receipts, send_mark
from tests.consumer.test_distribution import CONSUMER, ROOT, UV, run
from tests.support.kafka import add_mark_topics, publish

WORKERS = 3
LIST = f"/organizations/{sample.COMPANY}/documents"
DOCUMENT = "/documents/3"  # It belongs to the sample's first project.


def install(tmp_path):
    """Return a copy of the example, and the programs' folder in a venv that has nothing else."""
    leftovers = shutil.ignore_patterns(".*", "__pycache__", "documents.db*")
    example = shutil.copytree(ROOT / "examples/fastapi", tmp_path / "example", ignore=leftovers)
    run(UV, "venv", "--python", sys.executable, tmp_path / "venv")
    programs = tmp_path / "venv/bin"
    wanted = ["--requirement", example / "requirements.txt", CONSUMER]
    run(UV, "pip", "install", "--python", programs / "python", *wanted)
    return example, programs


@contextmanager
def gunicorn(programs, **options):
    """Yield the master process and its URL. `--preload` is the harder case for a cache."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        command = [programs / "gunicorn", "--preload", f"--workers={WORKERS}", "--keep-alive=600"]
        command.append(f"--bind=fd://{listener.fileno()}")
        master = subprocess.Popen(
            command, pass_fds=[listener.fileno()], start_new_session=True, **options
        )
    try:
        yield master, url
    finally:
        with suppress(ProcessLookupError):
            os.killpg(master.pid, signal.SIGKILL)
        master.wait()


def worker_pids(broker, *, closed=False):
    """The processes whose caches have sent a receipt. An instance id is host/pid/random."""
    sent = [each for each in receipts(broker) if each.closed == closed]
    assert {(each.name, each.max_lag) for each in sent} <= {("documents", 30)}
    return {int(each.instance.split("/")[1]) for each in sent}


def vouch(broker, at=None):
    send_mark(broker, at=at, receipts=all_receipts_read(broker))


def client_of(pid, pids, url):
    """Return a client whose one connection is to this worker.

    Whichever worker is first accepts a connection, so the others are paused while it is made.
    """
    limits = httpx.Limits(max_connections=1, keepalive_expiry=None)
    client = httpx.Client(
        base_url=url, headers={"X-User-Id": str(USER)}, limits=limits, timeout=40, trust_env=False
    )
    for other in pids - {pid}:
        os.kill(other, signal.SIGSTOP)
    assert client.get("/ready").json() == {"ready": True, "pid": pid}
    for other in pids - {pid}:
        os.kill(other, signal.SIGCONT)
    return client


def metric(client, name):
    """The gauge's value for each process."""
    start = f'access_cache_{name}{{pid="'
    lines = [line for line in client.get("/metrics").text.splitlines() if line.startswith(start)]
    pairs = (line.removeprefix(start).split('"} ') for line in lines)
    return {int(pid): float(value) for pid, value in pairs}


def statuses(clients, url):
    return {client.get(url).status_code for client in clients}


def read_own_write(client, version):
    """Return the first reply that is not "try again". It must already reflect the version."""

    def attempt():
        reply = client.get(DOCUMENT, headers={"X-Access-Version": str(version)})
        return reply.status_code != 503 and reply.status_code

    return eventually(attempt)


def check_a_grant_and_a_revoke(broker, clients):
    assert statuses(clients, DOCUMENT) == {403}
    role = editor(project=sample.PROJECT)
    role["scopeIds"]["organizationId"] = sample.COMPANY
    with ThreadPoolExecutor(len(clients)) as threads:
        reads = [threads.submit(read_own_write, client, 1) for client in clients]
        publish(broker, TOPIC, record(event(1, role, permissions=("doc.read", "doc.edit"))))
        assert {read.result() for read in reads} == {200}

    assert clients[0].put(DOCUMENT, json={"text": "Edited"}).status_code == 204
    for client in clients:
        listed = client.get(LIST).json()["items"]
        assert [(each["id"], each["text"]) for each in listed] == [(3, "Edited")]

    publish(broker, TOPIC, record(event(2)))
    for client in clients:
        assert read_own_write(client, 2) == 403
        assert client.get(LIST).json()["items"] == []


def check_an_outage(broker, clients, pids):
    # The newest mark vouches only for an hour ago, so nobody has to wait for max_lag to pass.
    vouch(broker, at=datetime.now(UTC) - timedelta(hours=1))
    eventually(lambda: statuses(clients, "/ready") == {503})
    assert statuses(clients, DOCUMENT) == statuses(clients, LIST) == {503}
    assert statuses(clients, "/live") == {200}
    # Only one worker is scraped, and it must report the others too.
    eventually(lambda: metric(clients[0], "ready") == dict.fromkeys(pids, 0))
    eventually(lambda: min(metric(clients[0], "lag_seconds").values()) >= 3600)

    vouch(broker)
    eventually(lambda: statuses(clients, "/ready") == {200})
    assert statuses(clients, DOCUMENT) == {403}
    eventually(lambda: metric(clients[0], "ready") == dict.fromkeys(pids, 1))
    assert metric(clients[0], "users") == dict.fromkeys(pids, 1)


@pytest.mark.slow
@pytest.mark.timeout(600)
def test_the_example_passes_its_own_tests_and_every_worker_enforces_access(faulty_broker, tmp_path):
    broker = faulty_broker
    add_mark_topics(broker, TOPIC)
    example, programs = install(tmp_path)
    left_out = ("PYTHON", "PYTEST_", "DOCUMENTS_", "PROMETHEUS_", "GUNICORN_")
    environment = {
        **{name: value for name, value in os.environ.items() if not name.startswith(left_out)},
        "KAFKA_BOOTSTRAP_SERVERS": broker.bootstrap_servers,
        "KAFKA_API_VERSION": broker.api_version,
        "TMPDIR": str(tmp_path),
    }
    there = {"cwd": example, "env": environment}
    run(programs / "pytest", "-W", "error", **there)
    run(programs / "python", "-m", "documents.sample", **there)

    with gunicorn(programs, **there) as (master, url), ExitStack() as stack:
        eventually(lambda: master.poll() is not None or len(worker_pids(broker)) == WORKERS)
        assert master.poll() is None
        pids = worker_pids(broker)
        vouch(broker)
        clients = [client_of(pid, pids, url) for pid in sorted(pids)]
        for client in clients:
            stack.callback(client.close)

        check_a_grant_and_a_revoke(broker, clients)
        check_an_outage(broker, clients, pids)
        assert {client.get("/ready").json()["pid"] for client in clients} == pids

        master.send_signal(signal.SIGTTOU)  # gunicorn ends one worker, and does not replace it.
        left = pids - eventually(lambda: worker_pids(broker, closed=True))
        scraped = clients[sorted(pids).index(min(left))]
        eventually(lambda: metric(scraped, "ready").keys() == left)

        master.terminate()
        assert master.wait(60) == 0
    assert worker_pids(broker, closed=True) == pids
    assert list(tmp_path.glob("documents-metrics-*")) == []
