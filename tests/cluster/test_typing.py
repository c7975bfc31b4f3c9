"""A beginner's typing, in ctl, in its shell and in scripts. The table is in advice_test.cpp."""

import json
import os
import re

from harness import BIN, run


def suggestion(error):
    return re.search(r"^Try: (ctl .*)$", error, re.MULTILINE)[1]


def test_what_is_suggested_does_what_was_meant_when_it_is_pasted_into_bash(lab, tmp_path):
    def retype(line, *words, status=2):
        command = suggestion(lab.refused(line, *words, status=status))
        environment = os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}"}
        return run(["bash", "-c", command], env=environment, cwd=tmp_path).stdout

    lab.up()
    retype("kafka-topics.sh --bootstrap-server x:1 --create --topic t --replica-assignment 1:2:3")
    value = "it's $(touch ran) `touch ran` {a,b} ~ *"
    retype("send t", value)
    retype("produce to t second", status=1)
    assert retype("consume --topic t --from-beginning").splitlines() == [value, "second"]
    assert not (tmp_path / "ran").exists()
    assert retype("who is the leader of t") == "1\n"
    retype("replicas t")
    retype("iptables -A INPUT -p tcp --dport 29092 -j DROP")
    assert lab.broker(2)["faults"]
    lab.refused("kill broker 3", status=2)
    assert lab.broker(3)["process"] == "running"
    retype("kill broker 3")
    assert lab.broker(3)["process"] == "stopped"


def test_the_shell_gives_the_same_advice(lab):
    lines = {
        "create topic t": "ctl topic create t",
        "next": "ctl course next",
        "failover": "ctl course start failover",
        "$ $KAFKA/bin/kafka-topics.sh \\\n  --describe \\\n  --topic t": "ctl topic describe t",
    }
    errors = lab.ctl("shell", stdin="\n".join(lines) + "\n", status=1).stderr
    assert re.findall(r"^Try: (.*)$", errors, re.MULTILINE) == list(lines.values())
    assert "4 lines failed" in errors


def test_a_script_with_such_lines_does_not_start_and_works_once_they_are_replaced(lab):
    script = "up --timing fast\ncreate topic t\nsudo iptables -A INPUT -j DROP\nkill broker 2\n"
    errors = lab.script(script, status=2).stderr
    assert re.findall(r"script.lab:(\d)", errors) == ["2", "3", "4"]
    lines = re.findall(r"^Try: (.*)$", errors, re.MULTILINE)
    assert lines == ["ctl topic create t", "ctl isolate 1", "ctl kill 2"]
    run([BIN / "ctl", "run", "/dev/stdin", "--sim"], stdin="\n".join(["up", *lines]))


def test_the_kafka_commands_that_a_lesson_prints_lead_back_to_the_lessons_own(lab):
    script = """lesson "Round trip"
        up
        topic create t --assignment 1:2:3 --config min.insync.replicas=2
        topic alter t --partitions 2
        topic describe t
        config topic t retention.ms=60000
        group list
        pause 1
        resume 1
        isolate 1 --inbound
        heal
        topic delete t"""
    shown = run([BIN / "ctl", "run", "/dev/stdin", "--sim", "--json"], stdin=script).stdout
    steps = [cue["kafka"] for cue in map(json.loads, shown.splitlines()) if "kafka" in cue][1:]
    assert len(steps) == 10
    for step in steps:
        error = lab.ctl("shell", stdin=step["kafka"] + "\n", status=1).stderr
        assert suggestion(error) == f"ctl {step['ctl']}"
