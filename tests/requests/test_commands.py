"""The commands `eligibilities`, `requests` and `release`, by name, against the local stack."""

import pytest

from tests.cli.conftest import Company


@pytest.fixture
def company(stack, tmp_path):
    company = Company(stack, tmp_path)
    company.name_scopes()
    return company


def words(text):
    """A command line in which `_` stands for a space inside an argument."""
    return [word.replace("_", " ") for word in text.split()]


def shown(person, line, **settings):
    return " ".join(person.run(*words(line), **settings).output.split())


@pytest.mark.slow
def test_people_with_no_rights_ask_approve_and_release_by_name(company):
    anna, boris = company.hire("Anna Example"), company.hire("Boris Example")
    team = company.call("POST", "/teams", {"name": "On call"})
    company.call("POST", f"/teams/{team['teamId']}/members", {"userId": anna.id})
    allow = "eligibilities create --team On_call --role Editor --group North --max-term 8h"
    assert "For team On call Role Editor Where group North At most 8h Approval Boris Example," in (
        shown(company.manager, f"{allow} --approver Boris_Example")
    )
    assert "team On call Editor group North 8h" in shown(anna, "eligibilities list --mine")

    ask = "requests create --role editor --comment For_the_launch --project"
    assert "at most PT8H" in shown(anna, f"{ask} Riverside --for 1d", status=1)
    assert shown(anna, f"{ask} Riverside --for 4h --dry-run").startswith("Would be Pending")
    for project in ("Riverside", "Hilltop"):
        assert shown(anna, f"{ask} {project} --for 4h").startswith("Pending User Anna Example")
    assert "Anna Example Editor Riverside 4h" in shown(boris, "requests list --to-decide")

    approve = "requests approve --user anna_example --for 90m"
    assert "2 Pending requests match" in shown(boris, approve, status=1)
    assert "The approver gave less" in shown(boris, f"{approve} --project Riverside")
    assert shown(anna, "requests cancel --role editor").startswith("Cancelled")
    mine = anna.ask("requests", "list", "--mine")
    assert [each["status"] for each in mine] == ["Approved", "Cancelled"]
    assert "Given until" in shown(anna, f"requests show {mine[0]['requestId']}")

    assert "no assignment" in shown(anna, "release --role editor --project Hilltop", status=1)
    assert shown(anna, "release --role editor") == "Released Role Editor Where Riverside"
    assert company.held_by(anna) == []


def test_a_manager_denies_adopts_and_revokes_by_name(company):
    anna, deputy = company.hire("Anna Example"), company.hire("Dana Example")
    management = company.grant(deputy, "developer-manager")
    shown(deputy, "eligibilities create --everyone --role editor --max-term 2w --for 30d")
    shown(anna, "requests create --role editor --for 1w --comment Cover")
    denied = shown(company.manager, f"requests deny --user {anna.email} --comment Not_now")
    assert denied.startswith("Denied")
    assert "Answer Not now" in denied

    company.manager.run("revoke", management["assignmentId"])
    assert "Sponsor lapsed" in shown(company.manager, "eligibilities list --sponsor Dana_Example")
    adopted = company.manager.ask(*words("eligibilities adopt --everyone --role editor"))
    assert (adopted["sponsorUserId"], adopted["maxTerm"]) == (company.manager.id, "P14D")
    revoke = "eligibilities revoke --everyone --role editor"
    assert shown(company.manager, revoke).startswith("Revoked For everyone")
    assert "no such Active eligibility" in shown(company.manager, revoke, status=1)


def test_options_that_are_missing_or_contradict_each_other_are_usage_errors(company):
    allow = "eligibilities create --role editor --max-term 8h"
    for line, cause in (
        (allow, "exactly one of"),
        (f"{allow} --everyone --no-approval --approver Anna", "only one of"),
        ("eligibilities revoke --role editor", "give its id"),
        ("requests create --role editor --comment Cover --for 4", "length of time"),
        ("requests approve --role editor", "give its id, or --user"),
        ("requests list --to-decide --status denied", "only pending"),
        ("release", "give its id, or --role"),
    ):
        assert cause in shown(company.manager, line, status=2), line
