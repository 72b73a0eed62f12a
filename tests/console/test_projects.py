import csv
from datetime import UTC, datetime, timedelta

from pin_identity.console.pages import projects
from tests.console.tab import words
from tests.support.service import new_id

MARKUP = "<i>Tower</i>"


def name(company, scope_id, name, type_="Project", **more):
    details = {"companyId": company.id, "type": type_, "name": name} | more
    company.service.admin.put(f"/admin/scopes/{scope_id}", details).ok()


def name_all(company):
    name(company, company.group, "Riverside", "ProjectGroup")
    name(company, company.p1, MARKUP, projectGroupId=company.group)
    name(company, company.p2, "Quay", projectGroupId=company.group)


def cards(page):
    return [words(card) for card in page.page.select(".tree > li")]


def ticks(page):
    return [box["value"] for box in page.page.select("[form=ticked]")]


def test_the_tree_shows_each_reader_their_places(company, tab, monkeypatch):
    name_all(company)
    name(company, new_id(), "Old quay", deleted=True)
    for number in range(26):
        name(company, company.add_project(), f"Villa {number}")

    page = tab(company.manager).open("/projects")
    assert cards(page)[:2] == [f"Riverside {MARKUP} Quay", "Villa 0"]
    assert cards(page.follow("Next page"))[1:] == ["Villa 25"]
    assert page.press("Find", search="QUAY").rows == ["Quay Riverside", "Old quay Deleted"]
    assert "Grant access here" not in page.follow("Old quay").text

    page = tab(company.add_manager(projectId=company.p2)).open("/projects")
    assert cards(page) == ["Quay Riverside"]
    assert page.press("Find", search="villa 1").rows == []
    page.open(f"/projects/{company.p1}", status=403)
    page.open("/projects", group_id=company.group, status=404)
    tab(company.employee).open("/projects", status=403)

    monkeypatch.setattr(projects, "MOST_UNFOLDED", 1)
    page = tab(company.add_manager(projectGroupId=company.group), "ru").open("/projects")
    assert cards(page) == ["Riverside Проекты группы"]
    assert page.follow("Проекты группы").rows == [MARKUP, "Quay"]
    assert page.press("Найти", search="ay").rows == ["Quay"]


def test_a_place_says_who_has_access_and_why(service, company, tab):
    name_all(company)
    manager, ann = company.manager, company.add_user(fullName="Ann")
    regional = company.add_manager(projectGroupId=company.group)
    here = manager.grant(ann, company.editor, projectId=company.p1, comment=f"={MARKUP}").ok()
    manager.grant(ann, company.editor, projectId=company.p2).ok()
    own = f"/projects/{company.p1}"

    page = tab(manager).open(own)
    said = ["Inherited from the whole company", "Inherited from the group Riverside", "ted here"]
    assert all(text in row for text, row in zip(said, page.rows, strict=True)), page.rows
    assert MARKUP in page.rows[2]
    assert not page.page.select("main i")
    assert ticks(tab(regional).open(own)) == [regional.management["assignmentId"], *ticks(page)[2:]]
    assert ticks(page.press("Find", user="ann", role="edit")) == [here["assignmentId"]]
    assert set(page.open(own, permission="no such thing!").errors) == {"permission"}
    assert len(page.press("Find", permission="DOC.edit").rows) == 1
    [row] = csv.DictReader(page.follow("Download").response.text.splitlines())
    assert (row["Place"], row["Why"], row["Reason"]) == (MARKUP, "Granted here", f"'={MARKUP}")
    assert "Only in the project Quay" in page.open(own).follow("Riverside").rows[-1]
    assert "Only in the group Riverside" in page.open(f"/projects/{company.id}").rows[1]

    for _ in range(23):
        manager.grant(company.add_user(), company.editor, projectId=company.p1).ok()
    page = tab(manager, "ru").open(own)
    assert (len(page.rows), len(page.follow("Дальше").rows)) == (25, 1)


def test_a_past_day_is_its_last_instant_unless_a_time_is_given(service, company, tab):
    held = company.manager.grant(company.employee, company.editor, projectId=company.p1).ok()
    company.manager.revoke(held).ok()
    # It was granted at 10:00 two days ago, and revoked at 10:00 yesterday.
    granted = datetime.now(UTC).replace(hour=10, minute=0) - timedelta(days=2)
    revoked, assignment_id = granted + timedelta(days=1), held["assignmentId"]
    service.sql(
        """UPDATE identity.role_assignments SET granted_at = %s, revoked_at = %s
        WHERE assignment_id = %s""",
        *(granted, revoked, assignment_id),
    )
    own = f"/projects/{company.p1}"

    page = tab(company.manager).open(own, role_id=company.editor)
    assert page.rows == []
    assert len(page.press("Find", day=granted.date()).rows) == 1
    assert "23:59" in page.text
    assert ticks(page) == []
    assert page.press("Find", day=revoked.date()).rows == []
    assert len(page.press("Find", time="09:30").rows) == 1
    assert f"{revoked.date()} 09:30:00" in page.follow("Download").response.text
    assert set(page.open(own, day="2999-01-01").errors) == {"day"}
    assert set(page.open(own, time="noon").errors) == {"day", "time"}
    page.open(f"{own}/download", day="2999-01-01", status=400)


def test_a_project_that_the_catalog_lacks_is_looked_up(company, tab):
    page = tab(company.manager)

    assert page.open(f"/projects/{company.p1}").title == "Unnamed project"
    page.open(f"/projects/{new_id()}", status=404)
