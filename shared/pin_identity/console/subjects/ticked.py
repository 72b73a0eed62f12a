"""The access that was ticked in a list, for the forms that change its end or revoke it."""

from dataclasses import dataclass, field
from typing import Literal

from pin_identity.client.replies import Assignment
from pin_identity.console.forms import MOST_AT_ONCE
from pin_identity.console.language import reader
from pin_identity.console.visit import Visit

Obstacle = Literal["ended", "team", "rights"]


@dataclass(frozen=True)
class Ticked:
    # All that was found, in the order of the list.
    rows: list[Assignment]
    # How many were not, as when they hold in a place above the viewer's own.
    missing: int
    changeable: list[Assignment] = field(default_factory=list)
    left_alone: list[tuple[Assignment, Obstacle]] = field(default_factory=list)

    @property
    def is_one(self) -> bool:
        return len(self.rows) == 1


def read(visit: Visit) -> Ticked:
    """The rows that the form names in `id`. It makes one call."""
    ids = visit.form.ids("id")
    listing = visit.api.list_assignments(company=visit.company, assignment_id=ids)
    rows = sorted(listing.page(rows=MOST_AT_ONCE).items, key=lambda a: ids.index(a.assignment_id))
    ticked = Ticked(rows, missing=len(ids) - len(rows))
    for row in rows:
        if found := obstacle(visit, row):
            ticked.left_alone.append((row, found))
        else:
            ticked.changeable.append(row)
    return ticked


def obstacle(visit: Visit, assignment: Assignment) -> Obstacle | None:
    """Why the viewer cannot change or revoke it here.

    The API would revoke one member's access from a team. But they would stay in the team, and only
    leaving and joining again would bring it back, so the console sends people to the team instead.
    """
    end = assignment.expires_at
    if assignment.status != "Active" or (end and end <= reader().now):
        return "ended"
    if assignment.team_grant_id:
        return "team"
    return None if visit.viewer.may_manage(assignment.scope_type, assignment.scope_id) else "rights"
