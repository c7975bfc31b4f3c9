"""Plays every lesson once under `class`, and many times under `fast` with every core kept busy.

A lesson's outcome is whether its checks hold, and the answer to each of its questions.

Usage: steadiness.py [--runs 20] [--at-once 8] [LESSON...]
"""

import argparse
import json
import os
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cluster"))
from harness import BIN, course  # noqa: E402


@contextmanager
def busy_cores():
    spin = [sys.executable, "-c", "while True: pass"]
    spinners = [subprocess.Popen(spin) for _ in os.sched_getaffinity(0)]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()


def outcome(lesson, timing):
    command = [BIN / "ctl", "run", lesson, "--timing", timing, "--json"]
    output = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).stdout
    *cues, end = map(json.loads, output.splitlines())
    return " ".join(cue["answer"]["value"] for cue in cues if "answer" in cue) + end.get(
        "error", ""
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--at-once", type=int, default=8)
    parser.add_argument("lessons", nargs="*")
    options = parser.parse_args()
    lessons = options.lessons or course("lesson")
    odd_runs = 0
    with ThreadPoolExecutor(options.at_once) as pool, busy_cores():
        in_class = list(pool.map(outcome, lessons, ["class"] * len(lessons)))
        for lesson, wanted in zip(lessons, in_class, strict=True):
            seen = Counter(pool.map(outcome, [lesson] * options.runs, ["fast"] * options.runs))
            print(f"{lesson}: {seen.pop(wanted, 0)} of {options.runs} as in class: {wanted}")
            for other, count in seen.items():
                print(f"  {count} times: {other}")
            sys.stdout.flush()
            odd_runs += seen.total()
    sys.exit(f"{odd_runs} runs differed" if odd_runs else 0)


if __name__ == "__main__":
    main()
