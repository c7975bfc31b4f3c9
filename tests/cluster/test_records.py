"""What one client writes, another reads unchanged, whatever is in it and however it is packed."""

import struct
import time
from pathlib import Path

import kafka
import pytest
import raw
from real_clients import python_client, read, write

CODECS = ["gzip", "snappy", "lz4", "zstd"]
NOW = int(time.time() * 1000)


@pytest.fixture
def single(lab):
    lab.up("--brokers 1")
    lab.ctl("topic create t")
    return lab


def stored_codecs(lab, topic, broker=1):
    """The codec of each batch in the broker's first segment."""
    data = (Path(lab.broker(broker)["log_dir"]) / f"{topic}-0" / f"{0:020}.log").read_bytes()
    codecs = []
    while data:
        codecs.append(["none", *CODECS][data[22] & 7])
        data = data[12 + int.from_bytes(data[8:12], "big") :]
    return codecs


def test_each_codec_of_each_client_is_stored_as_it_came_and_read_by_the_other(cluster):
    sent = []
    for codec in CODECS:
        values = [f"{codec}-{n}-{'x' * 200}".encode() for n in range(40)]
        records = [{"value": value} for value in values[:20]]
        assert write(cluster, "ftest", records, compression_type=codec) == []
        options = {"compression_type": codec, "acks": "all", "linger_ms": 60_000}
        with python_client(kafka.KafkaProducer, cluster, **options) as producer:
            for value in values[20:]:
                producer.send("ftest", value, partition=0)
            producer.flush()
        sent += values
    assert list(dict.fromkeys(stored_codecs(cluster, "ftest", broker=3))) == CODECS
    assert [record.value for record in read(cluster, "ftest")] == sent
    printed = cluster.kcat("-C", "-t", "ftest", "-p", "0", "-e", "-X", "check.crcs=true").stdout
    assert printed.encode().split() == sent


def test_keys_headers_timestamps_and_null_as_against_empty(single):
    sent = [
        {"key": b"k", "value": b"\0\xff", "headers": [("a", b"1"), ("a", b"2"), ("é", b"")]},
        {"key": b"", "value": None, "headers": []},
        {"key": None, "value": b"", "headers": [("null", None)]},
    ]
    sent = [{**record, "timestamp": NOW - n} for n, record in enumerate(sent)]
    assert write(single, "t", sent) == []
    assert [{name: getattr(each, name) for name in sent[0]} for each in read(single, "t")] == sent


def test_a_time_finds_the_first_record_that_is_not_older(single):
    single.ctl("config topic t segment.bytes=400 index.interval.bytes=1")
    times = [NOW + step for step in (10, 30, 20, 40, 40, 35, 60, 50, 70)]
    for codec, first in zip(CODECS, (0, 3, 6), strict=False):
        records = [{"value": bytes(99), "timestamp": at} for at in times[first : first + 3]]
        assert write(single, "t", records, compression_type=codec) == []
        assert write(single, "t", [{"value": bytes(300), "timestamp": NOW}]) == []
    stored = [record.timestamp for record in read(single, "t")]
    partition = kafka.TopicPartition("t", 0)
    for _ in ("as written", "from the index files"):
        with python_client(kafka.KafkaConsumer, single) as consumer:
            for wanted in range(NOW - 5, NOW + 80, 5):
                expected = next(((n, at) for n, at in enumerate(stored) if at >= wanted), None)
                assert consumer.offsets_for_times({partition: wanted})[partition] == expected
        single.ctl("restart 1")
        single.expect("serving:t-0 == yes within 20s")


def test_log_append_time_replaces_the_producers(single):
    single.ctl("config topic t message.timestamp.type=LogAppendTime")
    before = time.time() * 1000
    assert write(single, "t", [{"value": b"x", "timestamp": 5}]) == []
    (record,) = read(single, "t")
    assert record.timestamp_type == 1
    assert before - 5000 < record.timestamp < time.time() * 1000 + 5000


def test_producers_of_the_two_older_formats_are_converted(single):
    address = single.broker(1)["address"]
    sent = []
    for version in [(0, 9), (0, 10)]:
        for codec in (None, "gzip", "snappy"):
            producer = kafka.KafkaProducer(
                bootstrap_servers=address, api_version=version, compression_type=codec
            )
            sent.append((f"{version}".encode(), f"{codec}".encode() * 50))
            producer.send("t", key=sent[-1][0], value=sent[-1][1]).get(30)
            producer.close()
    assert [(record.key, record.value) for record in read(single, "t")] == sent


def test_a_batch_past_the_limit_is_refused_by_name(single):
    single.ctl("config topic t max.message.bytes=500")
    assert write(single, "t", [{"value": bytes(600)}]) == ["MSG_SIZE_TOO_LARGE"]


def test_a_fetch_session_is_declined_in_the_protocols_way(single):
    def fetch(epoch):
        body = struct.pack(">iiiibii", -1, 0, 0, 1000, 0, 0, epoch) + raw.array() * 2
        reply = raw.exchange(single, 1, raw.request(raw.FETCH, 7, body))
        return struct.unpack_from(">hi", reply, 4)

    assert fetch(epoch=0) == (0, 0)  # No error, and no session.
    assert fetch(epoch=1) == (70, 0)  # FETCH_SESSION_ID_NOT_FOUND
