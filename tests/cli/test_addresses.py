"""An e-mail address means one person, however it was pasted and however it is stored."""

import json
from functools import partial
from uuid import uuid4

import pytest

from tests.cli.reports import failures, totals

pytestmark = pytest.mark.slow

NINA = "nina@example.com"
PASTED = [f"{NINA};", f"Nina <{NINA}>", f"mailto:{NINA}", "NI\u200bNA@example.com"]
STORED_BY_0_1 = [f"{NINA};", f"{NINA}\u200b", "ni\u200bna@example.com"]


def test_the_user_option_takes_a_pasted_address(company):
    manager, nina = company.manager, company.hire(email=NINA)
    for pasted in PASTED:
        which = ["--user", pasted, "--role", "editor"]
        assert manager.ask("grant", *which)["userId"] == nina.id
        assert manager.ask("check", "doc.edit", "--user", pasted)["allowed"]
        assert manager.ask("revoke", *which)["userId"] == nina.id


@pytest.mark.parametrize("stored", STORED_BY_0_1)
def test_an_address_that_was_stored_as_pasted_is_found_and_not_rewritten(
    admin, company, store_address, watched, stored
):
    nina = store_address(company.hire("Nina"), stored)
    granted = company.manager.ask("grant", "--user", NINA, "--role", "editor")
    assert granted["userId"] == nina.id

    update = {"options": ["--update", "--company", company.id], "PIN_API_URL": watched.url}
    for lines in (
        ["email,fullName", f"{NINA},Nina"],
        ["id,email,fullName", f"{nina.id},{NINA},Nina"],
    ):
        assert admin.imports("users", *lines, **update) == totals(updated=0, unchanged=1)
    assert watched.writes() == []


@pytest.mark.parametrize("importer", ["manager", "administrator"])
def test_a_pasted_address_makes_no_second_user_beside_a_blocked_one(admin, company, importer):
    person = admin if importer == "administrator" else company.manager
    nina = company.hire("Nina", NINA)
    company.call("PATCH", f"/companies/my/users/{nina.id}", {"status": "Blocked"})
    before = company.users()
    for pasted in PASTED:
        report = person.imports(
            "users", "email,fullName", f"{pasted},Nina", options=["--company", company.id]
        )
        assert report == totals(unchanged=1)
    assert company.users() == before


@pytest.mark.parametrize("stored", STORED_BY_0_1)
def test_a_row_with_another_id_cannot_take_a_users_address(
    admin, company, store_address, watched, stored
):
    store_address(company.hire(), stored)
    for user_id in (uuid4(), company.hire().id):
        report = admin.imports(
            "users",
            "userId,email,fullName",
            f"{user_id},{NINA},Nina",
            options=["--update", "--company", company.id],
            PIN_API_URL=watched.url,
            status=1,
        )
        assert failures(report) == {2: "IDENTITY_USER_ALREADY_EXISTS"}
    assert watched.writes() == []


def test_rows_with_one_address_in_several_forms_make_one_user_with_the_clean_form(company):
    lines = ["email,fullName", *(f"{pasted},Nina" for pasted in PASTED), f"{NINA},Another"]
    report = company.manager.imports("users", *lines, status=1)
    assert (report["created"], report["unchanged"]) == (1, 3)
    assert failures(report) == {6: "IMPORT_DIFFERS"}
    assert company.users().keys() == {company.manager.email, NINA}


def test_a_cell_that_is_not_one_address_fails_its_row(company):
    lines = ["email,fullName", f"{NINA};old,Nina", "smtp:ivan@example.com,Ivan", "a@corp.local,A"]
    report = company.manager.imports("users", *lines, status=1)
    assert failures(report) == {2: "ValidationError", 3: "ValidationError"}
    assert "must be one e-mail address" in report["failed"][0]["detail"]
    assert company.users().keys() == {company.manager.email, "a@corp.local"}


def test_a_stored_address_that_would_now_be_refused_still_names_its_user(company, store_address):
    nina = store_address(company.hire("Nina"), f"smtp:{NINA}")
    lines = ["email,fullName,role", f"{nina.email},Nina,editor"]
    assert company.manager.imports("users", *lines) == totals(created=1)
    assert len(company.held_by(nina)) == 1


def test_an_assignments_file_takes_pasted_addresses_in_its_first_rows_and_its_last(company):
    nina = company.hire(email=NINA)
    rows = [f"{nina.id},{address},editor" for address in [NINA] * 10 + PASTED]
    # The first rows are looked up one by one, and the later ones in the whole list of users.
    imports = partial(company.manager.imports, "assignments", "userId,email,role")
    assert imports(*rows) == totals(created=1, unchanged=13)
    assert imports(*reversed(rows)) == totals(unchanged=14)


@pytest.mark.parametrize("second_address", STORED_BY_0_1)
def test_of_two_users_with_one_address_an_exact_match_wins_or_both_are_listed(
    company, store_address, second_address
):
    manager, first = company.manager, company.hire(email=NINA)
    second = store_address(company.hire(), second_address)
    grant = ["grant", "--role", "editor", "--dry-run", "--user"]
    assert manager.ask(*grant, NINA)["userId"] == first.id
    assert manager.ask(*grant, NINA.upper())["userId"] == first.id
    assert manager.ask(*grant, second_address)["userId"] == second.id

    complaint = manager.run(*grant, f"<{NINA}>", status=1).stderr
    report = manager.imports("users", "email,fullName", f"<{NINA}>,Nina", status=1)
    assert failures(report) == {2: "ValidationError"}
    for message in (complaint, report["failed"][0]["detail"]):
        assert first.id in message
        assert f"{second.id} ({second_address!r}, Active)" in message


def test_one_file_can_keep_one_of_two_users_with_one_address_and_block_the_other(
    company, store_address, watched
):
    company.hire("Nina", NINA)
    second = store_address(company.hire("Nina"), f"{NINA};")
    lines = ["email,fullName,status", f"{NINA},Nina,Active", f"{second.email},Nina,Blocked"]
    report = company.manager.imports("users", *lines, options=["--update"], PIN_API_URL=watched.url)
    assert report == totals(unchanged=1, updated=1)
    [write] = watched.writes()
    assert write.url.path.endswith(second.id)
    assert json.loads(write.content) == {"status": "Blocked"}


def test_a_pasted_address_that_is_in_two_companies_needs_the_company(admin, company, other_company):
    user = company.hire()
    other_company.hire(email=user.email)
    which = ["grant", "--user", f"{user.email};", "--role", "editor"]
    assert "in 2 companies" in admin.run(*which, status=1).stderr
    assert admin.ask(*which, "--company", company.id)["userId"] == user.id
