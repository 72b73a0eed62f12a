"""Migrations, the application's login, and the connection's behaviour in an outage."""

from uuid import UUID

import psycopg
import pytest

from pin_identity.domain.audit import Actor, ActorType, RevokeReason
from pin_identity.domain.errors import Refusal
from pin_identity.domain.roles import SYSTEM_ROLES
from pin_identity.services.change import changing
from pin_identity.store import assignments, database, migrations, snapshots
from tests.support import seed
from tests.support.service import Service, new_id


@pytest.fixture
def unmigrated(empty_database, chessboard):
    service = Service(empty_database, chessboard)
    yield service
    service.close()


def test_racing_migrations_apply_each_script_once(unmigrated):
    with unmigrated.holding("SELECT pg_advisory_xact_lock(%s)", migrations.locks.key("migrations")):
        racing = [unmigrated.start(unmigrated.operate, "migrate") for _ in range(2)]
        unmigrated.wait_for_waiters(2)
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


def test_the_seeded_system_roles_are_the_domains(service):
    rows = service.sql("SELECT role_id, code, permissions FROM identity.roles")
    assert {row["role_id"]: (row["code"], set(row["permissions"])) for row in rows} == {
        role.role_id: (role.code, role.always_has) for role in SYSTEM_ROLES.values()
    }


def test_the_applications_login_has_timeouts_and_cannot_touch_history(service):
    with psycopg.connect(service.variables["PIN_DATABASE_URL"], autocommit=True) as connection:
        for timeout in ("lock", "statement", "idle_in_transaction_session"):
            assert connection.execute(f"SHOW {timeout}_timeout").fetchone() != ("0",)
        for statement in (
            "DELETE FROM identity.role_assignments",
            "DELETE FROM identity.domain_events",
            "UPDATE identity.domain_events SET comment = NULL",
            "TRUNCATE identity.domain_events",
            "DROP TABLE identity.outbox",
        ):
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                connection.execute(statement)


def test_the_database_itself_refuses_a_twin_a_bad_scope_and_another_company(service, company):
    other = service.add_company()
    company.manager.grant(company.employee, company.editor).ok()
    attempts = {
        "ux_role_assignments_user_role_scope": ("Organization", company.id, None),
        "ck_role_assignments_scope": ("Organization", company.id, company.p1),
        "fk_role_assignments_user": ("Project", other.id, other.p1),
    }
    for constraint, scope in attempts.items():
        with pytest.raises(psycopg.IntegrityError, match=constraint):
            service.sql(
                """INSERT INTO identity.role_assignments (assignment_id, user_id, role_id,
                    scope_type, scope_organization_id, scope_project_id, status, granted_at,
                    updated_at)
                VALUES (%s, %s, %s, %s, %s, %s, 'Active', now(), now())""",
                *(new_id(), company.employee.id, company.editor, *scope),
            )


def test_a_database_that_is_down_or_not_migrated_is_unavailable(unmigrated):
    unmigrated.configure(PIN_DATABASE_URL=unmigrated.owner_url)
    assert "not been migrated" in unmigrated.admin.get("/me/permissions")["detail"]
    unmigrated.configure(PIN_DATABASE_URL="postgresql://nobody@127.0.0.1:1/none")
    assert unmigrated.admin.get("/me/permissions").outcome == (503, "SERVICE_UNAVAILABLE")


def test_a_connection_that_was_cut_while_idle_costs_no_request(service, company):
    service.cut_connections()
    assert company.manager.grant(company.employee, company.editor).status == 201


def test_a_transaction_never_goes_on_over_a_new_connection(service, writes_nothing):
    db = service.environment.database()

    def write():
        with db.transaction():
            database.clock(db).get()
            service.cut_connections()
            db.execute("DELETE FROM identity.outbox")

    with writes_nothing(), pytest.raises(Refusal):
        write()


def test_no_message_is_long_enough_for_the_proxy_to_pin_the_session(service):
    db = service.environment.database()
    sent = "SELECT length(current_query()) AS sent, length(%(text)s::text) AS received"
    ((short,), (long,)) = (db.query(sent, list, text="x" * n).get() for n in (1000, 100_000))
    assert (short["received"], long["received"]) == (1000, 100_000)
    assert long["sent"] < 16_384


def test_one_users_change_reads_no_table_of_thousands_whole(service):
    seed.seed(service.owner_url, users=1000)
    db, user = service.environment.database(), UUID(seed.user_id(seed.LARGE, 2))
    scans = """SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_xact_user_tables
        WHERE relname IN ('users', 'role_assignments')"""
    with changing(db, Actor(ActorType.SYSTEM, "test")) as change:
        before = db.query(scans, database.scalar)
        change.revoke(assignments.all_active(db, user).get()[0], RevokeReason.MANUAL)
        change.write_assignments()
        snapshots.publish(db, list(change.announced.values()), change.now)
        service.environment.permissions.read(db, [user])
        assert 0 < db.query(scans, database.scalar).get() - before.get() < 50
