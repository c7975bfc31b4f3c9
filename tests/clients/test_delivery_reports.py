"""Holds the audit against what four producers themselves report, while they write through a fault.

With `-rP`, pytest shows the counts of each run.
"""

import itertools
import re
import subprocess
import sys
import threading
from collections import Counter
from pathlib import Path

import pytest
from drivers import SECONDS_MAX, UP, bootstrap, java

CLIENTS = ["kcat", "confluent-kafka", "kafka-python", "java"]
PADDING = " " * 1100  # kcat waits for more input until it has read a kilobyte.


class Producer:
    """It is given a new number every few milliseconds."""

    def __init__(self, lab, client, acks):
        self.lab, self.client = lab, client
        self.output = lab.folder.parent / "reports"
        with self.output.open("w") as output:
            self.process = lab.spawn(
                self.command(acks), stdin=subprocess.PIPE, stdout=output, stderr=output
            )
        self.sent = 0
        self.finishing = threading.Event()
        self.feeder = threading.Thread(target=self.feed, daemon=True)
        self.feeder.start()

    def command(self, acks):
        if self.client == "java":
            return [*java("3.9.1", "Reporter"), bootstrap(self.lab), acks]
        if self.client != "kcat":
            reporter = Path(__file__).with_name("reporter.py")
            return [sys.executable, reporter, self.client, bootstrap(self.lab), acks]
        # kcat's reports name no value. With one request in flight, they come in the order sent.
        settings = [f"-Xacks={acks}", "-Xclient.id=reporter", "-Xmax.in.flight=1"]
        return ["kcat", "-b", bootstrap(self.lab), "-P", "-t", "t", "-vvv", "-E", *settings]

    def feed(self):
        while not self.finishing.wait(0.005):
            print(f"{self.sent}{PADDING}", file=self.process.stdin, flush=True)
            self.sent += 1

    def write_more(self):
        acked = int(self.lab.get("outside-acked:t"))
        self.lab.expect(f"outside-acked:t above {acked + 50} within 60s")

    def finish(self):
        """The pairs of offset and value that it saw acknowledged, and the values that failed."""
        self.finishing.set()
        self.feeder.join()
        self.process.stdin.close()
        self.process.wait(SECONDS_MAX)
        text = self.output.read_text()
        if self.client == "kcat":
            offsets = re.findall(r"Message delivered to partition 0 \(offset (\d+)\)", text)
            return set(zip(map(int, offsets), itertools.count())), set()
        acked = {(int(o), int(v)) for o, v in re.findall(r"^acked (\d+) (\d+)$", text, re.M)}
        return acked, set(map(int, re.findall(r"^failed (\d+)$", text, re.M)))


def zombie(lab, producer):
    lab.ctl("isolate 2 --from peers,registry")
    lab.expect("leader:t-0 == 3 within 60s")
    producer.write_more()
    lab.ctl("heal")


def unclean_election(lab, producer):
    lab.ctl("stop 3")
    producer.write_more()
    for line in ("kill 2", "start 3", "expect leader:t-0 is none within 60s", "elect unclean t-0"):
        lab.ctl(line)
    lab.ctl("start 2")


def lost_reply(lab, producer):
    lab.ctl("trap 2 Produce hangup --after")
    producer.write_more()


def power_cut(lab, producer):
    lab.ctl("powercut 2 3")
    lab.ctl("start 2 3")


@pytest.mark.parametrize("client", CLIENTS)
@pytest.mark.parametrize("fault", [zombie, unclean_election, lost_reply, power_cut])
def test_the_audit_agrees_with_the_client(lab, client, fault):
    lab.up(UP)
    lab.ctl("topic create t --assignment 2:3")
    producer = Producer(lab, client, "1" if fault is zombie else "all")
    producer.write_more()
    fault(lab, producer)
    lab.expect("isr:t-0 == 2,3 within 60s")
    producer.write_more()
    acked, failed = producer.finish()
    lab.ctl("settle")
    assert len(acked) + len(failed) == producer.sent

    lines = lab.kcat("-C", "-t", "t", "-e", "-q", "-f", r"%o %s\n").stdout.splitlines()
    log = {tuple(map(int, line.split())) for line in lines}
    copies = Counter(value for _, value in log)
    lost, duplicated = len(acked - log), len(log) - len(copies)
    audit = lab.json("audit t")
    (counted,) = audit["outside_producers"]
    print(f"client: {len(acked)} acked, {len(failed)} failed, {lost} lost, {duplicated} duplicated")
    print("audit:", counted)
    assert (counted["client"], audit["sent"], audit["lost"]) == ("reporter", 0, counted["lost"])
    assert (lost > 0) == (fault is not lost_reply)
    assert (duplicated > 0) or fault is not lost_reply or client == "java"  # It is idempotent.

    # Every write that the client saw acknowledged is counted, and so is each loss among them.
    ranges = [range(each["from"], each["to"]) for each in audit["losses"]]
    assert all(any(offset in each for each in ranges) for offset, _ in acked - log)
    surplus_lost = counted["lost"] - lost
    surplus_kept = counted["acked"] - counted["lost"] - len(acked & log)
    assert surplus_lost >= 0 and surplus_kept >= 0
    # A surplus is a reply that left as its connection broke, and that the client never read. The
    # client then sent those records again, or reported them as failed.
    assert surplus_kept <= len(log - acked)
    assert all(copies[value] > 1 or value in failed for _, value in log - acked)
    if fault in (zombie, lost_reply):  # No broker was killed.
        assert (surplus_lost, surplus_kept) == (0, 0)
    if surplus_kept == 0:
        assert counted["duplicated"] == duplicated
