"""A place's page: who can do what in a project, a group or the whole company, and why."""

from contextlib import suppress
from datetime import UTC, datetime, time, timedelta
from functools import partial
from uuid import UUID

from starlette.exceptions import HTTPException
from starlette.responses import RedirectResponse, Response

from pin_identity.client.replies import Access
from pin_identity.client.routes import Listing
from pin_identity.console import downloads, times
from pin_identity.console.choices import PEOPLE, ROLES
from pin_identity.console.forms import Form
from pin_identity.console.language import _, reader
from pin_identity.console.pickers import pick
from pin_identity.console.places import Place, Places
from pin_identity.console.routing import Pages
from pin_identity.console.viewer import Can
from pin_identity.console.visit import Rows, Visit
from pin_identity.domain import limits
from pin_identity.domain.scopes import ScopeType

pages = Pages()


@pages.get("/projects/{place_id:uuid}", needs=Can.READ)
def place_page(visit: Visit, place_id: UUID) -> Response:
    if (place := _find(visit, place_id)) is None:
        return _learn(visit, place_id)
    at = _read_instant(visit.filters)
    listing = _listing(visit, place, at)
    rows: Rows[Access] = Rows([])
    with visit.filters.refusals():
        rows = visit.page_of(listing)
    return visit.render(
        "projects/place.html", place=place, at=at, rows=rows, reach=partial(_reach, visit, place)
    )


@pages.get("/projects/{place_id:uuid}/download", needs=Can.READ)
def download(visit: Visit, place_id: UUID) -> Response:
    if (place := _find(visit, place_id)) is None:
        raise HTTPException(404)
    at = _read_instant(visit.filters)
    return downloads.download(
        visit,
        _listing(visit, place, at),
        name="access",
        columns={
            _("Person"): lambda row: row.full_name,
            _("E-mail"): lambda row: row.email,
            _("Role"): lambda row: row.role_name,
            _("Permissions"): lambda row: " ".join(row.permissions),
            _("Place"): visit.place_of,
            _("Why"): partial(_reach, visit, place),
            _("Team"): lambda row: row.team_name,
            _("On request"): lambda row: _("Yes") if row.request_id else None,
            _("Granted by"): lambda row: visit.person(row.granted_by_user_id, row.granted_by_name),
            _("Granted at"): lambda row: row.granted_at,
            _("Reason"): lambda row: row.comment,
            _("Ends"): lambda row: row.expires_at,
            _("As of"): lambda row: at or reader().now,
        },
    )


def _find(visit: Visit, place_id: UUID) -> Place | None:
    for place in Places().get(visit, [place_id]):
        if not visit.viewer.reads(place.id, place.parent_id):
            raise HTTPException(403)
        return place
    return None


def _learn(visit: Visit, project_id: UUID) -> Response:
    """The catalog lacks a project that was last granted in release 0.1, until its first report."""
    visit.api.list_access(company=visit.company, project_id=project_id).page(rows=1)
    if _find(visit, project_id) is None:
        raise HTTPException(404)
    return RedirectResponse(visit.here(), 303)


def _listing(visit: Visit, place: Place, at: datetime | None) -> Listing[Access]:
    user = pick(visit, visit.filters, "user", PEOPLE)
    role = pick(visit, visit.filters, "role", ROLES)
    return visit.api.list_access(
        company=visit.company,
        project_id=place.project_id,
        project_group_id=place.project_group_id,
        user_id=user.user_id if user else None,
        role_id=role.role_id if role else None,
        permission=visit.filters.text("permission", longest=limits.PERMISSION_LENGTH) or None,
        at=at,
    )


def _read_instant(filters: Form) -> datetime | None:
    """The typed time of the typed day, or else that day's last instant. None stands for now."""
    typed, clock = filters.text("time"), None
    day = filters.day("day", required=bool(typed))
    with suppress(ValueError):
        clock = time.fromisoformat(typed)
    if typed and (clock is None or clock.tzinfo):
        filters.refuse("time", _("This is not a time. Write it like 09:00."))
        return None
    if day is None or (day == times.today() and clock is None):
        return None
    if clock is None:
        at = times.end_of(day) - timedelta.resolution
    else:
        at = datetime.combine(day, clock, reader().zone).astimezone(UTC)
    if at > reader().now:
        filters.refuse("time" if day == times.today() else "day", _("This is in the future."))
        return None
    return at


def _reach(visit: Visit, place: Place, row: Access) -> str:
    """How the access that was granted in the row's place comes to be on this place's page."""
    name = visit.place_of(row)
    if row.scope_type == place.type:
        return _("Granted here")
    if row.scope_type == ScopeType.ORGANIZATION:
        return _("Inherited from the whole company")
    if row.scope_type == ScopeType.PROJECT:
        return _("Only in the project %(name)s", name=name)
    if place.type is ScopeType.PROJECT:
        return _("Inherited from the group %(name)s", name=name)
    return _("Only in the group %(name)s", name=name)
