"""Scheduling a grant, and reading, cancelling and adopting it."""

from pin_identity.domain import limits
from pin_identity.services.write import dependents
from tests.policies.steps import broken_rule, set_policy
from tests.schedules.steps import (
    NOT_FOUND,
    NOT_WAITING,
    PATH,
    adopt,
    cancel,
    let_start,
    reread,
    schedule,
    start_due,
)
from tests.service.steps import (
    FORBIDDEN,
    INVALID,
    NO_USER,
    READ,
    ids,
    listed,
    race,
    set_status,
    user_with,
)
from tests.support.service import new_id

EXCEEDED = (403, "IDENTITY_DELEGATION_EXCEEDED")
DUPLICATE = (409, "IDENTITY_ASSIGNMENT_DUPLICATE")


def test_a_grant_is_scheduled_only_if_its_rules_and_its_start_allow_it(service, company):
    manager, user, role = company.manager, company.employee, company.editor
    archived, narrower = (
        company.add_user(status="Archived"),
        company.add_manager(projectId=company.p1),
    )
    soon = service.instant(hours=1)
    before = service.dump()

    for fields, field in (
        ({"startsAt": None}, "startsAt"),
        ({"startsAt": service.instant(seconds=-1)}, "startsAt"),
        ({"startsAt": service.instant(days=limits.DAYS_AHEAD + 1)}, "startsAt"),
        ({"startsAt": soon, "expiresAt": soon}, "expiresAt"),
        ({"endsAt": soon}, "endsAt"),
        ({"validFrom": soon}, "validFrom"),
    ):
        reply = schedule(manager, user, role, **fields)
        assert (reply.outcome, ids(reply["errors"], "field")) == (INVALID, [field])
    body = {"userId": user.id, "roleId": role, "scopeType": "Organization", "startsAt": soon}
    assert "Idempotency-Key" in manager.post(PATH, body)["detail"]
    assert f"POST /api/v1{PATH}" in manager.grant(user, role, startsAt=soon)["detail"]
    assert schedule(manager, user, role, scopeType="Platform").status == 403
    assert schedule(narrower, user, role, projectId=company.p2).outcome == FORBIDDEN
    assert schedule(manager, new_id(), role).outcome == NO_USER
    assert schedule(manager, archived, role).status == 409
    assert schedule(manager, user, role, projectId=new_id()).status == 400
    assert service.dump() == before

    # Rules 7 and 13 wait for the start.
    manager.grant(user, role).ok()
    set_status(manager, user, "Blocked").ok()
    reply = schedule(manager, user, role)
    assert reply.outcome == 201
    assert manager.get(reply.headers["Location"]).json == reply.json


def test_a_repeat_does_not_double_a_waiting_grant_even_in_a_race(service, company, monkeypatch):
    monkeypatch.setattr(limits, "SCHEDULED_GRANTS_PER_USER", 2)
    monday, friday = service.instant(days=3), service.instant(days=7)

    def send(**fields):
        fields = {"startsAt": monday, "expiresAt": friday} | fields
        return schedule(company.manager, company.employee, company.editor, **fields)

    first, racing = race(service, send, send)
    for repeat in racing, send(expiresAt=None):
        assert repeat.outcome == DUPLICATE
        assert (repeat["scheduledGrantId"], repeat["expiresAt"]) == (
            first["scheduledGrantId"],
            friday,
        )
    assert send(startsAt=service.instant(days=4)).outcome == 201
    assert send(projectId=company.p1).outcome == (409, "IDENTITY_LIMIT_REACHED")
    cancel(company.manager, first).ok()
    assert send().outcome == 201


def test_it_is_seen_by_its_user_and_by_readers_of_its_scope_and_found_by_each_filter(
    service, company
):
    manager, user, other = company.manager, company.employee, company.add_user()
    deputy, reader = company.add_manager(), user_with(company, [READ], projectGroupId=company.group)
    days = [service.instant(days=n) for n in range(4)]
    own = schedule(manager, user, company.editor, startsAt=days[1], expiresAt=days[2]).ok()
    in_p1 = schedule(deputy, other, company.editor, startsAt=days[2], projectId=company.p1).ok()
    in_group = schedule(
        manager, other, reader.role, startsAt=days[3], projectGroupId=company.group
    ).ok()

    def seen(caller, **query):
        return ids(listed(caller, PATH, limit=1, **query), "scheduledGrantId")

    a, b, c = ids([own, in_p1, in_group], "scheduledGrantId")
    assert (seen(manager), seen(user), seen(reader)) == ([a, b, c], [a], [b, c])
    assert seen(user, userId=other.id) == seen(user, projectId=company.p1) == []
    assert [reread(user, each).outcome for each in (own, in_p1)] == [200, NOT_FOUND]
    assert [reread(reader, each).outcome for each in (own, in_p1)] == [NOT_FOUND, 200]
    assert cancel(user, own).outcome == cancel(reader, in_p1).outcome == FORBIDDEN

    cancel(manager, in_group).ok()
    for query, expected in (
        ({"userId": other.id}, [b, c]),
        ({"roleId": company.editor}, [a, b]),
        ({"status": "cancelled"}, [c]),
        ({"projectId": company.p1}, [b]),
        ({"projectGroupId": company.group}, [c]),
        ({"sponsorUserId": deputy.id}, [b]),
        ({"correlationId": own["correlationId"]}, [a]),
        ({"startsBefore": days[3]}, [a, b]),
        ({"expiresBefore": days[3]}, [a]),
    ):
        assert seen(manager, **query) == expected, query


def test_any_manager_of_its_scope_cancels_it_for_good(service, company):
    in_group = company.add_manager(projectGroupId=company.group)
    only_reads = company.add_manager(projectId=company.p2)
    company.manager.grant(only_reads, company.add_role("reader", [READ])).ok()
    scheduled = schedule(company.manager, company.employee, company.editor, projectId=company.p1)

    assert (
        cancel(only_reads, scheduled).outcome == adopt(only_reads, scheduled).outcome == FORBIDDEN
    )
    cancelled = cancel(in_group, scheduled, {"comment": "Not coming"}).ok()
    assert cancelled == reread(company.manager, scheduled).json
    assert (cancelled["status"], cancelled["endedByUserId"]) == ("Cancelled", in_group.id)
    [event] = service.audit(type="ScheduledGrantCancelledEvent")
    assert (event["comment"], event["reason"]) == ("Not coming", "Manual")
    assert cancel(in_group, scheduled).outcome == adopt(in_group, scheduled).outcome == NOT_WAITING
    let_start(service, scheduled)
    assert start_due(service) == 0


def test_whoever_could_schedule_it_may_adopt_it_and_it_then_starts_as_theirs(service):
    company = service.add_company(strict=True)
    maker, temporary = company.add_manager(), company.add_manager(expiresAt=service.instant(days=2))
    subject, week = company.add_manager(), service.instant(days=7)
    assert schedule(temporary, subject, company.editor, expiresAt=week).outcome == EXCEEDED
    scheduled = schedule(maker, subject, company.editor, expiresAt=week).ok()
    set_status(company.manager, maker, "Archived").ok()
    set_policy(company, company.editor, selfGrant=False)

    assert adopt(temporary, scheduled).outcome == EXCEEDED
    assert broken_rule(adopt(subject, scheduled)) == "selfGrant"
    adopted = adopt(company.manager, scheduled).ok()
    assert adopted == scheduled | {"sponsorUserId": company.manager.id}
    assert adopt(company.manager, scheduled).json == adopted
    [event] = service.audit(type="ScheduledGrantAdoptedEvent")
    assert event["before"]["sponsorUserId"] == maker.id

    let_start(service, scheduled)
    start_due(service)
    [granted] = listed(company.manager, "/role-assignments", roleId=company.editor)
    assert granted["grantedByUserId"] == company.manager.id


def test_archiving_its_user_cancels_it_even_as_it_is_being_made(service, company):
    user = company.employee
    scheduled, archived = race(
        service,
        lambda: schedule(company.manager, user, company.editor),
        lambda: set_status(company.manager, user, "Archived"),
    )
    assert (scheduled.outcome, archived.outcome) == (201, 200)
    ended = reread(company.manager, scheduled)
    assert (ended["status"], ended["endReason"]) == ("Cancelled", "UserArchived")


def test_an_archival_cancels_more_than_it_holds_at_once(service, company, monkeypatch):
    monkeypatch.setattr(dependents, "_ROWS_AT_ONCE", 2)
    for _ in range(5):
        schedule(company.manager, company.employee, company.editor).ok()

    company.manager.post(f"/roles/{company.editor}/archive").ok()

    assert len(listed(company.manager, PATH, status="Cancelled")) == 5
    assert len(service.audit(type="ScheduledGrantCancelledEvent")) == 5
