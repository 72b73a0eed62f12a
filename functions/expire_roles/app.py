"""Schedule: record and announce the assignments that have ended, and prune idempotency keys."""

from datetime import timedelta
from typing import Any
from uuid import uuid4

from pin_identity import telemetry
from pin_identity.runtime.environment import Environment
from pin_identity.runtime.inputs import Input
from pin_identity.runtime.invocations import Context, is_from_schedule, job, stopping
from pin_identity.runtime.settings import BatchSize, RunDuration
from pin_identity.services.jobs import expiry
from pin_identity.telemetry import Metric

# The time that is kept, before Lambda's timeout, for the last batch and the counts after it.
_RESERVE = timedelta(seconds=10)


class Options(Input):
    """What an operator may pass. Nothing can move the run's `now`."""

    refuses_unknown = True

    batch_size: BatchSize | None = None
    max_run_duration: RunDuration | None = None
    dry_run: bool = False


def handler(event: object, context: Context) -> dict[str, Any]:
    return run(Environment.current(), event, context)


def run(environment: Environment, event: object, context: Context | None) -> dict[str, Any]:
    options = Options.parse({} if event is None or is_from_schedule(event) else event)
    batch_size = options.batch_size or environment.settings.batch_size
    duration = options.max_run_duration or environment.settings.expiry_run_duration
    run_id = uuid4()
    with (
        job(
            "ExpireRoleAssignmentsJob", context, jobRunId=str(run_id), batchSize=batch_size
        ) as span,
        stopping(context, after=duration, reserve=_RESERVE) as should_stop,
    ):
        try:
            result = expiry.expire(
                environment.database(),
                run_id=run_id,
                batch_size=batch_size,
                should_stop=should_stop,
                dry_run=options.dry_run,
            )
        except Exception as error:
            telemetry.error("job failed", error, jobRunId=run_id)
            telemetry.emit({Metric.EXPIRY_ERRORS: 1})
            raise
        span.set_attribute("expiredCount", result.expired_assignments)
        span.set_attribute("affectedUsers", result.affected_users)
        report = result.model_dump(mode="json")
        telemetry.info("job completed", **report)
        if not options.dry_run:
            telemetry.emit(
                {
                    # Batches emit their own counts. The zeros are for a run with no batch.
                    Metric.EXPIRED: 0,
                    Metric.EXPIRY_ERRORS: 0,
                    Metric.EXPIRY_RUNS: 1,
                    Metric.EXPIRY_DURATION: result.duration_ms,
                    Metric.EXPIRY_BACKLOG: result.backlog_remaining,
                }
            )
    return report
