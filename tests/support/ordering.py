"""The order of the tests, which decides how evenly the workers share them.

xdist cuts the list into one equal run for each worker. A worker that has finished its run takes
tests from the end of another's.
"""

import os
from itertools import groupby

import pytest


@pytest.hookimpl(trylast=True)  # After `-m` has left tests out.
def pytest_collection_modifyitems(items):
    """Each run starts with its share of the long tests, so that none is left alone at the end.

    A worker's local stack keeps polling until the end, so the tests that need it go last.
    """
    workers = int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1"))
    items.sort(key=lambda item: (_needs_stack(item), not _is_long(item)))
    early = [item for item in items if _is_long(item) and not _needs_stack(item)]
    rest = items[len(early) :]

    runs = [[] for _ in range(workers)]
    # A file stays together, because its tests may share a fixture.
    for number, (_, file) in enumerate(groupby(early, key=lambda item: item.path)):
        runs[number % workers] += file
    for number, run in enumerate(runs):
        room = max((len(items) + number) // workers - len(run), 0)
        run += rest[:room]
        del rest[:room]
    items[:] = [item for run in runs for item in run]


def _is_long(item):
    """A long test is one that asks for a time limit of its own."""
    return item.get_closest_marker("timeout") is not None


def _needs_stack(item):
    return "stack" in item.fixturenames
