"""Ways for `why` to be wrong. Each is a change to one file of it, made in a copy."""

from bugs import Bug

WHY = "lab/explain/why"

WRONG_ANSWERS = {
    "blame-latest-election": Bug(
        "A loss is put down to the latest election",
        f"{WHY}/losses.cpp",
        "term.kept_to < before.kept_to && before.kept_to > *range.from",
        "&term == &terms.back()",
    ),
    "overlook-slow-leader": Bug(
        "A slow leader does not count as a reason for a late follower",
        f"{WHY}/obstacles.cpp",
        "slowing(acceptor);",
        "Obstacles{};",
    ),
    "blame-lifted-fault": Bug(
        "A fault that was lifted long before is blamed",
        f"{WHY}/obstacles.cpp",
        "if (halt && entry.time >= from_) add_once(found, *halt);",
        "if (halt) add_once(found, *halt);",
    ),
    "name-no-obstacle": Bug(
        "The faults that are in force are left out of the chain",
        f"{WHY}/causes.cpp",
        "  trace(evidence, finding, obstacles);\n  for (const Obstacle&",
        "  for (const Obstacle&",
    ),
    "call-diverged-behind": Bug(
        "A follower whose log has diverged is said to be only behind",
        f"{WHY}/isr.cpp",
        "last >= Offset{0} &&",
        "false &&",
    ),
    "forget-move": Bug(
        "A reassignment that is stuck gets no finding",
        f"{WHY}/topic.cpp",
        "  explain_move(evidence, partition, out);\n",
        "",
    ),
    "forget-offline-coordinator": Bug(
        "A group whose partition of `__consumer_offsets` is offline gets no finding",
        f"{WHY}/group.cpp",
        'add_for_group(out, finding, "no-coordinator", '
        "{group.name, NoCoordinator{home.partition}});",
        "",
    ),
    "forget-heal": Bug(
        "A remedy starts a broker, and leaves it cut off",
        f"{WHY}/repair.cpp",
        "if (heals_) remedy",
        "if (heals_ && down_.empty()) remedy",
    ),
    "forget-quorum": Bug(
        "A remedy starts a broker, and leaves the controllers without a majority",
        f"{WHY}/repair.cpp",
        "if (cluster.is_kraft()) return has_controller();",
        "if (cluster.is_kraft()) return *this;",
        "kraft",
    ),
    "overlook-old-session": Bug(
        "A broker that has restarted inside its session is said to keep that session",
        f"{WHY}/obstacles.cpp",
        "halting(broker) + waiting_to_register(broker) + cut_from_active(broker)",
        "halting(broker) + cut_from_active(broker)",
        "kraft",
    ),
    "trust-leader-without-majority": Bug(
        "A leader of the quorum counts as working, although no majority can fetch from it",
        f"{WHY}/quorum.cpp",
        "if (has_working_controller(evidence.cluster)) return;",
        "if (evidence.cluster.controller != kNoBroker) return;",
        "kraft",
    ),
}
