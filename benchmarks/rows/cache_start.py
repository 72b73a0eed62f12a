"""`AccessCache.follow` on a full topic, beside a bare kafka-python read of the same records."""

import json
import sys
from itertools import islice

from benchmarks import brokers
from benchmarks.cache_data import Sample
from benchmarks.figures import Figure, median_pair
from benchmarks.peers import starters
from pin_identity.adapters.kafka.publisher import Record
from pin_identity_consumer.events import EVENT_TYPE
from tests.support.kafka import publish

RECORDS_PER_USER = 4
_ROUNDS = 3


def measure(bench):
    with brokers.apache_kafka() as broker:
        for users in bench.scale.users, bench.scale.users // 10, bench.scale.users // 100:
            topic, records = brokers.new_topic(broker), _records(users)
            while batch := list(islice(records, 20_000)):
                publish(broker, topic, *batch)

            def run(name, topic=topic):
                arguments = [starters.__name__, name, broker.bootstrap_servers, topic]
                return json.loads(bench.run(sys.executable, "-m", *arguments))

            pairs = [(run("cache"), run("bare")) for _ in range(_ROUNDS)]
            ours, bare = median_pair(pairs, lambda ours, bare: ours["seconds"] / bare["seconds"])
            assert (ours["users"], bare["records"]) == (users, RECORDS_PER_USER * users)

            work = f"Starting on {bare['records']:,} records of {users:,} users"
            target = ("≤", 2) if users == bench.scale.users else None
            yield Figure(work, "s", ours["seconds"], "bare kafka-python", bare["seconds"], target)
            yield Figure(f"{work}, peak memory", "MB", ours["megabytes"])
        yield Figure("`wait_until_current` on an idle topic, p50", "ms", 1000 * ours["wait"])


def _records(users):
    """Each record is newer than the user's last, and has five other assignments."""
    sample = Sample(users)
    for version in range(1, RECORDS_PER_USER + 1):
        for user in sample.company_of:
            event_id = sample.new_id()
            snapshot = sample.snapshot(user, sample.five_assignments(user), version=version)
            envelope = {
                "eventId": event_id,
                "eventType": EVENT_TYPE,
                "contractVersion": 1,
                "aggregateType": "User",
                "aggregateId": user,
                "occurredAt": "2030-01-31T10:00:00.412907Z",
                "correlationId": sample.new_id().replace("-", ""),
                "assignmentVersion": 1,
                "changeReason": "AssignmentGranted",
                "userStatus": "Active",
            }
            headers = [
                ("content-type", b"application/json"),
                ("event-id", event_id.encode()),
                ("event-type", EVENT_TYPE.encode()),
            ]
            yield Record(user.encode(), json.dumps(envelope | snapshot).encode(), headers)
