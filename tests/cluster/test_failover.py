"""Three brokers fail over, with kcat as the witness."""

import itertools
import json

import pytest
from harness import wait_for
from witness import last_event, numbers, read, told, write


def test_the_session_that_the_readme_shows(cluster):
    write(cluster, numbers(1, 1000))
    cluster.ctl("kill leader:ftest-1")
    cluster.expect("leader:ftest-1 == 3 within 5session")
    cluster.ctl("settle")
    assert "partition 1, leader 3, replicas: 2,3,1, isrs: 3,1" in cluster.kcat("-L").stdout
    assert read(cluster) == list(range(1, 1001))


@pytest.mark.parametrize("order", itertools.permutations([1, 2, 3]), ids=str)
def test_killed_in_any_order_the_partition_waits_for_the_last_to_die(lab, order):
    lab.up()
    lab.ctl("topic create t --assignment 1:2:3")
    write(lab, numbers(1, 100), "t")
    alive = [1, 2, 3]
    for turn, victim in enumerate(order[:2], start=1):
        lab.ctl(f"kill {victim}")
        alive.remove(victim)
        lab.ctl("settle")
        assert told(lab, "t", 0) == (alive[0], alive)
        write(lab, numbers(turn * 100 + 1, turn * 100 + 100), "t")
    last = order[2]
    lab.ctl(f"kill {last}")

    lab.ctl(f"start {order[0]} {order[1]}")
    lab.ctl("settle")
    assert told(lab, "t", 0) == (-1, [last])

    lab.ctl(f"start {last}")
    lab.ctl("settle")
    leader, isr = told(lab, "t", 0)
    assert (leader, isr[0], sorted(isr)) == (last, last, [1, 2, 3])
    assert read(lab, "t") == list(range(1, 301))
    assert [lab.get(f"log-end:t-0@{broker}") for broker in order] == ["300"] * 3


def test_a_killed_controller_is_replaced(cluster):
    write(cluster, numbers(1, 100))
    cluster.ctl("kill controller")
    cluster.ctl("settle")
    controller = cluster.status()["controller"]
    assert controller["id"] in (2, 3) and controller["epoch"] == 2
    assert json.loads(cluster.kcat("-L", "-J").stdout)["controllerid"] == controller["id"]
    assert told(cluster, "ftest", 0) == (2, [2, 3])
    write(cluster, numbers(101, 200), "ftest", "-p", "0")
    assert read(cluster) == list(range(1, 201))


def test_stop_hands_over_at_once_and_kill_leaves_it_to_the_session(lab):
    lab.up("--set zookeeper.session.timeout.ms=3000")
    lab.ctl("topic create t --assignment 2:3:1")
    lab.ctl("stop 2")
    assert (lab.get("leader:t-0"), lab.get("live")) == ("3", "1,3")
    wait_for(lambda: told(lab, "t", 0) == (3, [3, 1]), "kcat to hear of the new leader")
    assert "session-expired" not in [event["kind"] for event in lab.events()]

    lab.ctl("kill 3")
    wait_for(lambda: told(lab, "t", 0) == (1, [1]), "kcat to hear of the last leader")
    kill, expiry = last_event(lab, "kill"), last_event(lab, "session-expired")
    assert expiry["cause"] == kill["id"]
    # The last heartbeat came before the kill, by a third of a session or so.
    assert 1000 < expiry["time_ms"] - kill["time_ms"]
    changes = [e for e in lab.events("--partition", "t-0") if e["time_ms"] > kill["time_ms"]]
    assert changes and all(event["time_ms"] >= expiry["time_ms"] for event in changes)


def test_a_restart_inside_the_session_waits_for_it_or_meets_node_exists(lab):
    lab.up("--set zookeeper.session.timeout.ms=4000")
    lab.ctl("topic create t --assignment 2:3:1")
    write(lab, numbers(1, 100), "t")
    lab.ctl("kill 2")
    assert "NodeExists" in lab.refused("start 2 --now")
    broker = lab.broker(2)
    assert (broker["process"], broker["registered"]) == ("stopped", True)

    assert "old session to end" in lab.ctl("start 2").stderr
    assert last_event(lab, "start")["time_ms"] >= last_event(lab, "session-expired")["time_ms"]
    lab.ctl("settle")
    assert told(lab, "t", 0, via=2) == (3, [3, 1, 2])
    assert read(lab, "t") == list(range(1, 101))


def test_down_and_up_bring_back_the_same_brokers_and_all_data(cluster):
    write(cluster, numbers(1, 1000))
    addresses = cluster.ctl("bootstrap").stdout
    cluster.ctl("down")
    cluster.ctl("up")
    assert cluster.ctl("bootstrap").stdout == addresses
    assert cluster.status()["timing"] == "fast"
    cluster.expect("under-replicated == 0 within 10lag")
    write(cluster, numbers(1001, 1100))
    assert read(cluster) == list(range(1, 1101))
