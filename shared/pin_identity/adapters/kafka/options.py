"""Where the brokers are, and how to sign in to them."""

from typing import Any, Literal

from pin_identity_consumer.kafka.options import parse_version


def client_options(
    *,
    bootstrap_servers: str,
    auth: Literal["iam", "scram", "tls", "none"],
    ca_file: str | None = None,
    api_version: str | None = None,
    login: tuple[str, str] | None = None,
) -> dict[str, Any]:
    """Keyword arguments for any kafka-python client. `login` is SCRAM's name and password."""
    options: dict[str, Any] = {
        "bootstrap_servers": bootstrap_servers.replace(",", " ").split(),
        "security_protocol": {"none": "PLAINTEXT", "tls": "SSL"}.get(auth, "SASL_SSL"),
    }
    if api_version:
        options["api_version"] = parse_version(api_version)
    if ca_file:
        options["ssl_cafile"] = ca_file
    if auth == "iam":
        options["sasl_mechanism"] = "AWS_MSK_IAM"
    if auth == "scram":
        if login is None:
            raise ValueError("Signing in to Kafka with SCRAM needs a name and a password.")
        options["sasl_mechanism"] = "SCRAM-SHA-512"
        options["sasl_plain_username"], options["sasl_plain_password"] = login
    return options
