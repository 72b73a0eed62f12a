"""Sending one batch of the outbox to Kafka."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from pin_identity import telemetry
from pin_identity.adapters.kafka.publisher import Delivery, Outcome, Publisher, Record
from pin_identity.domain.known_topic import KnownTopic
from pin_identity.services.relay import refill
from pin_identity.services.relay.guard import Guard
from pin_identity.store import outbox, relay_state
from pin_identity.store.database import Database
from pin_identity.store.outbox import Unsent
from pin_identity.store.timeouts import IDLE_IN_TRANSACTION
from pin_identity_consumer.events import EVENT_TYPE

BATCH_ROWS = 5000
# The server ends a transaction that is idle for too long, so the send must give up first.
SEND_TIMEOUT = IDLE_IN_TRANSACTION * 2 / 3


class Sent(NamedTuple):
    acknowledged: int = 0
    refused: int = 0
    set_aside: int = 0
    """Their partition is not answering, while another may be."""
    failed: int = 0
    """Kafka as a whole is not answering."""


def send_batch(db: Database, publisher: Publisher, guard: Guard, *, has_stuck: bool) -> Sent:
    """Send the oldest events, and remove each one that the broker has acknowledged.

    A crash before the commit leaves them in the outbox, so they are sent again.
    """
    with db.batch(), db.transaction():
        if (state := guard.enter(db)) is None:
            return Sent()
        stuck = outbox.first_stuck(db).keys() if has_stuck else set[int]()
        if not (events := outbox.read(db, BATCH_ROWS)):
            return Sent()
        records = [as_record(event) for event in events]
        outcomes = publisher.send(records, timeout=SEND_TIMEOUT.total_seconds(), avoid=stuck)
        sent = _settle(db, events, outcomes, _dead(outcomes, stuck, publisher.partitions))
        if sent.acknowledged and state.topic:
            _record_offsets(db, state.topic, outcomes)
    failures = Counter(each.reason for each in outcomes if each.delivery is Delivery.FAILED)
    for reason, count in failures.items():
        telemetry.warning("events not sent", reason=reason, events=count)
    return sent


def as_record(event: Unsent) -> Record:
    headers = [
        ("content-type", b"application/json"),
        ("event-id", event.event_id.encode()),
        ("event-type", EVENT_TYPE.encode()),
    ]
    if event.traceparent:
        headers.append(("traceparent", event.traceparent.encode()))
    return Record(event.user_id.encode(), event.payload.encode(), headers)


def _dead(outcomes: Sequence[Outcome], stuck: Collection[int], partitions: int) -> set[int]:
    """The partitions whose events are set aside, so that they hold up no others.

    If that would be all of them, there are no others. The events then stay in line, which also
    keeps fan-out from filling the outbox.
    """
    failed = {each.partition for each in outcomes if each.delivery is Delivery.FAILED}
    dead = {partition for partition in failed if partition is not None} | {*stuck}
    return dead if len(dead) < partitions else {*stuck}


def _settle(
    db: Database, events: Sequence[Unsent], outcomes: Sequence[Outcome], dead: Collection[int]
) -> Sent:
    acknowledged, refusals, aside, failed = [], {}, {}, 0
    for event, (delivery, reason, partition, _) in zip(events, outcomes, strict=True):
        if delivery is Delivery.ACKNOWLEDGED:
            acknowledged.append(event)
        elif delivery is Delivery.REFUSED:
            refusals[event.outbox_id] = reason
            ids = {"eventId": event.event_id, "UserId": event.user_id}
            telemetry.warning("event held back", reason=reason, **ids)
        elif partition is not None and partition in dead:
            aside[event.outbox_id] = partition
        else:
            failed += 1
    if refusals:
        outbox.hold_back(db, refusals)
    if aside:
        outbox.set_aside(db, aside)
    if acknowledged:
        outbox.remove(db, acknowledged)
    return Sent(len(acknowledged), len(refusals), len(aside), failed)


def _record_offsets(db: Database, topic: KnownTopic, outcomes: Sequence[Outcome]) -> None:
    """With these, a mark can be made even while a partition cannot be asked where it ends."""
    firsts: dict[int, int] = {}
    ends: dict[int, int] = {}
    for _, _, partition, offset in outcomes:
        if partition is not None and offset is not None:
            firsts[partition] = min(offset, firsts.get(partition, offset))
            ends[partition] = max(offset + 1, ends.get(partition, 0))
    topic, loss = topic.after_sending(firsts, ends)
    relay_state.save_topic(db, topic)
    if loss:
        refill.start(db, loss)
