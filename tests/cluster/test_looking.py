"""status, get, expect, settle, events, logs and registry."""

import json
import os
import pty
import signal
import subprocess

from harness import wait_for


def on_a_terminal(command, **environment):
    leader, follower = pty.openpty()
    inherited = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
    subprocess.run(command, stdout=follower, env=inherited | {"TERM": "xterm"} | environment)
    os.close(follower)
    with open(leader, "rb", buffering=0) as screen:
        return screen.read(65536).decode()


def read_until(child, text):
    for line in child.stdout:
        if text in line:
            return line
    raise AssertionError(f"The stream ended without {text}")


def test_status_sets_the_record_beside_each_brokers_belief(cluster):
    cluster.kcat("-P", "-t", "ftest", "-p", "1", stdin="a\nb\n")
    cluster.expect("hw:ftest-1@1 == 2 within 10s")
    cluster.expect("hw:ftest-1@3 == 2 within 10s")
    status = cluster.status()
    assert status["controller"] == {"id": 1, "epoch": 1}
    assert status["brokers"][0]["log_dir"] == str(cluster.folder / "broker-1/data")
    assert 0 < status["brokers"][0]["session_left_ms"] <= 600
    view = {"leader_epoch": 0, "log_end": 2, "high_watermark": 2}
    assert status["partitions"][1] == {
        "topic": "ftest",
        "partition": 1,
        "leader": 2,
        "leader_down": False,
        "leader_epoch": 0,
        "replicas": [2, 3, 1],
        "adding": [],
        "removing": [],
        "isr": [2, 3, 1],
        "views": [
            {"broker": broker, "role": "leader" if broker == 2 else "follower"} | view
            for broker in (1, 2, 3)
        ],
    }


def test_with_every_broker_dead_sessions_still_end_and_the_leader_is_marked(cluster):
    cluster.ctl("kill all")
    cluster.expect("live == none within 5session")
    assert (cluster.get("leader:ftest-1"), cluster.get("offline")) == ("2", "3")
    assert cluster.status()["controller"] is None
    row = next(line for line in cluster.ctl("status").stdout.splitlines() if "ftest-1" in line)
    assert "2 DOWN" in row and "OFFLINE" in row
    kills = {event["id"] for event in cluster.events() if event["kind"] == "kill"}
    assert {e["cause"] for e in cluster.events() if e["kind"] == "session-expired"} == kills


def test_status_shows_a_split_brain_and_fits_a_small_screen(lab):
    lab.up("--set lab.history.drop.idle.followers=true")
    lab.ctl("topic create many --partitions 30")
    lab.ctl("topic create t --assignment 2:3")
    lab.ctl("isolate 2 --from registry")
    lab.expect("leader:t-0@3 == 3 within 10session")
    assert lab.get("leader:t-0@2") == "2"
    text = lab.ctl("status").stdout
    for part in (
        "SPLIT BRAIN",
        "Broker 2 believes that it leads",
        "Broker 2: isolated from the registry",
        "lab.history.drop.idle.followers=true",
        "NO SESSION",
        "more: ctl status --all",
    ):
        assert part in text
    assert len(text.splitlines()) < 24 and max(map(len, text.splitlines())) <= 80
    assert lab.ctl("status --all").stdout.count("\nmany-") == 30
    assert "many" not in lab.ctl("status t").stdout.split("FAULT")[0]


def test_colour_is_only_for_a_terminal_that_wants_it(lab):
    lab.up("--brokers 1")
    assert "\x1b[" in on_a_terminal(lab.command("status"))
    assert "\x1b[" not in on_a_terminal(lab.command("status"), NO_COLOR="1")
    assert "\x1b[" not in lab.ctl("status").stdout


def test_an_expiry_that_the_lab_did_not_cause_is_called_out(lab):
    lab.up()
    lab.ctl("pause 3")
    outsider = lab.broker(2)["pid"]
    os.kill(outsider, signal.SIGSTOP)
    lab.expect("live == 1 within 10session")
    os.kill(outsider, signal.SIGCONT)
    lab.ctl("resume 3")
    [warning] = lab.status()["warnings"]
    assert "Broker 2" in warning and "starved machine" in warning


def test_facts_print_as_numbers_lists_or_none(cluster):
    cluster.ctl("stop 2")
    cluster.ctl("settle")
    expected = {
        "leader:ftest-1": "3",
        "follower:ftest-1": "1",
        "isr:ftest-1": "3,1",
        "isr:ftest-1@3": "3,1",
        "isr:ftest-1@2": "unknown",
        "replicas:ftest-1": "2,3,1",
        "epoch:ftest-1": "1",
        "hw:ftest-1": "0",
        "live": "1,3",
        "all": "1,2,3",
        "controller-epoch": "1",
        "coordinator:nobody": "none",
        "under-replicated": "3",
        "offline": "0",
    }
    assert {fact: cluster.get(fact) for fact in expected} == expected
    assert cluster.json("get isr:ftest-1") == {"fact": "isr:ftest-1", "value": [3, 1]}
    cluster.expect("leader:ftest-0 == controller")
    refusal = cluster.json("get isr:ftets-1", status=1)
    assert refusal["error_names"] == ["UNKNOWN_TOPIC_OR_PARTITION"]
    assert "Did you mean 'ftest'?" in refusal["error"]


def test_a_failed_expect_shows_what_it_saw_and_what_led_there(cluster):
    assert cluster.json("expect leader:ftest-1 == 2 for 100ms")["waited_ms"] >= 100
    assert "within 50 ms, but it was 2" in cluster.refused("expect leader:ftest-1 == 3 within 50ms")
    cluster.ctl("kill 2")
    message = cluster.refused("expect leader:ftest-1 == 2 for 20session")
    story = ["it was 3", "Broker 2 was killed", "session of broker-2 expired", "ftest-1"]
    places = [message.rindex(part) for part in story]
    assert places == sorted(places), message
    assert "cannot be compared" in cluster.refused("expect live != nobody", status=2)


def test_settle_waits_for_a_follower_that_is_falling_out(cluster):
    cluster.ctl("cut 3 2 --one-way")
    cluster.ctl("produce ftest x --partition 1 --acks 1")
    assert "still waiting for" in cluster.refused("settle --timeout 0s")
    cluster.ctl("settle")
    assert cluster.get("isr:ftest-1") == "2,1"
    cluster.ctl("heal")
    cluster.ctl("settle")
    assert cluster.get("isr:ftest-1") == "2,1,3"


def test_an_election_can_be_traced_back_to_the_kill(cluster):
    cluster.ctl("kill 2")
    cluster.ctl("settle")
    events = {event["id"]: event for event in cluster.events()}
    assert all(event["cause"] in events for event in events.values() if event["cause"])
    about = cluster.events("--partition", "ftest-1")
    assert {(event["topic"], event["partition"]) for event in about} == {("ftest", 1)}
    assert cluster.events("--partition", "ftest-1", "--last", "2") == about[-2:]
    chain = [about[-1]]
    while chain[-1]["cause"]:
        chain.append(events[chain[-1]["cause"]])
    assert [event["kind"] for event in chain[-2:]] == ["session-expired", "kill"]
    assert chain[-1] in cluster.events("--broker", "2")
    assert chain[-1] not in cluster.events("--broker", "3")


def test_streams_follow_until_ctrl_c(lab):
    lab.up()
    lines = ("events --follow", "logs 3 --follow", "registry watch /brokers/ids")
    events, logs, watch = streams = [lab.spawn(lab.command(f"{line} --json")) for line in lines]
    assert json.loads(watch.stdout.readline())["children"] == ["1", "2", "3"]
    lab.ctl("stop 3")
    assert json.loads(read_until(events, '"kind":"stop"'))["broker"] == 3
    assert json.loads(read_until(watch, "NodeChildrenChanged"))["children"] == ["1", "2"]
    log = (lab.folder / "broker-3/server.log").read_text()
    assert lab.ctl("logs 3").stdout == log
    assert [
        json.loads(logs.stdout.readline())["line"] for _ in log.splitlines()
    ] == log.splitlines()
    for stream in streams:
        stream.send_signal(signal.SIGINT)
        assert stream.wait() == 0


def test_ctrl_c_ends_a_wait_that_has_said_what_it_is_for(lab):
    lab.up("--brokers 1")
    waiting = lab.spawn(lab.command("expect live == 9 within 1h"))
    assert "Waiting for live == 9" in waiting.stderr.readline()
    waiting.send_signal(signal.SIGINT)
    assert wait_for(waiting.poll) == 130


def test_the_registry_holds_kafkas_znodes(lab):
    lab.up()
    assert lab.ctl("registry ls /brokers/ids/").stdout == "1\n2\n3\n"
    assert json.loads(lab.ctl("registry get /controller").stdout)["brokerid"] == 1
    assert lab.json("registry get /controller")["ephemeral_owner"] == "broker-1"
    assert lab.json("registry get /controller_epoch")["ephemeral_owner"] is None
    assert "Did you mean '/controller'?" in lab.refused("registry get /controler")
    owners = [session["owner"] for session in lab.json("registry sessions")]
    assert sorted(owners) == ["broker-1", "broker-2", "broker-3"]
