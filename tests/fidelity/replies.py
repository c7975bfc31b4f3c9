"""Sends the same requests to both systems, and compares the replies field by field."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

# In this order: the first see a cluster with few topics, and the last leave it misled.
import cases_admin  # noqa: F401  # isort: skip
import cases_records  # noqa: F401  # isort: skip
import cases_groups  # noqa: F401  # isort: skip
import cases_brokers  # noqa: F401  # isort: skip
import cases_kraft  # noqa: F401  # isort: skip
from conversation import STAGES, conversation_with
from deliberate import DELIBERATE
from systems import KRAFT, OURS, PREFIXES, THEIRS, ZOOKEEPER, Result

# What names an item of a list. Kafka answers in the order of its hash tables.
KEYS = """name topic topicName resourceName groupId apiKey nodeId brokerId partitionIndex
    partition index replicaId"""
# Any two clusters differ in these, so all that counts is whether there is a value.
OF_ANY_CLUSTER = """host port clusterId topicId memberId leader logDir totalBytes usableBytes
    clientHost producerId producerIdStart logAppendTimeMs""".split()
# A quorum's log never stands still, and the number of its elections is a matter of chance.
OF_A_QUORUM = """leaderId leaderEpoch highWatermark logEndOffset lastFetchTimestamp controllerId
    lastCaughtUpTimestamp replicaDirectoryId brokerEpoch finalizedFeaturesEpoch epoch
    endOffset""".split()
ARBITRARY = {ZOOKEEPER: OF_ANY_CLUSTER, KRAFT: OF_ANY_CLUSTER + OF_A_QUORUM}
NOTHING = (None, "", -1, "A" * 22)
ABSENT = "(absent)"


@dataclass
class Tally:
    versions: list
    requests: int = 0
    fields: int = 0
    excused: Counter = field(default_factory=Counter)  # Replies, by the deliberate difference.
    differences: list = field(default_factory=list)


def flatten(node, mode, path=""):
    if isinstance(node, dict):
        for name, value in node.items():
            yield from flatten(value, mode, f"{path}.{name}" if path else name)
    elif isinstance(node, list) and node and isinstance(node[0], dict):
        seen = Counter()
        for item in node:
            key = "-".join(str(item[name]) for name in KEYS.split() if name in item)
            yield from flatten(item, mode, f"{path}[{key}{'+' * seen[key]}]")
            seen[key] += 1
    elif path.rpartition(".")[2] in ARBITRARY[mode] and node not in NOTHING:
        yield path, "(some value)"
    else:
        yield path, node


def replies_of(system, mode, versions=None):
    recipe = [*sorted(Path(__file__).parent.glob("c*.py")), STAGES[mode]]
    name = PREFIXES[mode] + "replies"
    result = Result(system, mode, name, f"{versions}{[path.read_text() for path in recipe]}")
    if stored := result.load():
        return stored
    with conversation_with(system, mode) as talk:
        versions = versions or talk.advertised()
        return result.store({"versions": versions, "replies": talk.hold(versions)})


def compare(mode):
    ours = replies_of(OURS, mode)
    theirs = replies_of(THEIRS, mode, ours["versions"])["replies"]
    tallies = {api: Tally(versions) for api, versions in sorted(ours["versions"].items())}
    assert ours["replies"].keys() == theirs.keys()
    for name, reply in ours["replies"].items():
        tally = tallies[name.split()[0]]
        here, there = dict(flatten(reply, mode)), dict(flatten(theirs[name], mode))
        tally.requests += 1
        tally.fields += len(here.keys() & there.keys())
        excuses = set()
        for path in sorted(here.keys() | there.keys()):
            if (mine := here.get(path, ABSENT)) == (other := there.get(path, ABSENT)):
                continue
            difference = f"{name}: {path} is {mine!r} here, and {other!r} on Kafka"
            excuse = next((x for x in DELIBERATE[mode] if re.search(x.pattern, difference)), None)
            excuses.add(excuse) if excuse else tally.differences.append(difference)
        tally.excused.update(excuses)
    return tallies
