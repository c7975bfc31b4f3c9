"""What each fault does to real processes in KRaft mode, and which cause the journals name."""

import pytest
from harness import wait_for

# The quorum's timers stay long enough for a busy machine, so that only faults cause elections.
STEADY = "--mode kraft --set controller.quorum.fetch.timeout.ms=1000"
SOON = "within 30s"


@pytest.fixture
def quorum(lab):
    """Brokers 1 to 3, and controllers 101 to 103, of which 101 is active. Broker 1 leads t-0."""
    lab.up(STEADY, "--set broker.session.timeout.ms=1200")
    lab.ctl("topic create t --assignment 1:2:3")
    return lab


def causes(lab, kind, node=None):
    """The kinds of the events that caused each event of this kind, about the node if any."""
    events = {event["id"]: event for event in lab.events()}
    about = [x for x in events.values() if x["kind"] == kind and x.get("broker") == node]
    return [events.get(event.get("cause"), {}).get("kind") for event in about]


def test_a_broker_cut_from_the_controllers_is_fenced_and_goes_on_serving(quorum):
    assert "isolated from the controllers" in quorum.ctl("isolate 1 --from controllers").stdout
    quorum.expect(f"fenced == 1 {SOON}")
    quorum.ctl("produce t x --acks 1 --to 1")
    assert causes(quorum, "session-expired", 1) == ["isolate"]
    quorum.ctl("heal")
    quorum.expect(f"isr:t-0 == 1,2,3 {SOON}")
    assert (quorum.get("restarts:1"), quorum.get("lost:t")) == ("0", "1")


def test_a_combined_node_cut_from_its_peers_keeps_the_quorum(lab):
    lab.up(STEADY, "--combined --set broker.session.timeout.ms=5000")
    lab.ctl("topic create t --assignment 2:3:1")
    lab.ctl("isolate 2 --from peers")
    lab.ctl("produce t x --to 2 --timeout 30s")
    assert [lab.get(fact) for fact in ("isr:t-0", "fenced", "controller")] == ["2", "none", "1"]


def test_an_outage_fences_every_broker_and_leaves_the_quorum(quorum):
    quorum.ctl("restart 3")  # Its stop must not be blamed later.
    quorum.ctl("outage")
    quorum.expect(f"fenced == 1,2,3 {SOON}")
    assert (quorum.get("controller"), causes(quorum, "session-expired", 3)[-1]) == ("101", "outage")
    quorum.ctl("heal")
    quorum.expect(f"isr:t-0 == 1,2,3 {SOON}")


def test_a_split_says_where_the_controllers_are(quorum):
    assert "Controllers 102 and 103 are with 2,3." in quorum.ctl("split 1,101 2,3").stdout
    quorum.expect(f"leader:t-0 == 2 {SOON}")
    assert quorum.get("controller") in ("102", "103")
    quorum.ctl("heal")
    assert "Controller 103 still reaches every side." in quorum.ctl("split 101 102").stdout
    assert quorum.json("split 1 2,3 --registry-with 1")["sides"] == [[1, 101, 102, 103], [2, 3]]


def test_controllers_take_traps_disk_faults_and_power_cuts(quorum):
    quorum.ctl("trap 101 BrokerHeartbeat kill")
    quorum.expect(f"quorum-epoch > 1 {SOON}")
    assert "trap-sprung" in causes(quorum, "pre-vote-started")
    quorum.ctl("start 101")
    quorum.ctl("disk 101 broken")
    wait_for(lambda: causes(quorum, "broker-halted") == ["disk"], "the controller to halt")
    quorum.ctl("heal")

    quorum.ctl("powercut controllers")
    quorum.ctl("start controllers")
    quorum.ctl("topic create more --assignment 3 --timeout 30s")
    assert quorum.get("replicas:t-0") == "1,2,3"
    # Each controller has replayed the whole log twice, and none has reported a decision again.
    assert [event["kind"] for event in quorum.events()].count("leader-elected") == 2


def test_a_step_of_the_clock_ends_only_the_dead_brokers_session(lab):
    lab.ctl("up --mode kraft --ports auto --set broker.session.timeout.ms=2000")
    lab.ctl("topic create t --assignment 1:2:3")
    lab.ctl("freeze")
    lab.ctl("kill 1")
    lab.ctl("step 0.4session")
    assert lab.get("fenced") == "none"
    lab.ctl("step 1session")
    assert [lab.get(fact) for fact in ("fenced", "leader:t-0", "controller")] == [
        "1",
        "2",
        "101",
    ]
    assert causes(lab, "session-expired", 1) == ["kill"]


def test_a_slow_disk_does_not_stop_a_brokers_heartbeats(quorum):
    quorum.ctl("disk 2 slow --delay 3session")
    quorum.expect("fenced == none for 2session")
    quorum.ctl("heal")
    quorum.ctl("produce t x")
    assert causes(quorum, "session-expired", 2) == []
