"""The commands in the managers' pages, in their order, on the whole sample company."""

import csv
import re
import shlex
from pathlib import Path

import pytest

from pin_identity.local.sample import COMPANY, MANAGER
from pin_identity.local.stack import Stack
from tests.cli.conftest import Person
from tests.support.stack import eventually

pytestmark = pytest.mark.slow
DOCS = Path(__file__).parents[2] / "docs"


def test_each_task_works_as_the_page_shows_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    reference = (DOCS / "cli.md").read_text("utf-8")
    text = (DOCS / "managers.md").read_text("utf-8")
    text += reference[reference.index("\n## Requests") : reference.index("\n## Notices")]
    lines = re.findall(r"(?m)^(?:export PIN_TOKEN.* --user (.*)\)|pin-identity (.*))", text)
    with Stack(tmp_path / "data", environment={}, whole_sample=True) as stack:
        manager = person = Person(stack, tmp_path / "data", MANAGER, COMPANY)
        ids = {user["email"]: user["userId"] for user in manager.ask("users", "list")}
        for email, command in lines:
            if email:
                person = Person(stack, tmp_path / "data", ids[email], COMPANY)
                continue
            print(command, person.run(*shlex.split(command), typed="y\n").stdout, sep="\n")
            # A reader takes longer over a line than a team's grant takes to reach its members.
            if command.startswith("grant --team"):
                eventually(
                    lambda: (
                        not any(grant["pendingMembers"] for grant in manager.ask("teams", "grants"))
                    )
                )

    with (tmp_path / "evidence.csv").open(encoding="utf-8-sig") as file:
        outcomes = {
            (row["fullName"], row["roleCode"]): row["outcome"] for row in csv.DictReader(file)
        }
    assert outcomes["Mei Chen", "sales"] == "Revoked"
    assert outcomes["Tom Ellis", "sales"] == outcomes["Tom Ellis", "sales-lead"] == "Kept"
    assert ("Sam Carter", "sales") not in outcomes
