"""HTTP, read-only: checks, lists and the audit log."""

from typing import Any

from functions.check_access import assignments, audit, permissions
from pin_identity.runtime.environment import Environment
from pin_identity.runtime.http.edge import Event, serve
from pin_identity.runtime.http.routes import Api
from pin_identity.runtime.invocations import Context

api = Api(assignments.api, permissions.api, audit.api)


def handler(event: Event, context: Context) -> dict[str, Any]:
    return serve(api, Environment.current(), event, context)
