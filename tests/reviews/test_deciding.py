"""Who may decide on what, and until when."""

from pin_identity.domain import limits
from pin_identity.store.locks import key
from tests.notices.steps import inbox
from tests.requests.steps import EXCEEDED, allow
from tests.reviews.steps import (
    NO_ITEM,
    NOT_OPEN,
    close,
    decide,
    item_of,
    items,
    let_fall_due,
    open_review,
    path,
    reread,
    status_of,
    team_of_editors,
)
from tests.service.steps import (
    CHESSBOARD_DOWN,
    FORBIDDEN,
    INVALID,
    editor_of,
    ids,
    race,
)
from tests.support.service import new_id


def test_named_reviewers_alone_decide_and_may_change_their_minds(service, company):
    assignment = editor_of(company).assignment
    first, second = company.employee, company.add_user(fullName="Second Reviewer")
    review = open_review(company.manager, reviewerUserIds=[first.id, second.id]).ok()
    item = item_of(first, review, assignment)
    assert decide(company.manager, review, "Keep", item).outcome == FORBIDDEN
    assert items(company.manager, review, mine="true") == []

    decide(first, review, "keep", item).ok()
    for _ in range(2):
        progress = decide(second, review, "Revoke", item, comment="Has moved on")["progress"]

    assert progress == {"items": 2, "keep": 0, "revoke": 1, "undecided": 1}
    assert reread(first, review)["progress"] == progress
    (decided,) = items(first, review, decision="Revoke")
    assert (decided["decidedByName"], decided["comment"]) == ("Second Reviewer", "Has moved on")
    assert ids(items(first, review, undecided="true")) == ids([company.management])
    events = service.audit(type="AccessReviewDecidedEvent", assignmentId=assignment["assignmentId"])
    assert [(e["actorId"], e["after"]["decision"], e["comment"]) for e in events] == [
        (first.id, "Keep", None),
        (second.id, "Revoke", "Has moved on"),
    ]
    assert events[-1]["occurredAt"] == decided["decidedAt"]
    assert status_of(service, assignment) == "Active"


def test_an_item_keeps_the_last_decision_of_each_reviewer_who_was_overruled(service, company):
    assignment = editor_of(company).assignment
    anna, boris, clara = people = [company.add_user(fullName=name) for name in "ABC"]
    review = open_review(company.manager, reviewerUserIds=[each.id for each in people]).ok()
    item = item_of(anna, review, assignment)

    def after(reviewer, decision):
        decide(reviewer, review, decision, item).ok()
        others = item_of(anna, review, assignment)["otherDecisions"]
        return [(each["decidedByName"], each["decision"]) for each in others]

    assert after(anna, "Keep") == after(anna, "Revoke") == []
    annas = item_of(anna, review, assignment)["decidedAt"]
    assert after(boris, "Revoke") == after(boris, "Keep") == [("A", "Revoke")]
    assert after(clara, "Keep") == [("A", "Revoke"), ("B", "Keep")]
    assert item_of(anna, review, assignment)["otherDecisions"][0]["decidedAt"] == annas
    assert after(anna, "Revoke") == [("B", "Keep"), ("C", "Keep")]


def test_a_field_that_would_change_a_review_is_never_dropped(service, company):
    manager, assignment = company.manager, editor_of(company).assignment
    review, later = open_review(manager, comment="For the audit").ok(), service.instant(days=2)
    item = item_of(manager, review, assignment)
    assert service.audit(type="AccessReviewOpenedEvent")[0]["comment"] == "For the audit"
    decisions = [{"itemId": item["itemId"], "decision": "Revoke"}]
    before = service.dump()

    for field in ({"startsAt": later}, {"opensAt": later}, {"recurrence": "quarterly"}):
        assert open_review(manager, **field).outcome == INVALID, field
    for field in ({"endsAt": later}, {"term": "P7D"}, {"reason": "?"}, {"justification": "?"}):
        assert decide(manager, review, "Keep", item, **field).outcome == INVALID, field
    for field in ({"decisions": decisions}, {"ifUnanswered": "Revoke"}, {"closeAt": later}):
        assert close(manager, review, **field).outcome == INVALID, field

    assert service.dump() == before
    assert decide(manager, review, "Keep", item, vendor="Sample").outcome == 200
    assert open_review(manager, vendor="Sample").outcome == 201


def test_reviewers_are_told_what_silence_means_and_not_once_all_is_decided(service, company):
    service.configure(PIN_LANGUAGE="en")
    reviewer, assignment = company.employee, editor_of(company).assignment
    terms = {"roleId": company.editor, "reviewerUserIds": [reviewer.id]}
    decided, overdue, _ = (
        open_review(company.manager, ifUnanswered=verdict, **terms).ok()
        for verdict in ("Revoke", "Keep", "Keep")
    )

    decide(reviewer, decided, "Keep", item_of(reviewer, decided, assignment)).ok()
    let_fall_due(service, overdue)

    found = [(n["text"].endswith("will then be revoked."), n["outdated"]) for n in inbox(reviewer)]
    assert found == [(True, True), (False, True), (False, False)]


def test_a_manager_decides_only_within_their_scope_as_it_is_now(service, company, monkeypatch):
    places = ({"projectId": company.p1}, {"projectId": company.p2}, {})
    held = [editor_of(company, **place).assignment for place in places]
    review = open_review(company.manager).ok()
    in_p1, in_p2, above = (item_of(company.manager, review, each) for each in held)
    of_p1 = company.add_manager(projectId=company.p1)
    of_group = company.add_manager(projectGroupId=company.group)

    assert decide(of_p1, review, "Keep", in_p1).outcome == 200
    assert decide(of_p1, review, "Keep", in_p2).outcome == FORBIDDEN
    assert decide(of_group, review, "Keep", in_p1, in_p2).outcome == 200
    assert decide(of_group, review, "Keep", above).outcome == FORBIDDEN
    service.chessboard.put(company.p2, company_id=company.id)
    assert decide(of_group, review, "Revoke", in_p2).outcome == FORBIDDEN
    monkeypatch.setattr(limits, "PROJECTS_ASKED_PER_REQUEST", 1)
    assert decide(of_group, review, "Keep", in_p1, in_p2).outcome == INVALID
    service.configure(**CHESSBOARD_DOWN)
    assert decide(of_group, review, "Revoke", in_p1).status == 503
    assert decide(company.manager, review, "Revoke", in_p1, in_p2).outcome == 200


def test_nobody_decides_on_their_own_access_by_name_or_through_a_team(company):
    manager, member, colleague = company.manager, company.employee, company.add_user()
    team = team_of_editors(company, member, colleague)
    for whom in ({"userId": member.id}, {"teamId": team}, {}):
        allow(manager, company.editor, **whom).ok()
    review = open_review(manager, roleId=company.editor, reviewerUserIds=[member.id]).ok()

    answers = {
        (i["userId"], i["teamName"], bool(i["eligibilityId"])): (
            i["mayDecide"],
            decide(member, review, "Keep", i).status,
        )
        for i in items(member, review)
    }

    own, anothers = (False, 403), (True, 200)
    assert answers == {
        (member.id, "Sales", False): own,
        (member.id, None, True): own,
        (None, "Sales", True): own,
        (colleague.id, "Sales", False): anothers,
        (None, None, True): anothers,
    }


def test_a_batch_is_recorded_whole_or_not_at_all(service, company):
    manager, assignment = company.manager, editor_of(company).assignment
    review, other = open_review(manager).ok(), open_review(manager).ok()
    good, own = (item_of(manager, review, each) for each in (assignment, company.management))
    foreign = item_of(manager, other, assignment)
    stray_comment = {"decisions": [{"itemId": good["itemId"], "decision": "Keep"}], "comment": "?"}
    before = service.dump()

    for bad, outcome in ((own, FORBIDDEN), (foreign, NO_ITEM)):
        reply = decide(manager, review, "Keep", good, bad)
        assert (reply.outcome, reply["itemId"]) == (outcome, bad["itemId"])
    too_many = [{"itemId": new_id()} for _ in range(limits.DECISIONS_PER_BATCH + 1)]
    for batch in ([], [good, good], too_many):
        assert decide(manager, review, "Keep", *batch).outcome == INVALID
    assert decide(manager, review, "Maybe", good).outcome == INVALID
    assert manager.post(path(review, "/decisions"), stray_comment).outcome == INVALID

    assert service.dump() == before


def test_a_decision_that_races_the_close_is_carried_out_or_refused(service, company):
    manager, reviewer = company.manager, company.add_manager()
    for decision_is_first in (True, False):
        assignment = editor_of(company).assignment
        review = open_review(manager).ok()
        item = item_of(manager, review, assignment)
        steps = [
            lambda review=review, item=item: decide(reviewer, review, "Revoke", item),
            lambda review=review: close(manager, review),
        ]

        replies = race(service, *(steps if decision_is_first else steps[::-1]))
        service.sql("DROP FUNCTION identity.pause CASCADE")

        found = [reply.outcome for reply in replies], status_of(service, assignment)
        assert found == (
            ([200, 200], "Revoked") if decision_is_first else ([200, NOT_OPEN], "Active")
        )


def test_a_decision_that_waited_past_the_due_time_is_refused(service, company):
    early, late = editor_of(company).assignment, editor_of(company).assignment
    review = open_review(company.manager).ok()
    item = item_of(company.manager, review, late)

    def send_late():
        return decide(company.manager, review, "Revoke", item)

    with service.holding("SELECT pg_advisory_xact_lock(%s)", key("review", review["reviewId"])):
        waiting = service.start(send_late)
        service.wait_for_waiters(1)
        let_fall_due(service, review)

    assert waiting.result().outcome == NOT_OPEN
    assert reread(company.manager, review)["status"] == "Open"
    assert not item_of(company.manager, review, early)["mayDecide"]


def test_in_a_strict_company_named_reviewers_do_not_outlast_who_named_them(service, company):
    temporary = company.add_manager(expiresAt=service.instant(hours=2))
    named = {"reviewerUserIds": [temporary.id]}
    assert open_review(temporary, **named).outcome == 201
    company.manager.patch("/companies/my", {"strictDelegation": True}).ok()

    assert open_review(temporary, **named).outcome == EXCEEDED

    assert open_review(temporary, **named, dueAt=service.instant(hours=1)).outcome == 201
    assert open_review(temporary).outcome == 201
    for opener in (company.manager, service.admin.within(company.id)):
        assert open_review(opener, **named).outcome == 201
