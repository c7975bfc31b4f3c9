"""Brokerlab and real Kafka behind one interface: three brokers with Kafka's default settings.

In KRaft mode there are three controllers too.
"""

import os
import shutil
import subprocess
from pathlib import Path

from basics import lab_clock_origin, now_ms, time_of  # isort: skip
from harness import Lab, free_port, keeper_of, run, wait_for
from kazoo.client import KazooClient

BROKERS, CONTROLLERS = (1, 2, 3), (101, 102, 103)
KRAFT_SETTINGS = {"auto.leader.rebalance.enable": "false", "auto.create.topics.enable": "false"}
# That is the shortest session that a default ZooKeeper grants.
SETTINGS = KRAFT_SETTINGS | {"zookeeper.session.timeout.ms": 6000}
# As kafka-server-start.sh and zookeeper-server-start.sh have it.
JVM = "java -server -XX:+UseG1GC -XX:MaxGCPauseMillis=20 -XX:InitiatingHeapOccupancyPercent=35"
JVM += " -XX:+ExplicitGCInvokesConcurrent -XX:MaxInlineLevel=15"
BROKER_HEAP, ZOOKEEPER_HEAP = "1G", "512M"


def memory_mb(pids):
    """Proportional set size: a page that several processes share counts once."""
    rollups = (Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in pids)
    return sum(int(text.split("\nPss:")[1].split()[0]) for text in rollups) * 1024 / 1e6


class Cluster:
    """`ports` are by broker. `began_ms` is when its first process was started."""

    def bootstrap(self):
        return ",".join(f"127.0.0.1:{port}" for port in self.ports.values())

    def log_bytes(self, broker, topic):
        return sum(path.stat().st_size for path in self.data(broker).glob(f"{topic}-*/*.log"))


class Brokerlab(Cluster):
    MODE, SETTINGS = "zookeeper", SETTINGS

    def __init__(self, folder):
        self.lab = Lab(folder)
        words = [f"--mode={self.MODE}", *(f"--set={k}={v}" for k, v in self.SETTINGS.items())]
        self.began_ms = now_ms()
        addresses = self.lab.json("up --ports auto --timing kafka", *words)["bootstrap"].split(",")
        self.ports = {n: int(addresses[n - 1].split(":")[1]) for n in BROKERS}
        self.clock_origin = None

    @property
    def pids(self):
        status = self.lab.status()
        nodes = status["brokers"] + status.get("controllers", [])
        return [keeper_of(self.lab.folder), *(each["pid"] for each in nodes)]

    def data(self, broker):
        return self.lab.folder / f"broker-{broker}/data"

    def kill(self, broker):
        """Returns a function that, afterwards, tells when its session ended."""
        if self.clock_origin is None:
            self.clock_origin = lab_clock_origin(self.lab)
            self.lab.ctl("topic delete clock")
        self.lab.ctl(f"kill {broker}")
        return lambda: self.clock_origin + time_of(self.lab, "session-expired")

    def wipe(self, broker):
        self.lab.ctl(f"stop {broker}")
        self.lab.ctl(f"wipe {broker}")

    def start(self, broker):
        self.lab.spawn(self.lab.command(f"start {broker}"))

    def close(self):
        self.lab.clear_away()


class KraftBrokerlab(Brokerlab):
    MODE, SETTINGS = "kraft", KRAFT_SETTINGS


class Kafka(Cluster):
    RELEASE = "BROKERLAB_KAFKA"  # The variable that names its folder.

    def __init__(self, folder):
        self.folder, self.processes, self.zookeeper = Path(folder), {}, None
        self.folder.mkdir()
        self.zookeeper_port = free_port()
        self.ports = {broker: free_port() for broker in BROKERS}
        settings = {"dataDir": self.folder / "zookeeper", "admin.enableServer": "false"}
        settings |= {"clientPort": self.zookeeper_port, "clientPortAddress": "127.0.0.1"}
        self.began_ms = now_ms()
        self.launch(0, "org.apache.zookeeper.server.ZooKeeperServerMain", ZOOKEEPER_HEAP, settings)
        for broker in BROKERS:
            self.start(broker)

    def java(self, *words):
        return [*JVM.split(), "-cp", f"{os.environ[self.RELEASE]}/libs/*", *words]

    def write_settings(self, number, settings):
        path = self.folder / f"{number}.properties"
        path.write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
        return path

    def launch(self, number, main_class, heap, settings):
        path = self.write_settings(number, settings)
        command = self.java(f"-Xms{heap}", f"-Xmx{heap}", main_class, path)
        with open(self.folder / f"{number}.out", "a") as log:
            self.processes[number] = subprocess.Popen(command, stdout=log, stderr=log)

    @property
    def pids(self):
        return [process.pid for process in self.processes.values()]

    def data(self, broker):
        return self.folder / f"broker-{broker}"

    def kill(self, broker):
        if self.zookeeper is None:
            self.zookeeper = KazooClient(f"127.0.0.1:{self.zookeeper_port}")
            self.zookeeper.start()
        ended = []
        assert self.zookeeper.exists(f"/brokers/ids/{broker}", lambda _: ended.append(now_ms()))
        self.processes[broker].kill()
        self.processes[broker].wait()
        return lambda: wait_for(lambda: ended, "the session to end")[0]

    def wipe(self, broker):
        self.processes[broker].terminate()
        self.processes[broker].wait()
        shutil.rmtree(self.data(broker))

    def start(self, broker):
        settings = SETTINGS | {"broker.id": broker, "log.dirs": self.data(broker)}
        settings["listeners"] = f"PLAINTEXT://127.0.0.1:{self.ports[broker]}"
        settings["zookeeper.connect"] = f"127.0.0.1:{self.zookeeper_port}"
        settings["zookeeper.connection.timeout.ms"] = 60_000
        settings["log.segment.delete.delay.ms"] = 0  # Or old runs' files would fill the page cache.
        self.launch(broker, "kafka.Kafka", BROKER_HEAP, settings)

    def close(self):
        if self.zookeeper:
            self.zookeeper.stop()
        for process in self.processes.values():
            process.kill()
            process.wait()
        shutil.rmtree(self.folder)


class KraftKafka(Kafka):
    """Its folders are formatted before its start is timed. Ours are formatted within `up`."""

    RELEASE = "BROKERLAB_KRAFT_KAFKA"

    def __init__(self, folder):
        self.folder, self.processes, self.zookeeper = Path(folder), {}, None
        self.folder.mkdir()
        self.ports = {broker: free_port() for broker in BROKERS}
        self.voters = {controller: free_port() for controller in CONTROLLERS}
        for node in *CONTROLLERS, *BROKERS:
            path = self.write_settings(node, self.settings_of(node))
            words = "format", "--config", path, "--cluster-id", "YmVuY2htYXJrLWNsdXN0ZQ"
            run(self.java("-XX:TieredStopAtLevel=1", "kafka.tools.StorageTool", *words))
        self.began_ms = now_ms()
        for node in *CONTROLLERS, *BROKERS:
            self.start(node)

    def settings_of(self, node):
        voters = ",".join(f"{each}@127.0.0.1:{port}" for each, port in self.voters.items())
        settings = KRAFT_SETTINGS | {"node.id": node, "log.dirs": self.data(node)}
        settings |= {"controller.quorum.voters": voters, "controller.listener.names": "CONTROLLER"}
        settings["log.segment.delete.delay.ms"] = 0
        role, name = ("broker", "PLAINTEXT") if node in BROKERS else ("controller", "CONTROLLER")
        listener = f"{name}://127.0.0.1:{(self.ports | self.voters)[node]}"
        return settings | {"process.roles": role, "listeners": listener}

    def start(self, broker):
        self.launch(broker, "kafka.Kafka", BROKER_HEAP, self.settings_of(broker))
