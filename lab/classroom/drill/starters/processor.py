"""A read-process-write program that works while nothing fails. Make it pass the drill:

    ctl drill --processor -- python3 processor.py

To process a record means here to copy its value to the output. The drill kills and starts this
program, and a consumer with read_committed must find every value there exactly once. You need the
producer's setting transactional.id, and its methods init_transactions, begin_transaction,
send_offsets_to_transaction and commit_transaction. If one of them fails, the program may just end.

It needs the library confluent-kafka: apt install python3-confluent-kafka
"""

import sys

from confluent_kafka import Consumer, Message, Producer

bootstrap, topic, group, output = sys.argv[1:]

# The drill's brokers fail over in seconds. The short interval lets a client notice it as quickly.
common = {"bootstrap.servers": bootstrap, "topic.metadata.refresh.interval.ms": 500}
producer = Producer(common | {"enable.idempotence": True})
consumer = Consumer(
    common | {"group.id": group, "auto.offset.reset": "earliest", "enable.auto.commit": False}
)


def process(messages: list[Message]) -> None:
    for message in messages:
        producer.produce(output, message.value())
    producer.flush()
    consumer.commit(asynchronous=False)


consumer.subscribe([topic])
while True:
    batch = [message for message in consumer.consume(100, 0.1) if not message.error()]
    if batch:
        process(batch)
