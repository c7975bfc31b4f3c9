"""ctl grade, with answers that are careless, greedy or hostile."""

import csv
import json
import os
import signal
from pathlib import Path

import pytest
from harness import BIN, processes_under, run, wait_for

EXERCISE = """challenge "Move the leader"
up --controller 3
topic create t --assignment 1:2
let goal = 2
allow stop start produce topic config load
student
check leader:t-0 == $goal else "Broker 2 does not lead."
"""


@pytest.fixture
def homework(tmp_path):
    """Writes the exercise and the answers, and returns the command that grades them."""

    def prepare(answers, exercise=EXERCISE):
        (tmp_path / "exercise.lab").write_text(exercise)
        folder = tmp_path / "answers"
        folder.mkdir(exist_ok=True)
        for name, text in answers.items():
            (folder / name).write_bytes(text.encode())
        return [BIN / "ctl", "grade", tmp_path / "exercise.lab", folder]

    return prepare


def grades(command, *words, status=1):
    document = json.loads(run([*command, "--json", *words], status=status).stdout)
    return {each["answer"]: each for each in document["answers"]}


def test_each_answer_gets_its_verdict_and_reason_in_table_and_csv(homework, tmp_path):
    answers = {
        "ann.lab": "stop 1\n",
        "bob.txt": "\ufeff$ ctl STOP\t1\r\n\r\nctl course check\r\n",
        "=1+1.lab": "stop 2\n",
        "\x1b[2Jeve.lab": "stpo 1\n",
        "notes.pdf": "",
    }
    result = run([*homework(answers), "--csv", tmp_path / "grades.csv"], status=1)
    assert "2 passed, 1 failed, 1 rejected" in result.stderr and "notes.pdf" in result.stderr
    assert "Broker 2 does not lead." in result.stdout and "\x1b" not in result.stdout
    with (tmp_path / "grades.csv").open(newline="") as sheet:
        rows = {row["answer"]: row for row in csv.DictReader(sheet)}
    assert rows["ann.lab"]["verdict"] == rows["bob.txt"]["verdict"] == "passed"
    assert rows["'=1+1.lab"]["reason"].startswith("Broker 2 does not lead.")
    assert "Did you mean 'stop'?" in rows["\\x1b[2Jeve.lab"]["reason"]


def test_an_answer_stays_within_its_lab_and_its_limits(homework, tmp_path):
    attempts = {
        "kill 1": "does not allow `kill`",
        "fails kill 1\nstop 1": "does not allow `kill`",
        f"stop 1 --lab {tmp_path}/other": "--lab",
        f"run {tmp_path}/exercise.lab": "run",
        "down\nstop 1": "cannot use `down`",
        "freeze": "cannot use `freeze`",
        "metrics --serve": "--serve",
        "metrics --serve --port 9": "cannot use",
        "events --follow": "cannot use `events --follow`",
        "start 4 --port 19092": "--port",
        "start 4 --set advertised.listeners=PLAINTEXT://127.0.0.1:9": "cannot set",
        "start 4 5 6 7 8 9 10": "at most 9 brokers",
        "topic create big --partitions 5000": "at most 200 partitions",
        "produce t --count 99999999": "at most 100000 records",
        "load start t --rate 100000": "records a second",
        "stop $goal": "goal",
        "say x\n" * 1001: "at most 1000 lines",
        "#" * 100_001: "at most 100000 bytes",
    }
    command = homework({f"{index}.lab": text for index, text in enumerate(attempts)})
    (tmp_path / "answers/link.lab").symlink_to(tmp_path / "exercise.lab")
    graded = grades(command, "--jobs", 3)
    for index, reason in enumerate(attempts.values()):
        grade = graded[f"{index}.lab"]
        assert grade["verdict"] == "rejected" and reason in grade["reason"], grade
    assert "It is a link" in graded["link.lab"]["reason"]
    assert not (tmp_path / "other").exists()


def test_an_answer_cannot_change_the_checks(homework):
    assert grades(homework({"a.lab": "let goal = 1"}))["a.lab"]["verdict"] == "failed"


def test_a_timeout_never_passes_and_does_not_stop_the_rest(homework):
    graded = grades(homework({"a.lab": "stop 1\nwait 1h", "b.lab": "stop 1"}), "--timeout", "5s")
    assert [graded[name]["verdict"] for name in ("a.lab", "b.lab")] == ["timeout", "passed"]


def test_a_broken_set_up_is_a_fault_of_the_lab(homework):
    broken = EXERCISE.replace("let goal", "expect live == 7\nlet goal")
    assert grades(homework({"a.lab": "stop 1"}, broken))["a.lab"]["verdict"] == "lab-fault"


def attempts_begun(scratch):
    return list(scratch.glob("*/*/lab/challenge/attempt.properties"))


def test_an_answer_whose_lab_was_starved_is_run_again(homework, lab):
    scratch = Path(os.environ["TMPDIR"])
    command = homework({"a.lab": "expect live has 2 for 2session\nstop 1"})
    grader = lab.spawn([*command, "--json"])
    [attempt] = wait_for(lambda: attempts_begun(scratch), "the set-up")
    [broker] = processes_under(attempt.parents[1] / "broker-2")
    os.kill(broker, signal.SIGSTOP)  # As a machine would that has no processor left for it.
    [grade] = json.loads(grader.communicate()[0])["answers"]
    assert (grade["verdict"], grade["runs"]) == ("passed", 2)


def test_ctrl_c_leaves_nothing(homework, lab):
    grader = lab.spawn(homework({"a.lab": "wait 1h", "b.lab": "wait 1h"}))
    wait_for(lambda: len(attempts_begun(Path(os.environ["TMPDIR"]))) == 2, "both set-ups")
    grader.send_signal(signal.SIGINT)
    assert grader.wait() == 130  # The fixture looks for what is left.
