"""Kafka's own command-line tools, of each release."""

import json
import re
from functools import partial

import pytest
from drivers import KAFKA_RELEASES, KRAFT_UP, UP, bootstrap, tool
from harness import wait_for
from witness import FTEST, numbers, read


@pytest.fixture(params=KAFKA_RELEASES)
def kafka(request, lab):
    is_kraft = request.param == "kraft"
    lab.up(KRAFT_UP if is_kraft else UP)
    lab.ctl(FTEST)
    return partial(tool, lab, KAFKA_RELEASES[-1] if is_kraft else request.param)


def also_with_kraft(test):
    """For tools whose requests a broker forwards to the controller in KRaft mode."""
    return pytest.mark.parametrize("kafka", [*KAFKA_RELEASES, "kraft"], indirect=True)(test)


def json_file(lab, document):
    path = lab.folder.parent / "order.json"
    path.write_text(json.dumps({"version": 1} | document))
    return path


@also_with_kraft
def test_topics_and_configs(lab, kafka):
    create = "--create --topic t --replica-assignment 1:2,2:3 --config min.insync.replicas=2"
    assert "Created topic t." in kafka("topics", *create.split())
    kafka("topics", "--alter", "--topic", "t", "--partitions", 3)
    lab.ctl("stop 2")
    described = kafka("topics", "--describe", "--topic", "t")
    assert "PartitionCount: 3" in described and "min.insync.replicas=2" in described
    assert "Partition: 1\tLeader: 3\tReplicas: 2,3\tIsr: 3" in described
    assert "Topic: t\tPartition: 0" in kafka("topics", "--describe", "--under-min-isr-partitions")
    lab.ctl("start 2")

    kafka("configs", "--alter", "--topic", "t", "--add-config", "retention.ms=1234567")
    lab.expect("config:t:retention.ms == 1234567 within 20s")
    assert "retention.ms=1234567" in kafka("configs", "--describe", "--topic", "t")
    kafka("configs", "--alter", "--broker-defaults", "--add-config", "min.insync.replicas=3")
    lab.expect("config:ftest:min.insync.replicas == 3 within 20s")
    assert "broker.id=1" in kafka("configs", "--describe", "--broker", 1, "--all")

    kafka("topics", "--delete", "--topic", "t")
    assert kafka("topics", "--list").split() == ["ftest"]


@also_with_kraft
def test_reassignment_and_elections(lab, kafka):
    lab.ctl("produce ftest --count 30")
    lab.ctl("start 4")
    plan = json_file(lab, {"partitions": [{"topic": "ftest", "partition": 0, "replicas": [4, 2]}]})
    move = partial(kafka, "reassign-partitions", "--reassignment-json-file", plan)
    assert "Successfully started" in move("--execute", "--throttle", 1_000_000)
    lab.expect("replicas:ftest-0 == 4,2 within 60s")
    assert "ftest-0 is completed" in move("--verify")
    assert "No partition reassignments" in kafka("reassign-partitions", "--list")

    lab.ctl("restart 3")
    lab.expect("under-replicated == 0 within 60s")
    assert lab.get("leader:ftest-2") == "1"
    elected = kafka("leader-election", "--election-type", "preferred", "--all-topic-partitions")
    assert "Successfully completed" in elected and "ftest-2" in elected
    assert lab.get("leader:ftest-2") == "3"
    assert read(lab) == list(range(1, 31))


def test_the_console_clients_and_consumer_groups(lab, kafka):
    lab.ctl("topic create t")
    kafka("console-producer", "--topic", "t", stdin=numbers(1, 50))
    consume = ["--topic", "t", "--group", "g", "--from-beginning", "--max-messages", 50]
    values = [line for line in kafka("console-consumer", *consume).split("\n") if line.isdigit()]
    assert sorted(map(int, values)) == list(range(1, 51))
    assert kafka("consumer-groups", "--list").split() == ["g"]

    lab.ctl("produce t --count 7")
    rows = [
        row.split() for row in kafka("consumer-groups", "--describe", "--group", "g").split("\n")
    ]
    assert sum(int(row[5]) for row in rows if row[:2] == ["g", "t"]) == 7
    reset = ["--reset-offsets", "--to-earliest", "--topic", "t", "--execute"]
    kafka("consumer-groups", "--group", "g", *reset)
    assert lab.get("lag:g") == "57"
    assert "successful" in kafka("consumer-groups", "--delete", "--group", "g")
    assert lab.get("members:g") == "none"


def test_looking_at_brokers_and_logs(lab, kafka):
    lab.kcat("-P", "-t", "ftest", "-p", 0, "-z", "lz4", stdin=numbers(1001, 1100))
    versions = kafka("broker-api-versions")
    assert len(re.findall(r"\(id: \d", versions)) == 3 and "Fetch(1): 4 to 12" in versions
    assert "ftest:0:100" in kafka("get-offsets", "--topic", "ftest")

    folders = json.loads(kafka("log-dirs", "--describe").strip().split("\n")[-1])["brokers"]
    [segment] = (lab.folder / "broker-2/data/ftest-0").glob("*.log")
    sizes = [
        partition["size"]
        for broker in folders
        for partition in broker["logDirs"][0]["partitions"]
        if partition["partition"] == "ftest-0"
    ]
    assert sizes == [segment.stat().st_size] * 3

    dump = kafka("dump-log", "--files", segment, "--print-data-log")
    assert "isvalid: true" in dump and "isvalid: false" not in dump
    assert re.findall(r"payload: (\d+)", dump) == numbers(1001, 1100).split()

    order = json_file(lab, {"partitions": [{"topic": "ftest", "partition": 0, "offset": 40}]})
    assert "low_watermark: 40" in kafka("delete-records", "--offset-json-file", order)
    assert read(lab) == list(range(1041, 1101))


def test_dump_log_decodes_the_offsets_topic(lab, kafka):
    lab.ctl("produce ftest a b c --partition 1")
    lab.ctl("consume ftest --group billing")
    segments = (lab.folder / "broker-1/data").glob("__consumer_offsets-*/*.log")
    [segment] = wait_for(lambda: [each for each in segments if each.stat().st_size], "a commit")
    dump = kafka("dump-log", "--files", segment, "--offsets-decoder")
    assert "billing" in dump and re.search(r'offset"?[=:]3\b', dump), dump


def test_the_perf_tools(lab, kafka):
    amount = ["--num-records", 5000, "--record-size", 100, "--throughput", -1]
    settings = ["--producer-props", f"bootstrap.servers={bootstrap(lab)}", "acks=all"]
    assert "5000 records sent" in kafka(
        "producer-perf-test", "--topic", "ftest", *amount, *settings
    )
    assert lab.get("readable:ftest") == "5000"
    report = kafka("consumer-perf-test", "--topic", "ftest", "--messages", 5000, "--timeout", 60000)
    assert report.strip().split("\n")[-1].split(", ")[4] == "5000"
