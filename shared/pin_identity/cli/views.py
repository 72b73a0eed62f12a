"""Assignments, for people to read."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import tzinfo
from uuid import UUID

from rich.text import Text

from pin_identity.cli.directory import Directory
from pin_identity.cli.labels import Labels
from pin_identity.cli.moments import show_end, show_with_zone, zone_note
from pin_identity.cli.names import fold_name
from pin_identity.cli.output import console, counted, print_fields, print_table, say
from pin_identity.client.replies import Assignment
from pin_identity.client.team_grants import TeamGrant
from pin_identity.domain.assignments import AssignmentStatus


def labels_for(directory: Directory, assignments: Iterable[Assignment]) -> Labels:
    return Labels(directory, (assignment.user_id for assignment in assignments))


def show_assignment(
    action: str, assignment: Assignment, directory: Directory, zone: tzinfo | None
) -> None:
    labels, end = labels_for(directory, [assignment]), assignment.expires_at
    fields = {
        "User": labels.user(assignment.user_id),
        "Role": labels.role(assignment),
        "Where": labels.where(assignment),
        "Ends": show_with_zone(end, zone) if end else "never",
    }
    if origin := labels.origin(assignment):
        fields["Through"] = origin
    show_fields(action, fields, directory, assignment.scope_organization_id)


def show_fields(
    action: str, fields: Mapping[str, object], directory: Directory, company: UUID | None
) -> None:
    """One thing that a command changed. An administrator is also told its company."""
    if directory.is_administrator:
        fields = {**fields, "Company": Labels(directory).company(company)}
    if action:
        console.print(Text(action, "bold green"))
    print_fields(fields)


def show_assignments(
    assignments: Sequence[Assignment],
    labels: Labels,
    zone: tzinfo | None,
    *,
    action: str = "",
    more: Mapping[str, Sequence[object]] | None = None,
) -> None:
    """One table, by name. `more` has further columns, with a cell for each assignment."""
    columns: dict[str, Sequence[object]] = {}
    if len({each.scope_organization_id for each in assignments}) > 1:
        columns["Company"] = [labels.company(each.scope_organization_id) for each in assignments]
    columns |= {
        "User": [labels.user(each.user_id) for each in assignments],
        "Role": [labels.role(each) for each in assignments],
        "Where": [labels.where(each) for each in assignments],
        "Ends": [show_end(each.expires_at, zone) for each in assignments],
    }
    if any(status_of(each) != AssignmentStatus.ACTIVE for each in assignments):
        columns["Status"] = [status_of(each) for each in assignments]
    if any(origins := [labels.origin(each) for each in assignments]):
        columns["Through"] = origins
    show_table(columns | dict(more or {}), "assignment", zone, action=action)


def show_table(
    columns: Mapping[str, Sequence[object]], noun: str, zone: tzinfo | None, *, action: str = ""
) -> None:
    """Rows that have times in them, sorted by name, with a line below that counts them."""
    rows = by_name(zip(*columns.values(), strict=True))
    summary = f"{action} {counted(len(rows), noun)}.".strip()
    if rows:
        print_table(list(columns), rows)
        summary += f" {zone_note(zone)}"
    say(summary)


def by_name(rows: Iterable[Sequence[object]]) -> list[Sequence[object]]:
    return sorted(rows, key=lambda row: [fold_name(str(cell)) for cell in row])


def status_of(held: Assignment | TeamGrant) -> str:
    gives_nothing = held.status == AssignmentStatus.ACTIVE and not held.in_force
    return "No access" if gives_nothing else held.status
