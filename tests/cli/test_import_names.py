"""Files that name people, roles and projects, the catalog's import, and undoing an import."""

import re
from collections import Counter
from uuid import uuid4

import pytest

from pin_identity.cli.imports.kinds import KINDS
from pin_identity.sheets.text import fold
from tests.cli.reports import failures, totals

pytestmark = pytest.mark.slow


@pytest.fixture
def imported(admin, company):
    """The company, with chessboard's group and projects named by an administrator's import."""
    lines = [
        "id,name,type,group",
        f"{company.first},Корпус 1,Project,Север",
        f"{company.second},Корпус 2,Проект,север",
        f"{company.group},Север,Группа,",
    ]
    options = ["--company", company.id]
    assert admin.imports("scopes", *lines, options=[*options, "--dry-run"]) == totals(created=3)
    assert admin.imports("scopes", *lines, options=options) == totals(created=3)
    assert admin.imports("scopes", *lines, options=options) == totals(unchanged=3)
    return company


def places(company, user):
    return {
        held["scopeProjectId"] or held["scopeProjectGroupId"] or "company": held["expiresAt"]
        for held in company.held_by(user)
    }


@pytest.mark.parametrize("kind", KINDS)
def test_no_heading_stands_for_two_columns(kind):
    columns = KINDS[kind].layout.columns
    uses = Counter(fold(heading) for name in columns for heading in [name, *columns[name]])
    assert [heading for heading, count in uses.items() if count > 1] == []


def test_a_russian_file_grants_by_name(imported):
    user = imported.hire("Образцова Алёна")
    lines = [
        "Сотрудник;Роль;Тип области;Группа;Проект;Действует до;Статус",
        "образцова алена;Editor;;Север;Корпус 1;31 января 2040 г.;Действует",
        "Образцова Алёна;Editor;;Север;;01.01.0001 0:00:00;",
        "Образцова Алёна;Editor;Вся компания;;;31.12.3999;",
        "Образцова Алёна;Editor;;;Корпус 2;;Отозвана",
        "Образцова Алёна;Editor;;;Корпус 3;;",
        "Образцова Алёна;Editor;;;;;",
    ]
    report = imported.manager.imports(
        "assignments", *lines, options=["--timezone", "UTC"], status=1
    )
    assert (report["created"], report["skipped"]) == (3, 1)
    assert failures(report) == {6: "IDENTITY_SCOPE_RESOURCE_NOT_FOUND", 7: "ValidationError"}
    end = "2040-01-31T00:00:00Z"
    assert places(imported, user) == {imported.first: end, imported.group: None, "company": None}


def test_one_scope_column_takes_a_type_or_a_name_and_ids_win_over_names(imported):
    one, other = imported.hire(), imported.hire()
    rows = [f"{one.email},editor,{scope}" for scope in ("Organization", "Север", "Корпус 2")]
    assert imported.manager.imports("assignments", "user,role,scope", *rows) == totals(created=3)
    assert places(imported, one).keys() == {"company", imported.group, imported.second}

    header = "email,fullName,role,projectId,projectName,projectGroupName"
    row = f"{other.email},Old name,editor,{imported.first},Old name,Old name"
    assert imported.manager.imports("assignments", header, row) == totals(created=1)
    assert places(imported, other).keys() == {imported.first}


def test_a_name_that_fits_two_people_or_contradicts_the_address_grants_to_nobody(company):
    one, two = company.hire("Anna Sample"), company.hire("Anna Sample")
    lines = ["user,email,role", "Anna Sample,,editor", f"Boris Sample,{one.email},editor"]
    report = company.manager.imports(
        "assignments", *lines, f"Anna Sample,{two.email},editor", status=1
    )
    assert failures(report) == {2: "ValidationError", 3: "ValidationError"}
    assert (len(company.held_by(one)), len(company.held_by(two))) == (0, 1)


def test_a_grant_that_is_over_or_only_eligible_or_for_a_leaver_is_skipped(company):
    user = company.hire()
    says = ["Eligible,,,", "Revoked,,,", ",31.01.2020,,", ",,false,", ",,,31.01.2020"]
    lines = ["user,role,Assignment State,Дата отзыва,accountEnabled,Дата увольнения"]
    lines += [f"{user.email},editor,{cells}" for cells in says]
    assert company.manager.imports("assignments", *lines) == totals(skipped=5)
    assert company.held_by(user) == []

    company.manager.imports(
        "assignments", lines[0], f"{user.email},editor,,.  .,,2040-01-31 00:00Z"
    )
    assert places(company, user) == {"company": "2040-01-31T00:00:00Z"}


def test_a_placeholder_that_was_stored_as_a_real_end_still_matches_its_row(company):
    user = company.hire()
    company.manager.imports(
        "assignments", "user,role,expiresAt", f"{user.id},editor,3999-12-30 21:00Z"
    )
    lines = ["user,role,expiresAt", f"{user.id},editor,31.12.3999"]
    assert company.manager.imports("assignments", *lines) == totals(unchanged=1)


def test_errors_of_one_kind_are_summed_up_for_a_person_and_listed_in_json(company):
    user = company.hire()
    rows = [f"{user.email},editor,Nowhere"] * 100
    rows += [f"nobody{n}@example.com,editor,Nowhere" for n in range(100)]
    command = ["import", "assignments", company.manager.file("user,role,project", *rows)]
    shown = company.manager.run(*command, status=1).stdout.splitlines()
    assert shown[0].startswith('Lines 2, 3, 4 and 97 more: There is no project "Nowhere"')
    assert (len(shown), "And 95 more lines of this kind" in shown[-2]) == (8, True)
    assert len(company.manager.ask(*command, status=1)["failed"]) == 200


def test_a_dry_run_of_a_narrower_role_says_who_would_lose_what(company):
    user = company.hire_editor("Anna Sample")
    file = company.manager.file("Код;Название;Права", "editor;Editor;doc.read")
    command = ["import", "roles", file, "--update", "--dry-run"]
    [loss] = company.manager.ask(*command)["losses"]
    assert (loss["line"], loss["userId"], loss["permissions"]) == (2, user.id, ["doc.edit"])
    assert "Anna Sample would lose doc.edit" in company.manager.run(*command).stdout
    assert company.manager.ask("check", "doc.edit", "--user", user.id)["allowed"]


def test_where_chessboard_owns_the_projects_nobody_adds_one_without_its_id(admin, company):
    for person in (admin, company.manager):
        options = ["--company", company.id]
        report = person.imports("scopes", "project", "Корпус 9", options=options, status=1)
        assert failures(report) == {2: "FORBIDDEN"}
    assert company.call("GET", "/scopes")["items"] == []


def test_naming_a_project_that_the_catalog_learnt_from_a_grant_needs_no_update(admin, company):
    company.manager.run(
        "grant", "--user", company.hire().id, "--role", "editor", "--project", company.first
    )
    lines = ["projectId,project,projectGroupId,group", f"{company.first},One,{company.group},North"]
    assert admin.imports("scopes", *lines, options=["--company", company.id]) == totals(created=1)
    assert {scope["name"] for scope in company.call("GET", "/scopes")["items"]} == {"One", "North"}


def test_a_company_may_be_given_by_name(admin, company):
    name = f"Sample {uuid4()}"
    lines = ["id,Название,Тип", f"{company.id},{name},Застройщик"]
    assert admin.imports("companies", *lines, options=["--update"]) == totals(updated=1)
    lines = ["company,email,fullName", f"{name},new@example.com,New"]
    assert admin.imports("users", *lines) == totals(created=1)
    assert company.manager.imports("users", *lines) == totals(unchanged=1)


def test_undo_revokes_what_that_import_granted_and_nothing_else(imported):
    manager, earlier, later = imported.manager, imported.hire_editor(), imported.hire()
    rows = [f"{earlier.email},editor,Organization", f"{later.email},editor,Корпус 1"]
    shown = manager.run("import", "assignments", manager.file("user,role,scope", *rows)).stdout
    undo = re.search(r"pin-identity (undo \S+)$", shown)[1].split()
    manager.imports("assignments", "user,role,scope", f"{later.email},editor,Корпус 2")

    assert "Корпус 1" in manager.run(*undo, "--dry-run").stdout
    assert "--yes" in manager.run(*undo, status=1).stderr
    assert len(imported.held_by(later)) == 2
    [revoked] = manager.ask(*undo, "--yes")
    assert (revoked["scopeProjectId"], revoked["status"]) == (imported.first, "Revoked")
    assert manager.ask(*undo, "--yes") == []
    assert (places(imported, earlier), places(imported, later)) == (
        {"company": None},
        {imported.second: None},
    )


def test_undo_takes_each_run_of_an_import_and_leaves_the_users_that_it_added(admin, company):
    lines = ["email,fullName,role", "one@example.com,One,editor", "two@example.com,Two,editor"]
    runs = [company.manager.imports("users", *lines[:end])["importId"] for end in (2, 3)]
    assert (
        "granted nothing" in admin.run("undo", *runs, "20200131-aaaaaa", "--yes", status=1).stderr
    )
    admin.run("undo", "last", status=2)
    assert "Two" in company.manager.run("audit", "--import", runs[1]).stdout

    assert "Only grants and new memberships are undone" in admin.run("undo", *runs, "--yes").stderr
    assert company.manager.ask("list", "--role", "editor") == []
    assert len(company.users()) == 3
