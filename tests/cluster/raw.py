"""Kafka's wire format by hand, for requests that no real client would send."""

import socket
import struct

PRODUCE, FETCH, METADATA, API_VERSIONS, CREATE_TOPICS = 0, 1, 3, 18, 19


def connect(lab, broker):
    host, port = lab.broker(broker)["address"].split(":")
    return socket.create_connection((host, int(port)), timeout=30)


def string(text):
    data = text.encode() if isinstance(text, str) else text
    return struct.pack(">h", len(data)) + data


def array(*items):
    return struct.pack(">i", len(items)) + b"".join(items)


def sized(data):
    return struct.pack(">i", len(data)) + data


def varint(number):
    number = (number << 1) ^ (number >> 63)
    data = b""
    while number > 0x7F:
        data += bytes([number & 0x7F | 0x80])
        number >>= 7
    return data + bytes([number])


def request(api, version, body=b"", client="raw"):
    """A whole frame, with the header of the versions that have no tagged fields."""
    return sized(struct.pack(">hhi", api, version, 7) + string(client) + body)


def receive(connection):
    """The next reply's body, or None if the broker has hung up."""
    with connection.makefile("rb", buffering=0) as stream:

        def take(size):
            data = b""
            while len(data) < size and (more := stream.read(size - len(data))):
                data += more
            return data

        try:
            size = take(4)
            return take(int.from_bytes(size, "big"))[4:] if size else None
        except ConnectionResetError:
            return None


def exchange(lab, broker, frame):
    with connect(lab, broker) as connection:
        connection.sendall(frame)
        return receive(connection)


def crc32c(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0x82F63B78 if crc & 1 else 0)
    return crc ^ 0xFFFFFFFF


def record(value, offset=0):
    body = b"\0" + varint(0) + varint(offset) + varint(-1) + varint(len(value)) + value + varint(0)
    return varint(len(body)) + body


def batch(records, count=1, attributes=0, producer=(-1, -1, -1)):
    """`records` are encoded already. `producer` is its id, epoch and first sequence number."""
    checked = struct.pack(">hiqqqhii", attributes, count - 1, -1, -1, *producer, count) + records
    return bytes(8) + sized(struct.pack(">ibI", -1, 2, crc32c(checked)) + checked)


def produce_request(topic, partition, data, acks=-1, timeout_ms=20_000, client="raw"):
    partitions = array(struct.pack(">i", partition) + sized(data))
    body = struct.pack(">hhi", -1, acks, timeout_ms) + array(string(topic) + partitions)
    return request(PRODUCE, 7, body, client)


def produce_result(reply, topic):
    """Kafka's error code, and the batch's offset."""
    return struct.unpack_from(">hq", reply, 4 + len(string(topic)) + 4 + 4)


def produce(lab, broker, topic, partition, data, acks=-1):
    reply = exchange(lab, broker, produce_request(topic, partition, data, acks))
    return produce_result(reply, topic)
