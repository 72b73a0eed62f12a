"""Schedule: mail the notices that are waiting. It runs apart, so a slow server delays nothing."""

from contextlib import closing
from dataclasses import asdict
from datetime import timedelta
from typing import Any

from pin_identity import telemetry
from pin_identity.runtime.environment import Environment
from pin_identity.runtime.invocations import Context, job, stopping
from pin_identity.store import database, rewind
from pin_identity.telemetry import Metric
from pin_identity.workflows.notices import mail_queue, mailing

# The next run begins a minute after this one.
_DURATION = timedelta(seconds=50)
# The time that is kept, before Lambda's timeout, for the mail that is under way.
_RESERVE = timedelta(seconds=30)


def handler(event: object, context: Context) -> dict[str, Any]:
    return run(Environment.current(), event, context)


def run(environment: Environment, event: object, context: Context | None) -> dict[str, Any]:
    """The event carries nothing. A server that is down is counted in `errors`, and not raised."""
    tally, age = mailing.Tally(), timedelta(0)
    with (
        job("SendMailJob", context),
        stopping(context, after=_DURATION, reserve=_RESERVE) as should_stop,
    ):
        if server := environment.mail_server():
            db = environment.database()
            with closing(server):
                tally = mailing.mail_due(
                    db,
                    server,
                    environment.wording,
                    console_url=environment.settings.console_url,
                    # A rewound database may hold news that has since been undone, or mailed.
                    should_stop=lambda: should_stop() or rewind.is_closed(db),
                )
            if oldest := mail_queue.oldest(db):
                age = database.clock(db) - oldest
            telemetry.info("job completed", **asdict(tally))
        telemetry.emit(
            {
                Metric.MAIL_SENT: tally.sent,
                Metric.MAIL_REFUSED: tally.refused,
                Metric.MAIL_ERRORS: tally.errors,
                Metric.MAIL_AGE: age.total_seconds(),
            }
        )
    return asdict(tally)
