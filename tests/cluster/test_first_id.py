"""`up --first-id 0`: broker 0 is a broker like any other."""

import pytest
from harness import BIN, Lab, run
from namespaces import in_own_namespaces

STORY = """
up --first-id 0 --timing fast --racks a,b --set auto.leader.rebalance.enable=false
expect live == 0,1,2
expect controller == 0
topic create t --assignment 0:1:2
produce t one
slow 1 1ms
heal 0
isolate leader:t-0 --from peers,registry
expect leader:t-0 == 1 within 10session
produce t two --via 0 --acks 1
heal
expect isr:t-0 has 0 within 10session
expect lost:t == 1 within 10session
why 0
kill rack:a
expect live == 1 within 10session
start 0 2 3
expect live == 0,1,2,3
down
up --controller 2
expect controller == 2
"""


@pytest.mark.parametrize("where", [[], ["--sim"]], ids=["processes", "simulator"])
def test_broker_0_leads_fails_and_returns(tmp_path, where):
    (tmp_path / "story.lab").write_text(STORY)
    run([BIN / "ctl", "run", tmp_path / "story.lab", *where])


def test_the_steps_on_kafka_have_broker_0(tmp_path):
    (tmp_path / "s.lab").write_text('lesson "Zero"\nup --first-id 0\nkill 0\nproduction Take care.')
    recap = run([BIN / "ctl", "run", tmp_path / "s.lab", "--sim"]).stdout
    assert "# On broker0:" in recap and "broker.id=0" in recap and "broker3" not in recap


def test_the_ids_must_fit_and_stay(lab):
    assert "at most 252" in lab.refused("up --ports auto --first-id 253", status=2)
    assert "from 0 to 2" in lab.refused("up --first-id 0 --brokers 3 --controller 3", status=2)
    lab.up("--first-id 0 --brokers 2")
    lab.ctl("shell", stdin=f"save {lab.folder.parent}/saved.lab\n")
    assert "--brokers 2 --timing fast --first-id 0" in (lab.folder.parent / "saved.lab").read_text()
    lab.ctl("down")
    assert "a broker keeps its id" in lab.refused("up --first-id 1")
    assert lab.json("up")["brokers"] == [0, 1]


@in_own_namespaces("ip", "link")
def test_broker_0_has_port_9092_in_the_lab_that_has_the_classic_ports(lab):
    other = Lab(lab.folder.parent / "other")
    try:
        assert lab.json("up --first-id 0 --brokers 1")["bootstrap"] == "127.0.0.1:9092"
        assert "9092" not in other.json("up --first-id 0 --brokers 2")["bootstrap"]
    finally:
        other.clear_away()
