"""The lines of notices in the table of routes."""

from tests.service.entries import BLIND, Call, Entry
from tests.support.service import new_id

NO_NOTICE = (404, "IDENTITY_NOTICE_NOT_FOUND")
_NOT_THEIRS = NO_NOTICE, NO_NOTICE, NO_NOTICE


def _notice(company):
    """The manager's notice that someone has taken emergency access."""
    user = company.add_user()
    role = company.add_role(new_id(), [])
    access = {"roleId": role, "scopeType": "Project", "projectId": company.p2}
    terms = {"userId": user.id, "maxTerm": "PT1H", "approval": "None"}
    company.manager.post("/eligibilities", access | terms, key=new_id()).ok()
    asked = access | {"term": "PT1H", "comment": "Sample"}
    user.post("/access-requests", asked, key=new_id()).ok()
    return company.manager.get("/me/notices", order="desc", limit=1).ok()["items"][0]


def _listed(company):
    return Call(query={"order": "desc"}, target=_notice(company)["noticeId"])


def _one(company):
    return Call(_notice(company)["noticeId"])


ENTRIES = {
    "GET /api/v1/me/notices": Entry(_listed, BLIND, BLIND, BLIND),
    "GET /api/v1/me/notices/{id}": Entry(_one, *_NOT_THEIRS),
    "POST /api/v1/me/notices/{id}/read": Entry(_one, *_NOT_THEIRS),
    "POST /api/v1/me/notices/read": Entry(
        lambda company: Call(body={"upTo": _notice(company)["createdAt"]}), 200, 200, 200
    ),
}
