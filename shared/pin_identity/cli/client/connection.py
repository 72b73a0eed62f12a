"""Requests to the API, with bounded retries. Threads may share one connection."""

import random
import threading
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any
from uuid import uuid4

import httpx

from pin_identity.cli.client.credentials import Credentials
from pin_identity.cli.client.errors import Halted, Refused, Unavailable
from pin_identity.domain import limits

Json = dict[str, Any]

PAUSES = (0.25, 0.5, 1, 2, 4, 8)
LONGEST_PAUSE = 60
# 502 and 504 are the gateway's: the function's own answer was lost.
_WORTH_RETRYING = {429, 502, 503, 504}
_TIMEOUT = httpx.Timeout(35, connect=5)  # API Gateway gives up after 30 s.


class Connection:
    def __init__(self, url: str, credentials: Credentials) -> None:
        root = _root(url)
        self._address = root.netloc.decode()
        self._credentials = credentials
        self._reached = False
        self._cancelled = threading.Event()
        self._client = httpx.Client(
            base_url=root.join("api/v1/"),
            timeout=_TIMEOUT,
            verify=root.scheme == "https",  # Plain HTTP has no use for the slow load of CAs.
            trust_env=root.host not in ("127.0.0.1", "localhost"),  # No proxy can reach these.
        )

    def close(self) -> None:
        self._client.close()

    def cancel(self) -> None:
        """Wake the requests that are waiting to retry, and make them give up."""
        self._cancelled.set()

    def get(self, path: str, *, company: str | None = None, **query: object) -> Json:
        return self._request("GET", path, company=company, query=query)

    def items(self, path: str, *, company: str | None = None, **query: object) -> Iterator[Json]:
        """Every item of a list, through all its pages."""
        cursor = None
        while True:
            page = self.get(path, company=company, limit=limits.PAGE_ROWS, cursor=cursor, **query)
            yield from page["items"]
            if not (cursor := page["nextCursor"]):
                return

    def ask(self, path: str, body: Json, *, company: str | None = None) -> Json:
        """A POST that only reads."""
        return self._request("POST", path, company=company, query={}, body=body)

    def write(
        self, method: str, path: str, body: Json, *, company: str | None = None, dry_run: bool
    ) -> Json:
        # The key is shared by this write's retries and nothing else. One derived from the body
        # would replay "created" for an assignment that has since been revoked.
        query = {"dryRun": dry_run or None}
        return self._request(method, path, company=company, query=query, body=body, key=uuid4())

    def _request(
        self,
        method: str,
        path: str,
        *,
        company: str | None,
        query: Mapping[str, Any],
        body: Json | None = None,
        key: object = None,
    ) -> Json:
        headers = {"X-Company-Id": company, "Idempotency-Key": key}
        request = self._client.build_request(
            method,
            path,
            params={name: value for name, value in query.items() if value is not None},
            headers={name: str(value) for name, value in headers.items() if value},
            json=body,
        )
        return self._read(self._send_patiently(request))

    def _send_patiently(self, request: httpx.Request) -> httpx.Response:
        pauses = iter(PAUSES)
        while True:
            pause = next(pauses, None)
            try:
                response = self._send_signed(request)
            except httpx.RequestError as error:
                # An address that has never answered is more likely wrong than restarting.
                wrong = isinstance(error, httpx.ConnectError) and not self._reached
                if wrong or pause is None:
                    raise Halted(
                        f"No answer from {self._address}: {error}. "
                        "Check PIN_API_URL and that the service is running."
                    ) from error
                asked = 0.0
            else:
                asked = _retry_after(response)
                if response.status_code not in _WORTH_RETRYING or pause is None:
                    return response
                if asked > LONGEST_PAUSE:
                    raise Halted(f"The service is busy, and asks to try again in {asked:.0f} s.")
            if self._cancelled.wait(max(asked, pause * random.uniform(0.75, 1.25))):
                raise Halted("Interrupted.")

    def _send_signed(self, request: httpx.Request) -> httpx.Response:
        for may_renew in (True, False):
            token = self._credentials.token
            request.headers["Authorization"] = f"Bearer {token}"
            response = self._client.send(request)
            self._reached = True
            if response.status_code != 401:
                return response
            if not (may_renew and self._credentials.renew(token)):
                break
        raise Halted(
            f"{self._address} does not accept the token: it has expired, or is not a user's token "
            "for this service. Put a new one in PIN_TOKEN, or have PIN_TOKEN_COMMAND print one."
        )

    def _read(self, response: httpx.Response) -> Json:
        status = response.status_code
        try:
            body = response.json()
        except ValueError:
            body = None
        if response.is_success and isinstance(body, dict):
            return body
        problem = body if isinstance(body, dict) and {"code", "detail"} <= body.keys() else {}
        if status == 429 or response.is_server_error:
            cause = problem.get("detail", f"The service answered {status}.")
            raise Unavailable(problem.get("code", f"HTTP_{status}"), f"{cause} Try again later.")
        if problem:
            raise Refused(problem["code"], problem["detail"], problem)
        raise Halted(
            f"{self._address} answered {status} to {response.request.url.path}, and not as this "
            "service does. PIN_API_URL must be the API's root, such as https://id.example.com."
        )


def _root(url: str) -> httpx.URL:
    try:
        root = httpx.URL(url.rstrip("/").removesuffix("/api/v1") + "/")
        if root.scheme in ("http", "https") and root.host:
            return root
    except httpx.InvalidURL:
        pass
    raise Halted("PIN_API_URL must be an http or https URL, such as https://id.example.com.")


def _retry_after(response: httpx.Response) -> float:
    value = response.headers.get("Retry-After", "0")
    try:
        if value.isdecimal():
            return float(value)
        return (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds()
    except (TypeError, ValueError):
        return 0
