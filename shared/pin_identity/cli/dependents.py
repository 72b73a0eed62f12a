"""What ends beside the assignments when a user, role or team is archived, or a scope deleted."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import tzinfo
from typing import NamedTuple, TypeVar
from uuid import UUID

from pin_identity.cli import access_requests, eligibilities, scheduled_views, team_views
from pin_identity.cli.directory import Directory
from pin_identity.cli.labels import Labels
from pin_identity.cli.output import console
from pin_identity.client.errors import NoSuchRoute
from pin_identity.client.replies import RoleInScope
from pin_identity.domain.access_requests import RequestStatus
from pin_identity.domain.assignments import AssignmentStatus
from pin_identity.domain.eligibilities import EligibilityStatus
from pin_identity.domain.schedules import ScheduleStatus

T = TypeVar("T", bound=RoleInScope)


class Going(NamedTuple):
    """What is to be archived or deleted. One member beside `company` is set."""

    company: UUID
    user_id: UUID | None = None
    role_id: UUID | None = None
    scope_ids: Collection[UUID] = ()

    def takes(self, found: Iterable[T]) -> list[T]:
        """The service has matched the user or the role. Scopes are many, and are matched here."""
        return [
            each
            for each in found
            if not self.scope_ids
            or (each.scope_project_id or each.scope_project_group_id) in self.scope_ids
        ]


def show(directory: Directory, going: Going, zone: tzinfo | None) -> None:
    """A table for each kind of which something would end, as far as the caller may read."""
    if not directory.may_read:
        return
    client, doing = directory.client, "Deleting" if going.scope_ids else "Archiving"
    company, user_id, role_id, _ = going
    with suppress(NoSuchRoute):  # Release 0.1 has none of these.
        given = client.list_team_grants(
            company=company, role_id=role_id, status=AssignmentStatus.ACTIVE
        )
        if not user_id and (grants := going.takes(given)):
            console.print()
            team_views.show_grants(grants, Labels(directory), zone, action=f"{doing} revokes")

        waiting = client.list_scheduled_grants(
            company=company, user_id=user_id, role_id=role_id, status=ScheduleStatus.SCHEDULED
        )
        if starts := going.takes(waiting):
            console.print()
            labels = scheduled_views.labels_for(directory, starts)
            scheduled_views.show_all(starts, labels, zone, action=f"{doing} cancels")

        active = client.list_eligibilities(
            company=company, user_id=user_id, role_id=role_id, status=EligibilityStatus.ACTIVE
        )
        if offers := going.takes(active):
            console.print()
            eligibilities.show_all(directory, offers, zone, action=f"{doing} revokes")

        pending = client.list_requests(
            company=company, user_id=user_id, role_id=role_id, status=RequestStatus.PENDING
        )
        if requests := going.takes(pending):
            console.print()
            access_requests.show_all(directory, requests, zone, action=f"{doing} cancels")


def show_of_team(directory: Directory, company: UUID, team_id: UUID, zone: tzinfo | None) -> None:
    """A team's members and grants are shown with the team, which leaves its eligibilities."""
    active = directory.client.list_eligibilities(
        company=company, team_id=team_id, status=EligibilityStatus.ACTIVE
    )
    if offers := list(active):
        console.print()
        eligibilities.show_all(directory, offers, zone, action="Archiving revokes")
