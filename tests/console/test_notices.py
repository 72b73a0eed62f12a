"""The inbox: its words, where each notice leads, and marking as read."""

from datetime import UTC, datetime, timedelta
from uuid import UUID, uuid4

from pin_identity.domain.notices import NoticeKind, SubjectType
from tests.console.named_places import MARKUP, name_places
from tests.console.tab import words
from tests.notices.steps import ending, inbox, tell_of, warn
from tests.requests.steps import allow, ask, decide


def notices(page):
    return [words(item) for item in page.page.select(".notices > li")]


def test_a_notice_leads_to_where_one_acts_and_is_then_read(service, company, tab):
    name_places(company)
    manager, employee = company.manager, company.add_user(fullName="Anna Asker")
    assert "You have no notices" in tab(employee).open("/notices").text
    allow(manager, company.editor).ok()
    request = ask(employee, company.editor, projectId=company.p1).ok()

    page = tab(manager).open("/notices")
    assert f"awaits your decision Anna Asker · Editor · {MARKUP} For the launch" in page.text
    assert "If you approve" in page.press("Open").text
    assert inbox(manager, unread="true") == []
    decide(manager, "deny", request, comment="Not now").ok()
    assert "No longer applies" in page.open("/notices").text

    ending(company, employee, term=timedelta(days=30), left=timedelta(days=3))
    warn(service)
    page = tab(employee, "ru").open("/notices")
    near, denied = notices(page)
    assert "Срок доступа скоро истекает Editor · Вся компания Окончание:" in near
    assert "Ваш запрос отклонён" in denied
    assert "Not now" in denied
    assert len(notices(page.press("Найти", search="tower"))) == 1
    page.press("Отметить как прочитанное").send_again()
    assert "search=tower" in page.address
    assert notices(page.open("/notices", unread="yes")) == [near]
    assert page.press("Открыть").title == "Запросить продление"


def test_every_kind_has_words_and_marking_all_spares_what_came_since(company, tab):
    manager = company.manager
    details = {"at": datetime.now(UTC), "by_user_id": UUID(manager.id), "reason": "FORBIDDEN"}
    for kind in NoticeKind:
        tell_of(company, manager, kind=kind, subject_type=_subject_of(kind), **details)
    for _ in range(26 - len(NoticeKind)):
        tell_of(company, manager, subject_id=uuid4())

    page = tab(manager).open("/notices")
    shown = notices(page) + notices(page.follow("Next page"))
    assert len(shown) == 26
    titles = [option.text for option in page.page.select("#kind-field option")[1:]]
    assert len(titles) == len(NoticeKind)
    assert all(any(title in notice for notice in shown) for title in titles)

    tell_of(company, manager)
    assert "All are marked as read." in page.press("Mark all as read").text
    page.send_again()
    assert len(inbox(manager, unread="true")) == 1


def _subject_of(kind):
    return {
        NoticeKind.END_NEAR: SubjectType.ASSIGNMENT,
        NoticeKind.START_FAILED: SubjectType.SCHEDULED_GRANT,
        NoticeKind.SPONSOR_LAPSED: SubjectType.ELIGIBILITY,
        NoticeKind.REVIEW_OPENED: SubjectType.ACCESS_REVIEW,
        NoticeKind.REVIEW_DUE: SubjectType.ACCESS_REVIEW,
    }.get(kind, SubjectType.ACCESS_REQUEST)
