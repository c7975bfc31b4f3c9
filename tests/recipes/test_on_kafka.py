"""Runs the commands of "The same steps on Kafka" as they are printed, on real Kafka."""

import json
import re
import time

import pytest
from harness import BIN, run
from hosts import KAFKA, KRAFT_KAFKA, Hosts
from tour import KRAFT_TOURS, LESSONS, NO_NETEM, TOURS, script_of

CHECK_SECONDS_MAX = 90


@pytest.fixture
def hosts(tmp_path, name):
    (tmp_path / "hosts").mkdir()
    made = Hosts(tmp_path / "hosts", KRAFT_KAFKA if name in KRAFT_TOURS else KAFKA)
    yield made
    made.close()


def recap_of(script):
    output = run([BIN / "ctl", "run", script, "--json"]).stdout
    return [cue for cue in map(json.loads, output.splitlines()) if "kafka" in cue]


def run_step(hosts, lines, may_fail):
    output, places = "", ["client"]
    for line in lines.splitlines():
        if named := re.fullmatch(r"# On (.*):", line):
            places = re.split(", | and ", named[1])
        elif not line.startswith("#"):
            for host in places:
                status, printed = hosts.run(host, line)
                print(f"{host}$ {line}\n{printed[-1000:]}", flush=True)
                lacks_netem = " netem " in line and printed.strip() == f"Error: {NO_NETEM}."
                assert status == 0 or may_fail or lacks_netem, f"{line}\nexited with {status}"
                output += printed
    return output


def follow(hosts, recap, steps):
    for cue, (command, *checks) in zip(recap, steps, strict=True):
        assert checks, f"Nothing checks the effect of `{command}`"
        lines = cue["kafka"]["kafka"]
        output = run_step(hosts, lines, may_fail=lines.startswith("# In the lab, this failed."))
        for number, check in enumerate(checks, 1):
            deadline = time.monotonic() + CHECK_SECONDS_MAX
            while not check(hosts, output):
                assert time.monotonic() < deadline, f"Check {number} of `{command}` does not hold"
                time.sleep(0.2)


@pytest.mark.parametrize("name", TOURS)
def test_each_step_has_its_effect(hosts, tmp_path, name):
    script = tmp_path / "tour.lab"
    script.write_text(script_of(TOURS[name]))
    follow(hosts, recap_of(script), [step for step in TOURS[name] if not isinstance(step, str)])


@pytest.mark.parametrize("name", LESSONS)
def test_a_lessons_recap_has_the_lessons_outcome(hosts, name):
    recap = recap_of(name)
    for cue, step in zip(recap, LESSONS[name], strict=True):
        assert cue["kafka"]["ctl"].startswith(step[0])
    follow(hosts, recap, LESSONS[name])
