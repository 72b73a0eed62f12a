"""The one way in which a list is read: by keyset, so that any page costs the same."""

from collections.abc import Mapping

from pin_identity.domain.pages import Cursor, Page, R, Window
from pin_identity.store.database import Database, Parameters


def read_page(
    db: Database,
    model: type[R],
    select: str,
    *,
    order: tuple[str, str],
    conditions: Mapping[str, str],
    values: Parameters,
    window: Window,
) -> "Page[R]":
    """`select` gives the `order` columns too. A condition applies when its name has a value."""
    at, id_ = order
    chosen = [sql for name, sql in conditions.items() if values.get(name) is not None]
    if window.after:
        chosen.append(f"({at}, {id_}) > (%(after_at)s, %(after_id)s)")
    after_at, after_id = window.after or (None, None)
    rows = db.query(
        f"{select} WHERE {' AND '.join(chosen) or 'true'} ORDER BY {at}, {id_} LIMIT %(rows)s",
        list,
        **values,
        after_at=after_at,
        after_id=after_id,
        rows=window.limit + 1,
    ).get()
    found = ((Cursor(row[at], row[id_]), model.model_validate(row)) for row in rows)
    return Page[model].of(found, window.limit)  # type: ignore[valid-type]
