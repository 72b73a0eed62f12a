"""The routes of teams."""

from pin_identity.runtime.http.routes import Api

api = Api()
