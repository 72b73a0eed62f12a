"""Show that reads and claims stay on indexes with a million assignments, and time a large fan-out.

`make plans` runs this. Each statement that a request or a job sends is first run under
EXPLAIN (ANALYZE, BUFFERS), on the same connection and in the same transaction, and rolled back.
It exits with 1 if a plan reads a large table sequentially, or a page of the access report is over
its budget.
"""

import argparse
import logging
import multiprocessing
import re
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from datetime import timedelta
from pathlib import Path
from unittest.mock import patch

from benchmarks import relay_plans, report_plans, search_plans, team_plans
from benchmarks.explain import Plans
from functions.outbox_relay import app as outbox_relay
from pin_identity.domain.audit import Actor, ActorType
from pin_identity.local.broker import EmbeddedBroker
from pin_identity.local.chessboard import Chessboard
from pin_identity.local.postgres import Postgres
from pin_identity.runtime.environment import Environment
from pin_identity.runtime.settings import Settings
from pin_identity.services.jobs import fan_out
from pin_identity.store import database, relay_state
from tests.support import seed
from tests.support.kafka import add_mark_topics, new_topic
from tests.support.service import SYSTEM_ROLE, Service, new_id

SMALL = 7


def manager_of(service, company):
    return service.client(seed.user_id(company, 0), seed.company_id(company))


def list_filters(service, company):
    """For each list, its filters: with a value that many rows have, and one that few or none do."""
    user, manager = seed.user_id(company, 40), seed.user_id(company, 0)
    hundred = ",".join(seed.user_id(company, n) for n in range(100))
    common, rare = seed.role_id(company, "staff"), SYSTEM_ROLE["developer-manager"]
    long_ago, midway = service.instant(days=-5000), service.instant(days=-500)
    trace = seed.assignment_id(company, 40, 3).replace("-", "")
    assignments = {
        "": {},
        "userId": {"userId": user},
        "userId, 100": {"userId": hundred},
        "roleId, common": {"roleId": common},
        "roleId, rare": {"roleId": rare},
        "projectGroupId": {"projectGroupId": seed.group_id(company, 0)},
        "projectId": {"projectId": seed.project_id(company, 0)},
        "grantedByUserId, common": {"grantedByUserId": manager},
        "grantedByUserId, none": {"grantedByUserId": user},
        "correlationId": {"correlationId": trace},
        "status=Active": {"status": "Active"},
        "status=Revoked": {"status": "Revoked"},
        "inForce=true": {"inForce": "true"},
        "inForce=false": {"inForce": "false"},
        "expiresBefore, common": {"expiresBefore": service.instant(days=7)},
        "expiresBefore, none": {"expiresBefore": long_ago},
        "expiresBefore, Active": {"expiresBefore": service.instant(days=2), "status": "Active"},
        "expiresBefore, in force": {"expiresBefore": service.instant(days=2), "inForce": "true"},
        "assignmentId": {"assignmentId": seed.assignment_id(company, 40, 3)},
        "order=desc": {"order": "desc"},
        "at": {"at": midway},
        "at, none": {"at": long_ago},
    }
    events = {
        "": {},
        "userId": {"userId": user},
        "userId, 100": {"userId": hundred},
        "actorId, common": {"actorId": manager},
        "actorId, none": {"actorId": user},
        "assignmentId": {"assignmentId": seed.assignment_id(company, 40, 3)},
        "roleId, common": {"roleId": common},
        "roleId, rare": {"roleId": rare},
        "projectId": {"projectId": seed.project_id(company, 0)},
        "correlationId": {"correlationId": trace},
        "order=desc": {"order": "desc"},
        "type, common": {"type": "RoleAssignmentRevokedEvent"},
        "type, none": {"type": "RoleArchivedEvent"},
        "from, to": {"from": midway, "to": service.instant(days=-400)},
    }
    users = {
        "": {},
        "userId, 100": {"userId": hundred},
        "status=Blocked": {"status": "Blocked"},
        "status, none": {"status": "Archived"},
        "search, common": {"search": "user"},
        "search, none": {"search": "nobody"},
    }
    return {"/role-assignments": assignments, "/audit-events": events, "/users": users}


def show_lists(plans, service):
    for title, caller, company in (
        ("the large company", manager_of(service, seed.LARGE), seed.LARGE),
        ("a small company", manager_of(service, SMALL), SMALL),
        ("all companies", service.admin, seed.LARGE),
    ):
        print(f"\nLists of {title}")
        for path, filters in list_filters(service, company).items():
            if caller is service.admin:
                path = f"/admin{path}"
            elif path == "/users":
                path = "/companies/my/users"
            for name, query in filters.items():
                page = plans.of_list(f"{path} {name}", caller, path, **query)
                if not query and page["nextCursor"]:
                    plans.of_list(f"{path} cursor", caller, path, cursor=page["nextCursor"])
        path = "/admin/companies" if caller is service.admin else "/roles"
        plans.of_list(path, caller, path)
        if caller is not service.admin:
            plans.of_list("/scopes search, none", caller, "/scopes", search="nothing")


def show_checks(plans, service, company):
    manager, organization = manager_of(service, company), seed.company_id(company)
    project, group = seed.project_id(company, 0), seed.group_id(company, 0)
    question = {"permission": "doc.edit", "organizationId": organization, "projectId": project}
    batch = {"checks": [question | {"userId": seed.user_id(company, n)} for n in range(100)]}
    service.configure()
    for cache in ("cold", "warm"):
        with plans.of(f"check, {cache}"):
            manager.post("/permissions/check", {"checks": [question]}).ok()
    for cache in ("cold", "warm"):
        with plans.of(f"check of 100 users, {cache}"):
            service.internal.post("/internal/v1/permissions/check", batch).ok()
    for name, query in {
        "everyone": {"permission": "doc.read"},
        "in a project": {"permission": "doc.edit", "projectId": project, "projectGroupId": group},
        "managers": {"permission": "identity.roles.manage"},
        "held only in projects": {"permission": "doc.edit"},
        "no role has it": {"permission": "doc.burn"},
    }.items():
        plans.of_list(f"holders, {name}", manager, "/permissions/holders", **query)

    reader = service.client(seed.user_id(company, 1), organization)
    service.chessboard.put(group, company_id=organization, type="ProjectGroup")
    reading = manager.grant(reader, SYSTEM_ROLE["developer-manager"], projectGroupId=group).ok()
    plans.of_list("/role-assignments, for a group's reader", reader, "/role-assignments")
    with plans.of("last-manager count", "LIMIT 1) manager"):
        manager.revoke(reading).ok()


def show_jobs(plans, service):
    service.sql(
        """UPDATE identity.role_assignments SET expires_at = now() - interval '1 second'
        WHERE status = 'Active' AND expires_at < now() + interval '2 days'"""
    )
    with plans.of("expiry's claim of 500", "SKIP LOCKED"):
        service.expire()

    db, actor = service.environment.database(), Actor(ActorType.SYSTEM, new_id())
    with plans.of("finding users due for a refresh", "last_event_at"):
        fan_out.chores(db, actor)["refresh old snapshots"]()
    edit_role(service, "staff")
    # A job meets the queue both before autovacuum has seen it grow, and after.
    for state in ("just filled", "analyzed"):
        with plans.of(f"fan-out's claim of 500, queue {state}", "SKIP LOCKED"):
            fan_out.next_batch(db, actor, limit=500, should_stop=lambda: False)
        service.sql("ANALYZE identity.fan_out")
    service.sql("TRUNCATE identity.fan_out, identity.outbox")


def edit_role(service, code):
    """Give one of the large company's roles a new permission. Return the seconds that it took."""
    path = f"/roles/{seed.role_id(seed.LARGE, code)}"
    started = time.perf_counter()
    manager_of(service, seed.LARGE).patch(path, {"permissions": [f"doc.{new_id()}"]}).ok()
    return time.perf_counter() - started


def relay_and_measure(variables):
    """In a process of its own. Returns its peak resident memory in MB, as Linux counts it."""
    logging.disable(logging.INFO)
    with tempfile.TemporaryFile("w") as sys.stdout:
        outbox_relay.run(Environment(Settings.from_environment(variables)), None)
    sys.stdout = sys.__stdout__
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def revoke_and_wait(service, company):
    """The seconds from the request until its event leaves the outbox, so has been acknowledged."""
    started = time.perf_counter()
    assignment = {"assignmentId": seed.assignment_id(company, 1, 2)}
    user_id = manager_of(service, company).revoke(assignment).ok()["userId"]
    while service.sql("SELECT 1 FROM identity.outbox WHERE user_id = %s", user_id):
        time.sleep(0.02)
    return time.perf_counter() - started


def prevent_refill(service):
    """The embedded broker drops old records, which would have the relay republish everyone.

    It is told that such a refill is planned for tomorrow, so it starts no other.
    """
    db = service.environment.database()
    topic = relay_state.read(db).get().topic
    relay_state.save_topic(db, topic.but(refill_at=database.clock(db) + timedelta(days=1)))


def measure_fan_out(service):
    prevent_refill(service)
    companies = iter(range(10, 10_000))
    for code in ("team-1", "staff"):
        answered = edit_role(service, code)
        [queued] = service.sql("SELECT count(*), max(work_id) AS last FROM identity.fan_out")
        print(f"{queued['count']:,} holders: the edit answered in {answered:.2f} s", flush=True)
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            started, waits = time.perf_counter(), []
            peak = process.submit(relay_and_measure, service.variables)
            moving = "SELECT 1 FROM identity.outbox LIMIT 1"
            while not peak.done() and not service.sql(moving):
                time.sleep(0.02)
            # Not during the last batches, after which this relay leaves.
            far_from_end = "SELECT 1 FROM identity.fan_out WHERE work_id = %s - 5000"
            while not peak.done() and service.sql(far_from_end, queued["last"]):
                waits.append(revoke_and_wait(service, next(companies)))
                time.sleep(0.3)
            print(f"  the relay's peak memory: {peak.result():.0f} MB")
            print(f"  all sent after {time.perf_counter() - started:.0f} s")
        if waits:
            print(
                f"  {len(waits)} revokes meanwhile were on the topic after "
                f"{statistics.median(waits):.2f} s (median), {max(waits):.2f} s at most"
            )


def report(service, broker, *, verbose):
    plans = Plans(service, verbose=verbose)
    print(f"\n{'':<58} {'buffers':>8}  indexes")
    show_lists(plans, service)
    for title, company in (("the large company", seed.LARGE), ("a small company", SMALL)):
        print(f"\nChecks in {title}")
        show_checks(plans, service, company)
    report_plans.show(plans, service, SMALL)
    print("\nJobs")
    show_jobs(plans, service)
    service.use_kafka(broker, add_mark_topics(broker, new_topic(broker)))
    print("\nThe relay and delivery")
    relay_plans.show(plans, service, broker)
    print("\nEditing a role")
    measure_fan_out(service)
    print("\nA large team")
    team_plans.show(plans, service)
    print("\nNames and searches")
    search_plans.show(plans, service)
    return plans.faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=200_000, help="each has five assignments")
    parser.add_argument("--verbose", action="store_true", help="print each plan's whole tree")
    options = parser.parse_args()
    logging.disable(logging.WARNING)  # The relay warns of the partition that is set up as dead.
    with (
        tempfile.TemporaryDirectory() as folder,
        Postgres(folder) as postgres,
        Chessboard() as chessboard,
        EmbeddedBroker() as broker,
        patch("pin_identity.telemetry.emit"),
    ):
        service = Service(postgres.url, chessboard)
        service.set_up()
        print("Seeding", flush=True)
        print(seed.seed(postgres.url, users=options.users))
        faults = report(service, broker, verbose=options.verbose)
        service.close()
    print(
        "",
        *faults or ["No plan reads a large table sequentially, or is over its budget."],
        sep="\n",
    )
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
