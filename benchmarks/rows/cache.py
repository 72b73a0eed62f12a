"""`AccessCache.allows`, beside pycasbin and cedarpy on the same rules and questions."""

import json
import sys
from contextlib import contextmanager
from subprocess import PIPE

from benchmarks.bench import PEERS_PYTHON
from benchmarks.cache_data import ROLES, Sample, is_allowed, scope_id
from benchmarks.figures import Figure, median_pair
from benchmarks.peers import deciders

_TURNS = 7


def measure(bench):
    for users in bench.scale.users, bench.scale.users // 10:
        rules, expected = _rules(users, questions=bench.scale.requests * 2)
        path = bench.scratch / "rules.json"
        path.write_text(json.dumps(rules))
        work = f"`AccessCache.allows`, {users:,} users"
        with _decider(bench, "access_cache", path, expected) as (ours, report):
            for peer, bound in ("pycasbin", 60), ("cedarpy", 1):
                with _decider(bench, peer, path, expected) as (theirs, _):
                    rate, other = median_pair([(ours(), theirs()) for _ in range(_TURNS)])
                yield Figure(work, "a second", rate, peer, other, ("≥", bound))
        yield Figure(
            f"Memory for each of {users:,} users", "B", report["bytes"], target=("≤", 1500)
        )


@contextmanager
def _decider(bench, name, path, expected):
    """Yields a function that gives one turn's answers a second, and the process's first report."""
    python = sys.executable if name == "access_cache" else PEERS_PYTHON
    pipes = {"stdin": PIPE, "stdout": PIPE, "text": True}
    with bench.running(python, "-P", deciders.__file__, name, path, **pipes) as process:
        report = json.loads(process.stdout.readline())
        assert report["answers"] == expected, f"{name} answered wrongly"

        def turn():
            print(file=process.stdin, flush=True)
            return 1e6 / float(process.stdout.readline())

        yield turn, report


def _rules(users, *, questions):
    """Only this library is told the assignments' ends, so only it has to look at them."""
    sample = Sample(users)
    chance, companies = sample.chance, sample.companies
    holdings = {user: sample.five_assignments(user) for user in sample.company_of}

    asked, expected = [], []
    for user in chance.choices(list(holdings), k=questions):
        held = holdings[user]
        permission = chance.choice(ROLES[chance.choice(held)[0]])
        own_paths = [path for _, _, path in held]
        path = chance.choice(chance.choice(companies) if chance.random() < 0.2 else own_paths)
        asked.append([user, permission, *path])
        expected.append(is_allowed(held, permission, path))
    assert 0.2 < sum(expected) / questions < 0.8
    return {
        "roles": ROLES,
        "paths": [path for company in companies for path in company],
        "assignments": [
            (user, role, scope_id(*scope))
            for user, held in holdings.items()
            for role, *scope in held
        ],
        "snapshots": [json.dumps(sample.snapshot(*each)) for each in holdings.items()],
        "questions": asked,
    }, expected
