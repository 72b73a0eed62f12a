"""The kinds of file that can be imported."""

from collections.abc import Callable
from datetime import tzinfo
from typing import NamedTuple

from pin_identity.cli.imports import assignments, companies, roles, scopes, teams, users
from pin_identity.cli.imports.run import Context, Plan
from pin_identity.domain.roles import Right
from pin_identity.sheets.layouts import Layout
from pin_identity.sheets.tables import Sheet
from pin_identity.sheets.text import fold, quoted


class Kind(NamedTuple):
    layout: Layout
    needs: Right
    planner: Callable[[Context], Plan]
    # Gives the sheet as it is to be imported. It raises BadFile if none of it must be.
    prepare: Callable[[Sheet, tzinfo | None], Sheet] = lambda sheet, zone: sheet


KINDS = {
    "companies": Kind(companies.LAYOUT, Right.PLATFORM, companies.planner),
    "roles": Kind(roles.LAYOUT, Right.ROLES, roles.planner),
    "scopes": Kind(scopes.LAYOUT, Right.MANAGE, scopes.Planner, scopes.prepare),
    "users": Kind(users.LAYOUT, Right.USERS, users.planner, users.prepare),
    "teams": Kind(teams.LAYOUT, Right.MANAGE, teams.Planner, teams.prepare),
    "assignments": Kind(assignments.LAYOUT, Right.MANAGE, assignments.planner, assignments.prepare),
}


def translated_headings(sheet: Sheet) -> list[str]:
    """The headings that were taken for a column of another name, which may explain a failure."""
    return [
        f"{quoted(heading)} as {column}"
        for column, headings in sheet.columns.items()
        for heading in headings
        if fold(heading) != fold(column)
    ]
