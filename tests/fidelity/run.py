"""Compares Brokerlab with real Kafka, and rewrites the tables in docs/fidelity.md.

Usage: run.py [replies|LESSON]...    With a name, it compares only that, and writes nothing.
"""

import re
import sys
from concurrent.futures import ThreadPoolExecutor

from systems import TESTS  # isort: skip
import lessons
import replies
from deliberate import DELIBERATE, RACES

PAGE = TESTS.parent / "docs/fidelity.md"


def table(*rows):
    lines = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def lesson_row(verdict):
    lost = sum(n for fact, n in verdict.last.items() if fact.startswith("lost:") and n != "unknown")
    outcome = "**differs**" if verdict.differences else "same"
    outcome += ", but for a race" if verdict.raced else ""
    errors = ", ".join(verdict.errors)
    return f"`{verdict.name}`", verdict.checks, verdict.values, errors, lost, outcome


def lesson_tables(verdicts):
    heading = "Lesson", "Checks", "Values", "Clients' errors", "Lost in the end", "Outcome"
    yield "lessons", table(heading, *(lesson_row(x) for x in verdicts if not x.obstacle))
    yield "races", table(("Race", "Reason"), *((x.difference, x.reason) for x in RACES))
    left_out = [(f"`{x.name}`", x.obstacle) for x in verdicts if x.obstacle and " " not in x.name]
    yield "left out", table(("Lesson", "What stands in the way"), *left_out)


def reply_tables(tallies):
    rows = []
    for api, tally in tallies.items():
        versions = "-".join(map(str, sorted(set(tally.versions))))
        meant = ", ".join(str(n) for n, x in enumerate(DELIBERATE, 1) if x in tally.excused)
        rows.append((api, versions, tally.requests, tally.fields, meant, len(tally.differences)))
    requests, fields, others = (sum(row[column] for row in rows) for column in (2, 3, 5))
    heading = "API", "Versions", "Requests", "Fields", "Deliberate differences", "Others"
    yield "replies", table(heading, *rows, ("All", "", requests, fields, "", others))
    meant = [(n, x.difference, x.reason) for n, x in enumerate(DELIBERATE, 1)]
    yield "deliberate", table(("", "Difference", "Reason"), *meant)


def write_page(tables):
    page = PAGE.read_text()
    for name, text in tables:
        page, count = re.subn(rf"(?<=<!-- {name} -->\n)(\|.*\n)*", lambda _, new=text: new, page)
        assert count == 1, f"{PAGE} has no place for the table '{name}'"
    PAGE.write_text(page)


def compare_lesson(name, theirs):
    verdict = lessons.compare(name, theirs)
    outcome = "DIFFERS" if verdict.differences else f"the same at {verdict.checks} checks"
    print(f"{name}: {verdict.obstacle or outcome}", *verdict.differences, sep="\n  ", flush=True)
    return verdict


def compare_replies():
    tallies = replies.compare()
    faults = [line for tally in tallies.values() for line in tally.differences]
    met = {excuse for tally in tallies.values() for excuse in tally.excused}
    faults += [f"No longer a difference: {x.difference}" for x in DELIBERATE if x not in met]
    requests = sum(tally.requests for tally in tallies.values())
    outcome = "DIFFER" if faults else f"the same to {requests} requests, but where that is meant"
    print(f"replies: {outcome}", *faults, sep="\n  ", flush=True)
    return tallies, faults


def main(only):
    plays = list(lessons.plays())
    if not set(only) <= {"replies", *plays}:
        sys.exit(__doc__)
    tallies, faults = compare_replies() if "replies" in only or not only else ({}, [])
    # One Kafka at a time. Ours mostly waits, so it is played beside the next.
    with ThreadPoolExecutor(4) as pool:
        started = [
            pool.submit(compare_lesson, name, lessons.play_on_kafka(name))
            for name in plays
            if not only or name.split()[0] in only
        ]
    verdicts = [each.result() for each in started]
    if not only:
        write_page([*lesson_tables(verdicts), *reply_tables(tallies)])
    sys.exit(1 if faults or any(verdict.differences for verdict in verdicts) else 0)


if __name__ == "__main__":
    main(sys.argv[1:])
