"""HTTP: eligibilities, requests, reviews and notices."""

from typing import Any

from functions.handle_workflows import eligibilities, notices, requests, reviews
from pin_identity.runtime.environment import Environment
from pin_identity.runtime.http.edge import Event, serve
from pin_identity.runtime.http.routes import Api
from pin_identity.runtime.invocations import Context

api = Api(eligibilities.api, requests.api, reviews.api, notices.api)


def handler(event: Event, context: Context) -> dict[str, Any]:
    return serve(api, Environment.current(), event, context)
