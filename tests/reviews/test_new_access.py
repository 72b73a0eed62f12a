"""Access that is given after a close, while the close's revoke still waits for fan-out."""

import pytest

from pin_identity.domain import limits
from pin_identity.workflows.reviews import closing
from tests.requests.steps import allow, ask, decide, held
from tests.reviews.steps import close, item_of, mark, open_review, status_of
from tests.schedules.steps import let_start, schedule, start_due
from tests.service.steps import editor_of, fan_out_batch, finish_fan_out, race, set_end


@pytest.fixture
def revoking(company, monkeypatch):
    """Close a review that leaves the revokes of these users' `editor` to fan-out."""
    monkeypatch.setattr(closing, "REVOKES_AT_ONCE", 0)

    def queue(*users):
        review = open_review(company.manager, roleId=company.editor).ok()
        mark(company.manager, review, "Revoke", *(user.assignment for user in users))
        return close(company.manager, review).ok()

    return queue


def test_a_grant_an_approval_and_a_start_replace_what_waits_for_its_revoke(
    service, company, revoking, monkeypatch
):
    manager, role, tomorrow = company.manager, company.editor, service.instant(days=1)
    granted, approved = editor_of(company), editor_of(company)
    started = editor_of(company, expiresAt=service.instant(hours=2))
    allow(manager, role, userId=approved.id).ok()
    request = ask(approved, role).ok()
    scheduled = schedule(manager, started, role, expiresAt=tomorrow).ok()
    review = revoking(granted, approved, started)
    monkeypatch.setattr(limits, "ASSIGNMENTS_PER_USER", 1)

    manager.grant(granted, role, expiresAt=tomorrow).ok()
    approved_end = decide(manager, "approve", request).ok()["expiresAt"]
    let_start(service, scheduled), start_due(service)
    finish_fan_out(service), service.due_work()

    (closed,) = service.audit(type="AccessReviewClosedEvent")
    for user, end in ((granted, tomorrow), (approved, approved_end), (started, tomorrow)):
        (new,) = held(company, user)
        assert new["expiresAt"] == end
        sent = service.outbox(user)[-1]["activeAssignments"]
        assert [each["assignmentId"] for each in sent] == [new["assignmentId"]]
        assert item_of(manager, review, user.assignment)["outcome"] == "Revoked"
        (revoke,) = service.audit(type="RoleAssignmentRevokedEvent", userId=user.id)
        assert (revoke["reason"], revoke["actorId"]) == ("Review", None)
        assert revoke["correlationId"] == closed["correlationId"]


def test_a_grant_that_races_fan_out_stands_whichever_is_first(service, company, revoking):
    for grant_is_first in (True, False):
        user = editor_of(company)
        revoking(user)
        steps = [
            lambda user=user: company.manager.grant(user, company.editor).ok(),
            lambda: fan_out_batch(service),
        ]

        race(service, *(steps if grant_is_first else steps[::-1]))
        service.sql("DROP FUNCTION identity.pause CASCADE")
        finish_fan_out(service)

        assert (status_of(service, user.assignment), len(held(company, user))) == ("Revoked", 1)


def test_a_refused_grant_leaves_the_revoke_to_fan_out(service, company, revoking):
    user = editor_of(company)
    revoking(user)
    company.manager.put(f"/roles/{company.editor}/policy", {"maxTerm": "PT1H"}).ok()

    assert company.manager.grant(user, company.editor)["rule"] == "maxTerm"

    assert status_of(service, user.assignment) == "Active"
    finish_fan_out(service)
    assert held(company, user) == []


def test_what_waits_for_its_revoke_can_be_shortened_but_not_extended(service, company, revoking):
    user = editor_of(company, expiresAt=service.instant(days=2))
    revoking(user)

    longer = set_end(company.manager, user.assignment, None)

    assert longer.outcome == (409, "IDENTITY_ASSIGNMENT_NOT_ACTIVE")
    assert set_end(company.manager, user.assignment, service.instant(days=1)).outcome == 200
