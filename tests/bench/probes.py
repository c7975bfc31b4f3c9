"""The few requests that set the scene and take the time. They cost little, and suit any cluster."""

import socket
import struct
import time
from contextlib import suppress

from basics import BATCH, now_ms  # isort: skip
import raw
from harness import wait_for
from kafka.protocol.metadata import MetadataResponse

LIST_OFFSETS, DELETE_TOPICS, ELECT_LEADERS = 2, 20, 43
PATIENCE = 300
TIMEOUT = struct.pack(">i", PATIENCE * 1000)


def connect(cluster, broker):
    return socket.create_connection(("127.0.0.1", cluster.ports[broker]), timeout=PATIENCE)


def ask(cluster, broker, frame):
    """None while the broker is not there."""
    with suppress(ConnectionError), connect(cluster, broker) as connection:
        connection.sendall(frame)
        return raw.receive(connection)


def metadata(cluster, broker, *topics):
    reply = ask(cluster, broker, raw.request(raw.METADATA, 1, raw.array(*map(raw.string, topics))))
    return reply and MetadataResponse[1].decode(reply)


def controller(cluster):
    """Once all brokers are known. In KRaft mode it is any broker, which forwards requests."""

    def is_whole():
        known = metadata(cluster, 1)
        is_known = known and len(known.brokers) == len(cluster.ports) and known.controller_id > 0
        # In KRaft mode a broker is listed a moment before it opens its port.
        return is_known and metadata(cluster, known.controller_id) and known.controller_id

    return wait_for(is_whole, "all brokers", PATIENCE)


def create_topic(cluster, name, *replica_lists):
    lists = [
        struct.pack(f">ii{len(each)}i", index, len(each), *each)
        for index, each in enumerate(replica_lists)
    ]
    topic = raw.string(name) + struct.pack(">ih", -1, -1) + raw.array(*lists) + raw.array()
    request = raw.request(raw.CREATE_TOPICS, 2, raw.array(topic) + TIMEOUT + b"\0")
    reply = ask(cluster, controller(cluster), request)
    assert raw.string(name) + b"\0\0" in reply, f"Cannot create {name}"


def delete_topic(cluster, name):
    request = raw.request(DELETE_TOPICS, 1, raw.array(raw.string(name)) + TIMEOUT)
    assert ask(cluster, controller(cluster), request).endswith(b"\0\0"), f"Cannot delete {name}"
    folders = [cluster.data(broker) for broker in cluster.ports]
    wait_for(lambda: not any(list(x.glob(f"{name}-*")) for x in folders), "the files", PATIENCE)


def write(cluster, broker, topic):
    """With acks=all, until it is acknowledged."""
    request = raw.produce_request(topic, 0, BATCH)
    wait_for(lambda: raw.produce_result(ask(cluster, broker, request), topic)[0] == 0, "a write")


def await_order(cluster, topic):
    """Until each partition has all its replicas in sync, and the first leads."""

    def holds_of_all(condition):
        time.sleep(0.1)
        return all(condition(*x) for x in metadata(cluster, boss, topic).topics[0][3])

    def is_in_sync(_error, _index, _leader, replicas, isr):
        return len(isr) == len(replicas)

    def is_well_led(_error, _index, leader, replicas, _isr):
        return leader == replicas[0]

    boss = controller(cluster)
    wait_for(lambda: holds_of_all(is_in_sync), "the ISR", PATIENCE)
    ask(cluster, boss, raw.request(ELECT_LEADERS, 0, struct.pack(">i", -1) + TIMEOUT))
    wait_for(lambda: holds_of_all(is_well_led), "the preferred leaders", PATIENCE)


def time_of_serving(cluster, broker, topic, partitions):
    """When it first answers, as the leader, a client's question about every partition's end."""

    def question(indexes):
        wanted = raw.array(*(struct.pack(">iq", index, -1) for index in indexes))
        return raw.request(
            LIST_OFFSETS, 1, struct.pack(">i", -1) + raw.array(raw.string(topic) + wanted)
        )

    deadline = now_ms() + PATIENCE * 1000
    with connect(cluster, broker) as connection:
        # To ask about all of them all the time would slow it down.
        for request in question([partitions - 1]), question(range(partitions)):
            while True:
                connection.sendall(request)
                answers = raw.receive(connection)[8 + len(raw.string(topic)) :]
                answered = now_ms()
                if not any(error for _, error, _, _ in struct.iter_unpack(">ihqq", answers)):
                    break
                assert answered < deadline, "Nobody was elected"
                time.sleep(0.0005)
    return answered
