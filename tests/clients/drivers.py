"""Each foreign client sits behind a small program of its own language, which obeys these lines:

    create TOPIC PARTITIONS       grow TOPIC PARTITIONS      partitions TOPIC      delete TOPIC
    set TOPIC KEY VALUE           get TOPIC KEY
    produce TOPIC FIRST LAST CODEC
    join GROUP TOPIC              leave GROUP
    members GROUP                 committed GROUP            delete-group GROUP

Java and franz-go also have a transactional producer. Only Java has send-offset.

    begin ID     send TOPIC FIRST LAST     send-offset GROUP TOPIC OFFSET     commit ID     abort ID

It answers each with "ok RESULT" or "error TEXT". Record N has the key key-N, the value value-N and
a header N. For each record that a member gets, it prints "read MEMBER KEY VALUE HEADER".
"""

import queue
import subprocess
import threading

from harness import BIN, run

CLIENTS = BIN.parent / "clients"
KAFKA_RELEASES = sorted(path.name.removeprefix("kafka-") for path in CLIENTS.glob("kafka-*"))
SECONDS_MAX = 120
# A JVM takes both cores as it starts, and no broker may lose its session to that.
PATIENT = (
    "--set replica.lag.time.max.ms=10000 --set request.timeout.ms=10000 "
    "--set offsets.topic.num.partitions=3"
)
UP = f"{PATIENT} --set zookeeper.session.timeout.ms=3000"
KRAFT_UP = (
    f"{PATIENT} --mode kraft --set broker.session.timeout.ms=3000 "
    "--set broker.heartbeat.interval.ms=300 --set controller.quorum.fetch.timeout.ms=2000 "
    "--set controller.quorum.request.timeout.ms=2000 "
    "--set initial.broker.registration.timeout.ms=60000"
)
UP_IN = {"zookeeper": UP, "kraft": KRAFT_UP}


def java(release, name):
    folder = CLIENTS / f"kafka-{release}"
    options = ["-Xmx256m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
    return ["java", *options, "-cp", f"{folder}/classes:{folder}/libs/*", name]


PROGRAMS = {f"java-{release}": java(release, "Driver") for release in KAFKA_RELEASES} | {
    "franz-go": [CLIENTS / "go/franz"],
    "sarama": [CLIENTS / "go/sarama"],
    "kafkajs": ["node", CLIENTS / "node/driver.js"],
}


def bootstrap(lab):
    return lab.ctl("bootstrap").stdout.strip()


def tool(lab, release, name, *words, stdin=None, status=0):
    """What kafka-NAME.sh prints."""
    command = [CLIENTS / f"kafka-{release}/bin/kafka-{name}.sh"]
    if name == "cluster":  # It wants its action first.
        command, words = [*command, words[0]], words[1:]
    if name not in ("dump-log", "producer-perf-test") and "--bootstrap-controller" not in words:
        command += ["--bootstrap-server", bootstrap(lab)]
    return run([*command, *words], stdin, status).stdout


class Driver:
    def __init__(self, lab, name):
        self.log = lab.folder.parent / f"{name}.log"
        with self.log.open("w") as log:
            command = [*PROGRAMS[name], bootstrap(lab)]
            self.process = lab.spawn(command, stdin=subprocess.PIPE, stderr=log)
        self.answers = queue.Queue()
        self.read = []  # Of (member, key, value, header).
        threading.Thread(target=self.listen, daemon=True).start()

    def listen(self):
        for line in self.process.stdout:
            if line.startswith("read "):
                self.read.append(tuple(line.split()[1:]))
            else:
                self.answers.put(line.strip())
        self.answers.put("error The driver has ended.")

    def attempt(self, line):
        print(line, file=self.process.stdin, flush=True)
        return self.answers.get(timeout=SECONDS_MAX)

    def do(self, line):
        answer = self.attempt(line)
        assert answer.startswith("ok"), f"{line}: {answer}\n{self.log.read_text()[-3000:]}"
        return answer.removeprefix("ok").strip()

    def numbers(self):
        """Of the records read so far, each of which must have come whole."""
        read = list(self.read)
        assert all((key, value) == (f"key-{n}", f"value-{n}") for _, key, value, n in read)
        return [int(number) for *_, number in read]
