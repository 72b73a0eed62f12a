from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import httpx
import pytest

from pin_identity.cli.client.connection import PAUSES, Connection
from pin_identity.cli.client.credentials import Credentials
from pin_identity.cli.client.errors import Halted, Refused, Unavailable
from tests.cli.proxy import DROP, problem, serving

OK = httpx.Response(200, json={"ok": True})


@pytest.fixture
def pauses():
    return []


@pytest.fixture
def scripted(pauses):
    """A connection to a server that gives these replies, and then the last one for ever."""
    with ExitStack() as parts:

        def connect(*replies, token="old", command=""):
            waiting = list(replies)

            def answer(request, _):
                reply = waiting.pop(0) if waiting[1:] else waiting[0]
                return reply(request) if callable(reply) else reply

            url, seen = parts.enter_context(serving(answer))
            connection = Connection(url, Credentials(token=token, command=command))
            connection._cancelled.wait = pauses.append
            return parts.enter_context(closing(connection)), seen

        yield connect


def write(connection):
    return connection.write("POST", "things", {"a": 1}, dry_run=False)


def test_a_retry_keeps_its_key_and_a_new_write_gets_another(scripted):
    connection, seen = scripted(problem(429), problem(503), DROP, httpx.Response(504), OK)
    assert write(connection) == write(connection) == {"ok": True}
    *tries, other = [request.headers["Idempotency-Key"] for request in seen]
    assert tries == [tries[0]] * 5
    assert other != tries[0]
    assert {request.content for request in seen} == {b'{"a":1}'}


def test_a_retry_waits_as_long_as_it_is_asked_to(scripted, pauses):
    date = format_datetime(datetime.now(UTC) + timedelta(seconds=50), usegmt=True)
    replies = [problem(429, **{"Retry-After": after}) for after in ("7", date, "soon")]
    write(scripted(*replies, OK)[0])
    assert pauses == [7, pytest.approx(40, abs=10), pytest.approx(PAUSES[2], rel=0.25)]


@pytest.mark.parametrize(
    ("reply", "error", "requests"),
    [
        (problem(503), Unavailable, len(PAUSES) + 1),
        (DROP, Halted, len(PAUSES) + 1),
        (problem(503, **{"Retry-After": "3600"}), Halted, 1),
        (problem(500, "INTERNAL_ERROR"), Unavailable, 1),
        (problem(403, "FORBIDDEN"), Refused, 1),
        (problem(401, "UNAUTHORIZED"), Halted, 1),
        (httpx.Response(404, json={"message": "Not Found"}), Halted, 1),
        (httpx.Response(200, text="<html>"), Halted, 1),
    ],
)
def test_retries_are_bounded_and_only_for_what_may_pass(scripted, reply, error, requests):
    connection, seen = scripted(reply)
    with pytest.raises(error) as raised:
        write(connection)
    assert (raised.type, len(seen)) == (error, requests)


def test_an_address_that_never_answered_fails_without_waiting(pauses):
    with serving(None) as (url, _):
        pass
    with closing(Connection(url, Credentials(token="t", command=""))) as connection:
        connection._cancelled.wait = pauses.append
        with pytest.raises(Halted, match="Check PIN_API_URL"):
            write(connection)
    assert pauses == []


def test_after_a_401_the_token_command_runs_once_for_all_threads(scripted, tmp_path):
    def check_token(request):
        return OK if request.headers["Authorization"] == "Bearer new" else problem(401)

    runs = tmp_path / "runs"
    connection, _ = scripted(check_token, command=f"echo run >> '{runs}'; sleep 0.1; echo new")
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(write, [connection] * 4)) == [{"ok": True}] * 4
    assert runs.read_text() == "run\n"


def test_a_renewed_token_that_is_also_refused_ends_the_work(scripted):
    connection, seen = scripted(problem(401), command="echo new-$$")
    with pytest.raises(Halted, match="does not accept the token"):
        write(connection)
    assert len(seen) == 2


@pytest.mark.parametrize(
    ("token", "command"), [("secret\nX: y", ""), ("", "echo secret; exit 3"), ("", "echo a secret")]
)
def test_a_bad_token_is_refused_and_never_quoted(token, command):
    with pytest.raises(Halted, match="PIN_TOKEN") as raised:
        Credentials(token=token, command=command)
    assert "secret" not in raised.value.message
