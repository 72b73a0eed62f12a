"""Each test stops one write just before its commit, and lets a second one run into it."""

from functools import partial

from pin_identity.domain import limits
from tests.requests.steps import (
    DUPLICATE,
    ENDED,
    NOT_ELIGIBLE,
    NOT_PENDING,
    TOO_MANY,
    allow,
    ask,
    change,
    decide,
    held,
    pending,
    reread,
    told,
)
from tests.service.steps import race
from tests.teams.steps import new_team, remove


def outcomes(service, first, second):
    return [reply.outcome for reply in race(service, first, second)]


def deciding(caller, verdict, user, **body):
    return partial(decide, caller, verdict, user.asked, **body)


def test_of_two_approvals_only_the_first_gives_access(service, company):
    user, other = pending(company), company.add_manager()
    short = deciding(company.manager, "approve", user, term="PT1H")

    first, second = race(service, short, deciding(other, "approve", user))

    assert (first.outcome, second.outcome) == (200, NOT_PENDING)
    assert [each["expiresAt"] for each in held(company, user)] == [first["expiresAt"]]
    assert told(service, user) == ["RequestApproved"]


def test_an_approval_that_waited_for_a_cancel_gives_nothing(service, company):
    user = pending(company)
    approve, cancel = deciding(company.manager, "approve", user), deciding(user, "cancel", user)

    assert outcomes(service, cancel, approve) == [200, NOT_PENDING]
    assert held(company, user) == []


def test_a_cancel_that_waited_for_an_approval_is_refused(service, company):
    user = pending(company)
    approve, cancel = deciding(company.manager, "approve", user), deciding(user, "cancel", user)

    assert outcomes(service, approve, cancel) == [200, NOT_PENDING]
    assert reread(user, user.asked)["status"] == "Approved"


def test_an_approval_that_waited_for_the_eligibilitys_revoke_gives_nothing(service, company):
    user = pending(company)
    revoke = partial(change, company.manager, "revoke", user.eligibility)

    assert outcomes(service, revoke, deciding(company.manager, "approve", user)) == [
        200,
        NOT_ELIGIBLE,
    ]


def test_an_approval_that_waited_for_the_user_to_leave_the_team_gives_nothing(service, company):
    user = company.employee
    team = new_team(company, user)
    allow(company.manager, company.editor, teamId=team).ok()
    user.asked = ask(user, company.editor).ok()
    leaving, approve = (
        partial(remove, company.manager, team, user),
        deciding(company.manager, "approve", user),
    )

    assert outcomes(service, leaving, approve) == [200, NOT_ELIGIBLE]


def test_a_request_that_lapses_while_its_approval_waits_is_not_approved(service, company):
    user = pending(company)

    with service.holding("SELECT FROM identity.access_requests FOR NO KEY UPDATE") as holder:
        approval = service.start(deciding(company.manager, "approve", user))
        service.wait_for_waiters(1)
        holder.execute("UPDATE identity.access_requests SET lapses_at = clock_timestamp()")

    assert approval.result().outcome == NOT_PENDING


def test_of_two_requests_at_once_only_one_is_pending(service, company):
    allow(company.manager, company.editor).ok()
    asking = partial(ask, company.employee, company.editor)

    assert outcomes(service, asking, asking) == [201, DUPLICATE]


def test_an_adoption_that_waited_for_a_revoke_does_not_revive_it(service, company):
    eligibility, other = allow(company.manager, company.editor).ok(), company.add_manager()
    revoke = partial(change, company.manager, "revoke", eligibility)

    assert outcomes(service, revoke, partial(change, other, "adopt", eligibility)) == [200, ENDED]


def test_two_eligibilities_at_once_do_not_pass_the_limit(service, company, monkeypatch):
    monkeypatch.setattr(limits, "ELIGIBILITIES_PER_COMPANY", 1)
    allowing = partial(allow, company.manager, company.editor)

    assert outcomes(service, allowing, allowing) == [201, TOO_MANY]


def test_a_request_made_during_its_roles_archival_does_not_outlive_it(service, company):
    allow(company.manager, company.editor).ok()
    archive = partial(company.manager.post, f"/roles/{company.editor}/archive")

    request, _ = race(service, partial(ask, company.employee, company.editor), archive)

    assert reread(company.manager, request)["status"] == "Cancelled"


def test_the_last_two_managers_cannot_both_go_at_once(service, company):
    other = company.add_manager()
    leaving = [
        partial(user.post, f"/me/role-assignments/{assignment['assignmentId']}/release")
        for user, assignment in ((company.manager, company.management), (other, other.management))
    ]

    assert outcomes(service, *leaving) == [200, (409, "IDENTITY_LAST_MANAGER")]
