"""Clients from outside the lab keep no ledger, so the audit goes by what the brokers told them."""

import struct

import kafka
import pytest
import raw
from harness import wait_for
from real_clients import python_client
from test_recording import replay_data
from web import Site

LINES = "".join(f"{n}\n" for n in range(100))
ONE = raw.batch(raw.record(b"x"))


@pytest.fixture
def topic(lab):
    lab.up("--set offsets.topic.num.partitions=1")
    lab.ctl("topic create t --assignment 2:3:1")
    return lab


def make_a_zombie(lab):
    lab.ctl("isolate 2 --from peers,registry")
    lab.expect("leader:t-0 == 3 within 60s")


def heal(lab):
    lab.ctl("heal")
    lab.expect("isr:t-0 == 1,2,3 within 60s")


def send(lab, client, acks, via=None, lines=LINES):
    settings = ("-X", f"acks={acks}", "-X", f"client.id={client}")
    lab.kcat("-P", "-t", "t", *settings, stdin=lines, via=via)


def audit(lab):
    return wait_for(lambda: not (found := lab.json("audit t"))["unreadable"] and found, "a leader")


def producers(lab):
    """For each client id, how many of its writes were acknowledged and how many are lost."""
    return {one["client"]: (one["acked"], one["lost"]) for one in audit(lab)["outside_producers"]}


def test_what_a_zombie_took_is_counted_by_client_and_for_good(topic):
    topic.ctl("produce t ours --timeout 60s")
    send(topic, "billing", "all")
    send(topic, "checkout", 1)
    topic.expect("hw:t-0 == 201 within 60s")
    make_a_zombie(topic)
    send(topic, "checkout", 1, via=2)
    topic.ctl("produce t doomed --acks 1 --to 2")
    expected = {"billing": (100, 0), "checkout": (200, 100)}
    assert producers(topic) == expected
    assert [topic.get(f"{fact}:t") for fact in ("acked", "outside-acked", "lost")] == [
        "2",
        "300",
        "101",
    ]
    text = topic.ctl("audit t").stdout
    assert "checkout: 200 acknowledged with acks=1, 100 lost" in text
    assert "Broker 2 acknowledged them with acks=1, at offsets 201-300." in text
    heal(topic)
    topic.ctl("produce t --count 200 --timeout 60s")
    topic.ctl("config topic t retention.ms=1")
    topic.expect("readable:t == 0 within 60s")
    topic.ctl("restart 2")
    assert producers(topic) == expected


@pytest.mark.parametrize("fault", ["powercut 1", "kill 1; wipe 1"])
def test_a_lost_disk_takes_back_writes_and_reads_though_the_offsets_are_used_again(lab, fault):
    lab.up("--brokers 1")
    lab.ctl("topic create t")
    send(lab, "app", "all")
    lab.kcat("-C", "-t", "t", "-c", "100", "-X", "client.id=reader")
    for line in fault.split("; "):
        lab.ctl(line)
    lab.ctl("start 1")
    assert producers(lab) == {"app": (100, 100)}
    send(lab, "app", "all", lines=LINES * 2)
    lab.kcat("-C", "-t", "t", "-c", "200", "-X", "client.id=reader")
    assert producers(lab) == {"app": (300, 100)}
    assert "reader: 300 fetched, 100 taken back" in lab.ctl("audit t").stdout
    assert len(list(lab.folder.glob("tap/clients-*"))) == 1


def test_a_write_that_was_not_acknowledged_is_not_counted(topic):
    send(topic, "app", "all")
    assert (topic.get("lost:t"), topic.get("duplicated:t")) == ("0", "0")
    make_a_zombie(topic)
    unanswered = ("-X", "acks=all", "-X", "message.timeout.ms=300")
    topic.kcat("-P", "-t", "t", *unanswered, stdin="never acknowledged\n", via=2, status=1)
    heal(topic)
    assert producers(topic) == {"app": (100, 0)}
    topic.ctl("kill all")
    assert (topic.get("unavailable:t"), topic.get("lost:t")) == ("100", "unknown")


def test_a_reply_that_a_trap_takes_is_not_counted(lab):
    lab.up("--brokers 1 --set zookeeper.session.timeout.ms=30000")
    lab.ctl("topic create t")
    for action in ("hangup", "kill"):
        lab.ctl(f"trap 1 Produce {action} --after")
        assert raw.exchange(lab, 1, raw.produce_request("t", 0, ONE, acks=1)) is None
        assert lab.get("outside-acked:t") == "0"


@pytest.mark.parametrize("waits", [True, False])
def test_a_reply_that_a_cut_holds_counts_after_the_heal_if_the_client_still_waits(lab, waits):
    lab.up("--brokers 1 --set zookeeper.session.timeout.ms=30000")
    lab.ctl("topic create t")
    lab.ctl("trap 1 Produce isolate --after")
    with raw.connect(lab, 1) as connection:
        connection.sendall(raw.produce_request("t", 0, ONE, acks=1))
        lab.expect("log-end:t-0 == 1 within 60s")
        assert lab.get("outside-acked:t") == "0"
        if not waits:
            connection.close()
        lab.ctl("heal")
        assert not waits or raw.produce_result(raw.receive(connection), "t") == (0, 0)
    lab.ctl("produce t later --timeout 60s")
    assert lab.get("outside-acked:t") == str(int(waits))


def test_a_retry_is_a_duplicate_unless_the_producer_is_idempotent(lab):
    lab.up("--brokers 1")
    lab.ctl("topic create t")
    lab.ctl("trap 1 Produce hangup --after")
    for _ in range(2):
        raw.exchange(lab, 1, raw.produce_request("t", 0, ONE, client="plain"))
    numbered = raw.batch(raw.record(b"y"), producer=(7, 0, 0))
    for _ in range(2):
        raw.exchange(lab, 1, raw.produce_request("t", 0, numbered, client="idempotent"))
    assert producers(lab) == {"plain": (1, 0), "idempotent": (1, 0)}
    assert "plain: 1 acknowledged with acks=all, 0 lost, 1 duplicated" in lab.ctl("audit t").stdout
    assert lab.get("duplicated:t") == "1"
    raw.produce(lab, 1, "t", 0, ONE)
    assert lab.get("duplicated:t") == "unknown"


def test_with_acks_0_nothing_is_acknowledged_and_a_loss_cannot_be_counted(lab):
    lab.up("--brokers 1")
    lab.ctl("topic create t")
    with raw.connect(lab, 1) as connection:
        connection.sendall(raw.produce_request("t", 0, ONE, acks=0))
        lab.expect("log-end:t-0 == 1 within 60s")
    assert (lab.get("outside-acked:t"), lab.get("lost:t")) == ("0", "0")
    lab.ctl("powercut 1")
    lab.ctl("start 1")
    assert audit(lab)["lost"] is None
    assert "raw: 1 received with acks=0, 1 of them lost" in lab.ctl("audit t").stdout


def test_a_note_of_release_1_1_0_has_no_count_and_so_makes_a_loss_unknown(lab):
    def note_acknowledged_up_to(end):
        topic_id = (lab.folder / "tap/broker-1.1").read_bytes()[64:80]
        note = topic_id + struct.pack("<iiqqqqii", 0, 0, 0, end, 2**60, 2**60, 1, 2)
        header = b"BLAB-TAP" + struct.pack("<I", 1)
        (lab.folder / "tap/broker-1.9").write_bytes(header.ljust(64, b"\0") + note)

    lab.up("--brokers 1")
    lab.ctl("topic create t")
    send(lab, "app", "all")
    note_acknowledged_up_to(100)
    assert (lab.get("lost:t"), lab.get("outside-acked:t")) == ("0", "unknown")
    note_acknowledged_up_to(101)
    assert lab.get("lost:t") == "unknown"
    assert "t-0 may have lost records" in lab.ctl("audit t").stdout


def test_the_page_and_a_recording_name_each_client_and_its_id_stays_text(lab, tmp_path):
    lab.up("--brokers 1")
    lab.ctl("topic create t")
    ids = [b"\x1b[2J\n<b>\xff", b"", b"x" * 30000, *(b"app-%d" % n for n in range(30))]
    for client in ids:
        raw.exchange(lab, 1, raw.produce_request("t", 0, ONE, client=client))
    lab.ctl("powercut 1")
    lab.ctl("start 1")
    assert len(producers(lab)) == len(ids)
    for command in ("audit t", "trace --last 1000"):
        text = lab.ctl(command).stdout
        assert "\x1b" not in text and r"\x1b[2J\x0a<b>\xff" in text and "(no client id)" in text

    def assert_all_are_drawn(scene):
        (counts,) = scene["clients"]
        assert (counts["acked"], counts["lost"]) == (len(ids), len(ids))
        assert sum(one["lost"] for one in counts["outside"]) == len(ids)
        names = [one["client"] for one in counts["outside"]]
        assert r"\x1b[2J\x0a<b>\xff" in names and names[-1] == "(other clients)"

    site = Site(lab)
    assert_all_are_drawn(wait_for(lambda: (x := site.state().get("scene")) and x["clients"] and x))
    site.close()
    lab.ctl("record", tmp_path / "lab.rec")
    assert_all_are_drawn(replay_data(lab, tmp_path / "lab.rec")["frames"][-1]["scene"])


def test_the_reads_of_a_group_with_an_outside_member_are_unknown(topic):
    topic.ctl("produce t a b c --timeout 60s")
    topic.ctl("consume t --group ours --timeout 60s")
    topic.kcat("-G", "theirs", "-X", "auto.offset.reset=earliest", "-c", "3", "t")
    assert (topic.get("consumed:ours"), topic.get("reread:ours")) == ("3", "0")
    assert (topic.get("consumed:theirs"), topic.get("reread:theirs")) == ("unknown", "unknown")

    partition = kafka.TopicPartition("t", 0)
    with python_client(
        kafka.KafkaConsumer, topic, group_id="ours", enable_auto_commit=False
    ) as outsider:
        outsider.assign([partition])
        outsider.commit({partition: kafka.OffsetAndMetadata(1, "")})
        topic.ctl("consume t --group ours --timeout 60s")
        assert topic.get("reread:ours") == "2"  # So far the outsider has only moved an offset.
        outsider.seek(partition, 0)
        wait_for(lambda: outsider.poll(50), "the outsider to read")
        assert topic.get("reread:ours") == "unknown"


def test_another_outside_record_at_the_same_offset_is_not_read_again(lab):
    lab.up("--brokers 1 --set offsets.topic.num.partitions=1")
    lab.ctl("topic create t")
    lab.kcat("-P", "-t", "t", stdin="a\nb\nc\n")
    lab.ctl("consume t --group g --timeout 60s")
    lab.ctl("powercut 1")
    lab.ctl("start 1")
    lab.kcat("-P", "-t", "t", stdin="d\ne\n")
    assert lab.ctl("consume t --group g --timeout 60s").stdout.split() == ["d", "e"]
    assert (lab.get("consumed:g"), lab.get("reread:g")) == ("5", "0")


def test_an_outside_producer_with_the_id_of_ctl_is_counted(topic):
    make_a_zombie(topic)
    send(topic, "ctl", 1, via=2)
    topic.ctl("produce t doomed --acks 1 --to 2")
    heal(topic)
    topic.ctl("produce t ours --timeout 60s")
    assert producers(topic) == {"ctl": (100, 100)}
    assert topic.get("lost:t") == "101"
