"""Plays each lesson on both systems, and compares what `run --observe` saw at each check."""

import json
import re
import subprocess
from dataclasses import dataclass, field

from systems import OURS, THEIRS, Result, ctl_run  # isort: skip
from deliberate import RACES
from harness import course
from test_lessons import offered_variants, source

LESSON_SECONDS_MAX = 900
REPLAYS_MAX = 24
ERROR_NAME = re.compile(r"\b(?:[A-Z]+_[A-Z_]+|NodeExists)\b")
OBSTACLE = re.compile(r"(`.*`) cannot be used with --kafka: (.*)\.")
PROSE = re.compile(r"^(say|production|kraft|next|kafka|#).*", re.MULTILINE)


@dataclass
class Verdict:
    name: str
    obstacle: str = ""  # Why it cannot run on Kafka.
    checks: int = 0
    values: int = 0
    last: dict = field(default_factory=dict)  # What both saw at the last check.
    errors: list = field(default_factory=list)
    differences: list = field(default_factory=list)
    raced: bool = False


def plays():
    """Each lesson as it is, and with each other value that it offers."""
    variants = list(offered_variants())
    for lesson in course("lesson"):
        yield lesson
        yield from (f"{lesson} --with {variant}" for name, variant in variants if name == lesson)


def play(system, name):
    result = subprocess.run(
        ctl_run(system, *name.split(), "--observe"),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=LESSON_SECONDS_MAX,
    )
    if obstacle := OBSTACLE.search(result.stderr):
        return {"obstacle": f"{obstacle[1]}: {obstacle[2]}"}
    checks, errors, cues = [], {}, [json.loads(line) for line in result.stdout.splitlines()]
    for cue in cues:
        if "refused" in cue:
            errors = {"errors": sorted(set(ERROR_NAME.findall(cue["refused"])))}
        if "observed" in cue:
            checks.append({"line": cue["line"], "facts": cue["observed"] | errors})
            errors = {}
    failure = result.returncode != 0 and (cues and cues[-1].get("error") or result.stderr)
    return {"checks": checks, "failure": failure}


def luck(run):
    """Who becomes the controller is a race on both, and a coordinator is placed at random."""
    return [(check["facts"]["controller"], check["facts"]["live"]) for check in run["checks"]]


def comparable(fact, value):
    # Followers that come back together join the ISR in the order in which their fetches arrive.
    return sorted(value) if fact.startswith("isr:") and value else value


def all_differences(ours, theirs):
    for system, run in (OURS, ours), (THEIRS, theirs):
        if run["failure"]:
            yield f"on {system}: {run['failure']}"
    for mine, other in zip(ours["checks"], theirs["checks"], strict=False):
        for fact in sorted(mine["facts"].keys() | other["facts"].keys()):
            here, there = (comparable(fact, each["facts"].get(fact)) for each in (mine, other))
            if here != there:
                yield f"line {mine['line']}: {fact} is {here} here, and {there} on Kafka"


def is_race(name, difference):
    return any(re.search(race.pattern, f"{name}: {difference}") for race in RACES)


def differences(name, ours, theirs):
    return [each for each in all_differences(ours, theirs) if not is_race(name, each)]


def stored_play(system, name, is_good):
    result = Result(system, name.replace(" --with ", "."), PROSE.sub("", source(name.split()[0])))
    run = result.load()
    return run if run and is_good(run) else result.store(play(system, name))


def play_on_kafka(name):
    return stored_play(THEIRS, name, lambda run: run.get("checks") and not run["failure"])


def compare(name, theirs):
    if "obstacle" in theirs:
        return Verdict(name, theirs["obstacle"])
    # All that follows depends on the luck. That alone is a reason to play ours again.
    for _ in range(REPLAYS_MAX):
        ours = stored_play(OURS, name, lambda run: not differences(name, run, theirs))
        if ours["failure"] or theirs["failure"] or luck(ours) == luck(theirs):
            break
    facts = [check["facts"] for check in theirs["checks"]]
    return Verdict(
        name,
        checks=len(facts),
        values=sum(map(len, facts)),
        last=facts[-1] if facts else {},
        errors=sorted({error for each in facts for error in each.get("errors", [])}),
        differences=differences(name, ours, theirs),
        raced=any(is_race(name, each) for each in all_differences(ours, theirs)),
    )
