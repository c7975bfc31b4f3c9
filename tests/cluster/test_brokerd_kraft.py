"""brokerd run by hand from a KRaft server.properties, with no ctl to help it."""

import json
import shutil
import socket

import pytest
from harness import BIN, free_port, run, wait_for
from test_brokerd import brokers_known_at, kcat

QUICK = """
    broker.session.timeout.ms=1500 broker.heartbeat.interval.ms=100
    controller.quorum.fetch.timeout.ms=600 controller.quorum.election.timeout.ms=200
"""


class Nodes:
    """The files and processes of one cluster. `roles` gives each node's process.roles."""

    def __init__(self, lab, folder, roles, more=""):
        self.lab, self.folder, self.processes = lab, folder, {}
        self.ports = {node: free_port() for node in roles if "broker" in roles[node]}
        self.voters = {node: free_port() for node in roles if "controller" in roles[node]}
        voters = ",".join(f"{node}@127.0.0.1:{port}" for node, port in self.voters.items())
        for node, role in roles.items():
            named = {"PLAINTEXT": self.ports.get(node), "CONTROLLER": self.voters.get(node)}
            listeners = ",".join(f"{name}://127.0.0.1:{p}" for name, p in named.items() if p)
            lines = f"""
                process.roles={role} node.id={node} listeners={listeners}
                controller.quorum.voters={voters} controller.listener.names=CONTROLLER
                log.dirs={self.data(node)} lab.folder={folder}/lab {QUICK} {more}
            """
            self.file(node).write_text("\n".join(lines.split()))

    def file(self, node):
        return self.folder / f"{node}.properties"

    def data(self, node):
        return self.folder / f"data-{node}"

    def format(self, node, cluster="my-lab", status=0):
        return run([BIN / "brokerd", self.file(node), "--format", cluster], status=status)

    def start(self, *nodes):
        for node in nodes:
            if not self.data(node).exists():
                self.format(node)
            self.processes[node] = self.lab.spawn([BIN / "brokerd", self.file(node)])

    def stop(self, node):
        self.processes[node].terminate()
        assert self.processes[node].wait(60) == 0

    def kill(self, node):
        self.processes[node].kill()
        self.processes[node].wait(60)

    def await_brokers(self, *brokers):
        for port in (self.ports[broker] for broker in brokers):
            wait_for(lambda port=port: brokers_known_at(port) == [*brokers], "the brokers to meet")

    def events(self, kind):
        lines = [line for path in self.folder.glob("lab/**/*.jsonl") for line in path.open()]
        events = [json.loads(line) for line in lines if line.endswith("\n")]
        return [event for event in events if event.get("kind") == kind]


def test_combined_nodes_form_a_cluster_and_hand_over_on_sigterm(lab, tmp_path):
    roles = dict.fromkeys((1, 2, 3), "broker,controller")
    more = "default.replication.factor=3 num.partitions=3 offsets.topic.num.partitions=2"
    nodes = Nodes(lab, tmp_path, roles, more + " group.initial.rebalance.delay.ms=0")
    nodes.start(1, 2, 3)
    nodes.await_brokers(1, 2, 3)
    for partition in "012":
        kcat(nodes.ports[1], "-P", "-t", "t", "-p", partition, stdin=partition + "\n")
    nodes.stop(1)
    marker = json.loads((nodes.data(1) / ".kafka_cleanshutdown").read_text())
    assert marker["brokerEpoch"] >= 0
    # The fenced broker still gets replicas of the offsets topic, so a group can begin.
    read = kcat(nodes.ports[3], "-G", "g", "-c3", "-q", "-X", "auto.offset.reset=earliest", "t")
    assert sorted(read.split()) == ["0", "1", "2"]

    nodes.start(1)
    nodes.await_brokers(1, 2, 3)
    assert not nodes.events("unclean-shutdown-detected")


def test_a_killed_broker_waits_for_its_session_and_a_wiped_one_leads_again(lab, tmp_path):
    nodes = Nodes(lab, tmp_path, {1: "broker", 101: "controller"})
    nodes.start(1, 101)
    nodes.await_brokers(1)
    kcat(nodes.ports[1], "-P", "-t", "t", "-X", "enable.idempotence=true", stdin="old\n")
    nodes.kill(1)
    shutil.rmtree(nodes.data(1))
    nodes.start(1)
    nodes.await_brokers(1)
    assert len(nodes.events("registration-refused")) <= 1
    assert nodes.events("unclean-shutdown-detected")
    kcat(nodes.ports[1], "-P", "-t", "t", stdin="new\n")
    assert kcat(nodes.ports[1], "-C", "-t", "t", "-e", "-q") == "new\n"


def test_a_log_that_the_metadata_does_not_know_is_set_aside(lab, tmp_path):
    nodes = Nodes(lab, tmp_path, {1: "broker", 101: "controller"})
    nodes.start(1, 101)
    nodes.await_brokers(1)
    kcat(nodes.ports[1], "-P", "-t", "t", stdin="old\n")
    nodes.kill(1)
    nodes.kill(101)
    shutil.rmtree(nodes.data(101))
    shutil.rmtree(nodes.data(1) / "__cluster_metadata-0")
    nodes.start(1, 101)
    nodes.await_brokers(1)
    (stray,) = nodes.data(1).glob("t-0*")
    assert stray.name.endswith("-stray") and b"old" in next(stray.glob("*.log")).read_bytes()
    assert len(nodes.events("replica-set-aside")) == 1


def test_a_broker_without_a_quorum_never_opens_its_port_and_exits(lab, tmp_path):
    more = "initial.broker.registration.timeout.ms=300"
    nodes = Nodes(lab, tmp_path, {1: "broker", 101: "controller"}, more)
    nodes.format(1)
    # It would name the port if it tried to open it.
    with socket.create_server(("127.0.0.1", nodes.ports[1])):
        refusal = run([BIN / "brokerd", nodes.file(1)], status=1).stderr
    assert "could not register in 300 ms" in refusal and "controller.quorum.voters" in refusal


def test_a_folder_must_be_formatted_once_for_its_own_node(lab, tmp_path):
    nodes = Nodes(lab, tmp_path, {1: "broker", 101: "controller"})
    assert "--format CLUSTER-ID" in run([BIN / "brokerd", nodes.file(101)], status=1).stderr
    assert "cannot be a cluster id" in nodes.format(101, "my lab", status=1).stderr
    assert "Formatted" in nodes.format(101).stdout
    written = (nodes.data(101) / "meta.properties").read_text()
    assert "already formatted" in nodes.format(101).stdout
    assert "another node or cluster" in nodes.format(101, "other", status=1).stderr
    assert (nodes.data(101) / "meta.properties").read_text() == written
    shutil.copytree(nodes.data(101), nodes.data(1))
    assert "belongs to node 101" in run([BIN / "brokerd", nodes.file(1)], status=1).stderr


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", " \r\n")])
def test_a_file_like_that_of_kafkas_download_runs_one_node(lab, tmp_path, saved):
    port, controller_port = free_port(), free_port()
    text = f"""
        process.roles=broker,controller
        node.id=1
        controller.quorum.bootstrap.servers=localhost:{controller_port}
        listeners=PLAINTEXT://:{port},CONTROLLER://:{controller_port}
        inter.broker.listener.name=PLAINTEXT
        advertised.listeners=PLAINTEXT://localhost:{port},CONTROLLER://localhost:{controller_port}
        controller.listener.names=CONTROLLER
        listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SSL:SSL
        log.dirs={tmp_path}/logs
        share.coordinator.state.topic.replication.factor=1
    """
    path = tmp_path / "server.properties"
    path.write_bytes(saved(text).encode())
    run([BIN / "brokerd", path, "--format", "MkU3OEVBNTcwNTJENDM2Qk"])
    lab.spawn([BIN / "brokerd", path])
    wait_for(lambda: brokers_known_at(port) == [1], "the node to serve")
