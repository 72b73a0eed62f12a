"""The instants that writers ask for. Each is either a few seconds away, or far beyond the run."""

from datetime import timedelta

from tests.chaos.client import now

SHORT_TERM = timedelta(seconds=3)
LONG_TERM = timedelta(days=1)


def soon(random, after=None):
    return ((after or now()) + SHORT_TERM * random.uniform(0.02, 1)).isoformat()


def later():
    return (now() + LONG_TERM).isoformat()


def any_end(random, after=None):
    return random.choice([None, later(), soon(random, after), soon(random, after)])
