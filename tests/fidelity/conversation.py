"""One system's replies to all the cases, as Kafka's own message classes read them."""

import json
import os
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

from systems import KAFKAS, KRAFT, THEIRS, ZOOKEEPER, ctl_run  # isort: skip
from drivers import java
from exchanges import TIMEOUT, error_codes
from harness import wait_for

STAGES = {
    ZOOKEEPER: Path(__file__).with_name("stage.lab"),
    KRAFT: Path(__file__).with_name("kraft_stage.lab"),
}
HUNG_UP = {"hungUp": True}
CASES = {ZOOKEEPER: {}, KRAFT: {}}


def cases(*apis, mode=ZOOKEEPER):
    """Registers a function that is called once for each version of each API, in this order."""
    return lambda function: CASES[mode].update(dict.fromkeys(apis, function)) or function


class Conversation:
    """Broker 1 is the coordinator, and leads t-0. Broker 2 follows.

    With ZooKeeper, broker 1 is the controller. In KRaft mode `active` is, and `standby` is not.
    """

    def __init__(self, codec, mode, status):
        self.codec, self.mode = codec, mode
        controllers = status.get("controllers", [])
        self.addresses = {node["id"]: node["address"] for node in status["brokers"] + controllers}
        self.active = status["controller"]["id"]
        self.standby = next((x["id"] for x in controllers if x["id"] != self.active), None)
        self.api_names = json.loads(codec.stdout.readline())
        self.api, self.version = None, None
        self.replies = {}

    def send(self, api, version, request, to=1, **more):
        """None if the request says what this version cannot."""
        order = {"address": self.addresses[to], "api": api, "version": version}
        print(json.dumps(order | more | {"request": request}), file=self.codec.stdin, flush=True)
        answer = json.loads(self.codec.stdout.readline())
        error = answer.get("error", "")
        if "EOFException" in error or "Connection reset" in error:
            return HUNG_UP
        if "UnsupportedVersionException" in error:
            return None
        assert not error, f"{api} version {version}: {error}\n{request}"
        return answer["response"]

    def ask(self, case, request, to=1, api=None, version=None, **more):
        """Sends it in the version whose turn it is, and keeps the reply for comparison."""
        name = f"{self.api} {self.version} {case}"
        assert name not in self.replies, name
        if not any(key.startswith(f"{self.api} {self.version} ") for key in self.replies):
            cut = self.send(self.api, self.version, request, to, resize=-1)
            self.replies[f"{self.api} {self.version} cut short"] = cut
        version = self.version if version is None else version
        reply = self.send(api or self.api, version, request, to, **more)
        if reply is not None:
            self.replies[name] = reply
        return reply

    def prepare(self, api, version, request):
        """For a request that only sets the scene. It is repeated until it has no error."""
        return wait_for(
            lambda: not any(error_codes(reply := self.send(api, version, request))) and reply, api
        )

    def until(self, condition):
        wait_for(condition, f"the scene for {self.api}")

    def name(self, label):
        return f"{label}-{self.api}{self.version}"

    def new_topic(self, label, replicas=(1,), **settings):
        name = self.name(label)
        topic = {"name": name, "numPartitions": -1, "replicationFactor": -1}
        topic["assignments"] = [{"partitionIndex": 0, "brokerIds": replicas}]
        topic["configs"] = [{"name": k.replace("_", "."), "value": v} for k, v in settings.items()]
        self.prepare("CreateTopics", 2, {"topics": [topic], "validateOnly": False} | TIMEOUT)
        self.until(lambda: not self.describe(name, to=2)["errorCode"])
        return name

    def describe(self, topic, to=1):
        request = {"topics": [{"name": topic, "topicId": "A" * 22}]}
        request |= {"allowAutoTopicCreation": False, "includeTopicAuthorizedOperations": False}
        return self.send("Metadata", 12, request, to)["topics"][0]

    def advertised(self):
        """In KRaft mode, only the APIs that have cases in that mode."""
        listed = [
            x for to in (1, self.active) for x in self.send("ApiVersions", 0, {}, to)["apiKeys"]
        ]
        versions = {
            self.api_names[str(x["apiKey"])]: [x["minVersion"], x["maxVersion"]] for x in listed
        }
        return {api: versions[api] for api in CASES[KRAFT]} if self.mode == KRAFT else versions

    def hold(self, versions):
        assert set(versions) == set(CASES[self.mode]), "Each advertised API needs its cases"
        for api, function in CASES[self.mode].items():
            for version in range(versions[api][0], versions[api][1] + 1):
                self.api, self.version = api, version
                function(self)
        return self.replies


@contextmanager
def conversation_with(system, mode):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(ctl_run(system, mode, STAGES[mode]), **pipes) as stage:
        try:
            results = (json.loads(line).get("result", {}) for line in stage.stdout)
            status = next(x for x in results if "partitions" in x and "brokers" in x)
            stage.send_signal(signal.SIGSTOP)  # As it waits it keeps looking at every topic.
            command = java(KAFKAS[mode].name.removeprefix("kafka-"), "Codec")
            if system == THEIRS:
                user = [] if os.geteuid() == 0 else ["--user", "--preserve-credentials"]
                command = ["nsenter", f"--target={stage.pid}", "--net", *user, *command]
            with subprocess.Popen(command, **pipes) as codec:
                yield Conversation(codec, mode, status)
        finally:
            stage.send_signal(signal.SIGINT)
            stage.send_signal(signal.SIGCONT)
            stage.stdout.read()
