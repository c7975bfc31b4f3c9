"""Every lesson of the course, on a live cluster."""

import json
import re

import pytest
from harness import BIN, ROOT, course, run

COMPARISON = re.compile(r"ctl run (\S+) --with (\w+)=(\S+)")


def source(lesson):
    return (ROOT / f"lab/course/{lesson}.lab").read_text()


def offered_variants():
    """The other values with which a lesson invites the class to play it."""
    for lesson in course("lesson"):
        for name, variable, values in COMPARISON.findall(source(lesson)):
            usual = re.search(rf"^let {variable} = (\S+)", source(name), re.MULTILINE)[1]
            yield from ((name, f"{variable}={x}") for x in values.split(",") if x != usual)


def play(lesson, *words):
    output = run([BIN / "ctl", "run", lesson, "--timing", "fast", "--json", *words]).stdout
    return [json.loads(line) for line in output.splitlines()]


@pytest.mark.parametrize("lesson", course("lesson"))
def test_a_lesson_asks_shows_and_advises(lesson):
    cues = play(lesson)
    assert cues[-1]["passed"]
    for kind in ("lesson", "ask", "answer", "command", "production", "kafka", "kraft"):
        assert any(kind in cue for cue in cues), f"It has no {kind}"


@pytest.mark.parametrize(("lesson", "variant"), list(offered_variants()))
def test_a_comparison_that_a_lesson_offers_holds(lesson, variant):
    assert play(lesson, "--with", variant)[-1]["passed"]


def test_the_course_has_its_parts():
    lessons = course("lesson")
    assert lessons[0] == "failover" and len(lessons) >= 20
    assert sum(source(lesson).count('ask "True or false?') for lesson in lessons) >= 25
    assert len(course("challenge")) >= 10
    assert not set(lessons) & set(course("challenge"))
