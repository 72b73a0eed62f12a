"""Turning the users, roles and scopes that a person names into calls about assignments."""

from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from pin_identity.cli.directory import Directory
from pin_identity.cli.labels import Labels
from pin_identity.cli.options import Filters
from pin_identity.cli.output import Failure, ambiguous, note, progress_bar
from pin_identity.client.api import Client
from pin_identity.client.replies import Assignment, RoleInScope
from pin_identity.domain.assignments import AssignmentStatus
from pin_identity.domain.scopes import ScopeType
from pin_identity.domain.tenants import ALL_COMPANIES, Within


class Grant(NamedTuple):
    """A grant whose user and role have been looked up, and which is ready to be sent."""

    # None for platform staff.
    company: UUID | None
    user_id: UUID
    role_id: UUID
    scope_type: ScopeType
    project_group_id: UUID | None = None
    project_id: UUID | None = None
    expires_at: datetime | None = None
    comment: str | None = None
    # Set for a grant that is to be scheduled.
    starts_at: datetime | None = None

    @property
    def place(self) -> "Place":
        return Place(self.role_id, self.scope_type, self.project_group_id, self.project_id)


class Place(NamedTuple):
    """A role in a scope, in the order that `Grant` has them."""

    role_id: UUID
    scope_type: ScopeType
    project_group_id: UUID | None
    project_id: UUID | None

    @classmethod
    def of(cls, given: RoleInScope) -> "Place":
        group, project = given.scope_project_group_id, given.scope_project_id
        return cls(given.role_id, ScopeType(given.scope_type), group, project)


def implied_scope_type(company: UUID | None, group: UUID | None, project: UUID | None) -> ScopeType:
    """The type of the narrowest scope whose id is given."""
    if project:
        return ScopeType.PROJECT
    if group:
        return ScopeType.PROJECT_GROUP
    return ScopeType.ORGANIZATION if company else ScopeType.PLATFORM


def grant(client: Client, wanted: Grant, *, dry_run: bool) -> Assignment:
    return client.grant(
        company=_reaching(wanted.company),
        user_id=wanted.user_id,
        role_id=wanted.role_id,
        scope_type=wanted.scope_type,
        project_group_id=wanted.project_group_id,
        project_id=wanted.project_id,
        expires_at=wanted.expires_at,
        comment=wanted.comment,
        dry_run=dry_run,
    )


def revoke(
    directory: Directory, assignment_id: UUID, comment: str | None, *, dry_run: bool
) -> Assignment:
    return directory.client.revoke(
        company=directory.company,
        assignment_id=assignment_id,
        comment=comment,
        dry_run=dry_run,
    )


class Target(NamedTuple):
    """The ids of what a command's filters name."""

    company: Within
    user_id: UUID | None
    role_id: UUID | None
    project_group_id: UUID | None
    project_id: UUID | None


def locate(directory: Directory, filters: Filters, *, prefer_live: bool = False) -> Target:
    company, user_id = directory.company, None
    if filters.user:
        home, user_id = directory.users.locate(filters.user, company, prefer_live=prefer_live)
        company = _reaching(home)
    role_id = group = project = None
    if filters.role:
        role_id = directory.role_id(filters.role, None if company is ALL_COMPANIES else company)
    if filters.group:
        group = directory.scope_id(filters.group, ScopeType.PROJECT_GROUP, company)
    if filters.project:
        project = directory.scope_id(filters.project, ScopeType.PROJECT, company, group=group)
    return Target(company, user_id, role_id, group, project)


def find(
    directory: Directory, filters: Filters, *, status: str | None, prefer_live: bool = False
) -> list[Assignment]:
    target = locate(directory, filters, prefer_live=prefer_live)
    matches = directory.client.list_assignments(
        **target._asdict(), status=status, expires_before=filters.ends_before
    )
    with progress_bar() as bar:
        found = bar.track(matches, description="Reading")
        return [each for each in found if filters.keeps_end(each.expires_at)]


def find_one(
    directory: Directory,
    filters: Filters,
    *,
    prefer_live: bool = False,
    prefer_direct: bool = False,
) -> Assignment:
    """The only Active assignment that the filters match.

    `prefer_direct` passes over those that teams gave. That suits moving an end, which a team sets.
    It does not suit a revoke, which would then leave the access there.
    """
    found = find(directory, filters, status=AssignmentStatus.ACTIVE, prefer_live=prefer_live)
    if prefer_direct:
        found = [each for each in found if not each.team_grant_id] or found
    if not found:
        raise Failure(
            f"{filters.user} has no such Active assignment that you can see. "
            "`pin-identity list --user` shows what they hold, and `scheduled list` what they will."
        )
    if len(found) > 1:
        labels, scopes = Labels(directory), len({Place.of(each) for each in found})
        how = f"in {scopes} scopes" if scopes == len(found) else f"{len(found)} times"
        raise ambiguous(
            f"{filters.user} holds {filters.role} {how}. "
            "Name one with --project, --group or its id, or add --all:",
            ((a.assignment_id, labels.where(a), labels.origin(a)) for a in found),
        )
    return found[0]


def note_unreadable(directory: Directory) -> None:
    if not directory.reads_whole_company():
        note("You may read only some of the company's projects, so this leaves out the others.")


def note_left_out(directory: Directory, filters: Filters) -> None:
    """For scheduled grants, eligibilities and requests, whose filters match one scope exactly."""
    if directory.may_read:
        note_unreadable(directory)
    if filters.project:
        note("Those for the project's group, or for the whole company, are left out.")
    elif filters.group:
        note("Those for the group's projects, or for the whole company, are left out.")


def note_inherited(filters: Filters) -> None:
    if filters.project:
        note(
            "Access that the project inherits from its group or the company is left out. "
            "`pin-identity access --project` shows all of it."
        )
    elif filters.group:
        note(
            "Access that the group inherits from the company, and access in its projects, is left "
            "out. `pin-identity access --group` shows all of it."
        )


def _reaching(company_of_user: UUID | None) -> Within:
    """Platform staff have no company, so only the routes across all companies reach them."""
    return company_of_user or ALL_COMPANIES
