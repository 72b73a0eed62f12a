"""What `status` and the gauges say of work that waits for the job of each minute, or for mail."""

from tests.requests.steps import pending
from tests.reviews.steps import open_review
from tests.schedules.steps import edit_user, in_an_hour, schedule
from tests.service.steps import finish_fan_out
from tests.teams import steps as teams

NEW_FAULTS = {"run_due_work", "starts", "blocks", "reviews", "mail"}
GAUGES = ("scheduled_grants", "dated_blocks", "reviews")


def faults(service):
    return {fault["name"] for fault in service.operate("status")["faults"]} & NEW_FAULTS


def let_the_job_stop(service):
    service.sql("INSERT INTO identity.job_runs VALUES ('run_due_work', 'old', '2020-01-01')")


def test_a_deployment_with_nothing_waiting_has_no_fault_even_with_the_job_stopped(service, company):
    assert faults(service) == set()
    let_the_job_stop(service)
    assert faults(service) == set()

    schedule(company.manager, company.employee, company.editor).ok()

    assert faults(service) == {"run_due_work"}


def test_late_work_is_a_fault_and_a_gauge_until_it_is_done(service, company, logged):
    def gauges():
        service.due_work()
        emitted = logged.metrics()
        names = (f"identity_{name}_oldest_overdue_seconds" for name in GAUGES)
        return [round(logged.values(emitted, name)[-1] / 3600) for name in names]

    manager, leaver = company.manager, company.add_user()
    schedule(manager, company.employee, company.editor).ok()
    edit_user(manager, leaver, blockAt=in_an_hour()).ok()
    open_review(manager).ok()
    assert (faults(service), gauges()) == (set(), [0, 0, 0])
    service.sql("UPDATE identity.scheduled_grants SET starts_at = now() - interval '1 hour'")
    service.sql("UPDATE identity.users SET block_at = block_at - interval '3 hours'")
    service.sql("UPDATE identity.access_reviews SET due_at = now() - interval '3 hours'")

    service.sql("INSERT INTO identity.rewind (sequence) VALUES (1)")  # So the job does nothing.
    assert (gauges(), faults(service)) == ([1, 2, 3], {"starts", "blocks", "reviews"})
    service.sql("DELETE FROM identity.rewind")

    assert (gauges(), faults(service)) == ([0, 0, 0], set())


def test_old_mail_is_a_fault_only_where_there_is_a_server(service, company):
    pending(company)
    service.sql("UPDATE identity.unmailed_notices SET queued_at = now() - interval '1 hour'")
    assert faults(service) == set()

    service.configure(PIN_SMTP_HOST="127.0.0.1", PIN_MAIL_FROM="access@example.com")

    assert faults(service) == {"mail"}


def test_a_teams_grant_that_does_not_reach_its_members_is_stalled_fan_out(service, company):
    def fan_out():
        status = service.operate("status")
        return status["fanOutWork"], [f["ids"] for f in status["faults"] if f["name"] == "fan-out"]

    teams.grant(company.manager, teams.new_team(company, company.employee), company.editor).ok()
    assert fan_out() == (1, [])
    service.sql("UPDATE identity.team_fan_out SET queued_at = '2020-01-01', due_at = '2020-01-01'")
    assert fan_out() == (1, [[company.employee.id]])

    finish_fan_out(service)

    assert fan_out() == (0, [])
