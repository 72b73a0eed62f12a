"""The commands `reviews`, against the local stack."""

import csv

import pytest

from pin_identity.cli import reviewing
from tests.cli.conftest import Company


@pytest.mark.slow
def test_a_reviewer_with_no_right_works_by_name_and_the_evidence_is_whole(stack, tmp_path):
    company = Company(stack, tmp_path)
    company.name_scopes()
    manager, reviewer = company.manager, company.hire("Rita Example")
    names = ("=Anna Example", "Boris Example", "Clara Example")
    anna, *_ = people = [company.hire(name) for name in names]
    for person in (*people, reviewer):
        company.grant(person, "editor", "--project", "Riverside")
    company.grant(anna, "editor", "--project", "Hilltop")
    terms = ("--due", "2w", "--if-unanswered", "revoke", "--reviewer", "Rita Example")
    assert "5 items" in manager.run("reviews", "open", "Spring", *terms, "--group", "North").stdout

    def decide(*words, **more):
        return reviewer.run("reviews", "decide", "spring", *words, **more)

    assert "0 of 5" in reviewer.run("reviews", "list", "--mine").stdout
    assert "Riverside" in reviewer.run("reviews", "items", "Spring", "--undecided").stdout
    assert "whole company" in reviewer.run("reviews", "show", "Spring", "--inherited").stdout
    assert "2 items match" in decide("revoke", "--user", anna.email, status=1).stderr
    assert "own access" in decide("keep", "--user", "Rita Example", status=1).stderr
    decide("keep", status=2)
    decide("revoke", "--user", names[0], "--project", "Hilltop", "--comment", "Has moved on")
    assert "Nothing was changed" in decide("keep", "--all", status=1, typed="n\n").stderr
    assert "Leaving out 1 item" in decide("keep", "--undecided", "--all", "--yes").stderr

    assert "[y/N]" not in reviewer.run("reviews", "close", "Spring", status=1).output
    assert "1 unanswered will stay" in manager.run("reviews", "close", "Spring", typed="y\n").stderr
    assert len(company.held_by(anna)) == 1
    assert "1 revoked, 3 kept, 1 unanswered" in reviewer.run("reviews", "show", "Spring").stdout
    assert "[y/N]" not in decide("keep", "--all", status=1).output
    assert len(manager.ask("reviews", "list", "--status", "all")) == 1

    file = tmp_path / "evidence.csv"
    reviewer.run("reviews", "export", "Spring", file, "--delimiter", "comma")
    rows = list(csv.DictReader(file.read_text("utf-8-sig").splitlines()))
    shown = ("fullName", "scopeName", "decision", "decidedByName", "comment", "outcome")
    assert {tuple(row[name] for name in shown) for row in rows} > {
        ("'=Anna Example", "Hilltop", "Revoke", "Rita Example", "Has moved on", "Revoked"),
        ("Rita Example", "Riverside", "Unanswered", "", "", "Unanswered"),
    }
    always_empty = {name for name in reviewing.EVIDENCE if not any(row[name] for row in rows)}
    assert always_empty == {
        *("teamId", "teamName", "eligibilityId", "maxTerm", "approval"),
        *("grantComment", "expiresAt", "scopeProjectGroupId", "otherDecisions"),
    }

    narrower, part = company.hire(), tmp_path / "part.csv"
    company.grant(narrower, "developer-manager", "--project", "Hilltop")
    assert "only 1 of its 5" in narrower.run("reviews", "export", "Spring", part, status=1).stderr
    assert not part.exists()
    assert narrower.ask("reviews", "export", "Spring", part, "--partial")["exported"] == 1


def test_many_decisions_are_split_to_fit_the_limits(stack, tmp_path, monkeypatch):
    company = Company(stack, tmp_path)
    for _ in range(3):
        company.hire_editor()
    manager, terms = company.manager, ("--due", "1d", "--if-unanswered", "keep")
    first, _ = (manager.ask("reviews", "open", "Twice", *terms)["reviewId"] for _ in range(2))
    monkeypatch.setattr(reviewing.limits, "DECISIONS_PER_BATCH", 2)

    decided = manager.ask("reviews", "decide", first, "keep", "--all", "--yes")

    assert len(decided["itemIds"]) == manager.ask("reviews", "show", first)["progress"]["keep"] == 3
    manager.run("reviews", "decide", first, "revoke", "--item", decided["itemIds"][0])
    assert manager.ask("reviews", "close", first, "--dry-run")["outcomes"]["revoked"] == 1
    assert "name of 2 reviews" in manager.run("reviews", "show", "Twice", status=1).stderr


def test_overruling_a_reviewer_is_said_and_stays_in_the_evidence(stack, tmp_path):
    company, file = Company(stack, tmp_path), tmp_path / "evidence.csv"
    company.hire_editor()
    first, second = company.hire("Rita Example"), company.hire("Roman Example")
    terms = ("--due", "1d", "--if-unanswered", "keep", "--role", "editor", "--comment", "Audit")
    reviewers = ("--reviewer", first.email, "--reviewer", second.email)
    company.manager.run("reviews", "open", "Both", *terms, *reviewers)

    def decide(reviewer, decision):
        return reviewer.run("reviews", "decide", "Both", decision, "--all", "--yes").stderr

    assert "overrules" not in decide(first, "keep") + decide(first, "revoke")
    assert "overrules another reviewer on 1 item" in decide(second, "keep")

    assert "Revoke by Rita Example" in second.run("reviews", "items", "Both").stdout
    second.run("reviews", "export", "Both", file, "--delimiter", "comma")
    (row,) = csv.DictReader(file.read_text("utf-8-sig").splitlines())
    assert (row["decision"], row["decidedByName"]) == ("Keep", "Roman Example")
    assert row["otherDecisions"].startswith("Revoke by Rita Example at 20")
