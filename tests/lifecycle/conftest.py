import json

import pytest

from tests.support.kafka import new_topic, read_topic


@pytest.fixture
def relayed(service, broker):
    """Runs the relay until it is idle, and returns the topic's events in the order of arrival."""
    topic = new_topic(broker, partitions=1)
    service.use_kafka(broker, topic)

    def run():
        service.relay()
        return [json.loads(record.value) for record in read_topic(broker, topic)]

    return run
