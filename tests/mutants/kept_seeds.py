"""For each script in tests/cluster/failed_seeds, the changes that put its bug back."""

from pathlib import Path
from typing import NamedTuple


class Change(NamedTuple):
    path: str
    sound: str
    broken: str


class FixedBug(NamedTuple):
    story: str
    symptom: str  # A part of the message with which the script then fails.
    changes: list[Change]


SCRIPTS = Path(__file__).resolve().parents[1] / "cluster/failed_seeds"
LOG_MIRROR = "lab/backends/sim/checks/log_mirror.cpp"
PARTITION_CHECKER = "lab/backends/sim/checks/partition_checker.cpp"
REPLICAS_DISAGREE = "The invariant replicas-agree is broken"

REPLICA_LACKS_RECORD = FixedBug(
    "After an unclean election, the checker misses that a replica lacks a record",
    REPLICAS_DISAGREE,
    [Change(PARTITION_CHECKER, " || !held.keeps(offset, wanted)", "")],
)
REFUSE_RECORD_IN_HOLE = Change(
    PARTITION_CHECKER, " || !compacted_away_.contains(offset)", " || true"
)

# By the first number in the script's name.
FIXED_BUGS = {
    "43": FixedBug(
        "The checker takes a record that the leader has compacted for a lost one",
        REPLICAS_DISAGREE,
        [Change(LOG_MIRROR, " || other.has_later(offset, wanted->key)", "")],
    ),
    "61": FixedBug(
        "The checker takes a record that a follower's retention has deleted for a lost one",
        "The invariant isr-complete is broken",
        [Change(LOG_MIRROR, " || offset < start", "")],
    ),
    "90": FixedBug(
        "The fact healthy counts a former replica that still believes that it leads",
        "Expected healthy == yes",
        [
            Change(
                "lab/explain/facts/cluster_facts.cpp",
                "!contains(status.assignment.replicas, id)",
                "false",
            )
        ],
    ),
    "688": REPLICA_LACKS_RECORD,
    "1733": FixedBug(
        "The simulated network delivers a slowed frame after its sender has hung up",
        "Read 0 records",
        [
            Change(
                "lab/backends/sim/network.cpp",
                "ends_[from].outbox.push_back(",
                """Instant& arrival = ends_[from == kOpener ? kAcceptor : kOpener].last_arrival;
                arrival = std::max(arrival, network_.scheduler_.now() + delay);
                ends_[from].outbox.push_back(""",
            ),
            Change("lab/backends/sim/network.cpp", "if (due > ", "if (false && due > "),
        ],
    ),
    "4997": REPLICA_LACKS_RECORD,
    # Since the fix of 17988 the checker excuses what this bug does, so that fix is undone too.
    # A unit test in damage_test.cpp catches the broker's bug by itself.
    "10603": FixedBug(
        "The checker forgets that a KRaft broker's coordinator writes before the broker registers",
        REPLICAS_DISAGREE,
        [Change(PARTITION_CHECKER, " || has_overwritten)", ")")],
    ),
    "15686": FixedBug(
        "Recovery forgets an epoch whose first record compaction has removed",
        REPLICAS_DISAGREE,
        [
            Change("brokerd/log/log_loading.cpp", "if (from >= next.base_offset)", "if (true)"),
            REFUSE_RECORD_IN_HOLE,
        ],
    ),
    "17988": FixedBug(
        "The checker objects to another record at an offset that compaction has emptied",
        REPLICAS_DISAGREE,
        [REFUSE_RECORD_IN_HOLE],
    ),
    "95934": FixedBug(
        "The checker does not count a batch that compaction has emptied as committed",
        REPLICAS_DISAGREE,
        [
            Change(PARTITION_CHECKER, "committed_.extend_to(to);", ""),
            Change(PARTITION_CHECKER, "committed_.extend_to(leader.log().high_watermark());", ""),
        ],
    ),
}


def script_of(seed: str) -> tuple[Path, str]:
    """The seed's script, and the seed to play it with, which is the last number in its name."""
    (script,) = [path for path in SCRIPTS.glob("*.lab") if path.stem.split("-")[0] == seed]
    return script, script.stem.split("-")[-1]
