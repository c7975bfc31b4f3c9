"""Times the whole course under `fast`, one lesson after another."""

import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cluster"))
from harness import BIN, course, run  # noqa: E402

GOAL_SECONDS = 180


def seconds_for(lesson):
    began = time.monotonic()
    run([BIN / "ctl", "run", lesson, "--timing", "fast"])
    return time.monotonic() - began


times = {lesson: seconds_for(lesson) for lesson in course("lesson")}
total = sum(times.values())
longest = max(times, key=times.get)
print(f"{len(times)} lessons in {total:.0f} s; the longest is {longest}, {times[longest]:.1f} s")
print(f"Goal {GOAL_SECONDS} s: {'met' if total <= GOAL_SECONDS else 'MISSED'}")
