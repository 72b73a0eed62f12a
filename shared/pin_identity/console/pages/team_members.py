"""A team's members: listing, adding and removing them."""

from collections.abc import Iterable
from uuid import UUID

from starlette.responses import Response

from pin_identity.client.errors import Refused
from pin_identity.client.routes import Listing
from pin_identity.client.team_grants import TeamGrant
from pin_identity.client.teams import Member
from pin_identity.console import downloads, refusals
from pin_identity.console.addresses import link
from pin_identity.console.choices import PEOPLE
from pin_identity.console.language import _, ngettext
from pin_identity.console.outcomes import attempt
from pin_identity.console.pickers import pick_many
from pin_identity.console.routing import Pages
from pin_identity.console.subjects import holdings, team_effects
from pin_identity.console.viewer import Can
from pin_identity.console.visit import ROWS, Visit

pages = Pages()


@pages.get("/teams/{team_id:uuid}", needs=Can.READ)
def members(visit: Visit, team_id: UUID) -> Response:
    team = visit.api.get_team(company=visit.company, team_id=team_id)
    rows = visit.page_of(_listing(visit, team_id))
    return visit.render("teams/members.html", team=team, rows=rows)


@pages.get("/teams/{team_id:uuid}/download", needs=Can.READ)
def download(visit: Visit, team_id: UUID) -> Response:
    team = visit.api.get_team(company=visit.company, team_id=team_id)
    return downloads.download(
        visit,
        _listing(visit, team_id),
        name="team-members",
        columns={
            _("Team"): lambda row: team.name,
            _("Person"): lambda row: row.full_name,
            _("E-mail"): lambda row: row.email,
            _("Joined the team"): lambda row: row.added_at,
        },
    )


def _listing(visit: Visit, team_id: UUID) -> Listing[Member]:
    search = visit.filters.text("search") or None
    return visit.api.list_members(company=visit.company, team_id=team_id, search=search)


@pages.form("/teams/{team_id:uuid}/add", needs=Can.MANAGE_ALL)
def add(visit: Visit, team_id: UUID) -> Response:
    api, company, form = visit.api, visit.company, visit.form
    team = api.get_team(company=company, team_id=team_id)
    grants = api.list_team_grants(company=company, team_id=team_id, in_force=True).page(rows=ROWS)
    form.depends_on([(grant.team_grant_id, grant.expires_at) for grant in grants.items])
    # Typing one name beside ticked ones takes a second call, which leaves none for a dry run.
    may_try = not (form.values.get("user") and form.values.get("user_id"))
    people = pick_many(visit, form, "user", PEOPLE, required=True)
    names, comment = {person.user_id: person.full_name for person in people}, form.comment()

    def add_one(user_id: UUID) -> None:
        api.add_member(
            company=company,
            team_id=team_id,
            user_id=user_id,
            comment=comment,
            dry_run=not form.confirmed,
        )

    if form.confirmed:
        outcomes = attempt(names, add_one, lambda refused: _explain(visit, refused, grants.items))
        if outcomes.refused:
            return visit.render(
                "teams/partly_done.html",
                team_id=team_id,
                outcomes=outcomes,
                names=names,
                is_adding=True,
            )
        message = ngettext("%(num)d person is added.", "%(num)d people are added.", len(names))
        return visit.done(visit.back(link(f"/teams/{team_id}")), message)
    if form.accepted and len(people) == 1 and may_try:
        for _id, refusal in attempt(names, add_one).refused:
            field = "comment" if refusal.rule == "commentRequired" else "user"
            form.refuse(field, _explain(visit, refusal, grants.items))
    return visit.render("teams/add.html", team=team, people=people, grants=grants)


@pages.form("/teams/{team_id:uuid}/remove", needs=Can.MANAGE_ALL)
def remove(visit: Visit, team_id: UUID) -> Response:
    api, company, form = visit.api, visit.company, visit.form
    user_ids, comment = form.ids("user_id"), form.comment()

    def remove_one(user_id: UUID) -> None:
        api.remove_member(company=company, team_id=team_id, user_id=user_id, comment=comment)

    if form.accepted and user_ids:
        # They go last themselves, since the team may be what lets them remove the rest.
        user_ids.sort(key=lambda user_id: user_id == visit.me.user_id)
        if (outcomes := attempt(user_ids, remove_one)).refused:
            names = {user.user_id: user.full_name for user in PEOPLE.get(visit, user_ids)}
            return visit.render(
                "teams/partly_done.html",
                team_id=team_id,
                outcomes=outcomes,
                names=names,
                is_adding=False,
            )
        count = len(user_ids)
        address = link(
            "/access/delivery",
            user_id=user_ids[0] if count == 1 else None,
            back=visit.back(link(f"/teams/{team_id}")),
        )
        message = ngettext("%(num)d person is removed.", "%(num)d people are removed.", count)
        return visit.done(address, message)

    leaving = list(api.get_members(company=company, team_id=team_id, user_ids=user_ids))
    held = holdings.read(visit, [member.user_id for member in leaving])
    effects = held.without({each.assignment_id for each in held.access if each.team_id == team_id})
    return visit.render(
        "teams/remove.html",
        team_id=team_id,
        leaving=leaving,
        gone=len(user_ids) - len(leaving),
        groups=team_effects.alike(effects.values()),
        is_whole=held.has_all_access,
    )


def _explain(visit: Visit, refusal: Refused, grants: Iterable[TeamGrant]) -> str:
    """Joining gives every one of the team's roles, so a refusal must say which is in the way."""
    reason = refusals.explain(refusal)
    for grant in grants:
        if str(grant.team_grant_id) == refusal.body.get("teamGrantId"):
            role = visit.name(grant.role_id) or grant.role_code
            place = visit.place_of(grant)
            return f"{role} · {place}. {reason}"
    if "eligibilityId" in refusal.body:
        return _(
            "The team has a right to ask that you cannot give this person. %(reason)s",
            reason=reason,
        )
    return reason
