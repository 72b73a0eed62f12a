"""Steps that the tests of notices share."""

from uuid import UUID, uuid4

from pin_identity.domain.notices import News, NoticeKind, SubjectType
from pin_identity.domain.scopes import Scope, ScopeType
from pin_identity.workflows.notices import chores
from pin_identity.workflows.notices.telling import tell


def project_scope(company, project_id):
    return Scope(ScopeType.PROJECT, UUID(company.id), None, UUID(project_id))


def news(company, **fields):
    """By default, that the employee took emergency access as an editor of `p1`."""
    defaults = {
        "kind": NoticeKind.EMERGENCY_ACCESS,
        "subject_type": SubjectType.ACCESS_REQUEST,
        "subject_id": uuid4(),
        "company_id": UUID(company.id),
        "user_id": UUID(company.employee.id),
        "role_id": UUID(company.editor),
        "scope": project_scope(company, company.p1),
    }
    return News(**defaults | fields)


def tell_of(company, *people, **fields):
    db = company.service.environment.database()
    tell(db, news(company, **fields), [UUID(person.id) for person in people])


def set_status(company, user, status):
    company.manager.patch(f"/companies/my/users/{user.id}", {"status": status}).ok()


def inbox(person, **query):
    return person.get("/me/notices", **query).ok()["items"]


def warn(service):
    """One pass of the notices' part of the job."""
    environment = service.environment
    return chores.tell_due(environment.database(), None, environment.ask_placement, lambda: False)


def ending(company, user, *, term, left, role=None, by=None, **scope):
    """An assignment of that whole term, of which so much is left."""
    service = company.service
    end = service.instant(seconds=left.total_seconds())
    assignment = (by or company.manager).grant(user, role or company.editor, expiresAt=end, **scope)
    service.sql(
        """UPDATE identity.role_assignments SET granted_at = expires_at - %s
        WHERE assignment_id = %s""",
        term,
        assignment.ok()["assignmentId"],
    )
    return assignment.json


def move_end(company, assignment, **offset):
    body = {"expiresAt": company.service.instant(**offset) if offset else None}
    return company.manager.patch(f"/role-assignments/{assignment['assignmentId']}", body).ok()


def let_wait_pass(service):
    """Make all unsent mail due, as time would."""
    service.sql("UPDATE identity.unmailed_notices SET due_at = clock_timestamp()")


def let_age(service, age):
    service.sql("UPDATE identity.notices SET created_at = created_at - %s", age)
    service.sql("UPDATE identity.unmailed_notices SET queued_at = queued_at - %s", age)


def unmailed(service):
    return service.sql("SELECT count(*) FROM identity.unmailed_notices")[0]["count"]
