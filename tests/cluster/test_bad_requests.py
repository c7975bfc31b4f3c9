"""Whatever arrives at a broker's port, the sender gets an error and nobody else notices."""

import random
import socket
import struct

import pytest
import raw

CORRUPT_MESSAGE, MESSAGE_TOO_LARGE, INVALID_TOPIC, INVALID_REQUIRED_ACKS = 2, 10, 17, 21
UNKNOWN_SERVER_ERROR, UNSUPPORTED_VERSION, INVALID_RECORD = -1, 35, 87
GOOD = raw.batch(raw.record(b"good"))


@pytest.fixture
def single(lab):
    """One broker with one record, both of which must outlive the test."""
    lab.up("--brokers 1")
    lab.ctl("topic create t")
    assert raw.produce(lab, 1, "t", 0, GOOD) == (0, 0)
    pid = lab.broker(1)["pid"]
    yield lab
    assert lab.broker(1)["pid"] == pid
    assert lab.kcat("-C", "-t", "t", "-c1", "-q").stdout == "good\n"


def test_what_is_no_request_ends_its_connection_and_the_log_says_why(single):
    for frame, reason in [
        (b"GET / HTTP/1.1\r\n\r\n", "socket.request.max.bytes"),
        (struct.pack(">i", 104_857_601), "socket.request.max.bytes"),
        (struct.pack(">i", -1), "socket.request.max.bytes"),
        (raw.sized(b""), "no Kafka request"),
        (raw.sized(b"\0\3\0"), "no Kafka request"),
        (raw.request(999, 0), "not supported"),
        (raw.request(raw.METADATA, 99), "not supported"),
        (raw.request(raw.METADATA, 1, struct.pack(">i", 2**31 - 1)), "malformed"),
        (raw.request(raw.PRODUCE, 7, b"\xff\xff\0"), "malformed"),
    ]:
        assert raw.exchange(single, 1, frame) is None
        assert reason in single.ctl("logs 1").stdout.splitlines()[-1]


def test_a_client_newer_than_the_broker_is_told_which_version_to_try(single):
    reply = raw.exchange(single, 1, raw.request(raw.API_VERSIONS, 99, b"\0"))
    assert struct.unpack(">hihh", reply[:10]) == (UNSUPPORTED_VERSION, 1, raw.API_VERSIONS, 0)


def test_a_bad_batch_is_refused_with_kafkas_error_and_is_not_stored(single):
    for data, error in [
        (GOOD[:-2] + b"X" + GOOD[-1:], CORRUPT_MESSAGE),
        (GOOD[:17] + bytes(4) + GOOD[21:], CORRUPT_MESSAGE),
        (GOOD + GOOD, INVALID_RECORD),
        (raw.batch(raw.record(b"one"), count=2), INVALID_RECORD),
        (raw.batch(raw.record(b"a") + raw.record(b"b", offset=5), count=2), INVALID_RECORD),
        (raw.batch(b"not gzip", attributes=1), UNKNOWN_SERVER_ERROR),
    ]:
        assert raw.produce(single, 1, "t", 0, data) == (error, -1)
    assert raw.produce(single, 1, "t", 0, GOOD, acks=2) == (INVALID_REQUIRED_ACKS, -1)
    single.ctl("config topic t max.message.bytes=100")
    assert raw.produce(single, 1, "t", 0, raw.batch(raw.record(bytes(100))))[0] == MESSAGE_TOO_LARGE
    assert raw.produce(single, 1, "t", 0, GOOD) == (0, 1)


def test_a_topic_name_cannot_leave_the_log_folder(single):
    for name in ["../x", "..", "", "a/b", "a\0b", "x" * 250]:
        topic = raw.string(name) + struct.pack(">ih", 1, 1) + raw.array() + raw.array()
        body = raw.array(topic) + struct.pack(">i", 5000)
        reply = raw.exchange(single, 1, raw.request(raw.CREATE_TOPICS, 0, body))
        assert struct.unpack(">h", reply[-2:]) == (INVALID_TOPIC,)
        # This one would create the topic automatically.
        reply = raw.exchange(single, 1, raw.request(raw.METADATA, 1, raw.array(raw.string(name))))
        assert struct.pack(">h", INVALID_TOPIC) + raw.string(name) in reply
    assert single.ctl("topic list").stdout == "t\n"
    assert [path.name for path in single.folder.rglob("*-0")] == ["t-0"]


def test_random_bytes_in_every_request_harm_nobody(single):
    versions = raw.exchange(single, 1, raw.request(raw.API_VERSIONS, 0))
    host, port = single.broker(1)["address"].split(":")
    rng = random.Random(1)
    sent = 0
    for api, oldest, newest in struct.iter_unpack(">hhh", versions[6:]):
        for version in range(oldest, newest + 1):
            for _ in range(5):
                # Small numbers get further into a request than uniform ones do.
                body = bytes(rng.choices([0, 0, 0, 1, 2, 127, 255], k=rng.randrange(60)))
                with socket.create_connection((host, int(port))) as connection:
                    connection.sendall(raw.request(api, version, body))
                sent += 1
    assert sent > 300
    assert raw.produce(single, 1, "t", 0, GOOD) == (0, 1)
