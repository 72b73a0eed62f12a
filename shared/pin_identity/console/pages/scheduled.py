"""Access that starts later: the list, one grant's page, and cancelling or adopting one."""

from uuid import UUID

from starlette.responses import Response

from pin_identity.client.routes import Listing
from pin_identity.client.schedules import ScheduledGrant
from pin_identity.console import downloads, times
from pin_identity.console.addresses import link
from pin_identity.console.choices import PEOPLE, ROLES
from pin_identity.console.language import _, reader
from pin_identity.console.pickers import pick
from pin_identity.console.places import Places
from pin_identity.console.routing import Pages
from pin_identity.console.subjects import schedule_words
from pin_identity.console.viewer import Can
from pin_identity.console.visit import ROWS, Visit

pages = Pages()


@pages.get("/access/scheduled", needs=Can.READ)
def scheduled_access(visit: Visit) -> Response:
    return visit.render(
        "access/scheduled_list.html",
        rows=visit.page_of(_filtered(visit)),
        has_failures=not visit.filters.is_filtering and _has_recent_failures(visit),
    )


@pages.get("/access/scheduled/download", needs=Can.READ)
def download(visit: Visit) -> Response:
    return downloads.download(
        visit,
        _filtered(visit),
        name="scheduled-access",
        columns={
            _("Person"): lambda row: visit.name(row.user_id),
            _("Role"): lambda row: visit.name(row.role_id),
            _("Place"): visit.place_of,
            _("Starts"): lambda row: row.starts_at,
            _("Ends"): lambda row: row.expires_at,
            _("Sponsor"): lambda row: visit.person(row.sponsor_user_id),
            _("Reason"): lambda row: row.comment,
            _("Status"): lambda row: schedule_words.statuses().get(row.status, row.status),
            _("Details"): schedule_words.why,
        },
    )


@pages.get("/access/scheduled/{id:uuid}")
def one_scheduled(visit: Visit, id: UUID) -> Response:
    """The person whom it is for may open it too."""
    return _render(visit, "access/scheduled_one.html", _get(visit, id))


@pages.form("/access/scheduled/{id:uuid}/cancel", needs=Can.MANAGE)
def cancel(visit: Visit, id: UUID) -> Response:
    comment = visit.form.comment()
    if visit.form.accepted:
        with visit.form.refusals():
            visit.api.cancel_scheduled_grant(
                company=visit.company, scheduled_grant_id=id, comment=comment
            )
            return _done(visit, id, _("The scheduled access is cancelled."))
    return _render(visit, "access/scheduled_cancel.html", _get(visit, id))


@pages.form("/access/scheduled/{id:uuid}/adopt", needs=Can.MANAGE)
def adopt(visit: Visit, id: UUID) -> Response:
    comment = visit.form.comment()
    if visit.form.accepted:
        with visit.form.refusals():
            visit.api.adopt_scheduled_grant(
                company=visit.company, scheduled_grant_id=id, comment=comment
            )
            return _done(visit, id, _("You are now its sponsor."))
    return _render(visit, "access/scheduled_adopt.html", _get(visit, id))


def _filtered(visit: Visit) -> Listing[ScheduledGrant]:
    filters = visit.filters
    user = pick(visit, filters, "user", PEOPLE)
    role = pick(visit, filters, "role", ROLES)
    place = pick(visit, filters, "place", Places(right="read", with_company=False))
    status = filters.choice("status", schedule_words.statuses())
    return visit.api.list_scheduled_grants(
        company=visit.company,
        user_id=user.user_id if user else None,
        role_id=role.role_id if role else None,
        project_id=place.project_id if place else None,
        project_group_id=place.project_group_id if place else None,
        status=status or "Scheduled",
        newest_first=True,
    )


def _has_recent_failures(visit: Visit) -> bool:
    failed = visit.api.list_scheduled_grants(
        company=visit.company, status="Failed", newest_first=True
    ).page(rows=ROWS)
    return any(grant.starts_at > reader().now - times.SOON for grant in failed.items)


def _get(visit: Visit, id_: UUID) -> ScheduledGrant:
    return visit.api.get_scheduled_grant(company=visit.company, scheduled_grant_id=id_)


def _render(visit: Visit, template: str, grant: ScheduledGrant) -> Response:
    return visit.render(
        template, grant=grant, role=next(iter(ROLES.get(visit, [grant.role_id])), None)
    )


def _done(visit: Visit, id_: UUID, message: str) -> Response:
    return visit.done(visit.back(link(f"/access/scheduled/{id_}")), message)
