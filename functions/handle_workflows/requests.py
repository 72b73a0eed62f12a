"""The routes of requests."""

from pin_identity.runtime.http.routes import Api

api = Api()
