"""Letting a person, a team or everyone ask for a role."""

from starlette.responses import Response

from pin_identity.client.replies import Team, User
from pin_identity.console.addresses import link
from pin_identity.console.choices import PEOPLE, ROLES, TEAMS
from pin_identity.console.language import _
from pin_identity.console.pickers import pick, pick_many
from pin_identity.console.places import Places
from pin_identity.console.routing import Pages
from pin_identity.console.terms import read_end, read_term
from pin_identity.console.viewer import Can
from pin_identity.console.visit import Visit
from pin_identity.domain import limits
from pin_identity.domain.eligibilities import Approval
from pin_identity.domain.scopes import Scope

pages = Pages()


@pages.form("/eligibilities/new", needs=Can.MANAGE)
def new_eligibility(visit: Visit) -> Response:
    form = visit.form
    form.start_with(
        who="team" if form.values.get("team_id") else "user", approval=Approval.REQUIRED, end="none"
    )
    user, team = _read_who(visit)
    role = pick(visit, form, "role", ROLES, required=True)
    place = pick(visit, form, "place", Places(right="manage"), required=True)
    term = read_term(form)
    approval = form.choice("approval", list(Approval), required=True)
    approvers = pick_many(visit, form, "approvers", PEOPLE, most=limits.APPROVERS_PER_ELIGIBILITY)
    if approvers and approval == Approval.NONE:
        form.refuse("approval", _("Approvers are named. Remove them, or require approval."))
    expires_at, comment = read_end(form), form.comment()

    if form.accepted and role and place and term and approval:
        # Four pickers leave the page no call for a dry run. A refusal then follows the preview.
        can_try = not (approvers and (user or team))
        with form.refusals(_own_refusals()):
            if form.confirmed or can_try:
                made = visit.api.create_eligibility(
                    company=visit.company,
                    user_id=user.user_id if user else None,
                    team_id=team.team_id if team else None,
                    role_id=role.role_id,
                    scope=Scope(place.type, None, place.project_group_id, place.project_id),
                    max_term=term,
                    approval=approval,
                    approver_user_ids=[each.user_id for each in approvers],
                    expires_at=expires_at,
                    comment=comment,
                    dry_run=not form.confirmed,
                )
            if form.confirmed:
                address = visit.back(link(f"/eligibilities/{made.eligibility_id}"))
                return visit.done(address, _("The role can now be asked for."))
            return visit.render(
                "eligibilities/preview.html",
                user=user,
                team=team,
                role=role,
                place=place,
                term=term,
                approval=approval,
                approvers=approvers,
                expires_at=expires_at,
                comment=comment,
            )
    return visit.render("eligibilities/new.html")


def _read_who(visit: Visit) -> tuple[User | None, Team | None]:
    """With neither it is for everyone, so that must have been chosen in so many words."""
    form = visit.form
    who = form.choice("who", ["user", "team", "everyone"], required=True)
    user = pick(visit, form, "user", PEOPLE, required=who == "user")
    team = pick(visit, form, "team", TEAMS, required=who == "team")
    if (user and who != "user") or (team and who != "team"):
        form.refuse("who", _("This option and the box below disagree. Clear one of them."))
    # Each shows only under its own option, where it is not optional.
    form.fields["user"]["required"] = form.fields["team"]["required"] = True
    return user, team


def _own_refusals() -> dict[str, tuple[str, str]]:
    own_use = _("The role's policy does not let you sponsor what you could take without approval.")
    return {
        "maxTerm": ("term", _("The role's policy does not allow a term this long.")),
        "selfGrant": ("approval", own_use),
    }
