"""Consumer groups through ctl and real clients: failover, rebalances, and what is stored."""

import os
import struct

import pytest
from confluent_kafka import Consumer, KafkaError, TopicPartition
from harness import wait_for
from kafka.protocol.commit import OffsetCommitRequest, OffsetFetchRequest
from kafka.protocol.group import JoinGroupRequest
from raw import array, exchange, request, string

OFFSETS = "__consumer_offsets"
PATIENT = "--timeout 30s"
OFFSET_DELETE = 47


@pytest.fixture
def start(lab):
    """Starts a lab with the topic `t`. Its few offsets partitions save the tests time."""

    def up(*settings, brokers=3):
        settings = ["offsets.topic.num.partitions=3", *settings]
        lab.up(f"--brokers {brokers}", *(f"--set {each}" for each in settings))
        lab.ctl(f"topic create t --partitions 4 --replication-factor {brokers}")
        return lab

    return up


def read(lab, group="g"):
    return sorted(map(int, lab.ctl(f"consume t --group {group} {PATIENT}").stdout.split()))


def group_events(lab, kind):
    return [event for event in lab.events() if event["kind"] == kind]


def ask(lab, message, broker=None):
    """Sends one of kafka-python's requests, by default to the coordinator of `g`."""
    frame = request(message.API_KEY, message.API_VERSION, message.encode())
    return message.RESPONSE_TYPE.decode(exchange(lab, broker or lab.get("coordinator:g"), frame))


def commit(lab, offset, topic="t", metadata="", retention_ms=-1, broker=None):
    """Commits for partition 0 as an operator does, and returns the error code."""
    message = OffsetCommitRequest[2]("g", -1, "", retention_ms, [(topic, [(0, offset, metadata)])])
    return ask(lab, message, broker).topics[0][1][0][1]


def committed(lab, topic="t"):
    """The offset for partition 0, or None while the coordinator is not ready."""
    _, offset, _, error = ask(lab, OffsetFetchRequest[1]("g", [(topic, [0])])).topics[0][1][0]
    return None if error else offset


class Members:
    """librdkafka consumers of `t` in the group `g`, all polled from this thread."""

    def __init__(self, lab):
        self.lab = lab
        self.running = []
        self.errors = []

    def add(self, **settings):
        consumer = Consumer(
            {
                "bootstrap.servers": self.lab.ctl("bootstrap").stdout.strip(),
                "group.id": "g",
                "heartbeat.interval.ms": 50,
                "enable.auto.commit": False,
                "log_level": 0,
            }
            | {key.replace("_", "."): value for key, value in settings.items()}
        )
        consumer.subscribe(["t"])
        self.running.append(consumer)
        return consumer

    def close(self, consumer):
        self.running.remove(consumer)
        consumer.close()

    def shares(self):
        for consumer in self.running:
            if (message := consumer.poll(0)) is not None and message.error():
                self.errors.append(message.error())
        return [sorted(each.partition for each in one.assignment()) for one in self.running]

    def await_shares(self, *sizes):
        def settled():
            shares = self.shares()
            whole = sorted(sum(shares, [])) == [0, 1, 2, 3]
            return whole and sorted(map(len, shares)) == sorted(sizes) and shares

        return wait_for(settled, f"shares of {sizes}")


@pytest.fixture
def members(lab):
    members = Members(lab)
    yield members
    for consumer in list(members.running):
        members.close(consumer)


def test_a_group_resumes_from_its_commits_when_its_coordinator_is_killed(start):
    lab = start()
    lab.ctl(f"produce t --count 10 {PATIENT}")
    assert read(lab) == list(range(1, 11))
    old = lab.get("coordinator:g")
    lab.ctl(f"produce t --count 5 {PATIENT}")
    lab.expect("lag:g == 5 within 20s")

    lab.ctl("kill coordinator:g")
    lab.ctl("settle")
    described = lab.json(f"group describe g {PATIENT}")
    home = f"{OFFSETS}-{described['offsets_partition']}"
    assert old != str(described["coordinator"]) == lab.get(f"leader:{home}")
    assert sum(each["committed"] for each in described["partitions"]) == 10
    assert read(lab) == list(range(11, 16))
    assert (lab.get("consumed:g"), lab.get("reread:g"), lab.get("lag:g")) == ("15", "0", "0")

    events = {event["id"]: event for event in lab.events()}
    loaded = group_events(lab, "group-loaded")[-1]
    assert events[loaded["cause"]]["kind"] == "became-leader"


def test_a_producer_and_a_group_carry_on_until_the_last_broker_is_killed(cluster):
    cluster.ctl("load start ftest --group g --timeout 60s")
    for victim, isr in [(1, "2,3"), (2, "3")]:
        cluster.ctl(f"kill {victim}")
        cluster.expect(f"isr:ftest-0 == {isr} within 20s")
        acked = int(cluster.get("acked:ftest")) + 20
        cluster.expect(f"acked:ftest above {acked} within 30s")
        cluster.expect(f"consumed:g above {acked} within 30s")
    cluster.expect("coordinator:g == 3")
    cluster.expect("lost:ftest == 0 within 20s")

    # Its 50 partitions bury nothing, and their trouble is still told.
    status = cluster.ctl("status").stdout
    assert status.count(f"{OFFSETS}-") == 1
    assert f"49 partitions of {OFFSETS}, 49 UNDER-REPLICATED" in status
    described = cluster.ctl("topic describe")
    assert described.stdout.count(OFFSETS) == 1 and "50 under-replicated" in described.stderr
    assert cluster.ctl(f"topic describe {OFFSETS}").stdout.count("Leader: 3") == 50
    assert f"{OFFSETS}-49" not in cluster.ctl("events").stdout
    assert f"{OFFSETS}-49" in cluster.ctl("events --all").stdout
    assert "group 'g'" in cluster.refused("expect consumed:g == 0").lower()

    cluster.ctl("kill 3")
    assert (cluster.get("serving:ftest-0"), cluster.get("lag:g")) == ("no", "unknown")


@pytest.mark.parametrize("strategy", ["range", "cooperative-sticky"])
def test_partitions_are_shared_out_again_as_members_come_and_go(start, members, strategy):
    lab = start()
    first = members.add(partition_assignment_strategy=strategy)
    members.await_shares(4)
    members.add(partition_assignment_strategy=strategy)
    members.await_shares(2, 2)
    described = lab.json(f"group describe g {PATIENT}")
    assert (described["state"], described["protocol"]) == ("Stable", strategy)
    assert [len(member["partitions"]) for member in described["members"]] == [2, 2]
    members.close(first)
    members.await_shares(4)


def test_a_killed_member_keeps_its_share_until_its_session_ends(start):
    lab = start(brokers=1)
    settings = ["-X", "session.timeout.ms=1500", "-X", "heartbeat.interval.ms=50"]
    kcat = lab.spawn(["kcat", "-b", lab.broker(1)["address"], *settings, "-G", "g", "t"])
    wait_for(lambda: group_events(lab, "group-stable"))
    kcat.kill()
    lab.expect("members:g == 0 within 20s")
    [expired] = group_events(lab, "member-expired")
    assert "1.5 s" in expired["text"] and not group_events(lab, "member-left")
    assert group_events(lab, "rebalance-started")[-1]["cause"] == expired["id"]


def test_a_static_member_restarts_without_a_rebalance_and_fences_its_twin(start, members):
    lab = start()
    members.add(group_instance_id="one")
    second = members.add(group_instance_id="two")
    shares = members.await_shares(2, 2)
    rebalances = len(group_events(lab, "rebalance-started"))
    members.close(second)
    members.add(group_instance_id="two")
    assert members.await_shares(2, 2) == shares
    members.add(group_instance_id="two")
    wait_for(lambda: members.shares() and any("fenced" in each.str() for each in members.errors))
    assert len(group_events(lab, "rebalance-started")) == rebalances


def test_commits_survive_compaction_and_a_restart_of_the_whole_lab(start):
    lab = start("offsets.topic.segment.bytes=500", "log.cleaner.backoff.ms=20", brokers=1)
    lab.ctl(f"produce t --count 8 {PATIENT}")
    assert len(read(lab)) == 8
    coordinator = lab.get("coordinator:g")
    for count in range(60):
        assert commit(lab, count % 2, broker=coordinator) == 0
    wait_for(lambda: len(lab.kcat("-C", "-t", OFFSETS, "-e", "-f", "x").stdout) < 20, "compaction")
    lab.ctl("down")
    lab.ctl("up")
    assert wait_for(lambda: committed(lab)) == 1
    assert len(read(lab)) == 1
    assert (lab.get("consumed:g"), lab.get("reread:g")) == ("8", "1")


def test_a_commit_needs_the_coordinator_and_enough_replicas(start):
    lab = start("min.insync.replicas=2")
    read(lab)
    coordinator = lab.get("coordinator:g")
    others = [broker for broker in "123" if broker != coordinator]
    assert commit(lab, 1) == KafkaError.NO_ERROR
    assert commit(lab, 2, broker=others[0]) == KafkaError.NOT_COORDINATOR
    assert commit(lab, 2, topic="nothing") == KafkaError.UNKNOWN_TOPIC_OR_PART
    assert commit(lab, 2, metadata="x" * 4097) == KafkaError.OFFSET_METADATA_TOO_LARGE
    for group, session_ms, error in [("", 1000, 24), ("g" * 1001, 1000, 24), ("g", 199, 26)]:
        join = JoinGroupRequest[2](group, session_ms, 1000, "", "consumer", [("range", b"")])
        assert ask(lab, join).error_code == error
    lab.ctl("stop", *others)
    lab.ctl("settle")
    assert commit(lab, 2) == KafkaError.COORDINATOR_NOT_AVAILABLE
    assert committed(lab) == 1


def test_offsets_go_when_they_expire_are_deleted_or_lose_their_topic(start, members):
    lab = start("offsets.retention.check.interval.ms=50", brokers=1)
    lab.ctl("topic create old --replication-factor 1")
    lab.ctl("produce t x")
    lab.ctl(f"consume t --group g {PATIENT}")
    assert commit(lab, 5, "old", retention_ms=1) == 0
    wait_for(lambda: committed(lab, "old") == -1, "the offset to expire")

    assert commit(lab, 5, "old") == commit(lab, 1) == 0
    member = members.add()
    members.await_shares(4)
    for topic, error, left in [("t", KafkaError.GROUP_SUBSCRIBED_TO_TOPIC, 1), ("old", 0, -1)]:
        body = string("g") + array(string(topic) + array(struct.pack(">i", 0)))
        assert exchange(lab, 1, request(OFFSET_DELETE, 0, body))[-2:] == struct.pack(">h", error)
        assert committed(lab, topic) == left
    member.commit(offsets=[TopicPartition("t", 1, 1)], asynchronous=False)
    members.close(member)

    lab.ctl("topic delete t")
    wait_for(lambda: lab.json("group list") == [], "the group to go")
    lab.ctl("restart 1")
    assert "GROUP_ID_NOT_FOUND" in lab.refused(f"group describe g {PATIENT}")


def test_a_small_lab_lowers_the_replication_factor_unless_the_user_set_it(lab):
    key = "offsets.topic.replication.factor"
    assert f"{key} from 3 to 2" in lab.up("--brokers 2").stderr
    lab.ctl("topic create t --replication-factor 2")
    assert read(lab, "billing") == []
    assert lab.json(f"topic describe {OFFSETS}")[0]["replication_factor"] == 2
    assert "Did you mean 'billing'?" in lab.refused(f"group describe biling {PATIENT}")
    lab.ctl("down --purge")

    assert key not in lab.up(f"--brokers 2 --set {key}=3").stderr
    lab.ctl("topic create t --replication-factor 2")
    refusal = lab.refused("consume t --group g")
    assert "COORDINATOR_NOT_AVAILABLE" in refusal and key in refusal


def test_a_member_that_leaves_as_soon_as_it_has_joined_ends(start):
    """With idle partitions, librdkafka would otherwise hang about one time in three."""
    lab = start("group.initial.rebalance.delay.ms=0", brokers=1)
    for _ in range(12):
        lab.ctl(f"produce t --count 1 {PATIENT}")
        assert len(read(lab)) == 1


def test_a_group_commits_no_record_that_could_not_be_written_out(start):
    lab = start()
    lab.ctl("topic create u")
    lab.ctl("produce u --count 1000")
    command = lab.command("consume u --group g --timeout 60s")
    reader, closed_pipe = os.pipe()
    os.close(reader)
    with open("/dev/full", "w") as full_disk:
        failed = lab.spawn(command, stdout=full_disk)
        assert failed.wait() == 1 and "No space left" in failed.stderr.read()
    for _ in range(5):  # It leaves with records in its queue, in a race with their removal.
        assert lab.spawn(command, stdout=closed_pipe).wait() == 130
    os.close(closed_pipe)
    assert lab.spawn(["sh", "-c", 'exec "$@" >&-', "sh", *command]).wait() == 1
    assert lab.ctl("consume u --group g --timeout 60s").stdout.split() == [
        str(n) for n in range(1, 1001)
    ]
    assert (lab.get("consumed:g"), lab.get("reread:g")) == ("1000", "0")


def test_the_lag_counts_partitions_for_which_the_group_has_no_commit(start):
    lab = start()
    lab.ctl(f"produce t --count 20 {PATIENT}")
    lab.kcat("-G", "g", "-X", "auto.offset.reset=earliest", "-c", "3", "t")
    lab.expect("members:g == 0 within 60s")
    assert lab.get("lag:g") == str(len(read(lab))) == "17"
