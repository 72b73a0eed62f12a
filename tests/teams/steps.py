"""What the tests of teams do again and again."""

from datetime import timedelta

from tests.requests.steps import in_scope
from tests.service.steps import finish_fan_out, ids, listed
from tests.support.service import new_id

NO_TEAM = (404, "IDENTITY_TEAM_NOT_FOUND")
NO_TEAM_GRANT = (404, "IDENTITY_TEAM_GRANT_NOT_FOUND")
ARCHIVED = (409, "IDENTITY_TEAM_ARCHIVED")


def new_team(company, *members, name=None):
    """Returns the team's id."""
    team = company.manager.post("/teams", {"name": name or f"Team {new_id()}"}).ok()["teamId"]
    for member in members:
        add(company.manager, team, member).ok()
    return team


def add(caller, team, user, **fields):
    return caller.post(f"/teams/{team}/members", {"userId": user.id} | fields)


def remove(caller, team, user):
    return caller.post(f"/teams/{team}/members/remove", {"userId": user.id})


def grant(caller, team, role, **fields):
    return caller.post("/team-grants", {"teamId": team} | in_scope(role, fields), key=new_id())


def granted(company, *members, role=None, **fields):
    """A new team's grant of `editor`, which has reached these members."""
    team = new_team(company, *members)
    team_grant = grant(company.manager, team, role or company.editor, **fields).ok()
    finish_fan_out(company.service)
    return team_grant


def path(team_grant):
    return f"/team-grants/{team_grant['teamGrantId']}"


def revoke(caller, team_grant):
    return caller.post(f"{path(team_grant)}/revoke")


def set_end(caller, team_grant, end, **fields):
    return caller.patch(path(team_grant), {"expiresAt": end} | fields)


def assignments_of(company, team_grant, **filters):
    wanted = {"teamGrantId": team_grant["teamGrantId"]} | filters
    return listed(company.manager, "/role-assignments", **wanted)


def holders_of(company, team_grant):
    """The users whose own rows are Active, whatever has become of the team's grant."""
    return set(ids(assignments_of(company, team_grant, status="Active"), "userId"))


def edits(company, user):
    """Asked of an instance whose cache is warm after the first time."""
    return user.check("doc.edit", company.id, projectId=company.p1)["allowed"]


def add_members(company, team, count):
    company.service.sql(
        """WITH new AS (
            INSERT INTO identity.users (user_id, company_id, full_name, folded_name, status)
            SELECT gen_random_uuid(), %s, 'U', 'u', 'Active' FROM generate_series(1, %s)
            RETURNING user_id, company_id)
        INSERT INTO identity.team_members (team_id, user_id, company_id, added_at)
        SELECT %s, user_id, company_id, now() FROM new""",
        company.id,
        count,
        team,
    )


def let_time_pass(service, **span):
    """Move the ends of teams' grants and of their members' rows back, as time would."""
    service.sql(
        """WITH passed AS (SELECT %s::interval AS span),
        grants AS (
            UPDATE identity.team_grants SET expires_at = expires_at - span FROM passed),
        own AS (
            UPDATE identity.role_assignments SET expires_at = expires_at - span FROM passed
            WHERE team_grant_id IS NOT NULL)
        -- Caches hold the old ends, which passing time would not have changed.
        UPDATE identity.roles SET revision = gen_random_uuid()""",
        timedelta(**span),
    )
