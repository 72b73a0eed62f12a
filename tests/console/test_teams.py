from tests.policies.steps import set_policy
from tests.scim.provider import Provider
from tests.service.steps import finish_fan_out, listed
from tests.teams.steps import edits, grant, holders_of, new_team

MARKUP = "<b>North</b> & co"


def members_of(company, team):
    return {member["userId"] for member in listed(company.manager, f"/teams/{team}/members")}


def test_a_manager_takes_a_team_from_its_creation_to_the_archive(service, company, tab):
    anna, boris = (company.add_user(fullName=name) for name in ("Anna Orlova", "Boris Lind"))
    company.manager.grant(boris, company.editor).ok()
    new_team(company, name="Taken")

    page = tab(company.manager).open("/teams").follow("New team")
    assert page.press("Create the team", name="taken").errors == {
        "name": "Another team already has this name."
    }
    assert page.value("name") == "taken"
    page.press("Create the team", name="North").send_again()
    assert page.follow("Rename").value("name") == "North"
    assert page.press("Rename", name=MARKUP).title == MARKUP
    (team,) = (each["teamId"] for each in listed(company.manager, "/teams", search="north"))

    page.follow("Access").follow("Grant access")
    set_policy(company, company.editor, commentRequired=True)
    page.press("Continue", role="edit", place="whole", end="7d")
    assert list(page.errors) == ["comment"]
    assert "doc.edit" in page.press("Continue", comment="Launch").text
    assert listed(company.manager, "/team-grants") == []
    page.press("Grant access").send_again()
    (given,) = listed(company.manager, "/team-grants")
    assert "7 days left" in page.rows[0]
    page.follow("Grant access").press("Continue", role="edit", place="whole", end="1d")
    assert page.errors["role"].startswith("The team already has this role")
    page.follow("Cancel")

    page.follow("Members").follow("Add people").press("Continue", user="anna")
    assert page.press("Go back and edit").press("Continue", user="anna").text.count("Anna") == 1
    page.press("Go back and edit").press("Continue", user="boris")
    assert "Editor Whole company" in page.rows[0]
    assert members_of(company, team) == set()
    assert "2 people are added." in page.press("Add to the team").send_again().text
    assert holders_of(company, given) == {anna.id, boris.id}

    page.follow("Access").follow("Change the end").press("Continue", end="7d", comment="More")
    assert "14 days left" in page.press("Change the end").send_again().rows[0]
    page.follow("Change the end").press("Continue", end="8h", count_from="now")
    assert "sooner" in page.text
    assert "8 hours left" in page.press("Change the end").send_again().rows[0]

    lost, kept = page.follow("Revoke").page.select(".losses")
    assert ("Anna" in lost.text, "Lost" in lost.text) == (True, True)
    assert ("Boris" in kept.text, "Nothing is lost" in kept.text) == (True, True)

    page.open(f"/teams/{team}").press("Remove from the team", user_id=[anna.id, boris.id])
    assert len(page.page.select(".losses")) == 2
    assert edits(company, anna)
    assert page.press("Remove from the team").send_again().title == "Has it taken effect?"
    assert (members_of(company, team), edits(company, anna)) == (set(), False)

    assert "nobody to remove" in page.open(f"/teams/{team}/remove", user_id=anna.id).text

    page.open(f"/teams/{team}/access").follow("Revoke").press("Revoke").send_again()
    assert page.follow("Done").rows == []
    assert "Revoked" in page.press("Find", ended="yes").rows[0]

    page.follow("Archive").press("Archive the team").send_again().follow("Done")
    assert [row.split()[0] for row in page.rows] == ["Taken"]
    assert page.open("/teams?status=Archived").rows[0].startswith(f"{MARKUP} Archived")
    assert "Add people" not in page.follow(MARKUP).text


def test_those_whom_a_rule_keeps_out_are_named_with_the_reason(service, company, tab):
    anna, boris, clara = (company.add_user(fullName=name) for name in ("Anna", "Boris", "Clara"))
    auditor = company.add_role("auditor", [])
    for user in (anna, boris):
        company.manager.grant(user, auditor).ok()
    set_policy(company, auditor, conflictsWith=[company.editor])
    local = company.add_manager(projectId=company.p1)
    team = new_team(company, anna, local, name="North")
    given = grant(company.manager, team, company.editor).ok()["teamGrantId"]
    page = tab(company.manager)
    assert "Still reaching the members" in page.open(f"/teams/{team}/access").text
    finish_fan_out(service)

    assert "1 member did not get it" in page.open(f"/teams/{team}/access").text
    assert page.follow("Editor").rows[0].startswith("Anna The person held a role that conflicts")
    # A member sees their team's access above their own place, but can do no more with it.
    assert "Anna" not in tab(local).open(f"/teams/access/{given}").text
    tab(local).open(f"/teams/access/{given}/revoke", status=403)

    page.open(f"/teams/{team}/add").press("Continue", user="boris")
    assert page.errors["user"].startswith("Editor · Whole company. This role conflicts")
    page.press("Continue", user="clara").press("Add to the team")
    assert page.title == "Not everyone was added"
    assert page.rows[0].startswith("Boris Refused Editor · Whole company.")
    assert page.rows[1] == "Clara In the team"
    assert members_of(company, team) == {anna.id, local.id, clara.id}


def test_each_person_is_offered_only_what_they_can_do_to_a_team(service, company, tab):
    team = new_team(company, company.employee, name="North")
    local = company.add_manager(projectId=company.p1)
    here, elsewhere = (
        grant(company.manager, team, company.editor, projectId=project).ok()["teamGrantId"]
        for project in (company.p1, company.p2)
    )
    provider = Provider(company)
    joiner = provider.create_user("joiner@example.com").ok()["id"]
    synced = provider.create_group("Synced", joiner).ok()["id"]

    page = tab(local).open("/teams", user_id=company.employee.id)
    assert (len(page.rows), "New team" in page.text) == (1, False)
    assert not {"Add", "Remove", "Rename", "Archive"} & {*page.follow("North").text.split()}
    assert len(page.follow("Access").rows) == 1
    assert "places that you cannot see" in page.text
    page.open(f"/teams/access/{here}/revoke")
    page.open(f"/teams/access/{elsewhere}/revoke", status=404)
    page.open(f"/teams/{team}/add", status=403)

    company.manager.grant(company.employee, company.add_role("hr", ["identity.users.manage"])).ok()
    assert "Teams" not in tab(company.employee).open("/teams", status=403).page.nav.text

    page = tab(company.manager).open(f"/teams/{synced}")
    assert "From your directory" in page.text
    assert not {"Add", "Remove"} & {*page.text.split()}
    page.open(f"/teams/{synced}/remove", user_id=joiner).press("Remove from the team")
    assert page.title == "Nothing was changed"
    assert "only in your company's directory" in page.rows[0]


def test_a_large_team_is_paged_and_its_pages_are_in_russian(service, company, tab):
    people = [company.add_user(fullName=f"Person {number:02}") for number in range(27)]
    team = new_team(company, *people, name="North")
    given = grant(company.manager, team, company.editor, projectId=company.p1).ok()["teamGrantId"]
    # With a group beside a project, judging what is kept takes its most calls.
    company.manager.grant(people[0], company.editor, projectGroupId=company.group).ok()
    finish_fan_out(service)

    page = tab(company.manager).open(f"/teams/{team}")
    assert (len(page.rows), len(page.follow("Next page").rows)) == (25, 2)
    assert len(page.press("Find", search="person 1").rows) == 10
    assert len(page.follow("Download").response.text.splitlines()) == 11
    assert "Only some of the members" in page.open(f"/teams/access/{given}/revoke").text
    page.open(f"/teams/{team}/remove", user_id=[person.id for person in people[:25]])
    assert len(page.page.select(".losses")) == 2

    page = tab(company.manager, "ru")
    paths = [f"/{team}{end}" for end in ("", "/access", "/add", "/grant", "/rename", "/archive")]
    paths += [f"/access/{given}{end}" for end in ("", "/end", "/revoke")]
    for path in ["", "/new", f"/{team}/remove?user_id={people[0].id}", *paths]:
        assert "the" not in page.open(f"/teams{path}").text.split()
