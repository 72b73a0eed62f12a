"""The sample company, as the service's own routes show it."""

import re
from collections import Counter
from datetime import UTC, date, datetime, time, timedelta
from uuid import UUID

import pytest

from pin_identity.local import sample
from pin_identity.local.sample import backdating, loading, story

DISCOUNTS = "crm.discounts.approve"


def load(service, *, whole):
    """Returns the sample's manager."""
    loading.load(service.environment.settings, UUID(service.admin.id), whole=whole)
    return service.client(sample.MANAGER, sample.COMPANY)


def items(caller, path, **query):
    page = caller.get(path, limit=500, **query).ok()
    assert page["nextCursor"] is None
    return page["items"]


def days_ago(days):
    """The end of that day, when all its steps have been taken."""
    today = datetime.now().astimezone().date()
    return datetime.combine(today - timedelta(days=days), time(23)).astimezone().isoformat()


def test_the_company_has_inherited_access_and_a_past(service):
    manager = load(service, whole=True)

    def holders(permission, **query):
        rows = items(manager, "/access", permission=permission, **query)
        return {row["fullName"]: row["scopeName"] for row in rows}

    people = items(manager, "/companies/my/users")
    statuses = Counter(user["status"] for user in people)
    assert statuses == {"Active": 37, "Invited": 1, "Blocked": 1, "Archived": 1}
    assert all(user["email"].endswith("@example.com") for user in people)
    assert items(manager, "/role-assignments", userId=sample.SELLER) == []

    always = {
        "Helen Brandt": "Sample Estates",
        "Omar Haddad": "Riverside",
        "Daniel Weiss": "Riverside Tower",
    }
    assert holders(DISCOUNTS, projectId=sample.PROJECT) == always | {
        "Kenji Mori": "Riverside",
        "Priya Nair": "Riverside Tower",
    }
    assert holders(DISCOUNTS, projectId=sample.PROJECT, at=days_ago(7)) == always | {
        "Ben Foster": "Riverside Tower"
    }
    # An expiry and an extension, a block, and a role's edit.
    for permission, name, last_day, remains in [
        ("site.defects.write", "Marek Dvorak", 4, False),
        ("site.defects.write", "Tara Quinn", 6, True),
        ("crm.deals.write", "Liam Doyle", 3, False),
        ("crm.leads.export", "Zofia Nowak", 2, False),
    ]:
        assert name in holders(permission, at=days_ago(last_day))
        assert (name in holders(permission, at=days_ago(last_day - 1))) == remains
        assert (name in holders(permission)) == remains
    assert items(manager, "/access", at=days_ago(57)) == []
    assert len(items(manager, "/access", expiresBefore=days_ago(-7))) == 7


def test_it_uses_each_way_of_giving_access_over_time_and_all_of_that_is_in_its_past(service):
    started = service.instant()
    manager = load(service, whole=True)

    def each(path, field, **query):
        return sorted(item[field] for item in items(manager, path, **query))

    assert each("/teams", "memberCount") == [2, 5]
    assert each("/team-grants", "pendingMembers", inForce=True) == [0, 0, 0]
    assert each("/scheduled-grants", "status") == ["Scheduled"]
    assert each("/companies/my/users", "fullName", blockBefore=days_ago(-30)) == ["Oscar Lind"]
    assert each("/policy-violations", "rules") == [["selfGrant"]]
    assert each("/eligibilities", "approval") == ["None", "Required"]
    assert each("/access-requests", "status") == ["Approved", "Denied", "Pending"]
    assert "RequestWaiting" in each("/me/notices", "kind")
    closed, still_open = items(manager, "/access-reviews")
    assert (closed["outcomes"]["revoked"], still_open["status"]) == (1, "Open")
    assert closed["openedAt"] < closed["closedAt"] < closed["dueAt"] < started

    through = {row["teamName"] for row in items(manager, "/access", at=days_ago(10))}
    assert through == {None, "Site inspection", "Lakeside launch"}
    # The stamp of a row that was left out of the move would be today's, in any table.
    paths = ["/teams", "/team-grants", "/scheduled-grants", "/eligibilities", "/access-requests"]
    paths += ["/access-reviews", f"/access-reviews/{closed['reviewId']}/items", "/me/notices"]
    for path in [*paths, "/audit-events"]:
        stamps = re.findall(r"\d{4}-\d\d-\d\dT[\d:.]+Z", str(items(manager, path)))
        assert stamps
        assert not [at for at in stamps if started <= at <= service.instant()], path
        assert max(stamps) < service.instant(days=100), path

    # The job finds nothing overdue, and at most warns of ends that are near.
    events = items(manager, "/audit-events")
    service.due_work()
    assert items(manager, "/audit-events") == events


def test_moving_it_back_keeps_rows_log_and_snapshots_in_step_and_spares_others(service, company):
    company.manager.grant(company.employee, company.editor, projectId=company.p1).ok()
    others, started = service.dump(), datetime.now(UTC)

    manager = load(service, whole=True)

    after = service.dump()
    assert all(row in after[table] for table, rows in others.items() for row in rows)
    events = items(manager, "/audit-events")
    assert datetime.fromisoformat(events[-1]["occurredAt"]) < started
    events = [event for event in events if event["type"].startswith("RoleAssignment")]
    for each in items(manager, "/role-assignments"):
        own = [event for event in events if event["assignmentId"] == each["assignmentId"]]
        assert [event["after"]["version"] for event in own] == [*range(1, each["version"] + 1)]
        assert (own[0]["occurredAt"], own[-1]["occurredAt"]) == (
            each["grantedAt"],
            each["updatedAt"],
        )
        assert each["revokedAt"] in (None, each["updatedAt"])
        ends = [event["after"]["expiresAt"] for event in own]
        assert [event["before"]["expiresAt"] for event in own[1:]] == ends[:-1]
        assert ends[-1] == each["expiresAt"]
        assert all(end is None or end < service.instant(days=100) for end in ends)
    assert service.expire()["expiredAssignments"] == 0

    snapshots = [each for each in service.outbox() if each["companyId"] == sample.COMPANY]
    assert len(snapshots) == len({each["userId"] for each in snapshots}) == 39
    for snapshot in snapshots:
        stored = service.internal.get(f"/internal/v1/users/{snapshot['userId']}/access").ok()
        assert snapshot["activeAssignments"] == stored["activeAssignments"]


def test_the_first_day_is_just_what_the_docs_give_ids_for(service):
    manager = load(service, whole=False)

    people = {user["userId"]: user["email"] for user in items(manager, "/companies/my/users")}
    assert people == {sample.MANAGER: "manager@example.com", sample.SELLER: "seller@example.com"}
    tree = {each["scopeId"]: each["projectGroupId"] for each in items(manager, "/scopes")}
    assert tree == {
        sample.GROUP: None,
        sample.PROJECT: sample.GROUP,
        sample.OTHER_PROJECT: sample.GROUP,
    }
    [sales] = [role for role in items(manager, "/roles") if role["companyId"]]
    assert (sales["code"], sales["permissions"]) == ("sales", ["crm.deals.read", "crm.deals.write"])


def test_an_interrupted_load_leaves_nothing_and_a_repeated_one_changes_nothing(
    service, monkeypatch
):
    def interrupt(*_):
        raise KeyboardInterrupt

    empty = service.dump()
    with monkeypatch.context() as patch:
        patch.setattr(backdating, "drop_outdated_snapshots", interrupt)
        with pytest.raises(KeyboardInterrupt):
            load(service, whole=False)
    assert service.dump() == empty

    load(service, whole=False)
    loaded = service.dump()
    load(service, whole=True)
    assert service.dump() == loaded != empty


@pytest.mark.parametrize("today", [date(2030, 1, day) for day in range(1, 8)], ids="{:%A}".format)
def test_on_any_day_the_story_is_over_and_some_terms_end_next_friday(today):
    steps = story.read(today)
    ends = [step.until.date() for step in steps if getattr(step, "until", None)]

    assert steps[-1].at.date() < today
    # Whether an end today has passed would depend on the hour.
    assert today not in ends
    [friday] = [day for n in range(1, 8) if (day := today + timedelta(days=n)).weekday() == 4]
    assert ends.count(friday) >= 4
