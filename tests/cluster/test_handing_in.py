"""From a teacher's handout to a student's answer: course handout, course submit and variants.

tests/unit/lab/handing_in_test.cpp takes every built-in challenge this way in the simulator.
"""

import json

import pytest
from harness import BIN, run

MYSTERY = """challenge "Who is cut off?"
# The trick is the firewall.
up
let sick = pick 1 2 3
hidden isolate $sick --inbound
say Find the broker.
student
check answer broker == $sick of 1,2,3 --points 2
solution
  answer broker=$sick
"""


TWO_VARIANTS = """challenge "Stop one"
up {}
let one = pick 2 3
allow stop
student
check live lacks $one
solution
  stop 2
"""


def graded(*words, status):
    return json.loads(run([BIN / "ctl", "grade", "--json", *words], status=status).stdout)[
        "answers"
    ]


def test_what_passed_when_typed_is_saved_and_passes_when_graded(lab, tmp_path):
    answer = tmp_path / "answer.lab"
    assert "No challenge has been started" in lab.refused("course submit", answer)
    lab.ctl("course start fool-a-producer --student Ann --timing fast")
    lab.ctl("split 1 2,3")
    lab.ctl("settle")  # It only looks, so to the lab it is a person's pause.
    lab.refused("kill 1")
    lab.ctl("produce t --acks 1 --to 1 --timeout 6s", stdin="x\ny\n")
    lab.ctl("heal")
    lab.ctl("course check")
    lab.ctl("down")
    assert lab.json("course submit", answer)["passed"]
    text = answer.read_text()
    assert "--student ann" in text and "split 1 2,3\nsettle\nproduce t" in text
    assert "--count 2" in text and "--timeout 10session" in text and "kill" not in text
    [row] = graded("fool-a-producer", answer, "--sim", status=0)
    assert row["student"] == "ann"


def test_a_near_miss_is_saved_with_its_reason_and_the_student_goes_on(lab, tmp_path):
    answer, essay = tmp_path / "answer.lab", tmp_path / "essay.txt"
    essay.write_text("Mine")
    lab.ctl("course start share-the-lead --mode kraft --timing fast")
    lab.ctl("elect preferred")
    assert "ctl did not make it" in lab.refused("course submit", essay, status=2)
    assert "orders-2" in lab.ctl("course submit", answer, status=1).stdout
    typed = f"reassign orders-2 3,1,2 --wait\nsettle\nelect preferred\nsave {answer} --force\n"
    assert "Saved as an answer" in lab.ctl("shell", stdin=typed).stdout
    [row] = graded("share-the-lead", answer, "--sim", status=0)
    assert row["mode"] == "kraft"


def test_a_long_pause_is_repeated_if_the_pass_depends_on_it(lab, tmp_path):
    challenge, answer = tmp_path / "hw.lab", tmp_path / "answer.lab"
    challenge.write_text(
        'challenge "Wait"\nup --brokers 1\ntopic create t --replication-factor 1\nallow load\n'
        "student\ncheck acked:t above 1\n"
    )
    lab.ctl("course start", challenge, "--timing", "fast")
    lab.ctl("load start t --rate 1")
    lab.expect("acked:t above 1 within 60s")
    lab.ctl("load stop")
    lab.ctl("course check")
    assert lab.json("course submit", answer)["passed"] and "\nwait " in answer.read_text()


def test_a_written_answer_gets_pauses_and_a_miss_says_if_it_hangs_on_timing(tmp_path):
    zombie = "split 1 2,3\n{0}produce t x --acks 1 --to 1\n{0}heal\n"
    for name, text in {
        "a": zombie.format(""),
        "b": zombie.format("wait 0s\n"),
        "c": "split 1 2,3\nheal",
    }.items():
        (tmp_path / f"{name}.txt").write_text(text)
    files = sorted(tmp_path.glob("*.txt"))
    paused, hurried, wrong = graded("fool-a-producer", *files, "--sim", status=1)
    assert paused["passed"] and not wrong["hangs_on_timing"]
    assert hurried["hangs_on_timing"] and "write `settle`" in hurried["reason"]
    [row] = graded("fool-a-producer", files[0], "--sim", "--no-pauses", status=1)
    assert row["hangs_on_timing"]

    race = "isolate 1 --from peers\nproduce t x --acks 1 --to 1\n{}isolate 1 --from controllers\n"
    files[0].write_text(race.format(""))
    files[1].write_text(race.format("wait 0s\n"))
    slow, quick = graded("fool-a-producer", *files[:2], "--sim", "--mode", "kraft", status=1)
    assert "`wait 0s`" in slow["reason"] and quick["passed"]


def test_a_student_gets_a_variant_of_a_handout_and_the_grader_uses_the_same(lab, tmp_path):
    own, handout, answers = tmp_path / "hw.lab", tmp_path / "handout.lab", tmp_path / "answers"
    own.write_text(MYSTERY)
    handout.write_text(lab.ctl("course handout", own).stdout)
    assert not any(word in handout.read_text() for word in ("isolate", "firewall", "sick"))
    seed = lab.json("course start", handout, "--student", "Ann", "--timing", "fast")["seed"]
    assert "without a solution" in lab.refused("course solution")
    assert "no answer yet" in lab.refused("course submit", tmp_path / "ann.txt")
    (lab.folder / "challenge/actions").unlink()  # As if release 1.1.0 had begun the attempt.
    [hidden] = lab.json("course answer broker=1")["hidden"]
    assert "were not noted" in lab.refused("course submit", tmp_path / "ann.txt")
    sick = int(hidden.split()[1])

    answers.mkdir()
    (answers / "ann.txt").write_text(f"answer broker={sick}")
    (answers / "bob.txt").write_text(f"course start hw --seed {seed}\nanswer broker={sick}")
    for name in ("cy", "di"):
        (answers / f"{name}.txt").write_text(f"course start hw --student ANN\nanswer broker={sick}")
    ann, bob, cy, _ = graded(own, answers, "--sim", "--per-student", status=None)
    assert (ann["seed"], ann["points"], cy["seed"]) == (seed, 2, seed)
    assert bob["seed"] != seed and "'di.txt' also names the student 'ann'" in cy["warning"]
    assert [row["seed"] for row in graded(own, answers, "--sim", status=None)] == [1, *[seed] * 3]
    assert len(graded(own, answers, "--sim", "--student", "ann", status=0)) == 4


def test_the_solution_is_played_in_each_variant(tmp_path):
    (tmp_path / "hw.lab").write_text(TWO_VARIANTS.format(""))
    rows = graded(tmp_path / "hw.lab", "--solution", "--sim", status=1)
    verdicts = {row["answer"]: row["verdict"] for row in rows}
    assert verdicts == {"(solution, one=2)": "passed", "(solution, one=3)": "failed"}


def test_a_forgotten_id_is_told_to_the_student_and_to_the_teacher(lab, tmp_path):
    own, handout, answer = tmp_path / "homework.lab", tmp_path / "hw1.lab", tmp_path / "ann.lab"
    own.write_text(TWO_VARIANTS.format(""))
    handout.write_text(lab.ctl("course handout", own).stdout)
    brief = lab.ctl("course start", handout, "--seed", "3", "--timing", "fast").stdout
    assert "This is variant number 3." in brief and "hw1.lab --student ID" in brief
    lab.ctl("stop 3")
    assert "You gave no --student" in lab.ctl("course submit", answer).stderr
    (tmp_path / "bare").mkdir()
    (tmp_path / "bare/ann.lab").write_text("stop 3")
    words = [answer, tmp_path / "bare", "--sim", "--student", "ann@example.edu"]
    forgot, unsaid = (row["reason"] for row in graded(own, *words, status=1))
    assert "began the challenge without --student" in forgot and "alone with --seed 3" in forgot
    assert "hw1" not in forgot and "does not say which variant" in unsaid


@pytest.mark.parametrize(("up", "mode"), [("--mode kraft", "kraft"), ("", "zookeeper")])
def test_an_answer_chooses_its_mode_only_if_the_challenge_does_not(tmp_path, up, mode):
    (tmp_path / "hw.lab").write_text(TWO_VARIANTS.format(up))
    (tmp_path / "a.lab").write_text("course start hw --seed 1 --mode zookeeper\nstop 2")
    graded(tmp_path / "hw.lab", tmp_path / "a.lab", "--sim", "--csv", tmp_path / "g.csv", status=0)
    headings, row = (tmp_path / "g.csv").read_text().splitlines()
    assert headings.endswith(",seed,mode") and row.endswith(f",1,{mode}")


def test_a_handout_that_is_no_mystery_stays_readable(lab):
    handout = lab.ctl("course handout lose-a-write").stdout
    assert "\nallow produce t --acks all\n" in handout and "\nhint " in handout
    assert "stop 2 3" not in handout and "\nsolution" not in handout


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("check live == 1 --points many", "a number from 0"),
        ('check live == 1 --points 1 else "No." --points 2', "one --points"),
        ("obscured 6368x5", "damaged"),
    ],
)
def test_a_mistake_in_points_or_in_a_handout_is_placed(lab, tmp_path, line, complaint):
    (tmp_path / "hw.lab").write_text(f'challenge "Mine"\nup\nstudent\n{line}\n')
    message = lab.refused("course handout", tmp_path / "hw.lab", status=2)
    assert "hw.lab:4: " in message and complaint in message
