"""How long commands take, and how much memory they need, in a lab with 75 MB of journals.

The journals are a real lab's, with its events about partitions repeated until they are that large.
"""

import itertools
import json
import subprocess
import sys
import time

from basics import new_lab, report

JOURNAL_BYTES = 75_000_000
ROTATED_AT = 16 << 20
RUNS = 5
COMMANDS = [
    "events --last 5",
    "events --partition t-0 --last 5",
    "events --broker 3 --last 5",
    "events --group g",
    "why t-0",
    "why 2",
    "why group:g",
    "status",
    "audit t",
    "expect leader:t-0 is none",
]
# A child starts with its parent's peak of memory, so a small process starts each command.
MEASURE = """import os, sys
print(os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)[2].ru_maxrss)"""


def fill_journals(lab, partitions):
    """Appends copies of the events about those partitions of `t`, with their chains of causes."""
    recorded = lab.events("--all")
    copied = [x for x in recorded if x.get("topic") == "t" and x["partition"] < partitions]
    copied = [x for x in copied if x["actor"] != "ctl"]
    ids = itertools.count(int(recorded[-1]["id"][1:]) + 1)
    lines = {event["actor"]: [] for event in copied}
    size = 0
    while size < JOURNAL_BYTES:
        renamed = {}
        for event in copied:
            renamed[event["id"]] = f"e{next(ids)}"
            cause = renamed.get(event["cause"], event["cause"])
            copy = event | {"id": renamed[event["id"]], "cause": cause}
            lines[event["actor"]].append(json.dumps(copy, separators=(",", ":")) + "\n")
            size += len(lines[event["actor"]][-1])
    for actor, added in lines.items():
        journal = lab.folder / "events" / f"{actor}.jsonl"
        text = journal.read_text() + "".join(added)
        middle = text.find("\n", ROTATED_AT) + 1
        if middle:
            journal.with_suffix(".jsonl.1").write_text(text[:middle])
        journal.write_text(text[middle:])


def measure(lab, line):
    """Milliseconds and MB."""
    began = time.monotonic()
    subprocess.run(lab.command(line), capture_output=True)
    took = (time.monotonic() - began) * 1000
    command = [sys.executable, "-S", "-c", MEASURE, *lab.command(line)]
    return took, int(subprocess.run(command, capture_output=True).stdout.split()[-1]) / 1000


for partitions, spread in (100, "about 100 partitions"), (1, "about one partition"):
    with new_lab() as lab:
        lab.up()
        lab.ctl("topic create t --partitions 100")
        lab.ctl("produce t --count 100")
        lab.ctl("consume t --group g")
        for step in "restart 1", "settle", "restart 3", "settle", "kill 2", "settle":
            lab.ctl(step)
        fill_journals(lab, partitions)
        print(f"75 MB of events {spread}:")
        for line in COMMANDS:
            times, sizes = zip(*(measure(lab, line) for _ in range(RUNS)), strict=True)
            report(line, "ms", 300, times)
            report(line, "MB", 50, sizes)
