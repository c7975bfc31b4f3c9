"""lab.reachability.check, the remedy for the half-broker that Kafka lacks."""

import pytest
from harness import wait_for
from witness import (
    ENDLESS_SESSION,
    FTEST,
    HEALTHY,
    PATIENT,
    await_more_writes,
    checked_audit,
    elections,
    events_of,
    last_event,
    leave_followers_behind,
    recover,
    told,
    told_all,
    write,
)

CHECK = "--set lab.reachability.check=true"
LAG_MS = 2000


def up(lab, *words):
    lab.up(CHECK, f"--set replica.lag.time.max.ms={LAG_MS}", *words)
    lab.ctl(f"{FTEST} --config min.insync.replicas=2")


def reports(lab):
    """For each observer, the peers that it last said it cannot reach."""
    said = {e["actor"]: e["facts"]["unreachable"] for e in events_of(lab, "reachability-reported")}
    return {int(actor.removeprefix("broker-")): peers for actor, peers in said.items() if peers}


def make_half_broker(lab):
    lab.ctl("isolate 2 --inbound")
    wait_for(lambda: told(lab, "ftest", 1, via=3) == (3, [3, 1]), "the hand-over")


@pytest.mark.parametrize("controller", [1, 2], ids=["another is controller", "it is controller"])
def test_a_half_broker_hands_over_within_a_lag_limit_and_loses_nothing(lab, controller):
    up(lab, f"--controller {controller}")
    assert "NOT KAFKA 3.9" in lab.ctl("status").stdout
    lab.ctl(f"load start ftest {PATIENT}")
    await_more_writes(lab, "ftest")
    make_half_broker(lab)
    (election,) = elections(lab)
    assert election["facts"]["strategy"] == "reachability"
    assert election["time_ms"] - last_event(lab, "isolate")["time_ms"] < LAG_MS
    assert events_of(lab, "isr-shrunk") == []
    assert lab.get("controller") != "2" and lab.get("live") == "1,2,3"
    assert reports(lab) == {1: [2], 3: [2]}
    assert "2" in lab.ctl("registry get /lab_reachability/3").stdout
    lab.ctl(f"produce ftest 0 --partition 1 --to 3 {PATIENT}")

    recover_under_load(lab)
    assert checked_audit(lab, "ftest")["lost"] == 0
    assert len(elections(lab)) == 1


def recover_under_load(lab):
    lab.ctl("heal")
    lab.ctl("load stop")
    recover(lab, "ftest", 3)


def test_a_deposed_leader_that_clients_still_reach_acknowledges_no_acks_all_write(lab):
    up(lab)
    leave_followers_behind(lab)
    wait_for(lambda: told(lab, "ftest", 1, via=3) == (3, [3, 1]), "the hand-over")
    refusal = wait_for(lambda: events_of(lab, "isr-change-refused"), "it to ask for a shrink")
    assert refusal[0]["facts"] == {"error": "FENCED_LEADER_EPOCH"}
    assert "REQUEST_TIMED_OUT" in lab.refused(
        "produce ftest 1 --partition 1 --to 2 --timeout 300ms"
    )
    recover(lab, "ftest", 3)
    assert [each["value"] for each in checked_audit(lab, "ftest")["lost_records"]] == ["1000"]


@pytest.mark.parametrize("controller", [1, 3])
def test_one_broken_observer_deposes_nobody(lab, controller):
    lab.up(CHECK, f"--controller {controller}")
    lab.ctl(FTEST)
    lab.ctl("isolate 3 --outbound")
    wait_for(lambda: reports(lab) == {3: [1, 2]}, "broker 3 to blame the others")
    lab.expect("controller-epoch == 1 for 0.5lag")
    assert (told_all(lab, via=1), elections(lab)) == (HEALTHY, [])


def test_a_port_that_comes_and_goes_moves_the_leadership_once(lab):
    up(lab)
    make_half_broker(lab)
    for _ in range(2):
        lab.ctl("heal")
        lab.expect("isr:ftest-1 has 2 within 20s")
        assert "PREFERRED_LEADER_NOT_AVAILABLE" in lab.refused("elect preferred ftest-1")
        lab.ctl("isolate 2 --inbound")
        lab.expect("leader:ftest-1 == 3 for 0.3lag")
    assert len(elections(lab)) == 1

    lab.ctl("heal")
    wait_for(lambda: not reports(lab), "the reports to be withdrawn")
    cleared = last_event(lab, "reachability-reported")["time_ms"]
    assert cleared - last_event(lab, "heal")["time_ms"] >= 0.8 * LAG_MS
    lab.ctl("settle")
    lab.ctl("elect preferred ftest-1")
    write(lab, "1\n", "ftest", "-p", "1")
    assert told(lab, "ftest", 1)[0] == 2


def test_when_nobody_reaches_anybody_the_controller_stays(lab):
    lab.up(CHECK)
    lab.ctl(FTEST)
    lab.ctl("isolate all --from peers")
    everyone = {1: [2, 3], 2: [1, 3], 3: [1, 2]}
    wait_for(lambda: reports(lab) == everyone, "every broker to report the others")
    lab.ctl("settle")
    lab.expect(f"controller-epoch == {lab.get('controller-epoch')} for 2session")
    recover(lab, "ftest", 3)


@pytest.mark.parametrize("departure", ["stop 1", "kill 1"])
def test_a_half_broker_is_passed_over_when_another_leader_goes(lab, departure):
    lab.up(CHECK, "--controller 3")
    lab.ctl(FTEST)
    make_half_broker(lab)
    lab.ctl(departure)
    lab.ctl("settle")
    assert told(lab, "ftest", 0, via=3) == (3, [3])
    write(lab, "1\n", "ftest", "-p", "0", via=3)


def test_a_half_broker_does_not_get_a_new_partition(lab):
    lab.up(CHECK)
    lab.ctl(FTEST)
    make_half_broker(lab)
    lab.ctl("topic create t --assignment 2:3:1")
    assert told(lab, "t", 0, via=1) == (3, [3, 1])


def test_a_half_broker_that_is_alone_in_the_isr_keeps_the_partition(lab):
    lab.up(CHECK, "--set unclean.leader.election.enable=true")
    lab.ctl(FTEST)
    lab.ctl("topic create t --assignment 2:3")
    lab.ctl("cut 3 2 --one-way")
    write(lab, "1\n", "t")
    make_half_broker(lab)
    assert told(lab, "t", 0, via=1) == (2, [2])


def test_it_takes_a_pause_for_a_closed_port_long_before_the_session_ends(lab):
    lab.up(CHECK, ENDLESS_SESSION)
    lab.ctl(FTEST)
    lab.ctl("pause 2")
    wait_for(lambda: told(lab, "ftest", 1, via=1) == (3, [3, 1]), "the hand-over")
    lab.ctl("resume 2")
    recover(lab, "ftest", 3)
    assert 2 not in reports(lab)  # It does not blame its peers for its own sleep.
