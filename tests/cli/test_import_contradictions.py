"""A file that says both that someone has access and that they have none gives them none."""

import pytest

from tests.cli.reports import failures

pytestmark = pytest.mark.slow


def test_a_leavers_row_blocks_them_whatever_an_earlier_row_says(company):
    known, new = company.hire("Anna"), "new@example.com"
    lines = [
        "ФИО;Почта;Роль;Уволен",
        *(f"Anna;{email};editor;" for email in (known.email, new)),
        *(f"Anna;{email};;01.03.2020" for email in (known.email, new)),
    ]

    report = company.manager.imports("users", *lines, options=["--update"], status=1)

    assert failures(report) == {2: "IMPORT_DIFFERS", 3: "IMPORT_DIFFERS"}
    assert {company.users()[email]["status"] for email in (known.email, new)} == {"Blocked"}
    assert company.held_by(known) == []


def test_an_hr_file_with_common_headings_neither_unblocks_nor_archives(company):
    blocked, active = company.hire("Anna"), company.hire("Boris")
    company.call("PATCH", f"/companies/my/users/{blocked.id}", {"status": "Blocked"})
    rows = [f"Anna,{blocked.email},Active,Sales", f"Boris,{active.email},Archived,Sales"]

    company.manager.imports("users", "Name,Email,Status,Department", *rows, options=["--update"])

    assert {company.users()[each.email]["status"] for each in (blocked, active)} == {"Blocked"}


def test_no_grant_is_made_that_the_same_file_says_has_ended(named):
    people = [named.hire() for _ in range(6)]
    revoked, renewed, left, noted, ended, narrow = (person.email for person in people)
    lines = [
        "user,role,scopeType,scope,status,leftAt,Примечание,Revoked by",
        f"{revoked},editor,Organization,,Granted,,,",
        f"{revoked},editor,Organization,,Revoked,,,",
        f"{renewed},editor,Organization,,Revoked,,,",
        f"{renewed},editor,Organization,,Granted,,,",
        f"{left},editor,Project,Hilltop,,2020-01-01,,",
        f"{left},editor,Organization,,,,,",
        f"{noted},editor,Organization,,,,Уволен 01.03.2020,",
        f"{ended},editor,Organization,,,,,The manager",
        f"{narrow},editor,Organization,Hilltop,,,,",
    ]

    result = named.manager.run("import", "assignments", named.manager.file(*lines), status=1)

    assert [len(named.held_by(person)) for person in people] == [0, 1, 0, 0, 0, 0]
    assert "1 created, 0 unchanged, 4 skipped, 4 failed" in result.stdout
    assert '"Примечание" as comment' in result.stderr


def test_a_heading_that_says_utc_wins_over_the_option(company):
    person = company.hire()
    lines = ["user,role,End time (UTC)", f"{person.email},editor,2040-01-31 10:00:00"]

    company.manager.imports("assignments", *lines, options=["--timezone", "America/Los_Angeles"])

    assert company.held_by(person)[0]["expiresAt"] == "2040-01-31T10:00:00Z"
