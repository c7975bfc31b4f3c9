"""ctl chaos: it passes a sound cluster, and fails one that is sabotaged behind its back."""

import json
import os
import signal
from pathlib import Path

import pytest
from harness import BIN, processes_under, run, wait_for


def chaos(line, status=0):
    return run([BIN / "ctl", "chaos", *line.split()], status=status)


def report_of(output):
    return json.loads(output.splitlines()[-1])


def read_until(child, text):
    assert any(text in line for line in child.stdout), child.stderr.read()


def sabotaged(lab, sabotage):
    """What it holds against a lab. Its own faults are mild, and it is halted for the sabotage."""
    child = lab.spawn(lab.command("chaos --json --seed 1 --only slow --faults 3 --patience 5s"))
    read_until(child, "Fault 1")
    child.send_signal(signal.SIGSTOP)
    sabotage()
    child.send_signal(signal.SIGCONT)
    report = report_of(child.stdout.read())
    assert child.wait() == 1 and not report["passed"]
    return {each["about"]: each["text"] for each in report["findings"] if not each["cause"]}


def test_a_run_loses_nothing_and_its_output_is_a_script_that_repeats_it(tmp_path):
    output = chaos("--seed 1 --faults 5 --only wipe,pause,cut").stdout
    assert "\nwipe " in output and "# 5 faults in" in output and "\n# Passed: nothing" in output
    (tmp_path / "again.lab").write_text(output)
    again = run([BIN / "ctl", "run", tmp_path / "again.lab"]).stdout
    assert again.count("No acknowledged record is lost.") == 2


@pytest.mark.parametrize(("quorum", "nodes"), [("--mode kraft", 6), ("--combined", 3)])
def test_a_kraft_cluster_loses_nothing(quorum, nodes):
    report = report_of(chaos(f"--json {quorum} --seed 1 --faults 5").stdout)
    assert report["passed"] and report["acked"] > 0 and report["faults"] == 5
    assert len({each["broker"] for each in report["usage"]}) == nodes


def test_a_spared_broker_is_measured_as_one_process():
    report = report_of(chaos("--json --seed 2 --faults 4 --only kill,restart --spare 1").stdout)
    assert report["passed"] and report["acked"] > 0 and report["partitions_compared"] == 9
    pids = [{each["pid"] for each in report["usage"] if each["broker"] == n} for n in (1, 2, 3)]
    assert len(pids[0]) == 1 and len(pids[1] | pids[2]) > 2
    assert all(0 < each["private_bytes"] < each["resident_bytes"] for each in report["usage"])
    assert all(each["descriptors"] > 10 for each in report["usage"])


def test_a_loss_that_kafka_admits_is_named_and_passes():
    output = chaos("--json --seed 5 --faults 1 --only powercut --unsafe").stdout
    assert '"powercut all"' in output
    losses = [each for each in report_of(output)["findings"] if each["about"] == "lost"]
    assert losses and all("its unflushed data" in each["cause"] for each in losses)


def test_a_loss_under_safe_settings_fails(lab):
    assert "lost" in sabotaged(lab, lambda: lab.ctl("powercut all"))


def test_a_broker_that_crashes_fails(lab):
    def crash():
        os.kill(lab.broker(2)["pid"], signal.SIGKILL)
        wait_for(lambda: lab.broker(2)["process"] == "stopped")

    findings = sabotaged(lab, crash)
    assert "Broker 2 was killed from outside the lab, or crashed" in findings["crash"]


def test_replicas_that_differ_fail(lab):
    def damage():
        follower = lab.get("follower:chaos1-0")
        with next(lab.folder.glob(f"broker-{follower}/data/chaos1-0/*.log")).open("r+b") as log:
            log.seek(12)  # The first batch's leader epoch, which no checksum covers.
            log.write(b"\1")

    assert "chaos1-0" in sabotaged(lab, damage)["differ"]


def test_a_cluster_that_takes_no_more_writes_fails(lab):
    findings = sabotaged(lab, lambda: lab.ctl("config topic chaos2 max.message.bytes=1"))
    assert "the writes to chaos2" in findings["stuck"]


def test_ctrl_c_removes_a_throwaway_lab(lab):
    child = lab.spawn([BIN / "ctl", "chaos", "--only", "pause", "--for", "1h"])
    read_until(child, "pause")
    child.send_signal(signal.SIGINT)
    assert child.wait() == 130
    scratch = Path(os.environ["TMPDIR"])
    assert not processes_under(scratch) and not list(scratch.iterdir())


def test_ctrl_c_leaves_a_users_lab_with_no_fault_and_no_load(cluster):
    child = cluster.spawn(cluster.command("chaos --seed 1 --only kill,pause,cut --for 1h"))
    read_until(child, "Fault 3")
    child.send_signal(signal.SIGINT)
    assert child.wait() == 130
    status = cluster.status()
    assert not status["loads"]
    assert all(each["process"] == "running" and not each["faults"] for each in status["brokers"])
    assert "comes too late" in cluster.refused("chaos --brokers 4", status=2)
    cluster.ctl("cut 1 2")
    assert "a healthy cluster" in cluster.refused("chaos")


@pytest.mark.parametrize(
    ("line", "message"), [("--only kil", "kill"), ("--only kill --spare all", "spared")]
)
def test_a_scope_with_no_fault_is_refused(line, message):
    assert message in chaos(line, status=2).stderr
