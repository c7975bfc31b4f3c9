"""Compares Brokerlab with real Kafka, and rewrites the tables in docs/fidelity.md.

Usage: run.py [zookeeper|kraft|registry|replies|lessons|rules|random|LESSON|RULE|random-SEED]...
A mode, or `registry`, compares all of that, and writes its tables. Any other name compares only
that, and writes nothing. For KRaft mode, put kraft- before each name except a rule's.
"""

import math
import os
import re
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from systems import KRAFT, PREFIXES, TESTS, THEIRS  # isort: skip
import lessons
import plays
import random_scripts
import registry
import replies
import rules
from deliberate import DELIBERATE, RACES

PAGE = TESTS.parent / "docs/fidelity.md"
# A lesson may need a JVM to start within a session. A random script mostly waits.
PROCESSORS = len(os.sched_getaffinity(0))
KAFKAS_AT_ONCE = {"lessons": PROCESSORS / 2, "rules": PROCESSORS, "random": 3 * PROCESSORS}
KAFKAS_MAX = 8  # Each takes up to 1.5 GB.
LABS_AT_ONCE_MIN = 10  # Ours mostly wait.
LABS_PER_KAFKA = 4
KAFKA_PLAYS_MAX = 4
VERDICT_HEADING = "Checks", "Values", "Clients' errors", "Lost in the end", "Outcome"


def table(*rows):
    lines = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def verdict_columns(verdict):
    lost = sum(n for fact, n in verdict.last.items() if fact.startswith("lost:") and n != "unknown")
    outcome = "**differs**" if verdict.differences else "same"
    outcome += ", but for a race" if verdict.races else ""
    return verdict.checks, verdict.values, ", ".join(verdict.errors), lost, outcome


def lesson_tables(verdicts):
    rows = [(f"`{x.name}`", *verdict_columns(x)) for x in verdicts if not x.obstacle]
    yield "lessons", table(("Lesson", *VERDICT_HEADING), *rows)
    left_out = [(f"`{x.name}`", x.obstacle) for x in verdicts if x.obstacle and " " not in x.name]
    yield "left out", table(("Lesson", "What stands in the way"), *left_out)


def rule_tables(verdicts):
    rows = [(f"`{x.name}`", *verdict_columns(x)) for x in verdicts]
    yield "rules", table(("Rule", *VERDICT_HEADING), *rows)


def race_tables():
    yield "races", table(("Race", "Reason"), *((x.difference, x.reason) for x in RACES))


def random_tables(scripts, verdicts):
    steps = [random_scripts.steps(script) for script in scripts]
    rows = [
        (f"`{command}`", count, sum(command in each for each in steps))
        for command, count in sorted(sum(steps, Counter()).items())
    ]
    yield "steps", table(("Command", "Steps", "Scripts"), *rows)
    rows = [
        (
            x.name.rpartition("-")[2],
            "simulator" if x.simulated else "processes",
            *verdict_columns(x),
        )
        for x in verdicts
    ]
    yield "random", table(("Seed", "Ours ran in", *VERDICT_HEADING), *rows)


def reply_tables(mode, tallies):
    rows = []
    for api, tally in tallies.items():
        versions = "-".join(map(str, sorted(set(tally.versions))))
        meant = ", ".join(str(n) for n, x in enumerate(DELIBERATE[mode], 1) if x in tally.excused)
        rows.append((api, versions, tally.requests, tally.fields, meant, len(tally.differences)))
    requests, fields, others = (sum(row[column] for row in rows) for column in (2, 3, 5))
    heading = "API", "Versions", "Requests", "Fields", "Deliberate differences", "Others"
    yield "replies", table(heading, *rows, ("All", "", requests, fields, "", others))
    meant = [(n, x.difference, x.reason) for n, x in enumerate(DELIBERATE[mode], 1)]
    yield "deliberate", table(("", "Difference", "Reason"), *meant)


def write_page(tables):
    page = PAGE.read_text()
    for name, text in tables:
        page, count = re.subn(rf"(?<=<!-- {name} -->\n)(\|.*\n)*", lambda _, new=text: new, page)
        assert count == 1, f"{PAGE} has no place for the table '{name}'"
    PAGE.write_text(page)


def compare_play(play, on_kafka):
    verdict = plays.compare(play, on_kafka.result())
    outcome = "DIFFERS" if verdict.differences else f"the same at {verdict.checks} checks"
    lines = f"{play.name}: {verdict.obstacle or outcome}", *verdict.differences
    print("\n  ".join(lines), flush=True)
    return verdict


def compare_plays_once(mode, part, chosen):
    # A quorum has six JVMs, and holds needless elections if they are short of processor time.
    at_once = PROCESSORS / 2 if mode == KRAFT else KAFKAS_AT_ONCE[part]
    width = min(math.ceil(at_once), KAFKAS_MAX)
    lab_count = max(LABS_PER_KAFKA * width, LABS_AT_ONCE_MIN)
    with ThreadPoolExecutor(width) as kafkas, ThreadPoolExecutor(lab_count) as labs:
        on_kafka = [kafkas.submit(plays.play_on_kafka, play) for play in chosen]
        try:
            return list(labs.map(compare_play, chosen, on_kafka))
        finally:
            kafkas.shutdown(cancel_futures=True)


def compare_plays(mode, part, chosen):
    """A JVM that starts late can give Kafka a luck that ours never has. Then Kafka plays again."""
    verdicts = {}
    for tries_left in reversed(range(KAFKA_PLAYS_MAX)):
        verdicts |= {x.name: x for x in compare_plays_once(mode, part, chosen)}
        chosen = [play for play in chosen if verdicts[play.name].is_unlucky and tries_left]
        for play in chosen:
            play.result(THEIRS).forget()
    return list(verdicts.values())


def compare_replies(mode):
    tallies = replies.compare(mode)
    faults = [line for tally in tallies.values() for line in tally.differences]
    met = {excuse for tally in tallies.values() for excuse in tally.excused}
    faults += [f"No longer a difference: {x.difference}" for x in DELIBERATE[mode] if x not in met]
    requests = sum(tally.requests for tally in tallies.values())
    outcome = "DIFFER" if faults else f"the same to {requests} requests, but where that is meant"
    print(f"{PREFIXES[mode]}replies: {outcome}", *faults, sep="\n  ", flush=True)
    return tallies, faults


def plays_of(mode, only):
    def is_wanted(name):
        return not only or bool({mode, PREFIXES[mode] + "random", name} & set(only))

    return {
        "lessons": list(lessons.plays(mode)),
        "rules": list(rules.kraft_plays() if mode == KRAFT else rules.plays()),
        "random": random_scripts.plays(mode, is_wanted),
    }


def compare_mode(mode, parts, only):
    """True if all is the same. It writes the mode's tables if `only` leaves nothing of it out."""
    is_whole = not only or mode in only
    prefix = PREFIXES[mode]
    tallies, faults = compare_replies(mode) if is_whole or prefix + "replies" in only else ({}, [])
    of = {}
    for part, its_plays in parts.items():
        wants_all = is_whole or prefix + part in only
        chosen = [x for x in its_plays if wants_all or x.name.split()[0] in only]
        of[part] = compare_plays(mode, part, chosen)
    if is_whole:
        tables = [
            *lesson_tables(of["lessons"]),
            *rule_tables(of["rules"]),
            *random_tables(parts["random"], of["random"]),
            *reply_tables(mode, tallies),
        ]
        write_page([*((prefix + name, text) for name, text in tables), *race_tables()])
    return not faults and not any(verdict.differences for verdict in sum(of.values(), []))


def compare_registry():
    counts, differences = registry.compare_sequences()
    verdicts = registry.compare_lessons()
    names = "sequences", "steps", "errors", "notifications", "reconnections"
    row = *(f"{counts[name]:,}" for name in names), len(differences)
    rows = [(f"`{x.name}`", *verdict_columns(x)) for x in verdicts]
    write_page(
        [
            ("sequences", table((*map(str.capitalize, names), "Differences"), row)),
            ("on the registry", table(("Lesson", *VERDICT_HEADING), *rows)),
        ]
    )
    return not differences and not any(verdict.differences for verdict in verdicts)


def main(only):
    modes = {mode: plays_of(mode, only) for mode in PREFIXES}
    names = {*modes, "registry"}
    for mode, parts in modes.items():
        names |= {PREFIXES[mode] + part for part in ("replies", *parts)}
        names |= {play.name.split()[0] for part in parts.values() for play in part}
    if not set(only) <= names:
        sys.exit(__doc__)
    outcomes = [compare_mode(mode, parts, only) for mode, parts in modes.items()]
    if not only or "registry" in only:
        outcomes.append(compare_registry())
    sys.exit(0 if all(outcomes) else 1)


if __name__ == "__main__":
    main(sys.argv[1:])
