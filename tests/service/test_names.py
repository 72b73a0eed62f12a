"""`names=true`, which adds today's name for each id in a reply."""

from tests.requests.steps import allow
from tests.service.steps import INVALID, add_staff, appoint
from tests.support.service import SYSTEM_ROLE, new_id
from tests.teams.steps import new_team


def names(caller, path, **query):
    return caller.get(path, names="true", **query).ok()["names"]


def name_project(company, project_id, name):
    entry = {"companyId": company.id, "type": "Project", "name": name}
    company.service.admin.put(f"/admin/scopes/{project_id}", entry).ok()


def test_a_reply_names_what_it_mentions_only_when_asked(service, company):
    manager, ann = company.manager, company.add_user(fullName="Анна")
    team = new_team(company, ann, name="Sales")
    allowed = allow(manager, company.editor, teamId=team, projectId=company.p1).ok()
    name_project(company, company.p1, "Riverside")
    expected = {
        company.id: "Example Homes",
        company.editor: "Editor",
        company.p1: "Riverside",
        manager.id: "Example User",
        team: "Sales",
    }
    one = f"/eligibilities/{allowed['eligibilityId']}"

    assert names(ann, "/me/eligibilities") == expected
    assert ann.get(one, Names="TRUE").ok() == ann.get(one).ok() | {"names": expected}
    assert "names" not in ann.get(one, names="false").ok()
    assert ann.get(one, names="perhaps").outcome == INVALID

    # An administrator's list across companies has no company whose names it could give.
    manager.grant(ann, SYSTEM_ROLE["developer-manager"]).ok()
    across = "/admin/role-assignments"
    assert names(service.admin, across, userId=ann.id).keys() == {SYSTEM_ROLE["developer-manager"]}
    assert names(service.admin, across, userId=ann.id, companyId=company.id)[ann.id] == "Анна"


def test_an_id_that_the_caller_chose_gets_no_name_of_someone_or_something_else(service, company):
    other, staff = service.add_company(), add_staff(service)
    appoint(service, staff).ok()
    name_project(other, other.p1, "Theirs")
    user, colleague = company.employee, company.add_user()
    # They come back as a project's id, and as a comment.
    for chosen in (other.p1, other.id, other.manager.id, colleague.id):
        service.chessboard.put(chosen, company_id=company.id)
        place = {"projectId": chosen, "comment": colleague.id}
        allow(staff.within(company.id), company.editor, userId=user.id, **place).ok()
    # No route can write these, so only the lookup's own conditions keep them unnamed.
    service.sql(
        """INSERT INTO identity.notices (recipient_id, company_id, kind, subject_type, subject_id,
            occurrence, user_id, team_id, role_id)
        VALUES (%s, %s, 'EmergencyAccess', 'AccessRequest', %s, '', %s, %s, %s)""",
        *(user.id, company.id, new_id(), other.manager.id, new_team(other), other.editor),
    )

    assert names(user, "/me/eligibilities").keys() == {company.id, company.editor, user.id}
    assert names(user, "/me/notices").keys() == {company.id}
