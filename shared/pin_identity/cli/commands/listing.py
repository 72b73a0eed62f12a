"""The commands that list assignments as they are stored: `list` and `export`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from pin_identity.cli import options, time_options
from pin_identity.cli.options import PANEL, Filters
from pin_identity.cli.output import JsonOption, print_json

app = typer.Typer()


class Status(StrEnum):
    ACTIVE = "active"
    REVOKED = "revoked"
    EXPIRED = "expired"
    ALL = "all"

    @property
    def filter(self) -> str | None:
        return None if self is Status.ALL else self.capitalize()


StatusOption = Annotated[Status, typer.Option(case_sensitive=False, help="Which to include.")]


@app.command("list", rich_help_panel=PANEL)
def list_(
    user: options.User = None,
    role: options.Role = None,
    group: options.Group = None,
    project: options.Project = None,
    status: StatusOption = Status.ACTIVE,
    within: options.Within = None,
    day: options.On = None,
    ids: Annotated[bool, typer.Option("--ids", help="Show each assignment's id.")] = False,
    zone: options.Zone = None,
    company: options.Company = None,
    as_json: JsonOption = False,
) -> None:
    """Show who holds which role, where, and until when.

    With --project or --group it leaves inherited access out. `access` includes it.
    """
    options.at_most_one(group=group, project=project)
    filters = Filters(user, role, group, project, *time_options.ending(within, day, zone))
    from pin_identity.cli import assignments, session, views

    with session.signed_in(company) as directory:
        found = assignments.find(directory, filters, status=status.filter)
        if as_json:
            print_json([assignment.as_received for assignment in found])
        else:
            more = {"Id": [assignment.assignment_id for assignment in found]} if ids else None
            views.show_assignments(found, views.labels_for(directory, found), zone, more=more)
    assignments.note_inherited(filters)


@app.command("export", rich_help_panel=PANEL)
def export_(
    file: Annotated[Path, typer.Argument(help="The CSV file to write, or to replace.")],
    user: options.User = None,
    role: options.Role = None,
    group: options.Group = None,
    project: options.Project = None,
    status: StatusOption = Status.ALL,
    within: options.Within = None,
    day: options.On = None,
    zone: options.Zone = None,
    delimiter: options.DelimiterOption = None,
    company: options.Company = None,
    as_json: JsonOption = False,
) -> None:
    """Write assignments, with names, to a CSV file. It imports back.

    With --project or --group it leaves inherited access out. `access --csv` includes it.
    """
    options.at_most_one(group=group, project=project)
    filters = Filters(user, role, group, project, *time_options.ending(within, day, zone))
    from pin_identity.cli import assignments, csv_file, export, session

    csv_file.check(file, delimiter)
    with session.signed_in(company) as directory:
        rows = export.rows(directory, assignments.find(directory, filters, status=status.filter))
    csv_file.save(file, export.COLUMNS, rows, delimiter, as_json=as_json)
    assignments.note_inherited(filters)
