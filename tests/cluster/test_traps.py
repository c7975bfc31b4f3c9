"""A trap makes a rare race happen every time."""

from harness import wait_for
from witness import (
    ENDLESS_LAG,
    ENDLESS_SESSION,
    PATIENT,
    checked_audit,
    events_of,
    last_event,
    read_by_kcat,
    recover,
    told,
)


def test_a_leader_killed_in_place_of_its_reply_leaves_a_write_stored_but_not_acknowledged(lab):
    lab.up()
    lab.ctl("topic create t --assignment 2:3:1")
    lab.ctl("trap 2 Produce kill --after")
    lab.refused(f"produce t --count 1 --retries 0 {PATIENT}")
    lab.ctl("settle")
    assert last_event(lab, "session-expired")["cause"] == last_event(lab, "trap-sprung")["id"]
    assert (told(lab, "t", 0), read_by_kcat(lab)) == ((3, [3, 1]), [1])
    assert checked_audit(lab)["unacked_present"] == 1


def test_a_leader_killed_before_it_handles_a_write_leaves_no_duplicate(lab):
    lab.up()
    lab.ctl("topic create t --assignment 2:3:1")
    lab.ctl("trap 2 Produce kill")
    assert "by broker 3" in lab.ctl(f"produce t --count 1 {PATIENT}").stdout
    recover(lab)
    assert read_by_kcat(lab) == [1]


def test_a_broker_paused_with_a_request_in_hand_answers_it_on_waking(lab):
    lab.up("--brokers 1", ENDLESS_SESSION)
    lab.ctl("topic create t")
    lab.ctl("trap 1 Produce pause")
    producer = lab.spawn(lab.command("produce t 1 --to 1"))
    wait_for(lambda: lab.broker(1)["process"] == "paused", "the trap to spring")
    assert (producer.poll(), lab.get("log-end:t-0")) == (None, "0")
    lab.ctl("resume 1")
    assert (producer.wait(20), read_by_kcat(lab)) == (0, [1])


def test_a_broker_isolated_as_it_is_elected_misses_its_new_role(lab):
    lab.up(ENDLESS_SESSION, ENDLESS_LAG)
    lab.ctl("topic create t --assignment 2:3:1")
    lab.ctl("trap 3 LeaderAndIsr isolate")
    lab.ctl("stop 2")
    wait_for(lambda: "isolated from" in lab.broker(3)["faults"][0], "the trap to spring")
    assert (lab.get("leader:t-0"), lab.get("leader:t-0@3")) == ("3", "2")
    assert lab.get("serving:t-0") == "no"
    lab.ctl("heal")
    lab.expect("leader:t-0@3 == 3 within 20s")


def test_the_controller_sends_a_role_again_after_a_hangup(lab):
    lab.up()
    lab.ctl("topic create t --assignment 2:3:1")
    lab.ctl("trap 3 LeaderAndIsr hangup")
    lab.ctl("stop 2")
    assert "by broker 3" in lab.ctl(f"produce t 1 {PATIENT}").stdout
    undelivered = [each for each in events_of(lab, "request-undelivered") if each["broker"] == 3]
    assert [each["facts"]["request"] for each in undelivered] == ["LeaderAndIsr"]
