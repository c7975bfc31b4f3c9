"""Transactions of the Java client and of franz-go, and Kafka's tool for them."""

import pytest
from drivers import KAFKA_RELEASES, PROGRAMS, SECONDS_MAX, UP_IN, Driver, tool
from harness import wait_for

STATE = "__transaction_state"
ONE_COORDINATOR = "--set transaction.state.log.num.partitions=1"


def read_committed(lab):
    values = lab.kcat("-C", "-t", "t", "-e", "-q", "-X", "isolation.level=read_committed").stdout
    return sorted(int(value.removeprefix("value-")) for value in values.split())


@pytest.mark.parametrize("mode", UP_IN)
@pytest.mark.parametrize("name", [x for x in PROGRAMS if x.startswith(("java", "franz"))])
def test_transactions_go_on_through_the_kill_of_a_leader_and_of_each_coordinator(lab, name, mode):
    lab.up(UP_IN[mode], ONE_COORDINATOR)
    lab.ctl("topic create t --partitions 3")
    client = Driver(lab, name)
    for line in ("begin x", "send t 901 910", "abort x"):
        client.do(line)
    for turn, victim in enumerate(("leader:t-0", f"leader:{STATE}-0", "coordinator:g")):
        first = 20 * turn + 1
        client.do("begin x")
        client.do(f"send t {first} {first + 9}")
        if name.startswith("java"):
            client.do(f"send-offset g t {turn + 1}")
        elif victim == "coordinator:g":  # franz-go commits offsets only for a member.
            victim = "leader:t-1"
        dead = lab.get(victim)
        lab.ctl(f"kill {dead}")
        client.do(f"send t {first + 10} {first + 19}")
        client.do("commit x")
        lab.ctl(f"start {dead}")
        lab.expect("under-replicated == 0 within 60s")
    wait_for(lambda: read_committed(lab) == list(range(1, 61)), "each record once", SECONDS_MAX)
    if name.startswith("java"):
        assert client.do("committed g") == "3"
    if name == f"java-{KAFKA_RELEASES[-1]}":  # With KRaft, each transaction has its own epoch.
        changes = [x for x in lab.events("--all") if x["kind"] == "transaction-changed"]
        assert max(x["facts"]["producer_epoch"] for x in changes) == (4 if mode == "kraft" else 0)


@pytest.mark.parametrize(
    ("release", "mode"), [(KAFKA_RELEASES[0], "zookeeper"), (KAFKA_RELEASES[-1], "kraft")]
)
def test_kafkas_tool_finds_a_hanging_transaction_and_aborts_it(lab, release, mode):
    def transactions(line):
        return tool(lab, release, "transactions", *line.split())

    lab.up(UP_IN[mode], ONE_COORDINATOR)
    lab.ctl("topic create t")
    client = Driver(lab, f"java-{release}")
    client.do("begin x")
    client.do("send t 1 3")
    assert "Ongoing" in transactions("list")
    assert "t-0" in transactions("describe --transactional-id x")
    find = "find-hanging --topic t --partition 0 --max-transaction-timeout 0"
    assert len(transactions(find).splitlines()) == 1

    lab.ctl(f"topic delete {STATE}")  # No coordinator knows the transaction any more.
    wait_for(lambda: not list(lab.folder.glob(f"broker-*/data/{STATE}-0")), "the deletion")
    lab.ctl("produce t value-4")
    assert read_committed(lab) == []
    assert transactions(find).splitlines()[1].split()[:2] == ["t", "0"]
    assert transactions("describe-producers --topic t --partition 0").count("None") <= 1
    transactions("abort --topic t --partition 0 --start-offset 0")
    assert read_committed(lab) == [4]
