"""A field that was meant to give less, or to someone else, is refused and not ignored."""

from tests.requests.steps import allow, decide, pending
from tests.schedules.steps import PATH, schedule
from tests.service.steps import INVALID


def test_whatever_a_field_is_called_its_person_or_term_is_not_ignored(service, company):
    manager, role, user = company.manager, company.editor, pending(company)
    before = service.dump()

    for field, value in ("employeeId", user.id), ("people", [{"mail": "anna@example.com"}]):
        reply = allow(manager, role, **{field: value})
        assert (reply.outcome, reply["errors"][0]["field"]) == (INVALID, field)
    for field, value in ("shortenTo", "PT1H"), ("approved", False), ("decision", "Deny"):
        reply = decide(manager, "approve", user.asked, **{field: value})
        assert (reply.outcome, reply["errors"][0]["field"]) == (INVALID, field)

    assert service.dump() == before
    assert allow(manager, role, ticket="HR-1").outcome == 201
    assert allow(manager, role, userId=user.id, employeeId=user.id).outcome == 201
    assert decide(manager, "approve", user.asked, priority="P1").outcome == 200


def test_an_adoption_keeps_its_comment_and_cannot_name_another_sponsor(service, company):
    manager, other = company.manager, company.add_manager()
    scheduled = schedule(manager, company.employee, company.editor).ok()
    eligibility = allow(manager, company.editor).ok()

    for path in (
        f"{PATH}/{scheduled['scheduledGrantId']}/adopt",
        f"/eligibilities/{eligibility['eligibilityId']}/adopt",
    ):
        assert manager.post(path, {"sponsorUserId": other.id}).outcome == INVALID
        assert other.post(path, {"comment": "Taking over"})["sponsorUserId"] == other.id
        assert service.audit()[-1]["comment"] == "Taking over"
