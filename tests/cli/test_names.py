"""Options take names. An id, a code or an address wins, and a shared name is an error."""

from uuid import uuid4

import pytest

from pin_identity.cli.catalog import Catalog
from pin_identity.cli.names import fold_name, search_text
from pin_identity.cli.session import signed_in
from pin_identity.client.errors import Refused
from pin_identity.client.replies import Scope, parse
from pin_identity.domain.scopes import ScopeType
from tests.cli.proxy import serving
from tests.cli.tables import rows


def scope(name, group=None, type="Project", deleted=False):
    ids = {"scopeId": uuid4(), "companyId": uuid4(), "projectGroupId": group and group.scope_id}
    return parse(Scope, ids | {"type": type, "name": name, "deleted": deleted})


NORTH, SOUTH = scope("North", type="ProjectGroup"), scope("South/East", type="ProjectGroup")


def project_named(name, *scopes, group=None):
    return Catalog([NORTH, SOUTH, *scopes]).named(name, ScopeType.PROJECT, group)


@pytest.mark.parametrize(
    "spelling", ["алёна  ЙОРК", "Алена\u00a0Йорк", "Але\u0308на И\u0306орк", "\u200eАлёна Йорк "]
)
def test_case_spacing_and_the_dots_over_a_letter_do_not_count(spelling):
    assert fold_name(spelling) == fold_name("Алёна Йорк")
    assert search_text("Алёна Йорк") in spelling.lower()


def test_a_path_or_a_group_tells_apart_projects_with_one_name():
    one, other = scope("Tower", NORTH), scope("Tower", SOUTH)
    with pytest.raises(Refused, match='2 projects: "North/Tower"; "South/East/Tower"'):
        project_named("tower", one, other)
    assert project_named("north / tower", one, other) is one
    assert project_named("South/East/Tower", one, other) is other
    assert project_named("Tower", one, other, group=SOUTH.scope_id) is other
    assert Catalog([NORTH, SOUTH, one, other]).label(one.scope_id) == "North/Tower"


def test_namesakes_in_one_group_are_listed_by_id():
    one, other = scope("Tower", NORTH), scope("Tower", NORTH)
    with pytest.raises(Refused, match=f"{one.scope_id}.*{other.scope_id}"):
        project_named("North/Tower", one, other)


def test_a_name_with_a_slash_wins_over_a_path_and_a_live_project_over_a_deleted_one():
    in_north, slashed, gone = (
        scope("Tower", NORTH),
        scope("North/Tower"),
        scope("Tower", deleted=True),
    )
    assert project_named("North/Tower", in_north, slashed) is slashed
    assert project_named("Tower", gone, in_north) is in_north
    assert project_named("Tower", gone) is gone
    assert project_named("Tow", in_north) is project_named("North", in_north) is None


def test_a_grant_takes_and_shows_names(admin, named):
    user = named.hire("Алёна Петрова")
    named.call("POST", "/roles", {"code": "lead", "name": "Sales lead", "permissions": ["a.b"]})
    which = ["--user", "алена  петрова", "--role", "SALES LEAD", "--project", "riverside"]
    shown = named.manager.run("grant", *which, "--company", "c").stdout
    assert " ".join(shown.split()) == (
        "Granted User Алёна Петрова Role Sales lead Where Riverside Ends never"
    )
    [held] = named.held_by(user)
    assert (held["roleCode"], held["scopeProjectId"]) == ("lead", named.first)

    unique = f"Company {named.id[:8]}"
    admin.imports(
        "companies", "id,name,type", f"{named.id},{unique},Developer", options=["--update"]
    )
    assert admin.ask("list", "--company", unique.upper(), "--project", "Riverside") == [held]
    assert "Name it with --company" in admin.run("list", "--project", "Riverside", status=1).stderr


def test_a_code_wins_over_a_name_and_a_shared_name_lists_the_codes(company):
    for code, name in (("one", "editor"), ("two", "Same"), ("three", "same")):
        company.call("POST", "/roles", {"code": code, "name": name, "permissions": ["a.b"]})
    grant = ["grant", "--user", company.manager.id, "--dry-run", "--role"]
    assert company.manager.ask(*grant, "editor")["roleCode"] == "editor"
    assert "2 roles: two; three" in company.manager.run(*grant, "Same", status=1).stderr


def test_a_shared_name_is_an_error_but_an_archived_namesake_is_passed_over_to_give_access(company):
    manager, one, other = company.manager, company.hire("Пётр Ким"), company.hire("Петр Ким")
    grant = ["grant", "--user", "Пётр Ким", "--role", "editor"]
    complaint = manager.run(*grant, status=1).stderr
    assert f"{one.email} (Active); {other.email} (Active)" in complaint

    manager.run("users", "archive", one.email, "--yes")
    assert manager.ask(*grant)["userId"] == other.id
    # Repeating an offboarding by name must not reach the namesake who is still there.
    for command in (["users", "archive", "Пётр Ким", "--yes"], ["access", "--user", "Пётр Ким"]):
        assert f"{one.email} (Archived)" in manager.run(*command, status=1).stderr


def test_an_unknown_name_gets_close_ones(named):
    named.hire("Nina Orlova")

    def complaint(*filters):
        return named.manager.run("list", *filters, status=1).stderr

    assert 'Did you mean "Nina Orlova"?' in complaint("--user", "Nina Orlowa")
    assert 'Did you mean "Nina Orlova"?' in complaint("--user", "Orlova Nina")
    assert 'Did you mean "Riverside"?' in complaint("--project", "Riversde")
    assert "the name of a group" in complaint("--project", "North")


def test_namesakes_in_a_table_are_told_apart(company):
    people = [company.hire_editor("Nina"), company.hire_editor("Nina")]
    table = rows(company.manager.run("list", "--role", "editor").stdout)
    assert [row[0] for row in table] == [f"Nina ({person.email})" for person in people]


def test_any_number_of_look_ups_by_name_reads_each_list_once(stack, named, monkeypatch):
    nina = named.hire("Nina Orlova")
    with serving(lambda _, forward: forward(), stack.info["apiUrl"]) as (url, seen):
        monkeypatch.setenv("PIN_API_URL", url)
        monkeypatch.setenv("PIN_TOKEN", named.manager.environment["PIN_TOKEN"])
        with signed_in(None) as directory:
            company = directory.one_company()
            for _ in range(100):
                assert str(directory.users.locate("nina orlova", company)[1]) == nina.id
                assert (
                    str(directory.scope_id("Hilltop", ScopeType.PROJECT, company)) == named.second
                )
    # Signing in, ten searches, the users and the catalog.
    assert len(seen) == 13
