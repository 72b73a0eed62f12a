"""The commands about teams, and what the others do with the assignments that teams give."""

import pytest

from tests.cli.tables import rows, saved
from tests.support.stack import eventually

END, LATER = "2040-01-10T00:00:00Z", "2040-01-17T00:00:00Z"


@pytest.fixture
def sales(named):
    """The team Sales is editor in Riverside until `END`. Anna and Boris have joined it since."""
    named.team("Sales")
    grant = ["--team", "Sales", "--role", "editor", "--project", "Riverside", "--until", END]
    named.team_grant = named.manager.ask("grant", *grant)
    named.anna, named.boris = named.hire("Anna"), named.hire("Boris")
    named.manager.run("teams", "add", "sales", "Anna", named.boris.email)
    return named


def test_a_team_is_made_filled_renamed_and_disbanded_by_name(company):
    manager, anna, _ = company.manager, company.hire("Anna"), company.hire("Boris")
    manager.run("teams", "create", "Sales", "--dry-run")
    assert manager.ask("teams", "list") == []
    manager.run("teams", "create", "Sales")
    assert 'Did you mean "Sales"?' in manager.run("teams", "add", "Sale", "Anna", status=1).stderr
    manager.run("teams", "add", "Sales", "Anna", "Nobody", status=1)
    assert manager.ask("teams", "members", "Sales") == []

    assert manager.run("teams", "add", "Sales", "Anna").stdout == "Added Anna to Sales.\n"
    again = manager.run("teams", "add", "Sales", "Anna", "Boris", anna.email).stdout
    assert again == "Anna is already in Sales.\nAdded Boris to Sales.\n"
    manager.run("teams", "rename", "Sales", "Deals")
    assert "Removed Boris from Deals" in manager.run("teams", "remove", "Deals", "Boris").stdout
    assert "Boris is not in Deals" in manager.run("teams", "remove", "Deals", "Boris").stdout
    assert [row[:3] for row in rows(manager.run("teams", "members", "Deals").stdout)] == [
        ["Anna", anna.email, "Active"]
    ]
    assert manager.ask("teams", "list", "--user", "Boris") == []
    assert "Deals" in manager.run("users", "show", "Anna").stdout
    changes = [row[2:4] for row in rows(manager.run("audit").stdout)[:3]]
    assert changes == [["Left team", "Deals"], ["Team renamed", "Deals"], ["Joined team", "Deals"]]

    assert "Anna" in manager.run("teams", "archive", "Deals", status=1).stdout
    manager.run("teams", "archive", "Deals", "--yes")
    new = manager.ask("teams", "create", "Deals")
    assert manager.ask("teams", "show", "Deals") == new | {"members": [], "grants": []}
    assert len(manager.ask("teams", "list", "--archived")) == 2


def test_answers_say_which_team_gave_access_and_an_export_does_not_make_it_direct(sales, tmp_path):
    manager, file = sales.manager, tmp_path / "access.csv"
    for question in (
        ["list", "--user", "Anna"],
        ["who", "doc.edit"],
        ["access", "--user", "Anna"],
        ["check", "doc.edit", "--user", "Anna", "--project", "Riverside"],
        ["audit", "--user", "Anna"],
    ):
        assert "team Sales" in manager.run(*question).stdout, question
    assert "Through" not in manager.run("list", "--user", manager.id).stdout

    for command in (["export", file], ["access", "--csv", file]):
        manager.run(*command, "--role", "editor")
        marks = {(row["throughTeam"], row["teamGrantId"]) for row in saved(file)}
        assert marks == {("Sales", sales.team_grant["teamGrantId"])}
        report = manager.ask("import", "assignments", file)
        assert (report["created"], report["skipped"]) == (0, 2)


def test_a_members_term_moves_only_with_the_teams_grant(sales):
    manager, anna = sales.manager, ["--user", "Anna", "--role", "editor"]
    assert "teams extend" in manager.run("extend", *anna, "--by", "1w", status=1).stderr
    again = ["grant", "--team", "Sales", "--role", "editor", "--project", "Riverside"]
    assert "teams extend" in manager.run(*again, status=1).stderr
    left = manager.run("extend", "--all", *anna, "--by", "1w")
    assert "a team's grant sets its end" in left.stderr

    direct = sales.grant(sales.anna, "editor", "--project", "Riverside", "--until", END)
    assert manager.ask("extend", *anna, "--by", "1d")["assignmentId"] == direct["assignmentId"]
    changed = manager.ask("extend", "--all", "--role", "editor", "--until", LATER, "--yes")
    assert [next(iter(each)) for each in changed] == ["assignmentId", "teamGrantId"]
    assert {each["expiresAt"] for each in changed} == {LATER}

    shorten = ["teams", "extend", "Sales", "--role", "Editor", "--until", END]
    assert "--shorten" in manager.run(*shorten, status=1).stderr
    assert manager.run(*shorten, "--shorten").stdout.startswith("Shortened")
    by_id = manager.ask("teams", "extend", sales.team_grant["teamGrantId"], "--permanent")
    assert by_id["expiresAt"] is None


def test_revoking_for_one_user_spares_the_team_and_for_a_place_ends_its_grant(sales):
    manager, anna = sales.manager, ["--user", "Anna", "--role", "editor"]
    sales.grant(sales.anna, "editor", "--project", "Riverside")
    twice = manager.run("revoke", *anna, status=1).stderr
    assert ("2 times" in twice, "team Sales" in twice) == (True, True)

    assert "They stay in the team" in manager.run("revoke", "--all", *anna, "--yes").stderr
    assert (len(sales.held_by(sales.anna)), len(sales.held_by(sales.boris))) == (0, 1)

    result = manager.run("revoke", "--all", "--project", "Riverside", typed="y\n")
    assert "Revoked 1 team grant." in result.stdout
    assert manager.ask("teams", "grants") == []
    denied = manager.run("check", "doc.edit", "--user", "Boris", "--project", "Riverside", status=1)
    assert ("through team Sales" in denied.stdout, "2040" in denied.stdout) == (True, False)


def test_cover_copies_a_role_once_and_for_the_longest_that_it_is_held(sales):
    sales.grant(sales.anna, "editor", "--project", "Riverside", "--until", "2040-01-05T00:00Z")
    sales.hire("Clara")
    [copy] = sales.manager.ask("grant", "--user", "Clara", "--like", "Anna", "--until", LATER)
    assert (copy["expiresAt"], copy["teamGrantId"]) == (END, None)


@pytest.mark.slow
def test_a_new_grant_lists_who_was_kept_out_and_its_revoke_can_be_waited_for(sales):
    manager = sales.manager
    for code in ("signer", "payer"):
        manager.run("roles", "create", code, "--name", code, "--permission", f"doc.{code}")
    manager.run("roles", "policy", "signer", "--add-conflict", "payer")
    sales.grant(sales.boris, "payer")
    both = ["--project", "Riverside", "--project", "Hilltop"]
    assert len(manager.ask("grant", "--team", "Sales", "--role", "signer", *both)) == 2

    listing = ["teams", "grants", "Sales", "--role", "signer"]
    eventually(lambda: all(each["keptOut"] for each in manager.ask(*listing)))
    shown = manager.run(*listing).stdout
    assert (shown.count("Boris"), shown.count("Anna"), "conflict" in shown) == (2, 0, True)

    revoke = ["teams", "revoke", "Sales", "--role", "signer"]
    assert "in 2 scopes" in manager.run(*revoke, status=1).stderr
    revoked = manager.ask(*revoke, "--project", "Hilltop", "--wait")
    assert (revoked["status"], revoked["delivery"]["settled"]) == ("Revoked", True)
    assert "Settled" in manager.run("teams", "remove", "Sales", "Anna", "--wait").stdout
    assert sales.held_by(sales.anna) == []
