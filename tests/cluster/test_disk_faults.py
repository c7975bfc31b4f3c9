"""A broker has one log folder, so any error of its disk halts it."""

import pytest
from harness import wait_for
from witness import (
    ENDLESS_LAG,
    PATIENT,
    await_more_writes,
    checked_audit,
    elections,
    events_of,
    last_event,
    numbers,
    read_by_kcat,
    recover,
    told,
    write,
)

# Or the next checkpoint would meet the fault before the test's own request does.
NO_CHECKPOINTS = "--set replica.high.watermark.checkpoint.interval.ms=3600000"


@pytest.mark.parametrize(
    "state, error", [("full", "No space left on device"), ("broken", "Input/output error")]
)
def test_a_leader_whose_disk_fails_halts_and_failover_waits_for_its_session(lab, state, error):
    lab.up(NO_CHECKPOINTS)
    lab.ctl("topic create t --assignment 2:3:1")
    write(lab, numbers(1, 3), "t")
    lab.ctl(f"disk 2 {state} --after 10B")  # In the middle of a batch.
    assert "KAFKA_STORAGE_ERROR" in lab.refused(f"produce t 4 --to 2 {PATIENT}")
    wait_for(lambda: told(lab, "t", 0, via=1) == (3, [3, 1]), "the failover")
    halt, expiry = last_event(lab, "broker-halted"), last_event(lab, "session-expired")
    assert error in halt["text"] and expiry["cause"] == halt["id"]
    assert expiry["time_ms"] <= elections(lab)[0]["time_ms"]

    assert error in lab.refused("start 2")
    write(lab, "5\n", "t")
    recover(lab)
    assert last_event(lab, "log-recovered")["facts"] == {"bytes_cut": 10, "log_end": 3}
    assert read_by_kcat(lab) == [1, 2, 3, 5]


def test_a_follower_does_not_vouch_for_what_it_failed_to_write(lab):
    lab.up(NO_CHECKPOINTS)
    lab.ctl("topic create t --assignment 2:3 --config min.insync.replicas=2")
    write(lab, "1\n", "t")
    lab.ctl("disk 3 full --after 10B")
    lab.refused("produce t 2 --to 2 --timeout 2session")
    wait_for(lambda: events_of(lab, "broker-halted"), "broker 3 to halt")
    assert read_by_kcat(lab, via=2) == [1]


def test_an_idle_broker_finds_its_broken_disk_at_the_next_checkpoint(cluster):
    cluster.ctl("disk 2 broken")
    cluster.expect("live == 1,3 within 20session")
    assert last_event(cluster, "broker-halted")["cause"] == last_event(cluster, "disk")["id"]


def test_a_disk_that_fills_under_load_loses_no_acks_all_write(lab):
    lab.up()
    lab.ctl("topic create t --assignment 2:3:1")
    lab.ctl("disk 2 full --after 3KB")
    lab.ctl(f"load start t {PATIENT}")
    lab.expect("leader:t-0 == 3 within 30s")
    assert (lab.folder / f"broker-2/data/t-0/{0:020}.log").stat().st_size in range(2500, 3001)
    await_more_writes(lab, "t")
    lab.ctl("load stop")
    recover(lab)
    assert checked_audit(lab)["lost"] == 0


def test_a_followers_slow_disk_holds_up_acks_all_but_not_its_session(lab):
    lab.up(ENDLESS_LAG)
    lab.ctl("topic create t --assignment 2:3")
    lab.ctl("disk 3 slow --delay 1h")
    lab.ctl(f"produce t 1 --acks 1 {PATIENT}")
    assert "REQUEST_TIMED_OUT" in lab.refused("produce t 2 --to 2 --timeout 2session")
    assert (lab.get("live"), lab.get("hw:t-0")) == ("1,2,3", "0")
    lab.ctl("heal")
    wait_for(lambda: read_by_kcat(lab) == [1, 2], "the follower to catch up")
