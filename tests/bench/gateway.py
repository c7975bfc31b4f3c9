"""The ZooKeeper port beside real ZooKeeper, and what a program's endless loop costs the brokers."""

import os
import statistics
import sys
import tempfile
import threading
import time
from pathlib import Path

sys.path += [str(Path(__file__).resolve().parents[1] / name) for name in ("cluster", "clients")]
import zookeeper_wire as zk  # noqa: E402
from harness import Lab  # noqa: E402
from zookeeper_sequences import real_zookeeper  # noqa: E402

ROUNDS = 3000


def median_us(client, request, pause=0.0):
    took = []
    for _ in range(ROUNDS):
        time.sleep(pause)
        began = time.perf_counter()
        client.do(request)
        took.append(time.perf_counter() - began)
    return round(1e6 * statistics.median(took))


def show_latencies(name, address):
    client = zk.Connection(address)
    client.do(zk.create("/bench", bytes(100)))
    read = median_us(client, zk.read(zk.GET, "/bench"))
    # The pause keeps the writes below the gateway's limit.
    write = median_us(client, zk.set_data("/bench", bytes(100)), 0.001)
    print(f"{name}: a read takes {read} us, and a write {write} us")


def broker_seconds(lab):
    stats = [Path(f"/proc/{each['pid']}/stat").read_text() for each in lab.status()["brokers"]]
    ticks = sum(int(field) for stat in stats for field in stat.rpartition(")")[2].split()[11:13])
    return ticks / os.sysconf("SC_CLK_TCK")


def show_flood(lab, address, size):
    client, stopping, counts = zk.Connection(address), threading.Event(), []

    def flood():
        while not stopping.is_set():
            for _ in range(10):
                client.send(zk.set_data("/bench", bytes(size)))
            counts.append(len([client.receive(zk.SET) for _ in range(10)]))

    thread = threading.Thread(target=flood)
    began, before = time.monotonic(), broker_seconds(lab)
    thread.start()
    time.sleep(5)
    stopping.set()
    thread.join()
    took = time.monotonic() - began
    share = 100 * (broker_seconds(lab) - before) / took / 3
    print(
        f"A loop of {size} bytes: {sum(counts) / took:.0f} writes a second, "
        f"{share:.1f}% of a core for each broker"
    )


def main():
    with tempfile.TemporaryDirectory() as folder:
        lab = Lab(Path(folder, "lab"))
        try:
            address = lab.json("up --ports auto --zookeeper-port auto")["zookeeper"]
            show_latencies("The gateway", address)
            for size in 100, 1_000_000:
                show_flood(lab, address, size)
        finally:
            lab.clear_away()
    with real_zookeeper(os.environ["BROKERLAB_KAFKA"]) as address:
        show_latencies("ZooKeeper 3.8.4, with no sync", address)


if __name__ == "__main__":
    main()
