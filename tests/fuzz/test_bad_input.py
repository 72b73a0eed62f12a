"""Every route, spoiled one place at a time, answers 4xx within a cap on memory and CPU time."""

import json
import os
import subprocess
import sys
from base64 import b64encode
from pathlib import Path
from urllib.parse import urlencode

import pytest

from pin_identity.domain.limits import BODY_BYTES
from tests.service.routes import DOCUMENT, ENTRIES, OPERATIONS, rightful
from tests.support.service import http_event, new_id

# As JSON's text. None is valid in any field.
BAD_VALUES = {
    "NUL": rb'"a\u0000b"',
    "a lone surrogate": rb'"a\ud800b"',
    "a raw surrogate": b'"a\xed\xa0\x80b"',
    "invalid UTF-8": b'"a\xff\xfeb"',
    "deep arrays": b"[" * 30_000 + b"]" * 30_000,
    "objects nested within the parser's limit": b'{"a":' * 400 + b"1" + b"}" * 400,
    "a huge integer": b"9" * 60_000,
    "a long integer": b"9" * 4_000,
    "a huge exponent": b"1e999999999",
    "a long text": b'"' + b"@1" * 30_000 + b'"',
}
# By how a field's name ends. Each would overflow, or give something other than what was meant.
BAD_TIMES = {
    ("At", "upTo"): ["9999-12-31T23:59:59-23:59", "0001-01-01T00:00:00+23:59", "2999-01-01"],
    ("term", "Term"): ["P999999999D", "P9999999999999D", "PT0S", "-PT1H", "3600"],
}
# In a URL or a header.
BAD_TEXTS = {
    "NUL": "a%00b",
    "a raw NUL": "a\0b",
    "a lone surrogate": "a%ED%A0%80b",
    "a raw surrogate": "a\ud800b",
    "invalid UTF-8": "a%FF%FEb",
    "a huge number": "9" * 9_000,
}
_MARK = "\N{SNOWMAN}"


@pytest.fixture
def capped(service):
    """Sends an event to the capped process, and gives the reply's status and body."""
    with subprocess.Popen(
        [sys.executable, "-m", "tests.fuzz.capped"],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        cwd=Path(__file__).parents[2],
        env=os.environ | service.variables,
        text=True,
    ) as process:

        def send(route, event):
            print(json.dumps([OPERATIONS[route]["x-function"], event]), file=process.stdin)
            process.stdin.flush()
            line = process.stderr.readline()
            assert line.startswith("{"), f"{route} ended the process: {line}{process.stderr.read()}"
            reply = json.loads(line)
            return reply["statusCode"], reply["body"]

        yield send


def valid_event(route, company):
    call, (method, path) = ENTRIES[route].prepare(company), route.split()
    return http_event(
        method,
        path.format(id=call.id),
        call.body,
        claims=rightful(route, company).claims,
        headers={"Idempotency-Key": new_id()},
        query=call.query,
    )


def marked(schema, value):
    """Copies of a valid value, each with one of the places that its schema has set to a mark."""
    if reference := schema.get("$ref"):
        schema = DOCUMENT["components"]["schemas"][reference.rpartition("/")[2]]
    yield "", _MARK
    for name, described in schema.get("properties", {}).items():
        for place, inner in marked(described, (value or {}).get(name)):
            yield f".{name}{place}", (value or {}) | {name: inner}
    if described := schema.get("anyOf", [schema])[0].get("items"):
        for place, inner in marked(described, value[0] if value else None):
            yield f"[0]{place}", [inner]


def bad_bodies(schema, text):
    for place, value in marked(schema, json.loads(text or "{}")):
        template = json.dumps(value, ensure_ascii=False).encode()
        times = (time for ends, each in BAD_TIMES.items() if place.endswith(ends) for time in each)
        for name, bad in (BAD_VALUES | {time: json.dumps(time).encode() for time in times}).items():
            # An object with none but unknown fields is an empty body, which some routes take.
            if place or not bad.startswith(b"{"):
                yield f"{name} in body{place}", template.replace(f'"{_MARK}"'.encode(), bad)
    yield "a body one byte too long", (text or "{}").encode().ljust(BODY_BYTES + 1)


def spoiled(route, event):
    operation = OPERATIONS[route]
    for parameter in operation["parameters"]:
        name = parameter["name"]
        for fault, text in BAD_TEXTS.items():
            if parameter["in"] == "path":
                change = {"rawPath": route.split()[1].format(id=text)}
            elif parameter["in"] == "header":
                change = {"headers": event["headers"] | {name.lower(): text}}
            else:
                others = [p for p in event["rawQueryString"].split("&") if name != p.split("=")[0]]
                change = {"rawQueryString": "&".join([*others, f"{name}={text}"])}
            yield f"{fault} in {name}", event | change
    for fault, text in BAD_TEXTS.items():
        yield f"{fault} as a parameter's name", event | {"rawQueryString": f"{text}=1"}
    yield "many parameters", event | {"rawQueryString": urlencode({"limit": range(1000)}, True)}

    if body := operation.get("requestBody"):
        for name, bad in bad_bodies(body["content"]["application/json"]["schema"], event["body"]):
            yield name, event | {"body": b64encode(bad).decode(), "isBase64Encoded": True}
        yield "the largest body that Lambda passes on", event | {"body": "[" * 6_000_000}


@pytest.mark.slow
def test_bad_input_anywhere_is_refused_within_the_caps(service, company, capped):
    events = {route: valid_event(route, company) for route in OPERATIONS}
    before, wrong = service.dump(), []
    for route, event in events.items():
        for name, bad in spoiled(route, event):
            status, body = capped(route, bad)
            # A refusal that quotes its input whole would be a way to fill a caller's log.
            if status != 400 or len(body.encode()) > 4096:
                wrong.append(f"{route}, {name}: {status} {body[:200]}")
    assert not wrong, "\n".join(wrong)
    assert service.dump() == before

    # The spoiling was to blame: each event was valid before it.
    statuses = {route: capped(route, event)[0] for route, event in events.items()}
    refused = {route: status for route, status in statuses.items() if status not in (200, 201)}
    assert refused == {route: 403 for route in events if ENTRIES[route].standalone}
