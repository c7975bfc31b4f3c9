"""Runs the named suites of a build, and adds up their results.

Usage: run.py BUILD unit|cluster|clients|page|browser|recipes...
"""

import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

TESTS = Path(__file__).resolve().parent
SUITE_SECONDS_MAX = 1800  # A suite that hangs is ended, and counts as a failure.
# A cluster test mostly waits for its lab's timers. A JVM or a browser does not.
WORKERS_PER_CORE = {"cluster": 3, "clients": 1, "page": 1, "browser": 1, "recipes": 1}
WORKERS_MAX = 16


def outcome_of(case):
    if case.find("failure") is not None or case.find("error") is not None:
        return "failed"
    return "passed" if case.find("skipped") is None else "skipped"


def run_suite(name, command, report, environment):
    """Counts a suite's outcomes. One that crashes or finds no test counts as a failure."""
    print(f"== {name}", flush=True)
    report.unlink(missing_ok=True)
    counts = Counter()
    try:
        status = subprocess.run(command, env=environment, timeout=SUITE_SECONDS_MAX).returncode
        cases = list(ElementTree.parse(report).iter("testcase"))
    except (OSError, subprocess.TimeoutExpired, ElementTree.ParseError) as error:
        print(f"The {name} did not finish: {error}")
        return Counter(failed=1)
    for case in cases:
        counts[outcome_of(case)] += 1
        if outcome_of(case) == "failed":
            print(f"FAILED {case.get('name')}")
    if not counts["failed"] and (status != 0 or not cases):
        print(f"The {name} ended with status {status} after {len(cases)} tests.")
        counts["failed"] += 1
    return counts


def show_unit_failures(report):
    """Catch2 2 has one reporter at a time, so the details are only in its report."""
    try:
        for problem in ElementTree.parse(report).iter():
            if problem.tag in ("failure", "error"):
                print(problem.text)
    except (OSError, ElementTree.ParseError):
        pass  # run_suite has said so.


def run_unit_tests(build, environment):
    report = build / "unit-tests.xml"
    command = [build / "bin/unit-tests", "--reporter", "junit", "--out", report]
    command += environment.get("BROKERLAB_UNIT_TESTS", "").split()  # Catch2's filter.
    counts = run_suite("unit tests", command, report, environment)
    show_unit_failures(report)
    return counts


def run_pytest(suite, build, environment):
    report = build / f"{suite}-tests.xml"
    workers = min(len(os.sched_getaffinity(0)) * WORKERS_PER_CORE[suite], WORKERS_MAX)
    command = [sys.executable, "-m", "pytest", TESTS / suite, "-q", "-rs", f"-n{workers}"]
    command += [f"--junitxml={report}", "-p", "no:cacheprovider"]
    return run_suite(f"{suite} tests", command, report, environment)


def sanitizer_settings(reports):
    """A broker's stderr is lost with its lab, so every process reports to a file in `reports`."""
    options = f"log_path={reports}/report:print_stacktrace=1:handle_abort=1"
    return {f"{name}SAN_OPTIONS": options for name in ("A", "UB", "T")}


def show_sanitizer_reports(reports):
    paths = sorted(Path(reports).iterdir())
    for path in paths:
        print(f"FAILED a sanitizer's {path.name}", path.read_text(errors="replace"), sep="\n")
    return Counter(failed=len(paths))


def main():
    suites = sys.argv[2:]
    if not suites or not set(suites) <= {"unit", *WORKERS_PER_CORE}:
        sys.exit(__doc__)
    build = Path(sys.argv[1]).resolve()
    environment = os.environ | {"BROKERLAB_BUILD": str(build)}
    counts = Counter()
    with tempfile.TemporaryDirectory(prefix="sanitizer-reports-") as reports:
        environment |= sanitizer_settings(reports)
        for suite in suites:
            if suite == "unit":
                counts += run_unit_tests(build, environment)
            else:
                counts += run_pytest(suite, build, environment)
        counts += show_sanitizer_reports(reports)

    skipped = f", {counts['skipped']} skipped" if counts["skipped"] else ""
    print(f"{counts['passed']} passed, {counts['failed']} failed{skipped}")
    sys.exit(1 if counts["failed"] else 0)


if __name__ == "__main__":
    main()
