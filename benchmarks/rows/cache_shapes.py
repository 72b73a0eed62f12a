"""The library on unusual users: the most assignments that one may have, and the most memory."""

import gc
import json
import time
import tracemalloc
from itertools import product

from benchmarks.cache_data import Sample, is_allowed
from benchmarks.figures import Figure, median_pair
from pin_identity.domain.limits import ASSIGNMENTS_PER_USER, ROLES_PER_USER
from pin_identity_consumer import AccessCache

QUESTIONS = 1000
ROLES = {f"role-{n}": [f"role-{n}.work"] for n in range(ROLES_PER_USER)}


def measure(bench):
    sample = Sample(0)
    paths = sample.new_company(projects_per_group=ASSIGNMENTS_PER_USER // 5)
    codes = list(ROLES)
    spread = [(codes[n % len(codes)], "Project", path) for n, path in enumerate(paths)]
    # Every role on the company, on a group, and on as many of that group's projects as fit.
    places = [("Organization", paths[0]), ("ProjectGroup", paths[0])]
    places += [("Project", path) for path in paths]
    piled = [(code, *place) for place, code in product(places, codes)][:ASSIGNMENTS_PER_USER]

    few = _timer(sample, spread[:5])
    for shape, held in ("each on its own project", spread), ("25 roles on each scope", piled):
        many, pairs, end = _timer(sample, held), [], time.monotonic() + bench.scale.seconds
        while time.monotonic() < end:
            pairs.append((many(), few()))
        ours, theirs = median_pair(pairs)
        work = f"`allows` with {len(held):,} assignments, {shape}"
        yield Figure(work, "µs", ours, "with 5", theirs, ("≤", 2))

    yield Figure("`scopes` that gives 1,000 projects", "µs", _time_scopes(sample, paths))
    size = _bytes_with_nothing_shared(sample, bench.scale.users // 2)
    yield Figure("Memory for a user whose 5 scopes nobody shares", "B", size, target=("≤", 1500))


def _timer(sample, held):
    """Half of the questions are allowed. The others must look at all that covers their path."""
    cache, user, questions = AccessCache(), sample.new_id(), []
    cache.apply(sample.snapshot(user, held, roles=ROLES))
    for number, (role, _, path) in enumerate(sample.chance.choices(held, k=QUESTIONS)):
        questions.append((ROLES[role][0] if number % 2 else "nobody.may", *path))
    expected = [is_allowed(held, permission, path, ROLES) for permission, *path in questions]

    def microseconds():
        started = time.perf_counter()
        answers = [
            cache.allows(user, wanted, organization_id=o, project_group_id=g, project_id=p)
            for wanted, o, g, p in questions
        ]
        seconds = time.perf_counter() - started
        assert answers == expected
        return 1e6 * seconds / QUESTIONS

    return microseconds


def _time_scopes(sample, paths):
    cache, user, times = AccessCache(), sample.new_id(), []
    cache.apply(sample.snapshot(user, [("staff", "Project", path) for path in paths]))
    for _ in range(100):
        started = time.perf_counter()
        found = cache.scopes(user, "doc.read", organization_id=paths[0][0])
        times.append(time.perf_counter() - started)
        assert len(found.project_ids) == len(paths)
    return 1e6 * min(times)


def _bytes_with_nothing_shared(sample, users):
    """Each user has a company of their own, and five temporary roles on its projects."""
    snapshots = []
    for _ in range(users):
        held = [("staff", "Project", path) for path in sample.new_company(projects_per_group=1)]
        snapshots.append(json.dumps(sample.snapshot(sample.new_id(), held)))
    AccessCache().apply(snapshots[0])  # Building the validator is no user's memory.
    tracemalloc.start()
    cache = AccessCache()
    assert all(map(cache.apply, snapshots))
    gc.collect()
    size = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return size / users
