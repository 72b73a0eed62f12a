"""The audit log, newest first."""

from collections.abc import Sequence
from uuid import UUID

from starlette.responses import Response

from pin_identity.client.replies import AuditEvent, User
from pin_identity.client.routes import Listing
from pin_identity.console import downloads, pickers, times
from pin_identity.console.choices import ROLES, People
from pin_identity.console.language import _
from pin_identity.console.places import Places
from pin_identity.console.routing import Pages
from pin_identity.console.subjects import audit_words
from pin_identity.console.viewer import Can
from pin_identity.console.visit import Visit
from pin_identity.domain.scopes import ScopeType

pages = Pages()


@pages.get("/audit", needs=Can.READ_ALL)
def audit_log(visit: Visit) -> Response:
    return visit.render(
        "audit.html",
        rows=visit.page_of(_events(visit)),
        kinds={type_: _(words) for type_, words in audit_words.KINDS.items()},
        words=audit_words,
    )


@pages.get("/audit/download", needs=Can.READ_ALL)
def download(visit: Visit) -> Response:
    def place(event: AuditEvent) -> str | None:
        names = event.names
        return visit.place(names.scope_type, names.scope_id) if names and names.scope_type else None

    return downloads.download(
        visit,
        _events(visit),
        name="audit",
        columns={
            _("When"): lambda row: row.occurred_at,
            _("What happened"): audit_words.what,
            _("Person"): lambda row: row.names and row.names.user,
            _("Team"): lambda row: row.names and row.names.team,
            _("Role"): lambda row: row.names and row.names.role,
            _("Place"): place,
            _("Details"): lambda row: "; ".join(audit_words.details(row)),
            _("Done by"): audit_words.who,
            _("Reason"): lambda row: row.comment,
        },
    )


class _PeopleAtOnce(People):
    """Lets the two pickers of people share one call, so that the page stays within five."""

    def __init__(self, visit: Visit, ids: Sequence[UUID]) -> None:
        self._known = super().get(visit, ids)

    def get(self, visit: Visit, ids: Sequence[UUID]) -> list[User]:
        known = [user for user in self._known if user.user_id in ids]
        return known or super().get(visit, ids)


def _events(visit: Visit) -> Listing[AuditEvent]:
    filters = visit.filters
    people = _PeopleAtOnce(visit, filters.ids("user_id") + filters.ids("actor_id"))
    user = pickers.pick(visit, filters, "user", people)
    actor = pickers.pick(visit, filters, "actor", people)
    role = pickers.pick(visit, filters, "role", ROLES)
    project = pickers.pick(visit, filters, "place", Places(type=ScopeType.PROJECT))
    assignment = filters.ids("assignment", most=1)
    first_day, last_day = filters.day("from"), filters.day("to")
    if first_day and last_day and last_day < first_day:
        filters.refuse("to", _("The last day cannot be before the first."))
    return visit.api.list_audit_events(
        company=visit.company,
        user_id=user.user_id if user else None,
        actor_id=actor.user_id if actor else None,
        role_id=role.role_id if role else None,
        project_id=project.id if project else None,
        assignment_id=assignment[0] if assignment else None,
        type_=filters.choice("kind", audit_words.KINDS),
        since=times.start_of(first_day) if first_day else None,
        before=times.end_of(last_day) if last_day else None,
        newest_first=True,
        with_names=True,
    )
