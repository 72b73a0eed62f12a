from datetime import UTC, datetime, timedelta
from uuid import UUID

from pin_identity.domain.notices import NoticeKind, SubjectType
from pin_identity.workflows.notices import inbox as inbox_service
from tests.notices.entries import NO_NOTICE
from tests.notices.steps import inbox, let_age, set_status, tell_of, unmailed, warn


def ids(notices):
    return [notice["noticeId"] for notice in notices]


def test_the_inbox_is_ones_own_and_is_paged_in_either_order(service, company):
    reader = company.add_user()
    for kind in (NoticeKind.REQUEST_LAPSED, NoticeKind.REQUEST_DENIED, NoticeKind.REQUEST_LAPSED):
        tell_of(company, reader, kind=kind)

    first, second, third = ids(inbox(reader))
    page = reader.get("/me/notices", order="desc", limit=2).ok()

    assert ids(page["items"]) == [third, second]
    assert ids(inbox(reader, order="desc", cursor=page["nextCursor"])) == [first]
    assert ids(inbox(reader, kind="request_denied")) == [second]
    assert reader.get(f"/me/notices/{third}").ok() == page["items"][0]
    assert reader.get("/me/notices", kind="Other").status == 400
    for other in (company.manager, service.admin, service.admin.within(company.id)):
        assert inbox(other) == []
        assert other.get(f"/me/notices/{first}").outcome == NO_NOTICE
        assert other.post(f"/me/notices/{first}/read").outcome == NO_NOTICE
        assert other.post("/me/notices/read").ok()["marked"] == 0
    assert len(inbox(reader, unread="true")) == 3


def test_notices_are_marked_read_one_by_one_or_up_to_the_newest_seen(service, company, monkeypatch):
    reader = company.employee
    for _ in range(5):
        tell_of(company, reader)
    first, *_, seen, unseen = inbox(reader)
    before = service.dump()
    assert reader.post("/me/notices/read", {"noticeIds": [first["noticeId"]]}).status == 400
    assert reader.post("/me/notices/read", query={"dryRun": "true"}).ok()["marked"] == 5
    assert service.dump() == before
    monkeypatch.setattr(inbox_service, "MARKED_AT_ONCE", 2)

    once, again = (reader.post(f"/me/notices/{first['noticeId']}/read").ok() for _ in range(2))
    rest = [reader.post("/me/notices/read", {"upTo": seen["createdAt"]}).ok() for _ in range(3)]

    assert (once["marked"], again["marked"]) == (1, 0)
    assert [(each["marked"], each["more"]) for each in rest] == [(2, True), (1, False), (0, False)]
    assert inbox(reader, unread="true") == [unseen]
    assert len(inbox(reader, unread="false")) == 4
    assert [e["after"]["marked"] for e in service.audit(type="NoticesReadEvent")] == [1, 2, 1]


def test_a_notice_has_todays_names_and_none_after_an_erasure(service, company):
    service.configure(PIN_LANGUAGE="en", PIN_TIME_ZONE="Europe/Moscow")
    anna, end = company.add_user(fullName="Anna Sample"), datetime(2030, 1, 31, 22, tzinfo=UTC)
    tell_of(company, company.manager, user_id=UUID(anna.id), at=end)
    company.manager.patch(f"/roles/{company.editor}", {"name": "Author"}).ok()
    project = {"companyId": company.id, "type": "Project", "name": "Riverside"}
    service.admin.put(f"/admin/scopes/{company.p1}", project).ok()

    assert inbox(company.manager)[0]["text"] == (
        "Anna Sample took the role “Author” in the project “Riverside”, which needs no approval. "
        "The access ends on 2030-02-01 at 01:00 UTC+03:00."
    )
    set_status(company, anna, "Archived")
    company.manager.post(f"/companies/my/users/{anna.id}/erase").ok()
    assert "Anna" not in str(inbox(company.manager))


def test_every_kind_has_its_words_in_both_languages(service, company):
    details = {"by_user_id": UUID(service.admin.id), "at": datetime.now(UTC), "reason": "FORBIDDEN"}
    for kind in NoticeKind:
        tell_of(
            company, company.manager, kind=kind, subject_type=SubjectType.ELIGIBILITY, **details
        )

    for language, staff in (("ru", "администратор платформы"), ("en", "platform administrator")):
        service.configure(PIN_LANGUAGE=language)
        texts = {each["kind"]: each["text"] for each in inbox(company.manager)}
        titles = {service.environment.wording.subject({kind: 1}) for kind in NoticeKind}

        assert len(set(texts.values())) == len(titles) == len(NoticeKind)
        assert all(text.endswith(".") and "None" not in text for text in texts.values())
        assert staff in texts["RequestDenied"]


def test_notices_are_kept_for_ninety_days(service, company):
    tell_of(company, company.manager)
    let_age(service, timedelta(days=2))
    tell_of(company, company.manager, kind=NoticeKind.REQUEST_LAPSED)
    let_age(service, timedelta(days=89))
    tell_of(company, company.manager, kind=NoticeKind.REQUEST_DENIED)

    warn(service)

    assert [each["kind"] for each in inbox(company.manager)] == ["RequestLapsed", "RequestDenied"]
    assert unmailed(service) == 1
