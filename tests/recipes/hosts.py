"""The hosts that a recap speaks of. Each is a network namespace, and all are inside namespaces of
the test's own, so no rule, signal or port reaches the machine. They end with the test."""

import json
import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import BIN

KAFKA = Path(os.environ.get("BROKERLAB_KAFKA", BIN.parent / "clients/kafka-3.9.1")).resolve()
KRAFT_KAFKA = Path(
    os.environ.get("BROKERLAB_KRAFT_KAFKA", BIN.parent / "clients/kafka-4.4.0")
).resolve()
CONTROLLERS = ["controller101", "controller102", "controller103"]
NAMES = ["client", "zookeeper", "broker1", "broker2", "broker3", "broker4", *CONTROLLERS]
SECONDS_MAX = 240
WIRING = """
set -e
mount -t tmpfs tmpfs /run
mount --bind hosts /etc/hosts
ip link add switch up type bridge
while read -r address name; do
  [ "$name" != localhost ] || continue
  ip netns add "$name"
  ip link add "$name" up master switch type veth peer name eth0 netns "$name"
  nsenter --net="/run/netns/$name" sh -ec \
    "ip link set lo up; ip address add $address/24 dev eth0; ip link set eth0 up"
done <hosts
echo ready
read -r
"""


class Hosts:
    def __init__(self, folder, kafka):
        self.folder = folder
        table = [f"10.0.0.{number} {name}\n" for number, name in enumerate(NAMES, 1)]
        (folder / "hosts").write_text("127.0.0.1 localhost\n" + "".join(table))
        for name in NAMES:
            (folder / name).mkdir()
        self.environment = os.environ | {
            "PATH": f"{kafka}/bin:{os.environ['PATH']}:/usr/sbin:/sbin",
            "LC_ALL": "C.UTF-8",
        }
        apart = "unshare --map-root-user --net --mount --pid --fork --kill-child --mount-proc"
        self.holder = subprocess.Popen(
            [*apart.split(), "bash", "-c", WIRING],
            cwd=folder,
            env=self.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        assert self.holder.stdout.readline() == "ready\n", "This system refuses namespaces"

    def close(self):
        self.holder.communicate("")

    def spawn(self, host, line, output):
        spaces = {"user": "user", "mount": "mnt", "net": "net", "pid": "pid_for_children"}
        enter = [f"--{kind}=/proc/{self.holder.pid}/ns/{name}" for kind, name in spaces.items()]
        arrive = 'hostname "$0" && cd "$1" && exec bash -c "$2"'
        command = [
            "nsenter",
            "--preserve-credentials",
            *enter,
            "nsenter",
            f"--net=/run/netns/{host}",
        ]
        command += ["unshare", "--uts", "sh", "-c", arrive, host, self.folder / host, line]
        jmx = {"JMX_PORT": "9999"} if "kafka-server-start.sh" in line else {}
        return subprocess.Popen(
            command,
            env=self.environment | jmx,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def run(self, host, line):
        """Its exit status, and all that it printed."""
        process = self.spawn(host, line, subprocess.PIPE)
        try:
            output = process.communicate(timeout=SECONDS_MAX)[0]
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            raise
        return process.returncode, output

    def ask(self, host, line):
        return self.run(host, line)[1]

    def text(self, path):
        return (self.folder / path).read_text() if (self.folder / path).exists() else ""

    def state(self, broker):
        """The kernel's letter for its process. "" if there is none."""
        return self.ask(
            f"broker{broker}", 'cut -d" " -f3 "/proc/$(cat kafka.pid)/stat" 2>&-'
        ).strip()

    def metadata(self, via=1):
        status, output = self.run("client", f"kcat -L -J -m 2 -b broker{via}:9092 2>/dev/null")
        return json.loads(output) if status == 0 else {"brokers": [], "topics": []}

    def live(self, via=1):
        return sorted(broker["id"] for broker in self.metadata(via)["brokers"])

    def partitions(self, topic, via=1):
        """Of (leader, replicas, ISR in order of id)."""
        topics = [each for each in self.metadata(via)["topics"] if each["topic"] == topic]
        found = sorted(topics[0]["partitions"], key=lambda p: p["partition"]) if topics else []
        return [
            (p["leader"], [r["id"] for r in p["replicas"]], sorted(r["id"] for r in p["isrs"]))
            for p in found
        ]

    def records(self, topic, form="%s"):
        read = f"timeout 10 kcat -C -e -q -b broker1:9092 -t {topic} -f '{form}\\n' 2>/dev/null"
        return self.ask("client", read).splitlines()

    def znode(self, path):
        return self.ask("client", f"zookeeper-shell.sh zookeeper:2181 get {path}")

    def dropped_links(self):
        """As "2>3": who cannot connect to whom. c is the client, and z is ZooKeeper."""
        hosts = {"c": "client", "z": "zookeeper", "1": "broker1", "2": "broker2", "3": "broker3"}
        links = [(one, other) for one in "c123" for other in "123z" if one + other != "cz"]

        def is_dropped(link):
            port = 2181 if link[1] == "z" else 9092
            probe = f"timeout 1 bash -c ': </dev/tcp/{hosts[link[1]]}/{port}'"
            return self.run(hosts[link[0]], probe)[0] != 0

        with ThreadPoolExecutor(len(links)) as pool:
            dropped = pool.map(is_dropped, links)
        return {">".join(link) for link, yes in zip(links, dropped, strict=True) if yes}
