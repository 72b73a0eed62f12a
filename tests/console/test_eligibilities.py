from tests.policies.steps import set_policy
from tests.requests.steps import allow, ask, decide, held, reread
from tests.service.steps import READ, user_with


def listed(company):
    return company.manager.get("/eligibilities")["items"]


def address(eligibility, rest=""):
    return f"/eligibilities/{eligibility['eligibilityId']}{rest}"


def test_a_manager_lets_a_person_a_team_or_everyone_ask(company, tab):
    anna, boris = company.add_user(fullName="<b>Anna</b>"), company.add_user(fullName="Boris")
    # The catalog, which the picker searches, learns of a place when access is first given there.
    company.manager.grant(boris, company.editor, projectId=company.p1).ok()
    company.manager.grant(boris, company.editor, projectGroupId=company.group).ok()
    set_policy(company, company.editor, maxTerm="P7D", selfGrant=False)

    page = tab(company.manager).open("/eligibilities").follow("Let someone ask")
    assert set(page.press("Continue").errors) == {"user", "role", "place", "term"}
    page.press("Continue", who="everyone", user="anna", role="edit", place="whole", term="30d")
    assert set(page.errors) == {"who"}
    assert page.press("Continue", who="user").errors == {
        "term": "The role's policy does not allow a term this long."
    }
    assert set(page.press("Continue", approvers="boris", approval="None").errors) == {"approval"}
    page.press("Continue", term="8h", approval="Required", end="30d")
    assert (
        "<b>Anna</b> may ask for the role Editor anywhere in the company, for up to 8 hours at a "
        "time, and gets it if Boris or a manager there approves."
    ) in page.text.replace(" ,", ",")
    assert listed(company) == []
    assert page.press("Give the right").send_again().title == "Who may ask for Editor"
    (made,) = listed(company)
    assert (made["userId"], made["approverUserIds"]) == (anna.id, [boris.id])
    assert (made["maxTerm"], bool(made["expiresAt"])) == ("PT8H", True)

    team = company.manager.post("/teams", {"name": "Sales"}).ok()["teamId"]
    page.open("/eligibilities/new", team_id=team, role_id=company.editor, place_id=company.p1)
    page.press("Continue", term="1d", approvers="boris").press("Give the right")
    assert (listed(company)[1]["teamId"], listed(company)[1]["scopeProjectId"]) == (
        team,
        company.p1,
    )

    page.open("/eligibilities/new", role_id=company.editor, place_id=company.group)
    page.press("Continue", who="everyone", term="8h", approval="None")
    assert set(page.errors) == {"approval"}
    set_policy(company, company.editor)
    assert "with nobody's approval" in page.press("Continue").text
    page.press("Give the right")
    assert [listed(company)[2][name] for name in ("userId", "teamId")] == [None, None]

    assert len(page.open("/eligibilities").rows) == 3
    assert len(page.press("Find", user="anna", role="edit").rows) == 1
    assert "<b>Anna</b>,,Editor,Whole company,8 hours" in page.follow("Download").response.text
    page.open("/eligibilities", team_id=team, role_id=company.editor, place_id=company.p1)
    assert len(page.rows) == 1
    assert set(page.press("Find", user="anna").errors) == {"team"}


def test_ending_one_leaves_its_access_and_its_waiting_requests(company, tab):
    eligibility = allow(company.manager, company.editor).ok()
    decide(company.manager, "approve", ask(company.employee, company.editor).ok()).ok()
    waiting = ask(company.add_user(fullName="Wanda"), company.editor).ok()

    for person in (company.employee, user_with(company, [READ])):
        assert "End it" not in tab(person).open(address(eligibility)).text
        tab(person).open(address(eligibility, "/end"), status=403)
    tab(company.employee).open("/eligibilities", status=403)

    page = tab(company.manager).open(address(eligibility))
    assert len(page.rows) == 2
    assert [row.split()[0] for row in page.follow("End it").rows] == ["Wanda"]
    assert "The right to ask has ended." in page.press("End it").send_again().text
    assert listed(company)[0]["status"] == "Revoked"
    assert len(held(company, company.employee)) == 1
    assert reread(company.manager, waiting)["status"] == "Pending"
    assert page.open("/eligibilities").rows == []
    assert len(page.open("/eligibilities?status=any").rows) == 1


def test_a_manager_adopts_one_whose_sponsor_has_lapsed_in_russian(company, tab):
    sponsor = company.add_manager(projectGroupId=company.group)
    for _ in range(26):
        eligibility = allow(sponsor, company.editor, projectId=company.p1).ok()
    company.manager.revoke(sponsor.management).ok()

    page = tab(company.manager, "ru").open("/eligibilities")
    assert len(page.rows) == 25
    assert "Нужен новый поручитель" in page.rows[0]
    page.follow("Editor").follow("Стать поручителем").press("Стать поручителем").send_again()
    assert "Нужен новый поручитель" not in page.text
    assert company.manager.get(address(eligibility))["sponsorUserId"] == company.manager.id

    assert "Их нет." in page.follow("Прекратить").text
    page.open("/eligibilities/new", role_id=company.editor, place_id=company.p1)
    assert "может запросить роль" in page.press("Продолжить", who="everyone", term="8h").text
