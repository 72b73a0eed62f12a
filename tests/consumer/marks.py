"""Marks as a relay would write them, and the receipts that come back."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from itertools import count
from uuid import uuid4

from pin_identity.adapters.kafka.publisher import Record
from pin_identity_consumer.events import TOPIC
from pin_identity_consumer.kafka.reader import Reader
from pin_identity_consumer.marks import (
    Mark,
    Receipt,
    ReceiptsRead,
    marks_topic,
    parse,
    receipts_topic,
)
from tests.consumer.events import eventually
from tests.support.kafka import add_mark_topics, publish, read_topic

DATABASE = uuid4()
_sequence = count()


def mark(at=None, **changes):
    """Each one is newer than the one before."""
    at = at or datetime.now(UTC)
    usual = {
        "contract_version": 1,
        "mark_id": uuid4(),
        "database_id": DATABASE,
        "sequence": next(_sequence),
        "made_at": at,
        "as_of": at,
        "topic_id": None,
        "offsets": {0: 0},
        "roles": [],
        "behind": [],
        "receipts": None,
    }
    return Mark(**usual | changes)


def end_of(broker, topic):
    """The topic's id, and where its partitions end."""
    with Reader(broker.options, topic) as reader:
        ends = reader.ends()
        return reader.topic_identity.topic_id, ends


def send_mark(broker, topic=TOPIC, at=None, **changes):
    """Vouch for all that the topic holds now, unless `offsets` are given."""
    if "offsets" not in changes:
        changes["topic_id"], changes["offsets"] = end_of(broker, topic)
    sent = mark(at, **changes)
    publish(broker, marks_topic(topic), Record(None, sent.model_dump_json().encode(), []))
    return sent


def all_receipts_read(broker, topic=TOPIC):
    topic_id, ends = end_of(broker, receipts_topic(topic))
    return ReceiptsRead(topic_id=topic_id, offset=ends[0])


def receipts(broker, topic=TOPIC):
    return [parse(Receipt, each.value) for each in read_topic(broker, receipts_topic(topic))]


def register(start, broker, topic=TOPIC, at=None):
    """Return the result of `start`, which follows under a name, after doing the relay's part."""
    add_mark_topics(broker, topic)
    with ThreadPoolExecutor(1) as thread:
        starting = thread.submit(start)
        eventually(lambda: starting.done() or receipts(broker, topic))
        send_mark(broker, topic, at, receipts=all_receipts_read(broker, topic))
        return starting.result()
