"""Times the grading of 30 answers to one challenge: right ones, wrong ones and slips."""

import json
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cluster"))
from harness import BIN, run  # noqa: E402

GOAL_SECONDS = 120
RIGHT = "stop 2 3\nproduce t x\nkill 1\nstart 2\nsettle\nelect unclean t-0\n"
WRONG = "produce t x\nkill 1\nsettle\nstart 1\n"
ANSWERS = [RIGHT] * 20 + [WRONG] * 8 + ["stpo 1\n"] * 2

with tempfile.TemporaryDirectory() as folder:
    for index, text in enumerate(ANSWERS):
        (Path(folder) / f"{index}.lab").write_text(text)
    began = time.monotonic()
    output = run([BIN / "ctl", "grade", "lose-a-write", folder, "--json"], status=1).stdout
    seconds = time.monotonic() - began

verdicts = Counter(answer["verdict"] for answer in json.loads(output)["answers"])
assert verdicts == {"passed": 20, "failed": 8, "rejected": 2}, verdicts
print(f"{len(ANSWERS)} answers in {seconds:.1f} s")
print(f"Goal {GOAL_SECONDS} s: {'met' if seconds <= GOAL_SECONDS else 'MISSED'}")
