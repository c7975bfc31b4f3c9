"""Topics are made on demand, grown and deleted, by ctl and by real admin clients."""

import struct
from pathlib import Path

import kafka
import raw
from confluent_kafka.admin import ConfigResource, NewPartitions, NewTopic
from harness import wait_for
from real_clients import SECONDS_MAX, confluent_admin, outcome, python_client


def folders(lab, broker, topic="ftest"):
    return sorted(path.name for path in Path(lab.broker(broker)["log_dir"]).glob(f"{topic}-*"))


def test_a_producer_makes_its_topic_with_the_brokers_defaults(lab):
    lab.up("--set num.partitions=2 --set default.replication.factor=3")
    lab.kcat("-P", "-t", "fresh", stdin="hello\n", via=3)
    assert [len(each["replicas"]) for each in lab.status()["partitions"]] == [3, 3]
    assert lab.ctl("consume fresh").stdout == "hello\n"


def test_no_topic_is_made_on_demand_if_that_is_switched_off(lab):
    lab.up("--brokers 1 --set auto.create.topics.enable=false --set delete.topic.enable=false")
    assert "Unknown topic" in lab.kcat("-L", "-t", "fresh").stdout
    assert lab.status()["partitions"] == []
    lab.ctl("topic create t")
    assert "TOPIC_DELETION_DISABLED" in lab.refused("topic delete t")


def test_a_topic_grows_and_never_shrinks(cluster):
    cluster.ctl("produce ftest old --partition 2")
    assert "from 3 to 5" in cluster.ctl("topic alter ftest --partitions 5").stdout
    assert [cluster.get(f"leader:ftest-{n}") for n in range(5)] == list("12312")
    cluster.ctl("produce ftest new --partition 4 --to 2")
    assert sorted(cluster.ctl("consume ftest").stdout.split()) == ["new", "old"]
    assert "INVALID_PARTITIONS" in cluster.refused("topic alter ftest --partitions 4")
    assert "Did you mean 'ftest'" in cluster.refused("topic alter ftets --partitions 9")
    cluster.ctl("stop 3")
    assert "INVALID_REPLICATION_FACTOR" in cluster.refused("topic alter ftest --partitions 6")


def test_a_deleted_topic_leaves_nothing_to_its_namesake(cluster):
    cluster.ctl("config topic ftest min.insync.replicas=3")
    cluster.ctl("load start ftest")
    assert "load stop" in cluster.refused("topic delete ftest")
    cluster.ctl("load stop")
    assert cluster.json("topic delete ftest")["deleted"]
    assert [folders(cluster, broker) for broker in (1, 2, 3)] == [[], [], []]
    assert "ftest" not in cluster.kcat("-L").stdout
    cluster.ctl("topic create ftest")
    assert cluster.get("config:ftest:min.insync.replicas") == "1"
    cluster.ctl("produce ftest first")
    assert cluster.ctl("consume ftest").stdout == "first\n"
    audit = cluster.json("audit ftest")
    assert (audit["acked"], audit["lost"]) == (1, 0)


def test_a_deletion_waits_for_a_dead_broker_through_a_controller_failover(cluster):
    cluster.ctl("produce ftest --count 9")
    cluster.ctl("kill 3")
    assert cluster.json("topic delete ftest")["waiting_for"] == [3]
    cluster.ctl("settle")
    assert "ftest" not in cluster.kcat("-L").stdout
    assert (folders(cluster, 2), len(folders(cluster, 3))) == ([], 3)
    assert "DELETING" in cluster.ctl("status").stdout
    assert cluster.status()["partitions"] == []
    assert "TOPIC_ALREADY_EXISTS" in cluster.refused("topic create ftest")
    cluster.ctl("restart 1")
    cluster.expect("metric:TopicsToDeleteCount == 1 within 20s")
    cluster.ctl("start 3")
    wait_for(lambda: cluster.status()["deleting"] == [], "the deletion")
    cluster.ctl("topic create ftest --assignment 3:1:2")
    assert cluster.get("readable:ftest") == "0"


def test_confluent_kafka_administers(cluster):
    admin = confluent_admin(cluster)
    wait = {"operation_timeout": SECONDS_MAX}
    topic = NewTopic("t", 2, 3, config={"retention.ms": "5000000"})
    assert outcome(admin.create_topics([topic], validate_only=True)) is None
    assert outcome(admin.create_topics([topic], **wait)) is None
    assert outcome(admin.create_topics([topic])) == "TOPIC_ALREADY_EXISTS"
    assert outcome(admin.create_partitions([NewPartitions("t", 3, [[3, 2, 1]])], **wait)) is None
    assert cluster.get("replicas:t-2") == "3,2,1"

    resource = ConfigResource("topic", "t", {"segment.ms": "70000"})
    assert outcome(admin.alter_configs([resource])) is None

    def overrides():
        (future,) = admin.describe_configs([resource]).values()
        return {k: v.value for k, v in future.result(SECONDS_MAX).items() if v.source == 1}

    wait_for(lambda: overrides() == {"segment.ms": "70000"}, "the new settings to replace the old")
    assert outcome(admin.delete_topics(["t"], **wait)) is None
    assert outcome(admin.delete_topics(["t"], **wait)) == "UNKNOWN_TOPIC_OR_PART"


def test_kafka_python_administers(cluster):
    with python_client(kafka.KafkaAdminClient, cluster) as admin:
        described = admin.describe_cluster()
        assert (described["controller_id"], len(described["brokers"])) == (1, 3)
        admin.create_topics([kafka.admin.NewTopic("t", 1, 2)])
        admin.create_partitions({"t": kafka.admin.NewPartitions(4)})
        assert cluster.get("metric:GlobalPartitionCount") == "7"
        admin.delete_topics(["t"])
    wait_for(lambda: not any(folders(cluster, broker, "t") for broker in (1, 2, 3)), "the deletion")


def test_log_folders_are_described_as_they_are_on_disk(cluster):
    cluster.ctl("produce ftest --count 5 --partition 0")
    reply = raw.exchange(cluster, 2, raw.request(35, 1, struct.pack(">i", -1)))
    folder = Path(cluster.broker(2)["log_dir"])
    assert raw.string(str(folder)) in reply
    size = (folder / "ftest-0" / f"{0:020}.log").stat().st_size
    assert size > 0
    assert raw.string("ftest") + struct.pack(">iiq", 3, 0, size) in reply
