"""A stand-in for API Gateway: it finds the route, verifies the token and invokes a function.

The function gets the request as an event in API Gateway's payload format 2.0.
"""

import asyncio
import base64
import functools
import re
import secrets
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import parse_qs

from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from pin_identity.console.settings import ROOT
from pin_identity.domain.errors import Code, Refusal
from pin_identity.local.pages import pages
from pin_identity.local.responses import error_response
from pin_identity.local.workers import EventTooLarge, Function, FunctionFailed, FunctionUnavailable
from pin_identity.runtime.jwks import TokenVerifier
from pin_identity.runtime.settings import Settings
from pin_identity.runtime.tokens import Claims, TokenKind, authorize

# API Gateway's limits, in bytes. The head is the request line and the headers together.
LARGEST_HEAD = 10_240
LARGEST_BODY = 10 * 1024 * 1024

# The OpenAPI document does not have SCIM's routes, since SCIM describes itself.
SCIM_PATH = "/scim/v2"
SCIM_ROUTES = (f"ANY {SCIM_PATH}", f"ANY {SCIM_PATH}/{{proxy+}}")
CONSOLE_ROUTES = (f"ANY {ROOT}", f"ANY {ROOT}/{{proxy+}}")

# A request holds a thread while it waits for its function. With a small pool, such as Starlette's
# 40 threads, the requests queued for one busy function would hold up those for all the others.
_MOST_THREADS = 1024
_KINDS = {f"{kind}Token": kind for kind in TokenKind}
# API Gateway passes a body of any other type in base64, even one of SCIM's JSON.
_TEXT_TYPES = re.compile(r"text/.+|application/(json|xml|javascript)")


class _Route(NamedTuple):
    key: str
    pattern: re.Pattern[str]
    function: Function
    # None if the function checks its callers itself.
    kind: TokenKind | None


class Gateway:
    """An ASGI application that serves the routes of an OpenAPI document, SCIM and the console."""

    def __init__(
        self,
        document: Mapping[str, Any],
        functions: Mapping[str, Function],
        verifiers: Sequence[TokenVerifier],
        settings: Settings,
    ) -> None:
        self._routes = _routes(document, functions)
        self._pages = pages(document)
        self._verifiers = verifiers
        self._settings = settings
        # A token's signature is checked only once. Its expiry is checked at every use.
        self._verified = functools.lru_cache(maxsize=4096)(self._verify)
        # Threads start only when all others are busy, and are then reused.
        self._threads = ThreadPoolExecutor(_MOST_THREADS, thread_name_prefix="gateway")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        response = await self._answer(Request(scope, receive))
        await response(scope, receive, send)

    async def _answer(self, request: Request) -> Response:
        body = await _read_body(request)
        if body is None:
            return _too_large()
        if _head_size(request) > LARGEST_HEAD:
            return error_response(431)
        path = request.scope["path"]
        if request.method in ("GET", "HEAD") and path in self._pages:
            return self._pages[path]
        # Starlette's router is not used, because API Gateway answers 404 to a wrong method, does
        # not route HEAD to GET, and does not redirect a path that ends in a slash.
        method_and_path = f"{request.method} {path}"
        for route in self._routes:
            if match := route.pattern.fullmatch(method_and_path):
                return await asyncio.get_running_loop().run_in_executor(
                    self._threads, self._invoke, request, body, route, match.groupdict()
                )
        return error_response(404)

    def _invoke(
        self, request: Request, body: bytes, route: _Route, parameters: Mapping[str, str]
    ) -> Response:
        """Runs in a thread, since it waits for the function and may fetch an issuer's keys."""
        headers = _headers(request)
        try:
            authorization = headers.get("authorization")
            claims = self._authorized(authorization, route.kind) if route.kind else None
            result = route.function.invoke(
                _event(request, headers, body, route, parameters, claims)
            )
        except Refusal as refusal:
            return error_response(refusal.code.status)
        except EventTooLarge:
            return _too_large()
        except FunctionUnavailable:
            return error_response(503)
        except FunctionFailed:
            return error_response(500)
        return _response(result)

    def _authorized(self, authorization: str | None, kind: TokenKind) -> Claims:
        claims = self._verified(authorization)
        if float(claims["exp"]) <= time.time():
            raise Refusal(Code.UNAUTHORIZED, "The token has expired.")
        authorize(claims, kind, self._settings)
        return claims

    def _verify(self, authorization: str | None) -> Claims:
        *others, last = self._verifiers
        for verifier in others:
            try:
                return verifier.claims(authorization)
            except Refusal:
                continue
        return last.claims(authorization)


def _routes(document: Mapping[str, Any], functions: Mapping[str, Function]) -> list[_Route]:
    routes = [_Route(key, _pattern(key), functions["scim"], None) for key in SCIM_ROUTES]
    routes += [_Route(key, _pattern(key), functions["console"], None) for key in CONSOLE_ROUTES]
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            key = f"{method.upper()} {path}"
            [[scheme]] = operation["security"]
            function = functions[operation["x-function"]]
            routes.append(_Route(key, _pattern(key), function, _KINDS[scheme]))
    # Routes with fewer parameters are tried first, so /things/mine wins over /things/{id}.
    return sorted(routes, key=lambda route: route.pattern.groups)


def _pattern(key: str) -> re.Pattern[str]:
    """In a route's key, ANY is every method, {name} is one segment, and {name+} is all the rest."""
    pattern = re.sub(r"^ANY", r"[^ ]+", re.escape(key))
    pattern = re.sub(r"\\{(\w+)\\}", r"(?P<\1>[^/]+)", pattern)
    return re.compile(re.sub(r"\\{(\w+)\\\+\\}", r"(?P<\1>.*)", pattern), re.DOTALL)


async def _read_body(request: Request) -> bytes | None:
    """The body, or None if it is too large.

    Even then it is read to its end, because most clients read no reply until they have sent it all.
    """
    body = bytearray()
    async for chunk in request.stream():
        if len(body) <= LARGEST_BODY:
            body += chunk
    return bytes(body) if len(body) <= LARGEST_BODY else None


def _too_large() -> Response:
    # These are API Gateway's words. Python's name for the status depends on its version.
    return error_response(413, "Request Entity Too Large")


def _head_size(request: Request) -> int:
    scope = request.scope
    headers = sum(len(name) + len(value) for name, value in scope["headers"])
    return len(request.method) + len(scope["raw_path"]) + len(scope["query_string"]) + headers


def _headers(request: Request) -> dict[str, str]:
    """As in payload 2.0: names are in lower case, and repeated values are joined with commas."""
    headers: dict[str, str] = {}
    for name, value in request.headers.items():
        headers[name] = f"{headers[name]},{value}" if name in headers else value
    # Like API Gateway, this says how the request arrived, whatever the client claims.
    return headers | {"x-forwarded-proto": request.scope["scheme"]}


def _event(
    request: Request,
    headers: Mapping[str, str],
    body: bytes,
    route: _Route,
    parameters: Mapping[str, str],
    claims: Claims | None,
) -> dict[str, Any]:
    path = request.scope["path"]
    raw_query = request.scope["query_string"].decode(errors="replace")
    headers = dict(headers)
    cookies = headers.pop("cookie", None)
    now = time.time()
    event: dict[str, Any] = {
        "version": "2.0",
        "routeKey": route.key,
        "rawPath": path,
        "rawQueryString": raw_query,
        "headers": headers,
        "requestContext": {
            "accountId": "000000000000",
            "apiId": "local",
            # The address that the server listens on, whatever the client's Host header says.
            "domainName": "{}:{}".format(*request.scope["server"]),
            "domainPrefix": "localhost",
            "http": {
                "method": request.method,
                "path": path,
                "protocol": "HTTP/1.1",
                "sourceIp": "127.0.0.1",
                "userAgent": headers.get("user-agent", ""),
            },
            "requestId": secrets.token_urlsafe(12),
            "routeKey": route.key,
            "stage": "$default",
            "time": time.strftime("%d/%b/%Y:%H:%M:%S +0000", time.gmtime(now)),
            "timeEpoch": int(now * 1000),
        },
        "isBase64Encoded": False,
    }
    # API Gateway leaves these fields out when they are empty.
    if claims is not None:
        scopes = claims["scope"].split() if "scope" in claims else None
        event["requestContext"]["authorizer"] = {"jwt": {"claims": claims, "scopes": scopes}}
    if cookies:
        event["cookies"] = re.split(r"[;,] *", cookies)
    if query := parse_qs(raw_query, keep_blank_values=True):
        event["queryStringParameters"] = {name: ",".join(values) for name, values in query.items()}
    if parameters:
        event["pathParameters"] = parameters
    if body:
        event |= _body_fields(body, headers.get("content-type", ""))
    return event


def _body_fields(body: bytes, content_type: str) -> dict[str, object]:
    if _TEXT_TYPES.fullmatch(content_type.partition(";")[0].strip().lower()):
        with suppress(UnicodeDecodeError):
            return {"body": body.decode()}
    return {"body": base64.b64encode(body).decode(), "isBase64Encoded": True}


def _response(result: Mapping[str, Any]) -> Response:
    body = result.get("body") or ""
    content = base64.b64decode(body) if result.get("isBase64Encoded") else body.encode()
    response = Response(content, result["statusCode"], result.get("headers"))
    for cookie in result.get("cookies") or ():
        response.headers.append("set-cookie", cookie)
    return response
