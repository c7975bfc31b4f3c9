"""ctl drill, on producers that are careful, hasty and idle."""

import json
import sys

import pytest
from harness import BIN, run

PRODUCER = """
import select, sys
from confluent_kafka import Producer

*settings, bootstrap, topic = sys.argv[1:]
settings += ["log_level=0", "topic.metadata.refresh.interval.ms=200", "socket.timeout.ms=3000"]
producer = Producer({"bootstrap.servers": bootstrap, **dict(x.split("=") for x in settings)})

def report(error, message):
    if error is None:
        print(message.value().decode(), flush=True)

values = open(0, "rb", buffering=0)
while True:
    producer.poll(0.005)
    if select.select([values], [], [], 0)[0]:
        if not (value := values.readline().strip()):
            break
        producer.produce(topic, value, on_delivery=report)
producer.flush()
"""


def drill(*words, status):
    return json.loads(run([BIN / "ctl", "drill", "--json", *words], status=status).stdout)


def producer(*settings):
    return ["--", sys.executable, "-c", PRODUCER, *settings]


def test_an_idempotent_producer_passes_with_no_duplicate():
    verdict = drill("--no-duplicates", *producer("enable.idempotence=true"), status=0)
    assert verdict["confirmed"] == verdict["given"] and verdict["duplicated"] == 0
    assert sum(spell["fault"] is not None for spell in verdict["spells"]) == 6


def test_acks_1_makes_progress_and_is_unsafe():
    verdict = drill("--seed", 2, *producer("acks=1"), status=1)
    assert (verdict["safety"], verdict["progress"]) == (False, True)
    assert verdict["lost"] > 0 and "acks=all" in verdict["reasons"][0]


@pytest.mark.parametrize("program", ["cat >/dev/null", "exit 3"])
def test_a_program_that_confirms_nothing_is_safe_and_fails(program):
    verdict = drill("--patience", "300ms", "--", "sh", "-c", program, status=1)
    assert (verdict["safety"], verdict["progress"]) == (True, False)


def test_a_program_that_only_echoes_has_lost_everything():
    verdict = drill("--timing", "fast", "--", "sh", "-c", "cat", status=1)
    assert not verdict["safety"] and verdict["lost"] == verdict["given"]


def test_a_missing_program_is_named():
    assert "Cannot run 'no-such'" in run([BIN / "ctl", "drill", "--", "no-such"], status=2).stderr
