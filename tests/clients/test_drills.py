"""Whole drills, with every fault, on the corrected starter programs and on other clients."""

import sys

import pytest
from starters import EXACT_CONSUMER, SAFE_CONSUMER, SAFE_PRODUCER, drill, starter

# This client commits from within its loop, so a record is committed only after it is processed.
KAFKA_PYTHON_CONSUMER = """
import sys
from kafka import KafkaConsumer

bootstrap, topic, _ = sys.argv[1:]
consumer = KafkaConsumer(
    topic, bootstrap_servers=bootstrap.split(","), group_id="mine", auto_offset_reset="earliest"
)
for record in consumer:
    print(record.value.decode())
"""


@pytest.mark.parametrize(
    ("role", "changes"), [("producer", SAFE_PRODUCER), ("consumer", EXACT_CONSUMER)]
)
def test_a_starter_fails_and_passes_once_it_is_corrected(role, changes):
    verdict = drill(*starter(role), status=1)
    assert (verdict["safety"], verdict["progress"]) == (False, True)
    verdict = drill("--seed", 3, "--no-duplicates", *starter(role, changes), status=0)
    assert sum(spell["fault"] is not None for spell in verdict["spells"]) == 6


def test_kafka_python_passes_with_its_defaults_and_a_group_of_its_own():
    verdict = drill("--consumer", "--", sys.executable, "-c", KAFKA_PYTHON_CONSUMER, status=0)
    assert verdict["processed"] == verdict["given"]


def test_a_consumer_that_begins_at_the_end_skips_the_first_values():
    words = starter("consumer", SAFE_CONSUMER | {"earliest": "latest"})
    verdict = drill("--only", "crash", *words, status=1)
    assert verdict["skipped"] >= 4 and "auto.offset.reset" in verdict["reasons"][0]


def test_a_consumer_that_commits_one_offset_too_few_repeats_a_value():
    commit = (
        "process(message); consumer.commit(offsets=[__import__('confluent_kafka')"
        ".TopicPartition(topic, 0, message.offset())])\n"
    )
    words = starter("consumer", SAFE_CONSUMER | {"process(message)\n": commit})
    verdict = drill("--only", "restart", *words, status=1)
    assert verdict["repeated"] == 1 and "the offset that follows" in verdict["reasons"][0]
