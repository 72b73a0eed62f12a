import csv
import io
from datetime import UTC, datetime, timedelta

from pin_identity.console import downloads
from pin_identity.domain import limits
from tests.requests.steps import allow
from tests.reviews.steps import (
    close,
    items,
    let_fall_due,
    mark,
    open_review,
    reread,
    status_of,
    team_of_editors,
)
from tests.service.steps import READ, add_holders, user_with

MARKUP = "<b>Anna</b>"


def in_days(days):
    return (datetime.now(UTC) + timedelta(days=days)).date().isoformat()


def address(review, rest=""):
    return f"/reviews/{review['reviewId']}{rest}"


def saved(page):
    return list(csv.DictReader(io.StringIO(page.response.text.removeprefix("\ufeff"))))


def test_a_manager_opens_a_review_after_seeing_its_size(company, tab):
    reviewer = company.add_user(fullName="Rita Reviewer")
    company.add_user(fullName="Boris Blocked", status="Blocked")
    company.manager.grant(company.employee, company.editor, projectId=company.p1).ok()
    company.manager.grant(company.employee, company.editor, projectId=company.p2).ok()

    page = tab(company.manager).open("/reviews").follow("Open a review")
    page.press("Continue", name=MARKUP, reviewers="boris", due=in_days(400))
    assert page.errors == {
        "reviewers": "Boris Blocked is blocked or offboarded, and cannot review.",
        "due": "A review can last a year at most.",
    }
    assert page.value("name") == MARKUP

    page.open("/reviews/new", place_id=company.p1)
    page.press("Continue", name=MARKUP, role="edit", reviewers="rita", if_unanswered="Revoke")
    assert "There will be 1 item to decide on." in page.text
    assert company.manager.get("/access-reviews")["items"] == []
    assert page.press("Open the review").send_again().title == MARKUP

    (review,) = company.manager.get("/access-reviews")["items"]
    assert (review["reviewerUserIds"], review["ifUnanswered"]) == ([reviewer.id], "Revoke")
    assert (review["roleId"], review["scopeProjectId"]) == (company.editor, company.p1)
    assert review["dueAt"].startswith(f"{in_days(15)}T00:00")
    assert "0 of 1 decided" in page.open("/reviews?status=Open").rows[0]
    assert page.press("Find", mine="yes").rows == []
    assert len(tab(reviewer).open("/reviews", mine="yes").rows) == 1

    stranger = tab(company.employee)
    assert "Open a review" not in stranger.open("/reviews").text
    stranger.open("/reviews/new", status=403).open(address(review), status=404)


def test_a_reviewer_with_no_other_right_decides_on_all_but_their_own(service, company, tab):
    reviewer, anna = company.add_user(fullName="Rita Reviewer"), company.add_user(fullName=MARKUP)
    team_of_editors(company, anna)
    company.manager.grant(reviewer, company.editor).ok()
    allow(company.manager, company.editor, approval="None").ok()
    review = open_review(company.manager, reviewerUserIds=[reviewer.id], roleId=company.editor).ok()
    annas, own, everyones = (item["itemId"] for item in items(reviewer, review))

    def decisions():
        return [(item["decision"], item["comment"]) for item in items(reviewer, review)]

    page = tab(reviewer).open(address(review), role="editor")
    assert MARKUP in page.rows[0]
    assert "From the team Sales" in page.rows[0]
    assert "This is your own, so someone else decides." in page.rows[1]
    assert "May take it without approval" in page.rows[2]
    assert "Close the review" not in page.text

    page.press("Keep", within="Anna").press("Revoke", within="Anna").press("Keep", within="Anna")
    assert "role=editor" in page.address
    assert decisions() == [("Keep", None), (None, None), (None, None)]
    assert len(page.press("Find", decision="undecided", mine="yes").rows) == 1
    assert len(page.open(address(review), search="ann", decision="Keep").rows) == 1

    page.open(address(review)).press("Revoke selected", id=[annas, own], comment="Not needed")
    assert page.errors[""].startswith("Nothing was recorded.")
    assert page.value("comment") == "Not needed"
    assert [box["value"] for box in page.page.select("td.tick [checked]")] == [annas]
    assert set(page.press("Revoke selected", comment="x" * 501).errors) == {"comment"}
    page.press("Revoke selected", id=[annas, everyones], comment="Not needed").send_again()
    assert decisions() == [("Revoke", "Not needed"), (None, None), ("Revoke", "Not needed")]
    assert "2 of 3 decided" in page.text

    let_fall_due(service, review)
    assert page.press("Keep", within="Anna").errors == {"": "This review is closed."}
    assert "is being closed" in page.text


def test_closing_revokes_only_what_its_page_showed(service, company, tab):
    kept, gone, late, undecided = (
        company.manager.grant(company.add_user(fullName=name), company.editor).ok()
        for name in ("Kate", "Gleb", "Lev", "Uma")
    )
    review = open_review(company.manager, roleId=company.editor, ifUnanswered="Revoke").ok()
    mark(company.manager, review, "Keep", kept)
    mark(company.manager, review, "Revoke", gone)

    page = tab(company.manager).open(address(review)).follow("Close the review")
    assert "Will be revoked 1 Will stay 3 2 items are undecided. They will stay" in page.text
    assert [row.split()[0] for row in page.rows] == ["Gleb"]

    mark(company.manager, review, "Revoke", late)
    assert "has changed" in page.press("Close and revoke").errors[""]
    assert reread(company.manager, review)["status"] == "Open"
    let_fall_due(service, review)
    assert "It will be revoked, because the review is due." in page.press("Close and revoke").text

    page.press("Close and revoke").send_again()
    assert "Revoked 3 Kept 1" in page.text
    statuses = [status_of(service, each) for each in (kept, gone, late, undecided)]
    assert statuses == ["Active", "Revoked", "Revoked", "Revoked"]
    assert [row.split()[0] for row in page.press("Find", outcome="Kept").rows] == ["Kate"]
    page.follow("See the services confirm")


def test_a_manager_can_close_a_review_that_revokes_their_own_rights(service, company, tab):
    leaver = company.add_manager()
    review = open_review(company.manager).ok()
    mark(company.manager, review, "Revoke", leaver.management)

    page = tab(leaver).open(address(review, "/close")).press("Close and revoke")

    assert "This review is closed." in page.text
    assert status_of(service, leaver.management) == "Revoked"


def test_evidence_says_what_it_lacks(service, company, tab, monkeypatch):
    anna = company.add_user(fullName="=Anna")
    in_p1 = company.manager.grant(anna, company.editor, projectId=company.p1, comment="Why").ok()
    reader = user_with(company, [READ], projectId=company.p1)
    add_holders(service, company, 30)
    review = open_review(company.manager).ok()
    mark(company.manager, review, "Revoke", in_p1)

    page = tab(reader).open(address(review))
    assert "You see only the items in your own places." in page.text
    part = saved(page.follow("Download my part"))
    assert len(part) == 2
    assert part[0]["Missing from this file"].startswith("Items in places that its downloader")

    close(company.manager, review).ok()
    page = tab(company.manager).open(address(review))
    assert (len(page.rows), len(page.follow("Next page").rows)) == (25, 8)
    whole = saved(page.open(address(review), search="nobody").follow("Download evidence"))
    assert len(whole) == 33
    (annas,) = (row for row in whole if row["userId"] == anna.id)
    wanted = {"Person": "'=Anna", "Decision": "Revoke", "Outcome": "Revoked", "Reason": "Why"}
    assert annas | wanted | {"Decided by": "Example User", "Missing from this file": ""} == annas

    monkeypatch.setattr(limits, "PAGE_ROWS", 30)
    monkeypatch.setattr(downloads, "_PAGES", 1)
    *first, notice = saved(page.open(address(review, "/evidence")))
    assert notice["Person"].startswith("This is not the whole list.")
    assert first + saved(page.request("GET", notice["E-mail"])) == whole


def test_inherited_access_is_shown_and_every_page_is_in_russian(company, tab):
    reviewer, anna = company.add_user(), company.add_user(fullName="Anna Above")
    company.manager.grant(anna, company.editor, projectGroupId=company.group).ok()
    company.manager.grant(company.employee, company.editor, projectId=company.p1).ok()
    review = open_review(company.manager, projectId=company.p1, reviewerUserIds=[reviewer.id]).ok()

    page = tab(reviewer).open(address(review)).follow("Inherited from above")
    assert "Anna Above Editor" in page.rows[1]
    assert [row["Role"] for row in saved(page.follow("Download"))][1:] == ["Editor"]

    page = tab(company.manager, "ru")
    assert len(page.open(address(review, "/inherited"), user="anna").rows) == 1
    assert "Решено 0 из 1" in page.open("/reviews").text
    assert "Без решения" in page.open(address(review), role="edit", place_id=company.p1).text
    assert "Без решения" in page.follow("Скачать отчёт").response.text
    assert page.open(address(review, "/close")).title == "Завершить пересмотр?"
    assert "2 пункта" in page.open("/reviews/new").press("Продолжить", name="I", role="edit").text
