"""Steps that the tests of notices share."""

from uuid import UUID, uuid4

from pin_identity.domain.notices import News, NoticeKind, SubjectType
from pin_identity.domain.scopes import Scope, ScopeType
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
