"""Every lesson of the course: on a live cluster, and in each of its modes in the simulator."""

import json
import re

import pytest
from harness import BIN, ROOT, course, run

COMPARISON = re.compile(r"ctl run (\S+) --with (?!mode=)(\w+)=(\S+)")
# In KRaft mode, a lesson names ZooKeeper only to compare the modes.
OF_ZOOKEEPER = re.compile(r"registry(?!_with)|znode|zookeeper(?! mode)", re.IGNORECASE)
ALSO_LIVE_IN_KRAFT_MODE = [
    "basics",
    "consumer-groups",
    "failover",
    "half-broker",
    "zombie-leader",
    "full-disk",
]


def source(lesson):
    return (ROOT / f"lab/course/{lesson}.lab").read_text()


def offered_variants():
    """The other values with which a lesson invites the class to play it."""
    for lesson in course("lesson"):
        for name, variable, values in COMPARISON.findall(source(lesson)):
            usual = re.search(rf"^let {variable} = (\S+)", source(name), re.MULTILINE)[1]
            yield from ((name, f"{variable}={x}") for x in values.split(",") if x != usual)


def play(lesson, *words):
    timing = [] if "--timing" in words else ["--timing", "fast"]
    output = run([BIN / "ctl", "run", lesson, *timing, "--json", *words]).stdout
    return [json.loads(line) for line in output.splitlines()]


def assert_is_whole(cues):
    assert cues[-1]["passed"]
    for kind in ("lesson", "ask", "answer", "command", "production", "kafka", "kraft"):
        assert any(kind in cue for cue in cues), f"It has no {kind}"


@pytest.mark.parametrize("lesson", course("lesson"))
def test_a_lesson_asks_shows_and_advises(lesson):
    assert_is_whole(play(lesson))


@pytest.mark.parametrize("lesson", ALSO_LIVE_IN_KRAFT_MODE)
def test_a_lesson_holds_on_live_controllers(lesson):
    assert_is_whole(play(lesson, "--mode", "kraft"))


@pytest.mark.parametrize("lesson", course("lesson", "zookeeper"))
def test_a_lesson_holds_in_zookeeper_mode_whatever_the_seed(lesson):
    for seed in ("2", "3"):
        assert_is_whole(play(lesson, "--sim", "--mode", "zookeeper", "--seed", seed))


@pytest.mark.parametrize("lesson", course("lesson", "kraft"))
def test_a_lesson_holds_in_kraft_mode_and_speaks_of_no_registry(lesson):
    variants = [["--with", variant] for name, variant in offered_variants() if name == lesson]
    others = [["--seed", "2"], ["--seed", "3"], ["--timing", "class"]]
    for words in [[], *others, *variants]:
        cues = play(lesson, "--sim", "--mode", "kraft", *words)
        assert_is_whole(cues)
        for cue in cues[:-1]:
            assert "kraft" in cue or not OF_ZOOKEEPER.search(json.dumps(cue)), cue


@pytest.mark.parametrize(("lesson", "variant"), list(offered_variants()))
def test_a_comparison_that_a_lesson_offers_holds(lesson, variant):
    assert play(lesson, "--with", variant)[-1]["passed"]


def test_every_lesson_or_challenge_that_a_lesson_names_exists():
    text = "\n".join(map(source, course("lesson")))
    names = re.findall(r"\blesson ([a-z-]+) shows|ctl (?:run|course start) ([a-z-]+)", text)
    assert len(names) > 20
    assert {shown or typed for shown, typed in names} <= {*course("lesson"), *course("challenge")}


def test_the_course_has_its_parts():
    lessons = course("lesson")
    assert lessons[:3] == ["basics", "consumer-groups", "failover"] and len(lessons) >= 20
    assert sum(source(lesson).count('ask "True or false?') for lesson in lessons) >= 25
    assert len(course("challenge")) >= 10
    assert len(set(lessons) - set(course("lesson", "zookeeper"))) >= 8
    assert set(lessons) - set(course("lesson", "kraft")) == {
        "half-broker-cures",
        "ephemeral-znodes",
        "watches",
        "fencing-tokens",
    }
    assert not set(lessons) & set(course("challenge"))
