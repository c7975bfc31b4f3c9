"""Three rules that Kafka has since changed. Each switch brings one back."""

import pytest
from harness import wait_for
from witness import (
    ENDLESS_LAG,
    FTEST,
    PATIENT,
    checked_audit,
    lost_values,
    read_by_kcat,
    recover,
    refused_write,
    write,
)


def test_until_2_0_a_half_broker_dropped_the_followers_of_an_idle_partition(lab):
    lab.up("--set lab.history.drop.idle.followers=true")
    lab.ctl(FTEST)
    assert "NOT KAFKA 3.9" in lab.ctl("status").stdout
    lab.ctl("isolate 2 --inbound")
    wait_for(lambda: "isrs: 2\n" in lab.kcat("-L", via=1).stdout, "the ISR to shrink")
    assert lab.kcat("-L", via=1).stdout.splitlines()[-3:] == [
        "    partition 0, leader 1, replicas: 1,2,3, isrs: 1,2,3",
        "    partition 1, leader 2, replicas: 2,3,1, isrs: 2",
        "    partition 2, leader 3, replicas: 3,1,2, isrs: 3,1,2",
    ]
    recover(lab, "ftest", 3)


def test_until_3_6_a_record_on_too_few_replicas_could_be_read(lab):
    lab.up("--set lab.history.commit.below.min.isr=true")
    lab.ctl("topic create t --assignment 2:3 --config min.insync.replicas=2")
    lab.ctl("cut 3 2")
    # It waits for broker 3, and the shrink commits it with one copy.
    line = f"produce t 1 --to 2 {PATIENT}"
    assert "NOT_ENOUGH_REPLICAS_AFTER_APPEND" in lab.refused(line)
    assert "Not enough in-sync replicas" in refused_write(lab, "2\n", "t")
    write(lab, "3\n", "t", "-X", "acks=1")
    assert read_by_kcat(lab) == [1, 3]


@pytest.mark.parametrize("switch, lost", [("true", [1]), ("false", [])])
def test_until_0_10_two_quick_failovers_lost_an_acks_all_write(lab, switch, lost):
    # A follower learns the high watermark from its next fetch, which these make a long one.
    long_fetch = "--set replica.fetch.wait.max.ms=30000 --set replica.socket.timeout.ms=60000"
    old_rule = f"--set lab.history.truncate.to.high.watermark={switch}"
    lab.up("--brokers 4", old_rule, long_fetch, ENDLESS_LAG)
    lab.ctl("topic create t --assignment 2:3:4")
    lab.ctl(f"produce t --count 1 {PATIENT}")
    assert (lab.get("log-end:t-0@4"), lab.get("hw:t-0@4")) == ("1", "0")
    lab.ctl("cut 4 3")
    lab.ctl("stop 2")
    lab.expect("leader:t-0@4 == 3 within 20s")
    lab.ctl("stop 3")
    lab.expect("leader:t-0@4 == 4 within 20s")
    assert lost_values(checked_audit(lab)) == lost


def test_until_0_10_replicas_stayed_apart_for_good_and_a_restart_keeps_them_so(lab):
    lab.up("--set lab.history.truncate.to.high.watermark=true")
    lab.ctl("topic create t --assignment 2:3 --config unclean.leader.election.enable=true")

    def write_alone_on(broker, values):
        lab.expect(f"leader:t-0@{broker} == {broker} within 20s")
        write(lab, values, "t", "-X", "batch.num.messages=1")
        lab.ctl(f"stop {broker}")

    lab.ctl("stop 3")
    write_alone_on(2, "1\n2\n3\n")
    lab.ctl("start 3")
    write_alone_on(3, "4\n")
    lab.ctl("start 2")
    lab.expect("leader:t-0@2 == 2 within 20s")
    # Broker 3 keeps its own first record, and copies older ones behind it.
    lab.ctl("start 3")
    lab.expect("hw:t-0@3 == 3 within 20s")
    lab.ctl("stop 2")
    lab.ctl("stop 3")
    lab.ctl("start 3")
    lab.expect("leader:t-0@3 == 3 within 20s")
    assert read_by_kcat(lab) == [4, 2, 3]
