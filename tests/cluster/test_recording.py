"""ctl record and replay: the past that is made again agrees with what was seen at the time."""

import json
import re

import pytest
from harness import wait_for
from web import Site


def replay_data(lab, path):
    page = path.with_suffix(".html")
    lab.ctl("replay", path, "--html", page)
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page.read_text())[1])


def essence(scene):
    """All but times, counts and the logs' lengths."""
    brokers = [each | {"session": bool(each["session"])} for each in scene["brokers"]]
    partitions = [
        each | {"replicas": [(r["broker"], r["role"], r["leader"]) for r in each["replicas"]]}
        for each in scene["partitions"]
    ]
    return brokers, partitions, scene["controller"], scene["controller_epoch"], scene["outage"]


def test_every_state_that_was_seen_live_is_a_frame(lab, tmp_path):
    lab.up("--brokers 4 --controller 4 --set zookeeper.session.timeout.ms=1500")
    lab.ctl("topic create t --assignment 1:2:3,2:3:1")
    site = Site(lab)
    seen = []
    for lines in (
        "produce t --count 10",
        "isolate 2 --from peers,registry",
        "heal 2; slow 3 10ms --rate 1MB/s; disk 1 full --after 1GB",
        "heal; kill 1",
        "start 1; cut 3 1 --one-way; trap 2 ElectLeaders isolate",
        "heal; pause 3",
        "resume 3; reassign t-0 4,2 --wait; outage",
        "heal; down; up",
    ):
        for line in [*lines.split("; "), "settle"]:
            lab.ctl(line)
        now = lab.status()["time_ms"]
        seen.append(
            wait_for(lambda now=now: (s := site.state()["scene"]) and s["time_ms"] > now and s)
        )
    lab.ctl("record", tmp_path / "r.rec")
    frames = [frame["scene"] for frame in replay_data(lab, tmp_path / "r.rec")["frames"]]
    for scene in seen:
        then = [frame for frame in frames if frame["time_ms"] <= scene["time_ms"]][-1]
        assert essence(then) == essence(scene)
    assert frames[-1]["partitions"] == seen[-1]["partitions"]


def test_a_replay_counts_down_to_when_a_session_really_ended(lab, tmp_path):
    for line in ("up --brokers 2 --ports auto --timing kafka", "freeze", "step 5s", "kill 2"):
        lab.ctl(line)
    left = lab.broker(2)["session_left_ms"]
    lab.ctl("step 22s")
    lab.ctl("record", tmp_path / "r.rec")
    scenes = [frame["scene"] for frame in replay_data(lab, tmp_path / "r.rec")["frames"]]
    sessions = [broker["session"] for scene in scenes for broker in scene["brokers"]]
    first = next(session for session in sessions if session and session["ending"])
    assert abs(first["left_ms"] - left) <= 1


def test_a_zombies_records_are_there_and_then_go(cluster, tmp_path):
    for line in (
        "produce ftest a b --partition 1",
        "isolate 2 --from peers,registry",
        "settle",
        "produce ftest x y z --partition 1 --acks 1 --to 2",
        "heal",
        "settle",
    ):
        cluster.ctl(line)
    cluster.ctl("record", tmp_path / "r.rec")
    frames = [frame["scene"] for frame in replay_data(cluster, tmp_path / "r.rec")["frames"]]
    ends = [
        p["replicas"][0]["end"] for f in frames for p in f["partitions"] if p["name"] == "ftest-1"
    ]
    assert max(ends) == 5 and ends[-1] == 2
    assert (frames[-1]["clients"][0]["acked"], frames[-1]["clients"][0]["lost"]) == (5, 3)


@pytest.fixture
def recording(cluster, tmp_path):
    cluster.ctl("produce ftest --count 9")
    cluster.ctl("record", tmp_path / "r.rec")
    return tmp_path / "r.rec"


def test_damage_is_named_and_other_line_ends_are_none(cluster, recording):
    whole = recording.read_bytes()
    clean = replay_data(cluster, recording)
    recording.write_bytes(b"\xef\xbb\xbf" + whole.replace(b"\n", b"\r\n\r\n"))
    assert replay_data(cluster, recording) == clean
    for damaged, complaint in (
        (whole[: len(whole) // 2], "its end is missing"),
        (whole.replace(b"Broker 2", b"Broker 7"), "its checksum is wrong"),
        (whole.replace(b'recording":1', b'recording":99'), "needs a newer ctl"),
        (b"", "It is not a recording"),
        (b"\x00\xff" * 999, "It is not a recording"),
    ):
        recording.write_bytes(damaged)
        assert complaint in cluster.refused("replay", recording, status=2)
    assert "no such file" in cluster.refused("replay nowhere.rec", status=2)


def test_only_a_file_of_the_same_kind_is_written_over(cluster, recording, tmp_path):
    cluster.ctl("record", recording)
    notes = tmp_path / "notes.txt"
    notes.write_text("mine")
    assert "did not make it" in cluster.refused("record", notes, status=2)
    assert "did not make it" in cluster.refused("replay", recording, "--html", recording, status=2)
    assert notes.read_text() == "mine"


def test_a_file_to_hand_out_has_the_mode_of_any_other(cluster, recording, tmp_path):
    cluster.ctl("replay", recording, "--html", tmp_path / "r.html")
    (tmp_path / "other").touch()
    assert (tmp_path / "r.html").stat().st_mode == (tmp_path / "other").stat().st_mode


def replayed_scenes(lab, tmp_path, *lines):
    lab.up("--racks a,b,c --set zookeeper.session.timeout.ms=60000")
    for line in ("topic create t --assignment 1:2:3", *lines):
        lab.ctl(line)
    lab.ctl("record", tmp_path / "r.rec")
    return [frame["scene"] for frame in replay_data(lab, tmp_path / "r.rec")["frames"]]


def logs_of(scene):
    replicas = [replica for each in scene["partitions"] for replica in each["replicas"]]
    return [(replica["high_watermark"], replica["end"]) for replica in replicas]


def test_followers_copy_a_write_with_acks_1_unless_one_is_paused(lab, tmp_path):
    writes = ("produce t a --acks 1 --to 1", "produce u a b --acks 1 --to 1")
    lines = ("topic create u --assignment 1:2", "settle", "pause 3", *writes, "freeze")
    before_the_end = replayed_scenes(lab, tmp_path, *lines)[-2]
    assert logs_of(before_the_end) == [(0, 1), (0, 1), (0, 0), (2, 2), (2, 2)]


def test_a_replay_ends_with_the_logs_and_racks_of_stopped_brokers(lab, tmp_path):
    lines = ("settle", "cut 3 1", "slow 2 1ms", "produce t a b --acks 1")
    lines += ("expect log-end:t-0@2 == 2 within 60s",)
    last = replayed_scenes(lab, tmp_path, *lines, "kill 1 2 3", "down")[-1]
    assert [end for _, end in logs_of(last)] == [2, 2, 0]
    assert [broker["rack"] for broker in last["brokers"]] == ["a", "b", "c"]


def test_a_replay_follows_a_wiped_folder_through_a_swap(lab, tmp_path):
    lines = ("produce t a b", "kill 2 3", "wipe 3", "swap 2 3", "freeze")
    for scene in replayed_scenes(lab, tmp_path, *lines)[-2:]:
        assert [end for _, end in logs_of(scene)] == [2, 0, 2]
