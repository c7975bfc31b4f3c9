"""A delay or a cut between racks, on real processes and in the simulator."""

import json
import select

import pytest
from stories import BACK_ENDS, play
from test_fault_commands import CLIENT, probe

UP = """up --brokers 4 --racks a,a,b,b --timing fast
topic create near --assignment 1:2
topic create far --assignment 1:3
produce near x
produce far x
"""


@BACK_ENDS
@pytest.mark.parametrize("mode", ["zookeeper", "kraft"])
def test_a_delay_holds_up_only_the_writes_that_cross_it(tmp_path, words, mode):
    story = """delay rack:a rack:b 1h
produce near y --to 1
fails produce far y --to 1 --timeout 0.3lag
heal rack:b
expect hw:far-0 == 2 within 10lag
"""
    play(tmp_path, UP + story, "--mode", mode, *words)


@BACK_ENDS
def test_status_events_and_why_tell_of_a_delay(tmp_path, words):
    story = "delay rack:a rack:b 20ms\nstatus\nevents\nwhy far-0\nwhy near-0\n"
    shown = play(tmp_path, UP + story, *words)
    assert "20 ms delay to brokers 3 and 4" in shown and "20 ms delay to brokers 1 and 2" in shown
    assert "between brokers 1 and 2 and brokers 3 and 4 take 20 ms longer each way" in shown
    far, near = shown.split("why far-0")[1].split("why near-0")
    assert "What broker 3 sends to broker 1 is delayed by 20 ms." in far
    assert "delay" not in near


@BACK_ENDS
def test_why_names_the_delay_that_has_put_a_follower_out_of_the_isr(tmp_path, words):
    story = "delay 1 3 1h --one-way\nproduce far y --timeout 10lag\nwhy far-0\n"
    shown = play(tmp_path, UP + story, *words).split("why far-0")[1]
    assert "Broker 3 is outside the ISR" in shown and "Messages from broker 1 to broker 3" in shown


@BACK_ENDS
def test_a_cut_between_racks_is_one_command(tmp_path, words):
    story = """cut rack:a rack:b
produce far y --timeout 10lag
expect isr:far-0 == 1
expect isr:near-0 == 1,2
"""
    play(tmp_path, UP + story, *words)


def test_a_one_way_delay_spares_the_other_way_and_the_clients(lab):
    lab.up()
    lab.ctl("delay 2 3 1h --one-way")
    address = {each["id"]: each["address"] for each in lab.status()["brokers"]}
    with probe(3, address[2]) as held:
        for opener, broker in ((2, 3), (1, 2), (CLIENT, 2)):
            with probe(opener, address[broker]) as link:
                assert link.recv(1)
        assert select.select([held], [], [], 0.2)[0] == []
        lab.ctl("heal 3")
        assert held.recv(1)


def test_a_replay_has_the_delay(lab, tmp_path):
    lab.up()
    lab.ctl("delay 1 2,3 20ms")
    lab.ctl("record", tmp_path / "story.rec")
    page = tmp_path / "story.html"
    lab.ctl("replay", tmp_path / "story.rec", "--html", page)
    assert json.dumps("20 ms delay to brokers 2 and 3") in page.read_text()


def test_a_delay_that_makes_no_sense_is_refused(lab):
    lab.up()
    assert "above zero" in lab.refused("delay 1 2 0ms", status=2)
    assert "both sides" in lab.refused("delay 1,2 2 1s")
    assert "No broker is" in lab.refused("delay rack:a 2 1s")
    assert [broker["faults"] for broker in lab.status()["brokers"]] == [[]] * 3
