"""Reading the console's `PIN_CONSOLE_*` settings.

They are apart from the other functions' settings, because the console has no database.
"""

import re
from collections.abc import Mapping

from pin_identity.adapters import secrets
from pin_identity.console.settings import ConsoleSettings
from pin_identity.domain.errors import Refusal

VARIABLES = (
    "PIN_CONSOLE_ISSUER",
    "PIN_CONSOLE_CLIENT_ID",
    "PIN_CONSOLE_CLIENT_SECRET",
    "PIN_CONSOLE_CLIENT_SECRET_ARN",
    "PIN_CONSOLE_SCOPES",
    "PIN_CONSOLE_TOKEN",
    "PIN_CONSOLE_SESSION_SECRET",
    "PIN_CONSOLE_SESSION_SECRET_ARN",
)
# The client secret and the tokens travel to the provider, so plain HTTP is for loopback only.
_ISSUER = re.compile(
    r"(https://[^\s/?#@]+|http://(127\.0\.0\.1|localhost|\[::1\])(:\d+)?)(/[^\s?#]*)?"
)
_SHORTEST_SESSION_SECRET = 32


class ConfigurationError(Exception):
    """A setting is missing or wrong. The message names it and never quotes its value."""


def read(environment: Mapping[str, str], origin: str) -> ConsoleSettings:
    """An empty variable counts as unset, since CloudFormation has no null."""
    values = {name: environment.get(name, "").strip() for name in VARIABLES}

    def given(name: str) -> str:
        return values[f"PIN_CONSOLE_{name}"]

    def secret(name: str) -> str:
        if not (arn := given(f"{name}_ARN")):
            return given(name)
        if given(name):
            raise _wrong(name, f"empty when PIN_CONSOLE_{name}_ARN is set")
        try:
            return secrets.read(arn).strip()
        except Refusal as refusal:
            raise _wrong(f"{name}_ARN", "a secret that the console can read") from refusal

    if not _ISSUER.fullmatch(issuer := given("ISSUER")):
        raise _wrong("ISSUER", "an https URL with no query, or an http one on loopback")
    if not (client_id := given("CLIENT_ID")):
        raise _wrong("CLIENT_ID", "the console's client id at the identity provider")
    if "openid" not in (scopes := given("SCOPES") or "openid").split():
        raise _wrong("SCOPES", "scopes with spaces between them, one of which is openid")
    if (token := given("TOKEN").lower() or "access") not in ("access", "id"):
        raise _wrong("TOKEN", "access or id")
    if len(session_secret := secret("SESSION_SECRET")) < _SHORTEST_SESSION_SECRET:
        raise _wrong(
            "SESSION_SECRET",
            f"random text of at least {_SHORTEST_SESSION_SECRET} characters, "
            "or PIN_CONSOLE_SESSION_SECRET_ARN must name a secret that is",
        )
    return ConsoleSettings(
        origin=origin,
        issuer=issuer,
        client_id=client_id,
        client_secret=secret("CLIENT_SECRET") or None,
        scopes=scopes,
        token="id" if token == "id" else "access",
        session_secret=session_secret,
    )


def _wrong(name: str, allowed: str) -> ConfigurationError:
    return ConfigurationError(f"PIN_CONSOLE_{name} must be {allowed}.")
