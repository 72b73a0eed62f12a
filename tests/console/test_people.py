from datetime import UTC, datetime, timedelta

from pin_identity.domain import limits
from pin_identity.domain.roles import Right
from tests.console.tab import words
from tests.support.service import new_id

MARKUP = "<b>Ann</b> & Co"


def day(offset):
    return str(datetime.now(UTC).date() + timedelta(days=offset))


def stored(company, user_id):
    return company.manager.get("/companies/my/users", userId=user_id).ok()["items"][0]


def holder_of(company, right, **grant):
    user = company.add_user()
    company.manager.grant(user, company.add_role(right.name.lower(), [right]), **grant).ok()
    return user


def add_to_team(company, user, name="Sellers"):
    team_id = company.manager.post("/teams", {"name": name}).ok()["teamId"]
    grant = {"teamId": team_id, "roleId": company.editor, "scopeType": "Organization"}
    company.manager.post("/team-grants", grant, key=new_id()).ok()
    company.manager.post(f"/teams/{team_id}/members", {"userId": user.id}).ok()


def bars(page):
    return [[bar["class"][0] for bar in row("rect")] for row in page.page.select("tbody tr")]


def labels(page):
    return {words(button) for button in page.page.select("main .button, main .changes a")}


def test_a_person_is_invited_found_and_corrected(service, company, tab):
    company.add_user(email="taken@example.com")
    page = tab(company.manager).open("/people").follow("Invite")
    page.press("Continue", email="taken@example.com", last_day=day(-1))
    assert set(page.errors) == {"full_name", "last_day"}
    page.press("Continue", full_name=MARKUP, last_day=day(3), role="edit")
    assert page.errors == {"email": "Someone in the company already has this address."}
    assert page.value("full_name") == MARKUP

    brief = company.add_role("brief", [])
    company.manager.put(f"/roles/{brief}/policy", {"commentRequired": True}).ok()
    page.press("Continue", email="ann@example.com", role="Brief")
    assert "Invite them without it" in page.errors["role"]

    assert "doc.edit" in page.press("Continue", role="Editor", phone="+1 555").text
    assert company.manager.get("/companies/my/users", search="ann@").ok()["items"] == []
    assert page.press("Invite").send_again().title == MARKUP
    assert not page.page.select("main b")
    [ann] = company.manager.get("/companies/my/users", search="ann@").ok()["items"]
    assert (ann["status"], ann["blockAt"][:13]) == ("Invited", f"{day(4)}T00")
    assert bars(page) == [["suspended", "current"]]
    assert "Stops with the block" in page.rows[0]
    assert page.page.select("line.block")

    page.follow("Edit details").press("Save", full_name="=Ann", phone="", email="new@example.com")
    assert stored(company, ann["userId"]) == ann
    assert page.press("Save").send_again().title == "=Ann"
    edited = {"fullName": "=Ann", "phone": None, "email": "new@example.com"}
    assert stored(company, ann["userId"]) == ann | edited

    for _ in range(25):
        company.add_user()
    assert len(page.open("/people").rows) == 25
    assert len(page.follow("Next page").rows) == 4
    assert len(page.press("Find", leaving="yes").rows) == 1
    assert page.page.select_one("[form=ticked]")["value"] == ann["userId"]
    [_headings, line] = page.follow("Download").response.text.splitlines()
    assert line == f"'=Ann,new@example.com,,Invited,{day(4)} 00:00:00+00:00"


def test_the_timeline_draws_what_was_is_and_will_be(service, company, tab):
    manager, user = company.manager, company.employee
    old, expired, revoked = (
        manager.grant(user, company.editor, expiresAt=service.instant(days=1), **place).ok()
        for place in ({}, {"projectId": company.p1}, {"projectId": company.p2})
    )
    back_date = "UPDATE identity.role_assignments SET granted_at = now() - interval '90 days'"
    service.sql(f"{back_date} WHERE assignment_id = %s", old["assignmentId"])
    service.let_end(old, seconds_ago=60 * 86400)
    service.let_end(expired, seconds_ago=0)
    manager.revoke(revoked).ok()
    in_group = {"projectGroupId": company.group, "expiresAt": service.instant(days=3)}
    held = manager.grant(user, company.editor, **in_group).ok()
    later = {"projectId": company.p1, "startsAt": service.instant(days=10)}
    manager.grant(user, company.editor, path="/scheduled-grants", **later).ok()
    add_to_team(company, user, MARKUP)

    page = tab(manager).open(f"/people/{user.id}")
    assert bars(page) == [["current"], ["current"], ["scheduled"], ["ended"], ["ended"]]
    said = ["3 days left", f"From the team {MARKUP}", "Starts in 10 days", "Revoked ", "Ended "]
    assert all(text in row for text, row in zip(said, page.rows, strict=True)), page.rows
    assert "Change the end" not in page.rows[1]
    assert page.page.select_one("tbody rect.scheduled")["x"] == "66.67%"
    ticks = [box["value"] for box in page.page.select("[form=ticked]")]
    assert (ticks[0], len(ticks)) == (held["assignmentId"], 2)
    assert len(page.follow("Show 1 more that ended earlier").rows) == 6
    assert bars(page.follow("Week"))[2] == []
    assert len(page.open(f"/people/{user.id}", search="ann</b>").rows) == 1
    assert len(page.open(f"/people/{user.id}", hide_ended="yes").rows) == 3
    scale = page.open(f"/people/{user.id}", span="year").page.select("th text:not(.minor)")
    assert any(label.text.isdigit() for label in scale), "A phone would show no year."
    page.open(f"/people/{user.id}", span="decade", status=400)
    page.open(f"/people/{user.id}", page="0", status=400)
    page.open(f"/people/{new_id()}", status=404)

    page = tab(company.add_manager(projectId=company.p1)).open(f"/people/{user.id}")
    assert bars(page) == [["scheduled"], ["ended"]]
    assert "only in your own places" in page.text
    assert labels(page) == {"Teams", "Grant access", "Cancel", "Change the end", "Revoke"}
    page = tab(holder_of(company, Right.READ)).open(f"/people/{user.id}")
    assert labels(page) == {"Teams", "Audit log"}
    page.open(f"/people/{user.id}/block", status=403)
    tab(user).open(f"/people/{user.id}", status=403)
    page = tab(service.admin).open("/companies").press("Work here").open(f"/people/{user.id}")
    assert len(page.rows) == 5
    assert {"Grant access", "Offboard"} <= labels(page)
    assert "ещё 3 дня" in tab(manager, "ru").open(f"/people/{user.id}").rows[0]


def test_a_long_history_comes_in_parts_that_lose_nothing(company, tab, monkeypatch):
    monkeypatch.setattr(limits, "PAGE_ROWS", 27)
    for _ in range(30):
        company.manager.grant(company.employee, company.editor, projectId=company.add_project())

    page = tab(company.manager, "ru").open(f"/people/{company.employee.id}")
    assert len(page.response.content) < 75_000

    page = tab(company.manager).open(f"/people/{company.employee.id}")
    seen = [box["value"] for box in page.page.select("[form=ticked]")]
    for label in ("Next page", "An older part"):
        seen += [box["value"] for box in page.follow(label).page.select("[form=ticked]")]
    assert len(seen) == len(set(seen)) == 30
    assert "There is more" in page.follow("Block").text


def test_a_leaver_is_blocked_unblocked_offboarded_and_erased(service, company, tab):
    user = company.add_manager()
    add_to_team(company, user)
    later = {"path": "/scheduled-grants", "startsAt": service.instant(days=2)}
    user.grant(company.employee, company.editor, **later).ok()
    own, russian = f"/people/{user.id}", tab(company.manager, "ru")

    page = tab(company.manager).open(own).follow("Set a last day")
    assert len(page.rows) == 3
    assert "Scheduled access for Example User" in page.rows[2]
    assert page.press("Block").errors == {"last_day": "Pick a date."}
    assert set(page.press("Block", when="now", last_day=day(5)).errors) == {"when"}
    page.press("Block", when="date").send_again()
    assert stored(company, user.id)["blockAt"].startswith(day(6))
    assert page.follow("Change the last day").value("last_day") == day(5)
    for path in ("", "/edit", "/block", "/cancel-block", "/offboard"):
        russian.open(own + path)
    page.open(own).follow("Remove the last day").press("Remove the last day").send_again()
    assert stored(company, user.id)["blockAt"] is None

    page.follow("Block").press("Block").send_again()
    assert page.address == f"/console/access/delivery?user_id={user.id}"
    assert stored(company, user.id)["status"] == "Blocked"
    assert bars(page.open(own)) == [["suspended", "ended"]] * 2
    russian.open(f"{own}/unblock")
    assert len(page.follow("Unblock").rows) == 2
    assert stored(company, user.id)["status"] == "Blocked"
    assert "is unblocked" in page.press("Unblock").send_again().text
    assert stored(company, user.id)["status"] == "Active"

    assert "has been offboarded" in page.open(f"{own}/erase").errors[""]
    assert "Teams that they leave Sellers" in page.open(own).follow("Offboard").text
    assert "is offboarded" in page.press("Offboard").send_again().text
    assert stored(company, user.id)["status"] == "Archived"
    russian.open(f"{own}/erase")
    temporary = holder_of(company, Right.USERS, expiresAt=service.instant(days=1))
    assert labels(tab(temporary).open(own)) == set()
    assert set(page.open(own).follow("Erase personal details").press("Erase").errors) == {"sure"}
    assert page.press("Erase", sure="yes").send_again().title == "Erased user"
    assert labels(page) == {"Audit log", "Change the end", "Revoke"}

    page.open(f"/people/{company.manager.id}/block")
    assert "This is you" in page.text
    assert "no permanent manager left" in page.press("Block").errors[""]


def test_personnel_staff_keep_people_without_seeing_their_access(company, tab):
    user = company.add_user(email="kept@example.com")
    company.manager.grant(user, company.editor).ok()
    page = tab(holder_of(company, Right.USERS)).open("/people/invite")
    assert page.value("role") is None

    assert "Editor" not in page.open(f"/people/{user.id}").text
    assert page.follow("Edit details").value("email") is None
    assert page.press("Save", full_name="Renamed").title == "Renamed"
    assert "do not let you see" in page.follow("Block").text
    assert page.press("Block").title == "Renamed"
    found = stored(company, user.id)
    assert (found["status"], found["email"]) == ("Blocked", "kept@example.com")


def test_the_directorys_block_and_address_are_left_to_it(service, company, tab):
    company.manager.post("/scim-tokens", {"name": "Directory"}, key=new_id()).ok()
    user = company.add_user(email="synced@example.com")
    service.sql(
        """UPDATE identity.users SET synced = true, status = 'Blocked', blocked_by = '{Scim}'
        WHERE user_id = %s""",
        user.id,
    )
    own = f"/people/{user.id}"

    page = tab(company.manager).open(own)
    assert "Blocked by your directory" in page.text
    assert page.follow("Edit details").value("email") is None
    assert "only in your company's directory" in page.open(own).follow("Unblock").errors[""]

    page.open(own).follow("Block").press("Block")
    assert "lifts only the block that was made here" in page.open(f"{own}/unblock").text
    assert "still blocked by your directory" in page.press("Unblock").text
    assert stored(company, user.id)["blockedBy"] == ["Scim"]
