"""What works on real processes works in the simulator too: the clock, a presentation, the page."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import BIN, ROOT, run, wait_for
from terminal import Terminal
from web import Site

OPENING = """up --timing class --controller 3 --set auto.leader.rebalance.enable=false --ports auto
topic create t --assignment 1:2:3
"""
BACKENDS = pytest.mark.parametrize("backend", [[], ["--sim"]], ids=["processes", "simulator"])


def play(tmp_path, text, *words, status=0):
    (tmp_path / "s.lab").write_text(OPENING + text)
    return run([BIN / "ctl", "run", tmp_path / "s.lab", *words], status=status)


def results(output):
    lines = map(json.loads, output.stdout.splitlines())
    return [line["result"] for line in lines if "result" in line]


@BACKENDS
def test_a_frozen_cluster_serves_clients_and_ends_no_session_until_it_is_stepped(tmp_path, backend):
    text = """freeze
        produce t --count 3
        kill 1
        fails produce t --count 1 --timeout 1s
        fails settle
        expect live == 1,2,3
        step 0.5session
        expect leader:t-0 == 1
        step
        expect leader:t-0 == 2
        expect hw:t-0 == 3
        registry sessions
        thaw
        start 1
        expect isr:t-0 == 1,2,3 within 2session
        """
    seen = [each for each in results(play(tmp_path, text, "--json", *backend)) if each]
    frozen, half, rest = (each for each in seen if isinstance(each, dict) and each.get("frozen"))
    assert half["stepped_ms"] == 3000 and not half["events"]
    assert half["time_ms"] - frozen["time_ms"] == 3000
    assert 2400 < rest["stepped_ms"] <= 3000
    assert "session-expired" in [event["kind"] for event in rest["events"]]
    sessions = next(each for each in seen if isinstance(each, list))
    assert sorted(session["owner"] for session in sessions) == ["broker-2", "broker-3"]


@BACKENDS
def test_speed_hurries_the_brokers_and_not_a_clients_timeout(tmp_path, backend):
    text = "speed 10\nkill 1\nproduce t late --timeout 5s\nget leader:t-0\n"
    assert results(play(tmp_path, text, "--json", *backend))[-1]["value"] == 2


def test_a_simulated_load_and_wait_follow_the_labs_clock_at_any_speed(tmp_path):
    def sent(speed):
        text = f"load start t --rate 10\nspeed {speed}\nwait 20s\nget acked:t\n"
        return results(play(tmp_path, text, "--json", "--sim"))[-1]["value"]

    assert [sent(speed) for speed in (0.3, 1, 7)] == pytest.approx([201] * 3, abs=8)


def test_a_run_that_a_backend_refuses_ends_with_its_usual_json(tmp_path):
    lines = play(tmp_path, "logs 1\n", "--sim", "--json", status=2).stdout.splitlines()
    assert json.loads(lines[-1]).items() >= {"passed": False, "seed": 1, "failed_line": 3}.items()


def test_a_simulated_load_stands_still_while_the_clock_does(tmp_path):
    text = """load start t --rate 10 --timeout 1s
        freeze
        kill 1
        let before = get acked:t
        fails produce t --count 1 --timeout 1m
        expect acked:t == $before
        expect failed:t == 1
        """
    assert "ok: failed:t is 1" in play(tmp_path, text, "--sim").stdout


def test_a_freeze_changes_nothing_that_follows_in_the_simulator(tmp_path):
    def journal(between):
        text = f"produce t --count 5\nkill 1\n{between}\nsettle\nevents\n"
        events = results(play(tmp_path, text, "--sim", "--json"))
        return [(e["actor"], e["kind"]) for e in events if e and e.get("actor", "ctl") != "ctl"]

    plain = journal("")
    assert ("broker-3", "leader-elected") in plain
    assert journal("freeze\nwhy t-0\nspeed 10\nspeed 1\nthaw") == plain


@pytest.mark.parametrize(
    ("line", "words", "refusal"),
    [
        ("logs 1", ["--sim"], "s.lab:3: `logs` cannot be used with --sim: "),
        ("consume t --follow", ["--sim"], "s.lab:3: `--follow` cannot be used with --sim: "),
        ("registry watch /", ["--sim"], "s.lab:3: `registry watch` cannot be used with --sim: "),
        ("status", ["--sim", "--keep"], "`--keep` cannot be used with --sim: "),
        ("glitch tear", [], "s.lab:3: `glitch tear` cannot be used with real processes: "),
        ("step", ["--kafka", "nowhere"], "s.lab:3: `step` cannot be used with --kafka: "),
        ("start 4 --set lab.reachability.check=true", ["--kafka", "nowhere"], "no such setting"),
    ],
)
def test_what_a_backend_cannot_do_is_refused_before_anything_starts(tmp_path, line, words, refusal):
    output = play(tmp_path, line + "\n", *words, status=2)
    assert refusal in output.stderr and not output.stdout


def test_a_simulated_lesson_can_be_presented_with_a_visit_to_the_shell(tmp_path):
    lesson = OPENING + 'kill 1\nask "Who will lead?" leader:t-0\nexpect leader:t-0 == 2\n'
    (tmp_path / "s.lab").write_text(lesson)
    terminal = Terminal([BIN / "ctl", "run", tmp_path / "s.lab", "--sim", "--present"], os.environ)
    try:
        for command in ("up", "topic create", "kill 1"):
            terminal.see(f"$ ctl {command}", "Space: run it")
            terminal.type(" ")
        terminal.see("1 DOWN", "ENDING", "FROZEN", "Your prediction")
        terminal.type("2\r")
        terminal.see("$ ctl expect", "Space: run it")
        terminal.type("s")
        terminal.see("ctl (frozen)> ")
        assert "expired" in terminal.enter("step")
        terminal.type("exit\r")
        terminal.see("NO SESSION", "Space: run it")
        terminal.type(" ")
        terminal.see("You were right.", "Space: go on")
        terminal.type(" ")
        assert terminal.finish() == 0
    finally:
        terminal.close()


@pytest.fixture
def simulated_site(lab):
    lab.command = lambda line, *words: [BIN / "ctl", *line.split(), *words]  # It takes no --lab.
    site = Site(lab, "--sim")
    del lab.command
    yield site
    site.close()


def scene_where(site, holds, what):
    return wait_for(lambda: (scene := site.state()["scene"]) and holds(scene) and scene, what)


def test_the_page_runs_a_simulated_cluster_whose_time_passes_by_itself(simulated_site):
    site = simulated_site
    assert site.state()["scene"] is None
    for line in ("up --timing fast", "topic create t --assignment 1:2:3", "load start t", "kill 1"):
        assert site.command(line)["done"], line
    scene_where(site, lambda scene: [p["leader"] for p in scene["partitions"]] == [2], "a failover")
    assert "killed" in site.command("why t-0")["text"]
    assert site.command("freeze")["done"]
    frozen = scene_where(site, lambda scene: scene["frozen"], "the freeze")
    assert site.command("step 1s")["done"]
    stepped = scene_where(
        site, lambda scene: scene["time_ms"] > frozen["time_ms"] + 999, "the step"
    )
    assert stepped["time_ms"] - frozen["time_ms"] == pytest.approx(1000, abs=0.01)
    assert site.command("thaw")["done"] and site.command("start 1")["done"]
    scene_where(site, lambda scene: len(scene["partitions"][0]["isr"]) == 3, "a whole ISR")
    assert scene_where(site, lambda scene: scene["clients"], "an audit")["clients"][0]["acked"] > 0
    assert "/shm/" not in Path(f"/proc/{site.process.pid}/maps").read_text()


def test_the_page_shows_how_long_a_simulated_write_has_waited(simulated_site):
    site = simulated_site
    for line in ("up", "topic create t --assignment 1:2:3", "load start t", "pause 2"):
        assert site.command(line)["done"], line

    def waits():
        return [sample["wait_ms"] or 0 for sample in site.state()["samples"]]

    wait_for(lambda: max(waits(), default=0) > 300, "a long wait in the plot")


def test_the_page_presents_a_simulated_lesson_to_its_end(simulated_site):
    site, token = simulated_site, {"X-Brokerlab-Token": simulated_site.token}
    site.request("POST", "/lesson/start", token, name="failover")
    answered, texts = 0, set()

    def next_prompt():
        lesson = site.state()["lesson"]
        is_new = lesson and (lesson["prompt"] > answered or lesson["waiting_for"] == "close")
        return is_new and lesson["waiting_for"] and lesson

    while (lesson := wait_for(next_prompt, "a prompt", 60))["waiting_for"] != "close":
        assert lesson["waiting_for"] != "choice", lesson["cues"][-1]
        texts |= {cue["text"] for cue in lesson["cues"]}
        answered = lesson["prompt"]
        site.request("POST", "/lesson/reply", token, prompt=answered, answer="")
        site.request("POST", "/skip", token)
    assert "In production" in texts
    assert scene_where(site, lambda scene: scene["brokers"], "the lesson's cluster")


@pytest.mark.skipif(not (BIN / "portable-lesson").exists(), reason="only `make test` builds it")
def test_the_portable_layers_play_a_lesson_on_one_thread_with_no_native_library():
    program = BIN / "portable-lesson"
    libraries = run(["ldd", program]).stdout
    assert "libfmt" in libraries
    assert not re.search("libuv|rdkafka|httplib|libedit|tinfo", libraries)
    requests = [{"path": "/lesson/start", "values": {"name": "failover"}}]
    for prompt in range(1, 25):
        requests += [
            {"path": "/lesson/reply", "values": {"prompt": str(prompt)}},
            {"path": "/skip"},
        ]
    lines = subprocess.check_output(
        [program], input="\n".join(map(json.dumps, requests)), text=True
    )
    news = [json.loads(line) for line in lines.splitlines()[1::2] if line]
    assert {each["lesson"]["waiting_for"] for each in news} >= {"go", "prediction"}
    scenes = [each["scene"] for each in news if each["scene"]]
    assert "stopped" in {broker["process"] for scene in scenes for broker in scene["brokers"]}


@pytest.mark.parametrize(
    ("path", "include", "objection"),
    [
        ("lab/cluster/x.h", '"lab/actions/commands.h"', "must not depend on lab/actions/"),
        ("lab/ui/http/x.h", '"lab/backends/process/lab.h"', "must not name a back end"),
        ("lab/backends/process/x.h", '"lab/backends/sim/world.h"', "must not name a back end"),
        ("lab/script/x.h", "<thread>", "portable code must not use <thread>"),
        ("lab/ui/page/x.h", '"lab/ui/http/viewer_updates.h"', "portable code must not use"),
        ("lab/explain/audit/x.h", '"lab/explain/why/findings.h"', "include each other"),
        ("lab/unknown/x.h", "<string>", "is in no layer"),
        ("brokerd/log/x.h", '"shm/faults.h"', "broker logic must not use"),
    ],
)
def test_the_include_check_holds_the_layers(tmp_path, path, include, objection):
    shutil.copytree(ROOT / "lab/explain", tmp_path / "lab/explain")
    check = ["/usr/bin/python3", ROOT / ".ci/check_includes.py", tmp_path]
    run(check)
    (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / path).write_text(f"#include {include}\n")
    assert objection in run(check, status=1).stderr
