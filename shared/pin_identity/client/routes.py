"""What the client's subjects share: the connection, and reading a list page by page."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Generic, TypeGuard
from uuid import UUID

from pin_identity.client.connection import Connection
from pin_identity.client.replies import R, Reply, parse
from pin_identity.domain import limits
from pin_identity.domain.tenants import ALL_COMPANIES, Within

# A filter that takes one id, or up to `limits.USERS_PER_FILTER`. An empty collection finds nothing.
Ids = UUID | Collection[UUID]


class _Page(Reply):
    items: list[object]
    next_cursor: str | None
    unplaced: int = 0


@dataclass(frozen=True)
class Slice(Generic[R]):
    """One page of a list."""

    items: list[R]
    next_cursor: str | None
    # How many assignments a group's report may lack, because their project's group is not known.
    unplaced: int = 0


class Listing(Iterator[R]):
    """A list that has not been read yet. Iterate it for every item, or ask for one `page`."""

    def __init__(
        self,
        connection: Connection,
        item_type: type[R],
        path: str,
        company: UUID | None,
        filters: Mapping[str, object],
    ) -> None:
        self._connection = connection
        self._item_type = item_type
        self._path = path
        self._company = company
        self._finds_nothing = any(_is_ids(each) and not each for each in filters.values())
        self._filters = {name: _in_query(value) for name, value in filters.items()}
        self._items = (item for page in self.pages() for item in page.items)

    def __next__(self) -> R:
        return next(self._items)

    def page(self, *, cursor: str | None = None, rows: int) -> Slice[R]:
        """Make one call. `cursor` is the `next_cursor` of the page before."""
        if self._finds_nothing:
            return Slice([], None)
        query = {"limit": rows, "cursor": cursor, **self._filters}
        page = parse(_Page, self._connection.get(self._path, query, company=self._company))
        items = [parse(self._item_type, item) for item in page.items]
        return Slice(items, page.next_cursor, page.unplaced)

    def pages(self) -> Iterator[Slice[R]]:
        cursor = None
        while True:
            page = self.page(cursor=cursor, rows=limits.PAGE_ROWS)
            yield page
            if not (cursor := page.next_cursor):
                return


class Routes:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    def _list(
        self, item_type: type[R], path: str, company: UUID | None, **filters: object
    ) -> Listing[R]:
        return Listing(self.connection, item_type, path, company, filters)


def order(newest_first: bool) -> str | None:
    """The default order is not sent, since an older service may not know the parameter."""
    return "desc" if newest_first else None


def company_id(company: Within) -> UUID | None:
    return None if company is ALL_COMPANIES else company


def id_batches(ids: Iterable[UUID]) -> Iterator[list[UUID]]:
    """The ids, as many at a time as one filter takes."""
    wanted = sorted(set(ids))
    for start in range(0, len(wanted), limits.USERS_PER_FILTER):
        yield wanted[start : start + limits.USERS_PER_FILTER]


def _is_ids(value: object) -> TypeGuard[Collection[UUID]]:
    return isinstance(value, Collection) and not isinstance(value, str)


def _in_query(value: object) -> object:
    return ",".join(sorted(map(str, set(value)))) if _is_ids(value) else value
