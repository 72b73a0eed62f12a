"""Release 0.1's name for `pin_identity_consumer`. Both names give the very same objects."""

from pin_identity_consumer import AccessCache, Scopes, StaleCacheError, Status, testing

__all__ = ["AccessCache", "Scopes", "StaleCacheError", "Status", "testing"]
