"""The scripts that `ctl sim --settled` writes for the first seeds, as plays for both systems."""

import re
import subprocess
from collections import Counter

from systems import BIN, KRAFT, PREFIXES, RESULTS, ZOOKEEPER  # isort: skip
from plays import Play

SEEDS = {ZOOKEEPER: range(1, 65), KRAFT: range(1, 31)}
# A script may elect several controllers, and our processes would seldom have all of Kafka's luck.
REPLAYS_MAX = 6
WORLDS_MAX = 2000
STEP = re.compile(r"^try (elect \w+|topic \w+|\w+)", re.MULTILINE)


def play(name, seed, mode):
    words = [BIN / "ctl", "sim", "--settled", "--script", "--seed", str(seed), "--out", RESULTS]
    words += ["--mode", mode]
    script = subprocess.run(words, stdout=subprocess.PIPE, text=True, check=True).stdout
    RESULTS.mkdir(exist_ok=True)
    path = RESULTS / f"{name}.lab"
    path.write_text(script)
    return Play(path.stem, [path], script, REPLAYS_MAX, WORLDS_MAX, mode)


def plays(mode, is_wanted):
    """Writing a script takes a moment, so only those that are wanted are written."""
    names = {seed: f"{PREFIXES[mode]}random-{seed}" for seed in SEEDS[mode]}
    return [play(name, seed, mode) for seed, name in names.items() if is_wanted(name)]


def steps(play):
    """How often it has each command."""
    return Counter(STEP.findall(play.recipe))
