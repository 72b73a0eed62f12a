"""Blocking, unblocking, offboarding and erasing a person.

Each form shows its whole effect, so it has one step. One that is sent goes straight to its write:
if it was sent before, the person's status has moved on, and the API replays its first answer.
"""

from uuid import UUID

from starlette.responses import Response

from pin_identity.client.errors import Refused, Unavailable
from pin_identity.client.replies import Assignment, R, User
from pin_identity.client.routes import Listing, Slice
from pin_identity.client.schedules import ScheduledGrant
from pin_identity.console import refusals, times
from pin_identity.console.addresses import link
from pin_identity.console.language import _
from pin_identity.console.routing import Pages
from pin_identity.console.subjects.people import address_of, get_person, is_erased, read_block_at
from pin_identity.console.viewer import Can
from pin_identity.console.visit import ROWS, Visit
from pin_identity.domain.assignments import AssignmentStatus
from pin_identity.domain.directory import UserStatus
from pin_identity.domain.eligibilities import EligibilityStatus
from pin_identity.domain.schedules import ScheduleStatus
from pin_identity.domain.teams import TeamStatus

pages = Pages()


@pages.form("/people/{user_id:uuid}/block", needs=Can.EDIT_PEOPLE)
def block(visit: Visit, user_id: UUID) -> Response:
    form, user = visit.form, get_person(visit, user_id)
    if user.status == UserStatus.ARCHIVED:
        return _has_left(visit, user)
    form.start_with(when="now")
    if user.block_at and form.values.get("when") == "date":
        form.start_with(last_day=times.local(user.block_at - times.MINUTE).date())
    when = form.choice("when", ["now", "date"], required=True)
    block_at = read_block_at(form, required=when == "date")
    if block_at and when == "now":
        form.refuse("when", _("This option and the box below disagree. Clear one of them."))
    if form.accepted:
        with form.refusals():
            if block_at is None:
                _set_status(visit, user, UserStatus.BLOCKED)
                return _taken_away(visit, user, _("%(name)s is blocked.", name=user.full_name))
            visit.api.edit_user(company=visit.company, user_id=user_id, block_at=block_at)
            message = _(
                "%(name)s will be blocked: %(when)s.", name=user.full_name, when=times.end(block_at)
            )
            return visit.done(visit.back(address_of(user)), message)
    offers = visit.api.list_eligibilities(
        company=visit.company, sponsor_user_id=user_id, status=EligibilityStatus.ACTIVE
    )
    return visit.render(
        "people/block.html",
        user=user,
        access=_access(visit, user),
        starts=_sponsored_starts(visit, user),
        offers=_first(visit, offers),
    )


@pages.form("/people/{user_id:uuid}/cancel-block", needs=Can.EDIT_PEOPLE)
def cancel_block(visit: Visit, user_id: UUID) -> Response:
    user = get_person(visit, user_id)
    if visit.form.accepted:
        with visit.form.refusals():
            user = visit.api.edit_user(company=visit.company, user_id=user_id, clear=["blockAt"])
    if user.block_at:
        return visit.render("people/cancel_block.html", user=user)
    # The date may have come while the form was open.
    if user.status == UserStatus.BLOCKED:
        message = _("%(name)s has no last day now, but is blocked.", name=user.full_name)
    else:
        message = _("%(name)s has no last day now.", name=user.full_name)
    return visit.done(visit.back(address_of(user)), message)


@pages.form("/people/{user_id:uuid}/unblock", needs=Can.EDIT_PEOPLE)
def unblock(visit: Visit, user_id: UUID) -> Response:
    form, user = visit.form, get_person(visit, user_id)
    if not form.sent and user.status != UserStatus.BLOCKED:
        return visit.done(address_of(user), _("%(name)s is not blocked.", name=user.full_name))
    # Whether the directory's block can be lifted here is something that only the API knows.
    after, refusal = None, None
    try:
        after = _set_status(visit, user, UserStatus.ACTIVE, dry_run=not form.accepted)
    except Unavailable:
        raise
    except Refused as refused:
        refusal = refusals.explain(refused)
    if after and form.accepted:
        if after.status == UserStatus.BLOCKED:
            message = _("%(name)s is still blocked by your directory.", name=user.full_name)
        else:
            message = _("%(name)s is unblocked.", name=user.full_name)
        return visit.done(visit.back(address_of(user)), message)
    return visit.render(
        "people/unblock.html", user=user, after=after, refusal=refusal, access=_access(visit, user)
    )


@pages.form("/people/{user_id:uuid}/offboard", needs=Can.EDIT_PEOPLE)
def offboard(visit: Visit, user_id: UUID) -> Response:
    form, user = visit.form, get_person(visit, user_id)
    if form.accepted:
        with form.refusals():
            _set_status(visit, user, UserStatus.ARCHIVED)
            return _taken_away(visit, user, _("%(name)s is offboarded.", name=user.full_name))
    if user.status == UserStatus.ARCHIVED:
        return _has_left(visit, user)
    teams = visit.api.list_teams(company=visit.company, user_id=user_id, status=TeamStatus.ACTIVE)
    return visit.render(
        "people/offboard.html",
        user=user,
        access=_access(visit, user),
        teams=_first(visit, teams),
        starts=_sponsored_starts(visit, user),
    )


@pages.form("/people/{user_id:uuid}/erase", needs=Can.ERASE_PEOPLE)
def erase(visit: Visit, user_id: UUID) -> Response:
    form, user = visit.form, get_person(visit, user_id)
    if not form.flag("sure"):
        form.refuse("sure", _("Tick the box to go on."))
    if form.accepted:
        with form.refusals():
            user = visit.api.erase_user(company=visit.company, user_id=user_id)
    if is_erased(user):
        # The message travels in a cookie, so it has no name.
        return visit.done(address_of(user), _("The person's details are erased."))
    return visit.render("people/erase.html", user=user)


def _set_status(visit: Visit, user: User, status: UserStatus, *, dry_run: bool = False) -> User:
    return visit.api.set_user_status(
        company=visit.company, user_id=user.user_id, status=status, dry_run=dry_run
    )


def _taken_away(visit: Visit, user: User, message: str) -> Response:
    """Lead to the services confirming it, which only those who may read access can see."""
    if visit.viewer.can(Can.READ):
        return visit.done(link("/access/delivery", user_id=user.user_id), message)
    return visit.done(visit.back(address_of(user)), message)


def _has_left(visit: Visit, user: User) -> Response:
    return visit.done(address_of(user), _("%(name)s is offboarded.", name=user.full_name))


def _access(visit: Visit, user: User) -> Slice[Assignment] | None:
    """What has not ended. A blocked person has none in force, so that filter would not do."""
    listing = visit.api.list_assignments(
        company=visit.company, user_id=user.user_id, status=AssignmentStatus.ACTIVE
    )
    return _first(visit, listing)


def _sponsored_starts(visit: Visit, user: User) -> Slice[ScheduledGrant] | None:
    listing = visit.api.list_scheduled_grants(
        company=visit.company, sponsor_user_id=user.user_id, status=ScheduleStatus.SCHEDULED
    )
    return _first(visit, listing)


def _first(visit: Visit, listing: Listing[R]) -> Slice[R] | None:
    """None for someone who keeps the list of people, but may not read their access."""
    return listing.page(rows=ROWS) if visit.viewer.can(Can.READ) else None
