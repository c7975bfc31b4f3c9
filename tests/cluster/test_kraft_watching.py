"""`trace`, the page's data and a replay, in KRaft mode."""

import pytest
from harness import wait_for
from test_recording import essence, replay_data
from test_trace import entries
from web import Site

PATIENT = "--mode kraft --set broker.session.timeout.ms=3000"


def test_the_trace_shows_an_election_and_the_fetches_that_commit_a_decision(lab):
    lab.up(PATIENT)
    lab.ctl("kill 101")
    lab.ctl("settle")
    before = len(entries(lab, "__cluster_metadata-0"))
    lab.ctl("topic create t --assignment 1:2")
    winner = int(lab.get("controller"))

    found = entries(lab, "__cluster_metadata-0")
    votes = [one for one in found if one.get("api") == "Vote" and one["peer"] == winner]
    granted = [one["pre_vote"] for one in votes if one["granted"]]
    assert granted[0] and not granted[-1]

    decision, *after = found[before:]
    assert "create the topic t" in decision["event"]["text"]
    end = decision["event"]["facts"]["to"]
    confirmed = {one["peer"] for one in after if one["kind"] == "request" and one["from"] >= end}
    assert 205 - winner in confirmed  # The other voter.

    lab.ctl("trace __cluster_metadata-0 --last 200")
    lab.ctl("stop 2")
    lab.ctl("start 2")
    lab.expect("isr:t-0 == 1,2 within 30s")
    assert "AlterPartition: asks for ISR 1,2" in " ".join(lab.ctl("trace t-0").stdout.split())


def test_no_ops_and_heartbeats_are_idle_traffic(lab):
    lab.up(PATIENT)
    lab.ctl("settle")
    busy = len(entries(lab))

    def heartbeats():
        return sum(one.get("api") == "BrokerHeartbeat" for one in entries(lab, "--all"))

    first = heartbeats()
    wait_for(lambda: heartbeats() > first + 24)
    assert len(entries(lab)) == busy


def roles(scene):
    return [
        (voter["id"], voter["process"], voter["belief"] and voter["belief"]["leader"])
        for voter in scene["voters"]
    ]


@pytest.mark.parametrize("layout", ["", "--combined"])
def test_a_replay_has_the_roles_and_the_fencing_that_were_seen_live(lab, tmp_path, layout):
    lab.up(PATIENT, layout, "--set controller.quorum.fetch.timeout.ms=1000")
    lab.ctl("topic create t --assignment 2:3 --config min.insync.replicas=2")
    first = lab.get("controller")
    site = Site(lab)
    seen = []
    for line in (f"kill {first}", f"start {first}", "kill 3", "start 3"):
        lab.ctl(line)
        lab.ctl("settle")
        now = lab.status()["time_ms"]
        seen.append(
            wait_for(lambda now=now: (s := site.state()["scene"]) and s["time_ms"] > now and s)
        )
    assert seen[2]["partitions"][0]["elr"] == [3] and seen[2]["brokers"][2]["fenced"]
    lab.ctl("record", tmp_path / "r.rec")
    frames = [frame["scene"] for frame in replay_data(lab, tmp_path / "r.rec")["frames"]]
    for scene in seen:
        then = [frame for frame in frames if frame["time_ms"] <= scene["time_ms"]][-1]
        assert essence(then) == essence(scene)
        assert roles(then) == roles(scene)
