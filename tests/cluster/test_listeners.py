"""Brokers that are started by hand from files with several named listeners."""

import json
import os
import socket
import struct

import pytest
import raw
from harness import BIN, free_port, run, wait_for
from test_privacy import STRANGER, is_served, needs_root

NAMES = ["APPS", "PLAINTEXT", "CONTROL"]


def start(lab, broker, ports, *lines):
    """Returns its log."""
    stem = lab.folder.parent / f"by-hand-{broker}"
    settings = [
        f"broker.id={broker}",
        f"log.dirs={stem}",
        f"zookeeper.connect={lab.folder}",
        "zookeeper.session.timeout.ms=60000",
        "listeners=" + ",".join(f"{name}://:{port}" for name, port in ports.items()),
        "listener.security.protocol.map=" + ",".join(f"{name}:PLAINTEXT" for name in ports),
    ]
    stem.with_suffix(".properties").write_text("\n".join([*settings, *lines]))
    with stem.with_suffix(".log").open("w") as log:
        lab.spawn([BIN / "brokerd", stem.with_suffix(".properties")], stdout=log, stderr=log)
    return stem.with_suffix(".log")


def kcat(port, *words, **options):
    return run(["kcat", "-b", f"127.0.0.1:{port}", *words], **options).stdout


def brokers_at(port):
    with socket.socket() as probe:
        if probe.connect_ex(("127.0.0.1", port)):
            return {}
    metadata = json.loads(kcat(port, "-L", "-J", "-m1", status=None) or '{"brokers": []}')
    return {each["id"]: each["name"] for each in metadata["brokers"]}


def ask(port, frame):
    with socket.create_connection(("127.0.0.1", port), timeout=30) as connection:
        connection.sendall(frame)
        return raw.receive(connection)


def peers_at(port):
    """The brokers that have a connection to the port. Broker N connects from 127.0.1.N."""
    with open("/proc/net/tcp") as table:
        rows = [line.split() for line in table][1:]
    ends = [row[2] for row in rows if row[1] == f"0100007F:{port:04X}" and row[3] == "01"]
    return {int(end[:2], 16) for end in ends if end[2:8] == "01007F"}


@pytest.fixture
def ports(lab):
    """Broker 1 has only the lab's listener, and broker 4 has three."""
    lab.up("--brokers 1 --set offsets.topic.num.partitions=1")
    ports = {name: free_port() for name in NAMES}
    start(lab, 4, ports)
    wait_for(lambda: len(brokers_at(ports["PLAINTEXT"])) == 2, "broker 4 to serve")
    return ports


def test_each_listener_has_its_own_addresses_and_its_own_traffic(lab):
    ports = {
        broker: {name: free_port() for name in ("APPS", "PEERS", "CONTROL")} for broker in (0, 1)
    }
    for broker, own in ports.items():
        advertised = (
            f"APPS://localhost:{own['APPS']},PEERS://:{own['PEERS']},CONTROL://:{own['CONTROL']}"
        )
        lines = [f"advertised.listeners={advertised}", "inter.broker.listener.name=peers"]
        lines += ["control.plane.listener.name=CONTROL", "default.replication.factor=2"]
        lines += ["offsets.topic.replication.factor=2", "offsets.topic.num.partitions=1"]
        start(lab, broker, own, *lines, "num.partitions=2", "min.insync.replicas=2")
        wait_for(lambda own=own: brokers_at(own["APPS"]), "the broker to serve")
    for name, host in [("APPS", "localhost"), ("PEERS", "127.0.0.1")]:
        wanted = {broker: f"{host}:{own[name]}" for broker, own in ports.items()}
        wait_for(lambda name=name, wanted=wanted: brokers_at(ports[0][name]) == wanted, name)
    for partition in "01":
        kcat(ports[0]["APPS"], "-P", "-t", "t", "-p", partition, "-X", "acks=all", stdin="x\n")
    assert kcat(ports[1]["APPS"], "-C", "-t", "t", "-e", "-q") == "x\nx\n"
    assert [peers_at(ports[1][name]) for name in ("APPS", "PEERS", "CONTROL")] == [set(), {0}, {0}]

    def coordinator_port(name):
        reply = ask(ports[0][name], raw.request(10, 0, raw.string("g")))
        return reply[:2] == b"\0\0" and int.from_bytes(reply[-4:], "big")

    for name in "APPS", "PEERS":
        assert wait_for(lambda name=name: coordinator_port(name)) in (
            ports[0][name],
            ports[1][name],
        )


def test_a_client_learns_only_of_brokers_that_have_its_listener(lab, ports):
    assert brokers_at(ports["APPS"]) == {4: f"127.0.0.1:{ports['APPS']}"}
    assert lab.broker(4)["address"] == f"127.0.0.1:{ports['PLAINTEXT']}"
    assert "named APPS, and broker 1 has none" in (lab.folder.parent / "by-hand-4.log").read_text()
    lab.ctl("topic create t --assignment 1:4")
    for version, error in [(5, 5), (6, 72)]:  # LEADER_NOT_AVAILABLE and LISTENER_NOT_FOUND
        reply = ask(
            ports["APPS"], raw.request(raw.METADATA, version, raw.array(raw.string("t")) + b"\0")
        )
        partition = reply.partition(raw.string("t") + b"\0\0\0\0\1")[2]
        assert struct.unpack_from(">hii", partition) == (error, 0, -1)
    node = json.loads(lab.ctl("registry get /brokers/ids/4").stdout.splitlines()[0])
    assert node["endpoints"] == [f"{name}://127.0.0.1:{ports[name]}" for name in NAMES]
    assert node["listener_security_protocol_map"] == dict.fromkeys(NAMES, "PLAINTEXT")
    assert (node["host"], node["port"]) == ("127.0.0.1", ports["APPS"])


def test_a_cut_holds_on_every_port(lab, ports):
    lab.ctl("isolate 4 --from clients")
    connections = [socket.create_connection(("127.0.0.1", port), 0.1) for port in ports.values()]
    for connection in connections:
        connection.sendall(raw.request(raw.API_VERSIONS, 0))
        with pytest.raises(TimeoutError):
            connection.recv(1)
    lab.ctl("heal")
    for connection in connections:
        with connection:
            connection.settimeout(30)
            assert raw.receive(connection)


@needs_root
def test_every_port_serves_only_the_owner(ports):
    for port in ports.values():
        assert is_served(port, os.geteuid()) and not is_served(port, STRANGER)


def test_a_broker_without_the_clusters_listener_registers_but_is_told_nothing(lab):
    lab.up("--brokers 1")
    log = start(lab, 4, {"PEERS": 0}, "inter.broker.listener.name=PEERS")
    wait_for(lambda: "request-undelivered" in [event["kind"] for event in lab.events()])
    assert "named PLAINTEXT, and broker 4 has none" in log.read_text()
    assert lab.get("live") == "1,4" and not lab.broker(4)["address"].endswith(":0")
    lab.ctl("topic create t --assignment 1")
    lab.ctl("produce t x")


def test_a_tutorials_file_starts_with_warnings(lab, tmp_path):
    ports = {broker: free_port() for broker in (0, 1)}
    with socket.create_server(("127.0.0.1", 0)) as zookeeper:
        zookeeper.setblocking(False)
        for broker, port in ports.items():
            lines = [f"zookeeper.connect=127.0.0.1:{zookeeper.getsockname()[1]}/kafka", "=" * 20]
            lines += [f"log.dirs={tmp_path}/a{broker}, {tmp_path}/b{broker}", "port=9095"]
            lines += ["vendor.token=private", "private", "min.insync.replica=2"]
            log = start(lab, broker, {"PLAINTEXT": port}, *lines)
        wait_for(lambda: len(brokers_at(ports[1])) == 2, "the brokers to meet")
        with pytest.raises(BlockingIOError):
            zookeeper.accept()
    for warning in [
        "Kafka 3.0 removed port. listeners replaced it.",
        "vendor.token is not a setting of Kafka 3.9",
        "Did you mean min.insync.replicas?",
        "only the first of log.dirs",
        f"The registry is in the folder {tmp_path}/state/brokerlab/zookeeper/127.0.0.1-",
        "Line 12 of",
    ]:
        assert warning in log.read_text()
    assert "private" not in log.read_text() and not (tmp_path / "b1").exists()
    (ours,) = [each for each in lab.json("labs") if each["lab"].startswith(str(tmp_path))]
    assert (ours["state"], ours["by_hand"]) == ("up", True)
    assert ours["lab"] not in lab.ctl("doctor --json", status=None).stdout


def test_up_shows_only_the_addresses_of_the_brokers_that_it_starts(lab):
    lab.up("--brokers 1")
    start(lab, 7, {"PLAINTEXT": 0})
    lab.expect("live == 1,7 within 20s")
    lab.ctl("down")
    shown = lab.ctl("up")
    assert f"1 broker up at {lab.broker(1)['address']}\n" in shown.stdout
    assert "does not start broker 7" in shown.stderr
