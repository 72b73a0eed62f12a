"""The routes of reviews."""

from pin_identity.runtime.http.routes import Api

api = Api()
