"""Two long runs of `ctl chaos` side by side: one that spares no broker, and one that spares one.

Usage: chaos.py [--faults 1100] [--seed 1] [--mode zookeeper]

A restart hides a leak, so growth is judged on the spared broker, which lives through all the
faults. Its load is light, for a broker's buffers and open index files follow the size of its logs
up to a bound. It exits with 1 if a run fails, or if that broker grows in its last quarter.
"""

import argparse
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cluster"))
from harness import BIN  # noqa: E402

SPARED = 1
# Its roles, and so its connections and buffers, differ from sample to sample by less than this.
GROWTH_MAX = {"private_bytes": 250_000, "descriptors": 8}


def chaos(options: str) -> dict[str, Any]:
    command = [str(BIN / "ctl"), "chaos", "--json", *options.split()]
    result = subprocess.run(command, capture_output=True, text=True)
    report = json.loads(result.stdout.splitlines()[-1])
    if "passed" not in report:
        sys.exit(f"ctl chaos {options}\n{result.stderr[-2000:]}")
    print(f"ctl chaos {options}")
    for name, value in report.items():
        if name != "usage":
            print(f"  {name}: {value}")
    return report


def has_grown(report: dict[str, Any]) -> bool:
    samples = [each for each in report["usage"] if each["broker"] == SPARED]
    size = len(samples) // 4
    quarters = [samples[index * size : (index + 1) * size] for index in range(4)]
    print(f"Broker {SPARED}, the least in each quarter of {len(samples)} samples")
    # The least, since the allocator holds on to what a burst has freed for a while.
    floors = {
        name: [min(each[name] for each in quarter) for quarter in quarters]
        for name in ("resident_bytes", *GROWTH_MAX)
    }
    for name, values in floors.items():
        print(f"  {name}: {values}")
    return any(floors[name][3] - floors[name][2] > limit for name, limit in GROWTH_MAX.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--faults", type=int, default=1100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--mode", choices=["zookeeper", "kraft"], default="zookeeper")
    options = parser.parse_args()
    if options.faults < 100:
        parser.error("give at least 100 faults")
    runs = [
        f"--faults {options.faults} --seed {options.seed} --set lab.fetch.sessions.always=true",
        f"--faults {options.faults} --seed {options.seed + 1} --spare {SPARED} --rate 10",
    ]
    with ThreadPoolExecutor() as pool:
        reports = list(pool.map(chaos, [f"--mode {options.mode} {run}" for run in runs]))
    sys.exit(0 if all(each["passed"] for each in reports) and not has_grown(reports[1]) else 1)


if __name__ == "__main__":
    main()
