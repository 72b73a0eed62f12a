"""The routes of notices."""

from pin_identity.runtime.http.routes import Api

api = Api()
