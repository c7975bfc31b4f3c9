"""`ctl trace`: the brokers' requests as a sequence diagram, and as data."""

import json

import pytest
import raw
from harness import BIN, run

PATIENT = "--set zookeeper.session.timeout.ms=30000 --set replica.lag.time.max.ms=30000"


def entries(lab, words=""):
    lines = lab.ctl(f"trace --json --last 100000 {words}").stdout.splitlines()
    return [json.loads(line) for line in lines]


def story(found):
    return [(one["kind"], one.get("api"), one.get("peer")) for one in found]


@pytest.fixture
def topic(lab):
    lab.up(PATIENT)
    lab.ctl("topic create t --assignment 2:3:1")
    lab.ctl("produce t first --timeout 60s")
    return lab


def test_the_reply_to_acks_all_comes_after_the_fetch_of_the_slowest_follower(topic):
    before = len(entries(topic, "t-0"))
    topic.ctl("pause 3")
    with raw.connect(topic, 2) as connection:
        connection.sendall(raw.produce_request("t", 0, raw.batch(raw.record(b"x"))))
        follow = topic.spawn(topic.command("trace t-0 --follow"))
        assert any("high watermark waits for broker 3" in line for line in follow.stdout)
        topic.ctl("resume 3")
        assert any("acknowledges offset 1 to raw" in line for line in follow.stdout)
        assert raw.produce_result(raw.receive(connection), "t") == (0, 1)
    found = entries(topic, "t-0")[before:]
    assert story(found)[:4] == [
        ("event", None, None),
        ("request", "Produce", None),
        ("append", None, None),
        ("wait", None, None),
    ]
    assert story(found)[-3:] == [
        ("request", "Fetch", 3),
        ("high-watermark", None, None),
        ("reply", "Produce", None),
    ]
    assert [one["brokers"] for one in found if one["kind"] == "wait"] == [[3, 1], [3]]
    assert (found[-1]["client"], found[-1]["from"], found[-1]["to"]) == ("raw", 1, 2)
    assert max(map(len, topic.ctl("trace").stdout.splitlines())) < 80


def test_idle_traffic_is_hidden_and_the_trace_outlasts_its_broker(topic):
    before = entries(topic, "t-0")
    with raw.connect(topic, 2) as connection:
        for _ in range(5000):
            connection.sendall(raw.request(raw.API_VERSIONS, 0))
            raw.receive(connection)
    assert not any(one.get("idle") for one in entries(topic))
    assert any(one.get("api") == "ApiVersions" for one in entries(topic, "--all"))
    topic.ctl("kill 2")
    assert entries(topic, "t-0")[:-1] == before


def test_the_ring_keeps_the_latest_entries_in_a_file_of_fixed_size(lab):
    name = "long-" * 40
    lab.up("--brokers 1")
    lab.ctl(f"topic create {name}")
    (path,) = lab.folder.glob("tap/trace-*")
    size = path.stat().st_size
    request = raw.produce_request(name, 0, raw.batch(raw.record(b"x")))
    with raw.connect(lab, 1) as connection:
        for _ in range(1500):
            connection.sendall(request)
            raw.receive(connection)
    found = entries(lab, f"{name}-0")
    assert (len(found), found[-1]["to"], found[-1]["topic"]) == (4096, 1500, name)
    lab.ctl("restart 1")
    assert [each.stat().st_size for each in lab.folder.glob("tap/trace-*")] == [size]
    assert "no-such" in lab.refused("trace no-such-0")


def test_the_simulator_shows_a_shrink_that_ends_the_wait(tmp_path):
    script = tmp_path / "script.lab"
    script.write_text("""
        up --timing fast --set zookeeper.session.timeout.ms=30000
        topic create t --assignment 2:3:1
        produce t a
        pause 3
        produce t b --timeout 60s
        trace t-0
    """)
    text = run([BIN / "ctl", "run", "--sim", script]).stdout
    for step in (
        "Produce by ctl: 1 record, acks=all",
        "high watermark waits for broker 3",
        "AlterPartition: asks for ISR 2,1",
        "high watermark rises from 1 to 2",
        "acknowledges offset 1 to ctl",
    ):
        _, found, text = text.partition(step)
        assert found, step


def test_the_simulator_draws_no_reply_that_a_cut_held_until_its_client_gave_up(tmp_path):
    script = tmp_path / "script.lab"
    script.write_text("""
        up --brokers 1 --set zookeeper.session.timeout.ms=30000
        topic create t
        trap 1 Produce isolate --after
        try produce t a --timeout 2s
        heal
        produce t b
        trace t-0
    """)
    text = run([BIN / "ctl", "run", "--sim", script]).stdout
    assert "appends offset 0" in text and "acknowledges offset 0" not in text
    assert "acknowledges offset 1" in text


def test_a_row_separates_a_deleted_topic_from_its_namesake(topic):
    topic.ctl("topic create other")
    topic.ctl("topic delete other")
    topic.ctl("topic delete t")
    topic.ctl("topic create t --assignment 2:3:1")
    topic.ctl("produce t second --timeout 60s")
    found = [one.get("event", one)["kind"] for one in entries(topic, "t-0")]
    shown = [kind for kind in found if kind in ("append", "topic-deleted")]
    assert shown.count("topic-deleted") == 1 and shown[0] == shown[-1] == "append"
