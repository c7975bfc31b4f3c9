"""Runs fuzz targets one after the other, each for so many seconds of CPU time.

Usage: run.py BUILD SECONDS [TARGET...]
A target's corpus, log and findings are kept in BUILD/targets/TARGET.
"""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

INPUT_BYTES_MAX = 8192


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def fuzz(program, target, seconds, folder):
    """Returns the exit status, and the CPU time that was used."""
    corpus = folder / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    command = [program, corpus, f"-artifact_prefix={folder}/", f"-max_len={INPUT_BYTES_MAX}"]
    # The entropic schedule would take half of the time, in a program with so many edges.
    command += ["-entropic=0", "-print_final_stats=1", "-print_funcs=0"]
    settings = {"BROKERLAB_FUZZ": target, "BROKERLAB_FUZZ_SEEDS": str(corpus)}
    environment = {"UBSAN_OPTIONS": "print_stacktrace=1"} | os.environ | settings
    in_memory = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None  # The registry syncs.
    used = 0
    with (
        tempfile.TemporaryDirectory(prefix="brokerlab-fuzz-", dir=in_memory) as scratch,
        open(folder / "log", "w") as log,
        subprocess.Popen(command, cwd=scratch, env=environment, stderr=log) as process,
    ):
        while process.poll() is None:
            used = cpu_seconds(process.pid)
            if used >= seconds and "INITED" in (folder / "log").read_text(errors="replace"):
                process.send_signal(signal.SIGUSR1)  # It ends after the present input.
            time.sleep(0.5)
    return process.returncode, used


def main():
    if len(sys.argv) < 3 or not sys.argv[2].isdecimal():
        sys.exit("FUZZ_SECONDS must be a whole number.\n" + __doc__)
    build = Path(sys.argv[1]).resolve()
    program = build / "bin/fuzz"
    known = subprocess.run([program], capture_output=True, text=True, check=True).stdout.split()
    targets = sys.argv[3:] or known
    if not set(targets) <= set(known):
        sys.exit(f"The fuzz targets are: {', '.join(known)}.")

    failed = False
    for target in targets:
        folder = build / "targets" / target
        status, used = fuzz(program, target, int(sys.argv[2]), folder)
        log = (folder / "log").read_text(errors="replace")
        if status == 0:
            inputs = int(re.findall(r"number_of_executed_units: (\d+)", log)[-1])
            edges = int(re.findall(r" cov: (\d+)", log)[-1])
            print(f"{target}: no finding in {used:.0f} s, {inputs:,} inputs, {edges:,} edges")
        else:
            failed = True
            print(*[line for line in log.splitlines() if not line.startswith("#")][-80:], sep="\n")
            print(f"{target}: FAILED. To see it again: BROKERLAB_FUZZ={target} {program} FILE")
        sys.stdout.flush()
    sys.exit(failed)


if __name__ == "__main__":
    main()
