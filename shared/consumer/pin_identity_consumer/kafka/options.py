"""Checks the options that `follow` passes to kafka-python, before anything connects.

kafka-python checks few of them. With a mistyped `security_protocol` it sends plain text, and most
other mistakes come out as a timeout.
"""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from kafka import KafkaConsumer, errors

from pin_identity_consumer._log import log

FIXED = {
    "group_id": None,
    "group_instance_id": None,
    "enable_auto_commit": False,
    # With this, an offset that a partition no longer has leads to its oldest record, so reading
    # from offset 0 always works.
    "auto_offset_reset": "earliest",
    "allow_auto_create_topics": False,
    # Keys are not used, and the cache runs a deserializer of values itself.
    "key_deserializer": None,
    "value_deserializer": None,
}
"""The consumer's options that a reader sets itself, whatever its caller has given."""

_OWN_OPTIONS = ["topic", "max_staleness", "max_lag", "name", "timeout", "clock"]
_PROTOCOLS = ["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"]
_FILES = ["ssl_cafile", "ssl_certfile", "ssl_keyfile", "ssl_crlfile"]
_MECHANISMS = ["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER", "GSSAPI", "AWS_MSK_IAM"]
_UNUSED = {*FIXED, "kafka_client", "bootstrap_timeout_ms"} - {"value_deserializer"}
# The numbers that a reader uses: the least value of each, and its type.
_NUMBERS: dict[str, tuple[int, Any]] = {
    "connections_max_idle_ms": (1, int | float),
    "fetch_max_bytes": (0, int),
    "fetch_max_wait_ms": (0, int),
    "fetch_min_bytes": (0, int),
    "max_in_flight_requests_per_connection": (1, int),
    "max_partition_fetch_bytes": (1, int),
    "max_poll_records": (1, int),
    "metadata_max_age_ms": (0, int | float),
    "reconnect_backoff_max_ms": (0, int | float),
    "reconnect_backoff_ms": (0, int | float),
    "request_timeout_ms": (1, int | float),
    "retry_backoff_ms": (0, int | float),
}


def checked(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options as kafka-python wants them. Raises an error that names any that is wrong."""
    for name, value in options.items():
        _check(name, value)
    ready = dict(options, bootstrap_servers=server_list(options["bootstrap_servers"]))
    ready["security_protocol"] = _protocol(options)
    if isinstance(version := options.get("api_version"), str):
        ready["api_version"] = parse_version(version)
    ready.pop("kafka_client", None)
    return ready


def server_list(servers: object) -> list[str]:
    listed = [servers] if isinstance(servers, str) or not isinstance(servers, Iterable) else servers
    found = []
    for each in listed:
        if not isinstance(each, str):
            raise ValueError(f"bootstrap_servers must be text like kafka:9092, not {each!r:.80}.")
        found += each.replace(",", " ").split()
    if not found:
        raise ValueError("bootstrap_servers is empty. It must name a broker, like kafka:9092.")
    for server in found:
        host, _, port = server.rpartition("://")[2].partition(":")
        # The port may be left out, and an IPv6 address has more colons.
        if port and ":" not in port and not (host and port.isdecimal() and 0 < int(port) < 2**16):
            raise ValueError(f"bootstrap_servers must give a host and a port, not {server!r:.80}.")
    return found


def parse_version(text: str) -> tuple[int, ...]:
    """A broker's version, in the form that kafka-python takes."""
    try:
        return tuple(int(part) for part in text.split("."))
    except ValueError:
        raise ValueError(f"api_version must be a version like 3.6, not {text!r:.80}.") from None


def _check(name: str, value: Any) -> None:
    defaults = KafkaConsumer.DEFAULT_CONFIG
    if name not in defaults:
        close = get_close_matches(name, [*_OWN_OPTIONS, *defaults], n=1)
        hint = f" Did you mean {close[0]}?" if close else ""
        raise errors.KafkaConfigurationError(f"There is no option {name}.{hint}")
    # These change no answer, and programs that share their Kafka settings have always passed them.
    if name in _UNUSED and value != FIXED.get(name):
        log.warning("The option %s is not used: the access cache sets it itself.", name)
    elif name in _NUMBERS:
        least, kind = _NUMBERS[name]
        if not isinstance(value, kind):
            wanted = "a whole number" if kind is int else "a number"
            raise TypeError(
                f"{name} must be {wanted}, not the {type(value).__name__} {value!r:.80}."
            )
        if not value >= least:
            raise ValueError(f"{name} must be at least {least}, not {value!r}.")
    elif name == "ssl_context" and value and not hasattr(value, "wrap_socket"):
        raise TypeError(f"ssl_context must be an ssl.SSLContext, not {value!r:.80}.")
    elif name == "api_version" and not isinstance(value, str | tuple | None):
        raise ValueError(f'api_version must be like "3.6" or (3, 6), not {value!r:.80}.')


def _protocol(options: Mapping[str, Any]) -> str:
    given = options.get("security_protocol")
    protocol = str(given or "PLAINTEXT").strip().upper()
    if protocol not in _PROTOCOLS:
        raise ValueError(
            f"security_protocol must be one of {', '.join(_PROTOCOLS)}, not {given!r:.80}."
        )
    for name, value in options.items():
        is_unused = name.startswith(("ssl_", "sasl_")) and not given
        if is_unused and value and value != KafkaConsumer.DEFAULT_CONFIG[name]:
            raise ValueError(f"{name} is of no use without a security_protocol, such as SASL_SSL.")
    if protocol.endswith("SSL") and not options.get("ssl_context"):
        for name in _FILES:
            if (path := options.get(name)) and not Path(path).is_file():
                raise ValueError(f"{name} must be a file, and {path} is not.")
    if protocol.startswith("SASL"):
        needed, mechanism = ["sasl_mechanism"], str(options.get("sasl_mechanism"))
        # One that is unlike any of these may be the caller's own.
        meant = get_close_matches(mechanism.upper(), _MECHANISMS, n=1, cutoff=0.8)
        if meant and mechanism not in _MECHANISMS:
            raise ValueError(f"There is no sasl_mechanism {mechanism}. Did you mean {meant[0]}?")
        if mechanism.startswith(("PLAIN", "SCRAM")):
            needed += ["sasl_plain_username", "sasl_plain_password"]
        if missing := [name for name in needed if options.get(name) is None]:
            raise ValueError(f"With {protocol}, {' and '.join(missing)} must be given.")
    return protocol
