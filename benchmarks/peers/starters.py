"""Times one read of a whole topic: `starters.py NAME SERVERS TOPIC` prints its time and memory."""

import json
import statistics
import sys
import time

from kafka import KafkaConsumer, TopicPartition

from benchmarks.machine import peak_megabytes


def bare(servers, topic):
    """kafka-python at its defaults. It counts the records, and does not look into them."""
    started, records = time.perf_counter(), 0
    with KafkaConsumer(bootstrap_servers=servers, auto_offset_reset="earliest") as consumer:
        places = [TopicPartition(topic, each) for each in consumer.partitions_for_topic(topic)]
        consumer.assign(places)
        wanted = sum(consumer.end_offsets(places).values())
        while records < wanted:
            records += sum(map(len, consumer.poll(1000).values()))
        return {"seconds": time.perf_counter() - started, "records": records}


def cache(servers, topic):
    from pin_identity_consumer import AccessCache

    started = time.perf_counter()
    with AccessCache.follow(bootstrap_servers=servers, topic=topic) as following:
        seconds, status, waits = time.perf_counter() - started, following.status(), []
        for turn in range(20):
            time.sleep(0.01 * turn)  # So that the calls come at any point of the cache's polling.
            started = time.perf_counter()
            assert following.wait_until_current(30)
            waits.append(time.perf_counter() - started)
    assert status.unreadable_records == 0
    return {"seconds": seconds, "users": status.users, "wait": statistics.median(waits)}


def main(name, servers, topic):
    report = {"bare": bare, "cache": cache}[name](servers, topic)
    print(json.dumps(report | {"megabytes": peak_megabytes("self")}))


if __name__ == "__main__":
    main(*sys.argv[1:])
