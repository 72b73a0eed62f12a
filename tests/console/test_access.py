"""A manager's lists of access, and their changes to it."""

from datetime import UTC, datetime, timedelta

from pin_identity.domain import limits
from tests.support.service import new_id

MARKUP = "<b>Anna</b> & Co"


def name_places(service, company):
    for id_, type_, name, group in (
        (company.group, "ProjectGroup", "North", None),
        (company.p1, "Project", "Birch", company.group),
        (company.p2, "Project", "Cedar", company.group),
    ):
        scope = {"companyId": company.id, "type": type_, "name": name, "projectGroupId": group}
        service.admin.put(f"/admin/scopes/{id_}", scope).ok()


def held(company, **filters):
    """When each person's editor role ends."""
    found = company.manager.get("/role-assignments", roleId=company.editor, inForce=True, **filters)
    return {
        each["userId"]: each["expiresAt"] and datetime.fromisoformat(each["expiresAt"])
        for each in found.ok()["items"]
    }


def ids(*assignments):
    return [each["assignmentId"] for each in assignments]


def set_status(company, user, status):
    company.manager.patch(f"/companies/my/users/{user.id}", {"status": status}).ok()


def grant_through_a_team(company, user, role):
    team = company.manager.post("/teams", {"name": "Launch"}).ok()["teamId"]
    body = {"teamId": team, "roleId": role, "scopeType": "Project", "projectId": company.p1}
    grant = company.manager.post("/team-grants", body, key=new_id()).ok()
    company.manager.post(f"/teams/{team}/members", {"userId": user.id}).ok()
    return company.manager.get("/role-assignments", teamGrantId=grant["teamGrantId"])["items"][0]


def schedule(service, company, user, *, by=None, start=None, **place):
    body = {
        "userId": user.id,
        "roleId": company.editor,
        "scopeType": "Project" if place else "Organization",
        "startsAt": start or service.instant(days=3),
    }
    reply = (by or company.manager).post("/scheduled-grants", body | place, key=new_id())
    return reply.ok()["scheduledGrantId"]


def test_granting_to_one_person_is_tried_first_and_made_once(service, company, tab):
    name_places(service, company)
    anna = company.add_user(fullName=MARKUP)
    company.manager.put(f"/roles/{company.editor}/policy", {"maxTerm": "P10D"}).ok()
    page = tab(company.manager).open("/access").follow("Grant access")

    assert set(page.press("Continue").errors) == {"user", "role", "place", "end"}
    page.press("Continue", user="anna", role="edit", place="birch", end="30d", comment="Launch")
    assert page.errors == {"end": "The role's policy does not allow a term this long."}
    assert (page.value("user_id"), page.value("comment")) == (anna.id, "Launch")

    page.press("Continue", end="8h")
    end = datetime.fromtimestamp(int(page.value("at")), UTC) + timedelta(hours=8)
    assert "Permissions doc.edit" in page.text
    assert f"{end:%H:%M} in 8 hours" in page.text
    assert page.rows == [f"{MARKUP} Gets it"]
    assert held(company) == {}

    assert page.press("Grant access").title == f"{MARKUP}: Editor"
    assert "Reason Launch" in page.send_again().text
    assert held(company, projectId=company.p1) == {anna.id: end}

    page.open("/access/grant", user_id=anna.id, role_id=company.editor, place_id=company.p1)
    assert page.press("Continue", end="7d").title == "Nothing would change"
    page.follow("Change its end instead").press("Continue").press("Change the end")
    assert abs(held(company)[anna.id] - end - timedelta(days=7, hours=-8)) < timedelta(hours=1)


def test_granting_to_several_says_what_became_of_each(service, company, tab):
    name_places(service, company)
    people = [company.add_user(fullName=name) for name in ("Ada", "Ben", "Cyd", "Dov", "Eve")]
    ada, ben, cyd, dov, eve = people
    signer = company.add_role("signer", ["doc.sign"])
    company.manager.put(f"/roles/{company.editor}/policy", {"conflictsWith": [signer]}).ok()
    company.manager.grant(ben, company.editor, projectId=company.p1).ok()
    set_status(company, cyd, "Blocked")
    company.manager.grant(dov, signer).ok()
    company.manager.grant(eve, company.editor, projectGroupId=company.group).ok()
    page = tab(company.manager)
    four = [each.id for each in people[:4]]
    page.open("/access/grant", user_id=four, role_id=company.editor, place_id=company.p1)

    assert "The person was added" in page.press("Continue", user="Eve", end="none").text
    assert page.press("Continue").rows == [
        "Ada Gets it",
        "Ben Already has it No end date",
        "Cyd Left out They are blocked, and cannot be given access.",
        "Dov Gets it",
        "Eve Gets it They also have this role in a place above: North (group) .",
    ]
    outcomes = [
        "Dov Refused This role conflicts with another one that they have there.",
        "Ada Granted",
        "Eve Granted",
    ]
    assert page.press("Grant access").rows == outcomes
    assert page.send_again().rows == outcomes
    assert set(held(company, projectId=company.p1)) == {ada.id, ben.id, eve.id}
    page.open("/access/grant", user_id=four, role_id=company.editor, place_id=company.p1)
    assert page.press("Continue", end="none").press("Grant access").rows == outcomes[:1]

    company.manager.put(f"/roles/{company.editor}/policy", {"commentRequired": True}).ok()
    page.open("/access/grant", user_id=four[:2], role_id=company.editor, place_id=company.p2)
    page.press("Continue", end="1d").press("Grant access")
    assert page.errors == {"comment": "The role's policy requires a reason."}
    page.press("Continue", comment="Cover").press("Grant access")
    assert "2 people now have the role Editor." in page.text


def test_a_later_start_is_scheduled_taken_over_and_cancelled(service, company, tab):
    name_places(service, company)
    local = company.add_manager(projectId=company.p1)
    page = tab(local).open("/access/grant", user_id=company.employee.id, role_id=company.editor)
    day = (datetime.now(UTC) + timedelta(days=3)).date()

    page.press("Continue", place="Cedar", start="later", start_date="2001-01-01", end="7d")
    assert set(page.errors) == {"place", "start_date"}
    page.press("Continue", place="Birch", start_date=day, start_time="nine")
    assert set(page.errors) == {"start_time"}
    page.press("Continue", start_time="09:00").press("Schedule access").send_again()
    (grant,) = company.manager.get("/scheduled-grants")["items"]
    assert grant["startsAt"].startswith(f"{day}T09:00")
    assert grant["expiresAt"].startswith(f"{day + timedelta(days=7)}T09:00")
    path = f"/access/scheduled/{grant['scheduledGrantId']}"
    assert "Cancel the start" not in tab(company.employee).open(path).text
    again = {"user_id": company.employee.id, "role_id": company.editor, "place_id": company.p1}
    page.open("/access/grant", **again, start="later", start_date=day, start_time="09:00")
    assert "already scheduled" in page.press("Continue", end="1d").errors["start"]

    page = tab(company.manager).open(f"/access/{local.management['assignmentId']}")
    assert ("Manage access" in page.text, "identity." in page.text) == (True, False)
    page.open("/access/scheduled").follow("Details")
    page.follow("Become the sponsor").press("Become the sponsor").send_again()
    page.follow("Cancel the start").press("Cancel the start").send_again()
    (grant,) = company.manager.get("/scheduled-grants")["items"]
    assert (grant["status"], grant["sponsorUserId"]) == ("Cancelled", company.manager.id)

    schedule(service, company, company.employee, by=local, projectId=company.p1)
    company.manager.revoke(local.management).ok()
    service.sql("UPDATE identity.scheduled_grants SET starts_at = now() WHERE status = 'Scheduled'")
    service.due_work()
    (row,) = page.open("/access/scheduled").follow("See why").rows
    assert "Did not start Its sponsor was blocked, or no longer managed the place." in row
    _headings, line = page.follow("Download").response.text.splitlines()
    assert ",Editor,Birch," in line
    assert ',Did not start,"Its sponsor was blocked' in line


def test_a_week_is_added_to_each_end_once_or_counted_from_now(service, company, tab):
    ada, ben, cyd = (company.add_user(fullName=name) for name in ("Ada", "Ben", "Cyd"))
    end = service.instant(days=10)
    rows = [
        company.manager.grant(user, company.editor, expiresAt=until).ok()
        for user, until in ((ada, end), (ben, None), (cyd, end))
    ]
    set_status(company, cyd, "Blocked")
    page = tab(company.manager).open("/access").press("Change the end", id=ids(*rows))

    longer, endless, blocked = page.press("Continue", end="7d").rows
    assert "17 days left Longer" in longer
    assert "No change It has no end to count from." in endless
    assert "No change A blocked person's access cannot be extended." in blocked
    page.press("Change the end").send_again()
    assert held(company) == {ada.id: datetime.fromisoformat(end) + timedelta(days=7), ben.id: None}

    page.open("/access/extend", id=ids(*rows, company.management))
    page.press("Continue", end="date", end_date="2001-01-01", comment="Less")
    assert (page.errors, page.value("comment")) == ({"end_date": "This day has passed."}, "Less")
    page.press("Continue", end="7d", end_date=None, count_from="now")
    assert all(row.endswith("7 days left Shorter") for row in page.rows)
    week = datetime.fromtimestamp(int(page.value("at")), UTC) + timedelta(days=7)
    assert page.press("Change the end").errors == {"": "Done: 3. Refused: 1."}
    assert "no permanent manager left" in page.rows[0]
    assert held(company) == {ada.id: week, ben.id: week}


def test_a_revoke_shows_what_is_kept_and_then_the_services(service, company, tab, monkeypatch):
    name_places(service, company)
    anna, grant = company.add_user(fullName=MARKUP), company.manager.grant
    chief = company.add_role("chief", ["doc.edit", "doc.read", "doc.sign"])
    going = grant(anna, chief, projectId=company.p1).ok()
    grant(anna, company.add_role("reader", ["doc.read"]), projectGroupId=company.group).ok()
    grant(anna, chief, projectId=company.p2).ok()
    from_team = grant_through_a_team(company, anna, company.editor)
    wide = grant(company.employee, company.editor).ok()
    grant(company.employee, company.editor, projectId=company.p2).ok()
    schedule(service, company, company.employee)
    page = tab(company.manager)

    text = page.open("/access/revoke", id=ids(going, from_team, wide)).text
    assert "Chief · Birch Lost doc.sign Kept doc.read Reader · North" in text
    assert "doc.edit Editor · Birch · From the team Launch" in text
    assert "It comes from the team Launch" in text
    assert "as listed below. Kept in some places doc.edit Editor · Cedar" in text
    assert "Comes back doc.edit Editor · Whole company" in text

    local = tab(company.add_manager(projectId=company.p1))
    text = local.open("/access/revoke", id=ids(going, wide)).text
    assert "Lost doc.sign Kept doc.read Reader · North" in text
    assert "Not all scheduled access could be checked" in text
    assert "1 of those chosen is not in a place that you manage." in text
    with monkeypatch.context() as patch:
        patch.setattr(limits, "PAGE_ROWS", 2)
        assert "May be lost doc.edit doc.sign" in local.open("/access/revoke", id=ids(going)).text

    page.press("Revoke all 2", id=ids(going, from_team, wide), comment="Moved on").send_again()
    assert "2 roles were revoked. Has it taken effect?" in page.text
    revoked = company.manager.get("/role-assignments", status="Revoked")["items"]
    assert ids(*revoked) == ids(going, wide)
    assert "Moved on" in page.open(f"/access/{going['assignmentId']}").text
    assert "It has already ended." in page.open("/access/revoke", id=ids(going)).text

    page.open(f"/access/{company.management['assignmentId']}").follow("Revoke")
    assert "no permanent manager left" in page.press("Revoke", comment="Bye").errors[""]
    assert page.value("comment") == "Bye"
    other = grant(company.employee, chief).ok()
    page.open("/access/revoke", id=ids(other, company.management)).press("Revoke all 2")
    assert page.errors == {"": "Done: 1. Refused: 1."}


def test_the_lists_filter_page_and_offer_only_what_one_may_use(service, company, tab):
    name_places(service, company)
    grant, people = company.manager.grant, [company.add_user() for _ in range(26)]
    rows = [grant(user, company.editor, projectId=company.p1).ok() for user in people]
    anna, signer = company.add_user(fullName="=Anna"), company.add_role("signer", ["doc.sign"])
    grant(anna, company.editor, projectId=company.p2, expiresAt=service.instant(days=2)).ok()
    grant(anna, signer, projectGroupId=company.group).ok()
    grant(company.manager, signer).ok()
    policy = {"conflictsWith": [company.editor], "selfGrant": False}
    company.manager.put(f"/roles/{signer}/policy", policy).ok()
    page = tab(company.manager)

    assert len(page.open("/access", role_id=company.editor, place_id=company.p1).rows) == 25
    assert len(page.press("Revoke", id=ids(*rows[:25])).page.select("section")) == 25
    assert len(page.follow("Cancel").follow("Next page").rows) == 1
    assert len(page.open("/access").press("Find", user="anna", role="sig", place="ced").rows) == 1
    assert len(page.open("/access", show="self_granted").rows) == 1
    assert len(page.open("/access", show="permanent", user_id=anna.id).rows) == 1
    assert "2 days left" in page.open("/access", show="ending").rows[0]
    _headings, line = page.follow("Download").response.text.splitlines()
    assert line.startswith("'=Anna,,Editor,Cedar,")

    conflict, own = page.open("/access/violations", role_id=signer).rows
    assert "It conflicts with another of their roles. Editor · Cedar" in conflict
    assert "They gave it to themselves." in own
    assert "They gave it to themselves." in page.follow("Download").response.text

    auditor = company.add_user()
    reading = company.add_role("auditor", ["identity.role-assignments.read"])
    grant(auditor, reading, projectId=company.p2).ok()
    page = tab(auditor).open("/access")
    assert not page.page.select("main [type=checkbox], main .primary")
    assert [row for row in page.rows if "Details" in row] == [r for r in page.rows if "Cedar" in r]
    assert not page.follow("Details").page.select("main .button")
    assert len(page.open("/access/violations").rows) == 1
    for path in ("/access/grant", "/access/extend", "/access/revoke"):
        page.open(path, status=403)
    tab(company.employee).open("/access", status=403)


def test_a_platform_administrator_uses_every_page_in_russian(service, company, tab):
    from_team = grant_through_a_team(company, company.employee, company.editor)
    scheduled = f"/access/scheduled/{schedule(service, company, company.employee)}"
    page = tab(service.admin, "ru").open("/companies").press("Выбрать")

    for path in ("/access", "/access/scheduled", "/access/violations"):
        assert page.open(path).title == "Доступ"
    for path in (scheduled, f"{scheduled}/cancel", f"{scheduled}/adopt"):
        assert "Поручитель" in page.open(path).text
    assert "даёт команда Launch" in page.open(f"/access/{from_team['assignmentId']}").text
    assert "Ничего не выбрано" in page.open("/access/extend").text
    assert "" in page.open("/access/revoke", id="damaged").errors

    page.open("/access/grant", user_id=company.employee.id, role_id=company.editor)
    page.press("Продолжить", place="вся", end="7d").press("Выдать доступ").follow("Изменить срок")
    assert "бессрочный" in page.press("Продолжить", end="none").press("Изменить срок").text
    assert "Доступ отозван" in page.follow("Отозвать").press("Отозвать").text
