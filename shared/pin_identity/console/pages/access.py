"""Who has access now, and the page of one access."""

from typing import NamedTuple
from uuid import UUID

from starlette.responses import Response

from pin_identity.client.replies import Access, Assignment
from pin_identity.client.routes import Listing
from pin_identity.console import downloads, times
from pin_identity.console.choices import PEOPLE, ROLES
from pin_identity.console.language import _, reader
from pin_identity.console.pickers import pick
from pin_identity.console.places import Places
from pin_identity.console.routing import Pages
from pin_identity.console.subjects import audit_words, ticked
from pin_identity.console.viewer import Can
from pin_identity.console.visit import Visit
from pin_identity.domain import limits
from pin_identity.domain.audit import EventType
from pin_identity.domain.roles import Right

pages = Pages()


class Reasons(NamedTuple):
    """Why access was granted and why it ended, as far as the viewer may know."""

    grant_comment: str | None = None
    end_reason: str | None = None
    end_comment: str | None = None


@pages.get("/access", needs=Can.READ)
def current_access(visit: Visit) -> Response:
    report, given = _filtered(visit), visit.filters.values
    is_narrowed = any(given.get(name) for name in ("user_id", "role_id", "place_id"))
    if given.get("show") != "ending" or is_narrowed:
        return visit.render("access/list.html", rows=visit.page_of(report))
    # In a large company the report could take many empty pages to come to these rows.
    ending = visit.api.list_assignments(
        company=visit.company, in_force=True, expires_before=reader().now + times.SOON
    )
    return visit.render("access/list.html", rows=visit.page_of(ending))


@pages.get("/access/download", needs=Can.READ)
def download_access(visit: Visit) -> Response:
    return downloads.download(
        visit,
        _filtered(visit),
        name="access",
        columns={
            _("Person"): lambda row: row.full_name,
            _("E-mail"): lambda row: row.email,
            _("Role"): lambda row: row.role_name,
            _("Place"): visit.place_of,
            _("Ends"): lambda row: row.expires_at,
            _("Granted at"): lambda row: row.granted_at,
            _("Granted by"): lambda row: visit.person(row.granted_by_user_id, row.granted_by_name),
            _("Team"): lambda row: row.team_name,
            _("Reason"): lambda row: row.comment,
            _("Permissions"): lambda row: " ".join(row.permissions),
        },
    )


@pages.get("/access/{id:uuid}", needs=Can.READ)
def one_access(visit: Visit, id: UUID) -> Response:
    api, company = visit.api, visit.company
    assignment = api.get_assignment(company=company, assignment_id=id)
    source = assignment.team_grant_id
    return visit.render(
        "access/one.html",
        assignment=assignment,
        obstacle=ticked.obstacle(visit, assignment),
        role=next(iter(ROLES.get(visit, [assignment.role_id])), None),
        team_grant=source and api.get_team_grant(company=company, team_grant_id=source),
        reasons=_reasons(visit, assignment),
    )


def _filtered(visit: Visit) -> Listing[Access]:
    filters = visit.filters
    user = pick(visit, filters, "user", PEOPLE)
    role = pick(visit, filters, "role", ROLES)
    place = pick(visit, filters, "place", Places(right="read", with_company=False))
    shown = filters.choice("show", ["ending", "permanent", "managers", "self_granted"])
    return visit.api.list_access(
        company=visit.company,
        user_id=user.user_id if user else None,
        role_id=role.role_id if role else None,
        project_id=place.project_id if place else None,
        project_group_id=place.project_group_id if place else None,
        expires_before=reader().now + times.SOON if shown == "ending" else None,
        permanent=shown in ("permanent", "managers") or None,
        permission=Right.MANAGE if shown == "managers" else None,
        self_granted=shown == "self_granted" or None,
    )


def _reasons(visit: Visit, assignment: Assignment) -> Reasons:
    """Only the audit log has them all. The access report has the comment of what is in force."""
    api, company, id_ = visit.api, visit.company, assignment.assignment_id
    if not visit.viewer.can(Can.READ_ALL):
        held = api.list_access(
            company=company, user_id=assignment.user_id, role_id=assignment.role_id
        ).page(rows=limits.PAGE_ROWS)
        return Reasons(next((row.comment for row in held.items if row.assignment_id == id_), None))
    log = api.list_audit_events(company=company, assignment_id=id_).page(rows=limits.PAGE_ROWS)
    events = {event.type: event for event in log.items}
    grant, end = events.get(EventType.ASSIGNMENT_GRANTED), events.get(EventType.ASSIGNMENT_REVOKED)
    cause = end and audit_words.REASONS.get(end.reason)
    return Reasons(
        grant.comment if grant else None, _(cause) if cause else None, end.comment if end else None
    )
