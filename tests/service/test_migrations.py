"""Bringing the schema up to date: in a race, after a failure, and beside running requests."""

import psycopg
import pytest

from pin_identity.store import locks, migrations
from tests.support.waiting import eventually

INDEX = "CREATE UNIQUE INDEX CONCURRENTLY ix_sample ON identity.users (full_name)"
OWNER_SESSIONS = (
    "SELECT 1 FROM pg_stat_activity WHERE usename <> 'identity_app' AND application_name = %s"
)


def test_racing_migrations_apply_each_script_once(unmigrated):
    with unmigrated.holding("SELECT pg_advisory_xact_lock(%s)", locks.key("migrations")):
        racing = [unmigrated.start(unmigrated.operate, "migrate") for _ in range(2)]
        eventually(lambda: len(unmigrated.sql(OWNER_SESSIONS, "pin-identity")) >= 2)
    applied = sorted(name for future in racing for name in future.result()["applied"])
    assert applied == list(migrations.scripts())


def test_a_failing_migration_leaves_nothing_half_done(service, monkeypatch, writes_nothing):
    broken = {"9999_broken": "CREATE TABLE identity.half (id integer); SELECT 1 / 0"}
    monkeypatch.setattr(migrations, "scripts", lambda: broken)
    with writes_nothing():
        assert "division by zero" in service.operate("migrate")["error"]["detail"]


def test_a_migration_fails_if_the_application_cannot_sign_in(service):
    service.configure(PIN_DATABASE_URL=f"{service.variables['PIN_DATABASE_URL']} password=another")
    assert "application's login" in service.operate("migrate")["error"]["detail"]


def test_a_newer_schema_is_accepted_and_a_different_one_is_not(service):
    service.sql("INSERT INTO identity.migrations (name, checksum) VALUES ('9999_newer', '')")
    assert service.operate("migrate")["applied"] == []
    service.sql("UPDATE identity.migrations SET checksum = 'other'")
    assert "0001_initial" in service.operate("migrate")["error"]["detail"]


def test_a_migration_neither_deadlocks_with_a_write_nor_fails_for_a_slow_one(service, monkeypatch):
    # The foreign key stops the write's next step, and the new column must wait for its first.
    script = """CREATE TABLE identity.sample (user_id uuid REFERENCES identity.users);
        ALTER TABLE identity.users ADD COLUMN sample integer"""
    monkeypatch.setattr(migrations, "scripts", lambda: {"9999_sample": script})
    monkeypatch.setattr(migrations, "_LOCK_WAIT", "200ms")
    waiting = "SELECT waitstart FROM pg_locks WHERE NOT granted AND waitstart IS NOT NULL"

    waits = []
    with service.holding_user(service.admin) as write:
        migrating = service.start(service.operate, "migrate")
        eventually(lambda: waits.extend(service.sql(waiting)) or waits)
        write.execute("UPDATE identity.users SET phone = '1' WHERE false")
        eventually(lambda: service.sql(waiting) not in ([], waits))  # It tries again.
        assert service.admin.get("/admin/audit-events").status == 200

    assert migrating.result()["applied"] == ["9999_sample"]


@pytest.fixture
def add_index(service, monkeypatch):
    """Runs a migration that builds an index concurrently, and returns the command's result."""
    monkeypatch.setattr(migrations, "scripts", lambda: {"9999_index": INDEX})
    return lambda: service.operate("migrate")


def index_validity(service):
    found = "SELECT indisvalid FROM pg_index WHERE indexrelid = to_regclass('identity.ix_sample')"
    return [row["indisvalid"] for row in service.sql(found)]


def test_an_index_build_holds_up_no_write_and_no_second_migration_deadlocks_with_it(
    service, add_index
):
    # The build has to wait for this writer, which keeps it under way for as long as we need.
    with service.holding("UPDATE identity.users SET phone = '1' WHERE false"):
        first = service.start(add_index)
        service.wait_for_waiters(1)
        second = service.start(add_index)
        eventually(lambda: len(service.sql(OWNER_SESSIONS, "pin-identity")) >= 3)
        details = {"companyId": None, "fullName": "Renamed"}
        assert service.admin.put(f"/admin/users/{service.admin.id}", details).outcome == 200

    assert (first.result()["applied"], second.result()["applied"]) == (["9999_index"], [])
    assert index_validity(service) == [True]


def test_the_invalid_index_of_a_failed_build_is_replaced(service, company, add_index):
    assert "ix_sample" in add_index()["error"]["detail"]
    assert index_validity(service) == [False]

    service.sql("UPDATE identity.users SET full_name = user_id")

    assert add_index()["applied"] == ["9999_index"]
    assert index_validity(service) == [True]


def test_a_build_that_ended_without_being_recorded_is_recorded(service, add_index):
    service.sql(INDEX)
    assert add_index()["applied"] == ["9999_index"]
    assert add_index()["applied"] == []


def test_a_build_that_outlives_its_client_is_waited_for(service, add_index):
    index_id = "SELECT 'identity.ix_sample'::regclass::oid"

    def build_with_no_migration():
        with psycopg.connect(service.owner_url, autocommit=True) as connection:
            connection.execute(INDEX)

    with service.holding("UPDATE identity.users SET phone = '1' WHERE false"):
        orphan = service.start(build_with_no_migration)
        service.wait_for_waiters(1)
        begun = service.sql(index_id)
        retry = service.start(add_index)
        eventually(lambda: len(service.sql(OWNER_SESSIONS, "pin-identity")) >= 2)
        service.sql("SELECT pg_sleep(0.3)")

    orphan.result()
    assert retry.result()["applied"] == ["9999_index"]
    assert (service.sql(index_id), index_validity(service)) == (begun, [True])
