"""ctl run: scripts, their throwaway labs, and the lesson of `make demo`."""

import json
import os
import signal
from xml.etree import ElementTree

import pytest
from harness import BIN, Lab, processes_under, run, wait_for

BUSY = "up\ntopic create t\nload start t\npause 3\nsay Ready\n"


class Runner:
    """Runs scripts whose throwaway labs all go to one folder."""

    def __init__(self, folder):
        self.script = folder / "s.lab"
        self.labs = folder / "throwaway"
        self.labs.mkdir()
        self.environment = os.environ | {"TMPDIR": str(self.labs)}

    def command(self, text, *words):
        self.script.write_bytes(text.encode())
        return [BIN / "ctl", "run", self.script, "--timing", "fast", *words]

    def run(self, text, *words, status=0):
        return run(self.command(text, *words), status=status, env=self.environment)

    def leftovers(self):
        return list(self.labs.iterdir()) + processes_under(self.labs)


@pytest.fixture
def runner(tmp_path):
    runner = Runner(tmp_path)
    yield runner
    for folder in runner.labs.iterdir():
        Lab(folder).clear_away()


def start_busy(lab, runner):
    child = lab.spawn(runner.command(BUSY + "wait 1h\n"), env=runner.environment)
    assert "Ready\n" in iter(child.stdout.readline, "")
    assert len(processes_under(runner.labs)) == 4
    return child


def test_the_lesson_of_make_demo(runner):
    command = [BIN / "ctl", "run", "failover", "--timing", "fast"]
    text = run(command, env=runner.environment).stdout
    assert "lost no acknowledged record" in text and "ctl up" in "".join(text.splitlines()[-8:])
    assert "The controller elects broker 2" in text
    assert runner.leftovers() == []


def test_a_script_says_lets_waits_and_expects_refusals(runner):
    text = runner.run(
        """up --controller 2
        let boss = get controller
        let role = the boss
        say Broker $boss is $role.
        fails NoNode registry get /nothing
        fails kill 9
        try kill 8
        kill $boss
        wait 1.5session
        expect live lacks $boss
        """
    ).stdout
    for part in (
        "Broker 2 is the boss.",
        "$ ctl kill 2",
        "refused, as expected",
        "refused: There is no broker 8",
        "ok: live is 1,3",
    ):
        assert part in text
    assert runner.leftovers() == []


def test_a_pasted_script_runs_like_a_clean_one(runner):
    pasted = "\ufeff$ ctl UP\t--brokers 1\r\n\r\nSay \u201cHi\u201d\r\nctl Get \u2018live\u2019\r\n"
    lines = [json.loads(line) for line in runner.run(pasted, "--json").stdout.splitlines()]
    assert lines[2:5] == [
        {"line": 3, "say": "Hi"},
        {"line": 4, "command": "get live"},
        {"line": 4, "result": {"fact": "live", "value": [1]}},
    ]
    assert lines[5]["passed"]


def test_nothing_starts_if_a_later_line_is_wrong(runner, lab):
    result = runner.run("say Hi\nup\nkil 1\n", "--lab", lab.folder, status=2)
    assert result.stderr == f"{runner.script}:3: 'kil' is not a command. Did you mean 'kill'?\n"
    assert result.stdout == "" and not lab.folder.exists()


@pytest.mark.parametrize(
    "line, message",
    [
        ("expect controller == 2", "Expected controller == 2, but it was 1"),
        ("fails status", "`status` should have failed"),
        ("fails NodeExists kill 9", "This should have failed with NodeExists"),
    ],
)
def test_a_failed_line_is_placed_and_the_lab_cleared_away(runner, line, message):
    result = runner.run(f"{BUSY}{line}\nsay Unreached\n", status=1)
    assert f"{runner.script}:6: {message}" in result.stderr
    assert "Unreached" not in result.stdout
    assert runner.leftovers() == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupted_script_leaves_nothing(lab, runner, number):
    child = start_busy(lab, runner)
    child.send_signal(number)
    assert child.wait() == 130
    assert runner.leftovers() == []


def test_even_a_killed_script_leaves_no_process(lab, runner):
    start_busy(lab, runner).kill()
    wait_for(lambda: not processes_under(runner.labs), "the lab's processes to end")


def test_keep_leaves_the_lab_running_and_says_where(runner):
    notes = runner.run("up --timing kafka\n", "--keep").stderr
    [folder] = runner.labs.iterdir()
    assert f"ctl --lab {folder} down --purge" in notes
    assert (Lab(folder).get("live"), Lab(folder).status()["timing"]) == ("1,2,3", "fast")


def test_a_script_plays_in_a_lab_only_if_given_it_by_option(lab, runner):
    lab.up()
    runner.environment["BROKERLAB_DIR"] = str(lab.folder)
    runner.run("up\nstop 2\n")
    lab.script("stop 3\n")
    assert lab.get("live") == "1,2"


def test_a_seed_repeats_placement_and_picks(runner):
    def outcome(seed):
        script = "up\ntopic create t\nlet n = pick 1 2 3 4 5 6 7 8 9\nsay $n\nget replicas:t-0\n"
        return runner.run(script, "--seed", seed).stdout.split("\n\n", 1)[1]

    outcomes = [outcome(seed) for seed in (1, 1, 2, 3)]
    assert outcomes[0] == outcomes[1] and len(set(outcomes)) > 1


def test_a_script_that_cannot_be_read_is_a_usage_error(lab, tmp_path):
    assert "Did you mean 'failover'?" in lab.refused("run failovr", status=2)
    assert "is a folder" in lab.refused("run", tmp_path, status=2)
    assert "too big" in lab.refused("run /dev/zero", status=2)


ZOMBIE = """let acks = all
up --controller 3
topic create t --assignment 1:2:3
section The cut
cut 2 1
cut 3 1
when acks=1 produce t x --acks $acks
when acks!=1 fails produce t x --acks $acks --timeout 1session
kill 1
section The result
ask "True or false: a write is lost." lost:t above 0
expect leader:t-0 == 2 within 30session
say It was acks=$acks.
"""


def test_with_plays_each_value_and_sets_the_damage_side_by_side(runner):
    text = runner.run(ZOMBIE, "--with", "ACKS=1,all").stdout
    assert text.index("A: True. Topic t has lost 1 acknowledged record.") < text.index(
        "A: False. Topic t has lost no acknowledged record."
    )
    rows = [line.split() for line in text.splitlines()[-9:]]
    assert rows[0] == ["acks=1", "acks=all"]
    assert ["Lost", "1", "0"] in rows and ["Failed", "0", "1"] in rows
    assert rows[7][0] == "Downtime" and rows[7][1] == "none" != rows[7][2]
    assert runner.leftovers() == []


def test_with_goes_on_after_a_failure_and_checks_every_value_first(runner):
    script = "let n = 1\nup --brokers $n\nexpect live == 1,2\n"
    result = runner.run(script, "--with", "n=1,2", "--json", status=1)
    runs = json.loads(result.stdout.splitlines()[-1])["runs"]
    assert [(each["with"], each["passed"]) for each in runs] == [("n=1", False), ("n=2", True)]
    assert f"With n=1: {runner.script}:3: " in result.stderr
    assert runner.run(script, "--with", "n=1,many", status=2).stdout == ""
    assert "these names: n." in runner.run(script, "--with", "acks=1,all", status=2).stderr


def test_from_first_brings_the_lab_to_the_state_that_the_section_expects(runner):
    text = runner.run(ZOMBIE, "--from", "result", "--with", "acks=1").stdout
    assert text.startswith("The result\n") and "kill" not in text
    assert "A: True. Topic t has lost 1 acknowledged record." in text and "It was acks=1." in text
    assert "2. The result" in runner.run(ZOMBIE, "--from", "3", status=2).stderr


def test_a_lesson_ends_with_production_kafka_and_kraft(runner):
    text = runner.run(
        """lesson Crashes
        kraft No sessions in ZooKeeper.
        up --brokers 1
        kafka systemctl start kafka
        topic create t --replication-factor 1
        production Use three replicas.
        """
    ).stdout
    parts = ["- Use three", "systemctl start", "--create --topic t", "- No sessions"]
    assert sorted(parts, key=text.index) == parts and "kafka-server-start" not in text


def test_junit_and_json_report_a_failure(runner, tmp_path):
    report = tmp_path / "report.xml"
    script = "up\nexpect live has 1\nexpect offline < 0 # <&>\nfails kill 9\n"
    result = runner.run(script, "--junit", report, "--json", status=1)
    last = json.loads(result.stdout.splitlines()[-1])
    assert (last["passed"], last["failed_line"]) == (False, 3)
    suite = ElementTree.parse(report).find("testsuite")
    assert [[each.tag for each in case] for case in suite] == [[], ["failure"], ["skipped"]]
    assert suite[1].get("name") == "line 3: expect offline < 0 # <&>"
    assert "but it was 0" in suite[1][0].text and suite.get("failures") == "1"

    runner.run("up\nkil \x01\n", "--junit", report, status=2)
    assert "s.lab:2:" in ElementTree.parse(report).find(".//error").text
    assert "over" in runner.run("up\n", "--junit", runner.script, status=2).stderr
    assert runner.script.read_text() == "up\n"
