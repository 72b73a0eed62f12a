"""The lines for teams in the table of routes."""

from tests.service.entries import BLIND, Call, Entry
from tests.support.service import new_id
from tests.teams.steps import NO_TEAM, NO_TEAM_GRANT, grant, new_team


def _team(body=None):
    return lambda company: Call(new_team(company), body and body())


def _name():
    return {"name": new_id()}


def _team_listed(company):
    name = new_id()
    return Call(query={"search": name}, target=new_team(company, name=name))


def _joiner(company):
    return Call(new_team(company), {"userId": company.add_user().id})


def _leaver(company):
    user = company.add_user()
    return Call(new_team(company, user), {"userId": user.id})


def _grant(company):
    place = {"scopeType": "Project", "projectId": company.p2}
    return Call(body={"teamId": new_team(company), "roleId": company.editor} | place)


def _granted(company):
    return grant(company.manager, new_team(company), company.editor, projectId=company.p2).ok()


def _team_grant(body=None):
    return lambda company: Call(_granted(company)["teamGrantId"], body)


def _grant_listed(company):
    team_grant = _granted(company)
    return Call(query={"teamId": team_grant["teamId"]}, target=team_grant["teamGrantId"])


ENTRIES = {
    "GET /api/v1/teams": Entry(_team_listed, other_company=BLIND, narrower=200),
    "GET /api/v1/teams/{id}": Entry(_team(), other_company=NO_TEAM, narrower=200),
    "POST /api/v1/teams": Entry(lambda c: Call(body=_name(), target=c.id), other_company=BLIND),
    "PATCH /api/v1/teams/{id}": Entry(_team(_name), other_company=NO_TEAM),
    "POST /api/v1/teams/{id}/archive": Entry(_team(), other_company=NO_TEAM),
    "GET /api/v1/teams/{id}/members": Entry(_team(), other_company=NO_TEAM, narrower=200),
    "POST /api/v1/teams/{id}/members": Entry(_joiner, other_company=NO_TEAM),
    "POST /api/v1/teams/{id}/members/remove": Entry(_leaver, other_company=NO_TEAM),
    "GET /api/v1/team-grants": Entry(_grant_listed, other_company=BLIND, narrower=BLIND),
    "GET /api/v1/team-grants/{id}": Entry(_team_grant(), *(NO_TEAM_GRANT,) * 3),
    "GET /api/v1/team-grants/{id}/kept-out": Entry(
        _team_grant(), other_company=NO_TEAM_GRANT, narrower=NO_TEAM_GRANT
    ),
    "POST /api/v1/team-grants": Entry(_grant, other_company=NO_TEAM),
    "PATCH /api/v1/team-grants/{id}": Entry(
        _team_grant({"expiresAt": "2999-01-01T00:00:00Z"}),
        other_company=NO_TEAM_GRANT,
        narrower=NO_TEAM_GRANT,
    ),
    "POST /api/v1/team-grants/{id}/revoke": Entry(
        _team_grant(), other_company=NO_TEAM_GRANT, narrower=NO_TEAM_GRANT
    ),
}
