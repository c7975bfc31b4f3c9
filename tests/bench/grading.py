"""Times the grading of a download with 60 students, and grades it again on a busy machine."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cluster"))
from downloads import forms, moodle, zipped  # noqa: E402
from harness import BIN  # noqa: E402

GOAL_SECONDS = 30
BUSY_LOOPS_PER_CORE = 2
UNCLEAN = ["kill 1", "start 2", "elect unclean t-0"]
STUDENTS = [
    *forms(["stop 2 3", "produce t x", *UNCLEAN]) * 3,
    *forms(["kill 2 3", "produce t x", "stop 1", "start 3", "elect unclean"]),
    *forms(["produce t x", "stop 2 3", *UNCLEAN]),
    *forms(["produce t x", "kill 1", "start 1"])[:5],
    *forms(["stop 2 3", "produce t x --acks 1", *UNCLEAN])[:2],
    {"answer.txt": "stpo 1\n"},
    {"answer.pdf": "%PDF-1.7"},
    {"first.txt": "stop 2 3\n", "second.txt": "kill 1\n"},
]
VERDICTS = ["passed"] * 40 + ["failed"] * 15 + ["rejected"] * 5


def grade(folder, machine):
    command = [BIN / "ctl", "grade", "lose-a-write", "download.zip", "--json"]
    command += ["--feedback", "feedback", "--moodle", "worksheet.csv"]
    began = time.monotonic()
    output = subprocess.run(command, cwd=folder, capture_output=True, check=False).stdout
    seconds = time.monotonic() - began
    rows = json.loads(output)["answers"]
    repeated = sum(row["runs"] > 1 for row in rows)
    verdicts = dict(Counter(row["verdict"] for row in rows))
    print(f"{machine}: {len(rows)} answers in {seconds:.1f} s, {repeated} run again: {verdicts}")
    assert [row["verdict"] for row in rows] == VERDICTS
    return seconds, [row["points"] for row in rows]


with tempfile.TemporaryDirectory() as scratch:
    (Path(scratch) / "download.zip").write_bytes(zipped(moodle(STUDENTS)))
    seconds, marks = grade(scratch, "As it is")
    print(f"Goal {GOAL_SECONDS} s: {'met' if seconds <= GOAL_SECONDS else 'MISSED'}")
    count = BUSY_LOOPS_PER_CORE * len(os.sched_getaffinity(0))
    loops = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(count)]
    try:
        assert grade(scratch, f"Beside {count} busy loops")[1] == marks
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()
    print("The marks are the same.")
