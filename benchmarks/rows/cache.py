"""`AccessCache.allows`, beside pycasbin and cedarpy on the same rules and questions."""

import json
import sys

from benchmarks.bench import PEERS_PYTHON
from benchmarks.cache_data import ROLES, Sample, is_allowed, scope_id
from benchmarks.figures import Figure, median_pair
from benchmarks.peers import deciders

_ROUNDS = 3


def measure(bench):
    for users in bench.scale.users, bench.scale.users // 10:
        rules, expected = _rules(users, questions=bench.scale.requests * 2)
        path = bench.scratch / "rules.json"
        path.write_text(json.dumps(rules))

        def run(name, path=path, expected=expected):
            python = sys.executable if name == "access_cache" else PEERS_PYTHON
            report = json.loads(bench.run(python, "-P", deciders.__file__, name, path))
            assert report["answers"] == expected, f"{name} answered wrongly"
            return report | {"rate": 1e6 / report["microseconds"]}

        pairs = [(run("access_cache"), run("pycasbin")) for _ in range(_ROUNDS)]
        ours, casbin = median_pair(pairs, lambda ours, theirs: ours["rate"] / theirs["rate"])
        work = f"`AccessCache.allows`, {users:,} users"
        yield Figure(work, "a second", ours["rate"], "pycasbin", casbin["rate"], ("≥", 60))
        yield Figure(work, "a second", ours["rate"], "cedarpy", run("cedarpy")["rate"], ("≥", 1))
        yield Figure(f"Memory for each of {users:,} users", "B", ours["bytes"], target=("≤", 1500))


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
