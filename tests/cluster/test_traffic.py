"""produce, consume and load, with kcat as the witness."""

import json
import os
import signal
import subprocess

import pytest
from harness import process_state, wait_for

PATIENT = "--timeout 30session"


def values(lab, *words):
    return lab.kcat("-C", "-t", "ftest", "-e", "-q", *words).stdout.splitlines()


def test_produce_writes_values_numbers_and_lines(cluster):
    done = cluster.ctl(f"produce ftest a b --partition 1 {PATIENT}")
    assert done.stdout == (
        "ftest-1: 2 records acknowledged by broker 2 with acks=all, at offsets 0-1.\n"
    )
    for words in ["--count 2", "--count 2", "x y --count 3"]:
        cluster.ctl(f"produce ftest {words} --partition 1 {PATIENT}")
    cluster.ctl(f"produce ftest --partition 1 {PATIENT}", stdin="\ufeffone\r\n\r\n two \nthree")
    assert values(cluster) == [*"ab1234xyx", "one", " two ", "three"]
    audit = cluster.json("audit ftest")
    assert (audit["acked"], audit["duplicated"]) == (12, 0)


def test_records_go_round_the_partitions_unless_a_key_picks_one_as_in_kcat(cluster):
    report = cluster.json(f"produce ftest --count 30000 {PATIENT}")
    assert [each["acked"] for each in report["partitions"]] == [10000] * 3
    for key in "abcd":
        cluster.ctl(f"produce ftest ours --key {key} {PATIENT}")
    cluster.kcat("-P", "-t", "ftest", "-K:", stdin="".join(f"{key}:theirs\n" for key in "abcd"))
    placed = values(cluster, "-o", "10000", "-f", "%k %p\n")
    assert len(placed) == 8 and len(set(placed)) == 4


def test_a_mistyped_topic_gets_a_suggestion_and_is_not_created(cluster):
    for line in ["produce ftset x", "consume ftset", "load start ftset", "audit ftset"]:
        assert "Did you mean 'ftest'?" in cluster.refused(line)
    assert "UNKNOWN_TOPIC_OR_PARTITION" in cluster.refused("produce ftest x --partition 3")
    assert cluster.json("topic list") == ["ftest"]


@pytest.mark.parametrize(
    "line",
    [
        "produce t x --idempotence on --acks 1",
        "produce t x --to 1 --via 2",
        "produce t x y --count 1",
        "consume t --group g --partition 0",
        "load start t --rate 0",
    ],
)
def test_options_that_contradict_each_other_are_bad_usage(lab, line):
    lab.refused(line, status=2)


def test_a_failed_produce_names_the_error_that_the_client_retried(cluster):
    cluster.ctl("config topic ftest min.insync.replicas=3")
    cluster.ctl("stop 3")
    message = cluster.refused("produce ftest x --partition 1 --timeout 2session")
    assert "NOT_ENOUGH_REPLICAS at broker 2 for ftest-1" in message
    assert "REQUEST_TIMED_OUT" in message
    message = cluster.refused(f"produce ftest x --partition 1 --retries 0 {PATIENT}")
    assert "NOT_ENOUGH_REPLICAS" in message and "REQUEST_TIMED_OUT" not in message
    assert cluster.json("audit ftest")["failures"] == {"NOT_ENOUGH_REPLICAS": 2}
    assert values(cluster, "-p", "1") == []


def test_writes_to_a_half_broker_time_out_while_the_others_succeed(cluster):
    cluster.ctl("isolate 2 --inbound")
    result = cluster.ctl("--json produce ftest --count 6", status=1)
    assert [each["acked"] for each in json.loads(result.stdout)["partitions"]] == [2, 0, 2]
    assert "REQUEST_TIMED_OUT at broker 2 for ftest-1: no answer" in result.stderr
    result = cluster.ctl("consume ftest", status=1)
    assert len(result.stdout.split()) == 4 and "the end of ftest-1" in result.stderr


def test_produce_says_when_there_is_no_leader_or_no_bootstrap_broker(cluster):
    cluster.ctl("topic create t --assignment 3")
    cluster.ctl("kill 3")
    cluster.ctl("settle")
    assert "LEADER_NOT_AVAILABLE" in cluster.refused("produce t x --timeout 1session")
    message = cluster.refused("produce ftest x --via 3 --timeout 1session")
    assert "NETWORK_EXCEPTION at broker 3: connection refused" in message


def test_produce_rides_out_a_failover(cluster):
    cluster.ctl("kill 2")
    assert "by broker 3" in cluster.ctl(f"produce ftest x --partition 1 {PATIENT}").stdout
    assert values(cluster, "-p", "1") == ["x"]


def test_to_sends_one_request_to_that_very_broker(cluster):
    assert "NOT_LEADER_OR_FOLLOWER at broker 3" in cluster.refused("produce ftest no --to 3")
    assert "at offsets 0-1" in cluster.ctl("produce ftest a b --to 1 --key k --partition 0").stdout
    assert values(cluster, "-f", "%k %s %h\n") == ["k a brokerlab.id=2:0", "k b brokerlab.id=2:1"]


def test_a_record_that_is_too_large_fails_alone(cluster):
    result = cluster.ctl(f"produce ftest {PATIENT}", stdin="x" * 2_000_000 + "\nok\n", status=1)
    assert "MESSAGE_TOO_LARGE" in result.stderr
    assert values(cluster) == ["ok"]


def test_ctrl_c_ends_a_produce_that_waits(cluster):
    cluster.ctl("isolate 2 --inbound")
    produce = cluster.spawn(cluster.command("produce ftest x --partition 1 --timeout 1h"))
    assert "Waiting for ftest-1" in produce.stderr.readline()
    produce.send_signal(signal.SIGINT)
    assert produce.wait(20) == 130
    assert cluster.get("failed:ftest") == "1"


def test_consume_prints_what_kcat_wrote_and_keeps_it_text(cluster):
    assert cluster.ctl(f"consume ftest {PATIENT}").stdout == ""
    cluster.kcat("-P", "-t", "ftest", "-p", "0", "-z", "gzip", stdin="a\n\x1b[2Jb\n")
    cluster.kcat("-P", "-t", "ftest", "-p", "2", "-k", "key", stdin="c\n")
    lines = cluster.ctl(f"consume ftest {PATIENT}").stdout.splitlines()
    assert sorted(lines) == ["\\x1b[2Jb", "a", "c"]
    record = cluster.json(f"consume ftest --partition 2 {PATIENT}")
    assert [record[name] for name in ("partition", "offset", "key", "value")] == [2, 0, "key", "c"]


def test_consume_follows_across_a_failover_until_ctrl_c(cluster):
    reader = cluster.spawn(cluster.command("consume ftest --follow"))
    cluster.ctl(f"produce ftest before --partition 1 {PATIENT}")
    assert reader.stdout.readline() == "before\n"
    cluster.ctl("kill 2")
    cluster.ctl(f"produce ftest after --partition 1 {PATIENT}")
    assert reader.stdout.readline() == "after\n"
    reader.send_signal(signal.SIGINT)
    assert reader.wait(20) == 0


def more_acks(lab, count=30):
    lab.expect(f"acked:ftest above {int(lab.get('acked:ftest')) + count} within 50session")


def test_a_load_writes_each_number_once_and_reads_it(cluster):
    cluster.ctl("load start ftest --rate 500")
    assert "already running" in cluster.refused("load start ftest")
    more_acks(cluster, 100)
    assert "ftest, 500/s, acks=all" in cluster.ctl("status").stdout
    (load,) = cluster.json("load stop")["loads"]
    assert load["sent"] == load["acked"] == load["read"]
    assert sorted(map(int, values(cluster))) == list(range(1, load["sent"] + 1))
    assert cluster.json("load stop") == {"loads": []}


def test_a_load_rides_out_a_total_outage(cluster):
    cluster.ctl("load start ftest --timeout 1session")
    cluster.ctl("kill all")
    cluster.expect("failed:ftest above 0 within 50session")
    assert any(gap["ongoing"] for gap in cluster.json("audit ftest")["gaps"])
    cluster.ctl("start all")
    more_acks(cluster)
    cluster.ctl("settle")
    cluster.ctl("load stop")
    audit = cluster.json("audit ftest")
    assert audit["lost"] == 0 and audit["sent"] == audit["acked"] + audit["failed"]
    assert {gap["partition"] for gap in audit["gaps"] if gap["failed"]} == {0, 1, 2}


def test_down_ends_a_load_and_a_killed_load_leaves_a_sound_ledger(cluster):
    pid = cluster.json("load start ftest --rate 5000")["pid"]
    more_acks(cluster, 500)
    os.kill(pid, signal.SIGKILL)
    wait_for(lambda: process_state(pid) is None, "the load to die")
    pid = cluster.json("load start ftest")["pid"]
    cluster.ctl("down")
    assert process_state(pid) is None
    cluster.up()
    cluster.ctl("settle")
    audit = cluster.json("audit ftest")
    assert audit["acked"] > 500 and (audit["lost"], audit["pending"]) == (0, 0)


def test_our_clients_connect_from_an_address_of_their_own(cluster):
    pid = cluster.json("load start ftest")["pid"]
    sockets = subprocess.check_output(["ss", "-Htnp"], text=True).splitlines()
    sources = {line.split()[3].split(":")[0] for line in sockets if f"pid={pid}," in line}
    assert sources == {"127.0.0.2"}


def test_producers_at_the_same_time_each_keep_their_own_ledger(cluster):
    line = f"produce ftest same --count 500 {PATIENT}"
    producers = [cluster.spawn(cluster.command(line)) for _ in range(6)]
    assert [producer.wait(60) for producer in producers] == [0] * 6
    audit = cluster.json("audit ftest")
    assert (audit["acked"], audit["lost"], audit["duplicated"]) == (3000, 0, 0)
    assert values(cluster) == ["same"] * 3000
