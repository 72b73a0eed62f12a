"""Schedule: start grants, block leavers, lapse requests, close reviews, and write notices."""

from contextlib import closing
from datetime import timedelta
from typing import Any
from uuid import uuid4

from pin_identity import telemetry
from pin_identity.domain.audit import Actor, ActorType
from pin_identity.runtime.environment import Environment
from pin_identity.runtime.inputs import Input
from pin_identity.runtime.invocations import Context, is_from_schedule, job, stopping
from pin_identity.services.jobs.runner import ShouldStop
from pin_identity.telemetry import Metric
from pin_identity.workflows import due_work, waiting
from pin_identity.workflows.due_steps import Means

# The time that is kept, before Lambda's timeout, for the batches that are under way.
_RESERVE = timedelta(seconds=25)


class Options(Input):
    refuses_unknown = True

    stay: bool = True
    """If false, the run does what is due now, and waits for nothing."""


def handler(event: object, context: Context) -> dict[str, Any]:
    return run(Environment.current(), event, context)


def run(environment: Environment, event: object, context: Context | None) -> dict[str, Any]:
    options = Options.parse({} if event is None or is_from_schedule(event) else event)
    run_id = str(uuid4())
    with (
        job("DueWorkJob", context, jobRunId=run_id),
        stopping(context, after=due_work.LONGEST_RUN, reserve=_RESERVE) as should_stop,
    ):
        actor = Actor(ActorType.SYSTEM, run_id, telemetry.traceparent())
        try:
            result = _work(environment, actor, should_stop, stay=options.stay)
            telemetry.emit(waiting.measure(environment.database()).gauges())
        except Exception as error:
            telemetry.error("job failed", error, jobRunId=run_id)
            telemetry.emit({Metric.DUE_WORK_ERRORS: 1})
            raise
        report = {"jobRunId": run_id, **result.model_dump(mode="json")}
        if result.failed_steps or any(result.done.values()):
            telemetry.info("due work completed", **report)
        telemetry.emit({Metric.DUE_WORK_RUNS: 1, Metric.DUE_WORK_ERRORS: len(result.failed_steps)})
    return report


def _work(
    environment: Environment, actor: Actor, should_stop: ShouldStop, *, stay: bool
) -> due_work.DueWorkResult:
    def means(of: Environment) -> Means:
        return Means(of.database(), actor, of.ask_placement)

    if not stay:
        return due_work.one_pass(means(environment), should_stop)
    with closing(Environment(environment.settings)) as second:
        return due_work.stay(means(environment), means(second), should_stop)
