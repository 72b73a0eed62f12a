"""Getting a job past a row that fails every time."""

from collections.abc import Callable, Iterator, Sequence
from typing import Protocol, TypeVar
from uuid import UUID

from pin_identity.store.database import Unreachable


class _OfUser(Protocol):
    @property
    def user_id(self) -> UUID: ...


R = TypeVar("R", bound=_OfUser)


def retry_apart(
    rows: Sequence[R], attempt: Callable[[Sequence[R]], object], should_stop: Callable[[], bool]
) -> Iterator[tuple[R, Exception]]:
    """Try a failed batch user by user, and a failing user's rows one by one. Yield what fails."""
    by_user: dict[UUID, list[R]] = {}
    for row in rows:
        by_user.setdefault(row.user_id, []).append(row)
    waiting = list(reversed(by_user.values()))
    while waiting and not should_stop():
        part = waiting.pop()
        try:
            attempt(part)
        except Unreachable:
            raise
        except Exception as error:
            if len(part) == 1:
                yield part[0], error
            else:
                waiting += [[row] for row in reversed(part)]
