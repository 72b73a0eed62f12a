"""Granting a role to one person or several, from now or from a later day."""

from datetime import UTC, datetime, time

from starlette.responses import Response

from pin_identity.client.replies import Assignment, User
from pin_identity.client.schedules import ScheduledGrant
from pin_identity.console import terms
from pin_identity.console.addresses import link
from pin_identity.console.choices import PEOPLE, ROLES
from pin_identity.console.forms import Form
from pin_identity.console.language import _, ngettext, reader
from pin_identity.console.outcomes import attempt
from pin_identity.console.pickers import pick, pick_many
from pin_identity.console.places import Places
from pin_identity.console.routing import Pages
from pin_identity.console.subjects.granting import Grant
from pin_identity.console.viewer import Can
from pin_identity.console.visit import Visit

pages = Pages()


@pages.form("/access/grant", needs=Can.MANAGE)
def grant_access(visit: Visit) -> Response:
    form = visit.form
    form.start_with(start="now")
    # Without the script, several people are picked by typing a name and sending the form for each.
    is_adding = bool(form.values.get("user") and form.values.get("user_id"))
    users = pick_many(visit, form, "user", PEOPLE, required=True)
    grant, skipped = _read_grant(visit), form.ids("skip")

    if grant and form.confirmed:
        outcomes = attempt((user for user in users if user.user_id not in skipped), grant.give)
        if outcomes.done and not outcomes.refused:
            return _done(visit, grant, outcomes.done)
        if outcomes.refused and not outcomes.refuse_if_alike(form, is_one_row=len(users) == 1):
            return visit.render("access/granted.html", grant=grant, outcomes=outcomes)
    elif grant and form.accepted and not is_adding:
        with form.refusals():
            forecast = grant.forecast(users)
            return visit.render("access/grant_preview.html", grant=grant, forecast=forecast)
    return visit.render("access/grant.html", has_added=is_adding and form.accepted)


def _read_grant(visit: Visit) -> Grant | None:
    form = visit.form
    role = pick(visit, form, "role", ROLES, required=True)
    place = pick(visit, form, "place", Places(right="manage"), required=True)
    start = _read_start(form)
    end = terms.read_end(form, start=start)
    if start and end and end <= start:
        form.refuse("end_date", _("The last day cannot be before the first."))
    comment = form.comment()
    return Grant(visit, role, place, start, end, comment) if role and place else None


def _read_start(form: Form) -> datetime | None:
    """None is now."""
    is_later = form.choice("start", ["now", "later"], required=True) == "later"
    day = form.day("start_date", required=is_later)
    clock = form.text("start_time")
    if not is_later and (day or clock):
        form.refuse("start", _("This option and the box below disagree. Clear one of them."))
    if not (is_later and day):
        return None
    try:
        hour = time.fromisoformat(clock or "00:00")
    except ValueError:
        form.refuse("start_time", _("This is not a time. Write it like 09:00."))
        return None
    start = datetime.combine(day, hour, hour.tzinfo or reader().zone).astimezone(UTC)
    if start <= form.now:
        form.refuse("start_date", _("Pick a later day or time, or let it start now."))
    return start


def _done(
    visit: Visit, grant: Grant, done: list[tuple[User, Assignment | ScheduledGrant]]
) -> Response:
    user, made = done[0]
    role = grant.role.name
    if isinstance(made, ScheduledGrant):
        path, id_ = "/access/scheduled", made.scheduled_grant_id
        one = _("%(role)s is scheduled for %(person)s.", role=role, person=user.full_name)
        many = ngettext(
            "%(role)s is scheduled for %(num)d person.",
            "%(role)s is scheduled for %(num)d people.",
            len(done),
            role=role,
        )
    else:
        path, id_ = "/access", made.assignment_id
        one = _("%(person)s now has the role %(role)s.", role=role, person=user.full_name)
        many = ngettext(
            "%(num)d person now has the role %(role)s.",
            "%(num)d people now have the role %(role)s.",
            len(done),
            role=role,
        )
    if len(done) == 1:
        return visit.done(visit.back(link(f"{path}/{id_}")), one)
    place_id = grant.place.project_id or grant.place.project_group_id
    return visit.done(visit.back(link(path, role_id=grant.role.role_id, place_id=place_id)), many)
