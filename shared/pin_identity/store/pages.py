"""The one way in which a list is read: from the last row of the page before, never by offset."""

import unicodedata
from collections.abc import Iterable, Mapping

from pin_identity.domain.pages import Cursor, Page, R, Window
from pin_identity.store.database import Database, Parameters
from pin_identity.store.timeouts import LONGEST_SILENCE


def given_filters(conditions: Mapping[str, str], values: Parameters) -> list[str]:
    """The conditions of those optional filters that have a value."""
    return [sql for name, sql in conditions.items() if values[name] is not None]


def search_pattern(search: str | None) -> str | None:
    """A pattern for `~` that finds this text in any case, in a column that has no folded copy.

    It lists both cases of each letter, since ILIKE knows Cyrillic only under some locales. Each
    character is written as its code, so that none has a special meaning.
    """
    if search is None:
        return None

    def any_case(char: str) -> str:
        cases = {each for each in (char, char.lower(), char.upper()) if len(each) == 1}
        return "[" + "".join(rf"\U{ord(each):08x}" for each in sorted(cases)) + "]"

    return "".join(map(any_case, unicodedata.normalize("NFC", search)))


def in_order(select: str, *, where: Iterable[str], order: tuple[str, str], window: Window) -> str:
    """The statement for all the rows past the window's cursor. It needs `cursor_values`."""
    at, id_ = order
    beyond, direction = ("<", "DESC") if window.newest_first else (">", "")
    conditions = list(where)
    if window.after:
        conditions.append(f"({at}, {id_}) {beyond} (%(after_at)s, %(after_id)s)")
    return f"""{select} WHERE {" AND ".join(conditions) or "true"}
        ORDER BY {at} {direction}, {id_} {direction}"""


def cursor_values(window: Window) -> Parameters:
    after_at, after_id = window.after or (None, None)
    return {"after_at": after_at, "after_id": after_id}


def read_page(
    db: Database,
    model: type[R],
    select: str,
    *,
    where: Iterable[str],
    order: tuple[str, str],
    values: Parameters,
    window: Window,
) -> "Page[R]":
    """`order` names the columns of an instant and an id, which `select` must give too."""
    at, id_ = order
    with db.waiting_at_most(LONGEST_SILENCE):
        rows = db.query(
            f"{in_order(select, where=where, order=order, window=window)} LIMIT %(rows)s",
            list,
            **values,
            **cursor_values(window),
            rows=window.limit + 1,
        )
    found = ((Cursor(row[at], row[id_]), model.model_validate(row)) for row in rows)
    return Page[model].of(found, window.limit)  # type: ignore[valid-type]
