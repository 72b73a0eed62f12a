def test_a_platform_administrator_picks_a_company_and_works_there(service, company, tab):
    company.add_user(fullName="Anna Example")
    other = service.add_company()
    service.admin.put(f"/admin/companies/{other.id}", {"name": "Other", "type": "Developer"}).ok()

    page = tab(service.admin).open("/people")
    assert page.title == "Companies"
    assert page.press("Find", search="homes").rows == ["Example Homes Developer Work here"]
    assert "You are now working in Example Homes." in page.press("Work here").text
    assert (page.title, "Anna Example" in page.text) == ("People", True)

    page.follow("Companies").press("Work here", within="Other")
    assert "Anna Example" not in page.follow("People").text


def test_a_manager_cannot_pick_a_company(company, tab):
    page = tab(company.manager).open("/companies", status=403)

    assert "Companies" not in page.page.nav.text
