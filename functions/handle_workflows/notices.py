"""The routes of the caller's own inbox."""

from typing import Annotated

from pydantic import Field

from pin_identity.domain.authority import Need
from pin_identity.domain.errors import Code
from pin_identity.domain.notices import MarkedRead, Notice, NoticeKind
from pin_identity.domain.pages import Page
from pin_identity.runtime.http import examples
from pin_identity.runtime.http.queries import OrderedQuery, Query
from pin_identity.runtime.http.routes import Api, Call
from pin_identity.runtime.inputs import Input, Instant, Search, any_case
from pin_identity.services.write.writing import Written
from pin_identity.workflows.notices import inbox, store
from pin_identity.workflows.notices.store import NoticeFilter

api = Api()

_EXAMPLE = {
    "noticeId": "90000000-0000-4000-8000-000000000001",
    "kind": "EndNear",
    "text": "Your role “Sales” in the project “Riverside” ends on 2030-01-31 at 18:00 UTC.",
    "subjectType": "Assignment",
    "subjectId": examples.ASSIGNMENT,
    "companyId": examples.COMPANY,
    "userId": examples.USER,
    "userName": "Example User",
    "teamId": None,
    "teamName": None,
    "roleId": examples.ROLE,
    "roleCode": "sales",
    "roleName": "Sales",
    "scopeType": "Project",
    "scopeOrganizationId": examples.COMPANY,
    "scopeProjectGroupId": None,
    "scopeProjectId": examples.PROJECT,
    "scopeName": "Riverside",
    "reviewName": None,
    "scimTokenName": None,
    "ifUnanswered": None,
    "byUserId": None,
    "byName": None,
    "at": "2030-01-31T18:00:00Z",
    "reason": None,
    "comment": None,
    "outdated": False,
    "createdAt": "2030-01-24T18:00:20Z",
    "readAt": None,
}


class NoticeQuery(OrderedQuery):
    kind: Annotated[NoticeKind, any_case(NoticeKind)] | None = None
    unread: bool | None = None
    search: Search | None = Field(None, description="Part of the name of what it is about.")


class Nothing(Input):
    pass


class Reading(Input):
    # A list of ids that was ignored would mark the whole inbox.
    refuses_unknown = True

    up_to: Instant | None = Field(
        None, description="The `createdAt` of the newest notice that was seen. Left out, now."
    )


@api.route(
    "GET /api/v1/me/notices",
    need=Need.ANY_USER,
    input=NoticeQuery,
    reply=Page[Notice],
    reply_example=_EXAMPLE,
)
def list_notices(call: Call[NoticeQuery]) -> Page[Notice]:
    """List the caller's notices"""
    wanted, window = NoticeFilter(**call.input.filters), call.input.window
    return store.page(call.db, call.environment.wording, call.caller.user_id, wanted, window)


@api.route(
    "GET /api/v1/me/notices/{id}",
    need=Need.ANY_USER,
    input=Query,
    reply=Notice,
    errors=[Code.NOTICE_NOT_FOUND],
    reply_example=_EXAMPLE,
)
def get_notice(call: Call[Query]) -> Notice:
    """Get one of the caller's notices"""
    return inbox.notice(call.db, call.caller, call.environment.wording, call.id)


@api.route(
    "POST /api/v1/me/notices/{id}/read",
    need=Need.ANY_USER,
    input=Nothing,
    reply=MarkedRead,
    writes=True,
    errors=[Code.NOTICE_NOT_FOUND],
    reply_example={"marked": 1, "more": False},
)
def mark_notice_read(call: Call[Nothing]) -> Written[MarkedRead]:
    """Mark one of the caller's notices read"""
    return inbox.mark_read(call.db, call.request, call.environment.wording, call.id)


@api.route(
    "POST /api/v1/me/notices/read",
    need=Need.ANY_USER,
    input=Reading,
    reply=MarkedRead,
    writes=True,
    example={"upTo": _EXAMPLE["createdAt"]},
    reply_example={"marked": 1, "more": False},
)
def mark_all_notices_read(call: Call[Reading]) -> Written[MarkedRead]:
    """Mark all the caller's notices read"""
    return inbox.mark_all_read(call.db, call.request, up_to=call.input.up_to)
