"""The routes of schedules."""

from pin_identity.runtime.http.routes import Api

api = Api()
