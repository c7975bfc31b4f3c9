"""Measures what the tap costs, and shows that its files stop growing.

Usage: tap.py [--rounds 5] [--against BUILD] [--requests 600000]

A broker cannot run without its tap. So give the build of another release with --against, and the
two take turns. On a busy machine, trust the brokers' processor time more than the throughput.
It exits with 1 if the tap's files pass their bound, or if a write is not counted.
"""

import argparse
import statistics
import subprocess
import sys
import time
from pathlib import Path

from basics import cpu_seconds, new_lab  # isort: skip
import harness

# With one record in each request, the tap has most to do for each byte.
ONE_BY_ONE = ["-Xbatch.num.messages=1", "-Xlinger.ms=0"]
WORKLOADS = {"full batches": (1_000_000, []), "one record a request": (15_000, ONE_BY_ONE)}
PRODUCERS = 2  # They take turns, so each batch needs a note of its own.
TAP_MIB_MAX = 3  # For one broker.


def write(lab, count, settings, acks="all"):
    """Each producer writes `count` records of 100 bytes, and one reader reads them all."""
    source = lab.folder.parent / "records"
    source.write_text(("x" * 100 + "\n") * count)
    kcat = ["kcat", "-b", lab.ctl("bootstrap").stdout.strip(), "-t", "t", "-p", "0"]
    start = lab.get("hw:t-0")
    commands = [[*kcat, "-C", "-o", start, "-c", count * PRODUCERS]] + [
        [*kcat, "-P", f"-Xclient.id=app-{n}", f"-Xacks={acks}", *settings, "-l", source]
        for n in range(PRODUCERS)
    ]
    began = time.monotonic()
    reader, *producers = [lab.spawn(each, stdout=subprocess.DEVNULL) for each in commands]
    assert all(each.wait() == 0 for each in producers)
    seconds = time.monotonic() - began
    assert reader.wait() == 0
    return seconds


def measure(programs, count, settings):
    """Records a second, and the brokers' processor time for each record in microseconds."""
    harness.BIN = programs
    with new_lab() as lab:
        lab.ctl("up --ports auto")
        lab.ctl("topic create t --assignment 1:2:3")
        pids = [broker["pid"] for broker in lab.status()["brokers"]]
        before = cpu_seconds(pids)
        seconds = write(lab, count, settings)
        records = count * PRODUCERS
        return records / seconds, (cpu_seconds(pids) - before) * 1e6 / records


def compare(builds, rounds):
    for name, (count, settings) in WORKLOADS.items():
        results = {label: [] for label in builds}
        for _ in range(rounds):
            for label, programs in builds.items():
                results[label].append(measure(programs, count, settings))
        for label, pairs in results.items():
            rates, costs = zip(*pairs, strict=True)
            print(
                f"{name:<22}{label:<8}{statistics.median(rates):>10,.0f} records/s "
                f"({min(rates):,.0f} to {max(rates):,.0f}), {statistics.median(costs):.2f} us "
                f"of the brokers' time each ({min(costs):.2f} to {max(costs):.2f})",
                flush=True,
            )


def stays_bounded(requests, steps=6):
    with new_lab() as lab:
        lab.ctl("up --ports auto --brokers 1")
        lab.ctl("topic create t")
        count = requests // steps // PRODUCERS
        for step in range(1, steps + 1):
            # With one request in flight each, the producers strictly take turns.
            write(lab, count, [*ONE_BY_ONE, "-Xmax.in.flight=1"], acks=1)
            lab.ctl("restart 1")
            size = sum(path.stat().st_size for path in lab.folder.glob("tap/*")) / 2**20
            written, counted = step * count * PRODUCERS, int(lab.get("outside-acked:t"))
            print(
                f"{written:>10,} requests, {counted:>10,} counted, tap {size:.2f} MiB", flush=True
            )
            if size > TAP_MIB_MAX or counted != written:
                return False
    return True


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--against", type=Path, help="a build folder, with bin/ in it")
    parser.add_argument("--requests", type=int, default=600_000, help="0 leaves out that part")
    options = parser.parse_args()
    ours = harness.BIN
    other = {"other": options.against.resolve() / "bin"} if options.against else {}
    if options.rounds > 0:
        compare({"this": ours} | other, options.rounds)
    harness.BIN = ours
    sys.exit(0 if options.requests == 0 or stays_bounded(options.requests) else 1)


if __name__ == "__main__":
    main()
