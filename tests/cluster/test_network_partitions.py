"""Links between brokers, and to the registry, are cut or slow. Clients still reach everyone."""

import pytest
from harness import wait_for
from witness import (
    FTEST,
    HEALTHY,
    PATIENT,
    await_more_writes,
    checked_audit,
    elections,
    events_of,
    last_event,
    numbers,
    read_by_kcat,
    recover,
    refused_write,
    told,
    told_all,
    write,
)


@pytest.mark.parametrize("fault", ["isolate 2 --from registry", "split 2 1,3"])
def test_a_leader_without_the_registry_is_replaced_and_never_steps_down(cluster, fault):
    write(cluster, numbers(1, 5), "ftest", "-p", "1")
    cluster.ctl(fault)
    cluster.ctl("settle")
    assert told(cluster, "ftest", 1, via=1) == (3, [3, 1])
    assert told_all(cluster, via=2) == HEALTHY
    views = cluster.status()["partitions"][1]["views"]
    assert {view["broker"] for view in views if view["role"] == "leader"} == {2, 3}

    cluster.ctl(f"produce ftest 6 7 --partition 1 --acks 1 --to 2 {PATIENT}")
    line = "produce ftest 8 --partition 1 --to 2 --timeout 2lag"  # Time enough to ask for a shrink.
    assert "REQUEST_TIMED_OUT" in cluster.refused(line)
    write(cluster, "9\n", "ftest", "-p", "1", via=1)

    recover(cluster, "ftest", 3)
    cut = last_event(cluster, "log-truncated")
    assert (cut["actor"], cut["facts"]) == ("broker-2", {"from": 8, "to": 5, "committed": 0})
    assert read_by_kcat(cluster, "ftest") == [1, 2, 3, 4, 5, 9]
    assert (told(cluster, "ftest", 1, via=2), cluster.get("restarts:2")) == ((3, [3, 1, 2]), "0")


def test_a_leader_cut_from_its_peers_can_neither_be_replaced_nor_shrink_its_isr(cluster):
    cluster.ctl("isolate 2 --from peers")
    cluster.ctl(f"produce ftest --count 1 --partition 1 --acks 1 {PATIENT}")
    wait_for(lambda: events_of(cluster, "isr-shrink-proposed"), "the leader to ask for a shrink")
    line = "produce ftest --count 1 --partition 1 --to 2 --timeout 1session"
    assert "REQUEST_TIMED_OUT" in cluster.refused(line)
    assert told(cluster, "ftest", 1, via=1) == HEALTHY[1]
    recover(cluster, "ftest", 3)
    audit = checked_audit(cluster, "ftest")
    assert (audit["lost"], audit["unacked_present"], elections(cluster)) == (0, 1, [])


def test_a_controller_cut_from_its_peers_shrinks_its_own_isr_and_writes_alone(cluster):
    cluster.ctl("isolate 1 --from peers")
    write(cluster, "1\n", "ftest", "-p", "0", via=1)
    assert told(cluster, "ftest", 0, via=1) == (1, [1])
    assert told(cluster, "ftest", 0, via=2) == HEALTHY[0]
    recover(cluster, "ftest", 3)
    assert (read_by_kcat(cluster, "ftest"), elections(cluster)) == ([1], [])


def test_a_slow_follower_slows_acks_all_until_it_falls_out_of_the_isr(lab):
    lab.up("--set replica.socket.timeout.ms=10000")
    lab.ctl("topic create t --assignment 2:3:1")
    lab.ctl("slow 3 200ms")
    began = lab.status()["time_ms"]
    write(lab, "0\n", "t")
    assert lab.status()["time_ms"] - began >= 200
    assert events_of(lab, "isr-shrunk") == []

    lab.ctl(f"load start t {PATIENT}")
    lab.ctl("slow 3 5s")
    wait_for(lambda: told(lab, "t", 0, via=1) == (2, [2, 1]), "the ISR to shrink")
    await_more_writes(lab, "t")
    assert lab.get("under-replicated") == "1"
    lab.ctl("heal")
    wait_for(lambda: told(lab, "t", 0, via=1) == (2, [2, 1, 3]), "the follower to catch up")
    assert (lab.get("lost:t"), elections(lab)) == ("0", [])


def test_in_a_registry_outage_data_flows_and_a_new_topic_waits(cluster):
    sessions = [each["id"] for each in cluster.json("registry sessions")]
    cluster.ctl("outage")
    creation = cluster.spawn(cluster.command(f"topic create late {PATIENT}"))
    cluster.expect("live == 1,2,3 for 2session")
    write(cluster, numbers(1, 100))
    assert sorted(read_by_kcat(cluster, "ftest")) == list(range(1, 101))
    assert creation.poll() is None and "late" not in cluster.kcat("-L").stdout

    cluster.ctl("heal")
    assert creation.wait(20) == 0
    write(cluster, "1\n", "late")
    assert [each["id"] for each in cluster.json("registry sessions")] == sessions
    assert (elections(cluster), cluster.get("controller-epoch")) == ([], "1")


def test_in_a_registry_outage_nobody_is_elected_and_no_isr_shrinks(lab):
    lab.up()
    lab.ctl(FTEST)
    lab.ctl("outage")
    lab.ctl("kill 2")
    assert "timed out" in refused_write(lab, "1\n", "ftest", "-p", "0")
    wait_for(lambda: events_of(lab, "isr-shrink-proposed"), "the leader to ask for a shrink")
    assert (told_all(lab), lab.get("hw:ftest-0")) == (HEALTHY, "0")
    lab.ctl("heal")
    lab.ctl("settle")
    assert told_all(lab) == [(1, [1, 3]), (3, [3, 1]), (3, [3, 1])]
