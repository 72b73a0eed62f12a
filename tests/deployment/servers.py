"""Other people's programs that stand in for parts of AWS. Each listens on loopback only."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from tests.deployment.cloudformation import ROOT
from tests.support.machine import free_port

HOST = "127.0.0.1"
CREDENTIALS = {
    "AWS_ACCESS_KEY_ID": "testing",
    "AWS_SECRET_ACCESS_KEY": "testing",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
}


def tool(name, pattern):
    found = list((ROOT / ".cache" / name).glob(pattern))
    assert found, f"{name} is not set up. Run this test through its make target."
    return found[0]


@contextmanager
def server(command, port, *, health=None, patience=60, **options):
    """Runs a program until the block ends. It yields a function that reads the program's log."""
    with tempfile.NamedTemporaryFile("a") as output:
        log = Path(output.name).read_text
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
            **options,
        )
        try:
            deadline = time.monotonic() + patience
            while not _answers(port, health):
                assert process.poll() is None, log()[-3000:]
                assert time.monotonic() < deadline, log()[-3000:]
                time.sleep(0.05)
            yield log
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def _answers(port, health):
    try:
        if health:
            return httpx.get(f"http://{HOST}:{port}{health}", trust_env=False).is_success
        socket.create_connection((HOST, port)).close()
    except (OSError, httpx.TransportError):
        return False
    return True


@contextmanager
def moto():
    from moto.server import ThreadedMotoServer

    running = ThreadedMotoServer(HOST, 0, verbose=False)
    running.start()
    try:
        yield f"http://{HOST}:{running.get_host_and_port()[1]}"
    finally:
        running.stop()


@contextmanager
def localstack():
    port = free_port()
    with tempfile.TemporaryDirectory() as home:
        environment = {
            **CREDENTIALS,
            "PATH": os.defpath,
            "HOME": home,
            "FILESYSTEM_ROOT": home,
            "GATEWAY_LISTEN": f"{HOST}:{port}",
            "GATEWAY_SERVER": "hypercorn",  # The default ignores the address, and listens on all.
            "LOCALSTACK_HOST": f"{HOST}:{port}",
            "SERVICES": "cloudformation,secretsmanager,ssm",
            "DNS_ADDRESS": "0",
            "DISABLE_EVENTS": "1",
            "SKIP_SSL_CERT_DOWNLOAD": "1",
            "SKIP_INFRA_DOWNLOADS": "1",
        }
        command = [tool("localstack", "bin/python"), "-m", "localstack.runtime.main"]
        with server(command, port, health="/_localstack/health", env=environment, cwd=home):
            yield f"http://{HOST}:{port}"


@contextmanager
def ministack():
    port = free_port()
    with tempfile.TemporaryDirectory() as home:
        environment = {
            **CREDENTIALS,
            "PATH": os.defpath,
            "HOME": home,
            "TMPDIR": home,
            "BIND_HOST": HOST,
            "MINISTACK_HOST": HOST,
            "GATEWAY_PORT": str(port),
            "IOT_MTLS_ENABLED": "0",
            "SFTP_ENABLED": "0",
            "SAM_CLI_TELEMETRY": "0",
        }
        command = [tool("ministack", "bin/ministack")]
        with server(command, port, health="/_ministack/health", env=environment, cwd=home):
            yield f"http://{HOST}:{port}"


def program(name):
    found = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")
    assert found, f"This test needs {name}."
    return found
