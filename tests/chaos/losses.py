"""The two faults that lose data. Each keeps a copy of what it destroys, for the checks."""

import shutil
import time
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial

from rich.progress import Progress

from pin_identity.cli.recovery import recover
from pin_identity.local.postgres import Postgres
from pin_identity_consumer.errors import BrokerUnavailableError
from pin_identity_consumer.events import TOPIC
from tests.chaos import tables
from tests.chaos.client import now
from tests.chaos.history import about_access
from tests.support.waiting import eventually

_wait_for = partial(eventually, seconds=120, pause=0.2)


@dataclass
class LostTopic:
    records: list
    versions: set
    """The users' versions that may have been sent after `records` were read, and so be lost."""


@dataclass
class Restore:
    backup_at: datetime
    restored_at: datetime
    recovered_at: datetime | None = None
    versions: set = field(default_factory=set)
    """The users' versions that may have been used twice, skipped or discarded."""
    audit: list = field(default_factory=list)
    """This and `assignments` are those of the database that was lost."""
    assignments: dict = field(default_factory=dict)

    def lost(self, instant):
        return self.backup_at <= instant <= self.restored_at


def lose_the_access_topic(system, random):
    bystanders = system.add_bystanders(random)
    before = system.sql(tables.VERSIONS)
    records = _wait_for(lambda: _try_reading(system))
    with system.broker.admin() as admin:
        admin.delete_topics([TOPIC])
        _wait_for(lambda: TOPIC not in admin.list_topics())
    bystanders.take_access_away()
    time.sleep(random.uniform(0, 2))
    assert system.operate({"command": "migrate"})["topic"] == "created"
    system.lost_topics.append(LostTopic(records, _versions_since(before, system)))


def restore_the_database(system, random):
    """Back up, go on writing, put the backup in the database's place, and run `recover`.

    The first attempt at `recover` is given up part of the way through.
    """
    bystanders = system.add_bystanders(random)
    # `recover` learns from the topic, which must therefore be whole.
    _wait_until_published(system, bystanders)
    live = system.directory / "postgres"
    backup, lost = (system.directory / name for name in ("backup", "lost"))
    before = system.sql(tables.VERSIONS)
    system.postgres.stop()
    backup_at = now()
    shutil.copytree(live / "server", backup)
    system.postgres.start()

    bystanders.take_access_away()
    _wait_until_published(system, bystanders)
    time.sleep(random.uniform(0, 2))

    system.postgres.stop(immediate=True)
    lost.mkdir()
    (live / "server").rename(lost / "server")
    backup.rename(live / "server")
    system.restores.append(restore := Restore(backup_at, now()))
    if random.random() < 0.5:  # Then a relay that has seen no mark yet has to notice.
        system.kill("outbox_relay")
    system.postgres.start()

    _wait_for(lambda: system.sql("SELECT 1 FROM identity.rewind"))
    with suppress(InterruptedError):
        _recover(system, interrupted_at=random.choice(["read", "apply", "report", "finish"]))
    _recover(system)
    restore.recovered_at = now()
    restore.versions = _versions_since(before, system)

    with Postgres(lost) as server:
        restore.audit = about_access(system.sql(tables.AUDIT, server))
        restore.assignments = tables.by_id(system.sql(tables.ASSIGNMENTS, server))
    shutil.rmtree(lost)


def _recover(system, interrupted_at=None):
    """What the command does, or as much of it as comes before this step."""

    def call(event):
        if event["command"] == f"recover-{interrupted_at}":
            raise InterruptedError
        return system.operate(event)

    grants = system.directory / f"lost-grants-{len(system.restores)}.csv"
    recover(call, Progress(disable=True), dry_run=False, lost_grants=grants)


def _wait_until_published(system, bystanders):
    """Until the bystanders' snapshots, and then a mark that vouches for them, are on the topic."""
    ids = ", ".join(f"'{user}'" for user in bystanders.users)
    unsent = f"""SELECT 1 FROM identity.outbox WHERE user_id IN ({ids})
        UNION ALL SELECT 1 FROM identity.fan_out WHERE user_id IN ({ids})"""
    _wait_for(lambda: not system.sql(unsent))
    marked = f"""SELECT 1 FROM identity.marks JOIN identity.relay_state s
        ON marks.sequence = s.sent_sequence
        WHERE (body::json ->> 'asOf')::timestamptz > '{now()}'"""
    _wait_for(lambda: system.sql(marked))


def _try_reading(system):
    """The broker may still be coming back from the fault before."""
    with suppress(BrokerUnavailableError):
        return system.read_topic()


def _versions_since(before, system):
    first_unsent = {row.user_id: row.first_unsent for row in before}
    return {
        (row.user_id, version)
        for row in system.sql(tables.VERSIONS)
        for version in range(first_unsent.get(row.user_id, 1), row.newest + 1)
    }
