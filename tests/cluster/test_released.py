"""What each release stored still opens, whole. released/story.lab says what is in it."""

import json
import re

import pytest
from harness import ROOT, run

RELEASES = sorted(path for path in (ROOT / "tests/cluster/released").iterdir() if path.is_dir())
KRAFT_RELEASES = [path for path in RELEASES if path.name not in ("1.0.0", "1.1.0")]


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_released_lab_has_its_records_settings_offsets_and_history(lab, release):
    run(["tar", "-C", lab.folder.parent, "--no-same-owner", "-xf", release / "lab.tar.gz"])
    assert lab.json("up --ports auto")["timing"] == "fast"
    lab.ctl("settle")
    # However old the lab is by now, retention has looked at it and has taken only this record.
    lab.ctl("topic create witness --config retention.ms=1")
    lab.ctl("produce witness x")
    lab.expect("readable:witness == 0 within 60s")
    assert lab.get("config:orders:retention.bytes") == "-1"
    assert lab.kcat("-C", "-t", "orders", "-e", "-q").stdout.split() == list("abcdefg")
    assert lab.get("config:orders:min.insync.replicas") == "2"
    assert lab.ctl("consume orders --group billing --timeout 30session").stdout.split() == list(
        "defg"
    )
    assert (lab.get("acked:orders"), lab.get("lost:orders")) == ("8", "1")
    assert "log-truncated" in [event["kind"] for event in lab.events()]
    loss = lab.json("why orders")["findings"][0]
    assert (loss["about"], loss["chain"][0]["event"]["kind"]) == ("lost", "isolate")
    if release.name not in ("1.0.0", "1.1.0"):  # These did not count outside clients.
        assert "shop: 2 acknowledged" in lab.ctl("audit visits").stdout
    lab.ctl("produce orders h")
    logs = [path.read_text() for path in lab.folder.glob("broker-*/server.log")]
    assert len(logs) == 3 and not any("damaged" in log for log in logs)
    lab.ctl("config topic orders retention.bytes=0")
    lab.expect("readable:orders == 0 within 60s")
    assert (lab.get("lost:orders"), lab.json("audit orders")["removed"]) == ("1", 8)


def znodes_of(lab, path="/"):
    nodes = {path: lab.json("registry get", path)}
    for name in lab.json("registry ls", path):
        nodes |= znodes_of(lab, f"{path.rstrip('/')}/{name}")
    return nodes


def log_versions(lab):
    return {path.read_bytes()[8] for path in lab.folder.glob("shm/boot-*/log.*")}


# In the boot in which it was stored, a registry is used as it is. In another, it is first copied.
@pytest.mark.parametrize("is_same_boot", [True, False])
def test_the_first_releases_registry_opens_whole_and_takes_writes(lab, monkeypatch, is_same_boot):
    run(["tar", "-C", lab.folder.parent, "--no-same-owner", "-xf", RELEASES[0] / "lab.tar.gz"])
    (stored,) = lab.folder.glob("shm/boot-*")
    boot = stored.name.removeprefix("boot-")
    monkeypatch.setenv("BROKERLAB_BOOT_ID", boot)
    before = znodes_of(lab)
    assert log_versions(lab) == {1}
    state = before["/brokers/topics/orders/partitions/0/state"]
    assert json.loads(state["data"])["leader_epoch"] > 0 and state["ctime_ms"] is None
    monkeypatch.setenv("BROKERLAB_BOOT_ID", boot if is_same_boot else "another")
    lab.ctl("registry create /new x")
    assert log_versions(lab) == {2}
    after = znodes_of(lab)
    assert after.pop("/new")["ctime_ms"] > 0
    assert after.pop("/")["children"] == before.pop("/")["children"] + 1
    assert after == before


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_released_recording_replays(lab, tmp_path, release):
    lab.ctl("replay", release / "story.rec", "--html", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    replay = json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])
    assert {"session-expired", "log-truncated"} <= {event["kind"] for event in replay["events"]}


@pytest.mark.parametrize("release", KRAFT_RELEASES, ids=lambda path: path.name)
def test_a_released_kraft_lab_has_its_metadata_records_and_history(lab, tmp_path, release):
    run(["tar", "-C", lab.folder.parent, "--no-same-owner", "-xf", release / "kraft-lab.tar.gz"])
    assert lab.json("up --ports auto")["timing"] == "fast"
    lab.expect("isr:orders-0 == 1,2,3 within 60s")
    assert lab.get("controllers") == "101,102,103"
    assert lab.kcat("-C", "-t", "orders", "-e", "-q").stdout.split() == list("abcdefg")
    assert lab.get("config:orders:min.insync.replicas") == "2"
    unread = lab.ctl("consume orders --group billing --timeout 30session").stdout.split()
    assert unread == list("defg")
    assert (lab.get("acked:orders"), lab.get("lost:orders")) == ("8", "1")
    assert "broker-fenced" in [event["kind"] for event in lab.events()]
    lab.ctl("replay", release / "kraft-story.rec", "--html", tmp_path / "page.html")
    assert "vote-granted" in (tmp_path / "page.html").read_text()
