"""Plants each bug in a ctl of its own, and demands that the bug is caught.

`ctl sim` must catch each bug of bugs.py, and `ctl sim --why` each of wrong_answers.py. Each kept
seed's script must fail with its bug of kept_seeds.py.

Usage: run.py BUILD MAKE [BUG...]
A BUG is a name in bugs.py or wrong_answers.py, or the number of a kept seed.
The shrunk script and the recording of each catch are kept in BUILD/mutants/BUG.
"""

import json
import shutil
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from pathlib import Path
from typing import Any

from bugs import BUGS
from kept_seeds import FIXED_BUGS, Change, script_of
from wrong_answers import WRONG_ANSWERS

SEEDS_MAX = 5000
PLANTED = BUGS | WRONG_ANSWERS
CHANGES = {name: [Change(bug.path, bug.sound, bug.broken)] for name, bug in PLANTED.items()}
CHANGES |= {seed: bug.changes for seed, bug in FIXED_BUGS.items()}

# Takes a bug's name and the ctl that has it. Returns whether it was caught, and a row of a table.
Catcher = Callable[[str, Path], tuple[bool, str]]


def plant(name: str, folder: Path) -> None:
    """Writes the changed files where the compiler looks before it looks in the source tree."""
    shutil.rmtree(folder, ignore_errors=True)
    for path, sound, broken in CHANGES[name]:
        copy = folder / path
        source = (copy if copy.exists() else Path(path)).read_text()
        if source.count(sound) != 1:
            sys.exit(f"{name}: {path} must contain `{sound}` exactly once. Update the bug.")
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_text(source.replace(sound, broken))


def build_ctl(name: str, build: Path, make: str) -> Path:
    folder = build / "mutants" / name
    plant(name, folder)
    mutated = " ".join(sorted({str(Path(change.path).parent) for change in CHANGES[name]}))
    subprocess.run([make, f"{folder}/ctl", f"MUTATED={mutated}"], check=True, close_fds=False)
    return folder / "ctl"


def first_violation(name: str, ctl: Path, *options: str) -> dict[str, Any]:
    command = [str(ctl), "sim", "--json", "--runs", str(SEEDS_MAX), "--out", str(ctl.parent)]
    command += options
    result = subprocess.run(command, capture_output=True, text=True)
    if not result.stdout:
        sys.exit(f"{name}: ctl ended with status {result.returncode}.\n{result.stderr[-2000:]}")
    report: dict[str, Any] = json.loads(result.stdout.splitlines()[0])
    return report


def judge_answers(name: str, ctl: Path) -> tuple[bool, str]:
    report = first_violation(name, ctl, "--why", "--mode", WRONG_ANSWERS[name].mode)
    caught_by = [violation["invariant"] for violation in report["violations"]] or ["NOTHING"]
    row = f"| {WRONG_ANSWERS[name].story} | {caught_by[0]} | {report['runs']} |"
    return caught_by[0].startswith("why-"), row


def search(name: str, ctl: Path) -> tuple[bool, str]:
    report = first_violation(name, ctl, "--mode", BUGS[name].mode)
    invariant, lines = "NOTHING", 0
    for violation in report["violations"]:
        invariant = violation["invariant"]
        lines = len(Path(violation["script"]).read_text().splitlines()) - 1
    row = f"| {BUGS[name].story} | {invariant} | {report['runs']} | {lines} |"
    return bool(report["violations"]), row


def play_kept_script(name: str, ctl: Path) -> tuple[bool, str]:
    script, seed = script_of(name)
    command = [str(ctl), "run", str(script), "--sim", "--seed", seed]
    result = subprocess.run(command, capture_output=True, text=True)
    bug = FIXED_BUGS[name]
    # A bug changes the order of events, so the script may also fail at a line that proves nothing.
    fails = result.returncode == 1 and bug.symptom in result.stderr
    outcome = "fails" if fails else f"DOES NOT FAIL with: {bug.symptom}"
    return fails, f"| {bug.story} | {script.name} | {outcome} |"


def count_missed(names: list[str], catcher: Catcher, head: str, build: Path, make: str) -> int:
    if names:
        print(f"\n{head}\n|{' --- |' * (head.count('|') - 1)}", flush=True)
    missed = 0
    with ThreadPoolExecutor(cpu_count()) as pool:
        for caught, row in pool.map(
            lambda name: catcher(name, build_ctl(name, build, make)), names
        ):
            missed += not caught
            print(row, flush=True)
    return missed


def main() -> None:
    build, make, names = Path(sys.argv[1]), sys.argv[2], sys.argv[3:] or list(CHANGES)
    if not set(names) <= set(CHANGES):
        sys.exit(f"The bugs are: {', '.join(CHANGES)}.")
    missed = 0
    for bugs, catcher, head in (
        (BUGS, search, "| Planted bug | Caught by | Seeds | Lines |"),
        (WRONG_ANSWERS, judge_answers, "| Wrong answer | Caught by | Seeds |"),
        (FIXED_BUGS, play_kept_script, "| Bug put back | Script | Outcome |"),
    ):
        missed += count_missed([name for name in names if name in bugs], catcher, head, build, make)
    print(f"{len(names) - missed} passed, {missed} failed")
    sys.exit(missed > 0)


if __name__ == "__main__":
    main()
