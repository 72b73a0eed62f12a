"""The commands at the top of docs/cli.md, on the whole sample company with no chessboard."""

import re
import shlex
from pathlib import Path

import pytest

from pin_identity.local.sample import COMPANY, MANAGER
from pin_identity.local.stack import Stack
from tests.cli.conftest import Person
from tests.cli.tables import rows
from tests.support.stack import eventually

pytestmark = pytest.mark.slow
PAGE = Path(__file__).parents[2] / "docs" / "cli.md"


@pytest.fixture(scope="module")
def manager(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sample")
    with Stack(folder, environment={}, whole_sample=True, standalone=True) as stack:
        yield Person(stack, folder, MANAGER, COMPANY)


def test_each_common_task_is_one_command_that_takes_and_shows_no_id(manager):
    block = PAGE.read_text(encoding="utf-8").split("```")[1]
    answers = {}
    for line in re.findall(r"(?m)^pin-identity (.*)", block):
        words = shlex.split(line)
        answers[words[0]] = answers.get(words[0], "") + manager.run(*words, typed="y\n").stdout
        assert not re.search(r"[0-9a-f]{8}-[0-9a-f]{4}-", line + answers[words[0]])
    assert "5 people" in answers["who"]
    assert "Sales lead  group Riverside" in answers["check"]
    assert "Riverside Tower" in answers["access"]
    assert "The launch is over" in answers["audit"]
    assert "Granted 2 assignments" in answers["grant"]
    assert "Made 2 scheduled grants" in answers["grant"]
    assert "Site inspection" in answers["grant"]
    assert "Felix Wagner will be blocked" in answers["users"]
    assert "Archived Jonas Berg" in answers["users"]


def test_a_manager_adds_a_project_and_deleting_its_group_ends_what_is_in_both(manager):
    manager.run("scopes", "add", "group", "Harbour")
    manager.run("scopes", "add", "project", "Dock House", "--group", "Harbour")
    grant = ["grant", "--user", "Sam Carter", "--role", "Sales"]
    manager.run(*grant, "--project", "Dock House")
    manager.run(*grant, "--group", "Harbour")

    unasked = manager.run("scopes", "delete", "group", "Harbour", status=1).stdout
    assert [row[2] for row in rows(unasked)[1:]] == ["Dock House", "group Harbour"]
    manager.run("scopes", "delete", "group", "Harbour", "--yes")
    eventually(lambda: manager.ask("list", "--project", "Dock House") == [])

    restore = ["scopes", "restore", "project", "Dock House"]
    assert "Restore its group first" in manager.run(*restore, status=1).stderr
    manager.run("scopes", "restore", "group", "Harbour")
    assert manager.ask(*restore)["deleted"] is False


@pytest.mark.parametrize(
    ("command", "ends"),
    [
        ("roles archive Engineer", ["revokes 1 team grant"]),
        ("roles archive Contractor", ["Marek Dvorak", "cancels 1 scheduled grant"]),
        ("scopes delete project 'Bell Foundry'", ["cancels 1 scheduled grant"]),
        ("scopes delete group 'North Park'", ["revokes 1 eligibility", "cancels 1 request"]),
        ("teams archive 'Site inspection'", ["revokes 1 eligibility"]),
        ("users offboard 'Elena Petrova'", ["cancels 1 request"]),
    ],
)
def test_a_preview_shows_what_else_would_end(manager, command, ends):
    shown = manager.run(*shlex.split(command), "--dry-run").stdout
    assert [each for each in ends if each not in shown] == []


@pytest.mark.parametrize("group", ["scheduled", "eligibilities", "requests"])
def test_a_list_for_a_group_says_that_it_leaves_its_projects_out(manager, group):
    assert "group's projects" in manager.run(group, "list", "--group", "Old Town").stderr
