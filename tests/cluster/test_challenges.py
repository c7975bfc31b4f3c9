"""Challenges: each built-in one under `grade`, and the student's way through `course`."""

import json
import re

import pytest
from challenge_answers import ANSWERS, BY_THE_CONTROLLERS_SETTING
from harness import BIN, course, run

MYSTERY_SEEDS = (1, 2, 5)  # One for each cause of mystery-quorum.


def verdicts(*words, status):
    output = run([BIN / "ctl", "grade", "--json", *words], status=status).stdout
    return {each["answer"]: each["verdict"] for each in json.loads(output)["answers"]}


def assert_graded(folder, words, right, wrong):
    scripts = {f"{number}.lab": script for number, script in enumerate([*right, *wrong])}
    (folder / "answers").mkdir()
    for name, script in scripts.items():
        (folder / "answers" / name).write_text(script.replace("; ", "\n"))
    words = words if "--seed" in words else [*words, "--seed", "1"]
    given = verdicts(*words, folder / "answers", "--solution", status=1)
    assert {scripts.get(name, name): verdict for name, verdict in given.items()} == (
        dict.fromkeys(["(solution)", *right], "passed") | dict.fromkeys(wrong, "failed")
    )


@pytest.mark.parametrize("challenge", course("challenge"))
def test_the_solution_passes_and_the_nearest_miss_does_not(tmp_path, challenge):
    wrong = ANSWERS[challenge].wrong
    assert_graded(tmp_path, [challenge], [], ["", wrong[0]])


@pytest.mark.parametrize("challenge", course("challenge"))
def test_right_answers_pass_and_nearly_right_ones_fail(tmp_path, challenge):
    right, wrong = ANSWERS[challenge]
    assert_graded(tmp_path, [challenge, "--sim"], right, ["", *wrong])


@pytest.mark.parametrize(
    "challenge", sorted({*course("challenge", "kraft")} & {*course("challenge", "zookeeper")})
)
def test_a_challenge_is_judged_alike_in_kraft_mode(tmp_path, challenge):
    right, wrong = ANSWERS[challenge]
    right = [answer for answer in right if answer != BY_THE_CONTROLLERS_SETTING]
    assert_graded(tmp_path, [challenge, "--sim", "--mode", "kraft"], right, ["", *wrong])


@pytest.mark.parametrize("seed", range(2, 9))
def test_no_lucky_election_lets_an_unsafe_answer_pass(tmp_path, seed):
    words = ["save-the-metadata", "--sim", "--seed", str(seed)]
    assert_graded(tmp_path, words, *ANSWERS["save-the-metadata"])


def test_each_cause_of_the_quorums_mystery_is_concealed_and_can_be_repaired(lab):
    causes = set()
    for seed in MYSTERY_SEEDS:
        lab.ctl(f"course start mystery-quorum --seed {seed} --timing fast")
        for view in ("status", "status --json", "quorum", "quorum --json", "events"):
            shown = lab.ctl(view).stdout
            assert not re.search("paused|cut |dropped|isolate|only 1 of", shown, re.I), view
        solution = lab.json("course solution")["solution"]
        for line in solution:
            if not line.startswith("say "):
                lab.ctl(line)
        causes |= {line for line in solution if line.startswith("course answer")}
        assert lab.json("course check")["passed"]
    assert len(causes) == 3


def test_the_template_is_a_sound_challenge(tmp_path):
    path = tmp_path / "mine.lab"
    path.write_text(run([BIN / "ctl", "course", "template"]).stdout)
    assert verdicts(path, "--solution", status=0) == {"(solution)": "passed"}


def progress(lab, name):
    return next(each["progress"] for each in lab.json("course") if each["name"] == name)


def test_a_student_works_through_a_challenge(lab):
    assert "No challenge has been started" in lab.refused("course check")
    assert "Did you mean 'lose-a-write'?" in lab.refused("course start lose-a-wirte", status=2)
    assert "produce t --acks all" in lab.ctl("course start lose-a-write --timing fast").stdout
    assert progress(lab, "lose-a-write") == "started"
    assert "does not allow `wipe`" in lab.refused("wipe 1")
    assert "with these arguments" in lab.refused("produce t x --acks 1")
    assert "No acknowledged record is missing" in lab.ctl("course check", status=1).stdout
    assert lab.json("course hint")["hints_left"] == 2
    for line in ("stop 2 3", "produce t x", "kill 1", "start 2", "settle", "elect unclean t-0"):
        lab.ctl(line)
    assert "Passed" in lab.ctl("course check").stdout
    lab.ctl("down --purge")
    assert progress(lab, "lose-a-write") == "done"


def test_a_challenge_spares_the_users_own_lab(cluster):
    assert "needs an empty lab" in cluster.refused("course start lose-a-write")
    assert cluster.get("leader:ftest-1") == "2"


def test_a_mystery_is_concealed_until_it_is_answered(lab):
    lab.ctl("course start mystery-timeouts --seed 5 --timing fast")
    for view in (
        "status",
        "status --json",
        "events",
        "events --json",
        "logs 1",
        "logs 2",
        "logs 3",
    ):
        shown = lab.ctl(view).stdout
        assert "inbound" not in shown and "isolate" not in shown, view
    assert not any(broker["faults"] for broker in lab.status()["brokers"])
    assert "give the mystery away" in lab.refused("heal")
    assert "does not answer the question" in lab.refused("course answer broker=9", status=2)

    [sick] = [n + 1 for n in range(3) if lab.get(f"serving:orders-{n}") == "no"]
    assert f"ctl isolate {sick} --inbound" in lab.ctl(f"course answer broker={sick}").stdout
    assert "The first answer counts" in lab.refused("course answer broker=4")
    assert lab.broker(sick)["faults"]
    assert lab.json("course check")["passed"]


def test_a_brief_breach_of_check_always_is_seen(lab):
    lab.ctl("course start patch-them-all --timing fast")
    lab.ctl("restart 2")
    assert "without a leader" in lab.ctl("course check", status=1).stdout


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("up\ncheck live == 1", "mine.lab:3: `check` belongs below `student`"),
        ("up\nstudent", "every answer would pass"),
        ("up\nallow kil\nstudent\ncheck live == 1", "mine.lab:3: 'kil' is not a command"),
        ("up\nallow run\nstudent\ncheck live == 1", "cannot be allowed"),
        ("up\nhidden kill 1\nstudent\ncheck live == 1", "Add a `check answer`"),
    ],
)
def test_a_mistake_in_a_challenge_is_placed(lab, tmp_path, body, complaint):
    path = tmp_path / "mine.lab"
    path.write_text(f'challenge "Mine"\n{body}\n')
    assert complaint in lab.refused("course start", path, status=2)
