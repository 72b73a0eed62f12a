"""The routes of eligibilities."""

from pin_identity.runtime.http.routes import Api

api = Api()
