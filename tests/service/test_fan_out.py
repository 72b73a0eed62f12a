"""What follows a role's edit or archival for its holders, and the refresh of old snapshots."""

from collections import Counter

import pytest

from pin_identity.adapters.kafka.publisher import Publisher
from pin_identity.store import locks
from tests.service.steps import (
    add_holders,
    consumer,
    fan_out_batch,
    finish_fan_out,
    ids,
    invite,
    race,
    reread,
    set_permissions,
    set_status,
    user_with,
)
from tests.support.service import SYSTEM_ROLE

TRACE = "4bf92f3577b34da6a3ce929d0e0e4736"


def archive(company):
    return company.manager.post(f"/roles/{company.editor}/archive")


@pytest.mark.any_broker
def test_a_groups_role_follows_its_projects_and_an_edit_reaches_the_consumer(
    service, company, relayed
):
    user, group = company.employee, company.group
    company.manager.grant(user, company.editor, projectGroupId=group).ok()
    paths = [(group, company.add_project(group)), (None, company.p1), (group, company.p2)]
    service.chessboard.put(company.p1, company_id=company.id)

    def in_service():
        checks = (
            user.check("doc.edit", company.id, projectGroupId=g, projectId=p) for g, p in paths
        )
        return ids(checks, "allowed")

    def in_consumer():
        allows, where = consumer(relayed()).allows, {"organization_id": company.id}
        return [
            allows(user.id, "doc.edit", project_group_id=g, project_id=p, **where) for g, p in paths
        ]

    assert in_service() == in_consumer() == [True, False, True]
    set_permissions(company.manager, company.editor, ["doc.read"]).ok()
    assert in_service() == in_consumer() == [False, False, False]


def test_an_edit_sends_one_snapshot_to_each_holder_and_to_nobody_else(service, company):
    manager, twice, former = company.manager, company.employee, company.add_user()
    for project in (company.p1, company.p2):
        manager.grant(twice, company.editor, projectId=project).ok()
    manager.revoke(manager.grant(former, company.editor).ok()).ok()
    invited = invite(manager, roleId=company.editor)["userId"]
    service.sql("DELETE FROM identity.outbox")

    trace = {"traceparent": f"00-{TRACE}-00f067aa0ba902b7-01"}
    manager.patch(f"/roles/{company.editor}", {"permissions": ["doc.read"]}, headers=trace).ok()
    finish_fan_out(service)

    events = service.outbox()
    assert sorted(ids(events, "userId")) == sorted([twice.id, invited])
    for event in events:
        assert event["rolePermissions"] == {"editor": ["doc.read"]}
        assert (event["changeReason"], event["assignmentVersion"]) == (
            "RolePermissionsChanged",
            None,
        )
        assert event["correlationId"] == TRACE


def test_archiving_revokes_each_active_assignment_once_and_keeps_other_roles(service, company):
    manager, user, blocked = company.manager, user_with(company, ["doc.read"]), company.add_user()
    to_revoke = [
        manager.grant(user, company.editor, projectId=p).ok() for p in (company.p1, company.p2)
    ]
    to_revoke.append(manager.grant(blocked, company.editor).ok())
    by_hand = manager.grant(company.employee, company.editor).ok()
    set_status(manager, blocked, "Blocked").ok()

    archive(company).ok()
    manager.revoke(by_hand).ok()
    finish_fan_out(service)

    revokes = service.audit(type="RoleAssignmentRevokedEvent")
    assert sorted((event["assignmentId"], event["reason"]) for event in revokes) == sorted(
        [(by_hand["assignmentId"], "Manual"), *((id_, "RoleArchived") for id_ in ids(to_revoke))]
    )
    assert {reread(manager, each)["status"] for each in to_revoke} == {"Revoked"}
    *_, granted, last = service.outbox(user)
    assert (granted["changeReason"], last["changeReason"]) == ("AssignmentGranted", "RoleArchived")
    assert ids(last["activeAssignments"]) == ids([user.assignment])


def test_a_system_roles_further_permissions_reach_holders_in_every_company(service, company):
    managers = [company.manager, service.add_company().manager]
    path = f"/admin/roles/{SYSTEM_ROLE['developer-manager']}"

    service.admin.patch(path, {"permissions": ["reports.read"]}).ok()
    finish_fan_out(service)

    for manager in managers:
        held = service.outbox(manager)[-1]["rolePermissions"]["developer-manager"]
        assert (len(held), held[-1]) == (5, "reports.read")


@pytest.mark.parametrize("first", ["grant", "invitation", "edit"])
def test_a_grant_that_races_an_edit_ends_with_the_new_permissions(service, company, first):
    def grant():
        if first == "invitation":
            return invite(company.manager, roleId=company.editor).ok()
        return company.manager.grant(company.employee, company.editor).ok()

    def edit():
        return set_permissions(company.manager, company.editor, ["doc.read"]).ok()

    race(service, *((edit, grant) if first == "edit" else (grant, edit)))
    finish_fan_out(service)

    assert service.outbox()[-1]["rolePermissions"] == {"editor": ["doc.read"]}


@pytest.mark.parametrize("first", ["grant", "archive"])
def test_a_grant_that_races_an_archival_is_revoked_or_refused(service, company, first):
    steps = [
        lambda: company.manager.grant(company.employee, company.editor),
        lambda: archive(company),
    ]

    replies = race(service, *(steps if first == "grant" else reversed(steps)))
    finish_fan_out(service)

    expected = {"grant": [201, 200], "archive": [200, (409, "IDENTITY_ROLE_ARCHIVED")]}
    assert [reply.outcome for reply in replies] == expected[first]
    active = company.manager.get("/role-assignments", roleId=company.editor, status="Active")
    assert active["items"] == []
    cache = consumer(service.outbox())
    assert not cache.allows(company.employee.id, "doc.edit", organization_id=company.id)


def test_a_second_edit_is_not_lost_while_the_first_is_fanned_out(service, company):
    user = user_with(company, ["first"])
    set_permissions(company.manager, user.role, ["second"]).ok()

    race(
        service,
        lambda: fan_out_batch(service),
        lambda: set_permissions(company.manager, user.role, ["third"]).ok(),
        table="outbox",
    )
    finish_fan_out(service)

    sent = [list(event["rolePermissions"].values()) for event in service.outbox(user)]
    assert sent == [[["first"]], [["second"]], [["third"]]]


def test_fan_out_passes_over_a_user_who_is_being_changed_and_comes_back(service, company):
    busy, free = company.employee, company.add_user()
    for user in (busy, free):
        company.manager.grant(user, company.editor).ok()
    set_permissions(company.manager, company.editor, []).ok()

    with service.holding_user(busy):
        finish_fan_out(service)
        assert [len(service.outbox(user)) for user in (busy, free)] == [1, 2]
    finish_fan_out(service)

    assert [len(service.outbox(user)) for user in (busy, free)] == [2, 2]


def test_a_row_that_keeps_failing_holds_up_nobody_and_is_tried_again(service, company):
    add_holders(service, company, 5)
    active = {"roleId": company.editor, "status": "Active"}
    bad = min(ids(company.manager.get("/role-assignments", **active)["items"], "userId"))
    service.sql(f"ALTER TABLE identity.outbox ADD CONSTRAINT fault CHECK (user_id <> '{bad}')")
    archive(company).ok()

    finish_fan_out(service)

    assert ids(company.manager.get("/role-assignments", **active)["items"], "userId") == [bad]
    service.sql("UPDATE identity.fan_out SET queued_at = queued_at - interval '6 minutes'")
    faults = {fault["name"]: fault["ids"] for fault in service.operate("status")["faults"]}
    assert faults["fan-out"] == [bad], "the others' progress does not hide it"
    service.sql("ALTER TABLE identity.outbox DROP CONSTRAINT fault")
    service.sql("UPDATE identity.fan_out SET due_at = due_at - interval '1 minute'")
    finish_fan_out(service)
    assert company.manager.get("/role-assignments", **active)["items"] == []
    assert len(service.audit(type="RoleAssignmentRevokedEvent")) == 5


@pytest.mark.any_broker
def test_a_revoke_made_during_a_bulk_job_goes_out_before_the_rest_of_it(
    service, company, relayed, monkeypatch
):
    user = user_with(company, ["doc.read"])
    add_holders(service, company, 1100)
    service.sql("DELETE FROM identity.outbox")
    set_permissions(company.manager, company.editor, []).ok()
    send = Publisher.send

    def revoke_during_the_first_send(*arguments, **options):
        monkeypatch.undo()
        service.start(company.manager.revoke, user.assignment).result().ok()
        return send(*arguments, **options)

    monkeypatch.setattr(Publisher, "send", revoke_during_the_first_send)
    events = relayed()

    assert len(set(ids(events, "userId"))) == 1101
    assert 0 < ids(events, "changeReason").index("AssignmentRevoked") <= 500


@pytest.mark.any_broker
def test_fan_out_adds_no_more_while_the_outbox_is_deep(service, company, relayed):
    add_holders(service, company, 600)
    set_permissions(company.manager, company.editor, []).ok()

    # Another relay is in the middle of a slow send.
    with service.holding("SELECT pg_advisory_xact_lock(%s)", locks.key("relay")):
        assert service.relay()["fannedOut"] == 500


@pytest.mark.any_broker
def test_a_user_is_republished_once_their_last_event_is_three_days_old(service, company, relayed):
    stale, emptied, recent = (user_with(company, ["doc.edit"]) for _ in range(3))
    company.manager.revoke(emptied.assignment).ok()
    earlier = relayed()
    age = "UPDATE identity.users SET last_event_at = now() - %s::interval WHERE user_id = %s"
    for user, hours in ((stale, 72), (emptied, 500), (recent, 71)):
        service.sql(age, f"{hours} hours", user.id)
    audited = service.audit()

    service.relay()
    fresh = relayed()[len(earlier) :]

    assert sorted(ids(fresh, "userId")) == sorted([stale.id, emptied.id])
    newest = {event["userId"]: event for event in earlier}
    for event in fresh:
        assert event["changeReason"] == "Republished"
        assert event["version"] > newest[event["userId"]]["version"]
        assert event["activeAssignments"] == newest[event["userId"]]["activeAssignments"]
    assert service.audit() == audited


def test_an_edit_does_not_wait_behind_a_refresh_of_everyone(service, company):
    user = user_with(company, ["doc.read"])
    add_holders(service, company, 1100)
    service.sql("UPDATE identity.users SET last_event_at = '2020-01-01' WHERE folded_name = 'u'")
    assert fan_out_batch(service) == 500

    set_permissions(company.manager, user.role, []).ok()
    fan_out_batch(service)

    assert service.outbox(user)[-1]["changeReason"] == "RolePermissionsChanged"


def test_a_small_companys_archival_does_not_wait_for_a_large_ones_edits(service, company):
    small = service.add_company()
    add_holders(service, company, 600)
    add_holders(service, small, 50)
    for permissions in (["a"], ["b"], ["c"]):
        set_permissions(company.manager, company.editor, permissions).ok()
    archive(small)

    assert fan_out_batch(service)

    reasons = Counter(event["changeReason"] for event in service.outbox())
    assert reasons["RoleArchived"] == 50
    assert reasons["RolePermissionsChanged"] > 0


def test_what_takes_away_goes_before_the_same_companys_earlier_widening(service, company):
    add_holders(service, company, 600)
    set_permissions(company.manager, company.editor, ["doc.edit", "doc.read"]).ok()
    holder = user_with(company, ["doc.sign"])
    set_permissions(company.manager, holder.role, []).ok()

    fan_out_batch(service)

    assert service.outbox(holder)[-1]["rolePermissions"].popitem()[1] == []
