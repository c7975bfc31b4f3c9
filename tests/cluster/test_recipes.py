"""The commands that a recap prints for real Kafka, as text. `make test-recipes` runs them."""

import functools
import importlib.util
import json
import re
import shlex

import pytest
from harness import BIN, ROOT, course, run

SPEC = importlib.util.spec_from_file_location("tour", ROOT / "tests/recipes/tour.py")
tour = importlib.util.module_from_spec(SPEC)
SPEC.loader.exec_module(tour)

# Options that change only what ctl shows, or how long it waits for an admin request.
NOT_PASSED_ON = {"--timeout", "--all", "--prometheus", "--serve", "--help", "--json", "--lab"}
# No recap can follow these.
NEVER_END = {"metrics --port", "consume --follow", "logs --follow", "quorum log --follow"}
ONLY_FOR_A_LAB = {"load start --max-size", "up --allow-other-users", "up --refuse-other-users"}
ONLY_FOR_A_LAB |= {"up --zookeeper-port"}
NOT_RUN = NEVER_END | ONLY_FOR_A_LAB


def play(script, *words):
    return run([BIN / "ctl", "run", script, "--sim", *words]).stdout


def recap(script, *words):
    cues = map(json.loads, play(script, "--json", *words).splitlines())
    return [(cue["kafka"]["ctl"], cue["kafka"]["kafka"]) for cue in cues if "kafka" in cue]


@pytest.fixture
def told(tmp_path):
    def of_last(*lines):
        (tmp_path / "s.lab").write_text("\n".join(["lesson L", *lines, ""]))
        return recap(tmp_path / "s.lab")[-1][1]

    return of_last


@functools.cache
def lessons():
    return {lesson: recap(lesson) for lesson in course("lesson")}


def commands(text):
    return [line for line in text.splitlines() if not line.lstrip().startswith("#")]


def tour_commands():
    steps = [step[0] for each in tour.TOURS.values() for step in each if not isinstance(step, str)]
    return [re.sub(r"^fails ([A-Z]\w+ )?", "", step) + " " for step in steps]


def test_each_recipe_and_each_of_its_options_is_run_on_real_kafka():
    source = "".join(path.read_text() for path in (ROOT / "lab/actions").rglob("*.cpp"))
    rows = re.findall(
        r'\.words = "([a-z ]+)"(?:(?!\.words).)*?\.on_kafka =\s*\{([.\w]+)', source, re.S
    )
    # These are made by a function that takes their words.
    rows += re.findall(r'process_command\(\s*"(\w+)".*?(write_\w+)', source, re.S)
    rows += [(f"elect {kind}", "write") for kind in ("preferred", "unclean")]
    assert len(rows) > 40
    for words, write in rows:
        uses = [line for line in tour_commands() if line.startswith(words + " ")]
        assert uses, f"tests/recipes/tour.py has no `{words}`"
        if write == ".remark":
            continue
        page = run([BIN / "ctl", *words.split(), "--help"]).stdout
        for option in set(re.findall(r"^  (--[a-z-]+)", page, re.MULTILINE)) - NOT_PASSED_ON:
            is_used = any(f" {option} " in line for line in uses)
            assert is_used or f"{words} {option}" in NOT_RUN, f"The tour lacks `{words} {option}`"


def test_no_lesson_has_a_command_of_its_own_that_nothing_runs():
    for path in (ROOT / "lab/course").glob("*.lab"):
        assert not re.search(r"^(when \S+ )?kafka ", path.read_text(), re.MULTILINE), path.name


def test_what_lessons_print_is_shell_with_none_of_the_labs_words():
    in_kraft = {lesson: recap(lesson, "--mode", "kraft") for lesson in course("lesson", "kraft")}
    for lesson, steps in [*lessons().items(), *in_kraft.items()]:
        text = "\n".join(commands("\n".join(lines for _, lines in steps)))
        run(["bash", "-n"], text)
        assert not re.search(r"\d(lag|session)|B/s|\blab\.|[A-Z]{4,}_[A-Z]{2,}", text), lesson


@pytest.mark.parametrize("lesson", ["replace-broker", "slow-follower", "claims-writes"])
def test_a_command_that_is_broken_over_lines_is_the_same_command(lesson):
    shown = play(lesson).split("The same steps on Kafka")[1].split("What KRaft changes")[0]
    assert max(map(len, shown.splitlines())) <= 80
    lines = [line for line in commands(shown.replace("\\\n", "")) if re.match(r" {4}\S", line)]
    whole = [line for _, each in lessons()[lesson] for line in commands(each)]
    assert list(map(shlex.split, lines)) == list(map(shlex.split, whole))


def test_what_matters_to_a_lesson_reaches_kafka():
    def of(lesson, command):
        return "\n".join(lines for ctl, lines in lessons()[lesson] if ctl.startswith(command))

    assert "netem delay 2000ms" in of("slow-follower", "slow 3 0.2lag")
    assert of("racks", "up --racks").count("--override broker.rack=b") == 2
    assert "enable.idempotence=false" in of("duplicates", "produce orders")
    assert "enable.idempotence=true" in of("duplicates", "produce payments")
    assert "no counterpart" in of("duplicates", "trap")
    assert "no counterpart to the setting lab.reachability.check" in of("half-broker-cures", "up")
    assert "--execute --additional" in of("replace-broker", "reassign")
    assert "throttled.rate=100," in of("replace-broker", "reassign")
    assert re.search("kill -TERM.*kill -0.*server-start", of("rolling-restart", "restart"), re.S)
    assert "# On broker1:\nkill -KILL" in of("controller", "kill controller")


@pytest.mark.parametrize("value", ["a b", "it's", "~", "{a,b}", "a!b", "`x`;#", "\\n", "*", "é"])
def test_a_users_text_stays_text(told, value):
    lines = told("up", "topic create t", f'produce t "{value}"')
    writer = lines[: lines.index(" | kafka-console-producer.sh")]
    assert run(["bash", "-c", writer]).stdout == value + "\n"


def test_a_throttle_by_hand_keeps_that_of_another_partition(told):
    start = [
        "up --brokers 4 --set replica.fetch.max.bytes=100",
        "topic create t --assignment 1:3,1:3",
    ]
    fill = ["produce t --count 400"] * 3 + ["kill 3", "settle"]
    lines = told(
        *start, *fill, "reassign t-0 1,4 --throttle 1B/s", "reassign t-1 1,2 --throttle 1B/s"
    )
    assert "follower.replication.throttled.replicas=[0:4,1:2]" in lines
