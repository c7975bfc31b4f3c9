"""What the tests of failures share: kcat as an independent witness, and the way back to health."""

import json
from collections import Counter

from harness import wait_for

PATIENT = "--timeout 30session"
FTEST = "topic create ftest --assignment 1:2:3,2:3:1,3:1:2"
HEALTHY = [(1, [1, 2, 3]), (2, [2, 3, 1]), (3, [3, 1, 2])]  # Its leaders and ISRs.
# For a test in which that limit must not be reached, however slow the machine.
ENDLESS_SESSION = "--set zookeeper.session.timeout.ms=60000"
ENDLESS_LAG = "--set replica.lag.time.max.ms=60000"


def numbers(first, last):
    return "".join(f"{number}\n" for number in range(first, last + 1))


def write(lab, text, topic="ftest", *words, via=None):
    lab.kcat("-P", "-t", topic, "-X", "acks=all", *words, stdin=text, via=via)


def refused_write(lab, text, topic, *words, via=None):
    """What kcat says of an acks=all write that it tries once, and that must fail."""
    once = ["-X", "acks=all", "-X", "retries=0", "-X", "request.timeout.ms=300"]
    return lab.kcat("-P", "-t", topic, *once, *words, stdin=text, via=via, status=1).stderr


def read_by_kcat(lab, topic="t", *words, via=None):
    """The numbers that a consumer gets, in the order in which it gets them."""
    line = ["-C", "-t", topic, "-e", "-q", "-X", "fetch.wait.max.ms=10", *words]
    return [int(value) for value in lab.kcat(*line, via=via).stdout.split()]


def read(lab, topic="ftest"):
    return sorted(read_by_kcat(lab, topic))


def told_all(lab, topic="ftest", via=None):
    """For each partition, the leader and the ISR that kcat is given."""
    metadata = json.loads(lab.kcat("-L", "-J", "-t", topic, via=via).stdout)
    partitions = sorted(metadata["topics"][0]["partitions"], key=lambda each: each["partition"])
    return [(each["leader"], [replica["id"] for replica in each["isrs"]]) for each in partitions]


def told(lab, topic, index, via=None):
    partitions = told_all(lab, topic, via)
    return partitions[index] if index < len(partitions) else None


def events_of(lab, kind, *words):
    return [event for event in lab.events(*words) if event["kind"] == kind]


def last_event(lab, kind):
    return events_of(lab, kind)[-1]


def elections(lab):
    """The leader elections so far, but for each partition's first."""
    elected = events_of(lab, "leader-elected")
    return [event for event in elected if event["facts"]["strategy"] != "new"]


def await_more_writes(lab, topic, count=30):
    """Returns once the load on that topic has had so many more writes acknowledged."""
    lab.expect(f"acked:{topic} above {int(lab.get(f'acked:{topic}')) + count} within 20s")


def leave_followers_behind(lab, followers="1,3"):
    """Broker 2 gets a record for ftest-1 that these cannot fetch."""
    lab.ctl(f"cut {followers} 2 --one-way")
    lab.ctl(f"produce ftest 1000 --partition 1 --acks 1 --to 2 {PATIENT}")
    for follower in {"1", "3"} - set(followers.split(",")):
        lab.expect(f"log-end:ftest-1@{follower} == log-end:ftest-1 within 20s")


def recover(lab, topic="t", partitions=1):
    """Lifts every fault, and waits until all replicas are in sync and the same."""
    lab.ctl("heal")
    for broker in lab.status()["brokers"]:
        if broker["process"] != "running":
            lab.ctl("start" if broker["process"] == "stopped" else "resume", broker["id"])
    lab.ctl("settle")
    lab.expect("under-replicated == 0 within 20lag")
    for index in range(partitions):
        line = f"replicas {topic}-{index}"
        wait_for(lambda line=line: lab.json(line)["identical"], "identical replicas")


def checked_audit(lab, topic="t"):
    """The audit of a quiet topic of numbered records, once it agrees with kcat's reading."""
    wait_for(lambda: lab.json(f"audit {topic}")["uncommitted"] == 0, "the high watermark")
    copies = Counter(read_by_kcat(lab, topic))
    audit = lab.json(f"audit {topic}")
    assert audit["unavailable"] == audit["pending"] == 0
    assert audit["readable"] == copies.total()
    assert audit["duplicated"] == copies.total() - len(copies)
    assert audit["acked"] - audit["lost"] + audit["unacked_present"] == len(copies)
    assert not set(lost_values(audit)) & set(copies)
    return audit


def lost_values(audit):
    return [int(record["value"]) for record in audit["lost_records"]]
