"""What a client of a KRaft cluster is told, and what a broker does with its logs."""

import json
import struct
import time

import confluent_kafka
import pytest
import raw
from harness import wait_for

UNKNOWN_TOPIC_OR_PARTITION, INVALID_TIMESTAMP = 3, 32


@pytest.fixture
def kraft(lab):
    lab.up("--mode kraft --controllers 1 --set offsets.topic.num.partitions=1")
    lab.ctl("topic create t --assignment 1:2:3")
    return lab


def test_metadata_names_a_random_controller_and_a_new_topic_as_unknown(kraft):
    named = set()

    def has_named_all():
        named.add(json.loads(kraft.kcat("-L", "-J", via=1).stdout)["controllerid"])
        return named == {1, 2, 3}

    wait_for(has_named_all, "each broker to be named as the controller", 60)
    reply = raw.exchange(kraft, 1, raw.request(raw.METADATA, 0, raw.array(raw.string("new"))))
    assert reply.endswith(
        struct.pack(">h", UNKNOWN_TOPIC_OR_PARTITION) + raw.string("new") + raw.array()
    )
    kraft.expect("leader:new-0 != none within 20s")


def test_versions_that_kafka_4_has_removed_end_the_connection(kraft):
    body = struct.pack(">hi", 1, 1000) + raw.array()
    assert raw.exchange(kraft, 1, raw.request(raw.PRODUCE, 2, body)) is None
    assert raw.exchange(kraft, 1, raw.request(raw.PRODUCE, 3, b"\xff\xff" + body)) is not None
    body = raw.array() + struct.pack(">i?", 1000, False)
    assert raw.exchange(kraft, 1, raw.request(raw.CREATE_TOPICS, 1, body)) is None
    assert raw.exchange(kraft, 1, raw.request(raw.CREATE_TOPICS, 2, body)) is not None


def test_a_timestamp_may_be_at_most_an_hour_ahead(kraft):
    producer = confluent_kafka.Producer({"bootstrap.servers": kraft.broker(1)["address"]})

    def error_of_write(minutes_ahead):
        errors = []
        stamp = int(time.time() + 60 * minutes_ahead) * 1000
        producer.produce("t", "x", timestamp=stamp, on_delivery=lambda e, _: errors.append(e))
        producer.flush(30)
        return errors[0] and errors[0].code()

    assert [error_of_write(minutes) for minutes in (-600, 50, 70)] == [
        None,
        None,
        INVALID_TIMESTAMP,
    ]
    kraft.ctl("config topic t message.timestamp.before.max.ms=3600000")
    assert error_of_write(-600) == INVALID_TIMESTAMP


def test_a_topic_made_anew_replaces_a_live_replica_and_sets_a_stopped_one_aside(kraft):
    kraft.ctl("produce t old")
    kraft.ctl("kill 3")
    kraft.ctl("pause 2")
    kraft.expect("fenced == 2,3 within 20s")
    kraft.ctl("topic delete t")
    kraft.ctl("topic create t --assignment 1:2:3")
    kraft.ctl("produce t new")
    kraft.ctl("resume 2")
    kraft.ctl("start 3")
    kraft.expect("isr:t-0 == 1,2,3 within 20s")
    for broker in 1, 2, 3:
        data = kraft.folder / f"broker-{broker}/data"
        records = next(data.glob("t-0/*.log")).read_bytes()
        assert b"new" in records and b"old" not in records
        assert len(list(data.glob("t-0.*-stray"))) == (broker == 3)


def test_the_controllers_refusal_of_the_offsets_topic_is_recorded(lab):
    lab.up("--combined --brokers 1 --set offsets.topic.replication.factor=3")
    ask = raw.request(10, 1, raw.string("g") + b"\0")  # FindCoordinator
    wait_for(lambda: b"No group can work" in raw.exchange(lab, 1, ask), "the refusal")
    kinds = [event["kind"] for event in lab.events() if event["kind"].startswith("offsets-topic")]
    assert kinds == ["offsets-topic-needed", "offsets-topic-refused"]


def test_a_group_outlives_its_last_offset_until_it_is_deleted(kraft):
    kraft.ctl("produce t a")
    kraft.ctl("consume t --group g")
    coordinator = kraft.get("coordinator:g")
    kraft.ctl("topic delete t")
    wait_for(lambda: any(x["kind"] == "offsets-deleted" for x in kraft.events()), "the deletion")
    assert kraft.get("members:g") == "0"
    reply = raw.exchange(kraft, coordinator, raw.request(42, 0, raw.array(raw.string("g"))))
    assert reply.endswith(raw.string("g") + bytes(2))  # DeleteGroups, with no error
    assert kraft.get("members:g") == "none"
