"""The company's teams: finding, creating, renaming and archiving them."""

from uuid import UUID

from starlette.responses import Response

from pin_identity.console.addresses import link
from pin_identity.console.choices import PEOPLE
from pin_identity.console.language import _
from pin_identity.console.pickers import pick
from pin_identity.console.routing import Pages
from pin_identity.console.subjects.statuses import read_status
from pin_identity.console.viewer import Can
from pin_identity.console.visit import ROWS, Visit

pages = Pages()


@pages.get("/teams", needs=Can.READ)
def teams(visit: Visit) -> Response:
    member = pick(visit, visit.filters, "user", PEOPLE)
    listing = visit.api.list_teams(
        company=visit.company,
        search=visit.filters.text("search") or None,
        user_id=member.user_id if member else None,
        status=read_status(visit.filters, "Archived"),
    )
    return visit.render("teams/list.html", rows=visit.page_of(listing))


@pages.form("/teams/new", needs=Can.MANAGE_ALL)
def create(visit: Visit) -> Response:
    name = visit.form.text("name", required=True)
    if visit.form.accepted:
        with visit.form.refusals():
            team = visit.api.create_team(company=visit.company, name=name)
            message = _("The team is created. Now add its members, and grant it access.")
            return visit.done(link(f"/teams/{team.team_id}"), message)
    return visit.render("teams/new.html")


@pages.form("/teams/{team_id:uuid}/rename", needs=Can.MANAGE_ALL)
def rename(visit: Visit, team_id: UUID) -> Response:
    form = visit.form
    team = visit.api.get_team(company=visit.company, team_id=team_id)
    form.start_with(name=team.name)
    name = form.text("name", required=True)
    if form.accepted:
        with form.refusals():
            visit.api.rename_team(company=visit.company, team_id=team_id, name=name)
            return visit.done(visit.back(link(f"/teams/{team_id}")), _("The team is renamed."))
    return visit.render("teams/rename.html", team=team)


@pages.form("/teams/{team_id:uuid}/archive", needs=Can.MANAGE_ALL)
def archive(visit: Visit, team_id: UUID) -> Response:
    api, company, form = visit.api, visit.company, visit.form
    comment = form.comment()
    if form.accepted:
        with form.refusals():
            team = api.archive_team(company=company, team_id=team_id, comment=comment)
            message = _("The team %(name)s is archived.", name=team.name)
            return visit.done(link("/access/delivery", back=visit.back(link("/teams"))), message)
    team = api.get_team(company=company, team_id=team_id)
    grants = api.list_team_grants(company=company, team_id=team_id, in_force=True)
    eligibilities = api.list_eligibilities(company=company, team_id=team_id, status="Active")
    return visit.render(
        "teams/archive.html",
        team=team,
        grants=grants.page(rows=ROWS),
        eligibilities=eligibilities.page(rows=ROWS),
    )
