"""What the tests of eligibilities and requests do again and again."""

from datetime import datetime

from pin_identity.domain.audit import Actor, ActorType
from pin_identity.workflows.requests import chores
from tests.support.service import new_id

NOT_ELIGIBLE = (403, "IDENTITY_NOT_ELIGIBLE")
SPONSOR_LAPSED = (403, "IDENTITY_SPONSOR_LAPSED")
NO_ELIGIBILITY = (404, "IDENTITY_ELIGIBILITY_NOT_FOUND")
NO_REQUEST = (404, "IDENTITY_REQUEST_NOT_FOUND")
NOT_PENDING = (409, "IDENTITY_REQUEST_NOT_PENDING")
DUPLICATE = (409, "IDENTITY_REQUEST_DUPLICATE")
ENDED = (409, "IDENTITY_ELIGIBILITY_NOT_ACTIVE")
TOO_MANY = (409, "IDENTITY_LIMIT_REACHED")
EXCEEDED = (403, "IDENTITY_DELEGATION_EXCEEDED")


def in_scope(role, fields):
    """The scope's type follows from `projectId` or `projectGroupId`, unless it is given."""
    types = {"projectId": "Project", "projectGroupId": "ProjectGroup"}
    type_ = next((types[name] for name in types if name in fields), "Organization")
    return {"roleId": role, "scopeType": type_} | fields


def allow(sponsor, role, **fields):
    body = {"maxTerm": "PT8H", "approval": "Required"} | in_scope(role, fields)
    return sponsor.post("/eligibilities", body)


def change(caller, action, eligibility):
    return caller.post(f"/eligibilities/{eligibility['eligibilityId']}/{action}")


def ask(user, role, **fields):
    body = {"term": "PT4H", "comment": "For the launch"} | in_scope(role, fields)
    return user.post("/access-requests", body)


def decide(caller, verdict, request, **body):
    return caller.post(f"/access-requests/{request['requestId']}/{verdict}", body)


def reread(caller, request):
    return caller.get(f"/access-requests/{request['requestId']}")


def pending(company, **place):
    """A new user, whose `.asked` for `editor` waits under their own `.eligibility`."""
    user = company.add_user()
    user.eligibility = allow(company.manager, company.editor, userId=user.id, **place).ok()
    user.asked = ask(user, company.editor, **place).ok()
    return user


def held(company, user):
    return company.manager.get("/role-assignments", userId=user.id, inForce="true")["items"]


def told(service, user):
    """The kinds of the user's notices, oldest first."""
    sql = "SELECT kind FROM identity.notices WHERE recipient_id = %s ORDER BY created_at"
    return [row["kind"] for row in service.sql(sql, user.id)]


def between(earlier, later):
    return datetime.fromisoformat(later) - datetime.fromisoformat(earlier)


def let_lapse(service, *requests):
    """Put their third day's end into the past, as time would, and leave them for the job."""
    service.sql(
        """UPDATE identity.access_requests SET lapses_at = clock_timestamp()
        WHERE request_id = ANY (%s::uuid[])""",
        [request["requestId"] for request in requests],
    )


def let_expire(service, eligibility):
    sql = (
        "UPDATE identity.eligibilities SET expires_at = clock_timestamp() WHERE eligibility_id = %s"
    )
    service.sql(sql, eligibility["eligibilityId"])


def lapse_due(service):
    actor = Actor(ActorType.SYSTEM, new_id())
    return chores.lapse_due(service.environment.database(), actor, lambda: False)
