"""The tools of Kafka 4 that only a KRaft cluster answers."""

import json
import re
from functools import partial

import pytest
from drivers import CLIENTS, KAFKA_RELEASES, KRAFT_UP, tool
from harness import BIN, run
from test_brokerd import kcat
from test_brokerd_kraft import Nodes

RELEASE = KAFKA_RELEASES[-1]


@pytest.fixture
def kafka(lab):
    return partial(tool, lab, RELEASE)


def rows_of(table):
    heading, *rows = (line.split() for line in table.strip().split("\n"))
    return [dict(zip(heading, row, strict=False)) for row in rows]


def test_the_quorum_and_the_features(lab, kafka):
    lab.up(KRAFT_UP)
    lab.ctl("stop controller")
    lab.ctl("settle")
    quorum = lab.json("quorum")
    status = dict(re.findall(r"(\w+): +(.*)", kafka("metadata-quorum", "describe", "--status")))
    assert status["ClusterId"] == quorum["cluster_id"]
    assert (status["LeaderId"], status["LeaderEpoch"]) == (
        f"{quorum['leader']}",
        f"{quorum['epoch']}",
    )
    assert [voter["id"] for voter in json.loads(status["CurrentVoters"])] == [101, 102, 103]
    assert sorted(node["id"] for node in json.loads(status["CurrentObservers"])) == [1, 2, 3]

    # A tool finds the active controller from any other.
    standby = next(x for x in lab.status()["controllers"] if x["role"] == "follower")
    direct = ["--bootstrap-controller", standby["address"]]
    rows = rows_of(kafka("metadata-quorum", *direct, "describe", "--replication"))
    roles = {int(row["NodeId"]): row["Status"] for row in rows}
    assert roles[quorum["leader"]] == "Leader" and roles[1] == "Observer"
    assert [int(row["Lag"]) > 0 for row in rows if row["NodeId"] == "101"] == [True]
    described = kafka("configs", *direct, "--describe", "--broker", standby["id"], "--all")
    assert "broker.session.timeout.ms=3000" in described

    features = kafka("features", "describe")
    assert re.search(r"metadata.version\s.*FinalizedVersionLevel: 4.4-IV2", features)
    assert re.search(r"eligible.leader.replicas.version\s.*FinalizedVersionLevel: 1", features)


def test_eligible_replicas_fenced_brokers_and_the_metadata_log(lab, kafka):
    lab.up(KRAFT_UP, "--brokers 4 --set metadata.log.max.record.bytes.between.snapshots=500")
    lab.ctl("topic create t --assignment 1:2:3 --config min.insync.replicas=2")
    for broker in 1, 2, 3:
        lab.ctl(f"stop {broker}")
    described = kafka("topics", "--describe", "--topic", "t")
    assert "Leader: none\tReplicas: 1,2,3\tIsr: \tElr: 2,3\tLastKnownElr: 3" in described

    assert lab.json("quorum")["cluster_id"] in kafka("cluster", "cluster-id")
    assert "no longer registered" in kafka("cluster", "unregister", "--id", 1)
    lab.expect("fenced == 2,3 within 20s")
    listed = rows_of(kafka("cluster", "list-endpoints", "--include-fenced-brokers"))
    assert {row["ID"]: row["STATE"] for row in listed} == {
        "2": "fenced",
        "3": "fenced",
        "4": "unfenced",
    }

    folder = lab.folder / "broker-2/data/__cluster_metadata-0"
    decode = partial(kafka, "dump-log", "--cluster-metadata-decoder", "--files")
    log = decode(",".join(map(str, folder.glob("*.log"))))
    assert "Error at" not in log and "isvalid: false" not in log
    assert '"type":"TOPIC_RECORD"' in log and '"eligibleLeaderReplicas":[2]' in log
    snapshot = decode(max(folder.glob("*.checkpoint")))
    assert "Error at" not in snapshot and "SnapshotFooter" in snapshot
    assert '"type":"REGISTER_BROKER_RECORD"' in snapshot


@pytest.mark.parametrize("quorum", ["static", "standalone"])
def test_a_node_runs_in_a_folder_that_kafka_has_formatted(lab, tmp_path, quorum):
    nodes = Nodes(lab, tmp_path, {1: "broker,controller"})
    path, words = nodes.file(1), ["--cluster-id", "MkU3OEVBNTcwNTJENDM2Qk"]
    if quorum == "standalone":  # As in Kafka's own quick start.
        path.write_text(path.read_text().replace("voters=1@", "bootstrap.servers="))
        words.append("--standalone")
    run([CLIENTS / f"kafka-{RELEASE}/bin/kafka-storage.sh", "format", "--config", path, *words])
    for value in "first", "second":
        nodes.processes[1] = lab.spawn([BIN / "brokerd", path])
        nodes.await_brokers(1)
        kcat(nodes.ports[1], "-P", "-t", "t", stdin=value)
        read = kcat(nodes.ports[1], "-C", "-t", "t", "-e", "-q")
        nodes.stop(1)
    assert read.split() == ["first", "second"]
