"""`python -m tests.chaos`: writers and faults against the real system, and then the checks."""

import argparse
import logging
import shutil
import signal
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from pathlib import Path
from random import Random

from tests.chaos import faults
from tests.chaos.checks import CHECKS
from tests.chaos.client import Client
from tests.chaos.evidence import Evidence
from tests.chaos.system import System
from tests.chaos.workload import COMPANIES, Company

WRITERS = 12
_REPORT_SECONDS = 15


def main():
    options = _arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for noisy in "kafka", "pin_identity.consumer":  # They report each outage.
        logging.getLogger(noisy).setLevel(logging.CRITICAL + 1)
    directory = Path(tempfile.mkdtemp(prefix="pin-identity-chaos-"))
    print(f"Seed {options.seed}. Logs are in {directory}, and are kept if the run fails.")
    random = Random(options.seed)
    planned = faults.plan(options.faults, random)

    with System(directory) as system, system.follow() as consumer:
        client = Client(system)
        companies = [Company(system, client, random) for _ in range(COMPANIES)]
        started = time.monotonic()
        _stress(system, client, companies, planned, options)
        seconds = round(time.monotonic() - started)
        evidence = Evidence(system, client, companies, consumer)

    _show("Faults", faults.tally(planned))
    _show("Replies", dict(sorted(client.replies.items())))
    _show("Jobs", dict(sorted(system.job_runs.items())))
    _show("Totals", {"seconds": seconds, "faults": len(planned)} | _totals(evidence))
    print("\nChecks")
    if not all([_passes(check, evidence) for check in CHECKS]):  # noqa: C419 (run every one)
        sys.exit(1)
    shutil.rmtree(directory)


def _stress(system, client, companies, planned, options):
    """The faults are spread over the operations. Writers go on until the last fault is over."""
    stop, caused = threading.Event(), []

    def write(random):
        while not stop.is_set():
            random.choice(companies).act(random)
            if len(client.operations) >= options.operations and len(caused) == len(planned):
                return

    def run_lane(lane, random):
        for number, fault in enumerate(planned):
            if fault.lane == lane:
                due = options.operations * number / len(planned)
                while not stop.wait(0.05) and len(client.operations) < due:
                    pass
                if stop.is_set():
                    return
                fault.cause(system, random)
                caused.append(fault)

    lanes = {fault.lane for fault in planned}
    deadline = time.monotonic() + options.minutes * 60
    with ThreadPoolExecutor(WRITERS + len(lanes)) as threads:
        tasks = [threads.submit(write, Random(f"{options.seed} {n}")) for n in range(WRITERS)]
        tasks += [threads.submit(run_lane, n, Random(f"{options.seed} {n}")) for n in lanes]
        try:
            while tasks:
                done, tasks = wait(tasks, _REPORT_SECONDS, FIRST_EXCEPTION)
                for task in done:
                    task.result()
                print(f"{len(client.operations):,} operations, {len(caused)} faults", flush=True)
                if tasks and time.monotonic() > deadline:
                    sys.exit(f"The run did not end in {options.minutes} minutes.")
        finally:
            stop.set()


def _totals(evidence):
    operations = evidence.operations
    codes = Counter(answer.json.get("code") for each in operations for answer in each.answers)
    events = sum(len(sent) for sent in evidence.snapshots.values())
    return {
        "operations": len(operations),
        "acknowledged": sum(bool(each.accepted) for each in operations),
        "refused": sum(not each.accepted and not each.in_doubt for each in operations),
        "in doubt": sum(each.in_doubt for each in operations),
        "retried": sum(bool(each.unanswered) for each in operations),
        "committed, with the reply lost": sum(
            all("Idempotency-Replayed" in answer.headers for answer in each.answers)
            for each in operations
        ),
        "refused as the last manager": codes["IDENTITY_LAST_MANAGER"],
        "assignments expired": sum(event.reason == "Expired" for event in evidence.audit),
        "audit events": len(evidence.audit),
        "events on the topic": events,
        "duplicates on the topic": evidence.records - events,
        "idle transactions ended": evidence.postgres_log.count("idle-in-transaction timeout"),
        "lock timeouts": evidence.postgres_log.count("due to lock timeout"),
        "crash recoveries": evidence.postgres_log.count("automatic recovery in progress"),
        "questions to each cache": len(evidence.questions),
    }


def _show(title, figures):
    print(f"\n{title}")
    for name, figure in figures.items():
        print(f"{figure:9,}  {name}")


def _passes(check, evidence):
    violations = list(check(evidence))
    print(f"{'FAILED' if violations else 'ok':>9}  {check.__name__.replace('_', ' ')}")
    for violation in violations[:3]:
        print(f"{'':13}{violation}")
    if violations:
        print(f"{'':13}({len(violations):,} in all)")
    return not violations


def _arguments():
    parser = argparse.ArgumentParser(prog="python -m tests.chaos", description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--operations", type=int, default=2000, help="at least this many writes")
    parser.add_argument("--faults", type=int, default=len(faults.FAULTS))
    parser.add_argument("--minutes", type=int, default=8, help="fail if the writers need longer")
    return parser.parse_args()


if __name__ == "__main__":
    main()
