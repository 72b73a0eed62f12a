"""Making a throwaway PostgreSQL server cheap, since each test copies a database and signs in."""

import base64
import hashlib
import hmac
import os
import shutil
import tempfile
from pathlib import Path

import psycopg
from psycopg.sql import SQL, Identifier, Literal

_MEMORY = Path("/dev/shm")
_ROOM = 4 * 1024**3  # A container often has only 64 MB there.


def temporary_folder():
    """In memory where there is room, which halves the cost of copying a database."""
    has_room = os.access(_MEMORY, os.W_OK) and shutil.disk_usage(_MEMORY).free > _ROOM
    return tempfile.TemporaryDirectory(prefix="pin-identity-", dir=_MEMORY if has_room else None)


def never_wait_for_the_disk(url):
    """Only for a server that never crashes. Tests that crash one start their own."""
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("ALTER SYSTEM SET fsync = off")
        connection.execute("ALTER SYSTEM SET full_page_writes = off")
        connection.execute("SELECT pg_reload_conf()")


def hash_password_once(url, *, user, password):
    """Store the password with one round of SCRAM's hashing. The server still checks it.

    The usual 4,096 rounds are most of what a connection costs. PostgreSQL has a setting for this
    only from version 16.
    """
    salt = os.urandom(16)
    salted = hashlib.pbkdf2_hmac("sha256", password.encode(), salt, 1)
    stored_key = hashlib.sha256(hmac.digest(salted, b"Client Key", "sha256")).digest()
    server_key = hmac.digest(salted, b"Server Key", "sha256")
    parts = (base64.b64encode(part).decode() for part in (salt, stored_key, server_key))
    verifier = "SCRAM-SHA-256$1:{}${}:{}".format(*parts)
    with psycopg.connect(url, autocommit=True) as connection:
        change = SQL("ALTER ROLE {} PASSWORD {}").format(Identifier(user), Literal(verifier))
        connection.execute(change)
