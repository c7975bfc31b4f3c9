"""Measures Brokerlab and real Kafka by turns, with the same client. docs/performance.md says how.

Usage: versus.py [--alone] [PART...]    --alone leaves Kafka out, for tuning.
The part `kraft` has a table of its own, beside Kafka 4.4.
"""

import itertools
import os
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack, closing

from basics import cpu_seconds, now_ms  # isort: skip
import limit
import probes
from harness import BIN, run, wait_for
from rivals import BROKERS, Brokerlab, Kafka, KraftBrokerlab, KraftKafka, memory_mb

MIB = 1 << 20
SPREAD = (1, 2, 3), (2, 3, 1), (3, 1, 2)
FLOOD_RECORDS = {1024: 400 * 1024, 100: 3_000_000}
NEW_NAMES = (f"t{number}" for number in itertools.count())
IDLE_SECONDS = 5
WARM_UP_ROUNDS_MAX = 15
# A measure, whether more of it is better, and by what factor we mean to be ahead.
GOALS = {
    "start": ("Cold start to the first acks=all write, ms", False, 100),
    "memory": ("Memory of the idle cluster, MB", False, 50),
    "rate 1024": ("acks=all throughput, 1 KiB records, MiB/s", True, 2),
    "rate 100": ("acks=all throughput, 100 B records, MiB/s", True, 1),
    "cpu 1024": ("Brokers' CPU time per 1 KiB record, µs", False, 3),
    "cpu 100": ("Brokers' CPU time per 100 B record, µs", False, 3),
    "latency": ("p99 acks=all latency at 1,000 records/s, ms", False, 2),
    "failover 1": ("Session expiry to the leader serving, 1 partition, ms", False, 5),
    "failover 3000": ("The same for 3,000 partitions, ms", False, 5),
    "catch-up": ("A wiped follower catching up on 1 GiB, MiB/s", True, 1),
}
KRAFT_GOALS = {
    "start": GOALS["start"],
    "memory": (*GOALS["memory"][:2], 100),
    "rate 1024": GOALS["rate 1024"],
}
samples = defaultdict(list)  # By measure, and by who was measured.


def note(measure, who, value):
    name = who if isinstance(who, str) else type(who).__name__.removeprefix("Kraft")
    samples[measure, name].append(value)
    print(f"  {measure}, {name}: {value:.4g}", file=sys.stderr, flush=True)


def cold_start(kind, folder):
    with ExitStack() as on_failure:
        cluster = on_failure.enter_context(closing(kind(folder)))
        probes.create_topic(cluster, "first", BROKERS)
        probes.write(cluster, 1, "first")
        note("start", cluster, now_ms() - cluster.began_ms)
        time.sleep(IDLE_SECONDS)
        note("memory", cluster, memory_mb(cluster.pids))
        probes.delete_topic(cluster, "first")
        on_failure.pop_all()
    return cluster


def pump(cluster, mode, topic, partitions, size, count):
    words = mode, cluster.bootstrap(), topic, partitions, size, count
    return [float(line) for line in run([BIN / "pump", *words]).stdout.split()]


def flood(cluster, size):
    """MiB a second, and the brokers' µs for each record."""
    count, topic = FLOOD_RECORDS[size], next(NEW_NAMES)
    probes.create_topic(cluster, topic, *SPREAD)
    pids = cluster.pids
    limit.touch_memory(len(BROKERS) * count * size // MIB)
    before = cpu_seconds(pids)
    (seconds,) = pump(cluster, "flood", topic, len(SPREAD), size, count)
    used = cpu_seconds(pids) - before
    probes.delete_topic(cluster, topic)
    return count * size / MIB / seconds, used / count * 1e6


def warm_up(measure):
    """Until the last three rounds are no better than the three before."""
    values = []
    while len(values) < 6 or statistics.median(values[-3:]) > statistics.median(values[-6:-3]):
        values.append(measure())
        if len(values) == WARM_UP_ROUNDS_MAX:
            break
    print("  warming up:", *(f"{value:.3g}" for value in values), file=sys.stderr, flush=True)


def throughput(clusters, sizes=tuple(FLOOD_RECORDS)):
    for size in sizes:
        for cluster in clusters:
            warm_up(lambda: flood(cluster, size)[0])  # noqa: B023
        for _ in range(7):
            for cluster in clusters:
                rate, cpu = flood(cluster, size)
                note(f"rate {size}", cluster, rate)
                note(f"cpu {size}", cluster, cpu)
            if size == 1024:
                note("rate 1024", "limit", limit.three_copies(FLOOD_RECORDS[size] // 1024))


def latency(clusters):
    def p99(cluster):
        values = pump(cluster, "steady", "steady", len(SPREAD), 1024, 4000)
        return statistics.quantiles(values, n=100)[98]

    for cluster in clusters:
        probes.create_topic(cluster, "steady", *SPREAD)
    warm_up(lambda: 1 / p99(clusters[-1]))  # The JVM, if there is one.
    for _ in range(5):
        for cluster in clusters:
            note("latency", cluster, p99(cluster))
    for cluster in clusters:
        probes.delete_topic(cluster, "steady")


def parts_of(cluster):
    """The broker that will fail, which is not the controller, and then the others."""
    boss = probes.controller(cluster)
    return *(broker for broker in BROKERS if broker != boss), boss


def failover(clusters):
    for partitions in 1, 3000:
        # One after the other, for thousands of partitions keep even an idle cluster busy.
        for cluster in clusters:
            victim, heir, boss = parts_of(cluster)
            topic = next(NEW_NAMES)
            probes.create_topic(cluster, topic, *[(victim, heir, boss)] * partitions)
            for _ in range(3):
                probes.await_order(cluster, topic)
                probes.time_of_serving(cluster, victim, topic, partitions)
                expiry = cluster.kill(victim)
                served = probes.time_of_serving(cluster, heir, topic, partitions)
                note(f"failover {partitions}", cluster, served - expiry())
                cluster.start(victim)
            probes.await_order(cluster, topic)
            probes.delete_topic(cluster, topic)


def refill(cluster):
    """From the first byte in the follower's log to the last, so its start does not count."""
    victim, leader, _ = parts_of(cluster)
    wanted = cluster.log_bytes(leader, "big")
    cluster.wipe(victim)
    os.sync()  # What was written before must not be this one's burden.
    limit.touch_memory(wanted // MIB)
    cluster.start(victim)
    had = wait_for(lambda: cluster.log_bytes(victim, "big"), "the first byte", probes.PATIENCE)
    began = time.monotonic()
    wait_for(lambda: cluster.log_bytes(victim, "big") >= wanted, "the last byte", probes.PATIENCE)
    return (wanted - had) / MIB / (time.monotonic() - began)


def catch_up(clusters):
    for cluster in clusters:
        victim, leader, boss = parts_of(cluster)
        probes.create_topic(cluster, "big", (leader, boss, victim))
        pump(cluster, "flood", "big", 1, 1024, MIB)
    for _ in range(3):
        for cluster in clusters:
            note("catch-up", cluster, refill(cluster))
            probes.await_order(cluster, "big")
        note("catch-up", "limit", limit.one_copy(1024))


def figure(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}" if value < 1 else f"{value:.3g}"


def cell(values):
    if not values:
        return ""
    return f"{figure(statistics.median(values))} ({figure(min(values))} to {figure(max(values))})"


def print_table(goals, kafka):
    print(f"| Measure | Brokerlab | {kafka} | Times better | Goal |\n|" + " --- |" * 5)
    for measure, (title, more_is_better, goal) in goals.items():
        ours, theirs, most = (samples[measure, who] for who in ("Brokerlab", "Kafka", "limit"))
        verdict = " | "
        if theirs:
            factor = statistics.median(ours) / statistics.median(theirs)
            factor = factor if more_is_better else 1 / factor
            verdict = f"{figure(factor)} | {goal}: {'met' if factor >= goal else '**missed**'}"
        if ours:
            print(f"| {title} | {cell(ours)} | {cell(theirs)} | {verdict} |")
        if most:
            shares = [statistics.median(x) / statistics.median(most) for x in (ours, theirs) if x]
            cells = " | ".join(f"{share:.0%}" for share in shares)
            print(f"| Share of the limit, which is {cell(most)} | {cells} | | |")


PARTS = {"throughput": throughput, "latency": latency, "failover": failover, "catch-up": catch_up}


def compare(kinds, measures, starts, goals, kafka):
    samples.clear()
    with tempfile.TemporaryDirectory() as folder, ExitStack() as running:
        running.callback(print_table, goals, kafka)
        for kind in kinds * (starts - 1):
            cold_start(kind, f"{folder}/cold").close()
        clusters = [
            running.enter_context(closing(cold_start(kind, f"{folder}/{kind.__name__}")))
            for kind in kinds
        ]
        for measure in measures:
            measure(clusters)


def main(words):
    count = 1 if "--alone" in words else 2
    parts = [word for word in words if word != "--alone"]
    if not set(parts) <= {*PARTS, "kraft"}:
        sys.exit(f"{__doc__}\nThe parts are: {' '.join(PARTS)} kraft")
    if measures := [PARTS[part] for part in parts or PARTS if part != "kraft"]:
        compare([Brokerlab, Kafka][:count], measures, 1 if parts else 3, GOALS, "Kafka 3.9")
    if "kraft" in parts or not parts:
        print()
        measures = [lambda clusters: throughput(clusters, [1024])]
        compare([KraftBrokerlab, KraftKafka][:count], measures, 3, KRAFT_GOALS, "Kafka 4.4")


if __name__ == "__main__":
    main(sys.argv[1:])
