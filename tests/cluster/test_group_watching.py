"""What `events`, `metrics` and `consume` say about consumer groups."""

import json

import pytest
from harness import wait_for
from prometheus_client.parser import text_string_to_metric_families

ODD_NAME = 'a "b" \\c'


@pytest.fixture
def read(lab):
    """The group `g` has read 10 of the 13 records of t-0. Only its coordinator has its offsets."""
    lab.up("--set offsets.topic.num.partitions=3 --set offsets.topic.replication.factor=1")
    lab.ctl("topic create t --assignment 1:2:3")
    lab.ctl("produce t --count 10")
    lab.ctl("consume t --group g --timeout 30s")
    lab.ctl("produce t --count 3")
    return lab


def lags(lab):
    families = text_string_to_metric_families(lab.ctl("metrics --prometheus").stdout)
    return {
        (sample.labels["consumergroup"], sample.labels["topic"]): sample.value
        for family in families
        for sample in family.samples
        if sample.name == "kafka_consumergroup_lag"
    }


def test_events_of_one_group(read):
    follower = read.spawn(read.command("events --json --follow --group", ODD_NAME))
    assert "no event of a group" in follower.stderr.readline()
    read.ctl("consume t --timeout 30s --group", ODD_NAME)
    past = read.events("--group", ODD_NAME)
    assert [json.loads(follower.stdout.readline()) for _ in past] == past

    of_g = [event for event in read.events("--all") if event["facts"].get("group") == "g"]
    assert read.events("--group", "g") == of_g
    assert read.events("--group", "g", "--last", 2) == of_g[-2:]
    assert read.events("--group", "g", "--last", 0) == []
    kinds = {event["id"]: event["kind"] for event in of_g}
    rebalances = [event for event in of_g if event["kind"] == "rebalance-started"]
    assert [kinds[event["cause"]] for event in rebalances] == ["member-joined", "member-left"]


def test_a_lag_that_is_not_known_is_never_zero(read):
    read.ctl("consume t --timeout 30s --group", ODD_NAME)
    assert lags(read) == {("g", "t"): 3, (ODD_NAME, "t"): 0}
    assert {"group": "g", "members": 0, "lag": 3} in read.json("metrics")["groups"]

    coordinator = read.get("coordinator:g")
    other = next(each for each in "123" if each != coordinator)
    assert "g" not in [each["group"] for each in read.json("metrics", other)["groups"]]
    read.ctl(f"topic create u --assignment {other}")
    read.ctl("produce u x")
    read.ctl("consume u --group g --timeout 30s")
    read.ctl("stop", other)
    wait_for(lambda: lags(read).get(("g", "t")) == 3, "the lag in t")
    assert ("g", "u") not in lags(read)
    assert {"group": "g", "members": 0, "lag": None} in read.json("metrics")["groups"]

    read.ctl("stop", coordinator)
    assert ("g", "t") not in lags(read)
    assert read.json("metrics")["groups_complete"] is False
    assert "Groups may be missing" in read.ctl("metrics").stdout
    assert "has no coordinator" in read.refused("consume t --group g --timeout 500ms")
