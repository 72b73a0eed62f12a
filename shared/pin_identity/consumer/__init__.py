"""Answers "may this user do this here?" in another service's own memory."""

from pin_identity.consumer._cache import AccessCache
from pin_identity.consumer._follower import StaleCacheError

__all__ = ["AccessCache", "StaleCacheError"]
