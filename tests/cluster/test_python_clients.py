"""kcat, confluent-kafka and kafka-python, unchanged, through the deaths of brokers."""

import contextlib
import io
import json
import logging
import signal

import confluent_kafka
import confluent_kafka.admin
import kafka
import pytest
from harness import wait_for

PARTITIONS = 3
SECONDS_MAX = 60


def has_lost_track(log):
    """librdkafka 2.0 can leave a partition with a former leader for good: see docs/clients.md.

    It says this at each refresh from then on, and only a few times in a hand-over that goes well.
    """
    return log.count("not migrating away from preferred replica") > 25


class Kcat:
    """It has no admin commands but the listing of metadata and offsets."""

    def __init__(self, lab):
        self.lab = lab
        self.output = lab.folder.parent / "read"
        self.log = lab.folder.parent / "log"

    def create_topic(self):
        self.lab.ctl(f"topic create t --partitions {PARTITIONS}")

    def leaders(self):
        [topic] = json.loads(self.lab.kcat("-L", "-J", "-t", "t").stdout)["topics"]
        return {each["partition"]: each["leader"] for each in topic["partitions"]}

    def produce(self, values):
        for partition in range(PARTITIONS):
            lines = "".join(f"{value}\n" for value in values[partition::PARTITIONS])
            self.lab.kcat("-P", "-t", "t", "-p", partition, stdin=lines)

    def join(self):
        settings = ["auto.offset.reset=earliest", "auto.commit.interval.ms=50"]
        settings += ["heartbeat.interval.ms=100", "topic.metadata.refresh.interval.ms=200"]
        command = ["kcat", "-b", self.lab.ctl("bootstrap").stdout.strip(), "-u", "-q", "-G", "g"]
        with self.output.open("w") as output, self.log.open("w") as log:
            self.consumer = self.lab.spawn(
                [*command, *(f"-X{x}" for x in settings), "-dtopic", "t"], stdout=output, stderr=log
            )
        self.taken = 0

    def poll(self):
        lines = self.output.read_text().split("\n")[self.taken : -1]
        self.taken += len(lines)
        if has_lost_track(self.log.read_text()):
            self.leave()
            lines += self.output.read_text().split("\n")[self.taken : -1]
            self.join()
        return lines

    def commit(self):
        self.lab.expect(f"lag:g == 0 within {SECONDS_MAX}s")

    def leave(self):
        self.consumer.send_signal(signal.SIGINT)
        assert self.consumer.wait(SECONDS_MAX) == 0

    def administer(self, total):
        ends = self.lab.kcat("-Q", *(f"-tt:{index}:-1" for index in range(PARTITIONS))).stdout
        assert sum(int(line.split()[-1]) for line in ends.splitlines()) == total

    def close(self):
        pass  # The lab ends its children.


class Confluent:
    def __init__(self, lab):
        self.settings = {
            "bootstrap.servers": lab.ctl("bootstrap").stdout.strip(),
            "topic.metadata.refresh.interval.ms": 200,
            "log_level": 0,
        }
        self.admin = confluent_kafka.admin.AdminClient(self.settings)
        self.open_producer()
        self.consumer = None

    def open(self, kind, settings):
        """A client, and its debug log."""
        log, logger = io.StringIO(), logging.Logger("librdkafka")
        logger.addHandler(logging.StreamHandler(log))
        more = {"debug": "topic", "log_level": 7, "logger": logger}
        return kind(self.settings | settings | more), log

    def open_producer(self):
        self.producer, self.producer_log = self.open(
            confluent_kafka.Producer, {"enable.idempotence": True}
        )

    def create_topic(self):
        topic = confluent_kafka.admin.NewTopic("t", PARTITIONS, 3)
        self.admin.create_topics([topic], operation_timeout=SECONDS_MAX)["t"].result()

    def leaders(self):
        partitions = self.admin.list_topics("t", SECONDS_MAX).topics["t"].partitions
        return {index: each.leader for index, each in partitions.items()}

    def produce(self, values):
        waiting = {value: index % PARTITIONS for index, value in enumerate(values)}

        def on_delivery(error, message):
            assert error is None
            del waiting[message.value().decode()]

        def send():
            for value, partition in waiting.items():
                self.producer.produce("t", value, partition=partition, on_delivery=on_delivery)

        def is_delivered():
            self.producer.flush(0.1)
            if waiting and has_lost_track(self.producer_log.getvalue()):
                self.open_producer()
                send()
            return not waiting

        send()
        wait_for(is_delivered, "the acknowledgements", SECONDS_MAX)

    def join(self):
        settings = {"group.id": "g", "auto.offset.reset": "earliest", "enable.auto.commit": False}
        self.consumer, self.consumer_log = self.open(confluent_kafka.Consumer, settings)
        self.consumer.subscribe(["t"])

    def poll(self):
        if has_lost_track(self.consumer_log.getvalue()):
            with contextlib.suppress(confluent_kafka.KafkaException):  # It may have read nothing.
                self.consumer.commit(asynchronous=False)
            self.leave()
            self.join()
        return [
            each.value().decode() for each in self.consumer.consume(100, 0.02) if not each.error()
        ]

    def commit(self):
        def attempt():
            with contextlib.suppress(confluent_kafka.KafkaException):
                return self.consumer.commit(asynchronous=False)

        wait_for(attempt, "a commit", SECONDS_MAX)

    def leave(self):
        self.consumer.close()
        self.consumer = None

    def administer(self, total):
        [group] = self.admin.list_groups("g", SECONDS_MAX)
        assert (group.state, group.protocol_type, group.members) == ("Empty", "consumer", [])
        more = confluent_kafka.admin.NewPartitions("t", PARTITIONS + 1)
        self.admin.create_partitions([more], operation_timeout=SECONDS_MAX)["t"].result()
        self.admin.delete_topics(["t"])["t"].result()

    def close(self):
        if self.consumer:
            self.leave()


class KafkaPython:
    def __init__(self, lab):
        self.settings = {"bootstrap_servers": lab.ctl("bootstrap").stdout.strip().split(",")}
        self.producer = kafka.KafkaProducer(**self.settings, acks="all", retries=1000)
        self.consumer = None

    def admin(self):
        """A new one each time: this version's does not get over the death of a broker."""
        return contextlib.closing(kafka.KafkaAdminClient(**self.settings))

    def create_topic(self):
        with self.admin() as admin:
            admin.create_topics([kafka.admin.NewTopic("t", PARTITIONS, 3)])

    def leaders(self):
        with self.admin() as admin:
            [topic] = admin.describe_topics(["t"])
        return {each["partition"]: each["leader"] for each in topic["partitions"]}

    def produce(self, values):
        sends = [
            self.producer.send("t", value.encode(), partition=index % PARTITIONS)
            for index, value in enumerate(values)
        ]
        for send in sends:
            send.get(SECONDS_MAX)

    def join(self):
        settings = {"group_id": "g", "auto_offset_reset": "earliest", "enable_auto_commit": False}
        self.consumer = kafka.KafkaConsumer(
            "t", **self.settings, **settings, metadata_max_age_ms=200, fetch_max_wait_ms=50
        )

    def poll(self):
        return [each.value.decode() for batch in self.consumer.poll(20).values() for each in batch]

    def commit(self):
        self.consumer.commit()

    def leave(self):
        self.consumer.close()
        self.consumer = None

    def administer(self, total):
        with self.admin() as admin:
            assert admin.list_consumer_groups() == [("g", "consumer")]
            assert admin.describe_consumer_groups(["g"])[0].state == "Empty"
            offsets = admin.list_consumer_group_offsets("g")
            assert sum(each.offset for each in offsets.values()) == total
            assert admin.delete_consumer_groups(["g"]) == [("g", kafka.errors.NoError)]
            assert admin.list_consumer_groups() == []

    def close(self):
        self.producer.close(0)
        if self.consumer:
            self.leave()


@pytest.mark.parametrize("mode", ["zookeeper", "kraft"])
@pytest.mark.parametrize("kind", [Kcat, Confluent, KafkaPython])
def test_a_client_works_through_a_leader_kill_and_a_coordinator_kill(lab, kind, mode):
    lab.up(f"--mode {mode} --set offsets.topic.num.partitions=3")
    numbers = iter(range(1000))

    def pass_records_through():
        """Returns what was read besides the new records."""
        values = [str(next(numbers)) for _ in range(12)]
        client.produce(values)
        read = []
        wait_for(lambda: read.extend(client.poll()) or set(read) >= set(values), "the records", 60)
        client.commit()
        return set(read) - set(values)

    with contextlib.closing(kind(lab)) as client:
        client.create_topic()
        client.join()
        assert not pass_records_through()
        coordinator = int(lab.get("coordinator:g"))
        leader = next(each for each in client.leaders().values() if each != coordinator)

        lab.ctl(f"kill {leader}")
        assert not pass_records_through()
        lab.ctl(f"start {leader}")
        lab.expect("under-replicated == 0 within 30s")
        lab.ctl("kill coordinator:g")
        assert not pass_records_through()

        # A new member starts where the old one stopped.
        client.leave()
        client.join()
        assert not pass_records_through()
        client.leave()
        lab.ctl("start all")
        lab.ctl("settle")
        client.administer(int(lab.get("readable:t")))
