"""The registry beside real ZooKeeper: random operations, and Kafka's own brokers on each."""

import tempfile
from pathlib import Path

from systems import KAFKAS, THEIRS, ZOOKEEPER  # isort: skip
import lessons
import plays
import zookeeper_sequences
from harness import Lab

SEQUENCES = 10_000
LESSONS = "failover", "controller", "long-pause"
PLAYS_MAX = 12


def compare_sequences():
    with tempfile.TemporaryDirectory() as folder:
        lab = Lab(Path(folder, "lab"))
        try:
            ours = lab.json("up --brokers 1 --ports auto --zookeeper-port auto")["zookeeper"]
            with zookeeper_sequences.real_zookeeper(KAFKAS[ZOOKEEPER]) as theirs:
                counts, differences = zookeeper_sequences.compare(ours, theirs, range(SEQUENCES))
        finally:
            lab.clear_away()
    outcome = "DIFFER" if differences else f"the same in {counts['sequences']} sequences"
    print(f"sequences: {outcome}", *differences, sep="\n  ", flush=True)
    return counts, differences


def compare_lesson(play):
    """Kafka plays it on our registry until the same brokers win the races as on ZooKeeper."""
    theirs = plays.play_on_kafka(play)
    for _ in range(PLAYS_MAX):
        ours = plays.perform(THEIRS, ZOOKEEPER, [*play.words, "--on-registry"], theirs["checks"])
        if "unlucky" not in ours:
            break
    differences = plays.differences(play.name, ours, theirs)
    facts = [check["facts"] for check in ours["checks"]]
    verdict = plays.Verdict(play.name, checks=len(facts), values=sum(map(len, facts)))
    verdict.last, verdict.differences = facts[-1] if facts else {}, differences
    verdict.errors = sorted({error for each in facts for error in each.get("errors", [])})
    outcome = "DIFFERS" if differences else f"the same at {verdict.checks} checks"
    print(f"{play.name} on the registry: {outcome}", *differences, sep="\n  ", flush=True)
    return verdict


def compare_lessons():
    return [compare_lesson(play) for play in lessons.plays(ZOOKEEPER) if play.name in LESSONS]
