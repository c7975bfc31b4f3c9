"""What start, stop, kill, restart, pause and resume do to a broker's process."""

from harness import BIN, free_port, process_state, wait_for


def test_each_signal_has_taken_effect_when_its_command_returns(lab):
    lab.ctl("up --ports auto")
    pid = lab.broker(2)["pid"]
    lab.ctl("pause 2")
    assert (process_state(pid), lab.broker(2)["process"]) == ("T", "paused")
    assert "ctl resume 2" in lab.refused("stop 2")
    lab.ctl("resume 2")
    assert process_state(pid) in "RSD"
    assert lab.json("kill 2") == {"brokers": [2]}
    assert process_state(pid) is None
    assert lab.broker(2)["registered"]


def test_a_command_passes_over_brokers_that_it_does_not_fit(lab):
    lab.up()
    assert "There is no broker 9" in lab.refused("kill 1 9")
    assert "is already running" in lab.refused("start 1")
    assert "is not paused" in lab.refused("resume 1")
    lab.ctl("stop 3")
    assert "Broker 3 is already down" in lab.ctl("kill 2 3").stderr
    assert lab.json("start all") == {"brokers": [2, 3]}
    assert lab.json("start all") == {"brokers": []}
    assert lab.get("live") == "1,2,3"


def test_restart_keeps_ports_and_is_counted(lab):
    lab.up()
    before = lab.status()["brokers"]
    lab.ctl("restart all")
    lab.ctl("restart 2")
    for old, new in zip(before, lab.status()["brokers"], strict=True):
        assert new["address"] == old["address"] and new["pid"] not in (None, old["pid"])
    assert [lab.get(f"restarts:{broker}") for broker in (1, 2, 3)] == ["1", "2", "1"]


def test_start_adds_a_broker_that_keeps_what_it_was_given(lab):
    lab.up("--brokers 1")
    port = free_port()
    lab.ctl(f"start 7 --port {port} --rack c --set log.flush.interval.messages=1")
    lab.ctl("down")
    lab.ctl("up")
    assert f"broker 7 at 127.0.0.1:{port}" in lab.kcat("-L", via=1).stdout
    assert lab.get("rack:c") == "7"
    assert (
        "log.flush.interval.messages=1" in (lab.folder / "broker-7/server.properties").read_text()
    )


def test_a_broker_started_by_hand_is_part_of_the_lab(lab, tmp_path):
    lab.up("--brokers 1")
    port = free_port()
    settings = tmp_path / "server.properties"
    settings.write_text(
        f"broker.id=8\nlisteners=PLAINTEXT://127.0.0.1:{port}\n"
        f"log.dirs={tmp_path}/data\nzookeeper.connect={lab.folder}\n"
    )
    broker = lab.spawn([BIN / "brokerd", settings])
    lab.expect("live == 1,8 within 20s")
    wait_for(lambda: lab.broker(8)["pid"] == broker.pid, "status to show it")
    assert lab.broker(8)["address"] == f"127.0.0.1:{port}"
    assert "by hand" in lab.refused("restart 8")
    lab.ctl("down")
    assert broker.poll() is not None
    assert "by hand" in lab.refused("wipe 8")
