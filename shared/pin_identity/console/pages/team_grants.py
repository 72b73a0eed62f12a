"""The access that a team gives its members: listing, granting, changing and revoking it."""

from datetime import datetime
from uuid import UUID

from starlette.exceptions import HTTPException
from starlette.responses import Response

from pin_identity.client.errors import Refused
from pin_identity.client.team_grants import KeptOut, TeamGrant
from pin_identity.console.addresses import link
from pin_identity.console.choices import ROLES
from pin_identity.console.forms import Form
from pin_identity.console.language import _
from pin_identity.console.pickers import pick
from pin_identity.console.places import Places
from pin_identity.console.routing import Pages
from pin_identity.console.subjects import holdings, team_effects
from pin_identity.console.terms import read_end, read_new_end
from pin_identity.console.viewer import Can
from pin_identity.console.visit import ROWS, Rows, Visit
from pin_identity.domain.errors import Code

pages = Pages()


@pages.get("/teams/{team_id:uuid}/access", needs=Can.READ)
def team_access(visit: Visit, team_id: UUID) -> Response:
    team = visit.api.get_team(company=visit.company, team_id=team_id)
    role = pick(visit, visit.filters, "role", ROLES)
    place = pick(visit, visit.filters, "place", Places(with_company=False))
    # All that an archived team gave has ended.
    with_ended = visit.filters.flag("ended") or not team.is_active
    listing = visit.api.list_team_grants(
        company=visit.company,
        team_id=team_id,
        role_id=role.role_id if role else None,
        project_group_id=place.project_group_id if place else None,
        project_id=place.project_id if place else None,
        in_force=None if with_ended else True,
        newest_first=True,
    )
    return visit.render("teams/access.html", team=team, rows=visit.page_of(listing))


@pages.form("/teams/{team_id:uuid}/grant", needs=Can.MANAGE)
def grant(visit: Visit, team_id: UUID) -> Response:
    form = visit.form
    team = visit.api.get_team(company=visit.company, team_id=team_id)
    role = pick(visit, form, "role", ROLES, required=True)
    place = pick(visit, form, "place", Places(right="manage"), required=True)
    end, comment = read_end(form), form.comment()
    if form.accepted and role and place:
        with form.refusals(_for_a_team()):
            visit.api.grant_to_team(
                company=visit.company,
                team_id=team_id,
                role_id=role.role_id,
                scope_type=place.type,
                project_group_id=place.project_group_id,
                project_id=place.project_id,
                expires_at=end,
                comment=comment,
                dry_run=not form.confirmed,
            )
            if form.confirmed:
                message = _("The team now has the role %(role)s.", role=role.name)
                return visit.done(visit.back(link(f"/teams/{team_id}/access")), message)
    return visit.render(
        "teams/grant.html", team=team, role=role, place=place, end=end, comment=comment
    )


@pages.get("/teams/access/{grant_id:uuid}", needs=Can.READ)
def one_grant(visit: Visit, grant_id: UUID) -> Response:
    grant = visit.api.get_team_grant(company=visit.company, team_grant_id=grant_id)
    kept_out: Rows[KeptOut] | None = None
    if grant.kept_out_members:
        try:
            listing = visit.api.list_kept_out(company=visit.company, team_grant_id=grant_id)
            kept_out = visit.page_of(listing)
        except Refused as refused:
            # A member may see their team's grant in a place where they may not see who lacks it.
            if refused.code != Code.TEAM_GRANT_NOT_FOUND:
                raise
    return visit.render("teams/one_grant.html", grant=grant, kept_out=kept_out)


@pages.form("/teams/access/{grant_id:uuid}/end", needs=Can.MANAGE)
def change_end(visit: Visit, grant_id: UUID) -> Response:
    form, grant = visit.form, _managed(visit, grant_id)
    new_end, comment = read_new_end(form, has_end=bool(grant.expires_at)), form.comment()
    end = _shown_end(form) if form.confirmed else new_end.instead_of(grant.expires_at)
    if form.accepted:
        with form.refusals(_for_a_team()):
            visit.api.change_team_term(
                company=visit.company,
                team_grant_id=grant_id,
                expires_at=end,
                comment=comment,
                dry_run=not form.confirmed,
            )
            if form.confirmed:
                address = visit.back(link(f"/teams/{grant.team_id}/access"))
                return visit.done(address, _("The end is changed for every member."))
    return visit.render("teams/change_end.html", grant=grant, end=end, comment=comment)


@pages.form("/teams/access/{grant_id:uuid}/revoke", needs=Can.MANAGE)
def revoke(visit: Visit, grant_id: UUID) -> Response:
    api, company, form = visit.api, visit.company, visit.form
    comment = form.comment()
    if form.accepted:
        with form.refusals():
            revoked = api.revoke_team_grant(
                company=company, team_grant_id=grant_id, comment=comment
            )
            back = visit.back(link(f"/teams/{revoked.team_id}/access"))
            message = _("The team's access is revoked.")
            return visit.done(link("/access/delivery", back=back), message)

    grant = _managed(visit, grant_id)
    given = api.list_assignments(company=company, team_grant_id=grant_id, in_force=True)
    first = given.page(rows=ROWS)
    held = holdings.read(visit, [each.user_id for each in first.items], with_scheduled=False)
    effects = held.without({each.assignment_id for each in first.items})
    return visit.render(
        "teams/revoke.html",
        grant=grant,
        groups=team_effects.alike(effects.values()),
        is_whole=held.has_all_access and not first.next_cursor,
    )


def _shown_end(form: Form) -> datetime | None:
    """The end that the preview showed. Working it out again could add the same week twice."""
    try:
        shown = form.values["shown_end"]
        return datetime.fromisoformat(shown) if shown else None
    except (KeyError, ValueError):
        raise HTTPException(400) from None


def _for_a_team() -> dict[str, tuple[str, str]]:
    """The usual words for these refusals are about one person."""
    return {
        Code.DUPLICATE: (
            "role",
            _("The team already has this role there. Change its end instead."),
        ),
        "selfGrant": (
            "role",
            _("The role's policy does not let you give it to a team that you are in."),
        ),
        "conflictsWith": (
            "end",
            _("It cannot be extended while a member holds a role that conflicts with it."),
        ),
    }


def _managed(visit: Visit, grant_id: UUID) -> TeamGrant:
    grant = visit.api.get_team_grant(company=visit.company, team_grant_id=grant_id)
    if not visit.viewer.may_manage(grant.scope_type, grant.scope_id):
        raise HTTPException(403)
    return grant
