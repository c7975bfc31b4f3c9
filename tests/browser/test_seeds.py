"""A seed gives the same run in WebAssembly as in `ctl`. BROKERLAB_SEEDS sets how many are tried."""

import json
import os

import pytest
from harness import BIN, run

SEEDS = int(os.environ.get("BROKERLAB_SEEDS", 30))
SEEDS_PER_TEST = 10
MODES = ["zookeeper", "kraft"]


def both_results(*words):
    """What `ctl sim --json` reports in WebAssembly and natively, without the time that it took."""
    programs = ["node", BIN.parent / "browser/seeds.js"], [BIN / "ctl", "sim", "--json"]
    return [json.loads(run([*each, *words]).stdout) | {"processor_s": 0} for each in programs]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("first", range(1, SEEDS + 1, SEEDS_PER_TEST))
def test_seeds_give_the_same_journals(mode, first):
    runs = min(SEEDS_PER_TEST, SEEDS + 1 - first)
    portable, native = both_results("--mode", mode, "--seed", first, "--runs", runs)
    assert native["runs"] == runs and native["simulated_s"] > 0
    assert portable == native


@pytest.mark.parametrize("mode", MODES)
def test_why_makes_the_same_claims(mode):
    portable, native = both_results("--why", "--mode", mode, "--runs", 4)
    assert native["checked"] and portable == native
