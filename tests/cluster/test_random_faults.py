"""Seeded runs of faults under load. BROKERLAB_SEEDS=10-20 tries others."""

import os
import random

import pytest
from witness import checked_audit, read_by_kcat, recover

FIRST_SEED, LAST_SEED = map(int, os.environ.get("BROKERLAB_SEEDS", "1-3").split("-"))
FAULTS_PER_RUN = 8
FAULTS = [
    "kill {a}",
    "stop {a}",
    "pause {a}",
    "powercut {a}",
    "kill {a}; wipe {a}",
    "isolate {a}",
    "isolate {a} --from registry",
    "isolate {a} --from registry,peers",
    "isolate {a} --inbound",
    "isolate {a} --outbound",
    "cut {a} {b} --one-way",
    "split {a} {b},{c}",
    "slow {a} 200ms",
    "disk {a} full --after 1KB",
    "trap {a} Produce hangup --after",
    "trap {a} Fetch kill --after",
    "trap {a} LeaderAndIsr isolate",
    "outage",
    "elect unclean --timeout 300ms",
    "elect preferred --timeout 300ms",
]


def strike(lab, dice):
    """A command may be refused, such as a kill of a broker that is dead."""
    a, b, c = dice.sample([1, 2, 3], 3)
    lines = dice.choice(FAULTS).format(a=a, b=b, c=c).split(";")
    if dice.random() < 0.4:
        lines = ["heal", "resume all", "start all", *lines]
    for line in lines:
        print(line)
        if line.startswith("stop"):
            lab.ctl(f"resume {a}", status=None)
        assert lab.ctl(line, status=None).returncode in (0, 1)
    lab.expect(f"controller-epoch above 0 for {dice.choice([50, 200, 800])}ms")


def reordered_by_kcat(lab, topic):
    count = 0
    for index in range(3):
        highest = 0
        for value in dict.fromkeys(read_by_kcat(lab, topic, "-p", index)):
            count += value < highest
            highest = max(highest, value)
    return count


def log_bytes(lab, broker, partition):
    segments = sorted(lab.folder.glob(f"broker-{broker}/data/{partition}/*.log"))
    return b"".join(segment.read_bytes() for segment in segments)


@pytest.mark.parametrize("seed", range(FIRST_SEED, LAST_SEED + 1))
def test_after_any_faults_the_replicas_end_up_identical_and_the_audit_agrees_with_kcat(lab, seed):
    dice = random.Random(seed)
    lab.up()
    loads = {"safe": "all", "quick": "1"}
    for topic, acks in loads.items():
        lab.ctl(f"topic create {topic} --assignment 1:2:3,2:3:1,3:1:2")
        lab.ctl(f"load start {topic} --acks {acks}")
    for _ in range(FAULTS_PER_RUN):
        strike(lab, dice)
    for line in ("heal", "resume all", "start all", "load stop"):
        lab.ctl(line)

    for topic in loads:
        recover(lab, topic, 3)
        assert checked_audit(lab, topic)["reordered"] == reordered_by_kcat(lab, topic)
        for index in range(3):
            assert len({log_bytes(lab, broker, f"{topic}-{index}") for broker in (1, 2, 3)}) == 1
