"""Importing who is in which team."""

from datetime import UTC, datetime
from unittest.mock import ANY

import pytest

from tests.cli.reports import failures, totals

pytestmark = pytest.mark.slow

YEAR = datetime.now(UTC).year + 2


def rosters(company):
    return {
        team["name"]: sorted(
            member["fullName"]
            for member in company.call("GET", f"/teams/{team['teamId']}/members")["items"]
        )
        for team in company.call("GET", "/teams")["items"]
    }


def test_teams_are_created_and_filled_once_from_rows_as_people_write_them(company):
    manager = company.manager
    anna, boris, clara = (company.hire(name) for name in ("Anna", "Boris", "Clara"))
    company.team("Sales, North", anna)
    lines = [
        "Состав команд;;",
        "Команда;Участник;Должность",
        "sales,  north;anna;Lead",
        f'Sales, North;"{boris.email}, Clara <{clara.email}>";',
        '"Legal; Finance";Anna;',
        f"legal;{anna.id};",
        "Empty;;",
    ]
    planned = manager.imports("teams", *lines, options=["--dry-run"])
    assert (planned["failed"], list(rosters(company))) == ([], ["Sales, North"])

    report = manager.imports("teams", *lines)
    assert report == totals(created=3, unchanged=2, ignoredColumns=["Должность"], warnings=ANY)
    assert planned == report | {"importId": None}
    assert len(report["warnings"]) == 3
    assert rosters(company) == {
        "Sales, North": ["Anna", "Boris", "Clara"],
        "Legal": ["Anna"],
        "Finance": ["Anna"],
        "Empty": [],
    }
    assert manager.imports("teams", *lines)["unchanged"] == 5
    typo = manager.imports("teams", "group,email", f"Finanse,{boris.email}", options=["--dry-run"])
    assert 'Did you mean "Finance"?' in typo["warnings"][0]["detail"]


def test_no_row_about_a_leaver_gives_access(company):
    manager = company.manager
    people = {name: company.hire(name) for name in ("Anna", "Boris", "Clara", "Denis", "Eva")}
    company.team("Sales", people["Clara"])
    manager.run("users", "offboard", "Eva", "--yes")
    lines = [
        "team,member,status,leftAt,startsAt",
        "Sales,Anna,Active,,",
        f"Legal,{people['Anna'].email},Уволена,,",
        "Sales,Boris,,01.01.2020,",
        "Sales,Clara,Removed,,",
        "Finance,Clara,Active,,",
        f"Sales,Denis,,{YEAR}-01-01T00:00Z,",
        f"Finance,Denis,,,{YEAR}-01-01T00:00Z",
        "Sales,Eva,,,",
        "Sales,Nobody,Terminated,,",
        "Audit,Nobody,,,",
        ",Denis,,,",
    ]
    report = manager.imports("teams", *lines, status=1)
    assert failures(report) == {
        **dict.fromkeys([2, 7, 8, 12], "ValidationError"),
        5: "IMPORT_DIFFERS",
        9: "IDENTITY_USER_INVALID_STATUS_TRANSITION",
        11: "IDENTITY_USER_NOT_FOUND",
    }
    assert (report["skipped"], rosters(company)) == (3, {"Sales": ["Clara"], "Finance": ["Clara"]})

    manager.run("users", "block", "Denis", "--at", f"{YEAR}-01-01T00:00Z")
    assert manager.imports("teams", *lines, options=["--update"], status=1)["updated"] == 1
    assert rosters(company) == {"Sales": ["Denis"], "Finance": ["Clara"]}
    unknown = manager.imports("teams", "team,member,HR", "Sales,Anna,Terminated", status=1)
    assert "who has no access" in unknown["failed"][0]["detail"]


def test_undo_removes_only_the_memberships_that_the_import_added(company):
    manager = company.manager
    anna, boris, clara = (company.hire(name) for name in ("Anna", "Boris", "Clara"))
    company.team("Sales", anna)
    manager.run("grant", "--team", "Sales", "--role", "editor")
    report = manager.imports("teams", "team,member", "Sales,Anna", "Sales,Boris", "Sales,Clara")
    assert len(company.held_by(boris)) == 1
    manager.run("teams", "remove", "Sales", "Clara")
    manager.run("teams", "add", "Sales", "Clara")

    undone = manager.run("undo", report["importId"], typed="y\n")
    assert "To remove: 1 membership" in undone.stdout
    assert rosters(company) == {"Sales": ["Anna", "Clara"]}
    assert (len(company.held_by(boris)), len(company.held_by(clara))) == (0, 1)
    assert manager.ask("undo", report["importId"]) == []


def test_a_row_that_says_to_remove_someone_never_adds_them_and_its_comment_is_kept(company):
    manager, anna, _ = company.manager, company.hire("Anna"), company.hire("Boris")
    company.team("Sales", anna)
    lines = ["team,member,Action,comment", "Sales,Anna,Remove,Moved", "Sales,Boris,Add,Hired"]
    assert "who has no access" in manager.imports("teams", *lines, status=1)["failed"][0]["detail"]

    manager.imports("teams", *lines, options=["--map", "Action=status", "--update"])
    assert rosters(company) == {"Sales": ["Boris"]}
    assert {"Moved", "Hired"} < {event["comment"] for event in manager.ask("audit")}
