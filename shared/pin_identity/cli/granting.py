"""The work of `grant`: every combination of what its options name, or a copy of someone's roles."""

from collections.abc import Sequence
from datetime import datetime, tzinfo
from functools import partial
from typing import NamedTuple
from uuid import UUID

from pin_identity.cli import assignments, bulk, scheduled, scheduled_views, views
from pin_identity.cli.assignments import Grant, Place
from pin_identity.cli.directory import Directory
from pin_identity.cli.errors import invalid
from pin_identity.cli.labels import Labels
from pin_identity.cli.moments import show_with_zone
from pin_identity.cli.options import Filters, Manner
from pin_identity.cli.output import Failure, note, print_json
from pin_identity.client.errors import DuplicateAssignment, Refused
from pin_identity.client.replies import Assignment
from pin_identity.client.schedules import ScheduledGrant
from pin_identity.domain.assignments import AssignmentStatus
from pin_identity.domain.scopes import ScopeType
from pin_identity_consumer.decision import has_ended

Granted = Assignment | ScheduledGrant


class Request(NamedTuple):
    """The options, as they were typed. It has groups or projects, and never both."""

    # Users, or teams.
    holders: Sequence[str]
    roles: Sequence[str]
    groups: Sequence[str]
    projects: Sequence[str]
    start: datetime | None
    end: datetime | None
    comment: str | None

    @property
    def names_several(self) -> bool:
        return any(len(each) > 1 for each in (self.holders, self.roles, self.groups, self.projects))


def combinations(directory: Directory, request: Request) -> list[Grant]:
    return [
        Grant(company, user_id, *place, request.end, request.comment, request.start)
        for company, user_id in _users(directory, request)
        for place in places(directory, request, company)
    ]


def places(directory: Directory, request: Request, company: UUID | None) -> list[Place]:
    found = [
        Place(role_id, assignments.implied_scope_type(company, group, project), group, project)
        for role_id in [directory.role_id(role, company) for role in request.roles]
        for group, project in _scopes(directory, request, company) or [(None, None)]
    ]
    return list(dict.fromkeys(found))  # A name and a code may mean the same role.


def copies(directory: Directory, request: Request, model: str, end: datetime) -> list[Grant]:
    """What `model` has in force, for each user, until `end` or its own end if that is sooner.

    Roles, groups and projects in the request narrow what is copied.
    """
    company, model_id = directory.users.locate(model, directory.company, prefer_live=True)
    if company is None:
        raise invalid("The roles of platform staff cannot be copied. Grant them with --role.")
    roles = {directory.role_id(role, company) for role in request.roles}
    scopes = _scopes(directory, request, company)
    originals = {
        place: min(end, each.expires_at or end)
        for place, each in _longest_held(directory, company, model_id).items()
        if (not roles or place.role_id in roles)
        and (not scopes or (place.project_group_id, place.project_id) in scopes)
        and not (request.start and has_ended(each.expires_at, request.start))
    }
    assignments.note_inherited(
        Filters(group=", ".join(request.groups), project=", ".join(request.projects))
    )
    if not originals:
        when = "that lasts until the start and" if request.start else "in force"
        raise Failure(f"{model} has no such assignment {when} that you can see. Nothing to copy.")

    grants = []
    for home, user_id in _users(directory, request):
        if user_id == model_id or home != company:
            raise invalid("--like must name another user of the same company.")
        held, labels = _longest_held(directory, company, user_id), Labels(directory, [user_id])
        for place, copy_end in originals.items():
            own = held.get(place)
            if own and (own.expires_at or copy_end) >= copy_end:
                note(f"Already held for at least as long: {labels.assignment(own)}")
            else:
                grants.append(
                    Grant(company, user_id, *place, copy_end, request.comment, request.start)
                )
    return grants


def grant_one(directory: Directory, wanted: Grant, manner: Manner) -> None:
    granted = _send(directory, manner.zone, wanted, dry_run=manner.dry_run)
    if manner.as_json:
        print_json(granted.as_received)
    elif isinstance(granted, Assignment):
        action = "Would grant" if manner.dry_run else "Granted"
        views.show_assignment(action, granted, directory, manner.zone)
    else:
        action = "Would schedule" if manner.dry_run else "Scheduled"
        scheduled_views.show_one(action, granted, directory, manner.zone)


def grant_all(directory: Directory, grants: list[Grant], manner: Manner) -> None:
    labels = Labels(directory, [directory.caller_id, *(each.user_id for each in grants)])
    zone, dry_run = manner.zone, manner.dry_run

    def describe(grant: Grant) -> str:
        return f"{labels.user(grant.user_id)}, {describe_place(labels, grant.company, grant.place)}"

    send = partial(_send, directory, zone)
    checked = bulk.check_all(grants, send, describe)
    sent = bulk.Sent[Grant, Granted](checked) if dry_run else bulk.send_all(grants, send)
    if manner.as_json:
        print_json([each.as_received for each in sent.done])
    elif later := [each for each in sent.done if isinstance(each, ScheduledGrant)]:
        scheduled_views.show_all(later, labels, zone, action="Would make" if dry_run else "Made")
    else:
        now = [each for each in sent.done if isinstance(each, Assignment)]
        views.show_assignments(now, labels, zone, action="Would grant" if dry_run else "Granted")
    sent.require_all(describe)


def describe_place(labels: Labels, company: UUID | None, place: Place) -> str:
    where = labels.scope(company, place.scope_type, place.project_id or place.project_group_id)
    return f"{labels.role_by_id(company, place.role_id)}, {where}"


def _send(directory: Directory, zone: tzinfo | None, wanted: Grant, *, dry_run: bool) -> Granted:
    if wanted.starts_at:
        return scheduled.schedule(directory.client, wanted, wanted.starts_at, dry_run=dry_run)
    try:
        return assignments.grant(directory.client, wanted, dry_run=dry_run)
    except DuplicateAssignment as held:
        company = f" --company {wanted.company}" if directory.is_administrator else ""
        extend = f"pin-identity extend {held.assignment_id}{company}"
        term = (
            f"until {show_with_zone(held.expires_at, zone)}. To move that end, run "
            f"`{extend} --until TIME`."
            if held.expires_at
            else f"with no end. To give it one, run `{extend} --shorten --until TIME`."
        )
        raise Refused(held.code, f"They already hold this role there, {term}") from None


def _users(directory: Directory, request: Request) -> list[tuple[UUID | None, UUID]]:
    located = (
        directory.users.locate(user, directory.company, prefer_live=True)
        for user in request.holders
    )
    return list(dict.fromkeys(located))  # A name and an address may mean the same person.


def _scopes(
    directory: Directory, request: Request, company: UUID | None
) -> list[tuple[UUID | None, UUID | None]]:
    """Each one as a group's id and a project's, of which one is None."""
    groups = [directory.scope_id(each, ScopeType.PROJECT_GROUP, company) for each in request.groups]
    projects = [directory.scope_id(each, ScopeType.PROJECT, company) for each in request.projects]
    return [*((group, None) for group in groups), *((None, project) for project in projects)]


def _longest_held(directory: Directory, company: UUID, user_id: UUID) -> dict[Place, Assignment]:
    """What is in force. Teams can give a user the same role in the same scope several times."""
    active = directory.client.list_assignments(
        company=company, user_id=user_id, status=AssignmentStatus.ACTIVE
    )
    longest: dict[Place, Assignment] = {}
    for each in active:
        other = longest.get(Place.of(each))
        if each.in_force and (other is None or _outlasts(each, other)):
            longest[Place.of(each)] = each
    return longest


def _outlasts(one: Assignment, other: Assignment) -> bool:
    return other.expires_at is not None and not has_ended(one.expires_at, other.expires_at)
