"""Keeps links cut for a long time under load, and shows that no process grows without bound.

Usage: long_cut.py [--minutes 10] [--samples 10] [--rate 100] [--fault NAME]...

Each fault gets a lab of its own, with a load at acks=all and one at acks=1. They run side by side.
BROKERLAB_BUILD names the build. A cell is resident memory in MiB, then open sockets. Files are
left out: a broker opens an index late, and keeps at most 256 files open.
It exits with 1 if a process still grows in the second half of the run, or a lab does not recover.
"""

import argparse
import contextlib
import signal
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cluster"))
from harness import Lab, processes_under  # noqa: E402

FAULTS = {
    "half-broker": ("", ["isolate 2 --inbound"]),
    "half-controller": ("", ["isolate 1 --inbound"]),
    "zombie": ("", ["isolate 2 --from peers,registry"]),
    "cut and outage": ("", ["cut 2 3", "outage"]),
    "reachability check": ("--set lab.reachability.check=true", ["isolate 2 --inbound"]),
}
LOADS = {"safe": "all", "quick": "1"}
# The allocator and reconnecting clients move the figures by less than this.
GROWTH_MIB_MAX = 1.0
GROWTH_SOCKETS_MAX = 8


def name_of(lab, pid):
    for record in (lab.folder / "processes").iterdir():
        if record.read_text().split()[0] == str(pid):
            return record.name
    return str(pid)


def sockets_of(pid):
    count = 0
    for descriptor in Path(f"/proc/{pid}/fd").iterdir():
        with contextlib.suppress(OSError):  # It was closed meanwhile.
            count += descriptor.is_socket()
    return count


def measure(lab):
    """For each of its processes, resident MiB and open sockets."""
    usage = {}
    for pid in processes_under(lab.folder):
        status = Path(f"/proc/{pid}/status").read_text()
        resident = int(status.partition("VmRSS:")[2].split()[0]) / 1024
        usage[name_of(lab, pid)] = (resident, sockets_of(pid))
    return dict(sorted(usage.items()))


def begin(lab, rate, settings, faults):
    lab.up("--set zookeeper.session.timeout.ms=3000", settings)
    for topic, acks in LOADS.items():
        lab.ctl(f"topic create {topic} --assignment 1:2:3,2:3:1,3:1:2")
        lab.ctl(f"load start {topic} --acks {acks} --rate {rate} --timeout 3s")
        lab.expect(f"acked:{topic} above 100 within 30s")
    for fault in faults:
        lab.ctl(fault)


def print_row(label, cells):
    print(f"{label:<28}" + "".join(f"{cell:>13}" for cell in cells), flush=True)


def problems_of(lab, samples):
    middle, last = samples[len(samples) // 2], samples[-1]
    yield from (f"{name} has ended" for name in samples[0] if name not in last)
    for name, (resident, sockets) in middle.items():
        if name not in last:
            continue
        if last[name][0] - resident > GROWTH_MIB_MAX:
            yield f"{name} grew from {resident:.1f} to {last[name][0]:.1f} MiB"
        elif last[name][1] - sockets > GROWTH_SOCKETS_MAX:
            yield f"{name} went from {sockets} to {last[name][1]} sockets"
    lab.ctl("heal")
    if lab.ctl("expect under-replicated == 0 within 60s", status=None).returncode != 0:
        yield "the ISRs did not recover"


def watch(labs, seconds, count):
    samples = {name: [] for name in labs}
    began = time.monotonic()
    for index in range(count + 1):
        time.sleep(max(0, began + seconds * index / count - time.monotonic()))
        for name, lab in labs.items():
            samples[name].append(usage := measure(lab))
            if index == 0 and name == next(iter(labs)):
                print_row("", usage)
            cells = [f"{resident:.1f} / {sockets}" for resident, sockets in usage.values()]
            print_row(f"{seconds * index / count:5.0f} s  {name}", cells)
    return samples


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--samples", type=int, default=10)
    parser.add_argument("--rate", type=int, default=100, help="records a second, for each load")
    parser.add_argument("--fault", action="append", choices=FAULTS, help="the default is all")
    options = parser.parse_args()
    if options.minutes <= 0 or options.samples < 2:
        parser.error("give a time above zero, and at least two samples")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # Or the labs would run on.
    with tempfile.TemporaryDirectory() as folder:
        labs = {
            name: Lab(Path(folder) / f"lab-{index}")
            for index, name in enumerate(options.fault or FAULTS)
        }
        try:
            for name, lab in labs.items():
                begin(lab, options.rate, *FAULTS[name])
            samples = watch(labs, options.minutes * 60, options.samples)
            problems = [
                f"{name}: {problem}"
                for name, lab in labs.items()
                for problem in problems_of(lab, samples[name])
            ]
        finally:
            for lab in labs.values():
                lab.clear_away()
    print("\n".join(problems) or "Nothing grew in the second half, and every lab recovered.")
    sys.exit(1 if problems else 0)


if __name__ == "__main__":
    main()
