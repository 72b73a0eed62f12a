"""Access that its role's policy would not allow today."""

from starlette.responses import Response

from pin_identity.client.policies import Violation
from pin_identity.client.routes import Listing
from pin_identity.console import downloads
from pin_identity.console.choices import PEOPLE, ROLES
from pin_identity.console.language import _
from pin_identity.console.pickers import pick
from pin_identity.console.routing import Pages
from pin_identity.console.subjects import ticked
from pin_identity.console.viewer import Can
from pin_identity.console.visit import Visit
from pin_identity.domain import limits

pages = Pages()


@pages.get("/access/violations", needs=Can.READ)
def violations(visit: Visit) -> Response:
    rows = visit.page_of(_filtered(visit))
    ids = dict.fromkeys(id_ for row in rows.items for id_ in row.conflicting_assignment_ids)
    rivals = visit.api.list_assignments(
        company=visit.company, assignment_id=list(ids)[: limits.USERS_PER_FILTER]
    ).page(rows=limits.USERS_PER_FILTER)
    return visit.render(
        "access/violations.html",
        rows=rows,
        rivals={each.assignment_id: each for each in rivals.items},
        changeable={row.assignment_id for row in rows.items if not ticked.obstacle(visit, row)},
        broken=_broken,
    )


@pages.get("/access/violations/download", needs=Can.READ)
def download_violations(visit: Visit) -> Response:
    return downloads.download(
        visit,
        _filtered(visit),
        name="violations",
        columns={
            _("Person"): lambda row: visit.name(row.user_id),
            _("Role"): lambda row: visit.name(row.role_id),
            _("Place"): visit.place_of,
            _("Ends"): lambda row: row.expires_at,
            _("What is wrong"): lambda row: " ".join(_broken(row, rule) for rule in row.rules),
        },
    )


def _filtered(visit: Visit) -> Listing[Violation]:
    user = pick(visit, visit.filters, "user", PEOPLE)
    role = pick(visit, visit.filters, "role", ROLES)
    return visit.api.list_violations(
        company=visit.company,
        user_id=user.user_id if user else None,
        role_id=role.role_id if role else None,
    )


def _broken(violation: Violation, rule: str) -> str:
    if rule == "maxTerm" and violation.expires_at is None:
        return _("It has no end date, and the policy requires one.")
    words = {
        "maxTerm": _("It lasts longer than the policy allows."),
        "commentRequired": _("No reason was given, and the policy requires one."),
        "selfGrant": _("They gave it to themselves."),
        "conflictsWith": _("It conflicts with another of their roles."),
    }
    return words.get(rule) or _("It breaks the role's policy.")
