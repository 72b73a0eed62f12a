"""A grant as its form describes it: what it would do for each person, and making it."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import NamedTuple
from uuid import UUID

from pin_identity.client.errors import DuplicateAssignment
from pin_identity.client.replies import Access, Assignment, Role, User
from pin_identity.client.schedules import ScheduledGrant
from pin_identity.console.places import Place
from pin_identity.console.visit import Visit
from pin_identity.domain import limits
from pin_identity.domain.scopes import ScopeType


class Held(NamedTuple):
    """The same role in the same place, which the person was granted before."""

    assignment_id: UUID
    expires_at: datetime | None


class Recipient(NamedTuple):
    user: User
    # Whether the grant will be made for them.
    gets_it: bool
    held: Held | None = None
    # The same role through a team or a place above. It does not stand in the grant's way.
    also: Access | None = None


class Forecast(NamedTuple):
    recipients: list[Recipient]
    # If it is false, more of them may have the role already.
    is_complete: bool = True


@dataclass(frozen=True)
class Grant:
    visit: Visit
    role: Role
    place: Place
    # None is now, and no end.
    start: datetime | None
    end: datetime | None
    comment: str | None

    def give(self, user: User, *, dry_run: bool = False) -> Assignment | ScheduledGrant:
        api, place = self.visit.api, self.place
        send = partial(api.schedule_grant, starts_at=self.start) if self.start else api.grant
        return send(
            company=self.visit.company,
            user_id=user.user_id,
            role_id=self.role.role_id,
            scope_type=place.type,
            project_group_id=place.project_group_id,
            project_id=place.project_id,
            expires_at=self.end,
            comment=self.comment,
            dry_run=dry_run,
        )

    def forecast(self, users: list[User]) -> Forecast:
        """It makes one call. For one person that is a dry run, so it may raise `Refused`."""
        if len(users) == 1:
            return Forecast([self._tried(users[0])])
        found = self.visit.api.list_access(
            company=self.visit.company,
            user_id=[user.user_id for user in users],
            role_id=self.role.role_id,
            project_group_id=self.place.project_group_id,
            project_id=self.place.project_id,
        ).page(rows=limits.PAGE_ROWS)
        return Forecast([self._judged(user, found.items) for user in users], not found.next_cursor)

    def _tried(self, user: User) -> Recipient:
        try:
            self.give(user, dry_run=True)
        except DuplicateAssignment as duplicate:
            return Recipient(user, False, Held(duplicate.assignment_id, duplicate.expires_at))
        return Recipient(user, True)

    def _judged(self, user: User, rows: list[Access]) -> Recipient:
        held = also = None
        for row in (row for row in rows if row.user_id == user.user_id):
            is_here = row.scope_id == self.place.id
            is_above = (
                row.scope_type == ScopeType.ORGANIZATION or row.scope_id == self.place.parent_id
            )
            if is_here and not row.team_grant_id:
                held = Held(row.assignment_id, row.expires_at)
            elif is_here or is_above:
                also = row
        # A later start takes a blocked person too, and extends what is held by then.
        is_open = user.status != "Blocked" and held is None
        gets_it = user.status != "Archived" and (is_open or self.start is not None)
        return Recipient(user, gets_it, held, also)
