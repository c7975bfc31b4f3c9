"""Scripts that use every recipe, and what each step must bring about on real Kafka.

A step is a command of ctl with its checks. A check is given the hosts and what the step printed,
and is tried until it holds. A bare line is only for the lab.
"""

import re
from pathlib import Path


def says(*patterns):
    return lambda _, output: all(re.search(pattern, output, re.MULTILINE) for pattern in patterns)


def omits(pattern):
    return lambda _, output: not re.search(pattern, output, re.MULTILINE)


def placed(topic, *partitions):
    return lambda hosts, _: hosts.partitions(topic) == list(partitions)


def holds(topic, *records, form="%s"):
    return lambda hosts, _: sorted(hosts.records(topic, form)) == sorted(records)


def counts(topic, count):
    return lambda hosts, _: len(hosts.records(topic)) == count


def live(*brokers):
    return lambda hosts, _: hosts.live() == list(brokers)


def stored(path, *texts, without="\0"):
    def check(hosts, _):
        data = hosts.znode(path)
        return "{" in data and all(text in data for text in texts) and without not in data

    return check


def wrote(path, pattern):
    return lambda hosts, _: re.search(pattern, hosts.text(path), re.MULTILINE)


def gone(*brokers):
    return lambda hosts, _: not any(hosts.state(broker) for broker in brokers)


def drops(links=""):
    return lambda hosts, _: hosts.dropped_links() == set(links.split())


def shaped(broker, pattern):
    """Its class has that rate, and what it sends to clients goes through that class."""

    def check(hosts, _):
        hosts.metadata(broker)
        shown = hosts.ask(f"broker{broker}", "tc -s class show dev eth0")
        return re.search(pattern, shown) and re.search(r"Sent [1-9]", shown)

    return check


def delayed(broker, delay):
    def check(hosts, output):
        shown = hosts.ask(f"broker{broker}", "tc qdisc show dev eth0")
        return NO_NETEM in output or re.search(f"netem .* parent 1:1 .*delay {delay}", shown)

    return check


def sends_through_class(broker):
    """What it sends to the first node that it has a delay to goes through a class of its own."""
    return lambda hosts, _: re.search(
        r"class htb 1:2 .*\n Sent [1-9]", hosts.ask(f"broker{broker}", "tc -s class show dev eth0")
    )


def unshaped(broker):
    return lambda hosts, _: "htb" not in hosts.ask(f"broker{broker}", "tc qdisc show dev eth0")


def reads(*values):
    return lambda _, output: re.findall(r"^\w+$", output, re.MULTILINE) == list(values)


def remark(_, output):
    """It is only a comment."""
    return output == ""


NO_NETEM = "Specified qdisc kind is unknown"
ALL = [1, 2, 3]
UP = "up --set zookeeper.session.timeout.ms=9000 --set auto.leader.rebalance.enable=false"
ODD = "it's $HOME; `a` *"
QUOTED = '"' + ODD.replace("$", "$$") + '"'

DATA = [
    (
        f"{UP} --brokers 3 --racks 'a,b c' --controller 2 --timing class --ports auto "
        f"--first-id 1 --config '{Path(__file__).resolve().parent}/production.properties' "
        "--set offsets.topic.num.partitions=1 --set lab.fetch.sessions.always=true",
        lambda hosts, _: hosts.metadata()["controllerid"] == 2,
        live(1, 2, 3),
        wrote("broker1/kafka.out", "negotiated timeout = 9000"),
        wrote("broker1/kafka.out", "replica.lag.time.max.ms = 10000"),
        wrote("broker1/kafka.out", "log.retention.hours = 100"),
    ),
    ("registry ls /brokers/ids", says(r"^\[1, 2, 3\]")),
    ("registry get /brokers/ids/2", says('"rack":"b c"')),
    ("""registry create /job- '{"a": 1}' --sequential""", says(r"Created /job-\d{10}")),
    ("registry create /x/y/z {} --parents", stored("/x/y/z")),
    ("registry delete /x --recursive", lambda hosts, _: "{" not in hosts.znode("/x/y/z")),
    ("registry hold /held --as ana", remark),
    ("registry follow /held", remark),
    ("resource write a --as ana", remark),
    ("stop client:ana", remark),
    ("registry serve auto", remark),
    ("registry create /note", says("Created /note")),
    ("""registry set /note '{"b": 2}' --version 0""", stored("/note", '{"b": 2}')),
    ("registry delete /note --version 1", lambda hosts, _: "{" not in hosts.znode("/note")),
    (
        "topic create eu.a --assignment 1:2,2:3 --config cleanup.policy=compact,delete",
        placed("eu.a", (1, [1, 2], [1, 2]), (2, [2, 3], [2, 3])),
        stored("/config/topics/eu.a", "compact,delete"),
    ),
    (
        "topic create eu-a --partitions 2 --replication-factor 1",
        lambda hosts, _: [len(each[1]) for each in hosts.partitions("eu-a")] == [1, 1],
    ),
    (
        "topic alter eu.a --partitions 3",
        lambda hosts, _: [len(hosts.partitions(name)) for name in ("eu.a", "eu-a")] == [3, 2],
    ),
    ("topic list --via 3", says("^eu.a$", "^eu-a$")),
    ("topic describe eu.a", says("PartitionCount: 3"), omits("eu-a")),
    ("metadata eu.a --via 3", says("from broker 3", '"eu.a" with 3 partitions')),
    (
        "config topic eu.a retention.ms=123456 cleanup.policy=delete,compact",
        stored("/config/topics/eu.a", '"123456"', '"delete,compact"'),
    ),
    (
        "config topic eu.a segment.ms=654321 --delete retention.ms --delete flush.messages",
        stored("/config/topics/eu.a", "654321", without="retention.ms"),
    ),
    ("config topic eu.a", says("segment.ms=654321", "min.insync.replicas=1")),
    ("topic delete eu.a", placed("eu.a"), lambda hosts, _: hosts.partitions("eu-a")),
    (
        "config broker all message.max.bytes=2000000 auto.leader.rebalance.enable=true",
        stored("'/config/brokers/<default>'", "2000000"),
    ),
    ("config broker controller message.max.bytes=3000000", stored("/config/brokers/2", "3000000")),
    ("config broker 2", says("^  message.max.bytes=3000000")),
    ("config broker 2 --delete message.max.bytes", stored("/config/brokers/2", without="3000000")),
    (f"produce eu-a {QUOTED} --partition 1", holds("eu-a", f"1 {ODD}", form="%p %s")),
    (
        "produce eu-a v --key 'k 1' --acks 0 --via 2",
        holds("eu-a", f" {ODD}", "k 1 v", form="%k %s"),
    ),
    ("consume eu-a --partition 1", says(re.escape(ODD))),
    (
        "topic create t --assignment 1:3 --config min.insync.replicas=2",
        placed("t", (1, [1, 3], [1, 3])),
    ),
    ("produce t a b --count 3 --to 1", holds("t", "a", "b", "a")),
    ("fails produce t c --to 3", remark),
    ("produce t --count 1 --idempotence on --timeout 3lag", holds("t", "a", "b", "a", "1")),
    ("replicas t-0", says(r"baseOffset: 0 .*producerId: -1 ", r"baseOffset: 3 .*producerId: \d")),
    ("consume t --group 'g 1' --via 2", reads("a", "b", "a", "1")),
    ("group list", says("^g 1$")),
    ("group describe 'g 1'", says(r"^g 1 +t +0 +4 +4 +0")),
    ("metrics 1", says(r"name=PartitionCount:Value=[1-9]")),
    ("logs 3", says(r"id=3\] started")),
    ("stop 3", lambda hosts, _: hosts.state(3) == "", placed("t", (1, [1, 3], [1]))),
    ("fails produce t refused --retries 0", says("NotEnoughReplicas")),
    (
        "produce t taken --acks 1",
        lambda hosts, _: b"taken" in next(hosts.folder.glob("broker1/*/t-0/*.log")).read_bytes(),
    ),
    ("topic describe --under-replicated --offline --under-min-isr --via 1", says("Topic: t\t")),
    ("status t", says(r"Leader: 1\tReplicas: 1,3\tIsr: 1\t")),
    ("wipe 3", lambda hosts, _: not (hosts.folder / "broker3/kafka-data").exists()),
    (
        "start 3 --port auto --rack d --set num.partitions=7",
        stored("/brokers/ids/3", "broker3:9093", '"rack":"d"'),
        wrote("broker3/kafka.out", r"num.partitions = 7"),
        holds("t", "a", "b", "a", "1", "taken"),
    ),
    "expect under-replicated == 0 within 10lag",
    (
        "load start t --rate 20 --group readers --acks all --idempotence on --retries 5 --via 1",
        wrote("client/producer-t.out", "producer_send_success"),
        wrote("client/consumer-t.out", "^10$"),
    ),
    ("load stop t", wrote("client/producer-t.out", "tool_data")),
    ("audit t", remark),
    ("events", remark),
    ("trace", remark),
    ("down", gone(1, 2, 3)),
    (
        "up --timing kafka --set zookeeper.session.timeout.ms=100000",
        wrote("broker1/kafka.out", "negotiated timeout = 60000"),
        lambda hosts, _: "taken" in hosts.records("t"),
    ),
    ("kill 2", gone(2)),
    ("fails NodeExists start 2 --now", gone(2), wrote("broker2/kafka.out", "Exiting Kafka")),
    ("down --purge", gone(1, 2, 3), lambda hosts, _: not list(hosts.folder.glob("*/*-data"))),
]

FAULTS = [
    (UP, live(1, 2, 3)),
    ("topic create t --assignment 2:3", placed("t", (2, [2, 3], [2, 3]))),
    ("cut 2 3 --one-way", drops("2>3")),
    ("cut 1 2", drops("2>3 1>2 2>1")),
    ("heal 3", drops("1>2 2>1")),
    ("heal", drops()),
    ("isolate 3 --from clients", drops("c>3")),
    ("isolate 3 --inbound", drops("c>3 1>3 2>3 3>3")),
    ("heal", drops()),
    ("isolate 3 --outbound", drops("3>1 3>2")),
    ("isolate 3 --from peers", drops("3>1 3>2 1>3 2>3")),
    ("isolate 3", drops("3>1 3>2 1>3 2>3 c>3 3>z")),
    ("heal", drops()),
    ("split 3 1,2 --registry-with 1", drops("3>1 3>2 1>3 2>3 3>z"), live(1, 2)),
    ("heal", drops(), live(1, 2, 3), placed("t", (2, [2, 3], [2, 3]))),
    ("slow 3 --rate 1MB/s", shaped(3, r"rate 8\d*[KM]bit")),
    ("slow 3 0.02lag", delayed(3, "200ms"), shaped(3, "rate 10Gbit")),
    ("heal", unshaped(3)),
    ("delay 3 1 0.02lag --one-way", sends_through_class(3)),
    ("heal", unshaped(3)),
    ("outage", drops("1>z 2>z 3>z")),
    ("heal", drops(), live(1, 2, 3)),
    "settle",
    ("pause 3", lambda hosts, _: hosts.state(3) == "T"),
    ("resume 3", lambda hosts, _: hosts.state(3) in ("R", "S")),
    "settle",
    ("restart leader:t-0", placed("t", (3, [2, 3], [2, 3]))),
    "settle",
    ("elect preferred t-0", placed("t", (2, [2, 3], [2, 3]))),
    ("kill 2", gone(2)),
    ("start 2", placed("t", (3, [2, 3], [2, 3]))),
    "settle",
    ("elect preferred", placed("t", (2, [2, 3], [2, 3]))),
    ("stop 3", placed("t", (2, [2, 3], [2]))),
    ("kill 2", live(1)),
    ("swap 2 3", remark),
    ("swap 2 3", remark),
    ("start 3", live(1, 3)),
    "settle",
    ("fails elect unclean nothing-0", says("nothing-0")),
    ("elect unclean", placed("t", (3, [2, 3], [3]))),
    ("disk 3 slow", remark),
    ("powercut 3", remark),
]

THROTTLED = stored("/config/topics/orders", "leader.replication.throttled.replicas")
UNTHROTTLED = stored("/config/topics/orders", without="throttled")

MOVES = [
    (f"{UP} --set replica.fetch.max.bytes=1000", live(1, 2, 3)),
    ("topic create orders --assignment 1", placed("orders", (1, [1], [1]))),
    ("produce orders --count 20000", counts("orders", 20000)),
    ("reassign orders-0 1,2 --throttle 10B/s", THROTTLED, stored("/config/brokers/2", '"10"')),
    ("reassign", says("orders-0: replicas: 1,2. adding: 2")),
    ("reassign --cancel", placed("orders", (1, [1], [1])), UNTHROTTLED),
    ("reassign orders-0 3 --throttle 10B/s", placed("orders", (1, [3, 1], [1]))),
    ("reassign orders-0 --cancel", placed("orders", (1, [1], [1])), UNTHROTTLED),
    ("reassign orders-0 2 --throttle 10B/s", placed("orders", (1, [2, 1], [1]))),
    (
        "reassign orders-0 --throttle 10MB/s --wait --timeout 60s",
        placed("orders", (2, [2], [2])),
        UNTHROTTLED,
    ),
    ("reassign orders-0 3:1 --wait --timeout 60s", placed("orders", (3, [3, 1], [1, 3]))),
]


def caught_up(*nodes):
    """These nodes, and no others, have nearly all of the metadata log."""

    def check(hosts, _):
        tool = "kafka-metadata-quorum.sh --bootstrap-server broker3:9092 describe --replication"
        rows = re.findall(r"^(\d+)\s+\S+\s+\d+\s+(\d+)\s", hosts.ask("client", tool), re.MULTILINE)
        return sorted(int(node) for node, lag in rows if int(lag) < 4) == list(nodes)

    return check


def live_at_3(*brokers):
    return lambda hosts, _: hosts.live(via=3) == list(brokers)


TRANSACTIONS = [
    (UP, live(1, 2, 3)),
    ("topic create t --assignment 1:2:3", placed("t", (1, ALL, ALL))),
    ("topic create u --assignment 1:2:3", placed("u", (1, ALL, ALL))),
    (
        "produce t a b --transactional-id pay --transaction-timeout 5m --end commit --producer new",
        holds("t", "a", "b"),
    ),
    ("transaction list", says(r"^pay\s.*CompleteCommit")),
    ("consume t --isolation read_committed", reads("a", "b")),
    ("produce u c --transactional-id pay --end open", remark),
    ("transaction commit pay", remark),
    ("copy t u", remark),
    (
        "load start u --transactional-id load --transaction-timeout 5m --isolation read_committed",
        wrote("client/consumer-u.out", "^10$"),
    ),
    ("load stop u", wrote("client/producer-u.out", "tool_data")),
]

KRAFT_UP = "up --mode kraft --set auto.leader.rebalance.enable=false"
KRAFT = [
    (f"{KRAFT_UP} --controllers 3 --racks a,b", live(1, 2, 3), caught_up(1, 2, 3, 101, 102, 103)),
    ("topic create t --assignment 1:2:3", placed("t", (1, ALL, ALL))),
    ("quorum", says(r"^LeaderId:\s+10[123]", r"^3\s.*Observer")),
    ("quorum log", says("TOPIC_RECORD", '"rack":"b"'), omits("NO_OP_RECORD")),
    ("quorum log --node 2 --all --last 1", says("NO_OP_RECORD"), omits("TOPIC_RECORD")),
    ("produce t a b", holds("t", "a", "b")),
    ("consume t", reads("a", "b")),
    ("load start t", lambda hosts, _: len(hosts.records("t")) > 2),
    ("load stop", wrote("client/producer-t.out", "shutdown_complete")),
    ("isolate 1 --from controllers", live_at_3(2, 3), live(1, 2, 3)),
    ("heal", live_at_3(1, 2, 3), placed("t", (2, ALL, ALL))),
    ("isolate 103", caught_up(1, 2, 3, 101, 102)),
    ("heal", caught_up(1, 2, 3, 101, 102, 103)),
    ("kill 103", caught_up(1, 2, 3, 101, 102)),
    ("wipe 103", lambda hosts, _: not hosts.text("controller103/kafka-data/meta.properties")),
    ("start 103", caught_up(1, 2, 3, 101, 102, 103)),
    ("stop 2", live(1, 3)),
    ("start 2 --port auto", lambda hosts, _: "broker2:9094" in str(hosts.metadata())),
    ("down --purge", gone(1, 2, 3)),
]

COMBINED = [
    (f"{KRAFT_UP} --combined", live(1, 2, 3), caught_up(1, 2, 3)),
    ("topic create t --assignment 2:3", placed("t", (2, [2, 3], [2, 3]))),
    ("kill 2", placed("t", (3, [2, 3], [3]))),
    ("start 2", placed("t", (3, [2, 3], [2, 3])), caught_up(1, 2, 3)),
]

KRAFT_TOURS = {"kraft": KRAFT, "combined": COMBINED}  # These run on Kafka 4.
TOURS = {
    "data": DATA,
    "faults": FAULTS,
    "moves": MOVES,
    "transactions": TRANSACTIONS,
    **KRAFT_TOURS,
}


def still_copying(hosts, _):
    return hosts.partitions("orders") == [(1, [1, 2, 4, 3], [1, 2])]


# The recaps of these lessons are run as they are printed.
LESSONS = {
    "replace-broker": [
        ("up", live(1, 2, 3)),
        ("topic create", placed("orders", (1, ALL, ALL))),
        ("produce", counts("orders", 200)),
        ("produce", counts("orders", 400)),
        ("produce", counts("orders", 600)),
        ("kill 3", placed("orders", (1, ALL, [1, 2]))),
        ("start 4", live(1, 2, 4)),
        ("topic describe", says("Replicas: 1,2,3\tIsr: (1,2|2,1)\t")),
        ("reassign", THROTTLED, still_copying),
        ("status", says("Adding Replicas: 4\tRemoving Replicas: 3")),
        ("produce", counts("orders", 605)),
        (
            "reassign",
            placed("orders", (1, [1, 2, 4], [1, 2, 4])),
            UNTHROTTLED,
            stored("/config/brokers/4", without="throttled"),
        ),
        ("replicas", lambda _, output: output.count("| offset: 604 ") == 3),
    ],
    "unclean-election": [
        ("up", live(1, 2, 3)),
        ("topic create", placed("orders", (2, [2, 3], [2, 3]))),
        ("produce", counts("orders", 3)),
        ("consume", reads("1", "2", "3")),
        ("stop 3", placed("orders", (2, [2, 3], [2]))),
        ("produce", counts("orders", 6)),
        ("consume", reads("1", "2", "3")),
        ("kill 2", live(1)),
        ("start 3", placed("orders", (-1, [2, 3], [2]))),
        ("replicas", lambda _, output: output.count("| offset: ") == 6 + 3),
        ("config topic", placed("orders", (3, [2, 3], [3]))),
        # The Java consumer rereads nothing, though the log ends before its offset.
        ("consume", reads(), says("Processed a total of 0 messages")),
        ("produce", counts("orders", 4)),
        ("start 2", placed("orders", (3, [2, 3], [2, 3]))),
        ("audit", remark),
    ],
}


def script_of(tour):
    lines = [step if isinstance(step, str) else step[0] for step in tour]
    return "lesson Tour\n" + "\n".join(lines) + "\n"
