import pytest
from kafka import TopicPartition, errors

from pin_identity.adapters.kafka.publisher import Record
from pin_identity_consumer.errors import BrokerUnavailableError
from pin_identity_consumer.events import TOPIC
from pin_identity_consumer.kafka.reader import Reader
from tests.support.broker_faults import FETCH
from tests.support.kafka import PARTITIONS, delete_topic, new_topic, produce, publish, read_topic
from tests.support.waiting import eventually


def send(broker, topic, numbers):
    publish(broker, topic, *(Record(b"%d" % n, b"%d" % n, []) for n in numbers))


def rest(reader):
    return sorted(int(message.value) for batch in reader.read_to_end() for message in batch)


@pytest.mark.kafka
def test_an_empty_topic_has_no_records(broker, topic):
    assert read_topic(broker, topic) == []


@pytest.mark.kafka
def test_a_later_reader_goes_on_where_one_stopped(broker, topic):
    send(broker, topic, range(1200))
    with Reader(broker.options, topic) as reader:
        first = [int(message.value) for message in next(reader.read_to_end())]
    with Reader(broker.options, topic, offsets=reader.offsets) as later:
        assert len(first) < 1200
        assert sorted(first + rest(later)) == list(range(1200))


@pytest.mark.kafka
def test_offsets_past_the_end_are_from_another_log_and_start_it_over(broker, topic):
    send(broker, topic, range(10))
    with Reader(broker.options, topic, offsets={0: 1, 1: 500}) as reader:
        assert rest(reader) == list(range(10))


@pytest.mark.kafka
def test_polling_alone_also_starts_over_when_an_offset_is_past_the_end(broker, topic):
    send(broker, topic, range(30))
    seen = set()
    with Reader(broker.options, topic, offsets={0: 1, 1: 500}) as reader:

        def has_seen_all():
            seen.update(int(message.value) for message in reader.poll(0.1))
            return seen == set(range(30))

        eventually(has_seen_all)


@pytest.mark.parametrize("damaged", range(PARTITIONS))
def test_the_other_partitions_are_read_before_a_bad_batch_is_reported(faulty_broker, damaged):
    faulty_broker.store_damaged_batch(TOPIC, damaged)
    healthy = set(range(PARTITIONS)) - {damaged}
    for partition in range(PARTITIONS):
        produce(faulty_broker, TOPIC, [b"1"], partition=partition)
    batches = []
    with (
        Reader(faulty_broker.options, TOPIC) as reader,
        pytest.raises(BrokerUnavailableError, match=f"partition {damaged} at offset 0"),
    ):
        batches.extend(reader.read_to_end())
    assert sorted(message.partition for batch in batches for message in batch) == sorted(healthy)
    assert reader.offsets == dict.fromkeys(healthy, 1) | {damaged: 0}


def test_an_outage_loses_and_repeats_nothing(faulty_broker):
    send(faulty_broker, TOPIC, range(10))
    with Reader(faulty_broker.options, TOPIC, timeout=1) as reader:
        assert rest(reader) == list(range(10))
        send(faulty_broker, TOPIC, range(10, 20))
        with (
            faulty_broker.outage(),
            pytest.raises(BrokerUnavailableError, match="Kafka is unavailable"),
        ):
            rest(reader)
        assert rest(reader) == list(range(10, 20))


def test_records_that_never_come_are_not_taken_for_the_end(faulty_broker):
    send(faulty_broker, TOPIC, range(10))
    with (
        faulty_broker.failing(FETCH, errors.NotLeaderForPartitionError),
        Reader(faulty_broker.options, TOPIC, timeout=1) as reader,
        pytest.raises(BrokerUnavailableError, match="stopped sending"),
    ):
        rest(reader)


@pytest.mark.apache_kafka
def test_a_topic_whose_records_have_all_aged_out_is_read_to_its_end(broker):
    topic = new_topic(broker, 1)
    send(broker, topic, range(10))
    with broker.admin() as admin:
        admin.delete_records({TopicPartition(topic, 0): 10})
    with Reader(broker.options, topic, offsets={0: 3}) as reader:
        assert (rest(reader), reader.offsets) == ([], {0: 10})


@pytest.mark.apache_kafka
def test_a_topic_made_anew_is_read_from_its_start_even_if_it_is_longer(broker):
    topic = new_topic(broker, 1)
    send(broker, topic, range(5))
    with Reader(broker.options, topic) as reader:
        assert rest(reader) == list(range(5))
        reader.close()
        delete_topic(broker, topic)
        broker.create_topic(topic, 1)
        send(broker, topic, range(100, 110))
        assert rest(reader) == list(range(100, 110))


@pytest.mark.kafka
def test_a_reader_can_go_back_to_the_last_records_or_to_the_start(broker, topic):
    produce(broker, topic, [b"0", b"1", b"2", b"3"], partition=0)
    produce(broker, topic, [b"4"], partition=1)
    with Reader(broker.options, topic) as reader:
        reader.go_to_last(2)
        assert rest(reader) == [2, 3, 4]
        reader.go_to({0: 1})
        assert rest(reader) == [1, 2, 3]
        reader.start_over()
        assert rest(reader) == [0, 1, 2, 3, 4]


def test_the_extent_leaves_out_partitions_that_are_dead_or_avoided(faulty_broker):
    for value in b"0", b"1", b"2":
        produce(faulty_broker, TOPIC, [value], partition=0)
    faulty_broker.delete_records(TOPIC, 0, before=1)
    with faulty_broker.without_leader(TOPIC, 1), Reader(faulty_broker.options, TOPIC) as reader:
        extent = reader.extent(avoid=[2])
    assert (extent.partitions, extent.starts, extent.ends) == (PARTITIONS, {0: 1}, {0: 3})
