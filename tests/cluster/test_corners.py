"""Replies to odd requests, as `make fidelity` saw Kafka give them. These need no Java."""

import struct

import pytest
import raw

LIST_OFFSETS, INIT_PRODUCER_ID, ALTER_CONFIGS = 2, 22, 33
INVALID_REQUEST, INVALID_RECORD = 42, 87
TOPIC, NULL = b"\2", b"\xff\xff"


@pytest.fixture
def ask(lab):
    lab.up("--brokers 1")
    lab.ctl("topic create t --config cleanup.policy=compact")
    return lambda api, version, body: raw.exchange(lab, 1, raw.request(api, version, body))


def test_what_is_named_twice_or_has_no_value_is_an_invalid_request(ask):
    wanted = raw.array(*[struct.pack(">iq", 0, -1)] * 2)
    reply = ask(LIST_OFFSETS, 1, struct.pack(">i", -1) + raw.array(raw.string("t") + wanted))
    assert [x[1] for x in struct.iter_unpack(">ihqq", reply[11:])] == [INVALID_REQUEST] * 2

    key = raw.string("retention.ms")
    for settings in [key + raw.string("1")] * 2, [key + NULL]:
        resource = TOPIC + raw.string("t") + raw.array(*settings)
        reply = ask(ALTER_CONFIGS, 0, raw.array(resource) + b"\0")
        assert struct.unpack_from(">h", reply, 8) == (INVALID_REQUEST,)

    reply = ask(INIT_PRODUCER_ID, 0, raw.string("") + struct.pack(">i", 1000))
    assert struct.unpack_from(">h", reply, 4) == (INVALID_REQUEST,)


def test_a_refused_batch_names_its_bad_records_and_the_start_of_the_log(ask):
    keyless = raw.batch(raw.record(b"a") + raw.record(b"b", 1), count=2)
    partitions = raw.array(struct.pack(">i", 0) + raw.sized(keyless))
    body = NULL + struct.pack(">hi", 1, 1000) + raw.array(raw.string("t") + partitions)
    error, _, _, log_start, culprits = struct.unpack_from(">hqqqi", ask(raw.PRODUCE, 8, body), 15)
    assert (error, log_start, culprits) == (INVALID_RECORD, 0, 2)


def test_anyone_may_do_everything_to_the_cluster_and_its_topics(ask):
    reply = ask(raw.METADATA, 8, raw.array(raw.string("t")) + b"\0\1\1")
    assert struct.unpack(">ii", reply[-8:]) == (3576, 8096)
