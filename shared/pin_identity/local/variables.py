"""The environment variables that the local stack gives its functions."""

import os
from collections.abc import Mapping

from pin_identity.domain.times import parse_duration
from pin_identity.runtime.settings import Settings, SettingsError, variable

# The seconds between expiry runs. It is short so that one can watch a ten-second grant expire.
POLLING_INTERVAL = 2

_PASSED_ON = (*map(variable, Settings.model_fields), "PIN_CONSOLE_", "OTEL_", "POWERTOOLS_")
# Each setting on the left describes the user's own server, so it needs that server's address, on
# the right. Applied to the embedded server, it would only break it.
_NEEDS = {
    "database_secret_arn": "database_url",
    "database_owner_url": "database_url",
    "database_owner_secret_arn": "database_url",
    "kafka_auth": "kafka_bootstrap_servers",
    "chessboard_group_path": "chessboard_url",
    "smtp_port": "smtp_host",
    "smtp_tls": "smtp_host",
    "smtp_secret_arn": "smtp_host",
}


def given(environment: Mapping[str, str]) -> dict[str, str]:
    """Picks out the variables that are meant for the functions. An empty one counts as unset."""
    return {
        name: value.strip()
        for name, value in environment.items()
        if name.startswith(_PASSED_ON) and value.strip()
    }


def with_local_defaults(variables: Mapping[str, str]) -> dict[str, str]:
    interval = float(POLLING_INTERVAL)
    try:
        # The settings are refused unless the interval is longer than an expiry run may last.
        interval += parse_duration(variables.get("PIN_MAX_RUN_DURATION", "0")).total_seconds()
    except ValueError:
        raise Settings.wrong("max_run_duration") from None
    return {"PIN_POLLING_INTERVAL": f"{min(max(interval, 1), 300):g}", **variables}


def checked(variables: Mapping[str, str]) -> Settings:
    """Validates the settings before anything is started.

    The embedded database has no address yet, so a placeholder stands in for its URL.
    """
    settings = Settings.from_environment({"PIN_DATABASE_URL": "postgresql://", **variables})
    for name, needed in _NEEDS.items():
        changed = getattr(settings, name) != Settings.model_fields[name].default
        if changed and variable(needed) not in variables:
            raise SettingsError(f"{variable(name)} needs {variable(needed)}. Set both, or neither.")
    return settings


def process_environment(variables: Mapping[str, str]) -> dict[str, str]:
    """A worker's whole environment: this process's, with these settings in place of its own."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(_PASSED_ON)}
    # An HTTP proxy could not reach the stand-ins on loopback, so calls to them must bypass it.
    direct = kept.get("no_proxy") or kept.get("NO_PROXY")
    if direct != "*":
        kept["no_proxy"] = f"{direct},127.0.0.1" if direct else "127.0.0.1"
    return {**kept, **variables}
