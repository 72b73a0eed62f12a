import subprocess
from pathlib import Path
from uuid import uuid4

import pytest

from pin_identity.adapters.kafka.publisher import Record
from pin_identity_consumer.marks import marks_topic
from tests.consumer.events import USER, editor, event, record
from tests.consumer.marks import send_mark
from tests.consumer.test_mark_vectors import CASES as MARK_CASES
from tests.consumer.test_vectors import CASES
from tests.support.kafka import CODECS, add_mark_topics, new_topic, publish
from tools.apache_kafka import QUICK_JVM, classpath
from tools.event_schema import DOCS

JAVA = Path(__file__).parents[2] / "examples" / "java"


def run_java(*arguments):
    java = ["java", *QUICK_JVM, "-cp", classpath(JAVA / "pom.xml"), JAVA / "AccessExample.java"]
    done = subprocess.run([*java, *arguments], capture_output=True, text=True, timeout=100)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.splitlines()


def all_right(cases):
    asked = sum(len(case["questions"]) + len(case.get("scopeQuestions", [])) for case in cases)
    return f"{asked} questions, 0 wrong"


@pytest.mark.apache_kafka
@pytest.mark.parametrize("compression", ["uncompressed", *CODECS])
def test_java_passes_the_vectors_and_finds_each_key_in_its_own_partition(broker, compression):
    topic = new_topic(broker, 7, configs={"compression.type": compression})
    users = [uuid4() for _ in range(100)]
    events = (event(version, editor(), user=user) for version in (1, 3, 2) for user in users)
    publish(broker, topic, *map(record, events))

    printed = run_java(DOCS / "decision-vectors.json", broker.bootstrap_servers, topic)

    first, *versions, mark, last = printed
    assert first == all_right(CASES)
    assert sorted(versions) == sorted(f"{user} 3" for user in users)
    assert (mark, last) == ("No mark", "100 users, 0 records misplaced")


@pytest.mark.apache_kafka
def test_java_passes_the_mark_vectors_and_adopts_the_newest_mark_that_it_reaches(broker, topic):
    add_mark_topics(broker, topic)
    publish(broker, topic, record(event(1, editor())))
    send_mark(broker, topic)
    reached = send_mark(broker, topic)
    send_mark(broker, topic, offsets={0: 2})
    send_mark(broker, topic, offsets={0: 0}, topic_id="another")
    publish(broker, marks_topic(topic), Record(None, b"\xff", []))

    printed = run_java(DOCS / "mark-vectors.json", broker.bootstrap_servers, topic)

    assert reached.topic_id
    assert printed[:4] == [
        all_right(MARK_CASES),
        "Skipped mark 4",
        f"{USER} 1",
        f"Adopted mark {reached.sequence}",
    ]
