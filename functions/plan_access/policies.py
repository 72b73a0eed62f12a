"""The routes of policies."""

from pin_identity.runtime.http.routes import Api

api = Api()
