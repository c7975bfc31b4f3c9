"""Debian's two Python clients, pointed at a lab. Both are unmodified and know nothing of it."""

from contextlib import closing

import confluent_kafka
import kafka
from confluent_kafka.admin import AdminClient
from harness import wait_for

SECONDS_MAX = 30


def addresses(lab):
    return [each["address"] for each in lab.status()["brokers"] if each["process"] == "running"]


def librdkafka_settings(lab, **more):
    """An underscore in a name stands for a dot."""
    settings = {"bootstrap_servers": ",".join(addresses(lab)), **more}
    return {name.replace("_", "."): value for name, value in settings.items()}


def confluent_admin(lab):
    return AdminClient(librdkafka_settings(lab))


def outcome(futures):
    """The error's name for the one topic or resource of an admin request, or None."""
    (future,) = futures.values()
    error = future.exception(SECONDS_MAX)
    return error and error.args[0].name()


def write(lab, topic, records, **settings):
    """Each record is the arguments of `produce`. Returns the errors' names."""
    errors = []
    producer = confluent_kafka.Producer(librdkafka_settings(lab, **settings))
    producer.list_topics(topic, SECONDS_MAX)  # Or it may take librdkafka a second to ask.
    for record in records:
        producer.produce(
            topic, **{"partition": 0, **record}, on_delivery=lambda error, _: errors.append(error)
        )
    assert producer.flush(SECONDS_MAX) == 0
    return [error.name() for error in errors if error]


def python_client(kind, lab, **settings):
    """The version is given, because kafka-python sleeps while it finds that out."""
    return closing(kind(bootstrap_servers=addresses(lab), api_version=(2, 4, 0), **settings))


def read(lab, topic):
    """All of partition 0, through kafka-python, which checks each batch's CRC."""
    partition = kafka.TopicPartition(topic, 0)
    with python_client(
        kafka.KafkaConsumer, lab, fetch_max_wait_ms=10, auto_offset_reset="earliest"
    ) as consumer:
        consumer.assign([partition])
        end = consumer.end_offsets([partition])[partition]
        records = []

        def has_all():
            records.extend(consumer.poll(50).get(partition, []))
            return consumer.position(partition) >= end

        wait_for(has_all, f"the end of {topic}")
        return records
