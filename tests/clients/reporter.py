"""Writes each line of its input to topic t, and prints what the client reports of it.

Usage: reporter.py confluent-kafka|kafka-python BOOTSTRAP ACKS

It prints "acked OFFSET VALUE" or "failed VALUE". Reporter.java does the same in Java.
"""

import sys

import confluent_kafka
import kafka


def report(value, offset):
    sys.stdout.write(f"failed {value}\n" if offset is None else f"acked {offset} {value}\n")


def with_confluent_kafka(bootstrap, acks, values):
    def on_delivery(error, message):
        report(message.value().decode(), None if error else message.offset())

    settings = {"bootstrap.servers": bootstrap, "acks": acks, "client.id": "reporter"}
    producer = confluent_kafka.Producer(settings)
    for value in values:
        producer.produce("t", value, on_delivery=on_delivery)
        producer.poll(0)
    producer.flush()


def with_kafka_python(bootstrap, acks, values):
    producer = kafka.KafkaProducer(
        bootstrap_servers=bootstrap,
        acks=acks if acks == "all" else int(acks),
        client_id="reporter",
        retries=1000,
    )
    for value in values:
        future = producer.send("t", value.encode())
        future.add_callback(lambda value, result: report(value, result.offset), value)
        future.add_errback(lambda value, _: report(value, None), value)
    producer.close()


if __name__ == "__main__":
    clients = {"confluent-kafka": with_confluent_kafka, "kafka-python": with_kafka_python}
    clients[sys.argv[1]](sys.argv[2], sys.argv[3], map(str.strip, sys.stdin))
