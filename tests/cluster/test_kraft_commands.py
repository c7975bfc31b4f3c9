"""ctl's commands, selectors and facts in KRaft mode. Those that wait for timers are simulated."""

import json
import os
import re
import shutil

import pytest
from harness import BIN, SANITIZED, run
from starters import SAFE_PRODUCER, drill, starter
from terminal import Terminal
from test_time_off import WallClock

TOPIC = "topic create t --assignment 1:2:3 --config min.insync.replicas=2"


@pytest.fixture
def simulate(tmp_path):
    """Plays the lines in the simulator, and returns all that was printed, on one line."""

    def play(*lines, status=0):
        (tmp_path / "s.lab").write_text("\n".join(lines))
        result = run([BIN / "ctl", "run", tmp_path / "s.lab", "--sim"], status=status)
        return " ".join((result.stdout + result.stderr).split())

    return play


@pytest.fixture
def kraft(lab):
    """Real processes. The quorum's timers are long, so that a busy machine causes no election."""
    lab.up("--mode kraft --set controller.quorum.fetch.timeout.ms=1000")
    lab.ctl(TOPIC)
    return lab


def test_the_active_controller_is_killed_and_replaced(kraft):
    before = kraft.json("quorum")
    assert (before["leader"], before["epoch"], before["majority"]) == (101, 1, 2)
    assert [each["role"] for each in before["voters"]] == ["leader", "follower", "follower"]
    assert [each["id"] for each in before["observers"]] == [1, 2, 3]
    assert "Killed controller 101." in kraft.ctl("kill controller").stdout
    kraft.ctl("produce t x")
    kraft.ctl("topic create u")  # It waits for the election.
    after = kraft.json("quorum")
    assert after["leader"] in (102, 103) and after["epoch"] > 1
    assert after["voters"][0]["role"] is None and after["voters"][0]["lag"] > 0
    status = kraft.status()
    assert [each["id"] for each in status["brokers"]] == [1, 2, 3] and status["mode"] == "kraft"
    assert status["partitions"][0]["elr"] == status["partitions"][0]["last_known_elr"] == []
    assert [each["process"] for each in status["controllers"]] == ["stopped", "running", "running"]
    records = [json.loads(line) for line in kraft.ctl("quorum log --json").stdout.splitlines()]
    assert [each["epoch"] for each in records if each["type"] == "Topic"] == [1, after["epoch"]]
    kraft.ctl("wipe 101")
    kraft.ctl("start 101")
    assert kraft.json("quorum")["voters"][0]["log_end"] >= after["high_watermark"]
    assert kraft.json("metrics")["cluster"]["GlobalTopicCount"] == 2
    assert "101" in kraft.ctl("logs 101").stdout


def test_the_terminal_views_know_the_controllers(kraft):
    assert [
        (each["brokers_running"], each["controllers_running"])
        for each in kraft.json("labs")
        if each["current"]
    ] == [(3, 3)]
    terminal = Terminal(kraft.command("watch"), os.environ)
    try:
        terminal.see("CONTROLLER 101 (102, 103)")
        terminal.type("ck")
        terminal.see("Controller 101: Kill", "101 DOWN", "$ ctl kill 101")
        assert max(map(len, terminal.text().split("\n"))) <= 80
    finally:
        terminal.close()


def test_a_lab_comes_back_with_its_mode_and_its_records(kraft):
    kraft.ctl("produce t --count 5")
    cluster_id = kraft.json("quorum")["cluster_id"]
    kraft.ctl("down")
    assert kraft.get("replicas:t-0") == "1,2,3" and kraft.get("controller") == "none"
    assert "down --purge" in kraft.refused("up --mode zookeeper")
    assert "cannot change" in kraft.refused("up --controllers 5")
    assert "cannot change" in kraft.refused("up --combined")
    assert kraft.json("up --set num.partitions=2")["controllers"] == [101, 102, 103]
    assert "num.partitions=2" in (kraft.folder / "broker-102/server.properties").read_text()
    assert kraft.json("quorum")["cluster_id"] == cluster_id
    kraft.expect("hw:t-0 == 5 within 20lag")
    assert kraft.get("lost:t") == "0" and kraft.status()["warnings"] == []


@pytest.mark.skipif(SANITIZED, reason="libfaketime and AddressSanitizer do not mix")
def test_a_lab_comes_back_a_week_and_a_reboot_later(kraft):
    kraft.ctl("produce t --count 5")
    kraft.ctl("down")
    (posts,) = kraft.folder.glob("shm/boot-*")
    shutil.rmtree(posts)
    assert (kraft.get("leader:t-0"), kraft.get("quorum-epoch")) == ("1", "1")
    clock = WallClock(kraft)
    clock.set_days_ahead(8)
    clock.start("up")
    kraft.ctl("settle")
    assert kraft.ctl("consume t").stdout.split() == list("12345")


def test_a_drill_runs_against_a_quorum():
    words = ["--mode", "kraft", "--only", "zombie", *starter("producer", SAFE_PRODUCER)]
    verdict = drill(*words, status=0)
    assert verdict["confirmed"] == verdict["given"] > 0


def test_a_zookeeper_lab_says_what_it_lacks(cluster):
    for line in "quorum", "quorum log", "get fenced", "get quorum-epoch":
        assert "ZooKeeper mode" in cluster.refused(line)
    assert (cluster.get("elr:ftest-0"), cluster.get("controllers")) == ("none", "1")
    assert cluster.status()["controllers"] == []
    cluster.ctl("down")
    assert "keeps its mode" in cluster.refused("up --mode kraft")


@pytest.mark.parametrize(
    ("options", "controllers", "active"),
    [
        ("--mode kraft --controller 103", "101,102,103", 103),
        ("--mode kraft --controller 2", "101,102,103", 101),
        ("--controllers 1 --brokers 1", "101", 101),
        ("--controllers 5", "101,102,103,104,105", 101),
        ("--combined --controller 2", "1,2,3", 2),
        ("--combined --brokers 5 --controllers 3 --first-id 0", "0,1,2", 0),
        ("--mode KRaft --first-id 100", "201,202,203", 201),
    ],
)
def test_up_chooses_the_quorum(simulate, options, controllers, active):
    shown = simulate(
        f"up {options}",
        f"expect controllers == {controllers}",
        f"expect controller == {active}",
        "expect live == all",
        "expect quorum-epoch == 1",
    )
    assert ("passed over" in shown) == options.endswith("kraft --controller 2")


@pytest.mark.parametrize(
    ("options", "hint"),
    [
        ("--mode zookeeper --combined", "are for --mode kraft"),
        ("--mode kraft --controller 7", "one of controllers 101, 102 and 103"),
        ("--combined --controllers 5", "Add --brokers 5"),
        ("--combined --brokers 20", "Add --controllers 3"),
        ("--mode kraft --set zookeeper.session.timeout.ms=5", "zookeeper.session.timeout.ms"),
        ("--mode kraft --set controller.quorum.voters=1@a:1", "sets controller.quorum.voters"),
    ],
)
def test_up_refuses_with_the_next_step(simulate, options, hint):
    assert hint in simulate(f"up {options}", status=2)


def test_a_file_with_roles_selects_the_mode(simulate, tmp_path):
    (tmp_path / "k.properties").write_text(
        "process.roles=broker,controller\nnode.id=7\nbroker.session.timeout.ms=4000\n"
    )
    shown = simulate("up --config k.properties", "expect controllers == 1,2,3")
    assert "a session lasts 4.0 s" in shown


def test_without_a_quorum_commands_say_why_at_once(simulate):
    shown = simulate(
        "up --mode kraft",
        TOPIC,
        "kill 102 103",
        "fails REQUEST_TIMED_OUT topic create sent",
        "quorum log --node 101",
        "expect controller == none",
        "fails REQUEST_TIMED_OUT config topic t retention.ms=5",
        "fails REQUEST_TIMED_OUT elect preferred",
        "fails kill controller",
        "produce t x",
        "settle",
        "status",
        "fails stop 3",
        "kill 2",
        "start 2",
        "expect isr:t-0 == 1,2,3",
        "start 102",
        "expect replicas:sent-0 has 1 within 1session",
    )
    assert shown.count("may still take effect") == 3
    for text in (
        "No leader or ISR can change now: only 1 of the 3 controllers runs",
        "NO QUORUM",
        "(Not known to be committed.) The topic sent is created",
        "It waits up to 5 minutes",
        "Unless it can register within 60.0 s, it exits",
    ):
        assert text in shown


def test_a_broker_is_fenced_and_waits_for_its_old_session(simulate):
    shown = simulate(
        "up --mode kraft",
        TOPIC,
        "stop 1 2",
        "expect fenced == 1,2",
        "expect elr:t-0 == 2",
        "status",
        "topic describe t",
        "topic create wide",
        "expect replicas:wide-0 has 1,2,3",
        "start 1 --now",
        "expect live == 3 for 0.5session",
        "start 2",
        "settle",
        "expect isr:t-0 == 1,2,3",
        "expect elr:t-0 == none",
    )
    assert re.search("FENCED .* ISR ELR HW .* Isr: 3 Elr: 2 LastKnownElr: ", shown)
    assert "DUPLICATE_BROKER_REGISTRATION" in shown


def test_waits_know_what_a_slow_or_cut_link_does(simulate):
    shown = simulate(
        "up --mode kraft",
        "slow 2 1.5s",
        "settle",
        "expect fenced == 2",
        "slow controller 3s",
        "settle",
        "expect controller above 101",
        "heal",
        "outage",
        "fails REQUEST_TIMED_OUT topic create t",
        "expect fenced lacks 1",
        "settle",
        "expect fenced == 1,2,3",
    )
    assert "No broker that answers clients can reach the active controller" in shown


def test_what_needs_a_broker_or_a_registry_says_so(simulate):
    lines = ["metadata --via 101", "produce t x --via controller", "config broker 101"]
    lines += ["registry ls", "registry sessions", "glitch depose"]
    lines += ["topic create u --assignment 1:101", "reassign t-0 101,2"]
    shown = simulate("up --mode kraft", TOPIC, *(f"fails {line}" for line in lines))
    assert shown.count("Controller 101 is not a broker") == 3
    assert shown.count("controller 101 is not a broker, so it cannot hold") == 2
    assert shown.count("KRaft mode, which has no registry") == 3


def test_admin_commands_return_when_the_brokers_know(simulate):
    simulate(
        "up --mode kraft --brokers 4 --set offsets.topic.num.partitions=1",
        TOPIC,
        "config topic t retention.ms=5000000",
        "expect config:t:retention.ms == 5000000",
        "topic alter t --partitions 2",
        "produce t --count 20 --partition 0",
        "reassign t-0 4,2,1 --throttle 1MB/s --wait",
        "expect replicas:t-0 == 4,2,1",
        "elect preferred t-0",
        "expect leader:t-0@4 == 4",
        "consume t --group g",
        "restart controllers",
        "restart all",
        "settle",
        "expect lost:t == 0",
        "expect metric:ActiveControllerCount == 1",
        "topic delete t",
        "topic create t",
        "kill all",
        "up",
        "expect live == 1,2,3,4",
    )


def test_the_lab_follows_a_quorum_that_has_lost_its_records(simulate):
    simulate(
        "up --mode kraft",
        "kill 103",
        TOPIC,
        "kill 101 102",
        "expect leader:t-0 == 1",
        "wipe 102",
        "start 102 103",
        "fails UNKNOWN_TOPIC_OR_PARTITION get leader:t-0",
    )


def test_the_lab_knows_the_metadata_when_no_process_does(lab):
    lab.up("--combined")
    for line in TOPIC, "kill all", "outage", "start all":
        lab.ctl(line)
    assert (lab.get("controller"), lab.get("replicas:t-0")) == ("none", "1,2,3")


@pytest.mark.parametrize("delay", ["600ms", "1s", "20s"])
def test_a_broker_with_a_slow_disk_is_not_fenced(simulate, delay):
    shown = simulate(
        "up --mode kraft",
        TOPIC,
        "load start t",
        f"disk 2 slow --delay {delay}",
        "expect fenced == none for 5session",
        "kill 2",
        "expect fenced == 2 within 1.5session",
    )
    assert "Killed broker 2" in shown


def test_controllers_with_very_slow_disks_are_no_quorum(simulate):
    shown = simulate(
        "up --mode kraft",
        "disk controllers slow --delay 5s",
        "settle",
        "status",
        "heal",
        "settle",
        "expect controller != none",
    )
    assert "NO QUORUM" in shown


def test_a_broker_that_the_wiped_controllers_have_forgotten_is_marked(simulate):
    elections = ["kill controller", "settle", "start controllers"] * 3
    shown = simulate(
        "up --mode kraft",
        *elections,
        "kill controllers",
        "wipe controllers",
        "start controllers",
        "settle",
        "status",
        "why 1",
    )
    assert "UNREGISTERED: Broker 1 runs" in shown
    assert "Kill broker 1, wipe it" in shown
