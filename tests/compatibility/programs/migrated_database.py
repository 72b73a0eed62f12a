"""A pytest plugin that gives a release's own tests a database which today's code has migrated.

Those tests start from the fixture `empty_database`. Here it is a copy of the database in
PIN_TEST_MIGRATED_URL, so the release's `migrate` finds today's schema, as it does in a rollback.
"""

import os

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict, make_conninfo

_REFERRING = """SELECT DISTINCT relname FROM pg_constraint JOIN pg_class c ON c.oid = conrelid
    WHERE contype = 'f'"""


class Fixtures:
    @pytest.fixture
    def empty_database(self):
        url = os.environ["PIN_TEST_MIGRATED_URL"]
        original = conninfo_to_dict(url)["dbname"]
        # PostgreSQL copies only a database that nobody is connected to.
        with psycopg.connect(url, dbname="postgres", autocommit=True) as server:
            server.execute(f"DROP DATABASE IF EXISTS {original}_copy WITH (FORCE)")
            server.execute(f"CREATE DATABASE {original}_copy TEMPLATE {original}")
        return make_conninfo(url, dbname=f"{original}_copy")

    @pytest.fixture(autouse=True)
    def restore_newer_tables_too(self, request, monkeypatch):
        """Release 0.1's tests imitate a restore by truncating and refilling a list of tables.

        PostgreSQL truncates a table only together with those that refer to it, so the list gets
        today's tables that do.
        """
        if restored := getattr(request.module, "RESTORED", None):
            with psycopg.connect(os.environ["PIN_TEST_MIGRATED_URL"]) as database:
                newer = [name for (name,) in database.execute(_REFERRING) if name not in restored]
            monkeypatch.setattr(request.module, "RESTORED", restored + newer)


@pytest.hookimpl(trylast=True)
def pytest_sessionstart(session):
    # The fixture that is registered last wins, and by now the release has registered its own.
    session.config.pluginmanager.register(Fixtures())
