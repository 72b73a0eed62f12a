"""Starts and leaving dates that are still ahead, and undoing what they scheduled."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.cli.reports import failures, totals
from tests.support.stack import eventually

pytestmark = pytest.mark.slow

YEAR = datetime.now(UTC).year + 2
MOSCOW = ["--timezone", "Europe/Moscow"]


def terms(company):
    return [(each["startsAt"], each["expiresAt"]) for each in company.waiting()]


def test_a_start_that_is_ahead_schedules_once_and_undo_cancels_it(company):
    manager, anna, boris = company.manager, company.hire("Anna"), company.hire("Boris")
    header = "user;role;Действует с;Действует до"
    lines = [
        header,
        f"Anna;editor;01.02.{YEAR};01.03.{YEAR}",
        f"Anna;editor;01.03.{YEAR};01.04.{YEAR}",
        f"Anna;editor;01.02.{YEAR};01.03.{YEAR}",
        "Boris;editor;01.02.2020;",
    ]
    planned = manager.imports("assignments", *lines, options=[*MOSCOW, "--dry-run"])
    assert (planned, company.waiting()) == (totals(created=3, unchanged=1), [])

    report = manager.imports("assignments", *lines, options=MOSCOW)
    assert report == planned | {"importId": report["importId"]}
    assert manager.imports("assignments", *lines, options=MOSCOW) == totals(unchanged=4)
    assert [start[:7] for start, _ in terms(company)] == [f"{YEAR}-01", f"{YEAR}-02"]
    assert (len(company.held_by(anna)), len(company.held_by(boris))) == (0, 1)

    faulty = [
        header,
        f"Anna;editor;10.02.{YEAR};01.03.{YEAR}",
        f"Anna;editor;01.06.{YEAR};01.06.{YEAR}",
        "Anna;editor;soon;",
    ]
    refused = manager.imports("assignments", *faulty, options=MOSCOW, status=1)
    assert failures(refused) == {2: "IMPORT_DIFFERS", 3: "ValidationError", 4: "ValidationError"}
    assert (
        "time zone" in manager.imports("assignments", *lines[:2], status=1)["failed"][0]["detail"]
    )
    assert company.held_by(anna) == []

    others = company.grant(boris, "editor", "--from", f"{YEAR}-05-01T00:00Z")
    undone = manager.ask("undo", report["importId"], "--yes")
    assert [each["status"] for each in undone] == ["Cancelled", "Cancelled", "Revoked"]
    assert (company.waiting(), manager.ask("undo", report["importId"])) == ([others], [])


def test_an_administrators_undo_finds_what_was_scheduled_in_any_company(admin, company):
    row = f"{company.hire().email},editor,{YEAR}-02-01T00:00Z"
    report = admin.imports("assignments", "user,role,startsAt", row)
    assert len(company.waiting()) == 1
    admin.run("undo", report["importId"], "--yes")
    assert company.waiting() == []


def test_undo_revokes_what_has_started_and_leaves_what_a_start_only_found(company):
    anna, boris = company.hire("Anna"), company.hire_editor("Boris")
    start = (datetime.now(UTC) + timedelta(seconds=3)).isoformat()
    lines = ["user,role,startsAt", f"Anna,editor,{start}", f"Boris,editor,{start}"]
    report = company.manager.imports("assignments", *lines)
    eventually(lambda: company.waiting() == [])
    assert company.manager.imports("assignments", *lines) == totals(unchanged=2)

    company.manager.run("undo", report["importId"], "--yes")
    assert (len(company.held_by(anna)), len(company.held_by(boris))) == (0, 1)


@pytest.mark.parametrize("importer", ["manager", "administrator"])
def test_a_new_persons_dates_schedule_their_role_and_their_block(admin, company, importer):
    person = admin if importer == "administrator" else company.manager
    lines = [
        "email,fullName,role,Дата приёма,Дата увольнения",
        f"anna@example.com,Anna,editor,01.02.{YEAR},01.07.{YEAR}",
        f"boris@example.com,Boris,,,01.07.{YEAR}",
    ]
    options, leaving = [*MOSCOW, "--company", company.id], f"{YEAR}-06-30T21:00:00Z"
    report = person.imports("users", *lines, options=options)
    assert f"blocked, on {datetime(YEAR, 7, 1, tzinfo=UTC):%a %F} 00:00" in str(report["warnings"])

    users = company.users()
    assert {users[f"{name}@example.com"]["blockAt"] for name in ("anna", "boris")} == {leaving}
    assert terms(company) == [(f"{YEAR}-01-31T21:00:00Z", leaving)]
    assert person.ask("list", "--role", "editor", "--company", company.id) == []
    assert person.imports("users", *lines, options=options)["unchanged"] == 2


def test_a_file_brings_a_block_forward_with_update_and_never_puts_it_off(company):
    anna = company.hire("Anna")

    def imports(day, *options, status=0):
        lines = ["email,leftAt", f"{anna.email},{day and f'{YEAR}-{day}T00:00Z'}"]
        report = company.manager.imports("users", *lines, options=options, status=status)
        stored = company.users()[anna.email]
        assert stored["status"] == "Active"
        return report, stored["blockAt"] and stored["blockAt"][5:10]

    report, stored = imports("06-01", status=1)
    assert (failures(report), stored) == ({2: "IMPORT_DIFFERS"}, None)
    assert imports("06-01", "--update", "--dry-run")[1] is None
    assert imports("06-01", "--update")[1] == "06-01"
    assert imports("05-01", "--update")[1] == "05-01"
    report, stored = imports("07-01", "--update")
    assert ("stays so" in report["warnings"][0]["detail"], stored) == (True, "05-01")
    assert imports("", "--update")[1] == "05-01"
