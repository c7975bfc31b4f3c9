"""The audit finds loss where Kafka loses, and nowhere else. kcat reads the logs independently."""

import re

import pytest
from harness import wait_for
from witness import PATIENT, checked_audit, lost_values, read_by_kcat, recover


@pytest.fixture
def pair(lab):
    """Topic t on brokers 2 and 3, with the records 1 to 5. Broker 1 is only the controller."""
    lab.up()
    lab.ctl("topic create t --assignment 2:3")
    lab.ctl(f"produce t --count 5 {PATIENT}")
    return lab


def test_a_zombie_loses_acks_1_and_does_not_acknowledge_acks_all(pair):
    pair.ctl("isolate 2 --from registry,peers")
    pair.expect("leader:t-0 == 3 within 10session")
    assert "by broker 2" in pair.ctl(f"produce t --count 3 --acks 1 --via 2 {PATIENT}").stdout
    assert "REQUEST_TIMED_OUT" in pair.refused("produce t --count 1 --via 2 --timeout 1session")
    pair.ctl(f"produce t --count 2 {PATIENT}")

    assert lost_values(pair.json("audit t")) == [6, 7, 8]  # The zombie still has them.
    assert pair.json("replicas t-0")["diverges_at"] == 5
    picture = pair.ctl("replicas t-0").stdout
    assert re.search(r"offset 5 +epoch 0: 6 +epoch \d: 10 +<- they diverge", picture)
    assert "stale leader" in picture

    recover(pair)
    audit = checked_audit(pair)
    assert (audit["acked"], audit["failed"], audit["lost"], audit["lost_seen"]) == (10, 1, 3, 0)
    assert read_by_kcat(pair) == [1, 2, 3, 4, 5, 10, 11]
    text = pair.ctl("audit t").stdout
    assert "t-0 lost 3 records: 6-8." in text
    assert "Broker 2 acknowledged them with acks=1, at offsets 5-7." in text
    assert "6-8" in pair.refused("expect lost:t == 0")


def test_an_unclean_election_loses_what_a_reader_had_seen(pair):
    pair.ctl("stop 3")
    pair.ctl(f"produce t --count 2 {PATIENT}")
    assert len(pair.ctl(f"consume t {PATIENT}").stdout.split()) == 7
    pair.ctl(f"produce t --count 1 {PATIENT}")
    pair.ctl("kill 2")
    pair.ctl("start 3")
    pair.ctl("settle")

    audit = pair.json("audit t")
    assert (audit["unavailable"], audit["lost"]) == (8, 0)
    facts = ["lost", "duplicated", "unavailable", "readable", "acked"]
    assert [pair.get(f"{fact}:t") for fact in facts] == ["unknown", "unknown", "8", "0", "8"]
    assert "t-0 cannot be read" in pair.refused("expect lost:t == 0")

    pair.ctl("elect unclean t-0")
    recover(pair)
    audit = checked_audit(pair)
    assert [(r["value"], r["seen"]) for r in audit["lost_records"]] == [
        ("6", True),
        ("7", True),
        ("8", False),
    ]
    assert "A reader had seen 2 of them." in pair.ctl("audit t").stdout


def test_a_wiped_last_isr_member_loses_everything(pair):
    pair.ctl("stop 3")
    pair.ctl("kill 2")
    pair.ctl("wipe 2")
    recover(pair)
    assert lost_values(checked_audit(pair)) == [1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("fault", "flush", "lost"),
    [("powercut", 1000, [1, 2, 3]), ("powercut", 1, []), ("kill", 1000, [])],
)
def test_the_last_isr_member_loses_in_a_power_cut_what_it_had_not_flushed(lab, fault, flush, lost):
    lab.up()
    lab.ctl(f"topic create t --assignment 2:3 --config flush.messages={flush}")
    lab.ctl("stop 3")
    lab.ctl(f"produce t --count 3 {PATIENT}")
    lab.ctl(f"{fault} 2")
    recover(lab)
    assert lost_values(checked_audit(lab)) == lost


def test_acks_0_to_a_follower_is_lost_without_a_word(pair):
    pair.ctl("produce t --count 1 --acks 0 --to 3")
    pair.ctl("produce t --count 1 --acks 0")
    pair.expect("readable:t == 6 within 10session")
    assert lost_values(checked_audit(pair)) == [6]


def test_a_record_past_the_high_watermark_is_not_lost(pair):
    pair.ctl("config topic t min.insync.replicas=2")
    pair.ctl("stop 3")
    pair.ctl(f"produce t --count 2 --acks 1 {PATIENT}")
    audit = pair.json("audit t")
    assert (audit["lost"], audit["uncommitted"], audit["readable"]) == (0, 2, 5)
    assert read_by_kcat(pair) == [1, 2, 3, 4, 5]
    recover(pair)
    assert checked_audit(pair)["readable"] == 7


def test_a_lost_reply_makes_a_duplicate_or_a_write_that_failed_and_is_there(pair):
    pair.ctl("trap 2 Produce hangup --after")
    assert "NETWORK_EXCEPTION" in pair.ctl(f"produce t --count 1 {PATIENT}").stderr
    pair.ctl("trap 2 Produce hangup --after")
    pair.refused(f"produce t --count 1 --retries 0 {PATIENT}")
    audit = checked_audit(pair)
    assert [record["value"] for record in audit["duplicated_records"]] == ["6"]
    assert [record["value"] for record in audit["unacked_present_records"]] == ["7"]
    assert read_by_kcat(pair) == [1, 2, 3, 4, 5, 6, 6, 7]


ONE_FAULT = [
    "kill 2",
    "kill controller",
    "stop 2",
    "pause 2",
    "powercut 2",
    "isolate 2",
    "isolate 2 --from registry",
    "isolate 2 --from peers",
    "isolate 2 --inbound",
    "isolate 2 --outbound",
    "cut 2 3",
    "disk 2 full",
    "trap 2 Produce kill --after",
    "outage",
]


@pytest.mark.parametrize("fault", ONE_FAULT)
def test_no_one_fault_loses_a_write_with_acks_all_and_min_isr_2(lab, fault):
    lab.up()
    lab.ctl("topic create t --assignment 1:2:3,2:3:1,3:1:2 --config min.insync.replicas=2")
    lab.ctl("load start t --rate 300")
    lab.ctl(fault)
    # Audits all through the failover, with the load running, must not cry wolf either.
    until = lab.status()["time_ms"] + 1700
    while lab.status()["time_ms"] < until:
        assert lab.json("audit t")["lost"] == 0
    lab.ctl("heal")
    lab.ctl("load stop")
    recover(lab, partitions=3)
    audit = checked_audit(lab)
    assert audit["lost"] == 0 and audit["acked"] > 0


def test_the_gap_after_a_kill_lasts_until_the_election(pair):
    pair.ctl("load start t")
    pair.ctl("kill 2")
    killed = pair.status()["time_ms"]
    pair.expect("leader:t-0 == 3 within 10session")
    pair.expect(f"acked:t above {int(pair.get('acked:t')) + 10} within 20session")
    pair.ctl("load stop")
    elected = next(
        event["time_ms"]
        for event in pair.events("--partition", "t-0")
        if event["kind"] == "leader-elected" and event["time_ms"] > killed - 1
    )
    gap = max(pair.json("audit t")["gaps"], key=lambda gap: gap["length_ms"])
    assert gap["start_ms"] < elected < gap["start_ms"] + gap["length_ms"]
    assert not gap["ongoing"]
    assert "Gaps in availability" in pair.ctl("audit t").stdout


def test_replicas_reads_dead_brokers_and_torn_tails(pair):
    wait_for(lambda: pair.json("replicas t-0")["identical"], "identical replicas")
    pair.ctl("stop 3")
    pair.ctl(f"produce t --count 20 {PATIENT}")
    pair.ctl("kill 1 2")
    segment = f"{pair.broker(2)['log_dir']}/t-0/{0:020}.log"
    with open(segment, "ab") as log:
        log.write(b"\0" * 30)
    report = pair.json("replicas t-0")
    assert (report["identical"], report["diverges_at"]) == (False, None)
    assert [(each["log_end"], each["torn_bytes"]) for each in report["replicas"]] == [
        (25, 30),
        (5, 0),
    ]
    assert [each["start_offset"] for each in report["replicas"][0]["epochs"]] == [0, 5]
    assert "Broker 3 lacks the last 20 records." in pair.ctl("replicas t-0").stdout
