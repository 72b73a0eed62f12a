"""Answers "may this user do this here?" in another service's own memory.

The names in `__all__`, and the module `testing`, are the public interface. The pin-identity service
imports this package's other modules too. Those may change in any release.
"""

from pin_identity_consumer import testing
from pin_identity_consumer._cache import AccessCache
from pin_identity_consumer._holdings import Scopes
from pin_identity_consumer._status import Status
from pin_identity_consumer.errors import StaleCacheError

__all__ = ["AccessCache", "Scopes", "StaleCacheError", "Status", "testing"]
