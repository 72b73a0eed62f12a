"""The lines for scheduled grants in the table of routes."""

from tests.schedules.steps import NOT_FOUND, in_an_hour, schedule
from tests.service.entries import BLIND, Call, Entry
from tests.service.steps import NO_USER


def _new(company):
    grant = {"userId": company.add_user().id, "roleId": company.editor}
    place = {"scopeType": "Project", "projectId": company.p2}
    return Call(body=grant | place | {"startsAt": in_an_hour()})


def _waiting(company):
    """Its sponsor is not the company's manager, so that their adopting it is a change."""
    sponsor = company.service.admin.within(company.id)
    scheduled = schedule(sponsor, company.add_user(), company.editor, projectId=company.p2)
    return Call(scheduled.ok()["scheduledGrantId"])


_CHANGE = Entry(_waiting, other_company=NOT_FOUND, narrower=NOT_FOUND)

ENTRIES = {
    "POST /api/v1/scheduled-grants": Entry(_new, other_company=NO_USER),
    "GET /api/v1/scheduled-grants": Entry(
        lambda company: Call(target=_waiting(company).id), BLIND, BLIND, BLIND
    ),
    "GET /api/v1/scheduled-grants/{id}": Entry(_waiting, NOT_FOUND, NOT_FOUND, NOT_FOUND),
    "POST /api/v1/scheduled-grants/{id}/cancel": _CHANGE,
    "POST /api/v1/scheduled-grants/{id}/adopt": _CHANGE,
}
