"""The steps of `recover`, which the command line runs in this order."""

from uuid import UUID

from pydantic import Field, NonNegativeInt

from functions.operate.command import Command, Json, Run
from pin_identity.runtime.inputs import Id, Instant
from pin_identity.services.recovery import ending, findings, mending, survey
from pin_identity_consumer.marks import marks_topic


class Begin(Command):
    dry_run: bool = False

    def run(self, run: Run) -> Json:
        topic = run.environment.settings.kafka_topic
        with run.reading(marks_topic(topic), {}) as marks, run.reading(topic, {}) as access:
            return survey.begin(run.db, marks, access, dry_run=self.dry_run).model_dump(mode="json")


class _Step(Command):
    recovery_id: UUID


class Read(_Step):
    offsets: dict[NonNegativeInt, NonNegativeInt] = Field(default_factory=dict)

    def run(self, run: Run) -> Json:
        topic = run.environment.settings.kafka_topic
        with run.reading(topic, self.offsets) as reader, run.one_page() as should_stop:
            page = findings.read_topic(run.db, self.recovery_id, reader, should_stop)
        return page.model_dump(mode="json")


class Apply(_Step):
    last_mark_at: Instant | None = None

    def run(self, run: Run) -> Json:
        with run.one_page() as should_stop:
            page = mending.mend(run.db, run.actor, self.recovery_id, self.last_mark_at, should_stop)
        return page.model_dump(mode="json")


class Report(_Step):
    cursor: Id | None = None

    def run(self, run: Run) -> Json:
        return ending.report(run.db, self.recovery_id, self.cursor).model_dump(mode="json")


class LookOver(_Step):
    last_mark_at: Instant | None = None
    cursor: str | None = Field(None, pattern=r"^[0-9a-f-]{36,72}$")

    def run(self, run: Run) -> Json:
        page = ending.to_look_over(run.db, self.recovery_id, self.last_mark_at, self.cursor)
        return page.model_dump(mode="json")


class Finish(_Step):
    vouched_until: Instant | None = None

    def run(self, run: Run) -> Json:
        return ending.finish(run.db, self.recovery_id, self.vouched_until).model_dump(mode="json")
