"""`course export`, a folder of one's own files as a course, and what bare `ctl` says to do next."""

import json
import re
import shlex

import pytest
from harness import BIN, ROOT, course, run, wait_for
from web import Site


def lesson(title, options=""):
    return f'lesson "{title}" {options}\nup --brokers 1\nsay This is {title}.\nexpect live == 1\n'


def write_course(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def stages(lab):
    return {item["name"]: item["progress"] for item in lab.json("course")}


def next_steps(lab):
    """What bare `ctl` offers, which must fit a small terminal together with two prompts."""
    lines = lab.ctl("").stdout.splitlines()
    assert len(lines) <= 22 and max(map(len, lines)) < 80
    steps = lab.json("")["next"]
    assert steps == [re.split(r"   +", line.strip())[0] for line in lines if line[:6] == "  ctl "]
    return [step.removeprefix("ctl ") for step in steps]


def test_export_prints_the_file_that_is_built_in(lab):
    for name, file in (("acks", "acks.lab"), ("Lose-A-Write", "challenges/lose-a-write.lab")):
        assert lab.ctl("course export", name).stdout == (ROOT / "lab/course" / file).read_text()
    assert "Did you mean 'failover'?" in lab.refused("course export failovr", status=2)


def test_a_folder_is_taught_in_order_and_in_parts(lab, tmp_path):
    files = {
        "week 1/lesson10.lab": lesson("Ten"),
        "week 1/lesson2.LAB": lesson("Two").replace("\n", "\r\n").encode("utf-16"),
        "week 2/My Task.lab.txt": lab.ctl("course template").stdout,
        "zero.lab": lesson("Zero \u202e", "--order 1 --part Welcome"),
        "answer.lab": "stop 1\n",
        "notes.txt": "lesson plan",
        "__MACOSX/._zero.lab": b"\0\5\26\7",
        ".git/old.lab": lesson("Old"),
    }
    result = lab.ctl("course use", write_course(tmp_path / "mine", files))
    assert [(item["name"], item["kind"], item["part"]) for item in lab.json("course")] == [
        ("zero", "lesson", "Welcome"),
        ("lesson2", "lesson", "week 1"),
        ("lesson10", "lesson", "week 1"),
        ("my task", "challenge", "week 2"),
    ]
    assert "\nweek 1\nlesson2 " in result.stdout and "\u202e" not in result.stdout
    assert "leaves out 'answer.lab'." in result.stderr
    assert lab.ctl("complete-words -- run l").stdout.split() == ["lesson10", "lesson2"]
    assert lab.ctl("complete-words -- course start m").stdout == "my task\n"

    for title in ("Zero", "Two", "Ten"):
        assert f"This is {title}" in lab.ctl("course next --sim").stdout
    assert lab.ctl("course").stdout.endswith("Next: ctl course start 'my task'\n")
    assert "Make broker 2 lead" in lab.ctl("course next --timing fast").stdout
    assert "You are in a challenge" in lab.refused("course next")
    assert "course check" in next_steps(lab) and "course next" not in next_steps(lab)
    for line in ("stop 1", "start 1", "course check"):
        lab.ctl(line)
    assert set(stages(lab).values()) == {"done"}
    assert "Nothing is left" in lab.ctl("course next").stdout
    assert "finished 4 of 4" in lab.ctl("").stdout
    lab.ctl("grade 'my task' --solution --sim")


def test_each_course_has_its_own_progress(lab, tmp_path):
    adapted = lab.ctl("course export acks").stdout + "say This is my copy.\n"
    first = write_course(tmp_path / "a/course", {"acks.lab": adapted, "b.lab": lesson("B")})
    second = write_course(tmp_path / "b/course", {"acks.lab": adapted})
    lab.ctl("course use", first)
    assert "This is my copy." in run([BIN / "ctl", "run", "acks", "--sim"]).stdout
    run([BIN / "ctl", "course", "start", "b.lab", "--sim"], cwd=first)
    run([BIN / "ctl", "run", "failover", "--sim"])
    assert stages(lab) == {"acks": "done", "b": "done"}
    lab.ctl("course use", second)
    assert stages(lab) == {"acks": "new"}
    lab.ctl("course use built-in")
    assert {name for name, stage in stages(lab).items() if stage != "new"} == {"failover"}
    lab.ctl("course use", first)
    assert stages(lab) == {"acks": "done", "b": "done"}


def test_a_file_of_the_course_is_found_by_its_name_from_any_folder(lab, tmp_path):
    lab.ctl("course use", write_course(tmp_path / "mine", {"one/My-a.lab": lesson("Theirs")}))

    def start(name, status=0):
        return run([BIN / "ctl", "course", "start", name, "--sim"], cwd=tmp_path, status=status)

    for name in ("My-a.lab", "one/my-a.lab"):
        assert "This is Theirs." in start(name).stdout
    assert stages(lab) == {"my-a": "done"}
    start("a.lab", status=2)
    write_course(tmp_path, {"My-a.lab": lesson("Here")})
    assert "This is Here." in start("My-a.lab").stdout


def test_a_lesson_that_fails_is_not_done(lab, tmp_path):
    failing = lesson("A") + "expect live == 2\n"
    lab.ctl("course use", write_course(tmp_path / "mine", {"a.lab": failing}))
    lab.refused("course next --sim")
    assert stages(lab) == {"a": "new"}


def test_a_broken_file_is_named_with_its_line_and_the_rest_can_be_played(lab, tmp_path):
    files = {
        "1.lab": lesson("One") + "kil 1\n",
        "2.lab": '# A comment\nlesson "Two" --order first\nup\n',
        "3.lab": 'challenge "Three"\nup\nstudent\ncheck lve == 1\n',
        "4.lab": lesson("Four"),
        "more/4.lab": lesson("Four again"),
    }
    folder = write_course(tmp_path / "mine", files)
    result = lab.ctl("course use", folder, status=2)
    for place in ("1.lab:5: 'kil'", "2.lab:2: 'first'", "3.lab:4: 'lve'", "more/4.lab: "):
        assert f"{folder}/{place}" in result.stderr
    assert result.stdout.count("BROKEN") == 4
    assert [bool(item["error"]) for item in lab.json("course", status=2)] == [1, 1, 1, 0, 1]
    assert "2.lab:2:" in lab.refused("course start 2", status=2)
    assert "This is Four." in lab.ctl("course next --sim").stdout


def test_a_folder_that_is_no_course_is_refused_and_one_that_has_gone_is_named(lab, tmp_path):
    assert "no folder" in lab.refused("course use", tmp_path / "absent", status=2)
    folder = write_course(tmp_path / "mine", {"answer.lab": "up\n"})
    assert "has no .lab file that begins" in lab.refused("course use", folder, status=2)
    big = write_course(tmp_path / "big", {f"{number}.lab": "" for number in range(501)})
    assert "too big" in lab.refused("course use", big, status=2)
    assert "failover" in stages(lab)

    write_course(folder, {"a.lab": lesson("A")})
    assert f"ctl course use {folder}" in lab.refused("course start", folder, status=2)
    lab.ctl("course use", folder)
    moved = folder.rename(tmp_path / "moved")
    for line in ("course", "course next", "run a"):
        assert "ctl course use built-in" in lab.refused(line, status=2)
    assert "course use built-in" in next_steps(lab)
    notes = run([BIN / "ctl", "course", "start", "acks", "--sim"]).stderr
    assert notes.count("Your course cannot be read.") == 1 and "the built-in 'acks'" in notes
    assert "cannot be read" in lab.refused("grade lose-a-write --solution --sim", status=2)
    assert lab.refused("course use builtin", status=2).endswith("Try: ctl course use built-in\n")
    run([BIN / "ctl", "run", moved / "a.lab", "--sim"])


def test_the_page_offers_the_folders_course(lab, tmp_path):
    files = {"a.lab": lesson("A", "--part One"), "b.lab": lab.ctl("course template").stdout}
    folder = write_course(tmp_path / "mine", files)
    lab.ctl("course use", folder)
    site = Site(lab)
    menu = json.loads(site.request("GET", "/lessons")[1])
    assert [(each["name"], each["part"]) for each in menu] == [("a", "One"), ("b", "Challenges")]

    def start(name):
        return site.request("POST", "/lesson/start", {"X-Brokerlab-Token": site.token}, name=name)

    assert start(folder / "a.lab")[0] == 404
    assert json.loads(start("b")[1])["done"]
    assert wait_for(lambda: site.state().get("challenge"), "the set-up", 60)["open"]
    (folder / "a.lab").write_text(lesson("A") + "kil 1\n")
    assert "a.lab:5: 'kil'" in start("a")[1]
    (folder / "a.lab").write_text(lesson("Edited"))
    assert json.loads(start("a")[1])["done"]
    wait_for(lambda: "Edited" in json.dumps(site.state().get("lesson")))
    site.request("POST", "/lesson/close", {"X-Brokerlab-Token": site.token})
    assert stages(lab)["a"] == "new"

    def go_on():
        prompt = (site.state()["lesson"] or {}).get("prompt", 0)
        site.request("POST", "/lesson/reply", {"X-Brokerlab-Token": site.token}, prompt=prompt)
        return stages(lab)["a"] == "done"

    start("a")
    wait_for(go_on, "the lesson to count as done")
    site.close()


def test_run_of_a_challenge_names_the_command_that_starts_it(lab):
    assert "ctl course start lose-a-write" in lab.refused("run lose-a-write", status=2)
    assert "Did you mean 'failover'?" in lab.refused("run failover.lab", status=2)


def test_bare_ctl_follows_the_progress(lab):
    assert max(map(len, lab.ctl("course").stdout.splitlines())) < 80
    first, second = (item["title"] for item in lab.json("course")[:2])
    assert next_steps(lab)[0] == "course next" and first[:30] in lab.ctl("").stdout
    run([BIN / "ctl", "run", course("lesson")[0], "--sim"])
    assert "finished 1 of" in lab.ctl("").stdout and second[:30] in lab.ctl("").stdout


@pytest.mark.parametrize("mode", ["zookeeper", "kraft"])
def test_bare_ctl_follows_the_lab_and_each_step_works(lab, mode):
    def take(step):
        assert step in next_steps(lab)
        lab.ctl("", *shlex.split(step))

    assert "up" in next_steps(lab) and not lab.folder.exists()
    lab.up("--mode", mode)
    for step in ("topic create orders", "produce orders hello", "consume orders"):
        take(step)
    assert "kill leader:orders-0" in next_steps(lab)
    for line in ("kill 2", "pause 3", "slow 1 1ms", "freeze"):
        lab.ctl(line)
    assert "start 2" in next_steps(lab)
    for step in ("thaw", "resume 3", "heal", "down"):
        take(step)
    assert "Your cluster is stopped" in lab.ctl("").stdout
