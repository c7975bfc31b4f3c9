"""Many values for every key in Kafka's own tables, by every route: we refuse what Kafka refuses."""

import json
import re
import socket
import struct
import subprocess

import pytest
import raw
from drivers import KAFKA_RELEASES, java
from harness import BIN

TOPIC, BROKER = 2, 4
SPELLINGS = {
    "BOOLEAN": ["true", "FALSE", " True\t", "yes", "1"],
    "SHORT": ["32767", "32768", "-32769"],
    "INT": ["2147483647", "2147483648", "-2147483648", "-2147483649"],
    "LONG": ["2147483648", str(2**63 - 1), str(2**63), str(-(2**63))],
    "DOUBLE": "0 1 -0.1 0.6 1.01 .5 0. +.1 1e-1 1e999 0.1f 0.1D 1ff NaN nan -Infinity inf "
    "0x1p-2 0x0 0,5 . 1e".split(),
    "LIST": ["a,b", "a,,b", ",", "*", " * ", "*,", "*,0:1", "0:1, 2:3", "0:1,,2:3", "0:-1", "0 :1"],
    "CLASS": ["no class", "java.lang."],
}
NUMBERS = ["0", "1", "-1", "-2", "-3", "+{}", " {} ", "0{}", "{}.0", "{}L", "1e3", "0x10", "+-1"]
SPECIAL = {
    "version": "3.9 3.9.1 3.9. 3.9.. 3 3.10 4.0 4.0-IV1 2.8-IV2 3.0-iv1 0.10 0.10.2 0.10.2.1 2.8.x",
    "voters": "1@a:9 1@a:9,2@b:9 a:9 1@a x@a:9 1@a:9, 1@[::1]:9 1@a!:9",
    "bootstrap.servers": "a:9 a:9,b:9 a a:x a:9, [::1]:9 a!:9",
    "ip.overrides": "a:9 a:9,b:-1 a a:x a!:9 ::1:5",
    "protocol.map": "PLAINTEXT:PLAINTEXT plaintext:plaintext,B:SSL B:SSL PLAINTEXT:X PLAINTEXT",
    "listener.name": "PLAINTEXT plaintext SSL",
    "start.listeners": "PLAINTEXT plaintext SSL",
    "recording.level": "INFO debug TRACE WARN",
    "codec": "4 5",
    "idle.ms": "100 101",
    "dedupe.buffer.size": "1048576 1048577",
    "cleanup.policy": "compact,delete delete,delete delete, compact;delete",
}
MIGRATES = "zookeeper.metadata.migration.enable=true controller.listener.names=C"
TWO = "listeners=A://:1,B://:2 listener.security.protocol.map=A:PLAINTEXT,B:PLAINTEXT"
TOGETHER_IN_A_FILE = f"""
    {TWO}
    {TWO} inter.broker.listener.name=a
    {TWO} inter.broker.listener.name=A control.plane.listener.name=B
    {TWO} inter.broker.listener.name=A control.plane.listener.name=A
    {TWO} inter.broker.listener.name=A control.plane.listener.name=B advertised.listeners=A://h:1
    {TWO} inter.broker.listener.name=A advertised.listeners=A://h:1,B://h:1
    {TWO} inter.broker.listener.name=A advertised.listeners=A://h:1,A://h:2
    {TWO} inter.broker.listener.name=A advertised.listeners=B://h:1
    {TWO} inter.broker.listener.name=A advertised.listeners=A://0.0.0.0:1
    {TWO} inter.broker.listener.name=A early.start.listeners=B
    {TWO} inter.broker.listener.name=A listeners=A://:1,B://:1
    {TWO} inter.broker.listener.name=A listeners=A://:0,B://:0,
    {TWO} inter.broker.listener.name=A listeners=A://:1,C://:2
    {TWO} inter.broker.listener.name=A listeners=A://:1 advertised.listeners=A://:1,B://:2
    listeners=PLAINTEXT://[::1]:1
    listeners=PLAINTEXT://a!:1
    listeners=localhost:1
    port=plum advertised.host.name=a quota.producer.default=plum vendor.key=plum
"""
TOGETHER = f"""
    node.id=1 broker.id=2
    broker.id=2000 reserved.broker.max.id=2000
    broker.id=2000 broker.id.generation.enable=false
    log.retention.hours=0 log.retention.ms=5
    log.retention.hours=1 log.retention.minutes=0
    log.cleaner.min.compaction.lag.ms=5 log.cleaner.max.compaction.lag.ms=5
    log.cleaner.min.compaction.lag.ms=5 log.cleaner.max.compaction.lag.ms=4
    log.flush.scheduler.interval.ms=-1 log.flush.interval.ms=5
    log.local.retention.ms=6 log.retention.ms=5
    log.local.retention.ms=-1 log.retention.ms=-1
    log.local.retention.bytes=6 log.retention.bytes=5
    log.local.retention.ms=6 log.retention.ms=5 remote.log.storage.system.enable=true
    max.connections.per.ip=0 max.connections.per.ip.overrides=a:1
    connections.max.idle.ms=50 connection.failed.authentication.delay.ms=49
    queued.max.request.bytes=9 socket.request.max.bytes=9
    offsets.commit.required.acks=2 offsets.topic.replication.factor=1
    inter.broker.listener.name=PLAINTEXT security.inter.broker.protocol=PLAINTEXT
    {MIGRATES}
    {MIGRATES} controller.quorum.voters=9@a:9
"""
TOGETHER_FOR_A_TOPIC = """
    min.compaction.lag.ms=5 max.compaction.lag.ms=5
    min.compaction.lag.ms=5 max.compaction.lag.ms=4
    local.retention.ms=6 retention.ms=5
    remote.storage.enable=true cleanup.policy=compact
"""
# docs/settings.md has the reasons.
OUR_OWN = "listeners advertised.listeners log.dir log.dirs zookeeper.connect process.roles".split()
MEANT = [
    r"(zookeeper.session.timeout.ms|replica.lag.time.max.ms)': '(-\d+|0|1|\+1)'.* ok on Kafka",
    r"(class|class.name|metric.reporters|assignors)': '(plum|a,b)'.* ok here",
    r"^{'metric.reporters'.* refused here",  # Kafka loads these later than the judge looks.
    r"auto.leader.rebalance.enable': 'true'}\): ok here",
]


def values_for(name, kind, usual, rule):
    """Those of its type, and those at the edges of what Kafka's own rule for it names."""
    values = ["", " ", "plum", usual, *SPELLINGS.get(kind, [])]
    if kind in ("SHORT", "INT", "LONG"):
        values += [pattern.format(usual.lstrip("-") or 500) for pattern in NUMBERS]
        values += [str(int(n) + step) for n in re.findall(r"-?\d+", rule) for step in (-1, 0, 1)]
    for choice in re.findall(r"[\[ ]([\w.-]+)(?=[,\]])", rule) if kind != "INT" else []:
        values += [choice, choice.swapcase(), f" {choice} ", f"{choice} , {choice}"]
    for ending, more in SPECIAL.items():
        values += more.split() if name.endswith(ending) else []
    return dict.fromkeys(values)


def trials(keys, together):
    singles = [
        {key[0]: value} for key in keys if key[0] not in OUR_OWN for value in values_for(*key)
    ]
    lines = together.strip().splitlines()
    return singles + [dict(word.split("=") for word in line.split()) for line in lines]


def assert_same(verdicts, at_least):
    """Each is the settings, our verdict and Kafka's."""
    lines = [f"{x}: {here} here, {there} on Kafka" for x, here, there in verdicts if here != there]
    unmeant = [line for line in lines if not any(re.search(pattern, line) for pattern in MEANT)]
    assert not unmeant, "\n".join(unmeant)
    accepted = sum(there == "ok" for _, _, there in verdicts)
    print(f"{len(verdicts)} tried, {accepted} accepted by Kafka, {len(lines)} differ on purpose")
    assert min(accepted, len(verdicts) - accepted) > at_least


@pytest.fixture(scope="module")
def judge(tmp_path_factory):
    command = [*java(KAFKA_RELEASES[0], "Judge"), tmp_path_factory.mktemp("kafka")]
    command[1] = "-Xmx512m"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as process:
        process.facts = json.loads(process.stdout.readline())
        yield process


def test_server_properties(judge, tmp_path):
    base = {"broker.id": "1", "log.dirs": str(tmp_path), "zookeeper.connect": "localhost:2181"}

    def ours(settings):
        # The registry's folder is looked at last, so a refusal of that says that all else is good.
        settings = settings | {"zookeeper.connect": ""}
        text = "".join(f"{key}={value}\n" for key, value in settings.items())
        result = subprocess.run(
            [BIN / "brokerd", "/dev/stdin"], input=text, capture_output=True, text=True, check=False
        )
        assert result.returncode == 1, (settings, result)
        return (
            "ok" if "zookeeper.connect is not set" in result.stdout + result.stderr else "refused"
        )

    verdicts = []
    for settings in trials(judge.facts["broker"], TOGETHER + TOGETHER_IN_A_FILE.lstrip()):
        print(json.dumps(base | settings), file=judge.stdin, flush=True)
        here = ours(base | settings)
        there = "ok" if json.loads(judge.stdout.readline()) == "ok" else "refused"
        verdicts.append((settings, here, there))
    assert_same(verdicts, 1000)


def ask(connection, api, kind, name, settings, only_checks=True):
    operation = b"\0" if api == "IncrementalAlterConfigs" else b""
    pairs = raw.array(*(raw.string(k) + operation + raw.string(v) for k, v in settings.items()))
    if api == "CreateTopics":
        topic = raw.string(name) + struct.pack(">ih", 1, 1) + raw.array() + pairs
        frame = raw.request(19, 2, raw.array(topic) + struct.pack(">i?", 20_000, only_checks))
        at = 10 + len(name)
    else:
        body = raw.array(bytes([kind]) + raw.string(name) + pairs) + bytes([only_checks])
        frame = raw.request(44 if operation else 33, 0, body)
        at = 8
    connection.sendall(frame)
    return struct.unpack_from(">h", raw.receive(connection), at)[0] or "ok"


def test_requests(judge, lab):
    lab.ctl("up --brokers 1 --timing kafka --ports auto --set log.retention.bytes=-1")
    of_topics = trials(judge.facts["topic"], TOGETHER_FOR_A_TOPIC)
    running = {key[0] for key in judge.facts["running"]}
    of_brokers = trials(judge.facts["running"], TOGETHER) + [
        {name: usual} for name, _, usual, _ in judge.facts["broker"] if name not in running
    ]
    routes = [("CreateTopics", TOPIC, "new", of_topics)]
    for api in "AlterConfigs", "IncrementalAlterConfigs":
        routes += [(api, TOPIC, "t", of_topics)]
        routes += [(api, BROKER, name, of_brokers) for name in ("1", "")]
    kafka = socket.create_connection(("127.0.0.1", judge.facts["port"]), timeout=60)
    with raw.connect(lab, 1) as ours, kafka:
        for system in ours, kafka:
            assert ask(system, "CreateTopics", TOPIC, "t", {}, only_checks=False) == "ok"
        verdicts = [
            ((*route, settings), ask(ours, *route, settings), ask(kafka, *route, settings))
            for *route, many in routes
            for settings in many
        ]
    assert_same(verdicts, 2000)
