"""What both comparisons share: the two systems, and a store of results that outlives a run."""

import hashlib
import json
import os
import sys
from functools import cache
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path += [str(TESTS / "cluster"), str(TESTS / "clients")]
from harness import BIN  # noqa: E402

ZOOKEEPER, KRAFT = "zookeeper", "kraft"
PREFIXES = {ZOOKEEPER: "", KRAFT: "kraft-"}  # Of the names of plays and tables.
KAFKAS = {
    ZOOKEEPER: Path(os.environ["BROKERLAB_KAFKA"]),
    KRAFT: Path(os.environ["BROKERLAB_KRAFT_KAFKA"]),
}
RESULTS = BIN.parent / "fidelity"
OURS, THEIRS = "Brokerlab", "Kafka"


def ctl_run(system, mode, script, *words):
    on_kafka = ["--kafka", KAFKAS[mode]] if system == THEIRS else []
    return [str(word) for word in (BIN / "ctl", "run", script, "--json", *on_kafka, *words)]


@cache
def identity(system, mode):
    if system == THEIRS:
        return KAFKAS[mode].name
    return hashlib.sha256((BIN / "brokerd").read_bytes()).hexdigest()


class Result:
    """Kept for as long as the system and `recipe` are the same, so that nothing runs twice."""

    def __init__(self, system, mode, name, recipe):
        self.path = RESULTS / f"{name}.{system.lower()}.json"
        self.key = hashlib.sha256(f"{identity(system, mode)}\n{recipe}".encode()).hexdigest()

    def load(self):
        stored = json.loads(self.path.read_text()) if self.path.exists() else {}
        return stored["value"] if stored.get("key") == self.key else None

    def forget(self):
        self.path.unlink()

    def store(self, value):
        RESULTS.mkdir(exist_ok=True)
        draft = self.path.with_suffix(".draft")
        draft.write_text(json.dumps({"key": self.key, "value": value}, indent=1))
        draft.replace(self.path)
        return value
