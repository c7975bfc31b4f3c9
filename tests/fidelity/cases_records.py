"""Requests that write, read and delete records. A request names the fields of all its versions."""

import gzip
import struct

import raw
from conversation import cases
from exchanges import TIMEOUT

GZIP, ZSTD, LOG_APPEND_TIME, CONTROL = 1, 4, 8, 32
ONE = raw.record(b"a")
FUTURE = 4_000_000_000_000


def stamped(value, time):
    """A batch whose bytes are the same in every run."""
    checked = struct.pack(">hiqqqhii", 0, 0, time, time, -1, -1, -1, 1) + raw.record(value)
    return bytes(8) + raw.sized(struct.pack(">ibI", -1, 2, raw.crc32c(checked)) + checked)


def write(topic, records, index=0, **changes):
    if isinstance(records, bytes):
        records = {"$bytes": records.decode("latin-1")}
    data = [{"name": topic, "partitionData": [{"index": index, "records": records}]}]
    return {"transactionalId": None, "acks": -1, "topicData": data} | TIMEOUT | changes


def fill(talk, topic):
    """Offsets 0 to 2, with timestamps that no retention will reach."""
    for value, step in (b"a", 0), (b"b", 2000), (b"c", 1000):
        talk.prepare("Produce", 7, write(topic, stamped(value, FUTURE + step)))
    return topic


@cases("Produce")
def produce(talk):
    topic = talk.new_topic("plain", [1, 2], max_message_bytes="500")
    magic = [0, 0, 1, 2][min(talk.version, 3)]
    good = {"$records": ["a", "b"], "magic": magic}
    talk.ask("acks=all", write(topic, good))
    talk.ask("acks=1", write(topic, good, acks=1))
    talk.ask("acks=2", write(topic, good, acks=2))
    talk.ask("acks=0 to a follower", write(topic, good, acks=0), to=2)
    talk.ask("to a follower", write(topic, good), to=2)
    talk.ask("unknown topic", write("absent", good))
    talk.ask("unknown partition", write(topic, good, 7))
    talk.ask("negative partition", write(topic, good, -1))
    talk.ask("internal topic", write("__consumer_offsets", good))
    talk.ask("no topics", write(topic, good, topicData=[]))
    talk.ask("too large", write(topic, good | {"$records": ["x" * 600]}))
    strict = talk.new_topic("strict", min_insync_replicas="2")
    talk.ask("minimum above the replicas", write(strict, good))
    talk.ask("no replica there", write(strict, good), to=2)
    talk.ask("no key", write(talk.new_topic("compact", cleanup_policy="compact"), good))
    clocked = talk.new_topic("clocked", message_timestamp_type="LogAppendTime")
    talk.ask("log append time", write(clocked, good))
    if talk.version < 3:
        return
    whole = raw.batch(ONE)
    for case, batch in {
        "gzip": raw.batch(gzip.compress(ONE), attributes=GZIP),
        "bad gzip": raw.batch(b"not gzip at all", attributes=GZIP),
        "bad zstd": raw.batch(b"not zstd at all", attributes=ZSTD),
        "unknown codec": raw.batch(ONE, attributes=7),
        "old format": {"$records": ["a"], "magic": 1},
        "empty": b"",
        "wrong crc": whole[:-1] + b"\1",
        "half a batch": whole[:-3],
        "two batches": whole + whole,
        "base offset": bytes(7) + b"\5" + whole[8:],
        "count too high": raw.batch(ONE, count=2),
        "count of zero": raw.batch(b"", count=0),
        "gap in offsets": raw.batch(ONE + raw.record(b"b", 5), count=2),
        "control batch": raw.batch(ONE, attributes=CONTROL),
        "client sets log append time": raw.batch(ONE, attributes=LOG_APPEND_TIME),
    }.items():
        talk.ask(case, write(topic, batch))
    sequenced = talk.new_topic("sequenced")
    for case, producer in {
        "first sequence": (9000, 1, 0),
        "next sequence": (9000, 1, 1),
        "repeated sequence": (9000, 1, 0),
        "gap in sequence": (9000, 1, 5),
        "old producer epoch": (9000, 0, 2),
        "new producer epoch, not from 0": (9000, 2, 2),
        "new producer epoch": (9000, 2, 0),
        "unknown producer, not from 0": (9001, 0, 3),
        "no sequence": (9002, 0, -1),
    }.items():
        talk.ask(case, write(sequenced, raw.batch(ONE, producer=producer)))


@cases("InitProducerId")
def init_producer_id(talk):
    request = {"transactionalId": None, "transactionTimeoutMs": 1000}
    request |= {"producerId": -1, "producerEpoch": -1}
    talk.prepare("InitProducerId", 0, request)  # The first has to wait for a block of ids.
    talk.ask("new", request)
    talk.ask("again", request | {"producerId": 0, "producerEpoch": 0})
    talk.ask("id without epoch", request | {"producerId": 0})
    talk.ask("empty transactional id", request | {"transactionalId": ""})
    talk.ask("transactional", request | {"transactionalId": "x"})


def read(topic, wanted=None, **changes):
    partition = {"partition": 0, "fetchOffset": 0, "partitionMaxBytes": 10_000}
    partition |= {"currentLeaderEpoch": -1, "lastFetchedEpoch": -1, "logStartOffset": -1}
    request = {"replicaId": -1, "maxWaitMs": 0, "minBytes": 0, "maxBytes": 10_000, "rackId": ""}
    request |= {"isolationLevel": 0, "sessionId": 0, "sessionEpoch": -1, "forgottenTopicsData": []}
    request["topics"] = [{"topic": topic, "partitions": [partition | (wanted or {})]}]
    return request | changes


def moved_topic(talk):
    """Broker 1 leads it in a later epoch than the first, with three records."""
    topic = talk.new_topic("moved", [1, 2])
    moves = [{"name": topic, "partitions": [{"partitionIndex": 0, "replicas": [1]}]}]
    talk.prepare("AlterPartitionReassignments", 0, {"topics": moves} | TIMEOUT)
    talk.until(lambda: talk.describe(topic)["partitions"][0]["replicaNodes"] == [1])
    return fill(talk, topic)


@cases("Fetch")
def fetch(talk):
    topic = fill(talk, talk.new_topic("read", [1, 2]))
    for case, wanted in {
        "from the start": {},
        "from the middle": {"fetchOffset": 1},
        "at the end": {"fetchOffset": 3},
        "past the end": {"fetchOffset": 4},
        "negative offset": {"fetchOffset": -1},
        "one byte": {"partitionMaxBytes": 1},
        "no bytes": {"partitionMaxBytes": 0},
        "unknown partition": {"partition": 7},
        "present epoch": {"currentLeaderEpoch": 0},
        "future epoch": {"currentLeaderEpoch": 5},
        "diverged": {"lastFetchedEpoch": 0, "fetchOffset": 9},
        "unknown last epoch": {"lastFetchedEpoch": 5, "fetchOffset": 1},
    }.items():
        talk.ask(case, read(topic, wanted))
    for case, changes in {
        "one byte in all": {"maxBytes": 1},
        "waits in vain": {"minBytes": 9999, "maxWaitMs": 20},
        "read committed": {"isolationLevel": 1},
        "unknown isolation level": {"isolationLevel": 7},
        "no topics": {"topics": []},
        "as a stranger": {"replicaId": 9},
        "as a debugger": {"replicaId": -2},
        "new session": {"sessionEpoch": 0},
        "unknown session": {"sessionId": 5, "sessionEpoch": 1},
    }.items():
        talk.ask(case, read(topic, **changes))
    talk.ask("unknown topic", read("absent"))
    talk.ask("from a follower", read("t"), to=2)
    talk.ask("from a follower, as a debugger", read("t", replicaId=-2), to=2)
    moved = moved_topic(talk)
    talk.ask("old epoch", read(moved, {"currentLeaderEpoch": 0}))
    talk.ask("no replica there", read(talk.new_topic("alone")), to=2)


@cases("ListOffsets")
def list_offsets(talk):
    topic = moved_topic(talk)

    def request(name=topic, replica=-1, isolation=0, times=1, **changes):
        wanted = {"partitionIndex": 0, "currentLeaderEpoch": -1, "timestamp": -1} | changes
        topics = [{"name": name, "partitions": [wanted] * times}]
        return {"replicaId": replica, "isolationLevel": isolation, "topics": topics}

    for time in -1, -2, -3, -4, -9, 0, FUTURE + 1, FUTURE + 9000:
        talk.ask(f"at time {time}", request(timestamp=time))
        talk.ask(f"empty, at time {time}", request("t", timestamp=time))
    talk.ask("read committed", request(isolation=1))
    talk.ask("unknown isolation level", request(isolation=7))
    talk.ask("unknown topic", request("absent"))
    talk.ask("unknown partition", request(partitionIndex=7))
    talk.ask("named twice", request(times=2))
    talk.ask("old epoch", request(currentLeaderEpoch=0))
    talk.ask("future epoch", request(currentLeaderEpoch=9))
    talk.ask("to a follower", request("t"), to=2)
    talk.ask("to a follower, as a debugger", request("t", replica=-2), to=2)


@cases("OffsetForLeaderEpoch")
def offset_for_leader_epoch(talk):
    topic = moved_topic(talk)

    def request(name=topic, **changes):
        wanted = {"partition": 0, "currentLeaderEpoch": -1, "leaderEpoch": 0} | changes
        return {"replicaId": -1, "topics": [{"topic": name, "partitions": [wanted]}]}

    for epoch in -1, 0, 1, 2, 3, 9:
        talk.ask(f"epoch {epoch}", request(leaderEpoch=epoch))
    talk.ask("empty", request("t"))
    talk.ask("old epoch", request(currentLeaderEpoch=0))
    talk.ask("future epoch", request(currentLeaderEpoch=9))
    talk.ask("unknown topic", request("absent"))
    talk.ask("unknown partition", request(partition=7))
    talk.ask("to a follower", request("t"), to=2)


@cases("DeleteRecords")
def delete_records(talk):
    topic = fill(talk, talk.new_topic("cut", [1, 2]))

    def request(offset, name=topic, index=0):
        partitions = [{"partitionIndex": index, "offset": offset}]
        return {"topics": [{"name": name, "partitions": partitions}]} | TIMEOUT

    for offset in 2, 1, 4, -2:
        talk.ask(f"before {offset}", request(offset))
    talk.ask("then a fetch of what has gone", read(topic), api="Fetch", version=12)
    talk.ask("all", request(-1))
    talk.ask("unknown topic", request(0, "absent"))
    talk.ask("unknown partition", request(0, index=7))
    talk.ask("internal topic", request(0, "__consumer_offsets"))
    talk.ask("compacted", request(0, talk.new_topic("compact", cleanup_policy="compact")))
    talk.ask("to a follower", request(0), to=2)


@cases("DescribeLogDirs")
def describe_log_dirs(talk):
    topic = fill(talk, talk.new_topic("sized"))
    talk.ask("one", {"topics": [{"topic": topic, "partitions": [0]}]})
    talk.ask("unknown partition", {"topics": [{"topic": topic, "partitions": [7]}]})
    talk.ask("unknown topic", {"topics": [{"topic": "absent", "partitions": [0]}]})
    talk.ask("none", {"topics": []})
