"""The service's settings. Those that differ between deployments come from the environment."""

import os
from pathlib import Path

MAX_LAG_SECONDS = 30
"""The cache never allows what was taken away longer ago than this. It refuses to answer instead."""

CATCH_UP_SECONDS = 120
"""How long a new worker may take to read the access topic."""

VERSION_WAIT_SECONDS = 2.0
"""How long a request may wait for the access version that it names."""


def database_path() -> Path:
    return Path(os.environ.get("DOCUMENTS_DATABASE", "documents.db"))


def kafka_options() -> dict[str, str | None]:
    """Add your broker's TLS and login options here."""
    return {
        "bootstrap_servers": os.environ["KAFKA_BOOTSTRAP_SERVERS"],
        "api_version": os.environ.get("KAFKA_API_VERSION") or None,
    }
