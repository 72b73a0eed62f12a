"""The HTTP server under the gateway and the chessboard stand-in: loopback, a thread a client."""

import contextlib
import json
import socket
import socketserver
import sys
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from http import HTTPStatus
from http.client import responses
from http.server import BaseHTTPRequestHandler
from typing import Self

from pin_identity.local.errors import StackError

# API Gateway's limit.
LARGEST_BODY = 10 * 1024 * 1024


@dataclass(frozen=True, slots=True)
class Request:
    method: str
    path: str
    query: str
    # As in payload 2.0: names in lower case, and repeated values joined with commas.
    headers: Mapping[str, str]
    body: bytes


@dataclass(frozen=True, slots=True)
class Reply:
    status: int
    body: bytes = b""
    headers: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def json(cls, status: int, value: object) -> Self:
        body = json.dumps(value, separators=(",", ":")).encode()
        return cls(status, body, {"Content-Type": "application/json"})

    @classmethod
    def error(cls, status: int, message: str | None = None) -> Self:
        return cls.json(status, {"message": message or responses[status]})


class HttpServer(socketserver.ThreadingTCPServer):
    """Takes its port at once, and answers from `serve` on."""

    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 1024
    answer: Callable[[Request], Reply]

    def __init__(self, port: int = 0) -> None:
        self.clients: set[socket.socket] = set()
        self._thread: threading.Thread | None = None
        try:
            super().__init__(("127.0.0.1", port), _Client)
        except OSError as error:
            raise StackError(
                f"Port {port} cannot be used: {error.strerror}. "
                "Choose another with --port; 0 picks a free one."
            ) from error
        self.url = f"http://127.0.0.1:{self.server_address[1]}"

    def serve(self, answer: Callable[[Request], Reply]) -> None:
        self.answer = answer
        self._thread = threading.Thread(target=self.serve_forever, args=[0.05], daemon=True)
        self._thread.start()

    def server_close(self) -> None:
        if self._thread:
            self.shutdown()
        super().server_close()
        for client in self.clients.copy():
            with contextlib.suppress(OSError):
                client.shutdown(socket.SHUT_RDWR)

    def handle_error(self, request: object, client_address: object) -> None:
        # A client that went away is no fault of ours.
        if not isinstance(sys.exception(), OSError):
            super().handle_error(request, client_address)  # type: ignore[arg-type]


class _Unreadable(Exception):
    def __init__(self, status: HTTPStatus) -> None:
        self.status = status


class _Client(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: HttpServer

    def handle(self) -> None:
        self.server.clients.add(self.connection)
        try:
            super().handle()
        finally:
            self.server.clients.discard(self.connection)

    def _answer(self) -> None:
        headers: dict[str, str] = {}
        for name, value in self.headers.raw_items():
            name, value = name.lower(), value.strip()
            headers[name] = f"{headers[name]},{value}" if name in headers else value
        try:
            body = self._read_body(headers)
        except _Unreadable as fault:
            self.send_error(fault.status)
            return
        # http.server reads the request line as Latin-1.
        target = self.path.encode("latin-1").decode(errors="replace")
        path, _, query = target.partition("?")
        self._send(self.server.answer(Request(self.command, path, query, headers, body)))

    do_DELETE = do_GET = do_HEAD = do_OPTIONS = do_PATCH = do_POST = do_PUT = _answer

    def _read_body(self, headers: Mapping[str, str]) -> bytes:
        if headers.get("transfer-encoding", "").lower() != "chunked":
            return self._read(headers.get("content-length", "0"), base=10, room=LARGEST_BODY)
        body = bytearray()
        while chunk := self._read(self._chunk_size(), base=16, room=LARGEST_BODY - len(body)):
            body += chunk
            self.rfile.readline(2)
        while self.rfile.readline(1024).strip():
            pass  # Trailers.
        return bytes(body)

    def _chunk_size(self) -> bytes:
        return self.rfile.readline(1024).partition(b";")[0]

    def _read(self, declared: str | bytes, *, base: int, room: int) -> bytes:
        try:
            size = int(declared, base)
        except ValueError:
            raise _Unreadable(HTTPStatus.BAD_REQUEST) from None
        if size > room:
            raise _Unreadable(HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
        if size < 0 or len(data := self.rfile.read(size)) < size:
            raise _Unreadable(HTTPStatus.BAD_REQUEST)
        return data

    def _send(self, reply: Reply) -> None:
        headers = {
            **reply.headers,
            "Content-Length": str(len(reply.body)),
            "Connection": "close" if self.close_connection else "keep-alive",
        }
        lines = [f"HTTP/1.1 {reply.status} {responses.get(reply.status, '')}"]
        lines += [f"{name}: {value}" for name, value in headers.items()]
        head = "\r\n".join([*lines, "", ""]).encode()
        self.wfile.write(head if self.command == "HEAD" else head + reply.body)

    def send_error(self, code: int, message: str | None = None, explain: str | None = None) -> None:
        """Refuses a request that was not read to its end, which also ends the connection."""
        self.close_connection = True
        # An unknown method matches no route.
        self._send(Reply.error(404 if code == HTTPStatus.NOT_IMPLEMENTED else int(code)))
        # Closing with bytes unread would reset the connection before the client reads the reply.
        self.connection.shutdown(socket.SHUT_WR)
        self.connection.settimeout(1)
        while self.connection.recv(65536):
            pass

    def log_message(self, format: str, *args: object) -> None:
        """The functions log each request."""
