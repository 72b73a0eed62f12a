"""An import never edits an Archived user, and never gives their address to anyone else.

The API lets a new user take such an address, so these tests show that no write is even sent.
"""

from uuid import uuid4

import pytest

from tests.cli.proxy import serving
from tests.cli.reports import failures, totals

pytestmark = pytest.mark.slow

NINA = "nina@example.com"
HEADER = "userId,email,fullName,status,role"


def archive(company, user):
    company.call("PATCH", f"/companies/my/users/{user.id}", {"status": "Archived"})


@pytest.fixture
def leaver(company):
    user = company.hire("Nina", NINA)
    archive(company, user)
    return user


@pytest.fixture(params=[[], ["--update"]], ids=["add", "update"])
def import_users(request, company, watched):
    """Import rows through the proxy, with and without --update."""

    def run(person, *rows, header=HEADER, status=1):
        options = ["--company", company.id, *request.param]
        return person.imports(
            "users", header, *rows, options=options, PIN_API_URL=watched.url, status=status
        )

    run.updates = bool(request.param)
    return run


def test_a_row_that_would_change_an_archived_user_fails(
    admin, company, leaver, import_users, watched
):
    before = company.users()
    code = "IDENTITY_USER_INVALID_STATUS_TRANSITION" if import_users.updates else "IMPORT_DIFFERS"
    rows = [
        f",{NINA},Another,,",
        f",{NINA};,Another,,editor",
        f",{NINA},Nina,Active,",
        f",{NINA},Another,Archived,",
        f"{leaver.id},,Another,,",
        f"{leaver.id},another@example.com,Nina,Archived,",
    ]
    for person in (admin, company.manager):
        report = import_users(person, *rows)
        assert failures(report) == dict.fromkeys(range(2, 8), code)
        for failure in report["failed"]:
            assert f"{leaver.id} is Archived" in failure["detail"]
            assert "--update" not in failure["detail"]
    assert (watched.writes(), company.users()) == ([], before)


def test_a_row_cannot_give_an_archived_user_a_role(company, leaver, import_users, watched):
    report = import_users(company.manager, f"{NINA},Nina,editor", header="email,fullName,role")
    assert failures(report) == {2: "IDENTITY_USER_INVALID_STATUS_TRANSITION"}
    assert watched.writes() == []


def test_a_row_that_matches_an_archived_user_is_unchanged(admin, leaver, import_users, watched):
    for row in (f",{NINA},Nina,Archived,", f",<{NINA}>,Nina,,", f"{leaver.id},{NINA},Nina,,"):
        assert import_users(admin, row, status=0)["unchanged"] == 1
    assert watched.writes() == []


@pytest.mark.parametrize("stored", [NINA, "ni\u200bna@example.com;"])
def test_a_row_with_a_new_id_cannot_take_an_archived_users_address(
    admin, leaver, store_address, import_users, watched, stored
):
    store_address(leaver, stored)
    for row in (f"{uuid4()},{NINA},Nina,,", f"{uuid4()},{NINA};,Another,Active,editor"):
        report = import_users(admin, row)
        assert failures(report) == {2: "IDENTITY_USER_ALREADY_EXISTS"}
        assert f"{leaver.id}, who is Archived" in report["failed"][0]["detail"]
    assert watched.writes() == []


def test_a_file_cannot_archive_a_user_and_pass_their_address_on(admin, company, watched):
    nina = company.hire("Nina", NINA)
    report = admin.imports(
        "users",
        HEADER,
        f"{nina.id},,Nina,Archived,",
        f"{uuid4()},{NINA},Another,,",
        options=["--update", "--company", company.id],
        PIN_API_URL=watched.url,
        status=1,
    )
    assert (report["updated"], failures(report)) == (1, {3: "IDENTITY_USER_ALREADY_EXISTS"})
    assert [write.url.path for write in watched.writes()] == [f"/api/v1/admin/users/{nina.id}"]


def test_an_old_row_with_the_leavers_id_touches_neither_once_the_address_has_passed_on(
    admin, company, leaver, store_address, import_users, watched
):
    store_address(leaver, None)
    successor = company.hire("Successor", NINA)
    before = company.users()
    for person in (admin, company.manager):
        report = import_users(
            person,
            f"{leaver.id},{NINA},Nina,Active,editor",
            f"{leaver.id},{NINA},Nina,Archived,",
            f"{successor.id},{NINA},Successor,,",
        )
        assert (list(failures(report)), report["unchanged"]) == ([2, 3], 1)
        assert f"{leaver.id} is Archived" in report["failed"][1]["detail"]

    lines = ["userId,email,role", f"{leaver.id},{NINA},editor"]
    report = company.manager.imports("assignments", *lines, PIN_API_URL=watched.url, status=1)
    assert "more than one user" in report["failed"][0]["detail"]
    assert (watched.writes(), company.users()) == ([], before)


def test_a_user_who_is_archived_while_their_row_waits_is_not_edited(stack, admin, company):
    nina = company.hire("Nina", NINA)

    def archive_after_the_look_up(request, forward):
        reply = forward()
        if request.url.path.endswith("/users"):
            archive(company, nina)
        return reply

    with serving(archive_after_the_look_up, stack.info["apiUrl"]) as (url, _):
        report = admin.imports(
            "users",
            "email,fullName",
            f"{NINA},Another",
            options=["--update", "--company", company.id],
            PIN_API_URL=url,
            status=1,
        )
    assert failures(report) == {2: "IDENTITY_USER_INVALID_STATUS_TRANSITION"}
    assert company.users()[NINA]["fullName"] == "Nina"


def test_an_import_can_archive_a_user_and_a_rerun_changes_nothing(admin, company):
    lines = ["email,fullName,status", f"{company.hire('Nina').email},Nina Sample,Archived"]
    update = ["--update", "--company", company.id]
    assert admin.imports("users", *lines, options=update) == totals(updated=1)
    assert admin.imports("users", *lines, options=update) == totals(updated=0, unchanged=1)
