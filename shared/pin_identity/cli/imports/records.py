"""What the imports share: a row's company, and comparing a row with a stored record."""

import json
from collections.abc import Callable, Mapping
from typing import TypeVar
from unicodedata import normalize
from uuid import UUID

from pin_identity.cli.directory import Directory
from pin_identity.cli.errors import differs, invalid
from pin_identity.cli.imports.report import Outcome
from pin_identity.cli.imports.run import Options
from pin_identity.domain.tenants import ALL_COMPANIES, Within
from pin_identity.sheets.tables import Row

T = TypeVar("T")

# The stored values that a row contradicts, by column.
Differences = Mapping[str, object]


def company_of(directory: Directory, row: Row) -> Within:
    return directory.company_of_row(row.read("companyId", directory.company_id))


def required_company(directory: Directory, row: Row) -> UUID:
    company = company_of(directory, row)
    if company is not ALL_COMPANIES:
        return company
    raise invalid("The row names no company. Fill in companyId, or pass --company.")


def only_one(found: set[T], columns: tuple[str, ...]) -> T:
    """What several columns name, which must be one and the same."""
    if not found:
        raise invalid(f"The row names no {columns[0]}.")
    if len(found) > 1:
        raise invalid(f"The row names more than one {columns[0]}, in {' / '.join(columns)}.")
    return found.pop()


def compare(**columns: tuple[object, object]) -> Differences:
    """Each argument is a column's stored value and the row's, which is None for an empty cell."""
    return {
        column: stored
        for column, (stored, wanted) in columns.items()
        if wanted is not None and _as_displayed(stored) != _as_displayed(wanted)
    }


def describe(differences: Differences) -> str:
    return " and ".join(
        f"{column} {json.dumps(stored, ensure_ascii=False)}"
        for column, stored in differences.items()
    )


def update(options: Options, differences: Differences, write: Callable[[], object]) -> Outcome:
    """Change a record to match its row, which takes --update."""
    if not differences:
        return Outcome.UNCHANGED
    if not options.update:
        raise differs(
            f"It already exists, with {describe(differences)}. "
            "It was not changed: correct the row, or pass --update."
        )
    write()
    return Outcome.UPDATED


def _as_displayed(value: object) -> object:
    """Text that differs only by a no-break space, or in how an accent is encoded, is the same."""
    return normalize("NFKC", value) if isinstance(value, str) else value
