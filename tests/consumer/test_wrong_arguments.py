"""A wrong option or id raises at once, and the error names it."""

import json
from base64 import b64decode, b64encode

import pytest
from kafka import JsonSerializer, errors

from pin_identity_consumer import AccessCache
from pin_identity_consumer.events import TOPIC
from pin_identity_consumer.kafka.options import checked
from pin_identity_consumer.kafka.reader import Reader
from pin_identity_consumer.testing import CacheForTests
from tests.consumer.events import COMPANY, GROUP, P1, USER, can_edit, editor, event, follow
from tests.support.kafka import produce

SCRAM = {"security_protocol": "SASL_SSL", "sasl_mechanism": "SCRAM-SHA-512"}
NO_UUIDS = ["", "42", "z" * 32, str(P1)[:-1], f"{P1}0", 42, P1.bytes, [P1]]
# `int` reads each of these as a hexadecimal number.
NO_UUIDS += [f"0x{P1.hex[2:]}", f"+{P1.hex[1:]}", f"a_{P1.hex[2:]}", "\u0661" * 32]
NO_UUIDS += [f"ab  {P1.hex[4:]}"]


@pytest.fixture
def stale_cache():
    """A wrong argument is a bug in the caller, and must not pass for an outage."""
    cache = CacheForTests()
    with cache.stale():
        yield cache


@pytest.mark.parametrize("id", NO_UUIDS, ids=repr)
def test_an_id_that_is_no_uuid_is_named(stale_cache, id):
    right = {"user_id": USER, "organization_id": COMPANY}
    for method, arguments, more in [
        (
            stale_cache.allows,
            right | {"project_group_id": GROUP, "project_id": P1},
            {"permission": "a.b"},
        ),
        (stale_cache.scopes, right, {"permission": "a.b"}),
        (stale_cache.wait_for, {"user_id": USER}, {"version": 1, "timeout": 60}),
    ]:
        for name in arguments:
            with pytest.raises(ValueError, match=f"^{name} must be a UUID"):
                method(**arguments | more | {name: id})


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda cache: cache.allows(None, "a.b", organization_id=COMPANY), "user_id"),
        (lambda cache: cache.allows(USER, b"a.b", organization_id=COMPANY), "permission"),
        (lambda cache: cache.scopes(USER, ["a.b"], organization_id=COMPANY), "permission"),
        (lambda cache: cache.wait_for(USER, "2", 60), "version"),
        (lambda cache: cache.wait_for(USER, None, 60), "version"),
        (lambda cache: cache.wait_for(USER, 2, "60"), "timeout"),
        (lambda cache: cache.wait_until_current(float("nan")), "timeout"),
        (lambda cache: AccessCache(clock=0), "clock"),
    ],
)
def test_any_other_wrong_argument_is_named(stale_cache, call, named):
    with pytest.raises(ValueError, match=f"^{named} must be"):
        call(stale_cache)


@pytest.mark.parametrize("timeout", [None, -1, 0, float("inf")])
def test_a_wait_takes_the_times_that_pythons_own_waits_take(timeout):
    cache = AccessCache()
    cache.apply(event(1))
    assert cache.wait_for(USER, 1, timeout)


@pytest.mark.parametrize(
    ("wrong", "error", "words"),
    [
        ({"max_staleness": 0}, ValueError, "max_staleness"),
        ({"max_staleness": float("nan")}, ValueError, "max_staleness"),
        ({"timeout": -1}, ValueError, "timeout"),
        ({"topic": "two words"}, ValueError, "topic"),
        ({"topic": None}, ValueError, "topic"),
        ({"maxlag": 30}, errors.KafkaConfigurationError, r"maxlag\. Did you mean max_lag"),
        ({"sasl_password": "x"}, errors.KafkaConfigurationError, "sasl_password"),
        ({"bootstrap_servers": "127.0.0.1:port"}, ValueError, "bootstrap_servers.*port"),
        ({"bootstrap_servers": "127.0.0.1:65536"}, ValueError, "bootstrap_servers.*port"),
        ({"bootstrap_servers": " "}, ValueError, "bootstrap_servers is empty"),
        ({"bootstrap_servers": None}, ValueError, "bootstrap_servers"),
        ({"api_version": "latest"}, ValueError, "api_version"),
        ({"api_version": 2.3}, ValueError, "api_version"),
        ({"request_timeout_ms": "1"}, TypeError, "request_timeout_ms.*str"),
        ({"request_timeout_ms": None}, TypeError, "request_timeout_ms"),
        ({"max_poll_records": 0}, ValueError, "max_poll_records"),
        ({"fetch_max_wait_ms": 100.5}, TypeError, "fetch_max_wait_ms"),
        ({"fetch_max_bytes": -1}, ValueError, "fetch_max_bytes"),
        ({"security_protocol": "SSL", "ssl_context": "default"}, TypeError, "ssl_context"),
        (SCRAM | {"sasl_mechanism": "scram-sha512"}, ValueError, "Did you mean SCRAM-SHA-512"),
        ({"security_protocol": "TLS"}, ValueError, "security_protocol"),
        ({"sasl_mechanism": "PLAIN"}, ValueError, "sasl_mechanism.*security_protocol"),
        ({"ssl_cafile": __file__}, ValueError, "ssl_cafile.*security_protocol"),
        ({"security_protocol": "SSL", "ssl_cafile": "missing.pem"}, ValueError, "ssl_cafile"),
        ({"security_protocol": "SASL_SSL"}, ValueError, "sasl_mechanism"),
        (SCRAM | {"sasl_plain_username": "reader"}, ValueError, "sasl_plain_password"),
    ],
    ids=lambda value: ",".join(value) if isinstance(value, dict) else "",
)
def test_a_wrong_option_is_named_before_anything_connects(monkeypatch, wrong, error, words):
    monkeypatch.setattr(Reader, "ends", lambda _: pytest.fail("It connected."))
    with pytest.raises(error, match=words):
        AccessCache.follow(**{"bootstrap_servers": "127.0.0.1:9092"} | wrong)


@pytest.mark.parametrize(
    ("wrong", "words"),
    [({"request_timeout_ms": 100}, "request_timeout_ms"), ({"isolation_level": "x"}, "isolation")],
)
def test_what_only_kafka_python_checks_is_not_taken_for_an_outage(broker, topic, wrong, words):
    with pytest.raises(errors.KafkaConfigurationError, match=words):
        follow(broker, topic, **wrong)


def test_options_may_be_typed_as_people_type_them():
    typed = {"bootstrap_servers": " a:1, b:2,\n", "security_protocol": "ssl ", "api_version": "3.6"}
    clean = {"bootstrap_servers": ["a:1", "b:2"], "security_protocol": "SSL", "api_version": (3, 6)}
    assert checked(typed) == checked(clean) == clean


def test_options_that_a_cache_does_not_use_do_no_harm(faulty_broker, caplog):
    produce(faulty_broker, TOPIC, [event(1, editor())], partition=0)
    shared = {"group_id": "orders", "consumer_timeout_ms": None, "session_timeout_ms": "30000"}
    with follow(faulty_broker, **shared, bootstrap_timeout_ms=None) as cache:
        assert can_edit(cache)
    assert "group_id is not used" in caplog.text


@pytest.mark.parametrize(
    ("deserializer", "wrap"),
    [(b64decode, b64encode), (json.loads, bytes), (JsonSerializer(), bytes)],
    ids=["base64", "a function", "kafka-python's own"],
)
def test_a_deserializer_is_used_and_its_failure_stops_nothing(faulty_broker, deserializer, wrap):
    produce(faulty_broker, TOPIC, [b"x", wrap(event(1, editor()))], partition=0)
    with follow(faulty_broker, value_deserializer=deserializer) as cache:
        assert (can_edit(cache), cache.unreadable_records) == (True, 1)
