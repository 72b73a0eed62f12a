"""A person's own access: seeing it, giving it up, and asking for more time."""

from tests.console.named_places import MARKUP, name_places
from tests.requests.steps import allow, ask, held
from tests.support.service import new_id


def in_project(project_id, **more):
    return {"scopeType": "Project", "projectId": project_id, **more}


def test_an_employee_sees_their_access_and_gives_it_up(service, company, tab):
    name_places(company)
    manager, employee, editor = company.manager, company.employee, company.editor
    page = tab(employee).open("/my-access")
    assert "You hold no access yet" in page.text

    soon, later = service.instant(days=3), service.instant(days=20)
    team = manager.post("/teams", {"name": "Launch"}).ok()["teamId"]
    in_group = {"roleId": editor, "scopeType": "ProjectGroup", "projectGroupId": company.group}
    manager.post("/team-grants", in_group | {"teamId": team, "expiresAt": later}, key=new_id()).ok()
    manager.post(f"/teams/{team}/members", {"userId": employee.id}).ok()
    manager.grant(employee, editor, **in_project(company.p1, expiresAt=soon)).ok()
    reader = company.add_role("reader", ["doc.read"])
    scheduled = in_project(company.p2, userId=employee.id, roleId=reader, startsAt=later)
    manager.post("/scheduled-grants", scheduled, key=new_id()).ok()
    allow(manager, reader).ok()
    ask(employee, reader, projectId=company.p1).ok()

    direct, from_team, waiting, starting, offer = page.open("/my-access").rows
    assert f"Editor {MARKUP}" in direct
    assert "3 days left" in direct
    assert "Team “ Launch ”" in from_team
    assert f"Reader {MARKUP} 4 hours" in waiting
    assert "Reader Quay" in starting
    assert "Reader Whole company 8 hours A manager of the place" in offer
    assert "Команда « Launch »" in tab(employee, "ru").open("/my-access").text

    page.follow("More time", within="Launch")
    assert "It ends for the whole team at once." in page.text
    page.open("/my-access").follow("More time", within=MARKUP)
    assert "Start with the person who gave it to you" in page.text

    page.open("/my-access").follow("Give up", within=MARKUP)
    form_address = page.address
    assert "Nothing is lost" in page.text
    assert "Launch" in page.text
    assert "comment" in page.press("Give up access", comment="x" * 501).errors
    assert "You have given up the access." in page.press("Give up access", comment="Done").text
    assert "You have given up the access." in page.send_again().text
    assert [each["scopeType"] for each in held(company, employee)] == ["ProjectGroup"]
    assert page.request("GET", form_address).title == "You do not hold this access"

    page.open("/my-access").follow("Give up", within="Launch")
    assert "Lost doc.edit" in page.text
    assert "You stay in the team" in page.text
    page.press("Give up access")
    assert held(company, employee) == []


def test_the_last_manager_is_told_why_they_cannot_give_up(company, tab):
    page = tab(company.manager).open("/my-access").follow("Give up")

    assert "The company would have no permanent manager left." in page.text
    assert not page.page.main("button")


def test_more_time_in_a_project_is_asked_for_under_its_groups_eligibility(service, company, tab):
    name_places(company)
    employee, end = company.employee, service.instant(days=3)
    company.manager.grant(employee, company.editor, **in_project(company.p2, expiresAt=end)).ok()
    offer = {"projectGroupId": company.group, "maxTerm": "P30D", "approval": "None"}
    allow(company.manager, company.editor, **offer).ok()

    page = tab(employee).open("/my-access").follow("More time")
    assert (page.title, page.value("place")) == ("Ask for more time", "Quay")
    assert "would add no time" in page.press("Continue", term="1d", comment="Not done").text
    assert "It starts at once" in page.press("Go back and edit").press("Continue", term="7d").text
    assert "7 days left A request" in page.press("Get access now").rows[0]
    assert len(held(company, employee)) == 1


def test_long_lists_of_ones_own_are_searched_and_paged(company, tab):
    for _ in range(26):
        project = company.add_project()
        company.manager.grant(company.employee, company.editor, **in_project(project)).ok()
    company.manager.grant(company.employee, company.add_role("reader", ["doc.read"])).ok()

    page = tab(company.employee).open("/my-access")
    assert len(page.rows) == 25
    assert [row.split()[0] for row in page.follow("Next page").rows] == ["Editor", "Reader"]
    assert len(page.press("Find", search="READ").rows) == 1
    page.open("/my-access", skip="many", status=400)
