"""Connections to broker 2's port are dropped, while those that it opens still work."""

import pytest
from harness import wait_for
from witness import (
    ENDLESS_LAG,
    FTEST,
    HEALTHY,
    PATIENT,
    checked_audit,
    elections,
    events_of,
    last_event,
    leave_followers_behind,
    read,
    recover,
    told,
    told_all,
    write,
)


def assert_only_its_own_partition_suffers(lab):
    assert "REQUEST_TIMED_OUT" in lab.refused("produce ftest 9 --partition 1 --timeout 1session")
    for index in (0, 2):
        lab.ctl(f"produce ftest --count 1 --partition {index} {PATIENT}")
        assert lab.get(f"log-end:ftest-{index}@2") == "1"
    assert (lab.get("live"), lab.get("offline"), elections(lab)) == ("1,2,3", "0", [])


def assert_healing_restores_everything(lab):
    recover(lab, "ftest", 3)
    lab.ctl(f"produce ftest --count 1 --partition 1 {PATIENT}")
    assert checked_audit(lab, "ftest")["lost"] == 0


@pytest.mark.parametrize("behind, isr", [("1,3", [2]), ("3", [2, 1])], ids=["both", "one"])
def test_it_keeps_its_leadership_and_drops_the_followers_that_were_behind(cluster, behind, isr):
    leave_followers_behind(cluster, behind)
    cluster.ctl("isolate 2 --inbound")
    wait_for(lambda: told(cluster, "ftest", 1, via=1) == (2, isr), "the ISR to shrink")
    assert_only_its_own_partition_suffers(cluster)
    assert told_all(cluster, via=3) == [HEALTHY[0], (2, isr), HEALTHY[2]]
    assert (cluster.get("epoch:ftest-1"), cluster.get("under-replicated")) == ("0", "1")
    # A lag limit counts from the last fetch, which may have waited at the leader since before.
    waited = last_event(cluster, "isr-shrunk")["time_ms"] - last_event(cluster, "cut")["time_ms"]
    assert waited > 500
    assert_healing_restores_everything(cluster)


def test_the_followers_of_an_idle_partition_are_never_dropped(cluster):
    write(cluster, "100\n", "ftest", "-p", "1")
    cluster.ctl("isolate 2 --inbound")
    cluster.expect("under-replicated == 0 for 1.5lag")
    assert_only_its_own_partition_suffers(cluster)
    assert told_all(cluster, via=1) == HEALTHY
    recover(cluster, "ftest", 3)
    assert read(cluster) == [1, 2, 100]  # The write that timed out never got there.


def test_as_the_controller_it_hears_of_no_isr_change_and_no_admin_request(lab):
    lab.up("--controller 2")
    lab.ctl(FTEST)
    leave_followers_behind(lab)
    lab.ctl("isolate 2 --inbound")
    wait_for(lambda: events_of(lab, "isr-shrink-proposed"), "the leader to ask for a shrink")
    assert "REQUEST_TIMED_OUT" in lab.refused("topic create other --timeout 1session")
    assert_only_its_own_partition_suffers(lab)
    assert (told_all(lab, via=1), lab.get("hw:ftest-1"), lab.get("controller")) == (
        HEALTHY,
        "0",
        "2",
    )
    assert_healing_restores_everything(lab)


def test_killing_a_half_controller_repairs_the_cluster(lab):
    lab.up("--controller 2")
    lab.ctl(FTEST)
    lab.ctl("isolate 2 --inbound")
    lab.ctl("kill 2")
    lab.ctl("settle")
    assert (told(lab, "ftest", 1), lab.get("epoch:ftest-1")) == ((3, [3, 1]), "2")
    write(lab, "1\n", "ftest", "-p", "1")


def test_killing_it_after_the_isr_has_shrunk_takes_the_partition_offline(cluster):
    leave_followers_behind(cluster)
    cluster.ctl("isolate 2 --inbound")
    cluster.expect("isr:ftest-1 == 2 within 20lag")
    cluster.ctl("kill 2")
    cluster.ctl("settle")
    assert told(cluster, "ftest", 1) == (-1, [2])


def test_it_can_be_elected_and_never_hear_of_it(lab):
    lab.up("--controller 3", ENDLESS_LAG)
    lab.ctl(FTEST)
    lab.ctl("isolate 2 --inbound")
    lab.ctl("kill 1")
    lab.ctl("settle")
    assert told(lab, "ftest", 0, via=3) == (2, [2, 3])
    assert "REQUEST_TIMED_OUT" in lab.refused("produce ftest 9 --timeout 2session --partition 0")
    assert (lab.get("leader:ftest-0"), lab.get("leader:ftest-0@2")) == ("2", "1")
    assert "LEADER NOT TOLD" in lab.ctl("status").stdout
    lab.ctl("heal")
    write(lab, "1\n", "ftest", "-p", "0")
    assert lab.get("leader:ftest-0@2") == "2"
