"""Measures the processor time of a first `make`, in this tree and in release 1.0.0."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RELEASE_COMMIT = "85c4d2b"
GOAL_SHARE = 0.6
# `make bench` passes its own options on in these variables.
INHERITED = ("MAKEFLAGS", "MAKELEVEL", "MFLAGS", "UNITS")


def processor_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(name, tree, build):
    environment = {key: value for key, value in os.environ.items() if key not in INHERITED}
    make = ["make", "-C", tree, f"BUILD={build}"]
    subprocess.run([*make, "build-packages"], env=environment, check=True, stdout=sys.stderr)
    used_before, began = processor_seconds(), time.monotonic()
    subprocess.run(make, env=environment, check=True, stdout=subprocess.DEVNULL)
    used, waited = processor_seconds() - used_before, time.monotonic() - began
    print(f"{name}: {used:.0f} s of processor time, and a wait of {waited:.0f} s", flush=True)
    return used


with tempfile.TemporaryDirectory() as folder:
    release = Path(folder) / "release"
    release.mkdir()
    archive = subprocess.run(["git", "-C", ROOT, "archive", RELEASE_COMMIT], stdout=subprocess.PIPE)
    if archive.returncode != 0:
        sys.exit(f"This benchmark needs a git clone that has the commit {RELEASE_COMMIT}.")
    subprocess.run(["tar", "-x", "-C", release], input=archive.stdout, check=True)
    before = measure("Release 1.0.0", release, release / "build")
    share = measure("This tree", ROOT, Path(folder) / "build") / before

print(f"This tree takes {share:.0%} of the processor time of release 1.0.0.")
print(f"Goal {GOAL_SHARE:.0%}: {'met' if share <= GOAL_SHARE else 'MISSED'}")
