"""Making the database stall or fail at a chosen write."""

from contextlib import contextmanager

_GATE = 7_000_001


def on_write(service, event, condition, action):
    """`event` is such as `UPDATE ON identity.users`, and `action` a PL/pgSQL statement."""
    service.sql(f"""
        CREATE FUNCTION identity.fault() RETURNS trigger LANGUAGE plpgsql
            AS $$ BEGIN {action}; RETURN NEW; END $$;
        CREATE TRIGGER fault BEFORE {event} FOR EACH ROW WHEN ({condition})
            EXECUTE FUNCTION identity.fault()""")


@contextmanager
def failing(service, event, condition="true"):
    on_write(service, event, condition, "RAISE 'planted fault'")
    yield
    service.sql("DROP FUNCTION identity.fault CASCADE")


@contextmanager
def stalling(service, event, condition="true"):
    """A transaction that makes such a write waits there, with its locks, until this ends."""
    on_write(service, event, condition, f"PERFORM pg_advisory_xact_lock_shared({_GATE})")
    with service.holding("SELECT pg_advisory_xact_lock(%s)", _GATE):
        yield
