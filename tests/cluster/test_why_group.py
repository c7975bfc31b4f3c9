"""`why group:G`: why a group rebalanced, why it is stuck, and why it reads records again."""

import shlex
import signal
import sys

import pytest
from harness import wait_for
from kafka.protocol.commit import OffsetCommitRequest
from raw import array, exchange, request, string

HOME = "__consumer_offsets-0"
DELETE_GROUPS = 42


def start(lab, *settings):
    """Broker 1 leads t-0, which has ten records."""
    settings = ["offsets.topic.num.partitions=1", *settings]
    lab.up(*(f"--set {each}" for each in settings))
    lab.ctl("topic create t --assignment 1:2:3")
    lab.ctl("produce t --count 10")


def consume(lab):
    return lab.ctl("consume t --group g --timeout 30s").stdout.split()


def why(lab):
    return {finding["about"]: finding for finding in lab.json("why group:g")["findings"]}


def kinds(finding):
    return [step["event"]["kind"] for step in finding["chain"]]


def sentences(finding):
    return " ".join(finding[key] or "" for key in ("text", "outside_cause", "reason", "remedy"))


def commit(lab, offset):
    """As kafka-consumer-groups --reset-offsets does."""
    message = OffsetCommitRequest[2]("g", -1, "", -1, [("t", [(0, offset, "")])])
    exchange(lab, lab.get("coordinator:g"), request(message.API_KEY, 2, message.encode()))


@pytest.fixture
def kcat(lab):
    """Starts a member that never commits, and returns it when it has its place in the group."""

    def join(session_ms):
        settings = [
            f"session.timeout.ms={session_ms}",
            "heartbeat.interval.ms=50",
            "enable.auto.commit=false",
            "auto.offset.reset=earliest",
        ]
        options = [word for each in settings for word in ("-X", each)]
        bootstrap = lab.ctl("bootstrap").stdout.strip()
        return lab.spawn(["kcat", "-b", bootstrap, "-u", *options, "-G", "g", "t"])

    return join


def test_a_member_that_dies_before_it_commits(lab, kcat):
    start(lab)
    consume(lab)
    lab.ctl("produce t --count 5")
    member = kcat(1500)
    assert member.stdout.readline() == "11\n"
    member.kill()
    lab.expect("members:g == 0 within 20s")
    findings = why(lab)
    assert kinds(findings["rebalanced"])[-2:] == ["member-expired", "rebalance-started"]
    assert "offset 10 of t-0" in sentences(findings["member-removed"])
    assert "no-members" in findings


def test_a_rebalance_waits_for_a_paused_member(lab, kcat):
    start(lab)
    paused = kcat(60_000)
    assert paused.stdout.readline() == "1\n"
    name = lab.json("group describe g")["members"][0]["member_id"][:-28]
    paused.send_signal(signal.SIGSTOP)
    kcat(60_000)
    waiting = wait_for(lambda: why(lab).get("rebalance-waits"))
    assert name in waiting["text"]
    assert kinds(waiting) == ["member-joined", "rebalance-started"]
    paused.send_signal(signal.SIGCONT)
    wait_for(lambda: "rebalance-waits" not in why(lab))


def test_commits_that_a_tool_has_moved(lab):
    start(lab)
    consume(lab)
    commit(lab, 4)
    assert len(consume(lab)) == 6
    findings = why(lab)
    assert kinds(findings["rewound"]) == ["offsets-rewound"]
    assert "offsets 4 to 9 of t-0" in sentences(findings["reread"])
    assert kinds(findings["reread"]) == ["offsets-rewound"]
    commit(lab, 25)
    assert "25" in why(lab)["commit-out-of-range"]["text"]


def test_commits_that_are_lost_with_their_coordinator(lab):
    start(lab, "offsets.topic.replication.factor=2")
    consume(lab)
    coordinator = lab.get("coordinator:g")
    [follower] = set(lab.get(f"replicas:{HOME}").split(",")) - {coordinator}
    lab.ctl("stop", follower)
    lab.ctl("produce t --count 5 --timeout 30s")
    consume(lab)
    lab.ctl("kill", coordinator)
    lab.ctl("start", follower)
    lab.ctl("settle")
    stopped = why(lab)["no-coordinator"]
    assert HOME in stopped["text"] and kinds(stopped)[0] == "kill"

    lab.ctl(f"elect unclean {HOME}")
    assert len(consume(lab)) == 5
    # A later election does not take the blame.
    lab.ctl("start", coordinator)
    lab.expect(f"isr:{HOME} has {coordinator} within 20s")
    lab.ctl("stop", follower)
    lab.ctl("settle")
    findings = why(lab)
    for about in "commits-lost", "reread":
        events = [step["event"] for step in findings[about]["chain"]]
        assert [x["facts"]["strategy"] for x in events if x["kind"] == "leader-elected"] == [
            "unclean"
        ]


def test_a_group_that_was_deleted_reads_from_the_start(lab):
    start(lab)
    consume(lab)
    exchange(lab, lab.get("coordinator:g"), request(DELETE_GROUPS, 0, array(string("g"))))
    assert len(consume(lab)) == 10
    findings = why(lab)
    assert "offset 10 of t-0" in findings["commits-deleted"]["text"]
    assert kinds(findings["reread"]) == ["offsets-deleted"]


def test_a_member_that_cannot_reach_its_coordinator_is_not_blamed(lab, kcat):
    start(lab)
    assert kcat(1000).stdout.readline() == "1\n"
    coordinator = lab.get("coordinator:g")
    lab.ctl(f"isolate {coordinator} --from clients")
    removed = wait_for(lambda: why(lab).get("member-removed"))
    assert kinds(removed) == ["isolate", "member-expired"]
    assert removed["outside_cause"] is None
    assert why(lab)["coordinator-still-leads"]["commands"] == ["heal"]


def test_a_script_that_kills_a_member_is_named(lab):
    settings = "-X session.timeout.ms=1000 -X heartbeat.interval.ms=50"
    script = f"""up --timing fast --ports auto --set offsets.topic.num.partitions=1
topic create t
produce t --count 3
app start reader -- sh -c 'exec kcat -b $BROKERLAB_BOOTSTRAP {settings} -G g t'
expect lag:g is 3 within 20s
app kill reader
expect members:g is 0 within 20s
why group:g
"""
    told = " ".join(lab.script(script, "--allow-programs").stdout.split())
    assert "The app 'reader' was ended or paused" in told


def test_too_few_brokers_for_the_offsets_topic(lab):
    start(lab, "offsets.topic.replication.factor=4")
    lab.refused("consume t --group g")
    assert "offsets.topic.replication.factor" in sentences(why(lab)["no-offsets-topic"])


def test_a_mistyped_group_gets_a_hint(lab):
    start(lab)
    lab.ctl("consume t --group billing --timeout 30s")
    assert "'billing'" in lab.refused("why group:biling")
    lab.refused("why group:", status=2)


def test_commits_that_a_power_cut_took_though_their_offsets_are_used_again(lab):
    lab.up(
        "--brokers 1 --set offsets.topic.num.partitions=1 --set offsets.topic.replication.factor=1"
    )
    lab.ctl("topic create t --assignment 1")
    lab.ctl("produce t --count 10")
    consume(lab)
    lab.ctl("powercut 1")
    lab.ctl("start 1")
    lab.ctl("produce t --count 10 --timeout 30s")
    for _ in range(2):
        consume(lab)
    assert "powercut" in kinds(why(lab)["commits-lost"])


def test_commits_that_went_with_their_topic(lab):
    start(lab)
    consume(lab)
    lab.ctl("topic delete t")
    deleted = wait_for(lambda: why(lab).get("commits-deleted"))
    assert "offset 10 of t-0" in deleted["text"] and "topic is deleted" in deleted["reason"]


def test_a_commit_beyond_its_log_does_not_cancel_other_lag(lab):
    start(lab)
    consume(lab)
    lab.ctl("topic alter t --partitions 2")
    lab.ctl("produce t --partition 1 --count 5")
    commit(lab, 1000)
    assert lab.get("lag:g") == "unknown"
    assert lab.json("metrics")["groups"][0]["lag"] is None
    assert "-990" not in lab.ctl("metrics --prometheus").stdout
    assert "-990" in lab.ctl("group describe g").stdout
    commit(lab, 10)
    assert lab.get("lag:g") == "5"


def test_a_consumer_that_polls_too_seldom(lab):
    start(lab, "group.initial.rebalance.delay.ms=0")
    program = """
import sys, time, confluent_kafka
consumer = confluent_kafka.Consumer({
    "bootstrap.servers": sys.argv[1], "group.id": "g", "client.id": "slow",
    "auto.offset.reset": "earliest", "enable.auto.commit": False, "heartbeat.interval.ms": 50,
    "session.timeout.ms": 1500, "max.poll.interval.ms": 1500})
consumer.subscribe(["t"])
while True:
    message = consumer.poll(0.1)
    if message and not message.error():
        time.sleep(3)
"""
    lab.spawn([sys.executable, "-c", program, lab.ctl("bootstrap").stdout.strip()])
    lab.expect("members:g == 1 within 20s")
    findings = wait_for(lambda: "keeps-leaving" in (found := why(lab)) and found)
    leaving = findings["keeps-leaving"]
    assert "'slow'" in leaving["text"] and "no offset of t-0" in leaving["text"]
    assert "max.poll.interval.ms" in leaving["reason"]
    assert not any("start a consumer" in sentences(each) for each in findings.values())


def test_the_advice_about_earlier_rebalances_works_as_typed(lab):
    start(lab)
    for _ in range(2):
        lab.ctl("consume t --timeout 30s --group", "my group")
    findings = lab.json("why", "group:my group")["findings"]
    [advice] = [each["remedy"] for each in findings if each["about"] == "rebalanced"]
    shown = lab.ctl("events", *shlex.split(advice.partition("ctl events")[2])).stdout
    assert shown.count("rebalances:") == 4
