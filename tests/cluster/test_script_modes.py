"""Scripts, lessons and challenges in ZooKeeper mode and in KRaft mode."""

import json

import pytest
from harness import BIN, course, run

TELLS = "say Before: $mode\n{up}\nwhen mode=kraft say It is KRaft.\nsay After: $mode\n"
LOST_LEADER = """up
topic create t --assignment 1
kill 1
ask "Which broker leads?" leader:t-0
ask "What is the ISR?" isr:t-0
settle
expect leader:t-0 == none
"""


@pytest.fixture
def play(tmp_path):
    def in_simulator(text, *words, status=0):
        (tmp_path / "s.lab").write_text(text)
        return run([BIN / "ctl", "run", tmp_path / "s.lab", "--sim", *words], status=status)

    return in_simulator


def said(result):
    return [cue["say"] for cue in map(json.loads, result.stdout.splitlines()) if "say" in cue]


@pytest.mark.parametrize(
    ("up", "words", "mode"),
    [
        ("up", [], "zookeeper"),
        ("up", ["--mode", "KRaft"], "kraft"),
        ("up", ["--with", "Mode=KRaft"], "kraft"),
        ("up --mode kraft", [], "kraft"),
        ("up --combined", [], "kraft"),
        ("up --config kraft.properties", [], "kraft"),
        ("up --mode kraft", ["--mode", "zookeeper"], "zookeeper"),
    ],
)
def test_a_script_sees_the_mode_that_it_runs_in(play, tmp_path, up, words, mode):
    (tmp_path / "kraft.properties").write_text("process.roles=broker\nnode.id=1\n")
    check = "expect controller above 100" if mode == "kraft" else "expect controller == 1"
    script = TELLS.format(up=up) + ("" if "combined" in up else check)
    middle = ["It is KRaft."] if mode == "kraft" else []
    assert said(play(script, "--json", *words)) == [f"Before: {mode}", *middle, f"After: {mode}"]


def test_the_variable_follows_a_new_lab_of_the_other_mode(tmp_path):
    (tmp_path / "s.lab").write_text("up --mode kraft\nsay $mode\ndown --purge\nup\nsay $mode\n")
    assert said(run([BIN / "ctl", "run", tmp_path / "s.lab", "--json"])) == ["kraft", "zookeeper"]


def test_a_let_of_the_scripts_own_keeps_its_meaning(play):
    script = "let mode = gentle\nup\nlet boss = get controller\nsay $mode $boss\n"
    assert said(play(script, "--json", "--with", "mode=rough,kraft")) == ["rough 1", "kraft 1"]
    both = play(script, "--json", "--mode", "kraft", "--with", "mode=rough")
    assert said(both) == ["rough 101"]


def test_a_comparison_of_the_modes_marks_the_answers_that_differ(play):
    lines = play(LOST_LEADER, "--with", "mode=zookeeper,kraft").stdout.splitlines()
    rows = [" ".join(line.split()) for line in lines[-13:-9]]
    assert rows == [
        "mode=zookeeper mode=kraft",
        "Q: Which broker leads? none none",
        "Q: What is the ISR? 1 none DIFFERS",
        "",
    ]
    last = play(LOST_LEADER, "--with", "mode=zookeeper,kraft", "--json").stdout.splitlines()[-1]
    assert [each["answers"][1] for each in json.loads(last)["runs"]] == [
        {"line": 5, "ask": "What is the ISR?", "value": value} for value in ("1", "none")
    ]


@pytest.mark.parametrize(
    ("script", "words", "complaint"),
    [
        ("up", ["--with", "mode=zookeeper,craft"], "Did you mean 'kraft'?"),
        ("up", ["--with", "mode=zookeeper,kraft", "--mode", "kraft"], "Leave out one of them"),
        ("lesson L --modes raft\nup", [], "s.lab:1: --modes: 'raft'"),
        ("lesson L --instead acks\nup", [], "s.lab:1: --because and --instead"),
        ("up\nwhen mode=kraft logs 1", ["--mode", "kraft"], "s.lab:2: "),
    ],
)
def test_a_mistake_about_the_mode_starts_nothing(play, script, words, complaint):
    result = play(script, *words, status=2)
    assert complaint in result.stderr and result.stdout == ""


def test_a_lesson_is_refused_in_a_mode_where_it_has_no_meaning(play):
    script = 'lesson L --modes kraft --because "It votes." --instead controller\nup\nquorum\n'
    assert "Voters: 101,102,103" in play(script).stdout
    for words in (["--mode", "zookeeper"], ["--with", "mode=kraft,zookeeper"]):
        result = play(script, *words, status=2)
        assert "no meaning in ZooKeeper mode. It votes." in " ".join(result.stderr.split())
        assert "ctl course start controller --mode zookeeper" in result.stderr
        assert result.stdout == ""


def test_what_the_course_offers_instead_is_there_in_that_mode(lab):
    for item in lab.json("course"):
        for mode in {"zookeeper", "kraft"} - set(item["modes"]):
            refusal = lab.refused(f"course start {item['name']} --mode {mode}", status=2)
            offered = refusal.split("ctl course start ")[1].split()[0]
            assert offered in course(item["kind"], mode)


def test_the_list_can_be_limited_to_a_mode(lab):
    text = lab.ctl("course list --mode kraft").stdout
    assert "raft-election" in text and "half-broker-cures" not in text
    assert text.endswith("Next: ctl course start basics --mode kraft\n")


def test_a_script_and_the_shell_take_the_mode_of_their_lab(lab, tmp_path):
    lab.ctl("up --mode kraft --timing fast --ports auto")
    (tmp_path / "s.lab").write_text("say It is $mode.\n")
    ctl = [BIN / "ctl", "--lab", lab.folder]
    assert run([*ctl, "run", tmp_path / "s.lab"]).stdout == "It is kraft.\n"
    refused = run([*ctl, "run", tmp_path / "s.lab", "--mode", "zookeeper"], status=2)
    assert "That lab is in KRaft mode" in refused.stderr

    typed = f"topic create t\nwhen mode=kraft kill 102\nsave {tmp_path}/saved.lab\n"
    assert "102" in run([*ctl, "shell"], typed).stdout
    assert (
        "Killed controller 102" in run([BIN / "ctl", "run", tmp_path / "saved.lab", "--sim"]).stdout
    )


@pytest.mark.parametrize(
    "line",
    [
        "start 101 --set node.id=5",
        "start 101 --set process.roles=broker",
        "start 101 --set lab.folder=/tmp",
        "start 101 --set controller.quorum.voters=101@127.0.0.1:1",
        "start 101 --port auto",
        "wipe 101",
        "up --mode zookeeper",
    ],
)
def test_an_answer_cannot_take_a_controller_out_of_the_lab(tmp_path, line):
    exercise = tmp_path / "mine.lab"
    exercise.write_text(
        "challenge C\nup --mode kraft\nstop 101\nallow start\nstudent\ncheck restarts:101 == 1\n"
        "solution\nstart 101 --set broker.session.timeout.ms=5000\n"
    )
    (tmp_path / "answer.lab").write_text(line)
    words = ["grade", exercise, tmp_path / "answer.lab", "--solution", "--sim", "--json"]
    answers = json.loads(run([BIN / "ctl", *words], status=1).stdout)["answers"]
    assert [each["verdict"] for each in answers] == ["passed", "rejected"]
