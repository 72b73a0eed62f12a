"""Revoking access, with what each person loses and keeps shown first."""

from starlette.responses import Response

from pin_identity.client.replies import Assignment
from pin_identity.console.addresses import link
from pin_identity.console.language import _, ngettext
from pin_identity.console.outcomes import Outcomes, attempt
from pin_identity.console.routing import Pages
from pin_identity.console.subjects import holdings, ticked
from pin_identity.console.viewer import Can
from pin_identity.console.visit import Visit

pages = Pages()


@pages.form("/access/revoke", needs=Can.MANAGE)
def revoke(visit: Visit) -> Response:
    form = visit.form
    chosen = ticked.read(visit)
    comment = form.comment()
    if form.sent and chosen.missing:
        form.refuse("", _("Nothing was revoked, because you may no longer see some of this."))

    def write(row: Assignment) -> Assignment:
        return visit.api.revoke(
            company=visit.company, assignment_id=row.assignment_id, comment=comment
        )

    if form.accepted:
        # Those that have ended are sent too: if this form ended them, the API replays its answer.
        rows = [row for row in chosen.rows if not row.team_grant_id]
        outcomes = attempt(_own_last(visit, rows), write)
        if outcomes.lines and not outcomes.refuse_if_alike(form, is_one_row=chosen.is_one):
            return _finish(visit, outcomes)

    held = holdings.read(visit, {row.user_id for row in chosen.rows})
    return visit.render(
        "access/revoke.html",
        chosen=chosen,
        effects=held.without({row.assignment_id for row in chosen.changeable}),
        teams={row.assignment_id: row.team_id for row in held.access if row.team_id},
    )


def _own_last(visit: Visit, rows: list[Assignment]) -> list[Assignment]:
    """Their own access may be what lets them revoke the rest."""
    return sorted(rows, key=lambda row: row.user_id == visit.me.user_id)


def _finish(visit: Visit, outcomes: Outcomes[Assignment, Assignment]) -> Response:
    people = {row.user_id for row, _revoked in outcomes.done}
    user_id = people.pop() if len(people) == 1 else None
    if outcomes.refused:
        following = link("/access/delivery", user_id=user_id, back=visit.back(link("/access")))
        return visit.render("access/revoked.html", outcomes=outcomes, following=following)
    if len(outcomes.done) == 1:
        row, _revoked = outcomes.done[0]
        message = _(
            "Revoked: %(person)s, %(role)s, %(place)s.",
            person=visit.name(row.user_id),
            role=visit.name(row.role_id),
            place=visit.place_of(row),
        )
    else:
        message = ngettext(
            "%(num)d role was revoked.",
            "%(num)d roles were revoked.",
            len(outcomes.done),
        )
    return visit.done(link("/access/delivery", user_id=user_id, back=visit.back("")), message)
