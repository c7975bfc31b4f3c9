"""Values for the keys that KRaft mode reads: we refuse the files that Kafka 4 refuses."""

import json
import re
import subprocess

from drivers import KAFKA_RELEASES, java
from harness import BIN, run
from test_setting_values import trials

KEYS = r"(controller\.|metadata\.|broker\.|node\.|initial\.|unclean\.|log\.(segment|message))"
BOTH = """
    process.roles=broker,controller node.id=1 controller.quorum.voters=1@localhost:9093
    controller.listener.names=C listeners=PLAINTEXT://:9092,C://:9093
"""
BROKER = "process.roles=broker node.id=2 listeners=PLAINTEXT://:9092"
CONTROLLER = "process.roles=controller listeners=C://:9093"
TOGETHER = f"""
    {BROKER}
    {BROKER} node.id=1
    {BROKER} listeners=PLAINTEXT://:9092,C://:9093
    {BROKER} advertised.listeners=PLAINTEXT://h:9092,C://h:9093
    {BROKER} listener.security.protocol.map=PLAINTEXT:PLAINTEXT
    {BROKER} controller.quorum.voters=
    {CONTROLLER}
    {CONTROLLER} node.id=2
    {CONTROLLER} listeners=C://0.0.0.0:9093
    {CONTROLLER} listeners=PLAINTEXT://:9092,C://:9093
    {CONTROLLER} advertised.listeners=C://h:9093
    {CONTROLLER} advertised.listeners=C://0.0.0.0:9093
    {CONTROLLER} advertised.listeners=PLAINTEXT://h:9092
    {CONTROLLER} controller.listener.names=C,D
    {CONTROLLER} controller.listener.names=C,D listeners=C://:9093,D://:9094
    process.roles=controller,broker
    process.roles=broker,broker
    listeners=PLAINTEXT://:9092
    listeners=C://:9093
    listeners=PLAINTEXT://:9092,C://:9092
    listeners=PLAINTEXT://0.0.0.0:9092,C://0.0.0.0:9093 advertised.listeners=PLAINTEXT://h:9092
    advertised.listeners=C://h:9093
    inter.broker.listener.name=C
    broker.id=1
    node.id=2000 controller.quorum.voters=2000@localhost:9093
    controller.quorum.voters= controller.quorum.bootstrap.servers=localhost:9093
    zookeeper.connect=localhost:2181 inter.broker.protocol.version=plum
"""
# docs/settings.md has the reason for the first. The second is not read while there are voters.
MEANT = [r"^{'broker.session.timeout.ms'.* on Kafka ok", r"^{'controller.quorum.bootstrap.servers'"]


def test_a_kraft_nodes_file(lab, tmp_path):
    judge = lab.spawn(java(KAFKA_RELEASES[-1], "KraftJudge"), stdin=subprocess.PIPE, stderr=None)
    keys = [key for key in json.loads(judge.stdout.readline()) if re.match(KEYS, key[0])]
    base = dict(word.split("=") for word in BOTH.split()) | {"log.dirs": str(tmp_path)}
    differences, accepted = [], 0
    for settings in (many := trials(keys, TOGETHER)):
        print(json.dumps(base | settings), file=judge.stdin, flush=True)
        # The cluster id is looked at last, so a refusal of that says that all else is good.
        text = "".join(f"{key}={value}\n" for key, value in (base | settings).items())
        ours = run([BIN / "brokerd", "/dev/stdin", "--format", "?"], text, status=1).stderr
        theirs = json.loads(judge.stdout.readline())
        accepted += theirs == "ok"
        if ("cannot be a cluster id" in ours) != (theirs == "ok"):
            differences.append(f"{settings}: on Kafka {theirs}; here {ours.strip()}")
    unmeant = [line for line in differences if not any(re.search(x, line) for x in MEANT)]
    assert not unmeant, "\n".join(unmeant)
    assert min(accepted, len(many) - accepted) > 100
