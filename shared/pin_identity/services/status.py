"""What `status` tells an operator: the figures, and each fault with the ids behind it."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from uuid import UUID

from pin_identity.adapters.kafka.clients import Clients
from pin_identity.adapters.kafka.topic import RETENTION_MS
from pin_identity.domain.delivery import Instance
from pin_identity.domain.errors import Rewound
from pin_identity.domain.resource import Instant, Resource
from pin_identity.services import newest_marks
from pin_identity.services.jobs import health
from pin_identity.services.jobs.health import Health, Waiting
from pin_identity.services.newest_marks import Comparison
from pin_identity.store import consumers, fan_out, managers, outbox, overdue, pending, topic_refill
from pin_identity.store.database import Database
from pin_identity.store.job_runs import Job
from pin_identity_consumer.errors import BrokerUnavailableError
from pin_identity_consumer.marks import Behind, NarrowedRole

# A schedule fires at any second of its minute.
_SCHEDULE_SLACK = timedelta(minutes=2)
_MINUTE = timedelta(minutes=1)
_IDS_SHOWN = 10


class StatusFault(Resource):
    name: str
    detail: str
    ids: list[UUID]


class NewestMark(Resource):
    sequence: int
    age_seconds: int
    as_of: Instant
    roles: list[NarrowedRole]
    behind: list[Behind]


class ConsumerLag(Resource):
    name: str
    instance: str
    lag_seconds: int | None
    """The age of the mark that it last confirmed. None if it has confirmed none."""
    max_lag_seconds: float
    last_seen_at: Instant


class Status(Resource):
    overdue_assignments: int
    oldest_overdue_seconds: int
    outbox_depth: int
    oldest_unsent_seconds: int
    held_back_events: int
    fan_out_work: int
    oldest_revocation_seconds: int
    oldest_start_seconds: int
    oldest_block_seconds: int
    oldest_review_seconds: int
    oldest_mail_seconds: int
    last_runs: dict[str, Instant | None]
    mark: NewestMark | None
    consumers: list[ConsumerLag]
    notes: list[str]
    faults: list[StatusFault]


def status(
    db: Database,
    kafka: Clients | None,
    *,
    polling_interval: timedelta,
    relay_stays: bool,
    topic_faults: Sequence[str],
    waiting: Waiting,
) -> Status:
    compared = newest_marks.compare(db, kafka)
    unreadable = _unreadable_topic(kafka, compared)
    figures = health.measure(db)
    faults = [
        *(_fault("topic", detail) for detail in topic_faults),
        *_database_faults(compared, figures.now),
        *_job_faults(db, figures, polling_interval),
        *_revocation_faults(db, figures, relay_stays=relay_stays),
        *_due_work_faults(waiting, figures.last_runs.get(Job.DUE_WORK)),
    ]
    notes = []
    if unreadable and figures.mark:
        faults.append(_fault("marks-topic", unreadable))
    elif unreadable:
        notes.append(f"Snapshots flow, but no cache can use max_lag yet. {unreadable}")
    if topic_refill.find(db):
        notes.append("Everyone is being republished. Until then, caches with max_lag refuse.")

    return Status(
        overdue_assignments=overdue.backlog(db, figures.now).assignments,
        oldest_overdue_seconds=_seconds(figures.oldest_overdue),
        outbox_depth=figures.outbox.events,
        oldest_unsent_seconds=_seconds(figures.outbox_age),
        held_back_events=figures.outbox.held_back,
        fan_out_work=figures.fan_out_rows,
        oldest_revocation_seconds=_seconds(figures.oldest_revocation),
        oldest_start_seconds=_seconds(waiting.lateness(waiting.start)),
        oldest_block_seconds=_seconds(waiting.lateness(waiting.block)),
        oldest_review_seconds=_seconds(waiting.lateness(waiting.review)),
        oldest_mail_seconds=_seconds(waiting.lateness(waiting.mail)),
        last_runs={job.value: figures.last_runs.get(job) for job in Job},
        mark=_newest_mark(figures),
        consumers=[_lag(each, figures.now) for each in consumers.everyone(db).get()],
        notes=notes,
        faults=faults,
    )


def _unreadable_topic(kafka: Clients | None, compared: Comparison) -> str | None:
    if compared.outage:
        return f"The marks topic cannot be read: {compared.outage}"
    try:
        if kafka:
            kafka.receipt_reader.ends()
    except BrokerUnavailableError as outage:
        return f"The receipts topic cannot be read: {outage}"
    return None


def _database_faults(compared: Comparison, now: datetime) -> Iterator[StatusFault]:
    if compared.is_rewound:
        yield _fault("rewound", Rewound().detail)
    others = {mark.database_id: mark.made_at for mark in compared.foreign}
    if (state := compared.state).other_database_id and state.other_database_seen_at:
        others.setdefault(state.other_database_id, state.other_database_seen_at)
    # After this long, the topic no longer holds anything that the other database sent.
    since = now - timedelta(milliseconds=RETENTION_MS)
    if ids := [database_id for database_id, seen_at in others.items() if seen_at > since]:
        detail = "Another database has sent marks to this topic, so caches may hold its users."
        yield _fault("other-database", detail, ids)


def _job_faults(
    db: Database, figures: Health, polling_interval: timedelta
) -> Iterator[StatusFault]:
    if figures.oldest_overdue > 2 * polling_interval:
        ids = overdue.oldest_ids(db, figures.now - 2 * polling_interval, _IDS_SHOWN)
        yield _fault("overdue", "These assignments ended over two polling intervals ago.", ids)
    if figures.outbox.events > health.DEEPEST_OUTBOX or figures.outbox_age > health.OLDEST_EVENT:
        waiting = outbox.oldest(db, held_back=False, limit=_IDS_SHOWN)
        yield _fault("outbox", "The outbox is behind.", [event.user_id for event in waiting])
    for event in outbox.oldest(db, held_back=True, limit=_IDS_SHOWN):
        detail = f"The broker refused this user's event {event.event_id}: {event.refusal}"
        yield _fault("held-back", detail, [event.user_id])
    if figures.fan_out_stalled > health.LONGEST_STALL:
        users = fan_out.oldest_users(db, _IDS_SHOWN)
        yield _fault("fan-out", "Fan-out is not moving. These users have waited longest.", users)
    for job, interval in ((Job.EXPIRY, polling_interval), (Job.RELAY, _MINUTE)):
        last = figures.last_runs.get(job)
        if last is None or figures.now - last > interval + _SCHEDULE_SLACK:
            yield _fault(job, "It has not run on time." if last else "It has never run.")


def _due_work_faults(waiting: Waiting, last_run: datetime | None) -> Iterator[StatusFault]:
    """Each needs work that waits, so a deployment that has none has no such fault."""
    has_work = waiting.start or waiting.block or waiting.review
    if has_work and waiting.lateness(last_run) > _MINUTE + _SCHEDULE_SLACK:
        yield _fault(Job.DUE_WORK, "It has not run on time.")
    if waiting.lateness(waiting.start) > health.LATEST_START:
        yield _fault("starts", "A scheduled grant is overdue, and has neither started nor failed.")
    if waiting.lateness(waiting.block) > health.LATEST_BLOCK:
        yield _fault("blocks", "A leaver's date has passed, and they are not blocked yet.")
    if waiting.lateness(waiting.review) > health.LATEST_REVIEW:
        yield _fault("reviews", "A review is overdue, or its close is unfinished.")
    if waiting.lateness(waiting.mail) > health.OLDEST_MAIL:
        yield _fault("mail", "Notices are not being mailed. They are in their readers' inboxes.")


def _revocation_faults(
    db: Database, figures: Health, *, relay_stays: bool
) -> Iterator[StatusFault]:
    # A relay that leaves after each drain makes marks only when its schedule fires.
    if figures.mark_age > (health.OLDEST_MARK if relay_stays else _MINUTE + _SCHEDULE_SLACK):
        age = f"The newest mark is {_seconds(figures.mark_age)} seconds old"
        yield _fault("marks", f"{age}. A cache with a shorter max_lag is refusing to answer.")
    if figures.oldest_revocation > health.OLDEST_REVOCATION:
        users = dict.fromkeys(each.user_id for each in pending.oldest(db, _IDS_SHOWN))
        detail = "Access was taken from these users over a minute ago, and that is still unsent."
        yield _fault("revocation", detail, users)
    if ids := managers.companies_without_one(db):
        detail = "These companies have lost their last permanent manager."
        yield _fault("no-manager", detail, ids[:_IDS_SHOWN])


def _newest_mark(figures: Health) -> NewestMark | None:
    if (mark := figures.mark) is None:
        return None
    return NewestMark(
        sequence=mark.sequence,
        age_seconds=_seconds(figures.mark_age),
        as_of=mark.as_of,
        roles=mark.roles,
        behind=mark.behind,
    )


def _lag(instance: Instance, now: datetime) -> ConsumerLag:
    return ConsumerLag(
        name=instance.name,
        instance=instance.instance,
        lag_seconds=_seconds(now - instance.mark.made_at) if instance.mark else None,
        max_lag_seconds=instance.max_lag.total_seconds(),
        last_seen_at=instance.last_seen_at,
    )


def _fault(name: str, detail: str, ids: Iterable[UUID] = ()) -> StatusFault:
    return StatusFault(name=name, detail=detail, ids=list(ids))


def _seconds(duration: timedelta) -> int:
    return max(0, int(duration.total_seconds()))
