"""The lines for requests in the table of routes."""

from tests.requests.steps import NO_ELIGIBILITY, NO_REQUEST, NOT_ELIGIBLE, allow, in_scope, pending
from tests.service.entries import BLIND, Call, Entry
from tests.service.steps import NO_ASSIGNMENT, NO_USER
from tests.support.service import new_id


def _new_eligibility(company):
    terms = {"userId": company.add_user().id, "maxTerm": "PT8H", "approval": "Required"}
    return Call(body=in_scope(company.editor, {"projectId": company.p2}) | terms)


def _eligibility(company):
    """Its sponsor is not the rightful caller, so that an adoption changes something."""
    sponsor = company.service.admin.within(company.id)
    made = allow(sponsor, company.editor, userId=company.add_user().id, projectId=company.p2).ok()
    return Call(made["eligibilityId"], target=made["eligibilityId"])


def _eligible_manager(company):
    role = company.add_role(new_id(), ["doc.edit"])
    return allow(company.manager, role, userId=company.manager.id, projectId=company.p2).ok()


def _new_request(company):
    asked = {"projectId": company.p2, "term": "PT4H", "comment": "For the launch"}
    return Call(body=in_scope(_eligible_manager(company)["roleId"], asked))


def _request(company):
    request_id = pending(company, projectId=company.p2).asked["requestId"]
    return Call(request_id, target=request_id)


def _own_assignment(company):
    role = company.add_role(new_id(), ["doc.edit"])
    return Call(company.manager.grant(company.manager, role).ok()["assignmentId"])


_OF_ELIGIBILITY = Entry(_eligibility, other_company=NO_ELIGIBILITY, narrower=NO_ELIGIBILITY)
_OF_REQUEST = Entry(_request, *[NO_REQUEST] * 3)

ENTRIES = {
    "POST /api/v1/eligibilities": Entry(_new_eligibility, other_company=NO_USER),
    "GET /api/v1/eligibilities": Entry(_eligibility, BLIND, BLIND, BLIND),
    "GET /api/v1/eligibilities/{id}": Entry(_eligibility, *[NO_ELIGIBILITY] * 3),
    "POST /api/v1/eligibilities/{id}/revoke": _OF_ELIGIBILITY,
    "POST /api/v1/eligibilities/{id}/adopt": _OF_ELIGIBILITY,
    "GET /api/v1/me/eligibilities": Entry(
        lambda c: Call(target=_eligible_manager(c)["eligibilityId"]), BLIND, BLIND, BLIND
    ),
    "POST /api/v1/access-requests": Entry(_new_request, *[NOT_ELIGIBLE] * 3),
    "GET /api/v1/access-requests": Entry(_request, BLIND, BLIND, BLIND),
    "GET /api/v1/access-requests/{id}": _OF_REQUEST,
    "POST /api/v1/access-requests/{id}/approve": _OF_REQUEST,
    "POST /api/v1/access-requests/{id}/deny": _OF_REQUEST,
    "POST /api/v1/access-requests/{id}/cancel": _OF_REQUEST,
    "POST /api/v1/me/role-assignments/{id}/release": Entry(_own_assignment, *[NO_ASSIGNMENT] * 3),
}
