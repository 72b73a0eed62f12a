"""Starts and dated blocks that meet the requests which would undo them, and each other."""

import pytest

from pin_identity.store import dated_blocks, locks
from pin_identity.telemetry import Metric
from tests.schedules.steps import (
    NOT_WAITING,
    adopt,
    block_due,
    cancel,
    edit_user,
    let_leave,
    let_start,
    reread,
    schedule,
    start_due,
)
from tests.service.steps import listed, race


@pytest.fixture
def sponsor(company):
    return company.add_manager()


@pytest.fixture
def due(service, company, sponsor):
    scheduled = schedule(sponsor, company.employee, company.editor).ok()
    let_start(service, scheduled)
    return scheduled


def editors(company):
    return listed(company.manager, "/role-assignments", roleId=company.editor)


def start_after(service, company, meanwhile):
    """Let `meanwhile` commit when the job has read what is due, and waits for the role's lock."""
    with service.holding("SELECT pg_advisory_xact_lock(%s)", locks.key("role", company.editor)):
        job = service.start(start_due, service)
        service.wait_for_waiters(1)
        meanwhile()
    return job.result()


def test_a_cancel_that_is_about_to_commit_stops_the_start(service, company, due):
    cancelled, started = race(
        service, lambda: cancel(company.manager, due), lambda: start_due(service)
    )
    assert (cancelled.outcome, started, start_due(service)) == (200, 0, 0)
    assert editors(company) == []


def test_a_cancel_that_commits_after_the_job_has_looked_stops_the_start(
    service, company, due, capsys
):
    assert start_after(service, company, lambda: cancel(company.manager, due).ok()) == 0
    assert editors(company) == []
    assert Metric.DUE_WORK_ERRORS not in capsys.readouterr().out


def test_a_cancel_that_comes_second_is_told_which_assignment_to_revoke(service, company, due):
    started, cancelled = race(
        service, lambda: start_due(service), lambda: cancel(company.manager, due)
    )
    assert (started, cancelled.outcome) == (1, NOT_WAITING)
    [assignment] = editors(company)
    assert cancelled["assignmentId"] == assignment["assignmentId"]
    assert reread(company.manager, due)["status"] == "Started"


def test_a_sponsor_revoked_while_the_start_waits_grants_nothing(service, company, sponsor, due):
    start_after(service, company, lambda: company.manager.revoke(sponsor.management).ok())
    assert reread(company.manager, due)["failure"]["code"] == "FORBIDDEN"
    assert editors(company) == []


def test_an_adoption_that_races_a_cancel_does_not_revive_the_grant(service, company, due):
    manager = company.manager
    cancelled, adopted = race(service, lambda: cancel(manager, due), lambda: adopt(manager, due))
    assert (cancelled.outcome, adopted.outcome) == (200, NOT_WAITING)
    assert reread(manager, due).json == cancelled.json


def test_overlapping_runs_start_a_grant_once_and_block_a_leaver_once(service, company, due, capsys):
    leaver = company.add_user()
    let_leave(service, leaver)
    assert race(service, *[lambda: start_due(service)] * 2) == (1, 0)
    service.sql("DROP FUNCTION identity.pause CASCADE")
    assert race(service, *[lambda: block_due(service)] * 2) == (1, 0)
    assert len(service.audit(type="ScheduledGrantStartedEvent")) == 1
    assert len(service.outbox(company.employee)) == len(service.outbox(leaver)) == 1
    assert Metric.DUE_WORK_ERRORS not in capsys.readouterr().out


def test_a_date_that_is_postponed_after_the_job_has_looked_blocks_nobody(
    service, company, monkeypatch
):
    user, later, look = company.employee, service.instant(days=1), dated_blocks.due
    let_leave(service, user)

    def look_and_then_postpone(*arguments, **options):
        found = look(*arguments, **options)
        edit_user(company.manager, user, blockAt=later).ok()
        return found

    monkeypatch.setattr(dated_blocks, "due", look_and_then_postpone)
    assert block_due(service) == 0
    assert user.get("/me")["blockAt"] == later


def test_two_last_managers_cannot_both_be_given_a_date(service, company):
    first, second, date = company.manager, company.add_manager(), service.instant(days=1)
    replies = race(
        service,
        lambda: edit_user(first, second, blockAt=date),
        lambda: edit_user(second, first, blockAt=date),
    )
    assert [reply.outcome for reply in replies] == [200, (409, "IDENTITY_LAST_MANAGER")]
