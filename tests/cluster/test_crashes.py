"""Brokers are killed, stopped and paused while clients work."""

import json

from harness import wait_for
from witness import (
    ENDLESS_LAG,
    ENDLESS_SESSION,
    FTEST,
    PATIENT,
    await_more_writes,
    checked_audit,
    elections,
    events_of,
    last_event,
    lost_values,
    numbers,
    read,
    recover,
    refused_write,
    told,
    told_all,
    write,
)


class Reader:
    """A kcat that consumes `ftest` for as long as the test lasts."""

    def __init__(self, lab, bootstrap):
        self.path = lab.folder.parent / "read.txt"
        quick = ["-X", "topic.metadata.refresh.interval.ms=100", "-X", "fetch.wait.max.ms=10"]
        with self.path.open("w") as output:
            lab.spawn(["kcat", "-b", bootstrap, "-CuqE", "-t", "ftest", *quick], stdout=output)

    def await_value(self, value):
        wait_for(lambda: str(value) in self.path.read_text().split(), f"kcat to read {value}")


def test_a_killed_leader_stalls_every_partition_until_its_session_ends(lab):
    lab.up("--brokers 4 --set zookeeper.session.timeout.ms=2000", ENDLESS_LAG)
    lab.ctl(FTEST)
    lab.ctl(f"load start ftest {PATIENT}")
    await_more_writes(lab, "ftest", 10)
    lab.ctl("kill 2")
    lab.ctl("settle")
    await_more_writes(lab, "ftest")
    lab.ctl("load stop")

    assert told_all(lab) == [(1, [1, 3]), (3, [3, 1]), (3, [3, 1])]
    assert lab.get("replicas:ftest-1") == "2,3,1"
    assert not list(lab.folder.glob("broker-4/data/ftest-*"))
    audit = checked_audit(lab, "ftest")
    assert (audit["lost"], audit["failed"]) == (0, 0)
    expiry = last_event(lab, "session-expired")["time_ms"]
    stalled = [g for g in audit["gaps"] if 0 < expiry - g["start_ms"] < g["length_ms"]]
    assert sorted(gap["partition"] for gap in stalled) == [0, 1, 2]


def test_clients_carry_on_until_the_last_of_three_brokers_is_killed(cluster):
    reader = Reader(cluster, cluster.ctl("bootstrap").stdout.strip())
    cluster.ctl(f"load start ftest {PATIENT}")
    for victim, isr in ((1, [2, 3]), (2, [3])):
        cluster.ctl(f"kill {victim}")
        cluster.ctl("settle")
        assert told(cluster, "ftest", 0) == (isr[0], isr)
        sent = cluster.json("audit ftest")["sent"]
        for value in range(sent + 1, sent + 4):  # One for each partition.
            reader.await_value(value)
    cluster.ctl("kill 3")
    assert cluster.get("serving:ftest-0") == "no"

    cluster.ctl("start 1 2")
    cluster.ctl("settle")
    assert told_all(cluster) == [(-1, [3])] * 3
    cluster.ctl("start 3")
    await_more_writes(cluster, "ftest")
    cluster.ctl("load stop")
    recover(cluster, "ftest", 3)
    assert [(leader, isr[0]) for leader, isr in told_all(cluster)] == [(3, 3)] * 3
    assert checked_audit(cluster, "ftest")["lost"] == 0


def test_one_survivor_of_three_leads_with_no_majority(cluster):
    write(cluster, numbers(1, 100))
    cluster.ctl("kill 1 2")
    cluster.ctl("settle")
    assert told_all(cluster) == [(3, [3])] * 3
    write(cluster, numbers(101, 200))
    assert read(cluster) == list(range(1, 201))


def test_the_last_isr_member_tries_three_times_to_hand_over_and_stops_anyway(lab):
    lab.up()
    lab.ctl("topic create t --assignment 2:3")
    lab.ctl("stop 3")
    assert events_of(lab, "shutdown-try-failed") == []
    lab.ctl("stop 2")
    assert [each["facts"]["try"] for each in events_of(lab, "shutdown-try-failed")] == [1, 2, 3]
    lab.ctl("settle")
    assert told(lab, "t", 0) == (-1, [2])
    assert (lab.folder / "broker-2/data/.kafka_cleanshutdown").exists()


def test_what_a_killed_controller_led_rises_by_two_leader_epochs(cluster):
    cluster.ctl("kill controller")
    cluster.ctl("settle")
    assert [cluster.get(f"epoch:ftest-{index}") for index in range(3)] == ["2", "1", "1"]
    assert cluster.get("controller-epoch") == "2"


def test_a_restarted_broker_leads_nothing_until_a_preferred_election(cluster):
    cluster.ctl("restart 2")
    cluster.ctl("settle")
    assert told(cluster, "ftest", 1) == (3, [3, 1, 2])
    cluster.ctl(f"load start ftest {PATIENT}")
    await_more_writes(cluster, "ftest", 10)
    cluster.ctl("elect preferred")
    cluster.ctl("settle")
    assert told(cluster, "ftest", 1) == (2, [3, 1, 2])
    assert "NOT_LEADER_OR_FOLLOWER" in cluster.refused("produce ftest x --partition 1 --to 3")

    cluster.expect(f"hw:ftest-1 above {cluster.get('log-end:ftest-1')} within 20s")
    cluster.ctl("load stop")
    audit = checked_audit(cluster, "ftest")
    assert (audit["lost"], audit["failed"]) == (0, 1)  # The one sent with --to.


def test_the_automatic_balance_can_be_turned_on_while_the_cluster_runs(lab):
    lab.up("--set leader.imbalance.check.interval.seconds=1")
    lab.ctl(FTEST)
    lab.ctl("restart 2")
    lab.ctl("settle")
    assert lab.get("leader:ftest-1") == "3"
    lab.ctl("config broker all auto.leader.rebalance.enable=true")
    wait_for(lambda: told(lab, "ftest", 1)[0] == 2, "the balance check")
    assert elections(lab)[-1]["facts"]["strategy"] == "preferred"


def test_a_controller_paused_past_its_session_wakes_up_stale_and_resigns(cluster):
    cluster.ctl("pause 1")
    cluster.ctl("settle")
    assert cluster.get("controller") in ("2", "3")
    cluster.ctl("isolate 1 --from registry")  # Draws out the moment in which it has yet to learn.
    cluster.ctl("resume 1")
    assert json.loads(cluster.kcat("-L", "-J", via=1).stdout)["controllerid"] == 1
    assert told(cluster, "ftest", 0, via=1) == (1, [1, 2, 3])
    cluster.ctl(f"produce ftest --count 1 --acks 1 --to 1 {PATIENT}")

    recover(cluster, "ftest", 3)
    assert last_event(cluster, "controller-resigned")["actor"] == "broker-1"
    assert (cluster.get("controller-epoch"), cluster.get("restarts:1")) == ("2", "0")
    assert told(cluster, "ftest", 0, via=1) == (2, [2, 3, 1])
    assert lost_values(checked_audit(cluster, "ftest")) == [1]


def test_the_orders_of_a_replaced_controller_are_fenced(cluster):
    cluster.ctl("cut 1 2 --one-way")
    cluster.ctl("restart 3")  # The news of this waits in the controller's queue for broker 2.
    cluster.ctl("pause 1")
    cluster.ctl("settle")
    believed = told_all(cluster, via=2)
    cluster.ctl("isolate 1 --from registry")
    cluster.ctl("heal 2")
    cluster.ctl("resume 1")
    fenced = wait_for(lambda: events_of(cluster, "controller-fenced"), "the old order to arrive")
    assert (fenced[0]["actor"], fenced[0]["broker"]) == ("broker-2", 1)
    assert told_all(cluster, via=2) == believed
    assert json.loads(cluster.kcat("-L", "-J", via=2).stdout)["controllerid"] != 1


def test_a_pause_shorter_than_the_session_only_stalls_writes(lab):
    lab.up(ENDLESS_SESSION, ENDLESS_LAG)
    lab.ctl(FTEST)
    lab.ctl("pause 1")
    assert "timed out" in refused_write(lab, "1\n", "ftest", "-p", "1", via=2)
    lab.ctl("resume 1")
    write(lab, "2\n", "ftest", "-p", "1")
    assert read(lab) == [1, 2]  # The write that failed is there too.
    assert (elections(lab), lab.get("controller-epoch")) == ([], "1")


def test_without_its_only_bootstrap_broker_a_client_carries_on_but_cannot_start(cluster):
    reader = Reader(cluster, cluster.broker(2)["address"])
    write(cluster, "1\n", "ftest", "-p", "1")
    reader.await_value(1)
    cluster.ctl("kill 2")
    cluster.ctl("settle")
    write(cluster, "2\n", "ftest", "-p", "1")
    reader.await_value(2)
    assert "Connection refused" in cluster.kcat("-L", "-m", "1", via=2, status=1).stderr
