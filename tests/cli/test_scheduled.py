"""Grants that start later, and blocks with a date."""

import json
import re
from datetime import UTC, datetime, timedelta

import pytest

from tests.cli.proxy import serving
from tests.cli.tables import rows
from tests.support.stack import eventually

UTC_ZONE = ["--timezone", "UTC"]


def ahead(**span):
    instant = datetime.now(UTC).replace(microsecond=0) + timedelta(**span)
    return instant.isoformat().replace("+00:00", "Z")


def term(grant):
    return tuple(
        grant[end] and datetime.fromisoformat(grant[end]) for end in ("startsAt", "expiresAt")
    )


def test_a_term_counts_from_its_start_and_gives_nothing_until_then(named):
    manager, anna = named.manager, named.hire("Anna")
    grant = ["grant", "--user", "Anna", "--role", "editor", "--project", "Riverside", *UTC_ZONE]
    later = [*grant, "--from", ahead(days=30)]
    assert manager.run(*later, "--dry-run").stdout.startswith("Would schedule")

    start, end = term(manager.ask(*later, "--until", "friday 23:59:59.9", "--dry-run"))
    assert (end.weekday(), timedelta(0) < end - start < timedelta(days=7)) == (4, True)
    start, end = term(manager.ask(*later, "--for", "8h"))
    assert (end - start, named.held_by(anna)) == (timedelta(hours=8), [])

    [listed] = rows(manager.run("scheduled", "list").stdout)
    assert listed[:3] + listed[5:] == ["Anna", "Editor", "Riverside", "Сотрудник"]
    check = ["check", "doc.edit", "--user", "Anna", "--project"]
    assert "is scheduled to give it" in manager.run(*check, "Riverside", status=1).stdout
    assert "scheduled" not in manager.run(*check, "Hilltop", status=1).stdout
    assert "To come: 1 scheduled grant" in manager.run("users", "show", "Anna").stdout
    logged = rows(manager.run("audit", "--user", "Anna").stdout)[0]
    assert logged[2:6] == ["Scheduled", "Anna", "Editor", "Riverside"]
    assert re.fullmatch("from .*; until .*", logged[6])


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--user", "A", "--from", "2020-01-01T00:00Z"], "passed"),
        (["--user", "A", "--from", "2035-01-02T00:00Z", "--until", "2035-01-01T00:00Z"], "later"),
        (["--user", "A", "--from", "monday"], "zone"),
        (["--team", "T", "--from", "2035-01-02T00:00Z"], "scheduled"),
        (["--team", "T", "--user", "A"], "only one"),
        (["--team", "T", "--like", "A", "--for", "1d"], "copies"),
        ([], "--team"),
    ],
)
def test_a_grant_that_cannot_be_meant_is_wrong_usage(admin, options, complaint):
    assert complaint in admin.run("grant", "--role", "editor", *options, status=2).stderr


def test_cover_that_starts_later_copies_only_what_lasts_until_then(named):
    away, _ = named.hire_editor("Anna"), named.hire("Boris")
    start, sooner = ahead(days=10), ahead(days=12)
    named.grant(away, "editor", "--project", "Riverside", "--until", ahead(days=5))
    named.grant(away, "editor", "--project", "Hilltop", "--until", sooner)

    like = ["grant", "--user", "Boris", "--like", "Anna", "--from", start, "--for", "1w"]
    copies = {each["scopeProjectId"]: term(each) for each in named.manager.ask(*like)}

    begins = datetime.fromisoformat(start)
    assert copies == {
        None: (begins, begins + timedelta(weeks=1)),
        named.second: (begins, datetime.fromisoformat(sooner)),
    }


def test_one_is_cancelled_by_name_and_a_leavers_are_adopted_together(named):
    manager, deputy, anna = named.manager, named.hire("Deputy"), named.hire("Anna")
    named.grant(deputy, "developer-manager")
    which = ["--user", "Anna", "--role", "editor"]
    both = ["--project", "Riverside", "--project", "Hilltop"]
    assert "Made 2 scheduled" in deputy.run("grant", *which, *both, "--from", ahead(days=3)).stdout
    named.grant(anna, "editor", "--from", ahead(days=3))

    manager.run("scheduled", "adopt", "--all", "--sponsor", "Deputy", status=1)
    assert len(manager.ask("scheduled", "adopt", "--all", "--sponsor", "Deputy", "--yes")) == 2
    assert {each["sponsorUserId"] for each in named.waiting()} == {manager.id}

    assert "3 scheduled grants match" in manager.run("scheduled", "cancel", *which, status=1).stderr
    cancelled = manager.ask("scheduled", "cancel", *which, "--project", "Hilltop")
    assert (cancelled["status"], len(named.waiting())) == ("Cancelled", 2)
    manager.run("scheduled", "cancel", cancelled["scheduledGrantId"], status=1)
    manager.run("scheduled", "cancel", "--all", status=2)
    assert "Archiving cancels 2" in manager.run("users", "offboard", "Anna", "--yes").stdout
    gone = manager.run("scheduled", "list", "--status", "cancelled").stdout
    assert gone.count("Cancelled: the user was archived") == 2


def test_revoking_all_cancels_what_matches_and_revoking_one_says_what_is_to_come(named):
    manager, anna, boris = named.manager, named.hire_editor("Anna"), named.hire_editor("Boris")
    for person in (anna, boris):
        named.grant(person, "editor", "--from", ahead(days=3))
    assert "gives it again" in manager.run("revoke", boris.assignment).stderr

    shown = manager.run("revoke", "--all", "--user", "Anna", typed="n\n", status=1)
    assert "To cancel: 1 scheduled grant" in shown.stdout
    assert "Revoke 1 assignment, and cancel 1 scheduled grant?" in shown.stderr
    assert len(named.waiting()) == 2

    ended = manager.ask("revoke", "--all", "--user", "Anna", "--yes")
    assert [each["status"] for each in ended] == ["Cancelled", "Revoked"]
    assert [each["userId"] for each in named.waiting()] == [boris.id]


@pytest.mark.slow
def test_a_grant_that_starts_while_the_question_waits_is_revoked(stack, company):
    anna = company.hire("Anna")

    def starting_first(request, forward):
        if request.url.path.endswith("/cancel") and "dryRun" not in request.url.params:
            eventually(lambda: company.held_by(anna))
        return forward()

    with serving(starting_first, stack.info["apiUrl"]) as (url, seen):
        company.grant(anna, "editor", "--from", ahead(seconds=5))
        result = company.manager.run(
            "revoke", "--all", "--user", anna.id, "--yes", "--json", PIN_API_URL=url
        )
    assert any(request.url.path.endswith("/cancel") for request in seen)
    assert [each["status"] for each in json.loads(result.stdout)] == ["Revoked"]
    assert company.held_by(anna) == []


def test_a_block_with_a_date_takes_nothing_yet_and_can_be_called_off(company):
    manager, anna, day = company.manager, company.hire_editor("Anna"), ahead(days=9)
    block = ["users", "block", "Anna"]
    manager.run(*block, "--at", "2020-01-01T00:00Z", status=2)
    manager.run(*block, "--at", day, "--wait", status=2)
    assert "would be blocked" in manager.run(*block, "--at", day, "--dry-run").stdout
    assert "No block is set" in manager.run(*block, "--cancel").stdout

    leaver = manager.ask(*block, "--at", day)
    assert (leaver["status"], leaver["blockAt"]) == ("Active", day)
    anna.run("check", "doc.edit")
    assert day[:10] in manager.run("users", "list", *UTC_ZONE).stdout
    assert "Blocked from" in manager.run("users", "show", "Anna").stdout

    assert manager.ask(*block, "--cancel")["blockAt"] is None
    latest = [row[-1] for row in rows(manager.run("audit", "--user", "Anna").stdout)[:2]]
    assert (latest[0], latest[1][:16]) == ("no longer has a leaving date", "to be blocked on")


def test_revoking_all_says_which_were_revoked_and_which_cancelled(company):
    anna = company.hire_editor()
    company.grant(anna, "editor", "--project", company.first, "--from", ahead(days=3))
    said = company.manager.run("revoke", "--all", "--user", anna.id, "--yes").stdout
    assert "Revoked 1 assignment, and cancelled 1 scheduled grant." in said
