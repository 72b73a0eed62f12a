"""The kinds of file that can be imported."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from pin_identity.cli.client import assignment_rows, directory_rows
from pin_identity.cli.client.importing import Plan
from pin_identity.cli.client.sheet import Layout, Sheet, read_sheet
from pin_identity.domain.roles import Right


class Kind(NamedTuple):
    layout: Layout
    needs: Right
    plan: Plan
    # Raises BadFile if the file as a whole must not be imported.
    inspect: Callable[[Sheet], None] = lambda sheet: None

    def read(self, path: Path) -> Sheet:
        sheet = read_sheet(path, self.layout)
        self.inspect(sheet)
        return sheet


KINDS = {
    "companies": Kind(directory_rows.COMPANIES, Right.PLATFORM, directory_rows.plan_company),
    "roles": Kind(directory_rows.ROLES, Right.ROLES, directory_rows.plan_role),
    "users": Kind(
        directory_rows.USERS, Right.USERS, directory_rows.plan_user, directory_rows.inspect_users
    ),
    "assignments": Kind(
        assignment_rows.LAYOUT, Right.MANAGE, assignment_rows.plan, assignment_rows.inspect
    ),
}
