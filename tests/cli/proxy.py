"""A server on loopback that answers from a script, or passes requests on to the real API."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

# An answer: close the connection without a word.
DROP = None


def problem(status, code="SERVICE_UNAVAILABLE", **headers):
    body = json.dumps({"code": code, "detail": "Scripted."})
    return httpx.Response(status, text=body, headers=headers)


@contextmanager
def serving(answer, upstream="http://127.0.0.1"):
    """`answer(request, forward)` gives each reply. Yields the URL and the requests so far."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def handle_any(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            headers = self.headers.items()
            request = httpx.Request(
                self.command, upstream + self.path, headers=headers, content=body
            )
            seen.append(request)
            if (reply := answer(request, lambda: client.send(request))) is DROP:
                return
            with suppress(ConnectionError):  # The command may have been killed.
                self.send_response(reply.status_code)
                if "Retry-After" in reply.headers:
                    self.send_header("Retry-After", reply.headers["Retry-After"])
                self.end_headers()
                self.wfile.write(reply.content)

        do_GET = do_POST = do_PUT = do_PATCH = handle_any

        def log_message(self, *_):
            pass

    with (
        httpx.Client(trust_env=False, verify=False, timeout=35) as client,
        ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server,
    ):
        server.daemon_threads = False
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", seen
        finally:
            server.shutdown()
