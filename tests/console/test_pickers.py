"""The pickers, as they work without the script. The audit log's filters have three kinds."""

from tests.console.tab import words
from tests.support.service import new_id


def options(page):
    return [words(each) for each in page.page.select("[data-id], .matches label")]


def test_typed_text_picks_its_one_match_and_offers_several(company, tab):
    first = company.add_user(fullName="Anna Example", email="anna@example.com")
    second = company.add_user(fullName="Anna Example", email="second@example.com")
    oleg = company.add_user(fullName="Олег Ёлкин")
    page = tab(company.manager).open("/audit")

    page.press("Find", user="  олег ")
    assert (page.value("user"), page.value("user_id")) == ("Олег Ёлкин", oleg.id)

    # The text is changed, and the id of the last pick is still sent.
    page.press("Find", user="anna ex")
    assert page.errors == {"user": "Several match. Choose one, or type more of the name."}
    assert options(page) == ["Anna Example anna@example.com", "Anna Example second@example.com"]
    assert page.rows == []
    assert page.press("Find", user_pick=second.id).value("user_id") == second.id
    assert page.press("Find").value("user_id") == second.id
    assert page.press("Find", user="ANNA@example.com").value("user_id") == first.id

    assert page.press("Find", user="").value("user_id") == ""
    assert page.press("Find", user="nobody").errors["user"].startswith("Nothing matches")
    assert page.value("user") == "nobody"


def test_a_link_cannot_pick_what_is_not_there_or_show_another_name(service, company, tab):
    anna = company.add_user(fullName="Anna Example")
    page = tab(company.manager)

    for id_ in new_id(), service.add_company().manager.id, "not an id":
        assert page.open("/audit", user_id=id_).errors
        assert page.rows == []
    page.open("/audit", user_id=company.employee.id, user="Anna Example")
    assert page.value("user_id") == anna.id


def test_places_are_suggested_only_where_the_person_has_the_right(service, company, tab):
    other = company.add_project()
    for id_, type_, name, group in (
        (company.group, "ProjectGroup", "North", None),
        (company.p1, "Project", "North Park", company.group),
        (other, "Project", "South Park", None),
    ):
        scope = {"companyId": company.id, "type": type_, "name": name, "projectGroupId": group}
        service.admin.put(f"/admin/scopes/{id_}", scope).ok()
    whole, north = tab(company.manager), tab(company.add_manager(projectGroupId=company.group))
    park = "North Park Project · North"

    assert options(whole.open("/pick/places", text="PARK")) == [park, "South Park Project"]
    assert options(whole.open("/pick/places", text="whole", right="manage")) == ["Whole company"]
    assert options(north.open("/pick/places", right="manage")) == ["North Project group", park]
    inside = tab(company.employee).open("/pick/places", within=company.group)
    assert options(inside) == ["North Project group", park]


def test_only_a_filter_suggests_an_archived_role(company, tab):
    company.manager.post(f"/roles/{company.editor}/archive", {}).ok()
    page = tab(company.manager)

    assert options(page.open("/pick/roles", text="edit")) == []
    assert options(page.open("/pick/roles", text="edit", retired="yes")) == ["Editor editor"]
