"""Bringing a lab up and down, and what can go wrong around it."""

import os
import shutil
import signal
import socket
import stat

import pytest
from harness import BIN, Lab, process_state, processes_under, run, wait_for


def port_of(broker):
    return int(broker["address"].rpartition(":")[2])


def listener(port):
    return socket.create_server(("127.0.0.1", port))


def pids(lab):
    return [broker["pid"] for broker in lab.status()["brokers"]]


def test_up_takes_its_options(lab):
    lab.up("--brokers 4 --controller 3 --racks a,b --set min.insync.replicas=2")
    assert [lab.get(fact) for fact in ("controller", "live", "rack:a")] == ["3", "1,2,3,4", "1,3"]
    assert "min.insync.replicas=2" in (lab.folder / "broker-4/server.properties").read_text()
    assert '"rack":"b"' in lab.ctl("registry get /brokers/ids/2").stdout
    assert "4 brokers" in lab.kcat("-L", via=1).stdout
    addresses = [broker["address"] for broker in lab.status()["brokers"]]
    assert lab.ctl("bootstrap").stdout == ",".join(addresses) + "\n"


@pytest.mark.parametrize("timing, milliseconds", [("class", 6000), ("kafka", 18000)])
def test_a_timing_profile_reaches_the_brokers(lab, timing, milliseconds):
    lab.up("--brokers 1")
    lab.ctl("down")
    lab.ctl(f"up --timing {timing}")
    assert [session["timeout_ms"] for session in lab.json("registry sessions")] == [milliseconds]


def test_a_lab_is_private_and_its_brokers_leave_the_terminal(lab):
    lab.folder.mkdir(mode=0o755)
    lab.up()
    assert stat.S_IMODE(lab.folder.stat().st_mode) == 0o700
    assert [os.getsid(pid) for pid in pids(lab)] == pids(lab)


def test_the_environment_picks_the_lab(lab, tmp_path):
    lab.up("--brokers 1")
    environment = os.environ | {"BROKERLAB_DIR": str(lab.folder), "XDG_STATE_HOME": str(tmp_path)}
    assert run([BIN / "ctl", "get", "live"], env=environment).stdout == "1\n"
    del environment["BROKERLAB_DIR"]
    message = run([BIN / "ctl", "status"], status=1, env=environment).stderr
    assert f"no lab in {tmp_path}/brokerlab/default" in message and "ctl up" in message


def test_up_twice_is_refused_and_harms_nothing(lab):
    lab.up()
    before = pids(lab)
    assert "already up" in lab.refused("up --timing kafka")
    assert (pids(lab), lab.status()["timing"]) == (before, "fast")
    lab.ctl("down")
    assert "has 3 brokers" in lab.refused("up --brokers 5")


def test_of_several_commands_at_once_one_starts_each_broker(lab):
    def at_once(line):
        children = [lab.spawn(lab.command(line)) for _ in range(4)]
        return sorted(child.wait() for child in children)

    assert at_once("up --ports auto") == [0, 1, 1, 1]
    assert at_once("start 4") == [0, 1, 1, 1]
    assert sorted(processes_under(lab.folder)) == sorted(pids(lab))
    assert lab.get("live") == "1,2,3,4"


def test_faults_given_at_once_all_take_effect(lab):
    lab.up()
    children = [lab.spawn(lab.command(f"slow {broker} 1ms")) for broker in (1, 2, 3)]
    assert [child.wait() for child in children] == [0, 0, 0]
    assert [len(broker["faults"]) for broker in lab.status()["brokers"]] == [1, 1, 1]


def test_a_taken_port_gives_way_unless_it_was_asked_for(lab):
    lab.up()
    port = port_of(lab.broker(2))
    lab.ctl("down")
    with listener(port):
        assert f"Port {port} is taken" in lab.refused("up --ports classic")
        assert not processes_under(lab.folder)
        assert f"Port {port} is taken, so broker 2 gets port" in lab.ctl("up --ports auto").stderr
        assert port_of(lab.broker(2)) != port
        assert f"Port {port} is taken" in lab.refused(f"start 4 --port {port}")
    assert [broker["id"] for broker in lab.status()["brokers"]] == [1, 2, 3]


def test_two_labs_with_default_ports_do_not_meet(lab, tmp_path):
    other = Lab(tmp_path / "other")
    try:
        ups = [each.spawn(each.command("up")) for each in (lab, other)]
        for each, up in zip((lab, other), ups, strict=True):
            notes = up.communicate()[1]
            assert up.returncode == 0, notes
            for broker in each.status()["brokers"]:
                classic = broker["id"] * 10000 + 9092
                assert port_of(broker) == classic or f"Port {classic} is taken" in notes
        other.ctl("kill all")
        assert [process_state(pid) is not None for pid in pids(lab)] == [True] * 3
    finally:
        other.clear_away()


def test_down_ends_everything_whatever_its_state(cluster):
    # The outage comes first, so that no session ends before `down`.
    for line in ("load start ftest", "outage", "pause 1", "isolate 2"):
        cluster.ctl(line)
    assert len(processes_under(cluster.folder)) == 4
    cluster.ctl("down")
    assert not processes_under(cluster.folder)
    status = cluster.status()
    assert (status["controller"], status["outage"]) == (None, False)
    assert [
        (each["process"], each["registered"], each["faults"]) for each in status["brokers"]
    ] == [("stopped", False, [])] * 3
    assert [partition["leader"] for partition in status["partitions"]] == [1, 2, 3]


def test_a_lab_left_by_a_crash_comes_up_without_waiting_for_its_sessions(lab):
    lab.ctl("up --timing kafka --ports auto")
    lab.ctl("topic create t")
    lab.ctl("produce t kept")
    lab.ctl("isolate 1")
    for pid in pids(lab):
        os.kill(pid, signal.SIGKILL)
    wait_for(lambda: pids(lab) == [None] * 3, "the brokers to die")
    lab.ctl("up")
    assert lab.ctl("consume t").stdout == "kept\n"
    assert "session-expired" not in [event["kind"] for event in lab.events()]


@pytest.mark.parametrize("stale", ["start time", "boot"])
def test_a_pid_that_has_passed_to_another_program_is_left_alone(lab, stale):
    lab.up("--brokers 1")
    lab.ctl("kill 1")
    bystander = lab.spawn(["sleep", "120"])
    record = lab.folder / "processes/broker-1"
    line, folder = record.read_text().splitlines()
    _, ticks, boot = line.split()
    if stale == "boot":
        with open(f"/proc/{bystander.pid}/stat") as fields:
            ticks, boot = fields.read().split()[21], "an-earlier-boot"
    else:
        ticks = int(ticks) - 1
    record.write_text(f"{bystander.pid} {ticks} {boot}\n{folder}\n")
    assert lab.broker(1)["process"] == "stopped"
    assert "already down" in lab.refused("kill 1")
    lab.ctl("down --purge")
    assert bystander.poll() is None


def test_a_copy_of_a_lab_leaves_the_original_alone(lab, tmp_path):
    lab.up()
    before = pids(lab)
    copy = Lab(tmp_path / "copy")
    shutil.copytree(lab.folder, copy.folder)
    try:
        copy.ctl("up")
        assert not set(pids(copy)) & set(before)
    finally:
        copy.clear_away()
    assert pids(lab) == before


def test_only_a_lab_is_used_or_purged(lab):
    lab.folder.mkdir()
    (lab.folder / "thesis.txt").write_text("years of work")
    (lab.folder / "lab.properties").write_text("subject=chemistry\n")
    assert "not a lab" in lab.refused("up")
    assert "not a lab" in lab.refused("down --purge")
    assert sorted(path.name for path in lab.folder.iterdir()) == ["lab.properties", "thesis.txt"]


def test_purge_deletes_a_damaged_lab_but_nothing_that_it_links_to(lab, tmp_path):
    lab.up()
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "file").touch()
    (lab.folder / "link").symlink_to(outside)
    lab.ctl("pause all")
    for path in (lab.folder / "shm").rglob("*"):
        if path.is_file():
            path.write_bytes(b"rubbish")
    assert str(lab.folder) in lab.refused("status")
    lab.ctl("down --purge")
    assert not lab.folder.exists() and (outside / "file").exists()
    assert "no lab" in lab.ctl("down --purge").stdout


def test_a_lab_of_a_later_format_is_refused(lab):
    lab.folder.mkdir()
    (lab.folder / "lab.properties").write_text("brokerlab.format=3\n")
    for line in ("up", "status", "down --purge"):
        assert "has format '3'" in lab.refused(line)


def test_up_says_why_a_broker_could_not_start_and_leaves_no_process(lab):
    lab.up()
    lab.ctl("down")
    shutil.copy(lab.folder / "broker-1/data/meta.properties", lab.folder / "broker-3/data")
    refusal = lab.json("up", status=1)
    assert refusal["error"].startswith("Broker 3 cannot run: the log folder")
    assert refusal["error_names"] == ["InconsistentBrokerId"]
    assert not processes_under(lab.folder)


def test_a_setting_that_changes_nothing_is_pointed_out(lab):
    assert "changes nothing" in lab.up("--brokers 1 --set num.io.threads=2").stderr
