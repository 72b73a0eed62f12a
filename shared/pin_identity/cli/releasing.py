"""Finding one of the caller's own assignments, which takes no right to list any."""

from uuid import UUID

from rich.text import Text

from pin_identity.cli import assignments
from pin_identity.cli.directory import Directory
from pin_identity.cli.labels import Labels
from pin_identity.cli.options import Filters
from pin_identity.cli.output import Failure, ambiguous, console, print_fields
from pin_identity.client.replies import Assignment


def find_own(directory: Directory, filters: Filters) -> UUID:
    """The id of the caller's only assignment of that role, in that place if one is named."""
    company, target = directory.one_company(), assignments.locate(directory, filters)
    place = target.project_id or target.project_group_id
    held = directory.client.access(
        company=company, user_id=directory.caller_id, role_id=target.role_id
    )
    found = [row for row in held.rows if place in (None, row.scope_id)]
    if not found:
        raise Failure(
            f"You have no assignment of {filters.role}{' in that very place' if place else ''}. "
            f"`pin-identity access --user {directory.caller_id}` shows what you hold."
        )
    if len(found) > 1:
        labels = Labels(directory)
        raise ambiguous(
            f"You hold {filters.role} by {len(found)} assignments. "
            "Name one with --project, --group or its id:",
            ((r.assignment_id, labels.scope(company, r.scope_type, r.scope_id)) for r in found),
        )
    return found[0].assignment_id


def show(directory: Directory, released: Assignment, *, dry_run: bool) -> None:
    labels = Labels(directory)
    console.print(Text("Would release" if dry_run else "Released", "bold green"))
    print_fields({"Role": labels.role(released), "Where": labels.where(released)})
