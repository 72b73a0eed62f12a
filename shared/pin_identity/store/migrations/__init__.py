"""The schema's history: numbered SQL files, each applied once, in a transaction of its own.

A released file is never edited, and each new one must work with the previous release's code.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from importlib.resources import files
from typing import Any

import psycopg

from pin_identity.store import locks


class MigrationError(Exception):
    """The database cannot be brought up to date. The message says why."""


def scripts() -> dict[str, str]:
    found = sorted((f for f in files(__name__).iterdir() if f.name.endswith(".sql")), key=str)
    return {file.name.removesuffix(".sql"): file.read_text("utf-8") for file in found}


def migrate(connection: psycopg.Connection[Any]) -> list[str]:
    """Apply what is missing, and return its names.

    Migrations that this release does not know are left alone, so that it can be rolled back to.
    """
    # Asked of the server: behind a proxy, what the connection reports is the proxy's word.
    ((version, encoding),) = connection.execute(
        "SELECT current_setting('server_version_num')::integer, current_setting('server_encoding')"
    )
    if version < 15_0000:
        raise MigrationError("PostgreSQL 15 or later is needed.")
    if encoding != "UTF8":
        raise MigrationError("The database's encoding must be UTF8.")
    return [name for name, script in scripts().items() if _apply(connection, name, script)]


@contextmanager
def exclusively(connection: psycopg.Connection[Any]) -> Iterator[None]:
    """A transaction that no other migration overlaps."""
    with connection.transaction():
        connection.execute("SET LOCAL statement_timeout = 0; SET LOCAL lock_timeout = 0")
        connection.execute("SELECT pg_advisory_xact_lock(%s)", [locks.key("migrations")])
        # DDL that waits for a table makes every request queue behind it, so it gives up soon.
        connection.execute("SET LOCAL lock_timeout = '5s'")
        yield


def _apply(connection: psycopg.Connection[Any], name: str, script: str) -> bool:
    checksum = sha256(script.encode()).hexdigest()
    with exclusively(connection):
        connection.execute("""
            CREATE SCHEMA IF NOT EXISTS identity;
            CREATE TABLE IF NOT EXISTS identity.migrations (
                name text CONSTRAINT pk_migrations PRIMARY KEY,
                checksum text NOT NULL,
                applied_at timestamptz NOT NULL DEFAULT clock_timestamp()
            )""")
        applied = connection.execute(
            "SELECT checksum FROM identity.migrations WHERE name = %s", [name]
        ).fetchone()
        if applied and applied[0] != checksum:
            raise MigrationError(f"Migration {name} is not the one that this database was given.")
        if not applied:
            connection.execute(script.encode())
            connection.execute(
                "INSERT INTO identity.migrations (name, checksum) VALUES (%s, %s)", [name, checksum]
            )
    return not applied
