"""The settings that change how a broker stores records, and from where a consumer reads them."""

import time

import pytest
from confluent_kafka import Consumer, TopicPartition
from harness import wait_for
from real_clients import librdkafka_settings, read, write

SELECTOR = "replica.selector.class=org.apache.kafka.common.replica.RackAwareReplicaSelector"
HOUR_MS = 3_600_000


@pytest.mark.parametrize(
    ("sent", "setting", "stored"),
    [
        ("none", "gzip", 1),
        ("gzip", "lz4", 3),
        ("snappy", "uncompressed", 0),
        ("lz4", "producer", 3),
    ],
)
def test_a_topic_stores_batches_in_its_own_codec(lab, sent, setting, stored):
    lab.up("--brokers 1")
    lab.ctl(f"topic create t --config compression.type={setting}")
    record = {"key": b"k", "value": b"v" * 1000, "headers": [("h", b"1")], "timestamp": 12345}
    assert write(lab, "t", [record], compression_type=sent) == []
    [segment] = lab.folder.glob("broker-1/data/t-0/*.log")
    assert segment.read_bytes()[22] & 7 == stored
    [found] = read(lab, "t")
    assert {name: getattr(found, name) for name in record} == record


def test_a_batch_that_grows_too_large_when_it_is_unpacked_is_refused(lab):
    lab.up("--brokers 1")
    lab.ctl("topic create t --config compression.type=uncompressed --config max.message.bytes=500")
    errors = write(lab, "t", [{"value": b"v" * 1000}], compression_type="gzip")
    assert errors == ["MSG_SIZE_TOO_LARGE"]


@pytest.mark.parametrize(
    ("setting", "refused"), [("after", [2]), ("before", [-2]), ("difference", [-2, 2])]
)
def test_a_timestamp_that_is_too_far_off_is_refused(lab, setting, refused):
    lab.up("--brokers 1")
    lab.ctl(f"topic create t --config message.timestamp.{setting}.max.ms={HOUR_MS}")
    for hours in (-2, 0, 2):
        record = {"value": b"v", "timestamp": int(time.time() * 1000) + hours * HOUR_MS}
        assert write(lab, "t", [record]) == ["INVALID_TIMESTAMP"] * (hours in refused)


def test_a_record_is_compacted_after_the_longest_lag_however_little_is_dirty(lab):
    lab.up("--brokers 1 --set log.cleaner.backoff.ms=50")
    settings = [
        "cleanup.policy=compact",
        "min.cleanable.dirty.ratio=1",
        "max.compaction.lag.ms=5000",
    ]
    lab.ctl("topic create t", *(f"--config={each}" for each in settings))
    now = int(time.time() * 1000)
    for value, age in ((b"a", 9000), (b"b", 9000), (b"c", 0)):
        assert write(lab, "t", [{"key": b"k", "value": value, "timestamp": now - age}]) == []
    wait_for(lambda: [each.value for each in read(lab, "t")] == [b"b", b"c"])


@pytest.mark.parametrize("mode", ["zookeeper", "kraft"])
def test_a_consumer_reads_from_the_replica_in_its_rack(lab, mode):
    lab.up(f"--mode {mode} --racks a,b,c --set {SELECTOR}")
    lab.ctl("topic create t --assignment 1:2:3")
    lab.ctl("produce t x")
    consumer = Consumer(librdkafka_settings(lab, group_id="g", client_rack="b"))
    consumer.assign([TopicPartition("t", 0, 0)])
    assert wait_for(lambda: consumer.poll(0.1)).value() == b"x"
    consumer.close()
    bytes_out = [int(lab.get(f"metric:BytesOutPerSec@{broker}")) for broker in (1, 2, 3)]
    assert [count > 0 for count in bytes_out] == [False, True, False]
