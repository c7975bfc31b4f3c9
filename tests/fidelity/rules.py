"""The scripts that pin one rule of the controller each, as plays for both systems."""

from plays import Play  # isort: skip
import test_kafka_rules
import test_kraft_rules
from lessons import KRAFT_REPLAYS_MAX, KRAFT_WORLDS_MAX, PROSE, REPLAYS_MAX
from systems import KRAFT


def plays():
    for path in test_kafka_rules.RULES:
        yield Play(path.stem, [path], PROSE.sub("", path.read_text()), REPLAYS_MAX)


def kraft_plays():
    for path in test_kraft_rules.RULES:
        recipe = PROSE.sub("", path.read_text())
        yield Play(path.stem, [path], recipe, KRAFT_REPLAYS_MAX, KRAFT_WORLDS_MAX, KRAFT)
