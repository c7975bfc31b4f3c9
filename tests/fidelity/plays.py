"""Plays a script on both systems, and compares what `run --observe` saw at each check."""

import json
import re
import signal
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field

from systems import OURS, THEIRS, ZOOKEEPER, Result, ctl_run  # isort: skip
from deliberate import RACES

PLAY_SECONDS_MAX = 900
ERROR_NAME = re.compile(r"\b(?:[A-Z]+_[A-Z_]+|NodeExists)\b")
OBSTACLE = re.compile(r"(`.*`) cannot be used with --kafka: (.*)\.")


@dataclass
class Play:
    name: str
    words: list  # For `ctl run`.
    recipe: str  # All of the script that can change the result.
    replays: int  # How often our processes may play it to get Kafka's luck.
    worlds: int = 0  # How many seeds the simulator may try after that.
    mode: str = ZOOKEEPER

    def result(self, system):
        return Result(system, self.mode, self.name.replace(" --with ", "."), self.recipe)


@dataclass
class Verdict:
    name: str
    obstacle: str = ""  # Why it cannot run on Kafka.
    checks: int = 0
    values: int = 0
    last: dict = field(default_factory=dict)  # What both saw at the last check.
    errors: list = field(default_factory=list)
    differences: list = field(default_factory=list)
    races: list = field(default_factory=list)
    simulated: bool = False
    is_unlucky: bool = False  # It failed on Kafka, or no play of ours had Kafka's luck.


def luck(check):
    """Who becomes the controller is a race on both, and a coordinator is placed at random."""
    return check["facts"]["controller"], check["facts"]["live"]


def checks_in(cues) -> Iterator[dict]:
    errors = {}
    for cue in cues:
        if "refused" in cue:
            errors = {"errors": sorted(set(ERROR_NAME.findall(cue["refused"])))}
        if "observed" in cue:
            yield {"line": cue["line"], "facts": cue["observed"] | errors}
            errors = {}


def perform(system, mode, words, model=()):
    """Breaks off at the first check whose luck is not that of the same check in `model`."""
    run, cues = {"checks": [], "failure": False}, []

    def read(lines):
        for line in lines:
            cues.append(json.loads(line))
            yield cues[-1]

    with (
        tempfile.TemporaryFile("w+") as stderr,
        subprocess.Popen(
            ctl_run(system, mode, *words, "--observe"),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=stderr,
            text=True,
        ) as ctl,
    ):
        watchdog = threading.Timer(PLAY_SECONDS_MAX, ctl.send_signal, [signal.SIGINT])
        watchdog.start()
        for index, check in enumerate(checks_in(read(ctl.stdout))):
            run["checks"].append(check)
            if index < len(model) and luck(check) != luck(model[index]):
                run["unlucky"] = True
                ctl.send_signal(signal.SIGINT)
                break
        ctl.communicate()
        watchdog.cancel()
        stderr.seek(0)
        complaint = stderr.read()
    if obstacle := OBSTACLE.search(complaint):
        return {"obstacle": f"{obstacle[1]}: {obstacle[2]}"}
    if ctl.returncode != 0 and "unlucky" not in run:
        run["failure"] = cues and cues[-1].get("error") or complaint or "It took too long."
    return run


def comparable(fact, value):
    # Followers that come back together join the ISR in the order in which their fetches arrive.
    return sorted(value) if fact.startswith(("isr:", "elr:")) and value else value


def all_differences(ours, theirs):
    for system, run in (OURS, ours), (THEIRS, theirs):
        if run["failure"]:
            yield f"on {system}: {run['failure']}"
    for mine, other in zip(ours["checks"], theirs["checks"], strict=False):
        for fact in sorted(mine["facts"].keys() | other["facts"].keys()):
            here, there = (comparable(fact, each["facts"].get(fact)) for each in (mine, other))
            if here != there:
                yield f"line {mine['line']}: {fact} is {here} here, and {there} on Kafka"


def race_of(name, difference):
    return next((x for x in RACES if re.search(x.pattern, f"{name}: {difference}")), None)


def differences(name, ours, theirs):
    return [each for each in all_differences(ours, theirs) if not race_of(name, each)]


def has_failed(play, theirs):
    failure = theirs["failure"]
    return bool(failure) and not race_of(play.name, f"on {THEIRS}: {failure}")


def play_on_kafka(play):
    result = play.result(THEIRS)
    run = result.load()
    is_good = run and run.get("checks") and not has_failed(play, run)
    return run if is_good else result.store(perform(THEIRS, play.mode, play.words))


def play_with_luck_of(theirs, play):
    """All that follows depends on the luck. That alone is a reason to play ours again."""
    worlds = [["--sim", "--seed", seed] for seed in range(1, play.worlds + 1)]
    for options in [[]] * play.replays + worlds:
        ours = perform(OURS, play.mode, play.words + options, theirs["checks"])
        ours["simulated"] = bool(options)
        before_the_luck = ours | {"checks": ours["checks"][:-1]}
        if "unlucky" not in ours or differences(play.name, before_the_luck, theirs):
            return ours
    return ours | {"out of luck": True}


def compare(play, theirs):
    if "obstacle" in theirs:
        return Verdict(play.name, theirs["obstacle"])
    result = play.result(OURS)
    ours = result.load()
    # A play that was broken off agrees with any other up to there.
    if not ours or "unlucky" in ours or differences(play.name, ours, theirs):
        ours = result.store(play_with_luck_of(theirs, play))
    facts = [check["facts"] for check in theirs["checks"]]
    races = {race_of(play.name, each) for each in all_differences(ours, theirs)}
    return Verdict(
        play.name,
        checks=len(facts),
        values=sum(map(len, facts)),
        last=facts[-1] if facts else {},
        errors=sorted({error for each in facts for error in each.get("errors", [])}),
        differences=differences(play.name, ours, theirs),
        races=[race for race in RACES if race in races],
        simulated=ours["simulated"],
        is_unlucky=ours.get("out of luck", False) or has_failed(play, theirs),
    )
