"""What teams, policies and the rest cost a company that uses none of them: a grant's time."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager

from benchmarks import workload
from benchmarks.bench import ROOT
from benchmarks.figures import Figure, percentile
from tests.compatibility.history import Release
from tests.support import seed

# The last commit that has none of them.
EARLIER = Release("without-policies", "a747bbd")
WARM_UP = 50
PROGRAM = ROOT / "benchmarks" / "timed_handlers.py"
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}


def measure(bench):
    """Each side has its own schema and process, and they take turns grant by grant."""
    users = bench.scale.users // 10
    with _today(bench, users) as ours, _earlier(bench, users) as theirs:
        results = {ours: [], theirs: []}
        for number in range(WARM_UP + bench.scale.requests):
            event = workload.grant_event(workload.grant_body(users, number))
            for side in (ours, theirs) if number % 2 else (theirs, ours):
                reply, *cost = _invoke(side, "grant_role", event)
                assert reply["statusCode"] == 201, reply
                results[side].append(cost)
    (our_times, our_trips), (their_times, their_trips) = (
        zip(*costs[WARM_UP:], strict=True) for costs in results.values()
    )
    name = f"commit {EARLIER.commit}"
    yield Figure("A plain grant, round trips", "", max(our_trips), name, max(their_trips), ("≤", 1))
    for percent in 50, 99:
        times = percentile(our_times, percent), name, percentile(their_times, percent)
        yield Figure(
            f"A plain grant, p{percent}", "ms", *times, ("≤", 1.1) if percent == 50 else None
        )


@contextmanager
def _today(bench, users):
    with bench.temporary() as database:
        command = [sys.executable, "-P", PROGRAM, ROOT]
        variables = os.environ | database.settings
        with bench.running(*command, env=variables, text=True, **PIPES) as process:
            yield _seeded(process, database, users)


@contextmanager
def _earlier(bench, users):
    EARLIER.install()
    with bench.temporary() as database, bench.log.open("a") as log:
        command = [EARLIER.python, "-P", PROGRAM, EARLIER.source]
        with EARLIER.start(command, database.settings, stderr=log, **PIPES) as process:
            yield _seeded(process, database, users)


def _seeded(process, database, users):
    migrated, *_ = _invoke(process, "operate", {"command": "migrate"})
    assert "error" not in migrated, migrated
    seed.seed(database.url, users=users)
    database.warm()
    return process


def _invoke(process, function, event):
    print(json.dumps([function, event]), file=process.stdin, flush=True)
    return json.loads(process.stdout.readline())
