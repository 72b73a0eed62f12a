"""What a review covers, who sees it, and who is told of it."""

from pin_identity.domain import limits
from tests.requests.steps import allow, change, told
from tests.reviews.steps import (
    NO_REVIEW,
    TOO_MANY,
    close,
    item_of,
    items,
    mark,
    open_review,
    path,
    reread,
)
from tests.service.steps import (
    CHESSBOARD_DOWN,
    INVALID,
    NO_CHESSBOARD,
    NO_ROLE,
    NO_USER,
    READ,
    editor_of,
    forget_the_catalog,
    ids,
    listed,
    race,
    set_status,
    user_with,
)
from tests.support.service import new_id


def covered(company, **fields):
    review = open_review(company.manager, **fields).ok()
    found = items(company.manager, review, limit=2)
    assert review["progress"]["items"] == len(found)
    return {item["assignmentId"] or item["eligibilityId"] for item in found}


def test_items_are_what_has_not_ended_within_the_scope(service, company):
    manager, elsewhere = company.manager, company.add_project()
    places = (
        {"projectGroupId": company.group},
        {"projectId": company.p1},
        {"projectId": elsewhere},
    )
    in_group, in_p1, outside = (editor_of(company, **place).assignment for place in places)
    blocked, revoked, overdue = (editor_of(company, projectId=company.p2) for _ in range(3))
    set_status(manager, blocked, "Blocked").ok()
    manager.revoke(revoked.assignment).ok()
    service.let_end(overdue.assignment)
    other_role = user_with(company, ["doc.read"], projectId=company.p1).assignment
    retired = user_with(company, ["doc.read"], projectId=company.p1)
    manager.post(f"/roles/{retired.role}/archive").ok()
    eligible, withdrawn = (
        allow(manager, company.editor, userId=user.id, projectId=company.p1).ok()
        for user in (company.employee, company.add_user())
    )
    change(manager, "revoke", withdrawn).ok()
    editor_of(service.add_company())

    editors = {in_p1["assignmentId"], eligible["eligibilityId"]}
    project = editors | {other_role["assignmentId"]}
    group = project | set(ids([in_group, blocked.assignment]))
    assert covered(company, projectId=company.p1, roleId=company.editor) == editors
    assert covered(company, projectId=company.p1) == project
    assert covered(company, projectGroupId=company.group) == group
    assert covered(company) == group | set(ids([outside, company.management]))


def test_items_stay_as_they_were_and_have_the_names_that_a_reviewer_needs(company):
    company.service.chessboard.put(company.p1, company_id=company.id, name="Riverside")
    holder = company.add_user(fullName="Anna Example", email="anna@example.com")
    grant = {"projectId": company.p1, "comment": "For the launch"}
    assignment = company.manager.grant(holder, company.editor, **grant).ok()
    reviewer = company.employee
    review = open_review(company.manager, projectId=company.p1, reviewerUserIds=[reviewer.id]).ok()

    editor_of(company, projectId=company.p1)
    revoked = company.manager.revoke(assignment).ok()

    (item,) = items(reviewer, review)
    expected = {
        "fullName": "Anna Example",
        "email": "anna@example.com",
        "roleName": "Editor",
        "permissions": ["doc.edit"],
        "scopeName": "Riverside",
        "grantedByName": "Example User",
        "grantComment": "For the launch",
        "hasEnded": True,
        "revokedAt": revoked["revokedAt"],
        "mayDecide": True,
        "decision": None,
        "outcome": None,
    }
    assert {name: item[name] for name in expected} == expected


def test_inherited_access_is_context_and_no_item(company):
    in_group = editor_of(company, projectGroupId=company.group).assignment
    editor_of(company, projectId=company.p1), editor_of(company, projectId=company.p2)
    named = {"reviewerUserIds": [company.employee.id]}
    scopes = ({"projectId": company.p1}, {"projectGroupId": company.group}, {})
    reviews = [open_review(company.manager, **named, **scope).ok() for scope in scopes]
    editor_of(company)

    assert [ids(listed(company.employee, path(each, "/inherited"))) for each in reviews] == [
        ids([company.management, in_group]),
        ids([company.management]),
        [],
    ]


def test_a_project_whose_group_is_unknown_is_placed_or_else_counted(service, company):
    inside = editor_of(company, projectId=company.p1).assignment
    editor_of(company, projectId=company.add_project())
    gone = company.add_project(company.group)
    editor_of(company, projectId=gone)
    forget_the_catalog(service)
    service.chessboard.put(gone, company_id=new_id())

    review = open_review(company.manager, projectGroupId=company.group).ok()

    assert ids(items(company.manager, review)) == ids([inside])
    assert review["unplaced"] == 1
    assert company.p1 in ids(listed(company.manager, "/scopes"), "scopeId")
    service.configure(**CHESSBOARD_DOWN)
    assert open_review(company.manager, projectGroupId=company.group).status == 503
    service.configure(**NO_CHESSBOARD)
    alone = open_review(company.manager, projectGroupId=company.group).ok()
    assert (alone["progress"]["items"], alone["unplaced"]) == (1, 1)


def test_each_reader_sees_the_items_in_their_scopes_and_others_no_review(company):
    in_p1, in_p2 = (editor_of(company, projectId=p).assignment for p in (company.p1, company.p2))
    review = open_review(company.manager, roleId=company.editor).ok()
    of_p1 = user_with(company, [READ], projectId=company.p1)
    of_group = company.add_manager(projectGroupId=company.group)
    of_nothing = company.add_manager(projectId=company.add_project())

    assert [(i["assignmentId"], i["mayDecide"]) for i in items(of_p1, review)] == [
        (in_p1["assignmentId"], False)
    ]
    assert ids(items(of_group, review, mine="true")) == ids([in_p1, in_p2])
    assert ids(items(of_group, review, projectId=company.p2)) == ids([in_p2])
    assert ids(items(of_group, review, projectGroupId=company.group)) == ids([in_p1, in_p2])
    assert ids(items(of_group, review, userId=in_p1["userId"])) == ids([in_p1])
    assert reread(of_nothing, review).outcome == NO_REVIEW
    seen = [
        [len(listed(caller, "/access-reviews", **query)) for query in ({}, {"mine": "true"})]
        for caller in (company.manager, of_group, of_p1, of_nothing)
    ]
    assert seen == [[1, 1], [1, 1], [1, 0], [0, 0]]
    assert listed(company.manager, "/access-reviews", status="closed") == []


def test_bad_input_names_its_cause_and_writes_nothing(service, company):
    stranger, blocked = service.add_company(), company.add_user(status="Blocked")
    cases = [
        ({"dueAt": service.instant(seconds=-1)}, INVALID, "dueAt"),
        ({"dueAt": service.instant(days=400)}, INVALID, "366 days"),
        ({"ifUnanswered": None}, INVALID, "ifUnanswered"),
        ({"projectId": company.p1, "projectGroupId": company.group}, INVALID, "projectGroupId"),
        ({"scopeType": "Project"}, INVALID, "scopeType"),
        ({"scopeProjectId": company.p1}, INVALID, "did you mean projectId"),
        ({"reviewers": [company.employee.id]}, INVALID, "did you mean reviewerUserIds"),
        ({"userId": company.employee.id}, INVALID, "narrowed only by"),
        ({"reviewerUserIds": [new_id() for _ in range(51)]}, INVALID, "at most 50"),
        ({"reviewerUserIds": [stranger.manager.id]}, NO_USER, stranger.manager.id),
        (
            {"reviewerUserIds": [blocked.id]},
            (409, "IDENTITY_USER_INVALID_STATUS_TRANSITION"),
            "Blo",
        ),
        ({"roleId": stranger.editor}, NO_ROLE, stranger.editor),
        ({"projectId": stranger.p1}, (400, "IDENTITY_SCOPE_RESOURCE_NOT_FOUND"), "Project"),
    ]
    before = service.dump()
    for fields, outcome, cause in cases:
        reply = open_review(company.manager, **fields)
        assert (reply.outcome, cause in reply["detail"]) == (outcome, True), reply.json
    assert service.dump() == before


def test_the_limits_on_items_and_on_open_reviews_hold_in_a_race(service, company, monkeypatch):
    monkeypatch.setattr(limits, "OPEN_REVIEWS_PER_COMPANY", 1)
    monkeypatch.setattr(limits, "ITEMS_PER_REVIEW", 1)
    editor_of(company)
    assert open_review(company.manager).outcome == TOO_MANY
    assert service.sql("SELECT FROM identity.review_items") == []

    def send():
        return open_review(company.manager, roleId=company.editor)

    first, second = race(service, send, send)

    assert (first.outcome, second.outcome) == (201, TOO_MANY)
    close(company.manager, first).ok()
    assert send().outcome == 201


def test_reviewers_are_told_once_at_the_start_and_once_if_items_still_wait(service, company):
    done, _ = (editor_of(company, projectId=p).assignment for p in (company.p1, company.p2))
    of_p1, of_group, of_nothing = (
        company.add_manager(**scope)
        for scope in (
            {"projectId": company.p1},
            {"projectGroupId": company.group},
            {"projectId": company.add_project()},
        )
    )
    review = open_review(company.manager, roleId=company.editor).ok()
    open_review(company.manager, reviewerUserIds=[company.employee.id]).ok()
    mark(of_p1, review, "Keep", done)
    assert item_of(of_p1, review, done)["decision"] == "Keep"
    service.due_work()
    assert told(service, company.employee) == ["ReviewOpened"]

    service.sql("UPDATE identity.access_reviews SET remind_at = now()")
    service.due_work(), service.due_work()

    both = ["ReviewOpened", "ReviewDue"]
    people = (company.employee, company.manager, of_group, of_p1, of_nothing)
    assert [told(service, each) for each in people] == [both, both, both, ["ReviewOpened"], []]
