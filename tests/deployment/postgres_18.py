"""A pytest plugin that runs the tests on PostgreSQL 18. `make test-postgres-18` loads it."""

import os

import psycopg
import pytest

from pin_identity.local.postgres_programs import download

MAJOR = 18


def programs():
    return download(MAJOR)


def pytest_configure():
    # The tests start the first server that they find on PATH.
    os.environ["PATH"] = os.pathsep.join([str(programs()), os.environ["PATH"]])


@pytest.fixture(scope="session", autouse=True)
def _the_server_has_that_version(postgres):
    with psycopg.connect(postgres.url) as connection:
        assert connection.info.server_version // 10_000 == MAJOR
