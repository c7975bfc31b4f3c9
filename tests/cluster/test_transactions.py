"""Transactions through librdkafka, and by hand where a test must choose the moment."""

import struct

import pytest
import raw
from confluent_kafka import Consumer, KafkaError, KafkaException, Producer, TopicPartition
from harness import wait_for
from real_clients import SECONDS_MAX, librdkafka_settings

STATE = "__transaction_state"
SETTINGS = [
    "offsets.topic.num.partitions=1",
    "transaction.state.log.num.partitions=1",
    "transaction.abort.timed.out.transaction.cleanup.interval.ms=100",
]
OFFSET_FETCH, INIT_PRODUCER_ID, ADD_PARTITIONS, END_TXN, WRITE_MARKERS = 9, 22, 24, 26, 27
INVALID_TXN_STATE, CONCURRENT_TRANSACTIONS, COORDINATOR_FENCED, UNSTABLE = 48, 51, 52, 88
TRANSACTIONAL = 0x10


@pytest.fixture(params=["zookeeper", "kraft"])
def start(lab, request):
    """Starts a lab in each mode. Broker 1 leads t-0, and broker 2 leads t-1."""

    def up(*settings, brokers=3):
        words = (f"--set {each}" for each in (*SETTINGS, *settings))
        lab.up(f"--mode {request.param} --brokers {brokers}", *words)
        lab.ctl("topic create t --assignment 1:2:3,2:3:1 --config min.insync.replicas=2")
        return lab

    return up


def producer_of(lab, **settings):
    settings = {"transactional_id": "x", "retry_backoff_ms": 20} | settings
    producer = Producer(librdkafka_settings(lab, **settings))
    producer.init_transactions(SECONDS_MAX)
    return producer


def send(producer, *values, topic="t", partitions=(0, 1)):
    """Each value goes to each partition. Its key is its first letter."""
    for partition in partitions:
        for value in values:
            producer.produce(topic, value, key=value[0], partition=partition)
    assert producer.flush(SECONDS_MAX) == 0


def transact(producer, *values, commit=True, **where):
    producer.begin_transaction()
    send(producer, *values, **where)
    (producer.commit_transaction if commit else producer.abort_transaction)(SECONDS_MAX)


def read(lab, partition=0, isolation="committed", topic="t"):
    options = ["-X", f"isolation.level=read_{isolation}", "-X", "fetch.wait.max.ms=10"]
    return lab.kcat("-C", "-t", topic, "-p", partition, "-e", "-q", *options).stdout.split()


def await_committed(lab, *values):
    for partition in (0, 1):
        wait_for(lambda p=partition: read(lab, p) == list(values), f"{values} in t-{partition}")


def events_of(lab, kind):
    """The facts of each."""
    return [event["facts"] for event in lab.events("--all") if event["kind"] == kind]


def states(lab):
    return [event["state"] for event in events_of(lab, "transaction-changed")]


def ask(lab, broker, api, body):
    return raw.exchange(lab, broker, raw.request(api, 0, body))


class ByHand:
    """A producer of the older protocol that sends one request for each call."""

    def __init__(self, lab):
        self.lab = lab
        producer_of(lab, transactional_id="other")  # This has the coordinator's topic created.
        body = raw.string("x") + struct.pack(">i", 60_000)
        error, self.id, self.epoch = struct.unpack(">4xhqh", self.ask(INIT_PRODUCER_ID, body))
        assert error == 0
        self.owner = raw.string("x") + struct.pack(">qh", self.id, self.epoch)

    def ask(self, api, body):
        return ask(self.lab, self.lab.get(f"leader:{STATE}-0"), api, body)

    def add(self, topic="t"):
        partitions = raw.array(raw.string(topic) + raw.array(struct.pack(">i", 0)))
        return int.from_bytes(self.ask(ADD_PARTITIONS, self.owner + partitions)[-2:], "big")

    def write(self, value, sequence, topic="t"):
        producer = (self.id, self.epoch, sequence)
        batch = raw.batch(raw.record(value), attributes=TRANSACTIONAL, producer=producer)
        data = raw.array(raw.string(topic) + raw.array(struct.pack(">i", 0) + raw.sized(batch)))
        body = raw.string("x") + struct.pack(">hi", -1, 20_000) + data
        leader = self.lab.get(f"leader:{topic}-0")
        reply = raw.exchange(self.lab, leader, raw.request(raw.PRODUCE, 7, body))
        return raw.produce_result(reply, topic)[0]

    def commit(self):
        return int.from_bytes(self.ask(END_TXN, self.owner + b"\1")[-2:], "big")

    def write_abort_marker(self, coordinator_epoch):
        """For t-0, in version 1, where each list has its length plus one, and tags follow."""
        marker = struct.pack(">qh?", self.id, self.epoch, False) + b"\2\2t\2" + bytes(4) + b"\0"
        body = b"\0\2" + marker + struct.pack(">i", coordinator_epoch) + b"\0\0"
        reply = raw.exchange(self.lab, 1, raw.request(WRITE_MARKERS, 1, body))
        return int.from_bytes(reply[-6:-4], "big")


def test_a_reader_of_committed_records_sees_all_of_a_transaction_or_nothing(start):
    lab = start()
    producer = producer_of(lab)
    transact(producer, "a", "b")
    transact(producer, "lost", commit=False)
    transact(producer, "c")
    await_committed(lab, "a", "b", "c")
    assert read(lab, isolation="uncommitted") == ["a", "b", "lost", "c"]
    wait_for(lambda: states(lab)[-3:] == ["Ongoing", "PrepareCommit", "CompleteCommit"])
    assert "CompleteAbort" in states(lab)


def test_an_open_transaction_holds_back_the_records_of_others(start):
    lab = start()
    producer = producer_of(lab)
    lab.ctl("produce t --partition 0 before")
    producer.begin_transaction()
    send(producer, "open")
    lab.ctl("produce t --partition 0 after")
    assert read(lab) == ["before"]
    for isolation, end in (("committed", 1), ("uncommitted", 3)):
        settings = librdkafka_settings(lab, group_id="g", isolation_level=f"read_{isolation}")
        consumer = Consumer(settings)
        [found] = consumer.offsets_for_times([TopicPartition("t", 0, -1)], SECONDS_MAX)
        consumer.close()
        assert found.offset == end
    producer.commit_transaction(SECONDS_MAX)
    wait_for(lambda: read(lab) == ["before", "open", "after"])


def test_a_new_producer_fences_the_old_one_and_aborts_its_transaction(start):
    lab = start()
    zombie = producer_of(lab)
    zombie.begin_transaction()
    send(zombie, "zombie")
    transact(producer_of(lab), "new")
    with pytest.raises(KafkaException) as failure:
        send(zombie, "late")
        zombie.commit_transaction(SECONDS_MAX)
    assert failure.value.args[0].code() in (KafkaError._FENCED, KafkaError._FATAL)
    await_committed(lab, "new")
    assert read(lab, isolation="uncommitted") == ["zombie", "new"]
    assert [event["reason"] for event in events_of(lab, "producer-fenced")] == ["replaced"]
    assert events_of(lab, "producer-refused")


def test_a_transaction_that_is_open_for_too_long_is_aborted(start):
    lab = start()
    producer = producer_of(lab, transaction_timeout_ms=2000)
    producer.begin_transaction()
    send(producer, "slow")
    lab.ctl("produce t --partition 0 after")
    wait_for(lambda: read(lab) == ["after"])
    assert [event["reason"] for event in events_of(lab, "producer-fenced")] == ["timed-out"]
    with pytest.raises(KafkaException):
        producer.commit_transaction(SECONDS_MAX)
    with pytest.raises(KafkaException, match="INVALID_TRANSACTION_TIMEOUT"):
        producer_of(lab, transaction_timeout_ms=900_001)


def fetch_stable_offset(lab):
    """The offset of the group g for t-0, and the error code. This is version 7, with tags."""
    body = b"\0\2g\2\2t\2" + bytes(4) + b"\0\1\0"
    reply = raw.exchange(lab, lab.get("coordinator:g"), raw.request(OFFSET_FETCH, 7, body))
    if len(reply) < 20:  # The coordinator is not ready.
        return None
    return struct.unpack_from(">q", reply, 13)[0], int.from_bytes(reply[-7:-5], "big")


def send_offset(lab, producer, offset):
    consumer = Consumer(librdkafka_settings(lab, group_id="g"))
    group = consumer.consumer_group_metadata()
    producer.send_offsets_to_transaction([TopicPartition("t", 0, offset)], group, SECONDS_MAX)
    consumer.close()


def test_offsets_count_only_when_their_transaction_commits(start):
    lab = start()
    producer = producer_of(lab)
    for offset, end in ((5, producer.commit_transaction), (9, producer.abort_transaction)):
        producer.begin_transaction()
        send_offset(lab, producer, offset)
        assert fetch_stable_offset(lab) == (-1, UNSTABLE)
        end(SECONDS_MAX)
        wait_for(lambda: fetch_stable_offset(lab) == (5, 0))


@pytest.mark.parametrize("victim", ["leader:t-0", f"leader:{STATE}-0", "coordinator:g"])
def test_a_transaction_goes_on_through_a_kill(start, victim):
    lab = start()
    producer = producer_of(lab)
    transact(producer, "lost", commit=False)
    producer.begin_transaction()
    send(producer, "a")
    send_offset(lab, producer, 7)
    dead = lab.get(victim)
    lab.ctl(f"kill {dead}")
    lab.expect(f"{victim} != {dead} within 20s")
    lab.expect("offline == 0 within 20s")
    wait_for(lambda: fetch_stable_offset(lab) == (-1, UNSTABLE))
    send(producer, "b")
    assert read(lab) == []
    producer.commit_transaction(SECONDS_MAX)
    await_committed(lab, "a", "b")
    wait_for(lambda: fetch_stable_offset(lab) == (7, 0))


def test_a_new_coordinator_finishes_a_commit_that_the_old_one_prepared(start):
    lab = start(brokers=4)
    producer = ByHand(lab)
    coordinator = lab.get(f"leader:{STATE}-0")
    [leader] = {1, 2, 3, 4} - set(lab.json(f"get replicas:{STATE}-0")["value"])
    lab.ctl(f"topic create far --assignment {leader}")
    assert (producer.add("far"), producer.write(b"a", 0, "far")) == (0, 0)
    lab.ctl(f"stop {leader}")
    assert producer.commit() == 0
    assert producer.add() == CONCURRENT_TRANSACTIONS
    lab.ctl(f"kill {coordinator}")
    loaded = wait_for(lambda: events_of(lab, "transaction-loaded"))
    assert {"other": "Empty", "x": "PrepareCommit"} == {
        event["transactional_id"]: event["state"] for event in loaded
    }
    lab.ctl(f"start {leader}")
    wait_for(lambda: states(lab)[-1] == "CompleteCommit")
    assert read(lab, topic="far") == ["a"]


@pytest.mark.parametrize("how", ["stop", "kill"])
def test_aborted_and_open_transactions_outlast_a_restart(start, how):
    lab = start()
    producer = producer_of(lab)
    transact(producer, "lost", commit=False)
    transact(producer, "a")
    producer.begin_transaction()
    send(producer, "open")
    lab.ctl(f"{how} 1 2 3")
    lab.ctl("start 1 2 3")
    lab.expect("offline == 0 within 30s")
    lab.expect("under-replicated == 0 within 30s")
    await_committed(lab, "a")
    transact(producer_of(lab), "b")
    await_committed(lab, "a", "b")


def test_a_late_write_is_refused_and_without_verification_it_hangs(start):
    lab = start()
    producer = ByHand(lab)
    assert producer.write(b"early", 0) == INVALID_TXN_STATE
    assert (producer.add(), producer.write(b"a", 0), producer.commit()) == (0, 0, 0)
    wait_for(lambda: states(lab)[-1] == "CompleteCommit")
    assert producer.write(b"late", 1) == INVALID_TXN_STATE

    lab.ctl("config broker all transaction.partition.verification.enable=false")
    wait_for(lambda: producer.write(b"late", 1) == 0)
    lab.ctl("produce t --partition 0 after")
    assert read(lab) == ["a"]
    assert producer.write_abort_marker(coordinator_epoch=-1) == COORDINATOR_FENCED
    assert events_of(lab, "marker-refused")
    assert producer.write_abort_marker(coordinator_epoch=9) == 0
    assert read(lab) == ["a", "after"]


def test_compaction_removes_aborted_records_and_keeps_what_they_would_replace(start):
    lab = start("log.cleaner.backoff.ms=50")
    settings = ["cleanup.policy=compact", "segment.ms=1", "min.cleanable.dirty.ratio=0"]
    lab.ctl("topic create c --assignment 1:2:3", *(f"--config={each}" for each in settings))
    producer = producer_of(lab)
    where = {"topic": "c", "partitions": [0]}
    transact(producer, "a-old", "b-kept", **where)
    transact(producer, "b-aborted", commit=False, **where)
    transact(producer, "a-new", **where)

    def is_compacted():
        transact(producer, "z", **where)  # It closes the active segment.
        return [x for x in read(lab, 0, "uncommitted", "c") if x != "z"] == ["b-kept", "a-new"]

    wait_for(is_compacted)
    assert read(lab, topic="c")[:2] == ["b-kept", "a-new"]


def test_an_unused_transactional_id_expires(start):
    interval = "transaction.remove.expired.transaction.cleanup.interval.ms=100"
    lab = start("transactional.id.expiration.ms=1000", interval)
    producer_of(lab)
    [first] = events_of(lab, "producer-initialized")
    wait_for(lambda: events_of(lab, "transactional-id-expired"))
    producer_of(lab)
    assert events_of(lab, "producer-initialized")[-1]["producer_id"] != first["producer_id"]
