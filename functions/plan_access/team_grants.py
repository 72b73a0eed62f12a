"""The routes of team grants."""

from pin_identity.runtime.http.routes import Api

api = Api()
