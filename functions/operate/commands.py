"""Each command's arguments, and the use case that it calls."""

from typing import Annotated, Self

from pydantic import Field, NonNegativeInt, model_validator

from functions.operate import recovery
from functions.operate.command import Command, Json, Run
from functions.operate.migration import migrate
from pin_identity.adapters.kafka.topic import topic_faults
from pin_identity.domain.errors import Refusal
from pin_identity.domain.tenants import ALL_COMPANIES
from pin_identity.domain.verification import REPAIR_USERS, InTopic
from pin_identity.runtime.inputs import Comment, Id, Instant
from pin_identity.services import operators, verification
from pin_identity.services.delivery import delivery
from pin_identity.services.status import status
from pin_identity.workflows import waiting


class Migrate(Command):
    def run(self, run: Run) -> Json:
        return migrate(run.environment)


class Bootstrap(Command):
    user_id: Id

    def run(self, run: Run) -> Json:
        granted = operators.bootstrap(run.db, run.actor, user_id=self.user_id)
        return granted.model_dump(mode="json", include={"user_id", "assignment_id"})


class Status(Command):
    def run(self, run: Run) -> Json:
        settings, faults = run.environment.settings, []
        if settings.kafka_bootstrap_servers and settings.kafka_manage_topic:
            try:
                faults = topic_faults(run.environment.kafka_options(), settings.kafka_topic)
            except Refusal as outage:
                faults = [outage.detail]
        with run.kafka() as kafka:
            return status(
                run.db,
                kafka if settings.kafka_bootstrap_servers else None,
                polling_interval=settings.polling_interval,
                relay_stays=bool(settings.relay_max_duration),
                topic_faults=faults,
                waiting=waiting.measure(run.db, has_mail_server=bool(settings.smtp_host)),
            ).model_dump(mode="json")


class Block(Command):
    user_id: Id
    comment: Comment

    def run(self, run: Run) -> Json:
        return operators.block(run.db, run.actor, **dict(self)).model_dump(mode="json")


class Delivery(Command):
    user_id: Id | None = None
    after: Instant | None = None

    def run(self, run: Run) -> Json:
        return delivery(run.db, within=ALL_COMPANIES, **dict(self)).model_dump(mode="json")


class Republish(Command):
    user_id: Id | None = None
    company_id: Id | None = None
    all: bool = False
    cursor: Id | None = None

    @model_validator(mode="after")
    def _names_one_target(self) -> Self:
        if [bool(self.user_id), bool(self.company_id), self.all].count(True) != 1:
            raise ValueError("must have exactly one of userId, companyId and all")
        return self

    def run(self, run: Run) -> Json:
        within = self.company_id or ALL_COMPANIES
        return operators.republish(
            run.db, run.actor, within=within, user_id=self.user_id, cursor=self.cursor
        ).model_dump(mode="json")


class ReadRelay(Command):
    def run(self, run: Run) -> Json:
        with run.kafka() as kafka:
            return verification.read_relay(run.db, kafka).model_dump(mode="json")


class ReadTopic(Command):
    offsets: dict[NonNegativeInt, NonNegativeInt] = Field(default_factory=dict)

    def run(self, run: Run) -> Json:
        topic = run.environment.settings.kafka_topic
        with run.reading(topic, self.offsets) as reader, run.one_page() as should_stop:
            return verification.read_topic(reader, should_stop).model_dump(mode="json")


class ReadVersions(Command):
    cursor: Id | None = None

    def run(self, run: Run) -> Json:
        return verification.read_database(run.db, self.cursor).model_dump(mode="json")


class Repair(Command):
    users: Annotated[dict[Id, InTopic], Field(max_length=REPAIR_USERS)]

    def run(self, run: Run) -> Json:
        verification.repair(run.db, run.actor, self.users)
        return {"repaired": len(self.users)}


COMMANDS: dict[str, type[Command]] = {
    "migrate": Migrate,
    "bootstrap": Bootstrap,
    "status": Status,
    "block": Block,
    "delivery": Delivery,
    "republish": Republish,
    # The pages of `verify`.
    "read-relay": ReadRelay,
    "read-topic": ReadTopic,
    "read-versions": ReadVersions,
    "repair": Repair,
    # The steps of `recover`.
    "recover-begin": recovery.Begin,
    "recover-read": recovery.Read,
    "recover-apply": recovery.Apply,
    "recover-report": recovery.Report,
    "recover-look-over": recovery.LookOver,
    "recover-finish": recovery.Finish,
}
