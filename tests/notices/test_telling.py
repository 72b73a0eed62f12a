from uuid import UUID, uuid4

from pin_identity.domain.scopes import Scope, ScopeType
from pin_identity.workflows.notices import telling
from tests.notices.steps import project_scope, set_status, tell_of


def test_a_person_is_told_once_of_each_occurrence_and_only_in_their_company(service, company):
    leaver, stranger = company.add_user(), service.add_company().manager
    set_status(company, leaver, "Archived")
    subject = uuid4()

    for occurrence in ("first", "first", "second"):
        everyone = company.manager, company.manager, leaver, stranger
        tell_of(company, *everyone, subject_id=subject, occurrence=occurrence)
    with (db := service.environment.database()).batch(), db.transaction(commit=False):
        tell_of(company, company.manager)

    for table in ("notices", "unmailed_notices"):
        rows = service.sql(f"SELECT recipient_id::text FROM identity.{table}")
        assert [row["recipient_id"] for row in rows] == [company.manager.id] * 2


def test_the_managers_over_a_scope_are_found_nearest_first(service, company, monkeypatch):
    of_group = company.add_manager(projectGroupId=company.group)
    of_project = company.add_manager(projectId=company.p1)
    company.add_manager(projectId=company.p2)
    set_status(company, company.add_manager(), "Blocked")
    service.let_end(company.add_manager(expiresAt=service.instant(days=1)).management)
    company.manager.grant(company.employee, company.editor, projectId=company.p1).ok()
    service.add_company()
    project = project_scope(company, company.p1)
    group = Scope(ScopeType.PROJECT_GROUP, UUID(company.id), UUID(company.group))

    def found(scope, **options):
        db = service.environment.database()
        return [str(id_) for id_ in telling.managers_over(db, scope, **options)]

    assert found(project) == [of_project.id, of_group.id, company.manager.id]
    assert found(project, group_id=uuid4()) == [of_project.id, company.manager.id]
    assert found(group, but=[UUID(company.manager.id)]) == [of_group.id]
    assert found(Scope(ScopeType.ORGANIZATION, UUID(company.id))) == [company.manager.id]
    monkeypatch.setattr(telling, "MANAGERS_TOLD", 2)
    assert found(project) == [of_project.id, of_group.id]
