"""API Gateway's part: find the route, verify the token, and pass a payload 2.0 event."""

import base64
import functools
import re
import secrets
import time
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import parse_qs, unquote

from pin_identity.domain.errors import Code, Refusal
from pin_identity.local.http_server import Reply, Request
from pin_identity.local.pages import pages
from pin_identity.local.workers import EventTooLarge, Function, FunctionFailed, FunctionUnavailable
from pin_identity.runtime.jwks import TokenVerifier
from pin_identity.runtime.settings import Settings
from pin_identity.runtime.tokens import Claims, TokenKind, authorize

# The request line and the headers together.
LARGEST_HEAD = 10_240
_KINDS = {"userToken": TokenKind.USER, "serviceToken": TokenKind.SERVICE}


class _Route(NamedTuple):
    key: str
    pattern: re.Pattern[str]
    function: Function
    kind: TokenKind


class Gateway:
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
        # A signature need be checked only once; the expiry is checked at every use.
        self._verified = functools.lru_cache(maxsize=4096)(self._verify)

    def answer(self, request: Request) -> Reply:
        if _head_size(request) > LARGEST_HEAD:
            return Reply.error(431)
        if request.method in ("GET", "HEAD") and request.path in self._pages:
            return self._pages[request.path]
        path = unquote(request.path)
        for route in self._routes:
            if match := route.pattern.fullmatch(f"{request.method} {path}"):
                break
        else:
            return Reply.error(404)
        try:
            claims = self._authorized(request.headers.get("authorization"), route.kind)
            result = route.function.invoke(_event(request, path, route, match.groupdict(), claims))
        except Refusal as refusal:
            return Reply.error(refusal.code.status)
        except EventTooLarge:
            return Reply.error(413, "Request Entity Too Large")
        except FunctionUnavailable:
            return Reply.error(503)
        except FunctionFailed:
            return Reply.error(500)
        return _reply(result)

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
    routes = []
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            key = f"{method.upper()} {path}"
            pattern = re.compile(re.sub(r"\\{(\w+)\\}", r"(?P<\1>[^/]+)", re.escape(key)))
            [[scheme]] = operation["security"]
            routes.append(_Route(key, pattern, functions[operation["x-function"]], _KINDS[scheme]))
    # A literal path wins over one with a parameter.
    return sorted(routes, key=lambda route: route.pattern.groups)


def _head_size(request: Request) -> int:
    headers = sum(len(name) + len(value) for name, value in request.headers.items())
    return len(request.method) + len(request.path) + len(request.query) + headers


def _event(
    request: Request, path: str, route: _Route, parameters: Mapping[str, str], claims: Claims
) -> dict[str, Any]:
    headers = dict(request.headers)
    cookies = headers.pop("cookie", None)
    now = time.time()
    scopes = claims["scope"].split() if "scope" in claims else None
    event: dict[str, Any] = {
        "version": "2.0",
        "routeKey": route.key,
        "rawPath": path,
        "rawQueryString": request.query,
        "headers": headers,
        "requestContext": {
            "accountId": "000000000000",
            "apiId": "local",
            "authorizer": {"jwt": {"claims": claims, "scopes": scopes}},
            "domainName": "localhost",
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
    # API Gateway leaves out what is empty.
    if cookies:
        event["cookies"] = re.split(r"[;,] *", cookies)
    if query := parse_qs(request.query, keep_blank_values=True):
        event["queryStringParameters"] = {name: ",".join(values) for name, values in query.items()}
    if parameters:
        event["pathParameters"] = parameters
    if request.body:
        try:
            event["body"] = request.body.decode()
        except UnicodeDecodeError:
            event.update(body=base64.b64encode(request.body).decode(), isBase64Encoded=True)
    return event


def _reply(result: Mapping[str, Any]) -> Reply:
    body = result.get("body") or ""
    content = base64.b64decode(body) if result.get("isBase64Encoded") else body.encode()
    return Reply(result["statusCode"], content, result.get("headers") or {})
