"""A database clock that moves only when told to, so that a test can stand exactly on an end.

The service's only clock is the database's, and it calls that by unqualified names. So a schema
ahead of `pg_catalog` on its search path replaces it, with no switch in the service for tests.
"""

from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from psycopg.conninfo import make_conninfo

_SCHEMA = """
    CREATE SCHEMA clock;
    CREATE TABLE clock.hands AS SELECT now() AS at;
    CREATE FUNCTION clock.clock_timestamp() RETURNS timestamptz STABLE
        RETURN (SELECT at FROM clock.hands);
    CREATE FUNCTION clock.statement_timestamp() RETURNS timestamptz STABLE
        RETURN (SELECT at FROM clock.hands);
    GRANT USAGE ON SCHEMA clock TO PUBLIC;
    GRANT SELECT ON clock.hands TO PUBLIC"""


class Clock:
    def __init__(self, service):
        self._service = service
        # Columns' defaults keep the real time. What they queue must already be due.
        self.now = datetime.now(UTC).replace(microsecond=0) + timedelta(days=1)

    def set(self, instant):
        self.now = instant
        self._service.sql("UPDATE clock.hands SET at = %s", instant)


@contextmanager
def stopped_clock(service):
    service.sql(_SCHEMA)
    try:
        url = service.variables["PIN_DATABASE_URL"]
        options = "-c search_path=clock,pg_catalog"
        service.configure(PIN_DATABASE_URL=make_conninfo(url, options=options))
        clock = Clock(service)
        clock.set(clock.now)
        yield clock
    finally:
        service.sql("DROP SCHEMA clock CASCADE")
