"""Who may ask for which role: finding an eligibility, ending it and becoming its sponsor."""

from collections.abc import Callable
from uuid import UUID

from starlette.responses import Response

from pin_identity.client.requests import Eligibility
from pin_identity.client.routes import Listing
from pin_identity.console import downloads, times
from pin_identity.console.addresses import link
from pin_identity.console.choices import PEOPLE, ROLES, TEAMS
from pin_identity.console.forms import WHOLE_FORM
from pin_identity.console.language import _
from pin_identity.console.pickers import pick
from pin_identity.console.places import Places
from pin_identity.console.routing import Pages
from pin_identity.console.viewer import Can
from pin_identity.console.visit import Visit
from pin_identity.domain.access_requests import RequestStatus
from pin_identity.domain.eligibilities import Approval, EligibilityStatus

pages = Pages()

_ANY = "any"


@pages.get("/eligibilities", needs=Can.READ)
def eligibilities(visit: Visit) -> Response:
    return visit.render("eligibilities/list.html", rows=visit.page_of(_filtered(visit)))


@pages.get("/eligibilities/download", needs=Can.READ)
def download_eligibilities(visit: Visit) -> Response:
    columns: dict[str, Callable[[Eligibility], object]] = {
        _("Person"): lambda each: (
            visit.person(each.user_id) or (None if each.team_id else _("Everyone"))
        ),
        _("Team"): lambda each: each.team_name,
        _("Role"): lambda each: visit.name(each.role_id),
        _("Place"): visit.place_of,
        _("Longest term"): lambda each: times.term(each.max_term),
        _("Approval"): lambda each: (
            _("No approval") if each.approval == Approval.NONE else _("Needs approval")
        ),
        _("Other approvers"): lambda each: ", ".join(
            filter(None, map(visit.person, each.approver_user_ids))
        ),
        _("Sponsor"): lambda each: visit.person(each.sponsor_user_id),
        _("Needs a new sponsor"): lambda each: _("Yes") if each.sponsor_lapsed else None,
        _("Comment"): lambda each: each.comment,
        _("Created at"): lambda each: each.created_at,
        _("Ends"): lambda each: each.expires_at,
        _("Ended at"): lambda each: each.ended_at,
    }
    return downloads.download(visit, _filtered(visit), name="who-may-ask", columns=columns)


@pages.get("/eligibilities/{id:uuid}")
def eligibility(visit: Visit, id: UUID) -> Response:
    found = visit.api.get_eligibility(company=visit.company, eligibility_id=id)
    requests = visit.api.list_requests(company=visit.company, eligibility_id=id, newest_first=True)
    return visit.render("eligibilities/one.html", eligibility=found, rows=visit.page_of(requests))


@pages.form("/eligibilities/{id:uuid}/end", needs=Can.MANAGE)
def end_eligibility(visit: Visit, id: UUID) -> Response:
    form, address = visit.form, link(f"/eligibilities/{id}")
    comment = form.comment()
    if form.accepted:
        with form.refusals():
            visit.api.change_eligibility(
                "revoke", company=visit.company, eligibility_id=id, comment=comment
            )
            return visit.done(visit.back(address), _("The right to ask has ended."))
    found = visit.api.get_eligibility(company=visit.company, eligibility_id=id)
    if found.status != EligibilityStatus.ACTIVE:
        return visit.done(address, _("This right to ask has already ended."))
    waiting = visit.api.list_requests(
        company=visit.company, eligibility_id=id, status=RequestStatus.PENDING
    )
    return visit.render("eligibilities/end.html", eligibility=found, rows=visit.page_of(waiting))


@pages.form("/eligibilities/{id:uuid}/adopt", needs=Can.MANAGE)
def adopt_eligibility(visit: Visit, id: UUID) -> Response:
    form, address = visit.form, link(f"/eligibilities/{id}")
    comment = form.comment()
    if form.accepted:
        own_use = _(
            "The role's policy does not let you sponsor what you could take without approval."
        )
        with form.refusals({"selfGrant": (WHOLE_FORM, own_use)}):
            visit.api.change_eligibility(
                "adopt", company=visit.company, eligibility_id=id, comment=comment
            )
            return visit.done(visit.back(address), _("You are now its sponsor."))
    found = visit.api.get_eligibility(company=visit.company, eligibility_id=id)
    if found.status != EligibilityStatus.ACTIVE:
        return visit.done(address, _("This right to ask has already ended."))
    return visit.render("eligibilities/adopt.html", eligibility=found)


def _filtered(visit: Visit) -> Listing[Eligibility]:
    filters = visit.filters
    user = pick(visit, filters, "user", PEOPLE)
    team = pick(visit, filters, "team", TEAMS)
    role = pick(visit, filters, "role", ROLES)
    place = pick(visit, filters, "place", Places(with_company=False))
    status = filters.choice("status", [*EligibilityStatus, _ANY]) or EligibilityStatus.ACTIVE
    if user and team:
        filters.refuse("team", _("Choose a person or a team, not both."))
    return visit.api.list_eligibilities(
        company=visit.company,
        user_id=user.user_id if user else None,
        team_id=team.team_id if team else None,
        role_id=role.role_id if role else None,
        project_group_id=place.project_group_id if place else None,
        project_id=place.project_id if place else None,
        status=None if status == _ANY else status,
        newest_first=True,
    )
