"""Plants each bug of bugs.py in a ctl of its own, and demands that `ctl sim` catches it.

Usage: run.py BUILD MAKE [BUG...]
The shrunk script and the recording of each catch are kept in BUILD/mutants/BUG.
"""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from pathlib import Path
from typing import Any

from bugs import BUGS

SEEDS_MAX = 5000


def plant(name: str, folder: Path) -> None:
    """Writes the changed file where the compiler looks before it looks in the source tree."""
    bug = BUGS[name]
    source = Path(bug.path).read_text()
    if source.count(bug.sound) != 1:
        sys.exit(f"{name}: {bug.path} no longer has `{bug.sound}` just once. Mend bugs.py.")
    copy = folder / bug.path
    copy.parent.mkdir(parents=True, exist_ok=True)
    copy.write_text(source.replace(bug.sound, bug.broken))


def search(name: str, build: Path, make: str) -> dict[str, Any]:
    folder = build / "mutants" / name
    plant(name, folder)
    unit = Path(BUGS[name].path).parent
    subprocess.run([make, f"{folder}/ctl", f"MUTATED={unit}"], check=True, close_fds=False)
    command = [f"{folder}/ctl", "sim", "--json", "--runs", str(SEEDS_MAX), "--out", str(folder)]
    result = subprocess.run(command, capture_output=True, text=True)
    if not result.stdout:
        sys.exit(f"{name}: ctl ended with status {result.returncode}.\n{result.stderr[-2000:]}")
    return json.loads(result.stdout.splitlines()[0])


def main() -> None:
    build, make, names = Path(sys.argv[1]), sys.argv[2], sys.argv[3:] or list(BUGS)
    if not set(names) <= set(BUGS):
        sys.exit(f"The bugs are: {', '.join(BUGS)}.")
    missed = 0
    print("| Planted bug | Caught by | Seeds | Lines |\n| --- | --- | --- | --- |", flush=True)
    with ThreadPoolExecutor(cpu_count()) as pool:
        reports = pool.map(lambda name: search(name, build, make), names)
        for name, report in zip(names, reports, strict=True):
            invariant, lines = "NOTHING", 0
            for violation in report["violations"]:
                invariant = violation["invariant"]
                lines = len(Path(violation["script"]).read_text().splitlines()) - 1
            missed += not report["violations"]
            print(f"| {BUGS[name].story} | {invariant} | {report['runs']} | {lines} |", flush=True)
    print(f"{len(names) - missed} passed, {missed} failed")
    sys.exit(missed > 0)


if __name__ == "__main__":
    main()
