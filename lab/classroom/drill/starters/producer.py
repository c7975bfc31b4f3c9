"""A producer that works while the brokers are healthy. Your task is to make it pass the drill:

    ctl drill -- python3 producer.py

It reads a value from each line of its input, and writes it to the topic. It must print the value
once the value is safe, and never before. When it passes, try again with --no-duplicates.

It needs the library confluent-kafka: apt install python3-confluent-kafka
"""

import sys

from confluent_kafka import KafkaError, Message, Producer

bootstrap, topic = sys.argv[1:]

producer = Producer(
    {
        "bootstrap.servers": bootstrap,
        "acks": "1",
        # The drill's brokers fail over in seconds. These two let the client notice it as quickly.
        "socket.timeout.ms": 3000,
        "topic.metadata.refresh.interval.ms": 500,
    }
)


def report(error: KafkaError | None, message: Message) -> None:
    """The library calls this once a write has succeeded, or has failed for the last time."""
    if error is None:
        print(message.value().decode(), flush=True)
    else:
        print("A write has failed:", error, file=sys.stderr)


for line in sys.stdin:
    producer.produce(topic, line.strip(), on_delivery=report)
    producer.flush()
