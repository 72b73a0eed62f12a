"""The form of a line in the table of routes: a call that succeeds, and what wrong callers get."""

from collections.abc import Callable
from typing import NamedTuple

from tests.service.steps import FORBIDDEN
from tests.support.service import Company, new_id

# The caller is answered, but is told nothing of what the call is aimed at.
BLIND = "blind"
UNAUTHORIZED = 401


class Call(NamedTuple):
    id: str | None = None
    body: dict | None = None
    query: dict | None = None
    target: str | None = None
    """An id that the rightful caller is shown."""

    def send(self, caller, route, *, key=None, **query):
        method, path = route.split()
        key = key or (new_id() if method != "GET" else None)
        query = (self.query or {}) | query
        return caller.request(method, path.format(id=self.id), self.body, key=key, query=query)


class Entry(NamedTuple):
    """The narrower manager has all of a manager's rights on `p1`, so calls aim at `p2` or above."""

    prepare: Callable[[Company], Call]
    no_right: object = FORBIDDEN
    other_company: object = FORBIDDEN
    narrower: object = FORBIDDEN
    standalone: bool = False
    """It succeeds only where there is no chessboard."""
