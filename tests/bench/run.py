"""Runs the benchmarks of a build, one after another.

Usage: run.py BUILD [NAME...]
"""

import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
USUAL = ["versus", "basics", "course", "grading", "page", "browser", "journals"]
ALL = [*USUAL, "build", "chaos", "gateway", "long_cut", "scale", "steadiness", "tap"]


def main():
    names = sys.argv[2:] or USUAL
    if len(sys.argv) < 2 or not set(names) <= set(ALL):
        sys.exit(f"{__doc__}\nThe names are: {' '.join(ALL)}")
    environment = os.environ | {"BROKERLAB_BUILD": str(Path(sys.argv[1]).resolve())}
    statuses = []
    for name in names:
        print(f"== {name}", flush=True)
        statuses.append(subprocess.call([sys.executable, HERE / f"{name}.py"], env=environment))
    sys.exit(1 if any(statuses) else 0)


if __name__ == "__main__":
    main()
