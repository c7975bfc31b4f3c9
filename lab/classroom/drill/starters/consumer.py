"""A consumer that works while nothing fails. Your task is to make it pass the drill:

    ctl drill --consumer -- python3 consumer.py

To process a record means here to print its value. The drill stops, kills and starts this program,
and every value must be printed at least once. When it passes, try again with --no-duplicates: the
folder $BROKERLAB_STATE is empty at first, and keeps your files from one start to the next.

It needs the library confluent-kafka: apt install python3-confluent-kafka
"""

import signal
import sys

from confluent_kafka import Consumer, Message

bootstrap, topic, group = sys.argv[1:]

consumer = Consumer(
    {
        "bootstrap.servers": bootstrap,
        "group.id": group,
        "auto.offset.reset": "earliest",
        # Every second, a thread of the library commits the offsets that have been stored.
        "enable.auto.commit": True,
        "auto.commit.interval.ms": 1000,
        # With this, `poll` stores a record's offset. Without it, you call `store_offsets`.
        "enable.auto.offset.store": True,
        # The drill's brokers fail over in seconds. This lets the client notice it as quickly.
        "topic.metadata.refresh.interval.ms": 500,
    }
)


def process(message: Message) -> None:
    print(message.value().decode(), flush=True)


signal.signal(signal.SIGTERM, lambda *_: sys.exit())
consumer.subscribe([topic])
try:
    while True:
        message = consumer.poll(0.1)
        if message is None:
            continue
        if message.error():
            print(message.error(), file=sys.stderr)
            continue
        process(message)
finally:
    consumer.close()
