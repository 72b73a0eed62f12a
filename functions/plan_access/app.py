"""HTTP: teams and their grants, scheduled grants, and policies."""

from typing import Any

from functions.plan_access import policies, schedules, team_grants, teams
from pin_identity.runtime.environment import Environment
from pin_identity.runtime.http.edge import Event, serve
from pin_identity.runtime.http.routes import Api
from pin_identity.runtime.invocations import Context

api = Api(teams.api, team_grants.api, schedules.api, policies.api)


def handler(event: Event, context: Context) -> dict[str, Any]:
    return serve(api, Environment.current(), event, context)
