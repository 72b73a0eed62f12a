"""No log line, metric, span or event holds personal data or a token, whatever goes wrong."""

import json
import traceback
from base64 import b64encode
from contextlib import contextmanager

import httpx
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from jwt import encode
from jwt.algorithms import RSAAlgorithm
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from pin_identity import telemetry
from tests.requests.steps import allow, ask, let_lapse
from tests.schedules.steps import edit_user, let_leave, let_start, schedule
from tests.service.routes import DOCUMENT, ENTRIES, OPERATIONS, rightful
from tests.service.steps import NO_CHESSBOARD, editor_of
from tests.support.http_stub import http_stub
from tests.support.kafka import read_topic
from tests.support.service import Client, new_id
from tests.teams.steps import grant, new_team

# Every private value holds this word, but for the comment, which the audit log is there to keep.
PRIVATE, COMMENT = "private", "confided"
PERSON = {"fullName": "Private Name", "email": "private@example.com", "phone": "+1 private"}
TOKEN = {"Authorization": "Bearer private.private.private", "Cookie": "session=private"}
# The jobs must get past noting their runs, or they would touch no row that could be quoted.
_TABLES = """SELECT tablename FROM pg_tables WHERE schemaname = 'identity'
    AND tablename NOT IN ('job_runs', 'relay_state', 'fan_out')"""


@pytest.fixture
def emitted(service, broker, topic, capfd, caplog):
    """Checks all that has left the handlers, except their replies, and returns it."""
    spans = InMemorySpanExporter()
    telemetry._provider().add_span_processor(SimpleSpanProcessor(spans))
    service.use_kafka(broker, topic)

    def check(*uncaught):
        outputs = {
            "logs": [vars(record) for record in caplog.records],
            "printed": "".join(capfd.readouterr()).splitlines(),
            "spans": [span.to_json() for span in spans.get_finished_spans()],
            "events": [*read_topic(broker, topic), *service.outbox()],
            # Lambda logs the type, message and stack of what a handler raises.
            "uncaught": ["".join(traceback.format_exception(error)) for error in uncaught],
        }
        for item in (item for items in outputs.values() for item in items):
            text = repr(item).lower().replace("/private/", "/")  # A folder, on macOS.
            assert PRIVATE not in text
            assert COMMENT not in text
        assert PRIVATE not in str(service.sql("SELECT * FROM identity.domain_events")).lower()
        assert outputs["logs"]
        assert outputs["spans"]
        return outputs

    yield check
    spans.shutdown()


@contextmanager
def quoting_database(service):
    """Every write fails with an error that quotes private data, as a broken constraint's does."""
    service.sql("""CREATE FUNCTION identity.quote() RETURNS trigger LANGUAGE plpgsql
        AS $$ BEGIN RAISE 'Private Name' USING DETAIL = NEW::text; END $$""")
    for table in (row["tablename"] for row in service.sql(_TABLES)):
        service.sql(f"""CREATE TRIGGER quote BEFORE INSERT OR UPDATE ON identity.{table}
            FOR EACH ROW EXECUTE FUNCTION identity.quote()""")
    yield
    service.sql("DROP FUNCTION identity.quote CASCADE")


def with_token(client):
    claims = client.claims | {"name": PERSON["fullName"], "email": PERSON["email"]}
    return Client(client.service, claims, TOKEN)


def personal_call(route, company):
    """The route's valid call, with private text in each field that can take some."""
    call = ENTRIES[route].prepare(company)
    if described := OPERATIONS[route].get("requestBody"):
        name = described["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
        known = DOCUMENT["components"]["schemas"][name]["properties"]
        unique = {"email": f"private-{new_id()}@example.com", "name": f"Private {new_id()}"}
        texts = PERSON | unique | {"comment": COMMENT}
        body = (call.body or {}) | {field: texts[field] for field in texts if field in known}
        if decisions := body.get("decisions"):
            body["decisions"] = [each | {"comment": COMMENT} for each in decisions]
        return call._replace(body=body)
    if any(each["name"] == "search" for each in OPERATIONS[route]["parameters"]):
        return call._replace(query={"search": PERSON["email"]})
    return call


def misplaced(call):
    """The same call with a name in each wrong place, as when a spreadsheet's columns slip."""
    name = PERSON["fullName"]
    yield call._replace(query={name: name})
    if call.id:
        yield call._replace(id=name)
    if call.body:
        yield call._replace(body=f'{{"fullName": "{name}"')
        yield call._replace(body=dict.fromkeys(call.body, name) | {f"{name} until": name})
        yield call._replace(body=call.body | PERSON | {"comment": COMMENT, name: name})
        yield call._replace(body={field: [name] for field in call.body})


def test_no_request_leaks_whether_it_succeeds_is_refused_or_fails(service, company, emitted):
    calls = {route: personal_call(route, company) for route in OPERATIONS}
    editor_of(company, projectId=company.p2)  # So that the catalog knows it.
    service.configure(**NO_CHESSBOARD)
    callers = {route: with_token(rightful(route, company)) for route in OPERATIONS}

    def send_all(**options):
        return {call.send(callers[route], route, **options).status for route, call in calls.items()}

    with quoting_database(service):
        assert send_all() == {200, 500}
    assert send_all() == {200, 201}
    assert 409 in send_all()
    assert 400 in send_all(key=PERSON["email"])
    for route, call in calls.items():
        assert 400 in {each.send(callers[route], route).status for each in misplaced(call)}
        for stranger in company.employee, service.client(PERSON["email"], PERSON["phone"]):
            call.send(with_token(stranger), route)
    assert with_token(company.manager).get(f"/{PERSON['email']}").status == 404
    service.relay()
    assert emitted()["events"]


def test_no_outage_leaks_a_password_or_a_neighbours_reply(service, company, emitted):
    manager = with_token(company.manager)
    reply = httpx.Response(200, json={"companyId": PERSON["fullName"]})
    with http_stub(lambda request: reply) as (chessboard_url, _):
        service.configure(PIN_CHESSBOARD_URL=chessboard_url)
        assert manager.grant(company.employee, company.editor, projectId=company.p1).status == 503

    service.configure(PIN_DATABASE_URL=f"{service.variables['PIN_DATABASE_URL']} password=private")
    assert manager.get("/roles").status == 503
    emitted(*raised_by(service.expire, service.relay, lambda: service.operate("status")))


def test_no_token_leaks_where_the_function_verifies_it(service, company, emitted):
    key, other = (rsa.generate_private_key(65537, 2048) for _ in range(2))
    keys = {"keys": [RSAAlgorithm.to_jwk(key.public_key(), as_dict=True) | {"kid": "1"}]}
    service.configure(PIN_JWT_JWKS=json.dumps(keys), PIN_JWT_ISSUER="issuer")
    claims = with_token(company.manager).claims | {"iss": "issuer", "exp": 2**32}
    tokens = [
        encode(claims, key, "RS256", {"kid": "1"}),
        encode(claims | {"exp": 1}, key, "RS256", {"kid": "1"}),
        encode(claims, other, "RS256", {"kid": "1"}),
        encode(claims, key, "RS256", {"kid": PRIVATE}),
        PRIVATE,
    ]
    clients = (Client(service, None, {"Authorization": f"Bearer {token}"}) for token in tokens)
    assert [client.get("/roles").status for client in clients] == [200, 401, 401, 401, 401]
    everything = repr(emitted())
    assert not [part for token in tokens for part in token.split(".") if part in everything]


def test_no_job_or_operators_command_leaks(service, company, emitted):
    user = company.add_user(**PERSON)
    service.let_end(company.manager.grant(user, company.editor, comment=COMMENT).ok())
    company.manager.grant(user, company.editor, projectId=company.p1, comment=COMMENT).ok()
    company.manager.patch(f"/roles/{company.editor}", {"permissions": ["doc.read"]}).ok()
    service.chessboard.delete(company.p1)
    values = [PERSON, {"projectId": company.p1, "isDeleted": True} | PERSON]
    records = [{"value": b64encode(json.dumps(value).encode()).decode()} for value in values]
    work = [
        service.expire,
        service.relay,
        lambda: service.clean_scopes({"records": {"projects-0": records}}),
        lambda: service.operate("block", userId=PERSON["email"], comment=COMMENT),
        lambda: service.operate("block", userId=user.id, comment=COMMENT),
        lambda: service.operate("republish", all=True),
        lambda: service.operate("status"),
        service.relay,
    ]
    with quoting_database(service):
        uncaught = raised_by(*work)
    assert raised_by(*work) == []
    messages = {line["msg"] for line in emitted(*uncaught)["logs"]}
    assert messages >= {"batch failed", "fan-out failed", "record unreadable", "scope deleted"}


def test_no_due_work_and_no_mail_leaks(service, company, emitted, smtp):
    manager, role = company.manager, company.editor
    user, leaver, unknown = (
        company.add_user(**PERSON | {"email": f"private-{number}@example.com"})
        for number in range(3)
    )
    team = new_team(company, user, leaver, name="Private Team")
    grant(manager, team, role, comment=COMMENT).ok()
    allow(manager, role, teamId=team, approverUserIds=[unknown.id], comment=COMMENT).ok()
    let_lapse(service, ask(user, role, comment=COMMENT).ok())
    ask(leaver, role, comment=COMMENT).ok()
    let_start(
        service, *(schedule(manager, each, role, comment=COMMENT).ok() for each in (user, leaver))
    )
    edit_user(manager, leaver, blockAt=service.instant(days=1)).ok()
    let_leave(service, leaver)
    review = {"name": "Private Review", "dueAt": service.instant(days=1), "ifUnanswered": "Keep"}
    manager.post("/access-reviews", review | {"reviewerUserIds": [user.id]}).ok()
    service.sql("UPDATE identity.access_reviews SET due_at = now()")
    # A mail server's refusal quotes the address, and may quote the message.
    smtp.refusing["private-2@example.com"] = "550 <private-2@example.com>: no such user"
    smtp.rejecting["private-0@example.com"] = "554 Private Review looks like spam"

    work = [service.relay, service.due_work, service.send_mail]
    with quoting_database(service):
        uncaught = raised_by(*work)
    service.sql("UPDATE identity.scheduled_grants SET retry_at = NULL")
    assert raised_by(*work) == []

    messages = {line["msg"] for line in emitted(*uncaught)["logs"]}
    failures = {"fan-out failed", "dated block failed", "lapse failed", "review failed"}
    assert messages >= failures | {"chore failed", "mail refused"}


def raised_by(*functions):
    errors = []
    for function in functions:
        try:
            function()
        except Exception as error:
            errors.append(error)
    return errors
