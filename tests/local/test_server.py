"""The server under the gateway and the chessboard stand-in: its port, its stop and its output."""

import asyncio
import socket
import subprocess
import sys
import threading
from urllib.parse import urlsplit

import httpx
import pytest
from starlette.responses import PlainTextResponse
from starlette.routing import request_response

from pin_identity.local.errors import StackError
from pin_identity.local.server import Server
from pin_identity.local.workers import LIMITS, TASK_ROOT


@pytest.fixture
def arrived():
    """Set once a request has reached the application."""
    return threading.Event()


@pytest.fixture
def server(arrived):
    async def answer(request):
        arrived.set()
        await request.body()
        if request.scope["path"] == "/hang":
            await asyncio.Event().wait()
        if request.scope["path"] == "/bug":
            raise ValueError("a bug")
        return PlainTextResponse(request.scope["path"])

    with Server() as running:
        running.serve(request_response(answer))
        yield running


def port(server):
    return urlsplit(server.url).port


def connect(server):
    return socket.create_connection(("127.0.0.1", port(server)), timeout=30)


def get(url):
    return httpx.get(url, timeout=30, trust_env=False)


def test_it_listens_on_loopback_and_sends_without_delay(server):
    assert server._listener.getsockname() == ("127.0.0.1", port(server))
    with connect(server) as client:
        client.sendall(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert client.recv(1000).startswith(b"HTTP/1.1 200 ")
        uvicorn_server, _ = server._running
        [connection] = uvicorn_server.server_state.connections
        accepted = connection.transport.get_extra_info("socket")
        assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_a_port_is_refused_while_it_is_taken_and_free_straight_after(server):
    with pytest.raises(StackError) as refused:
        Server(port(server))
    assert str(refused.value) == (
        f"Port {port(server)} cannot be used: Address already in use. "
        "Choose another with --port; 0 picks a free one."
    )
    assert get(server.url).status_code == 200
    server.close()
    with Server(port(server)) as again:
        assert again.url == server.url


def test_stopping_cuts_a_request_in_progress_and_logs_nothing(server, arrived, caplog):
    with connect(server) as idle, connect(server) as busy:
        busy.sendall(b"GET /hang HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert arrived.wait(30)
        server.close()
        assert (idle.recv(1000), busy.recv(1000)) == (b"", b"")
    assert caplog.text == ""


def test_a_client_that_leaves_or_does_not_speak_http_is_not_logged(server, arrived, caplog):
    with connect(server) as client:
        client.sendall(b"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\nshort")
        assert arrived.wait(30)
    with connect(server) as client, client.makefile("rb") as reply:
        client.sendall(b"nonsense\r\n\r\n")
        head, _, body = reply.read().partition(b"\r\n\r\n")
    assert head.startswith(b"HTTP/1.1 400 ")
    assert b"content-length: %d\r\n" % len(body) in head
    assert body == b'{"message":"Bad Request"}'
    server.close()
    assert caplog.text == ""


def test_a_bug_in_the_application_is_logged(server, caplog):
    assert get(f"{server.url}/bug").status_code == 500
    assert "ValueError: a bug" in caplog.text


def test_a_base_address_may_end_in_a_slash(server):
    assert get(f"{server.url}//things").text == "/things"


def test_the_server_and_scims_libraries_are_imported_only_where_they_are_needed():
    modules = ["pin_identity.cli", "pin_identity.local.runner"]
    modules += [f"functions.{name}.app" for name in LIMITS if name not in ("scim", "console")]
    steps = [", ".join(modules), "functions.scim.app"]
    program = "; ".join(f"import sys, {step}; print(*sys.modules)" for step in steps)
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=TASK_ROOT, text=True)
    without_scim, with_scim = (set(line.split()) for line in printed.splitlines())

    assert "functions.grant_role.app" in without_scim
    assert {"scim2_models", "scim2_server", "lark", "email_validator"} <= with_scim - without_scim
    assert not with_scim & {"starlette", "uvicorn"}
